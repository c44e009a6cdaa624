"""The array filters' UpdatePipeline in pvpython, from host arrays, beside NumPy. Argument: points a side.

Both allocate their result. On the GPU, "again" is a run whose input is already on the device.
"""

import sys

import capi
import harness
import numpy as np
import pv
import timing

if harness.DEVICE == "GPU" and not capi.has_gpu():
    harness.skip("there is no GPU")

n = int(sys.argv[1]) if len(sys.argv) > 1 else 160
rng = np.random.default_rng(0)
u, tensors = rng.random((n, n, n, 3), np.float32), rng.random((n, n, n, 9), np.float32)
p, inside = u[..., 0].copy(), np.uint8(u[..., 1] < 0.9)
y = np.linspace(0, 1, n) ** 2
matrices, widths = tensors.reshape(n, n, n, 3, 3), np.convolve(np.diff(y), [0.5, 0.5]).astype(np.float32)
data = pv.rectilinear(np.arange(n, dtype=float), y, np.arange(n, dtype=float), u=u, p=p, t=tensors, inside=inside)
producer = pv.source(data)
U, P, T = (["POINTS", name] for name in "upt")


def measure(label, peer, name, **properties):
    proxy = pv.make(name, producer, **properties)

    def rerun():
        proxy.GetClientSideObject().Modified()
        proxy.SMProxy.MarkDirty(proxy.SMProxy)

    def new_arrays():
        for array in "upt":
            data.GetPointData().GetArray(array).Modified()
        rerun()

    own, again, theirs = (
        timing.seconds(*arguments)[1]
        for arguments in [(proxy.UpdatePipeline, 5, new_arrays), (proxy.UpdatePipeline, 5, rerun), (peer, 1)]
    )
    timing.row(label, *(f"{1e3 * seconds:.1f}" for seconds in (own, again, theirs)), f"{theirs / own:.1f}")
    pv.simple.Delete(proxy)


print(f"{capi.Context().name}, {n}^3 points")
timing.row("", "ms", "again", "NumPy", "ratio")
broadcast, reduce, algebra = "GridBroadcast", "GridReduce", "BatchedAlgebra"
measure("add a vector", lambda: u + np.float32([1, 2, 3]), broadcast, Array=U, Values=[1, 2, 3])
measure("add a profile to scalars", lambda: p + widths[:, None], broadcast, Array=P, Values=widths.tolist(), Along="Y")
measure(
    "vectors less their plane mean",
    lambda: u - u.mean((0, 2), keepdims=True),
    broadcast,
    Array=U,
    Operation="Subtract",
    Operand="Reduction",
)
measure("plane mean of vectors", lambda: u.mean((0, 2)), reduce, Array=U)
measure("plane mean of scalars", lambda: p.mean((0, 2)), reduce, Array=P)
measure("  masked", lambda: p.mean((0, 2), where=inside > 0), reduce, Array=P, Mask=["POINTS", "inside"])
measure("  variance", lambda: p.var((0, 2)), reduce, Array=P, Reduction="Variance")
measure(
    "mean over a stretched axis", lambda: np.einsum("zyxc,y->zxc", u, widths), reduce, Array=U, ReduceAxes=[0, 1, 0]
)
measure("tensor times vector", lambda: np.einsum("...ij,...j->...i", matrices, u), algebra, A=T, B=U)
measure("tensor times tensor", lambda: matrices @ matrices, algebra, A=T, B=T, Operation="Matrix Matrix")
measure("dot", lambda: np.einsum("...i,...i->...", u, u), algebra, A=U, B=U, Operation="Dot")
