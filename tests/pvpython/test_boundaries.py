"""Obstacles, periodic axes and one-layer grids."""

import unittest

import filaments
import flows
import harness
import numpy as np
import pv

N = 40
X = np.arange(N) / N
POINTS = flows.grid_points(X, X, X)
ALL = [1, 1, 1]


def run(data, **properties):
    return pv.output(pv.make("VortexFilaments", data, **properties))


def cell_values(lines, name):
    return pv.array(lines.GetCellData(), name)


def column(points, centre, circulation=1.0, core=0.06):
    """A Gaussian vortex along z."""
    x, y = points[..., 0] - centre[0], points[..., 1] - centre[1]
    square = x * x + y * y + 1e-30
    return (
        np.stack([-y, x, 0 * x], axis=-1)
        * (-circulation * np.expm1(-square / core**2) / (2 * np.pi * square))[..., None]
    )


class Obstacles(unittest.TestCase):
    def test_uniform_flow_with_holes_has_no_filaments(self):
        random = np.random.default_rng(0)
        holes = np.hypot(POINTS[..., 0] - 0.3, POINTS[..., 2] - 0.6) < 0.12
        for centre in random.random((12, 3)):
            holes |= np.linalg.norm(POINTS - centre, axis=-1) < random.uniform(0.02, 0.15)
        velocity = np.where(holes[..., None], 0, [3.0, -2, 5])
        for strength in (0, 1, 0.01):
            for periodic in ([0, 0, 0], ALL):
                data = pv.image(1 / N, u=velocity, keep=1 - holes.astype(int))
                lines = run(data, Strength=strength, Mask=["POINTS", "keep"], Periodic=periodic)
                self.assertEqual(lines.GetNumberOfCells(), 0)
                self.assertEqual(pv.field(lines, "Converged"), 1)

    def test_each_region_is_solved_and_lines_end_on_the_wall(self):
        for wall in (slice(19, 20), slice(17, 24)):
            velocity = np.where(
                POINTS[..., 2:] < 0.49, column(POINTS, (0.41, 0.5)), column(POINTS, (0.6, 0.56), -1) + 9
            )
            velocity[wall] = np.nan
            lower, upper = sorted(
                pv.polylines(run(pv.image(1 / N, u=velocity), Strength=1)), key=lambda line: line[0, 2]
            )
            np.testing.assert_allclose(lower[[0, -1]], [[0.41, 0.5, 0], [0.41, 0.5, X[wall.start - 1]]], atol=0.015)
            np.testing.assert_allclose(upper[[0, -1]], [[0.6, 0.56, X[-1]], [0.6, 0.56, X[wall.stop]]], atol=0.015)

    def test_lines_of_cell_data_reach_the_boundary(self):
        (line,) = pv.polylines(run(pv.image(1 / N, cells=True, u=column(POINTS + 0.5 / N, (0.5, 0.5))), Strength=1))
        np.testing.assert_allclose(line[[0, -1], 2], [0, 1], atol=1e-12)


class Periodic(unittest.TestCase):
    velocity = flows.vortex(flows.ring(), N, 0.045)

    def one_ring(self, data, shift=(0, 0, 0), pieces=1, **properties):
        lines = run(data, Strength=1, Periodic=ALL, **properties)
        self.assertEqual(set(cell_values(lines, "FilamentId")), {0})
        self.assertGreaterEqual(lines.GetNumberOfLines(), pieces)
        self.assertTrue(cell_values(lines, "Closed").all())
        np.testing.assert_allclose(cell_values(lines, "Length"), 2 * np.pi * 0.25, rtol=0.04)
        found = pv.polylines(lines)
        self.assertLess(max(np.abs(np.diff(line, axis=0)).max() for line in found), 2 / N)
        self.assertLessEqual(np.abs(np.concatenate(found) - 0.5).max(), 0.5 + 1e-9)
        distance, alignment = filaments.compare([(line - np.array(shift)) % 1 for line in found], flows.ring())
        self.assertLess(distance, 0.3 * 0.045)
        self.assertGreater(alignment, 0.99)

    def test_a_shifted_ring_wraps_and_keeps_one_id(self):
        shifted, shift = np.roll(self.velocity, (20, 17, 23), (0, 1, 2)), np.array([23, 17, 20]) / N
        repeated = np.pad(shifted, [(0, 1)] * 3 + [(0, 0)], mode="wrap")
        ends = np.arange(N + 1) / N
        self.one_ring(pv.image(1 / N, u=shifted), shift, 4)
        self.one_ring(pv.image(1 / N, u=shifted), shift, 4, PeriodicEnd="Not Repeated")
        self.one_ring(pv.image(1 / N, u=repeated), shift, 4)
        self.one_ring(pv.rectilinear(ends, ends, ends, u=repeated), shift, 4, PeriodicEnd="Repeated")
        self.one_ring(pv.curvilinear(POINTS, u=shifted), shift, 4)
        self.one_ring(pv.curvilinear(flows.grid_points(ends, ends, ends), u=repeated), shift, 4)
        self.one_ring(pv.image(1 / N, cells=True, u=shifted), shift + 0.5 / N, 4)

    def test_lines_are_cut_at_the_boundary_and_nowhere_else(self):
        ring = run(pv.image(1 / N, u=np.roll(self.velocity, 20, 2)), Strength=1, Periodic=ALL)
        self.assertEqual(sorted(tuple(line[[0, -1], 0].round(9)) for line in pv.polylines(ring)), [(0, 0), (1, 1)])
        for sense in (1, -1):
            for cells in (False, True):
                lines = run(
                    pv.image(1 / N, cells=cells, u=column(POINTS, (0.5, 0.5), sense)),
                    Strength=1,
                    Periodic=[0, 0, 1],
                    PeriodicEnd="Not Repeated",
                )
                (line,) = pv.polylines(lines)
                np.testing.assert_allclose(line[[0, -1], 2], [0, 1][::sense], atol=1e-6)
                self.assertEqual(cell_values(lines, "Closed").tolist(), [1])

    def test_a_mean_flow_does_not_push(self):
        for mean in ([0.5, 0.5, 0.5], [70.3, -20.6, 11.2]):
            self.one_ring(pv.image(1 / N, u=self.velocity + mean))

    def test_turbulence_keeps_its_filaments(self):
        velocity = flows.turbulence(48, cutoff=6)
        still, moving, shifted = (
            run(pv.image(1 / 48, u=u), Strength=0.1, Periodic=ALL)
            for u in (velocity, velocity + [3.33, -7.1, 0.05], np.roll(velocity, (5, 18, 31), (0, 1, 2)))
        )
        self.assertTrue(cell_values(still, "Closed").all())
        error, slope = filaments.loop_statistics(pv.polylines(still), velocity, 0.1)
        self.assertLess(error, 1.4)
        self.assertAlmostEqual(slope, 1, delta=0.07)
        for other, tolerance in ((moving, 0.01), (shifted, 0.05)):
            self.assertAlmostEqual(other.GetNumberOfPoints() / still.GetNumberOfPoints(), 1, delta=tolerance)

    def test_a_repeated_end_gets_psi_too(self):
        repeated = np.pad(self.velocity, [(0, 1)] * 3 + [(0, 0)], mode="wrap")
        grid = pv.output(pv.make("VortexFilaments", pv.image(1 / N, u=repeated), Periodic=ALL, OutputPsi=1), 1)
        psi = pv.array(grid.GetPointData(), "Psi").reshape(N + 1, N + 1, N + 1, 2)
        np.testing.assert_array_equal(psi[:, :, -1], psi[:, :, 0])
        self.assertAlmostEqual(np.median(np.linalg.norm(psi, axis=-1)), 1, delta=0.05)


class Layers(unittest.TestCase):
    plane = POINTS[:1]
    pair = column(plane, (0.31, 0.4)) + column(plane, (0.7, 0.61), -1)

    def finds_pair(self, data, places, signs=(1, -1)):
        lines = run(data, Strength=1)
        self.assertEqual(lines.GetNumberOfVerts(), 2)
        for (point,), circulation in zip(pv.polylines(lines), cell_values(lines, "Circulation"), strict=True):
            np.testing.assert_allclose(point, places[signs.index(circulation)], atol=0.015)
        np.testing.assert_allclose(pv.array(lines.GetPointData(), "Swirl"), 1 / (2 * np.pi * 0.06**2), rtol=0.25)

    def test_each_coordinate_plane(self):
        places = np.array([[0.31, 0.4, 0], [0.7, 0.61, 0]])
        layouts = (((0, 1, 2), (0, 1, 2), (1, -1)), ((0, 2, 1), (1, 0, 2), (-1, 1)), ((2, 0, 1), (1, 2, 0), (1, -1)))
        for components, axes, signs in layouts:
            with self.subTest(components):
                whole, flat = self.pair.transpose(*axes, 3)[..., components], self.pair.transpose(*axes, 3)[..., :2]
                self.finds_pair(pv.image(1 / N, u=whole), places[:, components], signs)
                self.finds_pair(pv.image(1 / N, u=flat), places[:, components], signs)
                self.finds_pair(pv.image(1 / N, (-0.5 / N,) * 3, True, u=whole), places[:, components], signs)

    def test_descending_and_tilted_planes(self):
        places = np.array([[0.31, 0.4, 0], [0.7, 0.61, 0]])
        self.finds_pair(pv.rectilinear(X, X[::-1], np.array([5.0]), u=self.pair[:, ::-1]), places + [0, 0, 5])
        tilt = np.array([[1, 0, 0], [0, 0.8, 0.6], [0, -0.6, 0.8]])
        for order in (slice(None), slice(None, None, -1)):
            self.finds_pair(pv.curvilinear(self.plane[:, order] @ tilt, u=self.pair[:, order] @ tilt), places @ tilt)

    def test_a_lost_core_is_filled(self):
        lost = np.linalg.norm(self.plane - [0.31, 0.4, 0], axis=-1, keepdims=True) < 0.09
        lines = run(pv.image(1 / N, u=np.where(lost, np.nan, self.pair)), Strength=1)
        signs = cell_values(lines, "Circulation")
        self.assertEqual(sorted(signs), [-1, 1])
        np.testing.assert_allclose(pv.polylines(lines)[signs.argmax()][0], [0.31, 0.4, 0], atol=0.02)


harness.main()
