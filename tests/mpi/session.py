"""What a user does from one script: as pvbatch's first rank, or as the client of the server at the port given."""

import pickle
import sys
from pathlib import Path

from paraview import servermanager, simple

if sys.argv[1:]:
    simple.Connect("127.0.0.1", int(sys.argv[1]))

import harness  # noqa: E402
import pv  # noqa: E402

flow = simple.OpenDataFile(str(harness.ROOT / "sample_data" / "linked_rings.vti"))
filaments = simple.VortexFilaments(Input=flow, Strength=-1, Refinement=1, Device=harness.DEVICE)
with pv.messages() as text:
    filaments.UpdatePipeline()
error = text()

filaments.Strength = 1
view = simple.CreateRenderView(ViewSize=[160, 120], OrientationAxesVisibility=0)
simple.Show(filaments, view)
simple.ResetCamera(view)
simple.SaveScreenshot("lines.png", view)
lines = servermanager.Fetch(filaments)

total = simple.GridReduce(Input=flow, Reduction="RMS", ReduceAxes=[1, 1, 1], Device=harness.DEVICE)
total.UpdatePipeline()
results = {
    "ranks": servermanager.ActiveConnection.GetNumberOfDataPartitions(),
    "error": error,
    "lines": pv.polylines(lines),
    "ids": pv.array(lines.GetCellData(), "FilamentId").tolist(),
    "uploads": filaments.FieldData["FieldUploads"].GetRange(),
    "strength": filaments.GetPropertyValue("StrengthUsed"),
    "rms": [total.PointData["Result"].GetRange(component) for component in range(3)],
}
Path("session.pickle").write_bytes(pickle.dumps(results))
