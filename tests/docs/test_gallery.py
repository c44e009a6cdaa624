"""The gallery's script still draws the gallery's pictures."""

import commands
import harness
import numpy as np

IMAGES = harness.ROOT / "docs" / "images"

# Many sets of lines fit these flows equally well, so their pictures are compared in coarser blocks of pixels.
BLOCKS = {"turbulence": 50, "point_vortices": 100, "abrikosov": 50}

TO_NUMPY = """
import sys, numpy
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOImage import vtkPNGReader
def read(path):
    reader = vtkPNGReader()
    reader.SetFileName(path)
    reader.Update()
    return vtk_to_numpy(reader.GetOutput().GetPointData().GetScalars()).reshape(600, 800, -1)[..., :3]
numpy.save("pixels.npy", [read(path) for path in sys.argv[1:]])
"""


def blurred(pixels, block):
    """Block means of the difference from the background."""
    drawn = pixels.astype(float) - pixels[0, 0]
    return drawn.reshape(600 // block, block, 800 // block, block, 3).mean(axis=(1, 3))


def difference(picture, reference, block):
    """0 for the same picture, 1 for a blank one."""
    expected = blurred(reference, block)
    return np.linalg.norm(blurred(picture, block) - expected) / np.linalg.norm(expected)


class Gallery(commands.TestCase):
    def test_pictures(self):
        self.run_paraview("pvpython", harness.ROOT / "docs/examples/gallery.py", "--output", "new")
        drawn = sorted((self.folder / "new").iterdir())
        (self.folder / "read.py").write_text(TO_NUMPY)
        self.run_paraview("pvpython", "read.py", *drawn, *(IMAGES / path.name for path in drawn))
        page = (harness.ROOT / "docs" / "gallery.md").read_text()
        for path, new, kept in zip(drawn, *np.split(np.load(self.folder / "pixels.npy"), 2), strict=True):
            with self.subTest(path.stem):
                self.assertIn(f"images/{path.name}", page)
                self.assertLess(difference(new, kept, BLOCKS.get(path.stem, 20)), 0.25)


harness.main()
