"""Feeds NumPy arrays to the plugin in pvpython, and reads its outputs. Arrays are indexed [z, y, x, component]."""

import contextlib

import harness
import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkLogger, vtkOutputWindow, vtkPoints, vtkStringOutputWindow
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkMultiBlockDataSet, vtkRectilinearGrid, vtkStructuredGrid

simple.LoadPlugin(str(harness.BUILD / "lib" / "Whorl" / "Whorl.so"), remote=False, ns=vars(simple))


def to_vtk(values, name=None):
    """An array of 3 dimensions is a scalar field."""
    values = np.ascontiguousarray(values)
    array = numpy_to_vtk(values.reshape(-1, values.shape[3]) if values.ndim == 4 else values.ravel(), deep=True)
    array.SetName(name)
    return array


def with_arrays(data, cells=False, **arrays):
    for name, values in arrays.items():
        (data.GetCellData() if cells else data.GetPointData()).AddArray(to_vtk(values, name))
    return data


def image(spacing=1.0, origin=(0, 0, 0), cells=False, **arrays):
    data = vtkImageData()
    data.SetDimensions([n + cells for n in next(iter(arrays.values())).shape[2::-1]])
    data.SetSpacing(np.broadcast_to(spacing, 3).tolist())
    data.SetOrigin(origin)
    return with_arrays(data, cells, **arrays)


def rectilinear(x, y, z, cells=False, **arrays):
    data = vtkRectilinearGrid()
    data.SetDimensions(len(x), len(y), len(z))
    data.SetXCoordinates(to_vtk(x))
    data.SetYCoordinates(to_vtk(y))
    data.SetZCoordinates(to_vtk(z))
    return with_arrays(data, cells, **arrays)


def curvilinear(positions, cells=False, **arrays):
    data, points = vtkStructuredGrid(), vtkPoints()
    points.SetData(to_vtk(positions))
    data.SetDimensions(positions.shape[2::-1])
    data.SetPoints(points)
    return with_arrays(data, cells, **arrays)


def multiblock(blocks):
    data = vtkMultiBlockDataSet()
    for index, block in enumerate(blocks):
        data.SetBlock(index, block)
    return data


def source(data):
    """A pipeline source that yields a VTK data object."""
    producer = simple.PVTrivialProducer()
    if hasattr(data, "GetExtent"):
        producer.WholeExtent = data.GetExtent()
    producer.GetClientSideObject().SetOutput(data)
    producer.UpdatePipeline()
    return producer


def make(name, data, **properties):
    """A Whorl filter on the tested device; `data` is a source or a VTK data object."""
    properties.setdefault("Device", harness.DEVICE)
    return getattr(simple, name)(Input=data if hasattr(data, "SMProxy") else source(data), **properties)


def output(proxy, port=0):
    proxy.UpdatePipeline()
    return proxy.GetClientSideObject().GetOutputDataObject(port)


def array(attributes, name):
    return vtk_to_numpy(attributes.GetArray(name)).copy()


def field(data, name):
    """Field data: a value if there is one, else a list."""
    found = data.GetFieldData().GetAbstractArray(name)
    values = [found.GetValue(i) for i in range(found.GetNumberOfValues())]
    return values[0] if len(values) == 1 else values


def polylines(data):
    """The points of each line or vertex."""
    cells = data.GetLines() if data.GetNumberOfLines() else data.GetVerts()
    if data.GetNumberOfCells() == 0:
        return []
    points = vtk_to_numpy(data.GetPoints().GetData())[vtk_to_numpy(cells.GetConnectivityArray())]
    return np.split(points, vtk_to_numpy(cells.GetOffsetsArray())[1:-1])


@contextlib.contextmanager
def messages():
    """Collects VTK's errors and warnings; call the yielded function for their text."""
    window, previous = vtkStringOutputWindow(), vtkOutputWindow.GetInstance()
    vtkOutputWindow.SetInstance(window)
    vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
    try:
        yield window.GetOutput
    finally:
        vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_INFO)
        vtkOutputWindow.SetInstance(previous)


def error_of(name, data, **properties):
    """Runs a filter that must fail with empty outputs, and returns its message."""
    with messages() as text:
        proxy = make(name, data, **properties)
        results = [output(proxy, port) for port in range(proxy.SMProxy.GetNumberOfOutputPorts())]
    assert "ERROR" in text(), "no error was reported"
    assert all(result.GetNumberOfPoints() == 0 for result in results), "an output is not empty"
    return text()
