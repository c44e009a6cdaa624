"""Filaments of flows whose vortices are known."""

import functools
import unittest

import capi
import filaments
import flows
import harness
import numpy as np

N = 64
KNOTS = ("ring", "trefoil", "linked_rings")


@functools.cache
def knot_flow(name):
    return flows.vortex(getattr(flows, name)(), N).astype(np.float32)


def box_points(n):
    x = np.arange(n) / n
    return flows.grid_points(x, x, x)


def peak_speed(velocity):
    return np.linalg.norm(velocity, axis=-1).max()


class Filaments(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.context = capi.Context()

    def extract(self, velocity, strength=0.0, **options):
        return filaments.in_unit_box(self.context, velocity, strength, **options)

    def follows(self, name, velocity, **options):
        curves, found = getattr(flows, name)(), self.extract(velocity, 1.0, **options)
        self.assertEqual(found.closed.tolist(), [1] * len(curves))
        self.assertTrue(all((line[0] == line[-1]).all() for line in found.lines))
        self.assertTrue(found.converged)
        distance, alignment = filaments.compare(found.lines, curves)
        self.assertLess(distance, 0.3 * flows.CORE_RADIUS)
        self.assertGreater(alignment, 0.98)
        return found

    def test_knots_in_both_precisions(self):
        for name in KNOTS:
            for double in (False, True):
                with self.subTest(name, double=double):
                    self.follows(name, knot_flow(name), double=double)

    def test_knots_with_wide_cores_in_free_space(self):
        for name in KNOTS:
            with self.subTest(name):
                self.follows(name, flows.induced(getattr(flows, name)(128), box_points(N)))

    def test_knots_over_seeds_with_noise_and_drift(self):
        for name in KNOTS:
            clean = knot_flow(name)
            for seed in range(20):
                random = np.random.default_rng(seed)
                noise = 0.2 * random.standard_normal(clean.shape, np.float32) * (seed % 2)
                drift = random.standard_normal(3)
                drift *= 20 / np.linalg.norm(drift) * (seed // 2 % 2)
                with self.subTest(name, seed=seed):
                    self.follows(name, clean + peak_speed(clean) * (noise + drift.astype(np.float32)), seed=seed)

    def test_length_and_swirl_of_a_ring(self):
        found = self.follows("ring", knot_flow("ring"))
        self.assertAlmostEqual(found.length[0] / (2 * np.pi * 0.25), 1, delta=0.02)
        centre_rotation = 1 / (2 * np.pi * flows.CORE_RADIUS**2)
        self.assertAlmostEqual(np.median(found.swirl) / centre_rotation, 1, delta=0.25)

    def test_swirl_tells_rotation_from_shear(self):
        x = box_points(24) - 0.5
        turning = self.extract(np.cross([1.0, 2.0, 2.0], x))
        np.testing.assert_allclose(turning.swirl, 3, rtol=1e-3)
        sheared = self.extract(x[..., 1:2] * [1.0, 0, 0])
        self.assertGreater(len(sheared.lines), 10)
        self.assertLess(sheared.swirl.max(), 1e-2)

    def test_a_small_strength_gives_a_bundle_without_stray_loops(self):
        for count in (4, 8):
            found = self.extract(knot_flow("ring"), 1 / count)
            points, sign = filaments.crossings(found.lines, 1, 0.5003)
            self.assertEqual(abs(sign[points[:, 0] > 0.5].sum()), count)
            self.assertTrue(found.closed.all())
            self.assertGreater(found.length.min(), 1)

    def test_flows_without_vorticity_have_none(self):
        for n in (16, 40):
            x = box_points(n)
            uniform, away = np.array([1, 0.3, -2]) + 0 * x, x - [1.1, 0.5, 0.5]
            wave = 2 * np.pi * np.array([1, 2, 3])
            sine = np.sin(wave * x)
            fields = {
                "rest": 0 * x,
                "uniform": uniform,
                "strain": x * [1, 2, -3] + uniform,
                "waves": wave * np.cos(wave * x) * np.roll(sine, 1, -1) * np.roll(sine, 2, -1),
                "source": away / np.linalg.norm(away, axis=-1, keepdims=True) ** 3,
                "blob": (x - 0.5) * np.exp(-((x - 0.5) ** 2).sum(-1, keepdims=True) / 0.02),
                "noise": uniform + 0.1 * np.random.default_rng(n).standard_normal(x.shape),
            }
            for name, velocity in fields.items():
                for strength in (0.0, 1.0):
                    with self.subTest(name, n=n, strength=strength):
                        self.assertEqual(len(self.extract(velocity.astype(np.float32), strength).lines), 0)

    def test_filled_gaps_make_no_filaments(self):
        x = box_points(40)
        growth = np.exp(3 * x[..., :1])
        for velocity in (
            x * [1, 2, -3],
            x[..., [1, 2, 0]] * x[..., [2, 0, 1]],
            growth * np.sin(3 * x[..., 1:2] + [0, np.pi / 2, 0]) * [1, 1, 0],
        ):
            for seed in range(3):
                lost = np.random.default_rng(seed).random((40, 40, 40, 1)) < 0.05
                self.assertEqual(len(self.extract(np.where(lost, np.nan, velocity)).lines), 0)

    def test_turbulence_keeps_its_circulation(self):
        velocity = flows.turbulence(128, seed=7).astype(np.float32)
        found = self.extract(velocity, 0.1)
        error, slope = filaments.loop_statistics(found.lines, velocity, 0.1, planes=40, each=24)
        self.assertLess(error, 1.3)
        self.assertAlmostEqual(slope, 1, delta=0.05)
        self.assertAlmostEqual(found.circulation_error / error, 1, delta=0.15)
        ends = np.array([line[[0, -1]] for line, closed in zip(found.lines, found.closed, strict=True) if not closed])
        self.assertTrue(((ends == 0) | (ends == 127 / 128)).any(-1).all())

    def test_runs_repeat_and_seeds_differ(self):
        velocity = flows.turbulence(40, cutoff=6)
        first, again, other = (np.concatenate(self.extract(velocity, seed=seed).lines) for seed in (0, 0, 1))
        np.testing.assert_array_equal(first, again)
        self.assertFalse(np.array_equal(first, other))

    def test_the_automatic_strength_ignores_drift_and_units(self):
        velocity = flows.turbulence(40, cutoff=6)
        found = self.extract(velocity)
        self.assertAlmostEqual(self.extract(velocity + [30, -10, 5]).strength / found.strength, 1, delta=1e-3)
        for length, speed in ((1e-9, 1e-6), (1e16, 1e5)):
            grid = capi.Grid(self.context, (40, 40, 40), length / 40)
            scaled = filaments.extract(capi.Flow(grid, velocity * speed))
            self.assertAlmostEqual(scaled.strength / (found.strength * length * speed), 1, delta=1e-3)
        given = self.extract(velocity, found.strength)
        np.testing.assert_array_equal(np.concatenate(given.lines), np.concatenate(found.lines))

    def test_psi_vanishes_on_the_filament(self):
        psi = np.full((N, N, N), np.nan, np.complex64)
        self.extract(knot_flow("ring"), 1.0, psi=psi.ctypes.data)
        distance = np.linalg.norm(
            box_points(N)[..., None, :].astype(np.float32) - flows.ring(48)[0].astype(np.float32), axis=-1
        ).min(-1)
        self.assertLess(distance[np.abs(psi) < 0.3].max(), flows.CORE_RADIUS)
        np.testing.assert_allclose(np.abs(psi[distance > 0.15]), 1, atol=0.02)


harness.main()
