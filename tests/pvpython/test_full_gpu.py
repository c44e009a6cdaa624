"""With the GPU's memory nearly full, the cached arrays give way; then Auto moves to the CPU, and GPU is refused."""

import contextlib
import ctypes
import unittest

import capi
import flows
import harness
import numpy as np
import pv

if harness.DEVICE != "GPU":
    harness.skip("this test is of the GPU alone")


@contextlib.contextmanager
def full_gpu():
    """Leaves under 64 MiB free."""
    context, held = capi.Context(), []
    for size in (1 << 30, 1 << 26):
        buffer = ctypes.c_void_p()
        while capi.lib.whorl_device_allocate(context, ctypes.c_size_t(size), ctypes.byref(buffer)) == 0:
            held.append(ctypes.c_void_p(buffer.value))
    try:
        yield
    finally:
        for buffer in held:
            capi.lib.whorl_device_free(context, buffer)
        capi.lib.whorl_context_trim(context)


class FullGpu(unittest.TestCase):
    def test_auto_falls_back(self):
        ring = pv.source(pv.image(1 / 32, u=flows.vortex(flows.ring(), 32, 0.05)))
        large = {"Strength": 1, "Refinement": 7}  # about 330 MiB
        started = pv.make("VortexFilaments", ring, Strength=1)
        self.assertEqual(pv.output(started).GetNumberOfLines(), 1)

        with full_gpu():
            self.assertIn("MiB of memory, but the GPU", pv.error_of("VortexFilaments", ring, **large))
            with pv.messages() as text:
                lines = pv.output(pv.make("VortexFilaments", ring, Device="Auto", **large))
            self.assertIn("Running on the CPU instead", text())
            self.assertEqual((lines.GetNumberOfLines(), pv.field(lines, "WhorlDevice")[:3]), (1, "CPU"))
        self.assertEqual(pv.output(pv.make("VortexFilaments", ring, **large)).GetNumberOfLines(), 1)

    def test_cached_arrays_make_room(self):
        data = pv.source(pv.image(p=np.ones((64, 64, 64), np.float32)))

        def repeat(components):  # a MiB each
            return pv.make("GridBroadcast", data, Operation="Repeat", Values=list(range(components)))

        cached = repeat(400)
        reader = pv.make("GridReduce", cached, Array=["POINTS", "Result"], Device="Auto")
        self.assertEqual(pv.field(pv.output(reader), "WhorlDevice")[:3], "GPU")
        with full_gpu(), pv.messages() as text:
            result = pv.output(repeat(300))
            self.assertEqual(text(), "")
        self.assertEqual(pv.field(result, "WhorlDevice")[:3], "GPU")
        self.assertEqual(result.GetPointData().GetArray("Result").GetTuple(64**3 - 1), tuple(range(300)))
        reader.Reduction = "Maximum"
        self.assertEqual(pv.field(pv.output(reader), "WhorlDevice")[:3], "CPU")


harness.main()
