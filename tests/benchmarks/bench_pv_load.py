"""Loading the plugin, as ParaView's plugin manager does, in a process that has nothing of Whorl yet."""

import tempfile
from pathlib import Path

import harness
import options
import timing
from paraview import servermanager, simple  # noqa: F401 (importing simple opens the session)
from rows import Row

NAME = "Load the plugin", "", ""
EMPTY = """<ServerManagerConfiguration><ProxyGroup name="filters">
<SourceProxy name="Empty" class="vtkPassThrough"/></ProxyGroup></ServerManagerConfiguration>"""


def load(file):
    return timing.once(lambda: servermanager.LoadPlugin(str(file), remote=False))


if options.wanted(*NAME):
    seconds = load(harness.BUILD / "lib" / "Whorl" / "Whorl.so")
    found = {
        "CUDA started": (int("libcuda.so" in Path("/proc/self/maps").read_text()), 0),
        "filter missing": (int(not hasattr(servermanager.filters, "VortexFilaments")), 0),
    }
    with tempfile.NamedTemporaryFile("w", suffix=".xml") as empty:
        print(EMPTY, file=empty, flush=True)
        peers = {"an empty plugin": load(empty.name)}
    Row(*NAME, harness.DEVICE, first=seconds, later=seconds, peers=peers, checks=found).emit()
