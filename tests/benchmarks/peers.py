"""Other libraries on the same problems. Each function yields names and calls, and nothing if its library is missing."""

import ctypes as c
import functools
import importlib.util
import inspect

import clebsch
import numpy as np
from capi_operator import CSR, Operator
from trials import GPU


def installed(name):
    return importlib.util.find_spec(name) is not None


def wait():
    if GPU:
        c.CDLL("libcuda.so.1").cuCtxSynchronize()


def sparse_library():
    """The array module, its sparse package and its name."""
    if GPU:
        import cupy
        import cupyx.scipy.sparse.linalg

        return cupy, cupyx.scipy.sparse, "CuPy"
    import scipy.sparse.linalg

    return np, scipy.sparse, "SciPy"


HAS_SPARSE = installed("cupy" if GPU else "scipy")


def csr_arrays(flow, strength):
    """K's offsets, columns and values, the row of each entry, and the mass."""
    xp, arrays = sparse_library()[0], Operator(flow.parent, flow.double, CSR).refill(flow, strength).arrays()
    offsets, columns, values, mass = (xp.asarray(arrays[name]) for name in ("offsets", "columns", "values", "mass"))
    rows = xp.searchsorted(offsets, xp.arange(len(columns), dtype=offsets.dtype), "right") - 1
    return offsets, columns, values, rows, mass


def symmetric_matrix(flow, strength):
    """M^-1/2 K M^-1/2, which has the spectrum of L."""
    offsets, columns, values, rows, mass = csr_arrays(flow, strength)
    return sparse_library()[1].csr_matrix((values * (mass**-0.5)[columns] * (mass**-0.5)[rows], columns, offsets))


def sliced_ell(xp, offsets, columns, values, rows, height):
    """The same matrix in slices of `height` rows, each padded to 7 columns."""
    slices = -(-(len(offsets) - 1) // height)
    place = rows // height * 7 * height + (xp.arange(len(columns)) - offsets[rows]) * height + rows % height
    padded = xp.full(slices * 7 * height, -1, np.int32), xp.zeros(slices * 7 * height, values.dtype)
    padded[0][place], padded[1][place] = columns, values
    return xp.arange(slices + 1, dtype=np.int32) * (7 * height), *padded


def cusparse_products(xp, arrays, x, out):
    """Writes K x to `out`, in each of cuSPARSE's formats."""
    library, handle, vectors = c.CDLL("libcusparse.so.12"), c.c_void_p(), (c.c_void_p(), c.c_void_p())
    kind, int32, rows, entries = 4 + (x.dtype == complex), 2, c.c_int64(len(x)), c.c_int64(len(arrays[1]))
    factors = np.array([1, 0], x.dtype)
    one, zero = (c.c_void_p(factors[i:].ctypes.data) for i in range(2))

    def call(name, *arguments):
        arguments = [c.c_void_p(value.data.ptr) if isinstance(value, xp.ndarray) else value for value in arguments]
        status = getattr(library, "cusparse" + name)(*arguments)
        assert status == 0, f"cusparse{name} returned {status}"

    call("Create", c.byref(handle))
    for vector, values in zip(vectors, (x, out), strict=True):
        call("CreateDnVec", c.byref(vector), rows, values, kind)
    for name, height, algorithm in ("CSR", 0, 2), ("SELL 32", 32, 5), ("SELL 256", 256, 5):
        matrix, size = c.c_void_p(), c.c_size_t()
        parts = sliced_ell(xp, *arrays, height) if height else arrays[:3]
        sizes = (c.c_int64(len(parts[2])), c.c_int64(height)) if height else ()
        shape = (c.byref(matrix), rows, rows, entries, *sizes)
        call("CreateSlicedEll" if height else "CreateCsr", *shape, *parts, int32, int32, 0, kind)
        product = (handle, 0, one, matrix, vectors[0], zero, vectors[1], kind, algorithm)
        call("SpMV_bufferSize", *product, c.byref(size))
        scratch = xp.empty(size.value + 1, np.uint8)
        if not height:
            call("SpMV_preprocess", *product, scratch)
        yield f"cuSPARSE {name}", lambda product=product, scratch=scratch: call("SpMV", *product, scratch)
    call("Destroy", handle)


def products(flow, strength, field, expected):
    """Each is held to Whorl's result, so that it is known to do the same work."""
    if not HAS_SPARSE:
        return
    xp, sparse, _ = sparse_library()
    *arrays, mass = csr_arrays(flow, strength)
    x, expected = xp.asarray(field.ravel()), mass * xp.asarray(expected.ravel())
    out, matrix = xp.empty_like(x), sparse.csr_matrix(tuple(arrays[2::-1]))
    for name, call in cusparse_products(xp, arrays, x, out) if GPU else [("SciPy CSR", lambda: matrix @ x)]:
        yield name, call
        assert xp.linalg.norm((out if GPU else call()) - expected) < 1e-5 * xp.linalg.norm(expected), name


def conjugate_gradients(flow, strength, field, shift):
    if HAS_SPARSE:
        xp, sparse, name = sparse_library()
        matrix, b = symmetric_matrix(flow, strength), xp.asarray(field.ravel())
        matrix = matrix + shift * sparse.identity(len(b), b.dtype, "csr")
        tolerance = 1e-12 if flow.double else 1e-6
        yield f"{name} cg", lambda: sparse.linalg.cg(matrix, b, None, **_relative(sparse.linalg.cg, tolerance))


def _relative(solver, tolerance):
    """SciPy 1.12 renamed the argument."""
    return {"rtol" if "rtol" in inspect.signature(solver).parameters else "tol": tolerance, "atol": 0}


def lowest_eigenvalue(flow, strength, found=lambda value: None, arpack=False):
    """The solve alone, whose result goes to `found`. On the CPU it is PRIMME's if that is there, unless `arpack`."""
    if not HAS_SPARSE:
        return
    _, sparse, name = sparse_library()
    matrix, eigsh, name, settings = (
        symmetric_matrix(flow, strength),
        sparse.linalg.eigsh,
        f"{name} eigsh",
        {"tol": 1e-4},
    )
    if GPU:  # its default tolerance is absolute, and out of single precision's reach
        settings = {"tol": 4e-6 * 2 * float(abs(matrix.data).max()), "maxiter": 6000}
        eigsh(matrix, 1, which="SA", maxiter=50)  # compiles its kernels
    elif installed("primme") and not arpack:
        import primme

        eigsh, name, settings = primme.eigsh, "PRIMME", {"tol": 1e-6}
    yield name, lambda: found(float(eigsh(matrix, 1, which="SA", **settings)[0][0]))


def lbfgs(box, target_error=9.5e-3):
    """The published Clebsch energy under automatic differentiation: from noise, with the smoothness lowered in stages,
    until the error is under the target."""
    if not installed("torch"):
        return
    import torch

    device = "cuda" if GPU else "cpu"
    given = list(clebsch.edges(box.velocity, box.coordinates, box.strength))
    edges = [
        (low, high, *(torch.tensor(values, device=device) for values in (np.exp(-1j * t).astype("F"), w.astype("f"))))
        for low, high, t, w in given
    ]
    flow = sum((w * t**2).sum() for _, _, t, w in given)

    def overlaps(free):
        psi = torch.view_as_complex(torch.nn.functional.normalize(free, dim=-1).unflatten(-1, (2, 2)))
        return [(w, link * (psi[low].conj() * psi[high]).sum(-1)) for low, high, link, w in edges]

    def energy(free, smoothness):
        free.grad = None
        total = 0.01 * ((free.square().sum(-1) - 1) ** 2).sum()  # else the norms run away, and the gradient vanishes
        for w, overlap in overlaps(free):
            m = overlap.abs()
            cosine = overlap.real / m
            total = total + (w * ((1 + m) * (1 - cosine) + smoothness**2 * (1 - m) * (1 + cosine))).sum()
        total.backward()
        return total

    def solve(stages=((1, 6), (0.3, 3), (clebsch.SMOOTHNESS, 40))):
        torch.manual_seed(0)
        free = torch.nn.functional.normalize(torch.randn((*box.shape, 4), device=device), dim=-1).requires_grad_()
        for smoothness, rounds in stages:
            optimiser = torch.optim.LBFGS([free], max_iter=25, history_size=10, line_search_fn="strong_wolfe")
            for _ in range(rounds):
                optimiser.step(functools.partial(energy, free, smoothness))
                misfit = sum((w * overlap.detach().angle() ** 2).sum() for w, overlap in overlaps(free))
                if float(misfit) < flow * target_error**2:
                    return

    solve([(1, 1)])  # loads its kernels
    yield "PyTorch L-BFGS", solve
