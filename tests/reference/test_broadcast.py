"""whorl_broadcast beside NumPy."""

import ctypes as c
import unittest

import capi
import capi_arrays as api
import harness
import numpy as np
from layouts import FLOATS, assert_result, laid_out, numbers, pick, room_for, widened


class Broadcast(unittest.TestCase):
    def setUp(self):
        self.context, self.rng = capi.Context(), np.random.default_rng(1)

    def run_on(self, operation, a, b, result):
        with api.Mirror(self.context, self.rng.random() < 0.7) as device:
            api.broadcast(self.context, operation, device(a), device(b), device(result))

    def test_random_shapes_layouts_and_types(self):
        rng = self.rng
        for case in range(600):
            shape = [pick(rng, [1, 2, 3, 4, 5, 8, 17]) for _ in range(rng.integers(5))]
            if shape and case % 2:
                shape[rng.integers(len(shape))] = pick(rng, [64, 1031, 2500] if np.prod(shape) < 200 else [33])
            dtype, operation = pick(rng, FLOATS), pick(rng, api.OPERATIONS)
            real = np.empty(0, dtype).real.dtype
            dtype = real if operation in ("minimum", "maximum") else dtype
            b_shape = [n if rng.random() < 0.5 else 1 for n in shape][rng.integers(2) :]
            a = numbers(rng, [n if rng.random() < 0.9 else 1 for n in shape], pick(rng, [dtype] * 4 + [real]))
            b = numbers(rng, b_shape, pick(rng, [dtype] * 3 + [real]))
            x = widened(a).astype(np.result_type(dtype, float))
            with np.errstate(all="ignore"):
                expected = b if operation == "repeat" else getattr(np, operation)(x, widened(b))
            result = room_for(rng, shape, dtype)
            self.run_on(operation, laid_out(rng, a), laid_out(rng, b), result)
            assert_result(result, expected, 100 if operation == "power" else 8, f"case {case}: {operation} {shape}")

    def test_contiguous_orders_need_no_strides(self):
        a, row = numbers(self.rng, (2, 5, 3), np.float32), np.float32([1, 2, 3])
        result = np.zeros((2, 3, 5), np.float32)
        first = api.Tensor(a.ctypes.data, rank=3, shape=(2, 5, 3))
        out = api.Tensor(result.ctypes.data, rank=3, shape=(2, 5, 3), order=api.COLUMN_MAJOR)
        api.broadcast(self.context, "add", first, row, out)
        np.testing.assert_array_equal(result.transpose(0, 2, 1), a + row)

    def test_every_input_type_is_converted(self):
        for name in capi.TYPES:
            a, result = np.arange(24).astype(name).reshape(4, 6)[::-1, ::2], np.zeros((4, 3))
            self.run_on("divide", a, np.array([2, 4, 8], name), result)
            np.testing.assert_array_equal(result, a.astype(float) / [2, 4, 8])

    def test_in_place_and_overlapping(self):
        for select in lambda u: u, lambda u: u[0], lambda u: u[:, 7:8], lambda u: u.T, lambda u: u[::-1]:
            u = numbers(self.rng, (301, 301), np.float32)
            expected = u - select(u)
            with api.Mirror(self.context) as device:
                api.broadcast(self.context, "subtract", device(u), device(select(u)), device(u))
            np.testing.assert_array_equal(u, expected)

    def test_special_values_follow_ieee(self):
        values = np.float32([0, -0.0, 1, -2, np.inf, -np.inf, np.nan, 1e-40])
        for operation in api.OPERATIONS[:-1]:
            result = np.zeros((8, 8), np.float32)
            self.run_on(operation, values[:, None], values, result)
            with np.errstate(all="ignore"):
                np.testing.assert_allclose(
                    result, getattr(np, operation)(values[:, None], values), 1e-6, 0, True, operation
                )

    def test_complex_quotients_at_the_limits(self):
        a, b = np.complex64([1 - 2j, 3e30 + 3e30j, 3e-30j]), np.complex64([0, 1e30 + 1e30j, 1e-30j])
        self.run_on("divide", a, b, a)
        np.testing.assert_allclose(a.view(np.float32), [np.inf, -np.inf, 3, 0, 3, 0], 1e-6)

    def test_an_empty_result_is_no_error(self):
        untouched = np.ones((1, 3))
        api.broadcast(self.context, "add", untouched[:0], np.ones(3), untouched[:0])
        np.testing.assert_array_equal(untouched, 1)

    def test_bad_input(self):
        ones, z = np.ones((4, 3)), np.ones(3, complex)
        shifted = api.Tensor(ones.ctypes.data + 1, 1, rank=1, shape=(3,))
        for words, *arguments in [
            (r"shape \(4\) .* shape \(4, 3\)", "add", ones, np.ones(4), ones),
            ("Make it complex", "add", ones, z, ones),
            ("float or double", "add", ones, ones, np.ones((4, 3), int)),
            ("no minimum", "minimum", z, z, z),
            ("first array is missing", "add", None, ones, ones),
            ("no data", "add", ones, api.Tensor(), ones),
            ("Align it to 8", "add", ones, shifted, ones),
            ("stride of 0", "add", ones, ones, np.broadcast_to(np.ones(3), (4, 3))),
            ("2\\^48", "add", ones, api.Tensor(ones.ctypes.data, rank=2, shape=(2**40, 2**40)), ones),
        ]:
            with self.assertRaisesRegex(capi.WhorlError, words):
                api.broadcast(self.context, *arguments)

    @unittest.skipUnless(harness.DEVICE == "GPU", "needs 9 GiB on the device")
    def test_past_two_to_the_31_entries(self):
        rows, columns = 2**21 + 5, 1031
        buffer = c.c_void_p()
        try:
            api.call(self.context, "device_allocate", c.c_size_t(4 * rows * columns), c.byref(buffer))
        except capi.WhorlError as error:
            self.skipTest(str(error))
        self.addCleanup(capi.lib.whorl_device_free, self.context, buffer)
        big = api.Tensor(buffer, location=1, rank=2, shape=(rows, columns))
        across, down = np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)
        api.broadcast(self.context, "repeat", None, across, big)
        api.broadcast(self.context, "add", big, down[:, None], big)
        row_means, column_means, sums = (
            np.zeros((rows, 1), np.float32),
            np.zeros(columns, np.float32),
            np.zeros(rows, np.float32),
        )
        api.reduce(self.context, "mean", big, row_means)
        api.reduce(self.context, "mean", big, column_means)
        api.call(self.context, "dot_product", 0, big, np.float32(across == 1030), sums)
        np.testing.assert_array_equal(row_means[:, 0], down + 515)
        np.testing.assert_array_equal(column_means, across + (rows - 1) // 2)
        np.testing.assert_array_equal(sums, down + 1030)


harness.main()
