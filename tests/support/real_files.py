"""Opens the public data sets in WHORL_DATA, each with the properties that name its field."""

import harness
from paraview import simple


def _open(name):
    return simple.OpenDataFile(str(harness.DATA / name))


def _plot3d(name):
    stem = str(harness.DATA / name)
    return simple.PLOT3DReader(FileName=stem + "xyz.bin", QFileName=stem + "q.bin", Functions=[200])


def _netcdf(name):
    return simple.NetCDFReader(FileName=[str(harness.DATA / name)], SphericalCoordinates=0)


def _cgns(name):
    reader = _open(name)
    reader.CellArrayStatus = ["Momentum"]
    return reader


VELOCITY = {"Vectors": ["POINTS", "Velocity"]}
FILES = {
    "carotid": (_open, "carotid.vtk", {}),
    "oommf_sp3": (_open, "oommf_sp3.vti", {}),
    "flow4d_lr": (_open, "flow4d_lr.vti", {"Mask": ["POINTS", "mask"]}),
    "channel395": (_open, "channel395.vtr", {}),
    "channelflow_eq": (_netcdf, "channelflow_eq.nc", {}),
    "bluntfin": (_plot3d, "bluntfin", VELOCITY),
    "post": (_plot3d, "post", VELOCITY),
    "sqnz_s": (_cgns, "sqnz_s.adf.cgns", {}),
    "disk_out_ref": (_open, "disk_out_ref.ex2", {}),
    "hit_slice": (_netcdf, "hit_slice.nc", {}),
    "piv_vortex": (_open, "piv_vortex.pvd", {}),
}
LAYERS = ("hit_slice", "piv_vortex")


def load(name):
    """The reader and the properties. A copy saved as NAME.vtm stands in where ParaView lacks a reader."""
    opener, file, properties = FILES[name]
    return _open(f"{name}.vtm") if (harness.DATA / f"{name}.vtm").exists() else opener(file), properties
