"""whorl_reduce and whorl_grid_reduce beside NumPy."""

import unittest

import capi
import capi_arrays as api
import harness
import numpy as np
from layouts import FLOATS, assert_result, laid_out, numbers, pick, room_for, widened


def reference(reduction, a, weights, axes):
    weights = np.where(np.isfinite(a), weights, 0)
    x = np.where(weights > 0, widened(a), 0)

    def mean(values):
        with np.errstate(invalid="ignore"):
            return (weights * values).sum(axes, keepdims=True) / weights.sum(axes, keepdims=True)

    if reduction in ("minimum", "maximum"):
        extreme = np.fmin if reduction == "minimum" else np.fmax
        return extreme.reduce(np.where(weights > 0, x, np.nan), axes, keepdims=True)
    return {
        "sum": lambda: (weights * x).sum(axes, keepdims=True),
        "mean": lambda: mean(x),
        "rms": lambda: np.sqrt(mean(abs(x) ** 2)),
        "variance": lambda: mean(abs(x - mean(x)) ** 2),
    }[reduction]()


class Reduce(unittest.TestCase):
    def setUp(self):
        self.context, self.rng = capi.Context(), np.random.default_rng(2)

    def test_random_shapes_layouts_and_weights(self):
        rng = self.rng
        for case in range(700):
            shape = [pick(rng, [1, 2, 3, 4, 7, 16, 33]) for _ in range(rng.integers(1, 5))]
            if case % 2:
                shape[rng.integers(len(shape))] = pick(rng, [64, 256, 1031, 9001] if np.prod(shape) < 50 else [41])
            reduction = pick(rng, api.REDUCTIONS)
            dtype = pick(rng, FLOATS[:2] if reduction in ("minimum", "maximum") else FLOATS)
            axes = tuple(axis for axis in range(len(shape)) if rng.random() < 0.55)
            a = numbers(rng, shape, dtype)
            if case % 3 == 0:
                bad = pick(rng, [np.nan, np.inf, -np.inf])
                a[rng.random(shape) < 0.3] = complex(bad, bad) if a.dtype.kind == "c" else bad
            weights, along, each = np.ones(shape), [None] * len(shape), None
            for axis in axes:
                if rng.random() < 0.3:
                    along[axis] = rng.random(shape[axis]) * (rng.random(shape[axis]) < 0.9)
                    weights *= along[axis].reshape([-1] + [1] * (len(shape) - 1 - axis))
            if rng.random() < 0.3:
                each = laid_out(rng, np.maximum(numbers(rng, [pick(rng, [n, n, 1]) for n in shape], np.float32), 0))
                weights *= each
            expected = reference(reduction, a, weights, axes)
            result = room_for(rng, expected.shape, dtype if expected.dtype.kind == "c" else a.real.dtype)
            with api.Mirror(self.context, rng.random() < 0.7) as device:
                api.reduce(self.context, reduction, device(laid_out(rng, a)), device(result), along, device(each))
            tolerance = 2 if a.real.dtype == np.float32 else 20000 if reduction == "sum" else 200
            assert_result(result, expected, tolerance, f"case {case}: {reduction} {shape} {axes}")

    def test_one_gap_in_a_long_weighted_axis(self):
        """The threads share the axis, and only one of them meets the gap."""
        for case, shape in enumerate([(100_003, 1), (40_001, 3)] * 3):
            a, along = numbers(self.rng, shape, float), self.rng.random(shape[0])
            a[self.rng.integers(shape[0])] = np.nan
            result = np.zeros((1, shape[1]))
            api.reduce(self.context, "sum", a, result, [along, None])
            np.testing.assert_allclose(result, reference("sum", a, along[:, None], (0,)), 1e-10, err_msg=str(case))

    def test_a_billion_floats_keep_every_digit(self):
        row = (1000 + self.rng.random(4000) / 10).astype(np.float32)
        result = np.zeros((), np.float32)
        for reduction, expected in ("mean", row.mean(dtype=float)), ("variance", row.var(dtype=float)):
            api.reduce(self.context, reduction, np.broadcast_to(row, (250_000, 4000)), result)
            self.assertAlmostEqual(result / expected, 1, delta=1e-7)

    def test_variance_round_a_large_mean(self):
        result = np.zeros(())
        api.reduce(self.context, "variance", 1e9 + np.tile([-0.5, 0.5], 5000), result)
        self.assertEqual(result, 0.25)

    def test_variance_of_floats_ignores_an_outlier_of_no_weight(self):
        a = (1000 + self.rng.random((3, 50_001)) / 100).astype(np.float32)
        a[0], a[1:, 0] = a[0, 0], 1e12
        along, result = np.r_[1e-40, np.ones(50_000)], np.zeros((3, 1), np.float32)
        api.reduce(self.context, "variance", a, result, [None, along])
        np.testing.assert_allclose(result[1:], reference("variance", a, along, (1,))[1:], 1e-7)
        self.assertLess(result[0, 0], 1e-20)

    def test_many_short_rows_and_columns(self):
        for case, n in enumerate([1, 2, 3, 4, 5, 12, 13, 24, 25, 49, 63, 64] * 4):
            reduction, axis = api.REDUCTIONS[(case + case // 12) % 6], case // 24
            a = numbers(self.rng, (2051, n) if axis else (n, 2051), pick(self.rng, FLOATS[:2]))
            a[self.rng.random(a.shape) < 0.1] = np.nan
            expected = reference(reduction, a, 1, (axis,))
            result = room_for(self.rng, expected.shape, a.dtype)
            api.reduce(self.context, reduction, a, result)
            assert_result(result, expected, 2 if a.dtype == np.float32 else 200, f"{reduction} {a.shape}")

    def test_a_run_repeats_bit_for_bit(self):
        a, results = numbers(self.rng, (300_001, 3), float), np.zeros((4, 3))
        for result in results:
            api.reduce(self.context, "sum", a, result)
        self.assertEqual(len(np.unique(results, axis=0)), 1)

    def test_bad_input(self):
        ones = np.ones((4, 3))
        for words, *arguments in [
            (r"shape \(4, 3\) .* shape \(4\)", "mean", ones, np.ones(4)),
            ("must not be empty", "mean", ones[:0], np.ones(3)),
            ("no minimum", "maximum", ones + 0j, np.ones(3, complex)),
            ("Make it real", "variance", ones + 0j, np.ones(3, complex)),
            ("axis 0 are unusable", "mean", ones, np.ones(3), [-np.ones(4)]),
            ("axis 1 are unusable", "mean", ones, np.ones(3), [None, np.ones(3)]),
            (r"shape \(2\), do not suit .* \(4, 3\)", "mean", ones, np.ones(3), [], np.ones(2)),
        ]:
            with self.assertRaisesRegex(capi.WhorlError, words):
                api.reduce(self.context, *arguments)


def trapezoid(x):
    return np.convolve(abs(np.diff(x)), [0.5, 0.5]) if len(x) > 1 else np.ones(1)


def product(x, y, z):
    return np.einsum("k,j,i->kji", z, y, x)[..., None]


def positions_of(x, y, z):
    return np.ascontiguousarray(np.stack(np.meshgrid(z, y, x, indexing="ij")[::-1], -1))


class GridReduce(unittest.TestCase):
    def setUp(self):
        self.context, self.rng = capi.Context(), np.random.default_rng(3)

    def reduced(
        self, a, axes, geometry, reduction="mean", weighting="automatic", cells=False, wrap=(0, 0, 0), mask=None
    ):
        """`geometry` is the coordinates along x, y and z, or the positions."""
        spec = capi.GridSpec(centering=cells, wrap=wrap)
        if isinstance(geometry, np.ndarray):
            spec.points[:], spec.positions = geometry.shape[2::-1], capi.view(geometry, 3)
        else:
            spec.points[:], spec.coordinates[:] = [len(x) for x in geometry], [x.ctypes.data for x in geometry]
        how = api.GridReduction(api.REDUCTIONS.index(reduction), api.WEIGHTINGS.index(weighting))
        if mask is not None:
            how.masks[0] = capi.Mask(capi.view(mask, 1), cells, 0)
        result = np.zeros([1 if axis in axes else n for axis, n in enumerate(a.shape)])
        api.call(self.context, "grid_reduce", spec, how, a, result)
        return result

    def test_stretched_grids_in_both_forms(self):
        rng = self.rng
        turn = np.linalg.qr(rng.standard_normal((3, 3)))[0]
        for case in range(80):
            lines = [
                np.cumsum(1.3 ** rng.permutation(pick(rng, [1, 5, 6, 9]))) * pick(rng, [1e-9, -1e-9]) for _ in range(3)
            ]
            cells, reduction = bool(case % 2), pick(rng, api.REDUCTIONS)
            weights = product(*[abs(np.diff(x)) if cells and len(x) > 1 else trapezoid(x) for x in lines])
            mask = np.uint8(rng.random(weights.shape) < 0.8) if case % 3 else None
            weights = (weights > 0 if reduction == "sum" else weights) * (1 if mask is None else mask)
            a, axes = rng.standard_normal((*weights.shape[:3], 2)), tuple(np.flatnonzero(rng.random(3) < 0.6))
            for geometry in lines, positions_of(*lines) @ turn:
                found = self.reduced(a, axes, geometry, reduction, cells=cells, mask=mask)
                np.testing.assert_allclose(
                    found, reference(reduction, a, weights, axes), 1e-9, 1e-12, err_msg=str(case)
                )

    def test_masks_on_grids_of_many_tiles(self):
        rng = self.rng
        for case in range(63):
            sides = pick(rng, [(9, 70, 131), (37, 5, 600), (3, 400, 11)])
            lines = [np.arange(n) ** pick(rng, [1.0, 1.5]) for n in sides[::-1]]
            axes, reduction = tuple(np.flatnonzero((case % 7 + 1) & np.array([1, 2, 4]))), pick(rng, api.REDUCTIONS)
            a = rng.standard_normal((*sides, case % 3 + 1))
            mask = np.uint8(rng.random((*sides, 1)) < 0.8)
            weights = mask * (1 if reduction == "sum" else product(*map(trapezoid, lines)))
            found = self.reduced(np.where(mask, a, 1e30), axes, lines, reduction, "cell size", mask=mask)
            np.testing.assert_allclose(found, reference(reduction, a, weights, axes), 1e-9, 1e-11, str(case))

    def test_ends_of_evenly_spaced_axes(self):
        lines = [np.linspace(0, 1, 7), np.linspace(0, 1, 6) ** 2, np.linspace(2, 1, 5)]
        a, axes = self.rng.standard_normal((5, 6, 7, 1)), (0, 1, 2)
        for weighting, weights in [
            ("automatic", product(np.ones(7), trapezoid(lines[1]), np.ones(5))),
            ("cell size", product(*map(trapezoid, lines))),
            ("equal", 1),
        ]:
            for geometry in lines, positions_of(*lines):
                found = self.reduced(a, axes, geometry, weighting=weighting)
                np.testing.assert_allclose(found, reference("mean", a, weights, axes), 1e-12)

    def test_a_periodic_axis_counts_each_plane_once(self):
        for wrap, n in (capi.PERIODIC, 8), (capi.REPEATED, 9):
            lines = [np.arange(n) / 8, np.arange(4.0), np.arange(3.0)]
            a = 2 + np.cos(2 * np.pi * positions_of(*lines)[..., :1])
            for geometry in lines, positions_of(*lines):
                for reduction, expected in ("mean", 2), ("sum", 16), ("variance", 0.5):
                    found = self.reduced(a, (2,), geometry, reduction, "cell size", wrap=(wrap, 0, 0))
                    np.testing.assert_allclose(found, expected, 1e-12)
                kept = self.reduced(a, (0, 1), geometry, wrap=(wrap, 0, 0), mask=np.ones(a.shape, np.uint8))
                np.testing.assert_allclose(kept, a[:1, :1], 1e-12)

    def test_the_mean_over_an_annulus(self):
        angle, radius = np.meshgrid(np.linspace(0, 2 * np.pi, 65), np.linspace(1, 2, 41), indexing="ij")
        positions = np.stack([radius * np.cos(angle), radius * np.sin(angle), 0 * radius], -1)[None]
        found = self.reduced(np.stack([radius, positions[0, ..., 0]], -1)[None], (0, 1, 2), positions)
        np.testing.assert_allclose(found.ravel(), [14 / 9, 0], 1e-4, 1e-12)

    def test_a_wrong_shape_is_refused(self):
        with self.assertRaisesRegex(capi.WhorlError, r"\(2, 3, 4, 1\).*\(4, 3, 2, components\)"):
            self.reduced(np.ones((2, 3, 4, 1)), (0,), [np.arange(2.0), np.arange(3.0), np.arange(4.0)])


harness.main()
