"""The ClebschMap filter: its outputs, what it keeps between updates, and the inputs that it takes."""

import unittest

import flows
import harness
import numpy as np
import pv
from vtkmodules.vtkFiltersCore import vtkAppendFilter

N = 24
RING = flows.vortex(flows.ring(), N, 0.09).astype(np.float32)
SETTINGS = {"Strength": 1, "NumberOfLines": 8}
ARRAYS = {"Spinor": 4, "Spin": 3, "TubeLevel": 1, "FitVelocity": 3}


class ClebschMap(unittest.TestCase):
    def has_map(self, attributes, tuples):
        for name, components in ARRAYS.items():
            array = attributes.GetArray(name)
            self.assertEqual((array.GetNumberOfTuples(), array.GetNumberOfComponents()), (tuples, components))

    def test_outputs(self):
        data = pv.image(1 / N, u=RING)
        proxy = pv.make("ClebschMap", data, **SETTINGS)
        grid, lines = pv.output(proxy), pv.output(proxy, 1)
        self.has_map(grid.GetPointData(), N**3)
        self.assertIs(grid.GetPointData().GetArray("u"), data.GetPointData().GetArray("u"))
        self.assertEqual(grid.GetPointData().GetScalars().GetName(), "TubeLevel")
        self.assertIsNone(data.GetPointData().GetArray("Spinor"))
        self.assertEqual([pv.field(grid, name) for name in ("Strength", "Converged")], [1, 1])
        self.assertLess(pv.field(grid, "RelativeError"), 0.02)
        self.assertLess(pv.field(grid, "Energy")[-1], pv.field(grid, "Energy")[0])
        self.assertTrue(pv.field(grid, "WhorlDevice").startswith(harness.DEVICE))
        np.testing.assert_allclose(pv.array(lines.GetCellData(), "Circulation"), [1 / 8] * 8)
        np.testing.assert_allclose(np.linalg.norm(pv.array(lines.GetCellData(), "Spin"), axis=1), 1)
        self.assertEqual(lines.GetPointData().GetArray("u").GetNumberOfTuples(), lines.GetNumberOfPoints())

    def test_only_what_changed_is_redone(self):
        data = pv.image(1 / N, u=RING)
        producer = pv.source(data)
        proxy = pv.make("ClebschMap", producer, **SETTINGS)

        def state():
            lines = pv.output(proxy, 1)
            self.has_map(pv.output(proxy).GetPointData(), N**3)
            return pv.field(lines, "FieldUploads"), pv.field(lines, "Solves"), lines.GetNumberOfCells()

        self.assertEqual(state(), (1, 1, 8))
        for count in (5, 0, 7):
            proxy.NumberOfLines = count
            self.assertEqual(state(), (1, 1, count))
        proxy.Smoothness = 0.1
        self.assertEqual(state(), (1, 2, 7))
        data.GetPointData().AddArray(pv.to_vtk(2 * RING, "u"))
        producer.GetClientSideObject().Modified()
        producer.SMProxy.MarkModified(producer.SMProxy)
        self.assertEqual(state(), (2, 3, 14))

    def test_cell_data_in_double_precision(self):
        proxy = pv.make("ClebschMap", pv.image(1 / N, cells=True, u=RING), **SETTINGS, Precision="Double")
        cells = pv.output(proxy).GetCellData()
        self.has_map(cells, N**3)
        self.assertEqual(pv.array(cells, "Spinor").dtype, float)
        self.assertEqual(pv.output(proxy, 1).GetNumberOfCells(), 8)

    def test_blocks(self):
        halves = [pv.image(1 / N, u=RING[:13]), pv.image(1 / N, (0, 0, 12 / N), u=RING[12:])]
        proxy = pv.make("ClebschMap", pv.multiblock(halves), **SETTINGS)
        self.has_map(pv.output(proxy).GetBlock(1).GetPointData(), 12 * N**2)
        self.assertEqual(pv.array(pv.output(proxy, 1).GetCellData(), "Closed").tolist(), [1] * 8)

    def test_unstructured(self):
        append = vtkAppendFilter()
        append.AddInputData(pv.image(1 / N, u=RING))
        append.Update()
        proxy = pv.make("ClebschMap", append.GetOutput(), **SETTINGS, SamplingDimensions=[20] * 3)
        self.has_map(pv.output(proxy).GetPointData(), N**3)
        self.assertEqual(pv.output(proxy, 1).GetNumberOfCells(), 8)

    def test_bad_input(self):
        for words, arrays, properties in (
            ("no vector array", {"p": RING[..., 0]}, {}),
            ("Every vector is invalid", {"u": RING * np.nan}, {}),
            ("smoothness is -1", {"u": RING}, {"Smoothness": -1}),
            ("strength is -2", {"u": RING}, {"Strength": -2}),
            ("number of lines is -3", {"u": RING}, {"NumberOfLines": -3}),
        ):
            self.assertIn(words, pv.error_of("ClebschMap", pv.image(**arrays), **properties))

    @unittest.skipUnless((harness.DATA / "bluntfinq.bin").exists(), "there are no real files")
    def test_bluntfin(self):
        reader = pv.simple.PLOT3DReader(
            FileName=str(harness.DATA / "bluntfinxyz.bin"),
            QFileName=str(harness.DATA / "bluntfinq.bin"),
            Functions=[200],
        )
        proxy = pv.make("ClebschMap", reader, Vectors=["POINTS", "Velocity"])
        self.assertLess(pv.field(pv.output(proxy), "RelativeError"), 0.05)
        self.assertGreater(pv.field(pv.output(proxy), "LeastOverlap"), 0.5)
        self.assertGreater(pv.output(proxy, 1).GetNumberOfCells(), 16)


harness.main()
