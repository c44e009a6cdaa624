"""Trials of filters: UpdatePipeline in pvpython, from host arrays to an output on the host."""

import re
from pathlib import Path

import capi
import pv
import trials
from trials import GPU, Trial, context
from vtkmodules.vtkCommonDataModel import vtkImageData


class Pipeline:
    """A filter on a data object.

    The source gets and changes its data behind its proxy's back. Else ParaView would scan the range of each array,
    which takes seconds on a large grid and is no part of the filter's UpdatePipeline."""

    def __init__(self, name, data, **properties):
        self.data, self.source = data, pv.source(vtkImageData())
        self.proxy = pv.make(name, self.source, **properties)
        producer = self.source.GetClientSideObject()
        if hasattr(data, "GetExtent"):
            producer.SetWholeExtent(data.GetExtent())
        producer.SetOutput(data)
        self.renew()

    def update(self):
        self.proxy.UpdatePipeline()

    def rerun(self):
        """The next update runs the filter on an input that it knows."""
        self.proxy.GetClientSideObject().Modified()
        self.proxy.SMProxy.MarkDirty(self.proxy.SMProxy)

    def renew(self):
        """The next update takes the input for a new one."""
        arrays = self.data.GetPointData() if hasattr(self.data, "GetPointData") else None
        for index in range(arrays.GetNumberOfArrays() if arrays else 0):
            arrays.GetAbstractArray(index).Modified()
        self.data.Modified()
        self.source.GetClientSideObject().Update()
        self.rerun()

    def output(self, port=0):
        return self.proxy.GetClientSideObject().GetOutputDataObject(port)

    def field(self, name):
        return pv.field(self.output(), name)

    def result(self, name, shape):
        """A view of a point array of the output."""
        return pv.vtk_to_numpy(self.output().GetPointData().GetArray(name)).reshape(*shape, -1)

    def close(self):
        pv.simple.Delete(self.proxy)
        pv.simple.Delete(self.source)
        del self.proxy, self.source

    def trial(self, review, prepare=None, **settings):
        return Trial(self.update, review, prepare or self.renew, close=self.close, **settings)


def host_bytes(key):
    return 1024 * int(re.search(key + r":\s*(\d+)", Path("/proc/self/status").read_text())[1])


def free_device_bytes():
    """The plugin's pool keeps what it has taken, so this falls by the most that it has held."""
    return capi.lib.whorl_context_free_memory(context) if GPU else 0


class ProcessMeter:
    """What a filter adds to the process's memory on its device. On the CPU that includes its output."""

    def __init__(self):
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        self.host, self.device = host_bytes("VmRSS"), free_device_bytes()

    def peak(self):
        return self.device - free_device_bytes() if GPU else host_bytes("VmHWM") - self.host


def run(cases):
    trials.run(cases, ProcessMeter)
