"""Clebsch maps, beside their energy in NumPy and flows whose vortices are known."""

import ctypes as c
import functools
import unittest

import capi
import clebsch
import flows
import harness
import numpy as np
from scipy import ndimage

CORE = 0.07


@functools.cache
def context():
    return capi.Context()


def unit_axes(n):
    return [np.arange(n) / n] * 3


def solve(velocity, coordinates, strength=0.0, mask=None, double=False, wrap=(0, 0, 0), **options):
    grid = capi.Grid(context(), velocity.shape[2::-1], coordinates=coordinates, wrap=wrap)
    return clebsch.Map(capi.Flow(grid, velocity, mask, double), strength, **options)


@functools.cache
def ring_flow(n=32):
    return flows.vortex(flows.ring(), n, CORE)


@functools.cache
def ring_map(strength=1.0, seed=0):
    return solve(ring_flow(), unit_axes(32), strength, seed=seed)


def helical(points):
    """An ABC flow of period 1."""
    x, y, z = np.moveaxis(2 * np.pi * points, -1, 0)
    return np.stack([np.sin(z) + 0.6 * np.cos(y), 0.8 * np.sin(x) + np.cos(z), 0.6 * np.sin(y) + 0.8 * np.cos(x)], -1)


def uneven_axes():
    return [np.cumsum(np.linspace(1, 1.8, n)) / (1.4 * n) * sign for n, sign in ((13, 1), (11, -1), (9, 1))]


def euler_characteristic(inside):
    """Of the complex of the nodes, edges, faces and cubes that lie wholly inside: 0 for a solid torus."""
    total = 0
    for shape in np.ndindex(2, 2, 2):
        whole = ndimage.binary_erosion(inside, np.ones(np.add(shape, 1)))
        total += (-1) ** sum(shape) * int(whole.sum())
    return total


def relative_difference(a, b):
    return np.linalg.norm(a - b) / np.linalg.norm(b)


class Fit(unittest.TestCase):
    def test_published_case(self):
        velocity, axes = clebsch.published()
        found = solve(velocity.astype(np.float32), axes, clebsch.PUBLISHED_STRENGTH)
        spinor = found.field("spinor")
        energy, error, overlap = clebsch.measure(spinor, velocity, axes, clebsch.PUBLISHED_STRENGTH)
        self.assertLess(error, 9.5e-3)
        self.assertGreater(overlap, 0.5)
        self.assertTrue(found.converged)
        np.testing.assert_allclose(
            [found.energy[-1], found.relative_error, found.least_overlap], [energy, error, overlap], 1e-3
        )
        self.assertTrue((np.diff(found.energy) < 0).all())
        np.testing.assert_allclose(np.linalg.norm(spinor, axis=-1), 1, atol=1e-5)
        self.assertLess(relative_difference(found.field("fit_velocity"), velocity), 9.5e-3)
        self.assertLess(np.median(clebsch.degrees_off(found.trace(4).lines, velocity, axes)), 5)

    def test_gradient_matches_finite_differences(self):
        axes = uneven_axes()
        velocity, random = helical(flows.grid_points(*axes)), np.random.default_rng(0)
        found = solve(velocity, axes, 0.7, double=True, refinement=1, smoothness=0.2, most_iterations=1)
        self.assertFalse(found.converged)
        self.assertLess(found.least_overlap, 0.75)  # the barrier takes part
        spinor, gradient = found.field("spinor"), found.field("gradient")
        for _ in range(5):
            step = 1e-6 * random.standard_normal(spinor.shape)
            up, down = (clebsch.measure(spinor + s, velocity, axes, 0.7, 0.2)[0] for s in (step, -step))
            self.assertAlmostEqual((up - down) / 2, (gradient * step).sum(), delta=1e-11 * np.linalg.norm(gradient))

    def test_helical_flow_with_default_settings(self):
        axes = unit_axes(32)
        velocity = helical(flows.grid_points(*axes))
        found = solve(velocity, axes)
        self.assertLess(found.relative_error, 0.02)
        self.assertGreater(found.least_overlap, 0.5)
        self.assertLess(np.median(clebsch.degrees_off(found.trace(4).lines, velocity, axes)), 5)

    def test_turbulence_does_not_tear(self):
        for smoothness in (0.02, 1):
            found = solve(flows.turbulence(20, cutoff=5), unit_axes(20), smoothness=smoothness)
            self.assertTrue(found.converged)
            self.assertGreater(found.least_overlap, 0.5)

    def test_a_long_grid_has_the_strength_of_a_piece(self):
        piece, axes = flows.turbulence(12, cutoff=3), unit_axes(12)
        long = solve(np.tile(piece, (1, 1, 40, 1)), [np.arange(480) / 12, *axes[1:]])
        self.assertAlmostEqual(long.strength / solve(piece, axes).strength, 1, delta=0.1)

    def test_linked_rings_find_their_class_and_a_misfit_is_reported(self):
        velocity, axes = flows.vortex(flows.linked_rings(), 40, 0.05), unit_axes(40)
        for seed in range(3):  # with the wrong Hopf invariant the error is 0.06
            self.assertLess(solve(velocity, axes, 1.0, seed=seed).relative_error, 0.015)
        found = solve(velocity, axes, 2.0)  # the helicity is half of h^2
        self.assertGreater(found.relative_error, 0.03)
        error = clebsch.measure(found.field("spinor"), velocity, axes, 2.0)[1]
        self.assertAlmostEqual(found.relative_error, error, delta=1e-4)

    def test_flows_without_vorticity(self):
        axes = unit_axes(12)
        points = flows.grid_points(*axes)
        for velocity in (0 * points, 0 * points + [3, -1, 2], points * [1, 1, -2]):
            found = solve(velocity, axes)
            self.assertTrue(found.converged)
            self.assertLess(found.relative_error, 1e-3)
            self.assertEqual(found.trace(16).lines, [])


class Ring(unittest.TestCase):
    def test_tubes_are_nested_tori(self):
        for strength, levels in ((0.0, (-0.6, -0.2, 0.2, 0.6)), (1.0, (-0.6, -0.2, 0.2, 0.6)), (2.0, (0.3, 0.6))):
            for level in levels:
                inside = ring_map(strength).field("tube_level") > level
                self.assertEqual((ndimage.label(inside)[1], euler_characteristic(inside)), (1, 0))

    def test_flux_through_a_tube(self):
        omega = clebsch.vorticity(flows.vortex(flows.ring(), 96, CORE), unit_axes(96))
        normal = np.array([0.3, 0.4, 0.87]) / np.linalg.norm([0.3, 0.4, 0.87])
        outward = (flows.ring()[0][0] - 0.5) / 0.25
        along, step = np.cross(normal, outward), 0.002
        r, z = np.meshgrid(np.arange(0.05, 0.45, step), np.arange(-0.2, 0.2, step))
        section = (0.5 + r[..., None] * outward + z[..., None] * normal)[..., ::-1].reshape(-1, 3).T
        flux = ndimage.map_coordinates(omega @ along, section * 96, order=3) * step**2
        for strength, levels in ((1.0, (-0.5, 0, 0.5)), (2.0, (0.3, 0.6))):
            sampled = ndimage.map_coordinates(ring_map(strength).field("tube_level"), section * 32, order=3)
            for level in levels:
                self.assertAlmostEqual(flux[sampled > level].sum() / (strength * (1 - level) / 2), 1, delta=0.05)

    def test_lines(self):
        found = ring_map().trace(12)
        self.assertEqual(found.closed.tolist(), [1] * 12)
        self.assertEqual(found.filament_id.tolist(), list(range(12)))
        np.testing.assert_allclose(found.circulation, 1 / 12)
        self.assertLess(np.linalg.norm(found.spin.mean(0)), 0.05)
        self.assertLess(np.median(clebsch.degrees_off(found.lines, ring_flow(), unit_axes(32))), 5)
        spin = ring_map().field("spin")
        for line, point in zip(found.lines, found.spin, strict=True):
            sampled = [ndimage.map_coordinates(spin[..., i], line[:, ::-1].T * 32, order=3) for i in range(3)]
            self.assertLess(np.linalg.norm(np.transpose(sampled) - point, axis=1).max(), 0.1)

    def test_fields_agree(self):
        a, b = np.moveaxis(ring_map().field("spinor").view(np.complex64), -1, 0)
        spin = np.stack([2 * (a.conj() * b).real, 2 * (a.conj() * b).imag, abs(a) ** 2 - abs(b) ** 2], -1)
        np.testing.assert_allclose(ring_map().field("spin"), spin, atol=1e-5)
        np.testing.assert_allclose(ring_map().field("tube_level"), spin[..., 2], atol=1e-5)

    def test_the_sphere_is_fixed(self):
        spin = ring_map().field("spin")
        np.testing.assert_array_equal(solve(ring_flow(), unit_axes(32), 1.0).field("spin"), spin)
        self.assertLess(relative_difference(ring_map(seed=5).field("spin"), spin), 0.03)
        self.assertLess(
            relative_difference(ring_map(2.0, 5).field("tube_level"), ring_map(2.0).field("tube_level")), 0.03
        )

    def test_the_sphere_stays_from_one_time_step_to_the_next(self):
        moved = solve(np.roll(ring_flow(), 1, axis=0), unit_axes(32), 1.0).field("tube_level")
        self.assertLess(relative_difference(moved[1:], ring_map().field("tube_level")[:-1]), 0.03)

    def test_frame_units_and_precision_change_nothing(self):
        u, axes = ring_flow(), unit_axes(32)
        for found in (
            solve(u + [30, -20, 10], axes, 1.0),
            solve(u * 1e9, [x * 1e-6 for x in axes], 1e3),
            solve(u, axes, 1.0, double=True),
        ):
            self.assertLess(relative_difference(found.field("tube_level"), ring_map().field("tube_level")), 0.02)


class Grids(unittest.TestCase):
    def test_stretched_weights(self):
        axes = uneven_axes()
        velocity = helical(flows.grid_points(*axes))
        found = solve(velocity, axes)
        expected = clebsch.measure(found.field("spinor"), velocity, axes, found.strength)
        np.testing.assert_allclose([found.energy[-1], found.relative_error, found.least_overlap], expected, 1e-3)

    def test_curvilinear(self):
        points = flows.grid_points(*unit_axes(28))
        points = points + 0.04 * np.sin(2 * np.pi * points[..., [1, 2, 0]])
        velocity = flows.induced(flows.ring(64), points, CORE)
        found = clebsch.Map(capi.Flow(capi.Grid(context(), (28,) * 3, positions=points), velocity), 1.0)
        self.assertLess(found.relative_error, 0.03)
        self.assertLess(relative_difference(found.field("fit_velocity"), velocity), 0.03)

    def test_fit_velocity_is_the_maps_own(self):
        velocity, axes = clebsch.published(20)
        found = solve(velocity, axes, 3.0, smoothness=1)
        psi = found.field("spinor").view(np.complex64)
        own = [(psi.conj() * np.gradient(psi, axes[i], axis=2 - i)).imag.sum(-1) for i in range(3)]
        inner = (slice(1, -1),) * 3
        own, fit = 3 / (2 * np.pi) * np.stack(own, -1)[inner], found.field("fit_velocity")[inner]
        self.assertLess(relative_difference(fit, own), 0.4 * relative_difference(velocity[inner], own))

    def test_periodic_with_a_mean_flow(self):
        velocity, axes = ring_flow() + [0.7, 0, -1.3], unit_axes(32)
        repeated = np.pad(velocity, [(0, 1)] * 3 + [(0, 0)], "wrap")
        found = solve(repeated, [np.arange(33) / 32] * 3, 1.0, wrap=[capi.REPEATED] * 3)
        error = clebsch.measure(found.field("spinor"), repeated, [np.arange(33) / 32] * 3, 1.0)[1]
        self.assertAlmostEqual(found.relative_error, error, delta=1e-5)
        self.assertLess(
            error, 1.5 * clebsch.measure(solve(velocity, axes, 1.0).field("spinor"), velocity, axes, 1.0)[1]
        )
        at_rest = solve(ring_flow(), axes, 1.0, wrap=[capi.PERIODIC] * 3).field("tube_level")
        self.assertLess(relative_difference(found.field("tube_level")[:32, :32, :32], at_rest), 0.01)

    def test_mask(self):
        valid = flows.grid_points(*unit_axes(32))[..., 0] < 0.6
        found = solve(np.where(valid[..., None], ring_flow(), 1e3), unit_axes(32), 1.0, mask=valid)
        self.assertLess(found.relative_error, 0.03)
        self.assertTrue((found.field("tube_level")[~valid] == -1).all())
        self.assertFalse(found.field("spinor")[~valid].any() or found.field("fit_velocity")[~valid].any())
        lines = found.trace(6)
        self.assertEqual(lines.closed.tolist(), [0] * 6)
        self.assertLess(np.concatenate(lines.lines)[:, 0].max(), 0.6)

    def test_one_layer(self):
        x = np.linspace(-1, 1, 48)
        points = flows.grid_points(x, np.zeros(1), x)
        square = (points**2).sum(-1, keepdims=True)
        swirl = np.cross([0, -1, 0], points) * -np.expm1(-square / 0.09) / (2 * np.pi * square)
        found = solve(swirl + [0, 5, 0], [x, np.zeros(1), x], 0.5)
        self.assertLess(relative_difference(found.field("fit_velocity"), swirl), 0.03)
        self.assertAlmostEqual(found.trace(20).circulation.sum(), -1, delta=0.05)

    def test_a_small_strength_is_refined(self):
        velocity, axes = clebsch.published(10)
        found = solve(velocity, axes, 2.0)
        self.assertGreater(min(found.refinement), 1)
        self.assertGreater(found.least_overlap, 0.5)
        self.assertLess(relative_difference(found.field("fit_velocity"), velocity), 0.1)

    def test_tiny_and_odd_shapes(self):
        for shape in ((2, 2, 2), (2, 2, 1), (3, 17, 2), (1, 5, 40)):
            axes = [np.arange(n) / 10 for n in shape]
            found = solve(helical(flows.grid_points(*axes)), axes)
            self.assertTrue(all(np.isfinite(found.field(name)).all() for name in clebsch.FIELDS))
            self.assertLess(found.relative_error, 0.1)


class Refusals(unittest.TestCase):
    def test_bad_settings(self):
        for words, options in (
            ("smoothness is 0", {"smoothness": 0}),
            ("smoothness is 1.5", {"smoothness": 1.5}),
            ("smoothness is nan", {"smoothness": np.nan}),
            ("strength is -1", {"strength": -1}),
            ("too small for the grid", {"strength": 1e-5}),
            ("most iterations", {"most_iterations": -1}),
            ("MiB of memory", {"refinement": 500}),
        ):
            with self.assertRaisesRegex(capi.WhorlError, words):
                solve(ring_flow(), unit_axes(32), **options)
        for count in (-1, 10**9):
            with self.assertRaisesRegex(capi.WhorlError, "number of lines"):
                ring_map().trace(count)

    def test_cancel_at_any_point(self):
        velocity, axes = clebsch.published(10)

        def polls(allowed):
            fractions = []

            @c.CFUNCTYPE(c.c_bool, c.c_double, c.c_void_p)
            def progress(fraction, _):
                fractions.append(fraction)
                return len(fractions) > allowed

            capi.lib.whorl_context_set_progress(context(), progress, None)
            try:
                if allowed < np.inf:
                    self.assertRaisesRegex(capi.WhorlError, "Cancelled", solve, velocity, axes)
                else:
                    solve(velocity, axes)
            finally:
                capi.lib.whorl_context_set_progress(context(), None, None)
            self.assertEqual(fractions, sorted(fractions))
            return len(fractions)

        total = polls(np.inf)
        for allowed in 0, 1, total // 8, total // 2, total - 1:
            self.assertEqual(polls(allowed), allowed + 1)


harness.main()
