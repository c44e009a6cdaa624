"""Bad input gets an error that names the cause, and empty outputs."""

import re
import resource
import unittest
from pathlib import Path

import flows
import harness
import numpy as np
import pv
from vtkmodules.vtkCommonDataModel import vtkImageData

X = np.arange(8.0)


def swirl(shape=(8, 8, 8)):
    _, y, x = np.indices(shape, float)
    return np.stack([-y, x, 0 * x], axis=-1)


class BadInput(unittest.TestCase):
    def refused(self, words, data, **properties):
        self.assertIn(words, pv.error_of("VortexFilaments", data, **properties))

    def test_arrays(self):
        self.refused("no vector array", pv.image(pressure=np.ones((8, 8, 8))))
        self.refused("no numeric point array 'v%s'", pv.image(u=swirl()), Vectors=["POINTS", "v%s"])
        self.refused("has 2 components", pv.image(u=swirl()[..., :2]), Vectors=["POINTS", "u"])
        self.refused("has 9 components", pv.image(u=np.ones((8, 8, 8, 9))), Vectors=["POINTS", "u"])
        self.refused("mask array has 3 components", pv.image(u=swirl()), Mask=["POINTS", "u"])
        self.refused("Set Component X", pv.image(u=swirl()), UseComponents=1)

    def test_an_array_of_the_wrong_length(self):
        data = pv.image(u=swirl())
        data.SetDimensions(9, 8, 8)
        self.refused("512 tuples for 576 points", data)

    def test_strength(self):
        for strength in (-1, np.nan, np.inf):
            self.refused("Give a positive, finite circulation", pv.image(u=swirl()), Strength=strength)
        self.refused("strength scale is 0", pv.image(u=swirl()), StrengthScale=0)
        self.refused("too small for the grid to resolve", pv.image(u=swirl()), Strength=1e-4)
        self.refused("lost in the rounding", pv.image(u=np.ones((8, 8, 8, 3), np.float32)), Strength=1e-9)

    def test_the_strength_that_an_error_advises_works(self):
        message = pv.error_of("VortexFilaments", pv.image(u=swirl()), Strength=1, Refinement=2)
        advised = float(re.search(r"at least ([\d.]+\d)", message).group(1))
        lines = pv.output(pv.make("VortexFilaments", pv.image(u=swirl()), Strength=advised, Refinement=2))
        self.assertAlmostEqual(lines.GetNumberOfLines() * advised / (2 * 49), 1, delta=0.3)

    def test_values(self):
        self.refused("Every vector is invalid", pv.image(u=swirl() * np.nan))
        self.refused("Every vector is invalid", pv.image(u=swirl(), m=np.zeros((8, 8, 8))), Mask=["POINTS", "m"])
        self.refused("out of this precision's range", pv.image(u=swirl() * 1e60))
        one_node = np.full((8, 8, 8, 3), np.nan)
        one_node[3, 3, 3] = 1
        self.refused("No face of the grid has four valid vectors", pv.image(u=one_node))

    def test_grids(self):
        self.refused("input is empty", vtkImageData())
        self.refused("input is empty", pv.multiblock([]))
        self.refused("zero spacing along y", pv.image((1, 0, 1), u=swirl()))
        self.refused("zero spacing along x", pv.rectilinear(X // 2, X, X, u=swirl()))
        self.refused("z coordinates double back", pv.rectilinear(X, X, abs(X - 2.7), u=swirl()))
        self.refused("double back", pv.curvilinear(flows.grid_points(X, X, abs(X - 2.7)), u=swirl()))
        self.refused("zero spacing", pv.curvilinear(flows.grid_points(X, X, 0 * X), u=swirl()))
        self.refused("not finite", pv.curvilinear(flows.grid_points(X, X, np.where(X == 3, np.nan, X)), u=swirl()))
        self.refused("needs 3", pv.image(u=swirl((2, 8, 8))), Periodic=[0, 0, 1])

    def test_tiny_grids(self):
        for shape in ((1, 1, 1), (1, 1, 2), (1, 9, 1)):
            self.refused("single line or point", pv.image(u=swirl(shape)))
        for shape in ((1, 2, 2), (2, 2, 2)):
            lines = pv.output(pv.make("VortexFilaments", pv.image(u=swirl(shape)), Strength=1.5))
            (line,) = pv.polylines(lines)
            np.testing.assert_allclose(line[:, :2], 0.5, atol=0.1)

    def test_what_fits_nowhere(self):
        self.refused("MiB of memory", pv.image(u=swirl()), Refinement=2000, Device="Auto")
        self.refused("too large", pv.image(u=swirl()), Refinement=2**31 - 1)
        self.refused(
            "Lower the sampling",
            pv.multiblock([pv.image(u=swirl()), pv.image(0.3, u=swirl())]),
            SamplingDimensions=[10**5] * 3,
        )

    def test_a_memory_cap(self):
        proxy = pv.make("VortexFilaments", pv.image(u=swirl()), Strength=20, Device="CPU")
        expected = pv.output(proxy).GetNumberOfLines()
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        before = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (used + (300 << 20), before[1]))
        try:
            self.refused("Finding the filaments needs", pv.image(u=swirl()), Refinement=40, Device="CPU")
            proxy.Strength, proxy.StrengthScale = 10, 2
            self.assertEqual(pv.output(proxy).GetNumberOfLines(), expected)
        finally:
            resource.setrlimit(resource.RLIMIT_AS, before)


harness.main()
