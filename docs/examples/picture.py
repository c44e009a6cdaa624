"""What the example scripts share: opening a file, reading a result, and drawing it."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy

Proxy = Any  # ParaView makes its classes at run time

SAMPLES = Path(__file__).resolve().parents[2] / "sample_data"


def open_data(*paths: Path) -> Proxy:
    """Reads a file, or a series of files, with all its arrays."""
    names = [str(path) for path in paths]
    try:
        if paths[0].suffix == ".nc":  # OpenDataFile would take a climate model's reader
            reader = simple.NetCDFReader(FileName=names)
        else:
            reader = simple.OpenDataFile(names[0] if len(names) == 1 else names)
    except RuntimeError as error:
        sys.exit(f"ParaView cannot open {names[0]}: {error}")
    for name in ("PointArrayStatus", "CellArrayStatus", "PointVariables", "ElementVariables"):
        if name in reader.ListProperties():
            reader.GetProperty(name).SelectAll()
    reader.UpdatePipeline()
    return reader


def lines_of(filaments: Proxy, time: float | None = None) -> Any:
    """The filter's vtkPolyData. Exits if the filter has reported an error."""
    filaments.UpdatePipeline(time)
    lines = filaments.GetClientSideObject().GetOutputDataObject(0)
    if not lines.GetFieldData().HasArray("WhorlDevice"):
        sys.exit("No filaments were extracted: the error above says why.")
    return lines


def field(data: Any, name: str) -> Any:
    """The first value of a field array."""
    return data.GetFieldData().GetAbstractArray(name).GetValue(0)


def count_and_length(lines: Any) -> tuple[int, float]:
    """Of whole filaments: the pieces of one that wraps round a periodic axis share its id and length."""
    cells = lines.GetCellData()
    _, first = np.unique(vtk_to_numpy(cells.GetArray("FilamentId")), return_index=True)
    return len(first), float(vtk_to_numpy(cells.GetArray("Length"))[first].sum())


def new_view() -> Proxy:
    view = simple.CreateRenderView(OrientationAxesVisibility=0, UseColorPaletteForBackground=0)
    view.Background = [0.05, 0.06, 0.09]
    return view


def show_outline(data: Proxy, view: Proxy) -> None:
    display = simple.Show(simple.Outline(Input=data), view)
    display.ColorArrayName = ["POINTS", ""]
    display.AmbientColor = display.DiffuseColor = [0.4, 0.42, 0.48]


def show_surface(surface: Proxy, view: Proxy, array: tuple[str, str], low: float, high: float) -> Proxy:
    """Coloured from dark at `low` to bright at `high`."""
    display = simple.Show(surface, view, Specular=0.5, SpecularPower=40, Ambient=0.15)
    simple.ColorBy(display, array, separate=True)
    colours = [(0.15, 0.25, 0.75), (0.1, 0.65, 0.8), (0.98, 0.8, 0.25), (1.0, 0.35, 0.15)]
    stops = np.linspace(low, high if high > low else low + 1, len(colours))
    table = display.LookupTable
    table.AutomaticRescaleRangeMode, table.ColorSpace = "Never", "Lab"
    table.RGBPoints = np.column_stack([stops, colours]).ravel().tolist()
    return display


def show_lines(source: Proxy, view: Proxy, array: str = "Swirl", port: int = 0) -> Proxy:
    """Lines as tubes, thinner the more there are, and point vortices as balls. Returns None for no lines."""
    source.UpdatePipeline()
    lines = source.GetClientSideObject().GetOutputDataObject(port)
    if lines.GetNumberOfCells() == 0:
        return None
    output = simple.OutputPort(source, port)
    if lines.GetNumberOfLines() == 0:
        strength = np.abs(vtk_to_numpy(lines.GetCellData().GetArray("Circulation"))).max()
        display = show_surface(output, view, ("CELLS", "Circulation"), -strength, strength)
        display.RenderPointsAsSpheres, display.PointSize = 1, 10
        return display
    size = lines.GetLength()
    radius = size * min(0.008, 0.02 * np.sqrt(size / count_and_length(lines)[1]))
    tubes = simple.Tube(Input=output, Radius=radius, NumberofSides=10)
    values = vtk_to_numpy(lines.GetPointData().GetArray(array))
    return show_surface(tubes, view, ("POINTS", array), min(0, np.nanmin(values)), np.nanpercentile(values, 98))


def save(view: Proxy, data: Proxy, path: Path, size: tuple[int, int] = (1200, 900), zoom: float = 1.0) -> None:
    """Looks at `data` from above a corner, or squarely if it is flat."""
    bounds = np.reshape(data.GetDataInformation().GetBounds(), (3, 2))
    centre, sides = bounds.mean(axis=1), bounds[:, 1] - bounds[:, 0]
    flat = sides == 0
    direction = flat * 1.0 if flat.any() else np.array([0.45, -0.7, 0.55])
    view.ViewSize = list(size)
    simple.Render(view)
    view.CameraFocalPoint = centre.tolist()
    view.CameraPosition = (centre + direction * 2.05 * np.linalg.norm(sides) / zoom).tolist()
    view.CameraViewUp = [0, 1, 0] if flat[2] else [0, 0, 1]
    simple.SaveScreenshot(str(path), view, ImageResolution=list(size))
