"""Writes the sample files. Usage: ./whorl python sample_data/generate.py [FOLDER]"""

import sys
from pathlib import Path

import flows
import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter

POINTS = 48
CORE = 0.04
STEP = 2.0**-11  # of the stored speeds, which peak at about 3; rounding halves the files


def write(path: Path, velocity: flows.Array) -> None:
    """Writes a field on the periodic unit box as the point array Velocity."""
    image = vtkImageData()
    image.SetDimensions(velocity.shape[2::-1])
    image.SetSpacing([1 / n for n in velocity.shape[2::-1]])
    vectors = numpy_to_vtk((np.round(velocity / STEP) * STEP).astype(np.float32).reshape(-1, 3), deep=True)
    vectors.SetName("Velocity")
    image.GetPointData().SetVectors(vectors)
    writer = vtkXMLImageDataWriter()
    writer.SetInputData(image)
    writer.SetFileName(str(path))
    writer.SetDataModeToBinary()  # Debian's ParaView cannot read appended data unaided
    writer.SetCompressionLevel(9)
    if not writer.Write():
        sys.exit(f"Cannot write {path}.")


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for shape in (flows.ring, flows.trefoil, flows.linked_rings):
        write(folder / f"{shape.__name__}.vti", flows.vortex(shape(), POINTS, CORE))
    write(folder / "turbulence.vti", flows.turbulence(POINTS, cutoff=6))


if __name__ == "__main__":
    main()
