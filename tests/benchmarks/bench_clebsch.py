"""Clebsch maps through the C interface, from a host array to all four fields and the default lines.

Arguments: the sizes n of the n^3 flows beside the published case. The peer, where PyTorch is installed, is its
L-BFGS on the published case, stopped as soon as it reaches the target error.
"""

import ctypes
import importlib.util
import sys
import time

import capi
import clebsch
import flows
import harness
import numpy as np
import timing

GPU = harness.DEVICE == "GPU"
if GPU and not capi.has_gpu():
    harness.skip("there is no GPU")
context = capi.Context()
TARGET_ERROR = 9.5e-3
LINES = 16


def cancel_seconds(work):
    """The longest wait between two chances to cancel."""
    stamps = [time.perf_counter()]
    hook = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_double, ctypes.c_void_p)(
        lambda *_: bool(stamps.append(time.perf_counter()))
    )
    capi.lib.whorl_context_set_progress(context, hook, None)
    work()
    capi.lib.whorl_context_set_progress(context, None, None)
    return np.diff(stamps).max()


def measure(name, velocity, coordinates, strength=0.0):
    """Prints a row, and returns the seconds in all."""
    grid = capi.Grid(context, velocity.shape[2::-1], coordinates=coordinates)
    velocity, held = velocity.astype(np.float32), []

    def trace():
        lines = clebsch.Lines()
        grid.check(capi.lib.whorl_clebsch_trace(held[0], LINES, ctypes.byref(lines)))
        capi.lib.whorl_clebsch_lines_free(ctypes.byref(lines))

    def whole():
        held.clear()
        held.append(clebsch.Map(capi.Flow(grid, velocity), strength))
        for field in ("spinor", "spin", "tube_level", "fit_velocity"):
            held[0].field(field)
        trace()

    capi.lib.whorl_context_take_peak_memory(context)
    wait = cancel_seconds(whole)
    peak = capi.lib.whorl_context_take_peak_memory(context) / velocity[..., 0].size
    seconds, tracing = (timing.seconds(call, 2 if velocity.size < 1e6 or GPU else 0)[1] for call in (whole, trace))
    times = [f"{1e3 * value:.0f}" for value in (seconds, tracing, wait)]
    found = held[0]
    timing.row(
        name, *times, f"{peak:.0f}", found.iterations, f"{found.relative_error:.2e}", f"{found.least_overlap:.2f}"
    )
    return seconds


def lbfgs(velocity, coordinates, strength):
    """The published energy under automatic differentiation, with the smoothness lowered in stages."""
    import torch

    device = "cuda" if GPU else "cpu"
    edges = [
        (low, high, *(torch.tensor(values, device=device) for values in (np.exp(-1j * t).astype("F"), w.astype("f"))))
        for low, high, t, w in clebsch.edges(velocity, coordinates, strength)
    ]
    flow = sum((w * t**2).sum() for _, _, t, w in clebsch.edges(velocity, coordinates, strength))
    torch.manual_seed(0)
    free = torch.nn.functional.normalize(torch.randn(velocity.shape[:3] + (4,), device=device), dim=-1).requires_grad_()

    def overlaps():
        psi = torch.view_as_complex(torch.nn.functional.normalize(free, dim=-1).unflatten(-1, (2, 2)))
        return [(w, link * (psi[low].conj() * psi[high]).sum(-1)) for low, high, link, w in edges]

    def energy():
        free.grad = None
        total = 0.01 * ((free.square().sum(-1) - 1) ** 2).sum()  # else the norms run away, and the gradient vanishes
        for w, overlap in overlaps():
            m = overlap.abs()
            cosine = overlap.real / m
            total = total + (w * ((1 + m) * (1 - cosine) + smoothness**2 * (1 - m) * (1 + cosine))).sum()
        total.backward()
        return total

    for smoothness, rounds in ((1, 6), (0.3, 3), (clebsch.SMOOTHNESS, 40)):  # noqa: B007
        optimiser = torch.optim.LBFGS([free], max_iter=25, history_size=10, line_search_fn="strong_wolfe")
        for _ in range(rounds):
            optimiser.step(energy)
            error = float(sum((w * overlap.detach().angle() ** 2).sum() for w, overlap in overlaps()) / flow) ** 0.5
            if error < TARGET_ERROR:
                return error
    return error


print(context.name)
timing.row("", "whole ms", "lines ms", "cancel ms", "bytes", "steps", "error", "overlap")
case = (*clebsch.published(), clebsch.PUBLISHED_STRENGTH)
own = measure("published, 50^3", *case)
if importlib.util.find_spec("torch"):
    errors = []
    peer = timing.seconds(lambda: errors.append(lbfgs(*case)), 1)[1]
    timing.row(
        "  PyTorch L-BFGS, the solve alone", f"{1e3 * peer:.0f}", f"{peer / own:.0f}x", "", "", "", f"{errors[-1]:.2e}"
    )
for n in [int(word) for word in sys.argv[1:]] or ([128] if GPU else [72]):
    axes = [np.arange(n) / n] * 3
    measure(f"published flow, {n}^3", *clebsch.published(n), clebsch.PUBLISHED_STRENGTH)
    measure(f"trefoil, {n}^3", flows.vortex(flows.trefoil(), n), axes, 1.0)
    measure(f"turbulence, {n}^3, automatic strength", flows.turbulence(n, seed=3), axes)
