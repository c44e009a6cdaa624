"""Runs on every rank of a symmetric pvbatch, and leaves what each got in the current folder for test_filters.py.

A case's name starts with its group. Arguments choose groups.
"""

import pickle
import sys
from pathlib import Path

import flows
import harness
import numpy as np
import pieces
import pv
from paraview import simple
from pieces import LAST, RANK, RANKS, source
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonDataModel import vtkCompositeDataSet, vtkDataSetAttributes, vtkTable
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkFiltersCore import vtkCellCenters

X, Y, Z = (np.linspace(0, 1, n) for n in (18, 17, 19))
POINTS = flows.grid_points(X, Y, Z)
SPACING = (X[1], Y[1], Z[1])
RESULTS = {}


def centres(points):
    for axis in range(3):
        points = (np.delete(points, 0, axis) + np.delete(points, -1, axis)) / 2
    return points


def fields_at(points):
    """A vortex ring u, and a complex field f that vanishes on a circle."""
    x, y, z = np.moveaxis(points - 0.5, -1, 0)
    f = np.stack([np.hypot(x, y) - 0.27, z + 0.3 * x - 0.013], axis=-1)
    return {"u": flows.induced(flows.ring(32), points, 0.08).astype(np.float32), "f": f}


def grids():
    axes = (X + 0.06 * np.sin(2 * np.pi * X), Y[::-1], Z**1.2)
    turned = 0.5 + (flows.grid_points(*axes) - 0.5) @ np.array([[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]])
    r, angle, z = np.moveaxis(flows.grid_points(0.05 + 0.45 * X, np.linspace(0, 2 * np.pi, 33), Z), -1, 0)
    polar = np.stack([0.5 + r * np.cos(angle), 0.5 + r * np.sin(angle), z], axis=-1)
    image = pv.image(SPACING, -np.multiply(SPACING, (-3, 5, 0)), **fields_at(POINTS))
    image.SetExtent(-3, 14, 5, 21, 0, 18)
    return {
        "image": image,
        "cells": pv.image(SPACING, cells=True, **fields_at(centres(POINTS))),
        "rectilinear": pv.rectilinear(*axes, **fields_at(flows.grid_points(*axes))),
        "curvilinear": pv.curvilinear(turned, **fields_at(turned)),
        "curvilinear cells": pv.curvilinear(turned, cells=True, **fields_at(centres(turned))),
        "O-grid": pv.curvilinear(polar, **fields_at(polar)),
    }


GRIDS = grids()


def leaves(data):
    if not isinstance(data, vtkCompositeDataSet):
        return [data] if data.GetNumberOfPoints() else []
    found, block = [], data.NewIterator()
    while not block.IsDoneWithTraversal():
        found += leaves(block.GetCurrentDataObject())
        block.GoToNextItem()
    return found


def places(block, cells):
    if not cells:
        return np.array([block.GetPoint(i) for i in range(block.GetNumberOfPoints())])
    centre = vtkCellCenters()
    centre.SetInputData(block)
    centre.Update()
    return vtk_to_numpy(centre.GetOutput().GetPoints().GetData()).copy()


def values_of(data, name):
    """For each block: the places, the values, and which are ghosts."""
    found = []
    for block in leaves(data):
        for cells, arrays in enumerate((block.GetPointData(), block.GetCellData())):
            if arrays.HasArray(name):
                values, flags = pv.array(arrays, name), vtkDataSetAttributes.GhostArrayName()
                ghosts = pv.array(arrays, flags) & 1 if arrays.HasArray(flags) else np.zeros(len(values))
                found.append((places(block, cells), values.reshape(len(values), -1), ghosts > 0))
    return found


def record(name, proxy, arrays=(), time=None):
    """Updates the filter twice. The second must run nothing."""
    print(name, file=sys.__stderr__, flush=True) if RANK == 0 else None
    algorithm, runs = proxy.GetClientSideObject(), []
    observer = algorithm.AddObserver("StartEvent", lambda *_: runs.append(1))
    with pv.messages() as text:
        proxy.UpdatePipeline(time)
        proxy.SMProxy.MarkDirty(proxy.SMProxy)
        proxy.UpdatePipeline(time)
    algorithm.RemoveObserver(observer)
    outputs = [algorithm.GetOutputDataObject(port) for port in range(algorithm.GetNumberOfOutputPorts())]
    result = {"messages": text(), "runs": len(runs), "lines": [], "fields": {}}
    result["points"] = sum(output.GetNumberOfPoints() for output in outputs)
    result["arrays"] = {array: sum((values_of(output, array) for output in outputs), []) for array in arrays}
    for output in outputs:
        data = output.GetFieldData()
        result["fields"] |= {
            key: pv.field(output, key) for key in map(data.GetArrayName, range(data.GetNumberOfArrays()))
        }
        if output.IsA("vtkPolyData") and output.GetNumberOfCells():
            cells = (pv.array(output.GetCellData(), key) for key in ("FilamentId", "Closed"))
            result["lines"] = list(zip(*cells, pv.polylines(output), strict=True))
    RESULTS[name] = result
    return proxy


def run(name, kind, data, arrays=(), **properties):
    """Leaves no proxy behind: each one slows the making of the next."""
    simple.Delete(record(name, pv.make(kind, data, **properties), arrays))


def samples():
    readers = {
        name: simple.OpenDataFile(str(harness.ROOT / "sample_data" / f"{name}.vti"))
        for name in ("ring", "trefoil", "linked_rings", "turbulence")
    }
    for name, reader in readers.items():
        run(f"samples: {name}", "VortexFilaments", reader, Strength=0 if name == "turbulence" else 1)
    small = source(pv.image(1 / 20, u=flows.vortex(flows.trefoil(), 20, 0.08)))
    run("samples: modes", "ConnectionEigenmodes", small, NumberOfModes=3, Periodic=[1, 1, 1], Precision="Double")
    run("samples: Clebsch", "ClebschMap", source(GRIDS["image"]), ["Spin"], Refinement=1, NumberOfLines=16)
    run("samples: Ginzburg-Landau", "GinzburgLandau", source(GRIDS["cells"], pieces.uneven), ["Psi"])
    for reduction in ("Mean", "Sum", "Minimum", "Maximum", "RMS", "Variance"):
        run(f"reduce: {reduction}", "GridReduce", readers["turbulence"], ["Result"], Reduction=reduction)


def layouts():
    for index, (kind, cut) in enumerate(
        (
            ("image", pieces.uneven),
            ("image", pieces.ghosts),
            ("image", pieces.copies),
            ("image", pieces.tiles),
            ("cells", pieces.ghosts),
            ("cells", pieces.last_alone),
            ("rectilinear", pieces.uneven),
            ("rectilinear", pieces.partitions),
            ("curvilinear", pieces.ghosts),
            ("curvilinear cells", pieces.tiles),
            ("O-grid", pieces.one_block),
        )
    ):
        data, name = source(GRIDS[kind], cut), f"{kind}, {cut.__name__}"
        axes = [[1, 0, 1], [0, 0, 1], [1, 1, 1], [0, 0, 0]][index % 4]
        run(f"ring: {name}", "VortexFilaments", data, Strength=1, Refinement=1)
        run(f"exact: zeros, {name}", "ZeroLines", data, ["u"], Field="f")
        run(f"exact: apply, {name}", "ConnectionLaplacian", data, ["Result"], Vectors="u", Field="f")
        run(f"reduce: {name}", "GridReduce", data, ["Result", "arc_length"], Array="u", ReduceAxes=axes)
        own = {"Array": "u", "Operation": "Subtract", "Operand": "Reduction", "ReduceAxes": axes[::-1]}
        run(f"local: fluctuation, {name}", "GridBroadcast", data, ["Result"], **own)


def masks():
    def blanked(whole):
        """Only the pieces that have hidden points have flags."""
        part = pieces.blocks(whole)
        hidden = (places(part, False) > 0.7).all(1).astype(np.uint8) * np.uint8(vtkDataSetAttributes.HIDDENPOINT)
        return pv.with_arrays(part, **{vtkDataSetAttributes.GhostArrayName(): hidden}) if hidden.any() else part

    keep = (centres(POINTS)[..., 0] > 0.1).astype(np.int8)
    data = source(pv.with_arrays(pv.image(SPACING, **fields_at(POINTS)), True, keep=keep), blanked)
    run("exact: masks", "ConnectionLaplacian", data, ["Result"], Vectors="u", Field="f", Mask="keep")
    run("reduce: masks", "GridReduce", data, ["Result"], Array="u", Mask="keep")


def periodic():
    turbulence = flows.turbulence(16, cutoff=3).astype(np.float32)
    for end, u in (("open", turbulence), ("repeated", np.pad(turbulence, [(0, 1)] * 3 + [(0, 0)], "wrap"))):
        data, wraps = source(pv.image(1 / 16, u=u, f=u[..., :2])), {"Periodic": [1, 1, 1]}
        solve = {"Vectors": "u", "Field": "f", "Operation": "Solve", "Shift": 50, "Precision": "Double"}
        run(f"exact: periodic solve, {end}", "ConnectionLaplacian", data, ["Result"], **solve, **wraps)
        run(f"exact: periodic zeros, {end}", "ZeroLines", data, Field="f", **wraps)
        run(f"reduce: periodic, {end}", "GridReduce", data, ["Result"], Array="u", Reduction="Sum", **wraps)
    layer = pv.image((1 / 16, 1 / 16, 0), u=turbulence[:1], f=turbulence[:1, ..., :2])
    run("exact: one layer", "ZeroLines", source(layer), Field="f")


def resampled():
    def fine_block():
        x = np.linspace(0.3, 0.7, 13)
        return pv.image(x[1] - x[0], (0.3,) * 3, **fields_at(flows.grid_points(x, x, x)))

    for name, kind, cut in (
        ("points", "curvilinear", lambda whole: pieces.unstructured(pieces.blocks(whole))),
        ("cells", "cells", lambda whole: pieces.unstructured(pieces.uneven(whole, 2))),
        ("AMR", "image", lambda whole: pieces.levels(whole, fine_block())),
    ):
        data = source(GRIDS[kind], cut)
        settings = {"Vectors": "u", "Strength": 1, "Refinement": 1, "SamplingDimensions": [21, 21, 21]}
        run(f"ring: resampled {name}", "VortexFilaments", data, ["Psi"], OutputPsi=1, **settings)


def table(values):
    data = vtkTable()
    if len(values):
        data.AddColumn(pv.to_vtk(values, "column"))
    return data


def operands():
    data = source(GRIDS["image"], pieces.uneven)

    def add(name, **operand):
        run(f"local: {name}", "GridBroadcast", data, ["Result"], Array="u", **operand)

    def add_input(name, whole, cut, **along):
        add(name, Operand="Second Input", OperandInput=source(whole, cut), **along)

    add("values along x", Values=list(X), Along="X")
    add("values along components", Values=[1, 2, 3])
    add_input("table on one rank", X, lambda x: table(x if RANK == 0 else []), Along="X")
    add_input("table on all ranks", X, table, Along="X")
    add_input("table in parts", X, lambda x: table(np.array_split(x, RANKS)[RANK]), Along="X")
    add_input("equal parts", np.ones(18), lambda x: table(np.array_split(x, RANKS)[RANK]), Along="X")
    add_input("turned line", pv.image(g=X[:, None, None]), pieces.blocks, Along="X")
    plane = POINTS[:1, :, ::-1]
    add_input("reversed plane", pv.curvilinear(plane, g=plane), pieces.blocks)
    add_input("plane on one rank", pv.image(SPACING, g=POINTS[:, :1]), pieces.last_alone)
    add(
        "reduced plane",
        Operand="Second Input",
        OperandInput=pv.make("GridReduce", data, Array="u", ReduceAxes=[0, 1, 0]),
    )
    run("local: repeat", "GridBroadcast", data, ["Result"], Operation="Repeat", Values=list(Y), Along="Y")

    matrices = np.random.default_rng(0).standard_normal(POINTS.shape[:3] + (9,))
    matrices[:, ::2] = 0
    for cut in (pieces.uneven, pieces.ghosts):
        systems = source(pv.image(SPACING, a=matrices, b=POINTS), cut)
        run(f"singular: {cut.__name__}", "BatchedAlgebra", systems, ["Result"], A="a", B="b", Operation="Solve")


def files():
    """A legacy file is read by rank 0 alone."""
    if RANKS == 1:  # test_filters.py starts with one rank
        u = fields_at(POINTS)["u"]
        for step, velocity in enumerate((u, u[::-1] * np.float32([1, 1, -1]))):
            simple.SaveData(f"step_{step}.vtk", source(pv.curvilinear(POINTS, u=velocity)), FileType="Binary")
        simple.SaveData("whole.vti", source(GRIDS["image"]), DataMode="Binary")
    steps = simple.OpenDataFile(["step_0.vtk", "step_1.vtk"])
    filaments = pv.make("VortexFilaments", steps, Vectors="u", Strength=1, Refinement=1, OutputPsi=1)
    record("ring: legacy", filaments, ["Psi"], 0.4)
    filaments.UpdatePipeline(0.0)
    record("ring: legacy, next step", filaments, ["Psi"], 1.0)
    simple.Outline(Input=simple.OutputPort(filaments, 1)).UpdatePipeline(1.0)

    modes = pv.make("ConnectionEigenmodes", steps, Vectors="u")
    for time in (0.0, 1.0):
        record(f"kept: step {time}", modes, time=time)

    applied = pv.make("ConnectionLaplacian", simple.OpenDataFile("whole.vti"), Vectors="u", Field="f")
    record("exact: from a file", applied, ["Result"])
    gradient = simple.Gradient(Input=applied, ScalarArray=["POINTS", "Result"])
    record("local: a consumer asks for ghosts", gradient, ["Gradient"])


class SerialSteps(VTKPythonAlgorithmBase):
    """Runs on rank 0 alone, and gives the step at time 0 whichever is asked for."""

    def __init__(self):
        super().__init__(nInputPorts=0, outputType="vtkImageData")

    def RequestInformation(self, request, inputs, outputs):
        outputs.GetInformationObject(0).Set(Pipeline.TIME_RANGE(), [0.0, 1.0], 2)
        outputs.GetInformationObject(0).Set(Pipeline.WHOLE_EXTENT(), GRIDS["image"].GetExtent(), 6)
        return 1

    def RequestData(self, request, inputs, outputs):
        output = self.GetOutputData(outputs, 0)
        output.ShallowCopy(GRIDS["image"])
        output.GetInformation().Set(output.DATA_TIME_STEP(), 0.0)
        return 1


def requests():
    """Those that consumers make of the VTK object. A rank that ran alone would never return."""

    def note(name, runs, **fields):
        RESULTS[f"whole: {name}"] = {"messages": "", "runs": runs, "lines": [], "arrays": {}, "fields": fields}

    for kind, choice in (("ZeroLines", {"Field": "f"}), ("GridReduce", {"Array": "u"})):
        algorithm = pv.make(kind, source(GRIDS["image"], pieces.copies), **choice).GetClientSideObject()
        algorithm.UpdatePiece(0, 1, 0)
        whole = algorithm.GetOutputDataObject(0)
        arrays = [
            data.GetNumberOfArrays() for data in (whole.GetPointData(), whole.GetCellData(), whole.GetFieldData())
        ]
        note(kind, 1, size=whole.GetNumberOfPoints(), cells=whole.GetNumberOfCells(), arrays=arrays)

    algorithm = pv.make("VortexFilaments", source(GRIDS["image"]), Strength=1, OutputPsi=1).GetClientSideObject()
    steps, runs = SerialSteps(), []
    algorithm.SetInputConnection(steps.GetOutputPort())
    algorithm.AddObserver("StartEvent", lambda *_: runs.append(1))
    for time in (0.4, 0.0):
        runs.clear()
        algorithm.UpdateTimeStep(time, RANK, RANKS)
    algorithm.GetOutputInformation(1).Set(Pipeline.UPDATE_PIECE_NUMBER(), RANK)
    algorithm.GetOutputInformation(1).Set(Pipeline.UPDATE_NUMBER_OF_PIECES(), RANKS)
    algorithm.Update(1)
    note("a serial source", len(runs), size=pv.field(algorithm.GetOutputDataObject(0), "Strength"))


def failures():
    def broken(whole):
        part = pieces.blocks(whole)
        if LAST:
            part.GetXCoordinates().SetNumberOfTuples(2)
        return part

    def without_g(whole):
        part = pieces.blocks(whole)
        if not LAST:
            part.GetPointData().AddArray(pv.to_vtk(np.ones((1, 1, part.GetNumberOfPoints(), 2)), "g"))
        return part

    def not_finite(whole):
        part = pieces.blocks(whole)
        if LAST:
            part.GetPoints().SetPoint(part.GetNumberOfPoints() - 1, np.nan, 0, 0)
        return part

    run("error: do not match its dimensions", "VortexFilaments", source(GRIDS["rectilinear"], broken))
    run("error: finite", "ConnectionEigenmodes", source(GRIDS["curvilinear"], not_finite))
    lacking = source(GRIDS["image"], without_g)
    run("error: no numeric point array 'g'", "BatchedAlgebra", lacking, A="f", B="g", Operation="Dot")
    run("error: input is empty", "GridReduce", source(GRIDS["image"], lambda whole: whole.NewInstance()))
    run("error: Give 18", "GridBroadcast", lacking, Array="u", Values=[1, 2], Along="X")

    proxy = pv.make("VortexFilaments", source(GRIDS["image"], pieces.uneven), Strength=-1, Refinement=1)
    record("error: trength", proxy)
    algorithm = proxy.GetClientSideObject()
    observer = algorithm.AddObserver("ProgressEvent", lambda *_: algorithm.SetAbortExecute(LAST))
    proxy.Strength = 1
    record("cancel: on the last rank", proxy)
    algorithm.RemoveObserver(observer)
    proxy.Seed = 1
    record("ring: after an error and a cancel", proxy)
    upstream = simple.Calculator(Input=source(GRIDS["image"]), Function="u", ResultArrayName="u")
    first = upstream.GetClientSideObject()
    observer = first.AddObserver("ProgressEvent", lambda *_: (first.SetAbortExecute(LAST), first.CheckAbort()))
    proxy = pv.make("GridReduce", upstream, Array="u")
    proxy.UpdatePipeline()
    first.RemoveObserver(observer)
    first.SetAbortExecute(0)
    proxy.SMProxy.MarkDirty(proxy.SMProxy)
    record("reduce: after a cancel upstream", proxy, ["Result"])
    run("warning: did not converge", "ConnectionEigenmodes", lacking, MaximumIterations=1)


for group in (samples, layouts, masks, periodic, resampled, operands, files, requests, failures):
    if group.__name__ in sys.argv[1:] or not sys.argv[1:]:
        group()
Path(f"rank_{RANK}.pickle").write_bytes(pickle.dumps(RESULTS))
