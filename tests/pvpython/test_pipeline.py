"""VortexFilaments' outputs, and how it behaves from one update to the next."""

import tempfile
import unittest
from pathlib import Path

import capi
import flows
import harness
import numpy as np
import pv

N = 32
X = np.arange(N) / N
RING = flows.vortex(flows.ring(), N, 0.05).astype(np.float32)


def points_of(lines):
    return np.concatenate(pv.polylines(lines))


def total_length(lines):
    return pv.array(lines.GetCellData(), "Length").sum()


class Pipeline(unittest.TestCase):
    def test_the_lines_carry_their_arrays(self):
        height = flows.grid_points(X, X, X)[..., 2]
        name = "größe <&> \"z\" %s; 'x'"
        data = pv.image(1 / N, u=RING, label=np.full((N, N, N), 7, np.int16), **{name: height})
        proxy = pv.make("VortexFilaments", data, Strength=2, StrengthScale=0.5)
        lines = pv.output(proxy)
        (line,) = pv.polylines(lines)
        np.testing.assert_array_equal(line[0], line[-1])
        cells = {key: pv.array(lines.GetCellData(), key).tolist() for key in ("FilamentId", "Circulation", "Closed")}
        self.assertEqual(cells, {"FilamentId": [0], "Circulation": [1], "Closed": [1]})
        self.assertAlmostEqual(
            pv.array(lines.GetCellData(), "Length")[0], np.linalg.norm(np.diff(line, axis=0), axis=1).sum()
        )
        np.testing.assert_allclose(pv.array(lines.GetPointData(), name), line[:, 2], atol=1e-9)
        self.assertEqual(set(pv.array(lines.GetPointData(), "label")), {7})
        self.assertEqual(pv.array(lines.GetPointData(), "u").shape, line.shape)
        self.assertEqual((pv.field(lines, "Strength"), pv.field(lines, "Converged")), (1, 1))
        self.assertLess(pv.field(lines, "CirculationError"), 0.3)
        self.assertGreater(pv.field(lines, "Iterations"), 0)
        self.assertGreater(pv.field(lines, "WhorlSeconds"), 0)
        self.assertTrue(pv.field(lines, "WhorlDevice").startswith(harness.DEVICE))
        self.assertEqual(pv.output(proxy, 1).GetNumberOfPoints(), 0)

    def test_psi_lies_on_the_input_grid(self):
        for cells, precision, kind in ((False, "Single", np.float32), (True, "Double", np.float64)):
            data = pv.image(1 / N, cells=cells, u=RING)
            grid = pv.output(
                pv.make("VortexFilaments", data, Strength=1, OutputPsi=1, Refinement=2, Precision=precision), 1
            )
            given, result = (d.GetCellData() if cells else d.GetPointData() for d in (data, grid))
            psi = pv.array(result, "Psi")
            self.assertEqual((psi.shape, psi.dtype), ((N**3, 2), kind))
            self.assertIs(result.GetArray("u"), given.GetArray("u"))
            self.assertFalse(given.HasArray("Psi"))
            core = flows.grid_points(X, X, X).reshape(-1, 3)[np.linalg.norm(psi, axis=1).argmin()]
            self.assertLess(np.linalg.norm(flows.ring()[0] - core, axis=1).min(), 1 / N)

    def test_a_slice_keeps_both_parts_of_psi(self):
        proxy = pv.make("VortexFilaments", pv.image(1 / N, u=RING), Strength=1, OutputPsi=1)
        proxy.UpdatePipeline()
        plane = pv.output(pv.simple.Slice(Input=pv.simple.OutputPort(proxy, 1)))
        self.assertAlmostEqual(np.median(np.linalg.norm(pv.array(plane.GetPointData(), "Psi"), axis=1)), 1, delta=0.05)

    def test_only_a_new_field_is_uploaded(self):
        proxy = pv.make("VortexFilaments", pv.image(1 / N, u=RING, v=-RING), Vectors=["POINTS", "u"], Strength=1)
        runs = []
        proxy.GetClientSideObject().AddObserver("StartEvent", lambda *_: runs.append(1))
        single = total_length(pv.output(proxy))
        proxy.Strength = 0.5
        self.assertEqual(pv.field(pv.output(proxy), "FieldUploads"), 1)
        self.assertAlmostEqual(total_length(pv.output(proxy)) / single, 2, delta=0.2)
        proxy.Strength, proxy.Vectors = 1, ["POINTS", "v"]
        self.assertEqual(pv.field(pv.output(proxy), "FieldUploads"), 2)
        self.assertEqual(len(runs), 3)

    def test_time_steps_do_not_depend_on_their_order(self):
        with tempfile.TemporaryDirectory() as folder:
            paths = [str(Path(folder) / f"step_{step}.vti") for step in range(3)]
            for step, path in enumerate(paths):
                pv.simple.SaveData(path, pv.source(pv.image(1 / 20, u=flows.turbulence(20, step, 3))))
            proxy = pv.make("VortexFilaments", pv.simple.OpenDataFile(paths), Refinement=2)
            seen = {}
            for step in (0, 1, 2, 0, 2, 1):
                proxy.UpdatePipeline(step)
                points = points_of(proxy.GetClientSideObject().GetOutputDataObject(0))
                np.testing.assert_array_equal(seen.setdefault(step, points), points)
        self.assertEqual(len({len(points) for points in seen.values()}), 3)

    def test_progress_and_cancel(self):
        proxy = pv.make("VortexFilaments", pv.image(1 / N, u=RING), Strength=1)
        algorithm = proxy.GetClientSideObject()
        observer = algorithm.AddObserver("ProgressEvent", lambda *_: algorithm.SetAbortExecute(1))
        with pv.messages() as text:
            self.assertEqual(pv.output(proxy).GetNumberOfPoints(), 0)
        self.assertEqual(text(), "")
        algorithm.RemoveObserver(observer)
        proxy.Seed = 1
        self.assertEqual(pv.output(proxy).GetNumberOfLines(), 1)

    def test_the_gpu_is_never_silently_replaced(self):
        data = pv.image(1 / N, u=RING)
        automatic = pv.field(pv.output(pv.make("VortexFilaments", data, Device="Auto", Strength=1)), "WhorlDevice")
        self.assertEqual(automatic[:3], "GPU" if capi.has_gpu() else "CPU")
        if not capi.has_gpu():
            self.assertIn("GPU 0 cannot be used", pv.error_of("VortexFilaments", data, Device="GPU"))


harness.main()
