"""One ring, stored in each of the ways that data come, gives one filament in the same place."""

import functools
import unittest

import filaments
import flows
import harness
import numpy as np
import pv
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkSOADataArrayTemplate
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes, vtkNonOverlappingAMR, vtkUniformGrid
from vtkmodules.vtkFiltersCore import vtkAppendFilter

N, CORE = 40, 0.045
X = np.linspace(0, 1, N)
STRETCHED = X + 0.06 * np.sin(2 * np.pi * X)
POINTS = flows.grid_points(X, X, X)
WARPED = POINTS + 0.04 * np.sin(2 * np.pi * POINTS[..., [1, 2, 0]])
RING = flows.ring()


def ring_at(points):
    return flows.induced(flows.ring(64), points, CORE).astype(np.float32)


@functools.cache
def ring():
    return ring_at(POINTS)


def centres(points):
    for axis in range(3):
        points = (np.delete(points, 0, axis) + np.delete(points, -1, axis)) / 2
    return points


def with_gaps(velocity):
    return np.where(np.random.default_rng(0).random(velocity.shape[:3] + (1,)) < 0.05, np.float32("nan"), velocity)


def polar(radii, sectors=96):
    """An O-grid round an axis through the ring, whose first and last planes in j coincide."""
    r, angle, z = np.moveaxis(flows.grid_points(radii, np.linspace(0, 2 * np.pi, sectors), 0.15 + 0.7 * X[::1]), -1, 0)
    return np.stack([0.5 + r * np.cos(angle), 0.5 + r * np.sin(angle), z], axis=-1)


def octants(overlap=1):
    halves = (slice(0, 17 + overlap), slice(17, N))
    return [(k, j, i) for k in halves for j in halves for i in halves][::-1]


class Grids(unittest.TestCase):
    def one_ring(self, data, scale=1.0, strength=1.0, **properties):
        lines = pv.output(pv.make("VortexFilaments", data, Strength=strength, **properties))
        self.assertEqual(lines.GetClassName(), "vtkPolyData")
        self.assertEqual(pv.array(lines.GetCellData(), "Closed").tolist(), [1])
        distance, alignment = filaments.compare([line / scale for line in pv.polylines(lines)], RING)
        self.assertLess(distance, 0.3 * CORE)
        self.assertGreater(alignment, 0.99)
        return lines

    def whole_and_with_gaps(self, make, velocity, **properties):
        with self.subTest("with gaps"):
            self.one_ring(make(with_gaps(velocity)), **properties)
        return self.one_ring(make(velocity), **properties)

    def test_image(self):
        self.whole_and_with_gaps(lambda u: pv.image(X[1], u=u), ring())

    def test_image_turned_mirrored_and_offset(self):
        turn = np.linalg.qr(np.random.default_rng(1).standard_normal((3, 3)))[0]
        for direction in (turn, -turn):
            spacing, low = np.array([0.021, 0.025, 0.029]), np.array([-7, 100, 3])
            origin = 0.5 - direction @ (spacing * (low + N / 2))
            points = origin + (spacing * (low + POINTS * (N - 1))) @ direction.T

            def make(u, direction=direction, spacing=spacing, origin=origin, low=low):
                data = pv.image(spacing, origin, u=u)
                data.SetExtent(np.stack([low, low + N - 1], axis=1).ravel().tolist())
                data.SetDirectionMatrix(direction.ravel().tolist())
                return data

            self.whole_and_with_gaps(make, ring_at(points))

    def test_negative_spacing(self):
        self.whole_and_with_gaps(lambda u: pv.image(X[1] * np.array([1, -1, 1]), (0, 1, 0), u=u), ring()[:, ::-1])

    def test_rectilinear_stretched_and_descending(self):
        axes = (STRETCHED, STRETCHED[::-1], X**1.3)
        self.whole_and_with_gaps(lambda u: pv.rectilinear(*axes, u=u), ring_at(flows.grid_points(*axes)))

    def test_curvilinear_of_either_hand(self):
        for points in (WARPED, WARPED.transpose(0, 2, 1, 3).astype(np.float32)):
            self.whole_and_with_gaps(lambda u, points=points: pv.curvilinear(points, u=u), ring_at(points))

    def test_o_grid_with_a_collapsed_axis(self):
        points = polar(0.5 * X)
        self.whole_and_with_gaps(lambda u: pv.curvilinear(points, u=u), ring_at(points))
        self.one_ring(pv.curvilinear(points, cells=True, u=ring_at(centres(points))))

    def test_cell_data(self):
        stretched = flows.grid_points(STRETCHED, X, STRETCHED)
        self.whole_and_with_gaps(lambda u: pv.image(X[1], cells=True, u=u), ring_at(centres(POINTS)))
        self.whole_and_with_gaps(
            lambda u: pv.rectilinear(STRETCHED, X, STRETCHED, True, u=u), ring_at(centres(stretched))
        )
        self.whole_and_with_gaps(lambda u: pv.curvilinear(WARPED, cells=True, u=u), ring_at(centres(WARPED)))

    def test_number_types(self):
        for kind, factor, offset in (("float64", 1, 0), ("int8", 30, 0), ("uint16", 1000, 9000), ("int64", 1e9, 0)):
            with self.subTest(kind):
                stored = np.round(ring() * factor + offset, 9 * (factor == 1)).astype(kind)
                self.one_ring(pv.image(X[1], u=stored), strength=factor)

    def test_one_buffer_a_component(self):
        array = vtkSOADataArrayTemplate["float32"]()
        array.DeepCopy(pv.to_vtk(ring()))
        array.SetName("u")
        data = pv.image(X[1], other=POINTS[..., 0])
        data.GetPointData().AddArray(array)
        self.one_ring(data)

    def test_three_scalars(self):
        def named(*names):
            return lambda u: pv.image(X[1], **{name: u[..., c] for c, name in enumerate(names)})

        chosen = {
            f"Component{axis}": ["POINTS", name] for axis, name in zip("XYZ", ("east", "north", "up"), strict=True)
        }
        self.whole_and_with_gaps(named("east", "north", "up"), ring(), UseComponents=1, **chosen)
        self.one_ring(named("U_x", "U_y", "U_z")(ring()))
        self.one_ring(named("u", "v", "w")(ring()))

    def test_the_default_skips_an_array_of_two_components(self):
        self.one_ring(pv.image(X[1], a=ring()[..., :2], u=ring()))

    def test_a_cell_array_chosen_by_its_name_alone(self):
        self.one_ring(pv.image(X[1], cells=True, a=0 * centres(POINTS), u=ring_at(centres(POINTS))), Vectors="u")

    def test_units(self):
        for length, speed in ((1e-9, 1e-9), (9.46e15, 3e8)):
            scaled = {"scale": length, "strength": length * speed}
            self.one_ring(pv.image(X[1] * length, u=ring() * np.float32(speed)), **scaled)
            lines = self.one_ring(pv.curvilinear(POINTS * length, u=ring() * np.float32(speed)), **scaled)
            self.assertAlmostEqual(np.median(pv.array(lines.GetPointData(), "Swirl")) * length / speed, 70, delta=15)

    def test_one_block(self):
        self.one_ring(pv.multiblock([None, pv.multiblock([pv.image(X[1], u=ring())])]))

    def test_tiles_are_solved_as_one_grid(self):
        kinds = {
            "image": lambda u, at: pv.image(X[1], POINTS[at][0, 0, 0], u=u[at]),
            "rectilinear": lambda u, at: pv.rectilinear(X[at[2]], X[at[1]], X[at[0]], u=u[at]),
            "curvilinear": lambda u, at: pv.curvilinear(POINTS[at], u=u[at]),
        }
        for kind, tile in kinds.items():
            whole = pv.polylines(self.one_ring(tile(ring(), (slice(None),) * 3)))
            for overlap in (1,) if kind == "curvilinear" else (0, 1, 3):
                with self.subTest(kind, overlap=overlap):
                    lines = self.whole_and_with_gaps(
                        lambda u, tile=tile, overlap=overlap: pv.multiblock(tile(u, at) for at in octants(overlap)),
                        ring(),
                    )
                    np.testing.assert_allclose(pv.polylines(lines), whole, atol=1e-5)

    def test_psi_returns_to_each_tile(self):
        psi = pv.output(pv.make("VortexFilaments", pv.image(X[1], u=ring()), Strength=1, OutputPsi=1), 1)
        whole = pv.array(psi.GetPointData(), "Psi").reshape(N, N, N, 2)
        tiles = pv.multiblock(pv.image(X[1], POINTS[at][0, 0, 0], u=ring()[at]) for at in octants())
        parts = pv.output(pv.make("VortexFilaments", tiles, Strength=1, OutputPsi=1), 1)
        for index, at in enumerate(octants()):
            np.testing.assert_array_equal(
                pv.array(parts.GetBlock(index).GetPointData(), "Psi"), whole[at].reshape(-1, 2)
            )
            self.assertFalse(tiles.GetBlock(index).GetPointData().HasArray("Psi"))

    def test_blocks_of_different_spacing_are_resampled(self):
        coarse = X[::2]
        blocks = [
            pv.image(X[1], u=ring()[:, :, :21]),
            pv.image(2 * X[1], (X[20], 0, 0), u=ring_at(flows.grid_points(X[20] + coarse[:11], coarse, coarse))),
        ]
        lines = self.one_ring(pv.multiblock(blocks), SamplingDimensions=[36, 37, 38])
        self.assertEqual(pv.field(lines, "SamplingDimensions"), [36, 37, 38])

    def test_amr_is_resampled(self):
        amr = vtkNonOverlappingAMR()
        amr.Initialize(2, [1, 1])
        for level, (x, spacing) in enumerate(((0.5, 1 / 24), (0.0, 1 / 48))):
            n = round(1 / spacing)
            nodes = (np.arange(n) + 0.5) * spacing
            block = vtkUniformGrid()
            block.ShallowCopy(
                pv.image(spacing, (x, 0, 0), True, u=ring_at(flows.grid_points(x + nodes[: n // 2], nodes, nodes)))
            )
            amr.SetDataSet(level, 0, block)
        self.one_ring(amr, SamplingDimensions=[40, 40, 40])

    def test_unstructured_input_is_resampled_once(self):
        x = np.linspace(0.15, 0.85, 24)
        merge = vtkAppendFilter()
        merge.SetInputData(pv.image(x[1] - x[0], (0.15,) * 3, u=ring_at(flows.grid_points(x, x, x))))
        merge.Update()
        self.assertEqual(pv.field(self.one_ring(merge.GetOutput()), "SamplingDimensions"), [49, 49, 49])

        proxy = pv.make("VortexFilaments", merge.GetOutput(), Strength=1, SamplingDimensions=[24] * 3, OutputPsi=1)
        proxy.UpdatePipeline()
        vtk_to_numpy(merge.GetOutput().GetPointData().GetArray("u"))[:] = 0  # only a second resampling would see it
        proxy.Seed = 1
        self.assertEqual(pv.output(proxy).GetNumberOfLines(), 1)
        modulus = np.linalg.norm(pv.array(pv.output(proxy, 1).GetPointData(), "Psi"), axis=1)
        self.assertEqual(len(modulus), 24**3)
        self.assertAlmostEqual(np.median(modulus), 1, delta=0.05)

    def test_every_kind_of_mask_hides_a_corner(self):
        corner = (POINTS < 0.22).all(-1)
        velocity = np.where(corner[..., None], np.random.default_rng(0).normal(0, 50, POINTS.shape), ring())
        ghosts = vtkDataSetAttributes.GhostArrayName()
        self.one_ring(pv.image(X[1], u=velocity, keep=np.where(corner, 0, -3)), Mask=["POINTS", "keep"])
        self.one_ring(pv.image(X[1], u=velocity, share=np.where(corner, 1e-9, 0.9)), Mask=["POINTS", "share"])
        self.one_ring(pv.image(X[1], u=velocity, vtkValidPointMask=(~corner).astype(np.int8)))
        self.one_ring(
            pv.curvilinear(POINTS, u=velocity, **{ghosts: (corner * vtkDataSetAttributes.HIDDENPOINT).astype("u1")})
        )
        hidden_cells = (corner[:-1, :-1, :-1] * vtkDataSetAttributes.HIDDENCELL).astype("u1")
        self.one_ring(pv.with_arrays(pv.curvilinear(POINTS, u=velocity), True, **{ghosts: hidden_cells}))
        self.one_ring(pv.image(X[1], u=np.where(corner[..., None], np.inf, velocity)))

    def test_a_mask_is_never_picked_unasked(self):
        data = pv.image(X[1], u=ring(), mask=np.zeros((N, N, N), np.uint8))
        data.GetPointData().SetActiveScalars("mask")
        self.one_ring(data)

    def test_lines_have_no_staircase(self):
        (line,) = pv.polylines(self.one_ring(pv.image(X[1], u=ring())))
        steps = np.diff(line, axis=0)
        steps /= np.linalg.norm(steps, axis=1)[:, None]
        total_turning = np.arccos(np.clip((steps * np.roll(steps, 1, 0)).sum(1), -1, 1)).sum()
        self.assertLess(total_turning, 1.25 * 2 * np.pi)


harness.main()
