"""With the GPU's memory nearly full, Auto moves to the CPU and says so, and GPU is refused."""

import ctypes
import unittest

import capi
import flows
import harness
import pv

if harness.DEVICE != "GPU":
    harness.skip("this test is of the GPU alone")


class FullGpu(unittest.TestCase):
    def test_auto_falls_back(self):
        ring = pv.source(pv.image(1 / 32, u=flows.vortex(flows.ring(), 32, 0.05)))
        large = {"Strength": 1, "Refinement": 7}  # about 330 MiB
        started = pv.make("VortexFilaments", ring, Strength=1)
        self.assertEqual(pv.output(started).GetNumberOfLines(), 1)

        context, held = capi.Context(), []
        for size in (1 << 30, 1 << 26):
            buffer = ctypes.c_void_p()
            while capi.lib.whorl_device_allocate(context, ctypes.c_size_t(size), ctypes.byref(buffer)) == 0:
                held.append(ctypes.c_void_p(buffer.value))
        try:
            self.assertIn("MiB of memory, but the GPU", pv.error_of("VortexFilaments", ring, **large))
            with pv.messages() as text:
                lines = pv.output(pv.make("VortexFilaments", ring, Device="Auto", **large))
            self.assertIn("Running on the CPU instead", text())
            self.assertEqual((lines.GetNumberOfLines(), pv.field(lines, "WhorlDevice")[:3]), (1, "CPU"))
        finally:
            for buffer in held:
                capi.lib.whorl_device_free(context, buffer)
            capi.lib.whorl_context_trim(context)
        self.assertEqual(pv.output(pv.make("VortexFilaments", ring, **large)).GetNumberOfLines(), 1)


harness.main()
