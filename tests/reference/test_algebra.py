"""Batched products and solves beside NumPy."""

import itertools
import unittest

import capi
import capi_arrays as api
import harness
import numpy as np
from layouts import FLOATS, assert_result, laid_out, numbers, pick, room_for, widened

SYMMETRIC = [[0, 3, 5], [3, 1, 4], [5, 4, 2]]


def as_read(a, flags):
    a = widened(a[..., SYMMETRIC] if flags & api.SYMMETRIC_A else a)
    a = a.swapaxes(-1, -2) if flags & api.TRANSPOSE_A else a
    return a.conj() if flags & api.CONJUGATE_A else a


class Algebra(unittest.TestCase):
    def setUp(self):
        self.context, self.rng = capi.Context(), np.random.default_rng(4)

    def check(self, name, flags, inputs, expected, tolerance, style=None):
        rng, dtype = self.rng, np.result_type(*inputs)
        result = room_for(rng, expected.shape, inputs[0].real.dtype if name == "vector_norm" else dtype, style)
        with api.Mirror(self.context, rng.random() < 0.8) as device:
            arrays = [device(laid_out(rng, values, style)) for values in inputs] + [device(result)]
            if name.startswith("solve"):
                self.assertEqual(api.solve(self.context, name, flags, *arrays), 0)
            else:
                api.call(self.context, name, *([] if flags is None else [flags]), *arrays)
        assert_result(result, expected, tolerance, f"{name} {flags} {[x.shape for x in inputs]} {dtype}")

    def batch(self, size):
        """The leading axes of two inputs: one of them may be shared."""
        count = (int(self.rng.integers(1, 3000 // size**2 + 20)),)
        return pick(self.rng, [(count, count)] * 5 + [((), count), ((1,), count), (count, ())])

    def product(self, rows, depth, columns, dtype, flags, style=None):
        first, second = self.batch(max(rows, depth, columns))
        a = numbers(self.rng, first + ((depth, rows) if flags & api.TRANSPOSE_A else (rows, depth)), dtype)
        b = numbers(self.rng, (*second, depth, max(columns, 1)), pick(self.rng, [dtype] * 6 + [a.real.dtype]))
        expected = as_read(a, flags) @ b
        if columns:
            self.check("matrix_matrix", flags, [a, b], expected, 8 * depth, style)
        else:
            self.check("matrix_vector", flags, [a, b[..., 0]], expected[..., 0], 8 * depth, style)

    def test_square_products_of_every_size(self):
        for n, dtype in itertools.product(range(1, 33), FLOATS):
            for columns in 0, n:
                self.product(n, n, columns, dtype, int(self.rng.integers(4)))

    def test_tuned_sizes(self):
        for n, dtype, style, flags in itertools.product([3, 4, 8, 16], FLOATS, ["rows", "columns"], range(4)):
            for columns in 0, n:
                self.product(n, n, columns, dtype, flags, style)

    def test_rectangular_products(self):
        for _ in range(200):
            sides = [pick(self.rng, [1, 2, 3, 4, 5, 8, 9, 16, 31, 32, 70]) for _ in range(3)]
            self.product(*sides[:2], pick(self.rng, [0, sides[2]]), pick(self.rng, FLOATS), int(self.rng.integers(4)))

    def test_one_matrix_for_many_vectors(self):
        for n, dtype, flags in itertools.product([3, 4, 13, 16], FLOATS, [0, api.ADJOINT_A]):
            a, b = numbers(self.rng, (n, n), dtype), numbers(self.rng, (5003, n), dtype)
            self.check("matrix_vector", flags, [a, b], b @ as_read(a, flags).T, 8 * n, "rows")

    def test_solves_of_every_size(self):
        rng = self.rng
        for n, dtype in itertools.product([*range(1, 33), 3, 3, 4, 4], FLOATS):
            (first, second), flags = self.batch(n), int(rng.integers(4))
            # Well conditioned, but with zeros where elimination without pivoting would divide.
            a = numbers(rng, (*first, n, n), dtype) * (rng.random((n, n)) < 0.7) / (3 * n) + 2 * np.eye(n)
            a = np.take_along_axis(a, rng.random((*first, n, 1)).argsort(-2), -2).astype(dtype)
            b = numbers(rng, (*second, n, pick(rng, [1, 2, n, 32])), dtype)
            expected = np.linalg.inv(as_read(a, flags)) @ b
            self.check("solve_matrix", flags, [a, b], expected, 20 + 2 * n)
            self.check("solve_vector", flags, [a, b[..., 0]], expected[..., 0], 20 + 2 * n)

    def test_solves_are_backward_stable(self):
        for n, dtype in itertools.product([3, 8, 32], FLOATS):
            a, b = numbers(self.rng, (200, n, n), dtype), numbers(self.rng, (200, n), dtype)
            x = np.zeros_like(b)
            self.assertEqual(api.solve(self.context, "solve_vector", 0, a, b, x), 0)
            residual = abs(np.einsum("pij,pj->pi", widened(a), x) - b).max(1)
            self.assertLess((residual / (abs(a).sum(2).max(1) * abs(x).max(1))).max(), 4 * np.finfo(dtype).eps)

    def test_singular_matrices_give_nan_and_are_counted(self):
        for n, dtype in itertools.product([3, 4, 7, 16, 32], FLOATS):
            a = (numbers(self.rng, (101, n, n), dtype) + 3 * n * np.eye(n)).astype(dtype)
            a[0], a[10, :, 1], a[100, n - 1] = 0, 0, a[100, 0]
            a[50] = np.eye(n)
            a[50, :3, :3] = np.arange(1, 10).reshape(3, 3) / 10
            a[60, 1, 1] = np.nan  # invalid, but not singular
            a[70] *= np.logspace(-15, 15, n)[:, None]  # badly scaled, but not singular
            b = np.ones((101, n), dtype)
            self.assertEqual(api.solve(self.context, "solve_vector", 0, a, b, b), 4)
            self.assertEqual(list(np.flatnonzero(~np.isfinite(b).all(1))), [0, 10, 50, 60, 100])
            self.assertTrue(np.isnan(b[[0, 10, 50, 60, 100]].view(b.real.dtype)).all())

    def test_symmetric_tensors_are_in_vtk_order(self):
        for dtype, conjugate in itertools.product(FLOATS, [0, api.ADJOINT_A]):
            a = numbers(self.rng, (777, 6), dtype) + np.array([9, 9, 9, 0, 0, 0], dtype)
            b, flags = numbers(self.rng, (777, 6), dtype), api.SYMMETRIC_A | conjugate
            full, both = as_read(a, flags), flags | api.SYMMETRIC_B
            self.check("matrix_vector", flags, [a, b[:, :3]], (full @ b[:, :3, None])[..., 0], 80)
            self.check("matrix_vector", flags, [a[0], b[:, :3]], b[:, :3] @ full[0], 80)
            self.check("matrix_matrix", both, [a, b], full @ b[:, SYMMETRIC], 80)
            self.check("solve_matrix", both, [a, b], np.linalg.solve(full, b[:, SYMMETRIC]), 80)

    def test_dot_cross_and_norm(self):
        for n, dtype in itertools.product([1, 2, 3, 3, 3, 4, 8, 9, 32, 100, 3000], FLOATS):
            first, second = self.batch(n)
            a, b = numbers(self.rng, (*first, n), dtype), numbers(self.rng, (*second, n), dtype)
            self.check("dot_product", 0, [a, b], (widened(a) * b).sum(-1), 8 * n)
            self.check("dot_product", api.CONJUGATE_A, [a, b], (widened(a).conj() * b).sum(-1), 8 * n)
            self.check("vector_norm", None, [a], np.asarray(np.linalg.norm(widened(a), axis=-1)), 30)
            if n == 3:
                self.check("cross_product", None, [a, b], np.cross(widened(a), b), 16)

    def test_the_norm_of_floats_neither_overflows_nor_vanishes(self):
        result = np.zeros(2, np.float32)
        api.call(self.context, "vector_norm", np.float32([[3e30, 4e30], [3e-30, 4e-30]]), result)
        np.testing.assert_allclose(result, [5e30, 5e-30], 1e-6)

    def test_a_product_in_place(self):
        a, x = numbers(self.rng, (999, 5, 5), float), numbers(self.rng, (999, 5), float)
        expected = np.einsum("pij,pj->pi", a, x)
        with api.Mirror(self.context) as device:
            api.call(self.context, "matrix_vector", 0, device(a), device(x), device(x))
        np.testing.assert_allclose(x, expected, atol=1e-13)

    def test_bad_input(self):
        for words, name, flags, *shapes in [
            ("A is 2 x 3.* B is 4 x 1", "matrix_vector", 0, (5, 2, 3), (5, 4), (5, 2)),
            ("result is 3 x 1.* 2 x 1", "matrix_vector", 0, (5, 2, 3), (5, 3), (5, 3)),
            ("4 points and the result 5", "matrix_matrix", 0, (5, 2, 2), (4, 2, 2), (5, 2, 2)),
            (r"shape \(5\).*\(count, rows, columns\)", "matrix_vector", 0, (5,), (5, 3), (5, 3)),
            (r"shape \(5, 9\).*\(count, 6\)", "matrix_vector", api.SYMMETRIC_A, (5, 9), (5, 3), (5, 3)),
            ("A is 2 x 3.*square", "solve_vector", 0, (5, 2, 3), (5, 2), (5, 3)),
            ("no side above 32", "solve_vector", 0, (5, 33, 33), (5, 33), (5, 33)),
            ("A has 3 entries and B has 2", "dot_product", 0, (5, 3), (5, 2), (5,)),
            ("flags 1 do not apply", "dot_product", api.TRANSPOSE_A, (5, 3), (5, 3), (5,)),
        ]:
            with self.assertRaisesRegex(capi.WhorlError, words):
                api.call(self.context, name, flags, *map(np.ones, shapes), *[None] * name.startswith("solve"))
        with self.assertRaisesRegex(capi.WhorlError, "needs 3"):
            api.call(self.context, "cross_product", *[np.ones((5, 2))] * 3)


harness.main()
