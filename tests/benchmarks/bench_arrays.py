"""The array operations of the C interface, with the data on the device, beside cuBLAS and PyTorch or NumPy.

First each entry point on the vectors and tensors of grids; then other widths, sizes and layouts on the largest array.
"""

import ctypes as c
import functools
import math

import capi
import capi_arrays as api
import checks
import fields
import harness
import limits
import numpy as np
import peers
import trials
from trials import GPU, Trial, case, context

if GPU and not peers.installed("torch"):
    harness.skip("the arrays on the GPU are PyTorch's, which is not installed")
if GPU:
    import torch as xp
else:
    xp = np

FLOATS = 2**28 if GPU else 2**26  # in the largest array
ONE, ZERO = (c.c_float * 2)(1, 0), (c.c_float * 2)(0, 0)


def arrays(double, *shapes, is_complex=False, offset=0):
    """Random inputs, and last a result that is all NaN. They start `offset` numbers into their memory."""
    real, complex_ = (xp.float64, xp.complex128) if double else (xp.float32, xp.complex64)
    for index, shape in enumerate(shapes, 1):
        count = math.prod(shape) * (1 + is_complex) + offset
        memory = xp.rand(count, dtype=real, device="cuda") if GPU else fields.noise((count,), real, index)
        if index == len(shapes):
            memory[:] = math.nan
        yield memory[offset:].view(complex_ if is_complex else real).reshape(shape)


def described(array):
    if not GPU:
        return api.tensor(array)
    wide = array.dtype in (xp.float64, xp.complex128)
    shape = tuple(array.shape)
    return api.Tensor(array.data_ptr(), wide, array.is_complex(), 1, array.ndim, shape, api.STRIDED, array.stride())


@functools.cache
def cublas_library():
    library, handle = c.CDLL(f"libcublas.so.{xp.version.cuda.split('.')[0]}"), c.c_void_p()
    assert library.cublasCreate_v2(c.byref(handle)) == 0
    return library, handle


def cublas(name, *arguments):
    library, handle = cublas_library()
    arguments = [c.c_void_p(value.data_ptr()) if xp.is_tensor(value) else value for value in arguments]
    assert getattr(library, "cublas" + name)(handle, *arguments) == 0


def trial(double, name, arguments, formula, peer=None, blas=None, check=None):
    """Whorl's function with its arguments, and a formula of the inputs that gives the result.

    Unless another is given, the peer is the formula, writing into the result."""
    *inputs, out = tensors = [value for value in arguments if hasattr(value, "nbytes")]
    arguments = [described(value) if hasattr(value, "nbytes") else value for value in arguments]
    arguments = [c.byref(value) if isinstance(value, c.Structure) else value for value in arguments]
    function, size = getattr(capi.lib, "whorl_" + name), sum(value.nbytes for value in tensors)
    traffic = limits.Traffic(filled=size) if size < 1.01 * out.nbytes else limits.Traffic(size)

    def others():
        if max(value.nbytes for value in tensors) <= 2**31:
            yield "PyTorch" if GPU else "NumPy", peer or (lambda: formula(*inputs, out=out))
        if GPU and blas and not double:
            yield "cuBLAS", blas

    return Trial(
        lambda: context.check(function(context, *arguments)),
        lambda: (check() if check else checks.formula(xp, formula, out, inputs, double), traffic),
        peers=others,
        wait=peers.wait,
    )


def repeat(_, double, width):
    ones, row, out = arrays(double, (FLOATS // width,), (1, width), (FLOATS // width, width))
    return trial(
        double,
        "broadcast",
        (api.OPERATIONS.index("repeat"), None, row, out),
        lambda row: row,
        lambda: out.__setitem__(..., row),
        lambda: cublas("Sger_v2", width, len(out), ONE, row, 1, ones, 1, out, width),
    )


def add(_, double, shape, varying, transposed=False, offset=0):
    operand = [n if axis in varying else 1 for axis, n in enumerate(shape)]
    operands = [array.T if transposed else array for array in arrays(double, shape, operand, shape, offset=offset)]
    return trial(double, "broadcast", (0, *operands), xp.add)


def reduce(_, double, shape, axes, reduction="mean", on_grid=False):
    a, out = arrays(double, shape, [1 if axis in axes else n for axis, n in enumerate(shape)])
    function = {"mean": xp.mean, "maximum": xp.amax, "variance": xp.var}[reduction]
    settings = {"correction": 0} if GPU and reduction == "variance" else {}
    number = api.REDUCTIONS.index(reduction)

    def formula(a, **out):
        return function(a, axes, keepdims=True, **settings, **out)

    if on_grid:
        grid = capi.GridSpec(tuple(shape[2::-1]), spacing=(1, 1, 1))
        return trial(double, "grid_reduce", (grid, api.GridReduction(number), a, out), formula)
    return trial(double, "reduce", (number, a, None, out), formula)


def dot(_, double, count):
    formula = xp.linalg.vecdot if GPU else functools.partial(np.einsum, "pi,pi->p")
    return trial(double, "dot_product", (0, *arrays(double, (count, 3), (count, 3), (count,))), formula)


def cross(_, double, count):
    a, b, out = arrays(double, *[(count, 3)] * 3)
    formula = xp.linalg.cross if GPU else np.cross
    return trial(double, "cross_product", (a, b, out), formula, lambda: formula(a, b))


def norm(_, double, count):
    a, out = arrays(double, (count, 3), (count,))
    formula = functools.partial(xp.linalg.norm, axis=1)
    return trial(double, "vector_norm", (a, out), formula, lambda: formula(a))


def matrix_vector(_, double, count, n=3, is_complex=False, columns_first=False, offset=0):
    a, x, y = arrays(double, (count, n, n), (count, n), (count, n), is_complex=is_complex, offset=offset)
    a, formula = a.swapaxes(1, 2) if columns_first else a, functools.partial(xp.einsum, "pij,pj->pi")

    def gemv():
        matrix, vector = c.c_int64(n * n), c.c_int64(n)
        name = "SC"[is_complex] + "gemvStridedBatched"
        cublas(name, not columns_first, n, n, ONE, a, n, matrix, x, 1, vector, ZERO, y, 1, vector, count)

    peer = (lambda: formula(a, x)) if GPU else None
    return trial(double, "matrix_vector", (0, a, x, y), formula, peer, gemv if count <= 2**25 else None)


def shared_matrix(_, double, count, n):
    operands = arrays(double, (n, n), (count, n), (count, n))
    return trial(double, "matrix_vector", (0, *operands), lambda a, x, **out: xp.matmul(x, a.T, **out))


def matrix_matrix(_, double, count, n=3, is_complex=False):
    return trial(double, "matrix_matrix", (0, *arrays(double, *[(count, n, n)] * 3, is_complex=is_complex)), xp.matmul)


def solve(_, double, count, n=3, is_complex=False, columns=()):
    a, b, x = arrays(double, (count, n, n), *[(count, n, *columns)] * 2, is_complex=is_complex)
    solver, as_matrix = xp.linalg.solve_ex if GPU else np.linalg.solve, (count, n, -1)

    def check():
        found, matrix, right = checks.samples(xp, x.reshape(as_matrix), a, b.reshape(as_matrix))
        error = abs(matrix @ found - right).sum((1, 2)) / (abs(matrix) @ abs(found)).sum((1, 2))
        return {"backward error": (error.max(), checks.rounding(double))}

    name = "solve_matrix" if columns else "solve_vector"
    return trial(double, name, (0, a, b, x, None), None, lambda: solver(a, b.reshape(as_matrix)), check=check)


def on_grids():
    for box, double in fields.standard():
        grid, vectors, batch = box.with_flow(""), (*box.shape, 3), {"count": box.points}
        for work, make, settings in [
            ("broadcast, add a profile to vectors", add, {"shape": vectors, "varying": (1, 3)}),
            ("reduce, plane mean of vectors", reduce, {"shape": vectors, "axes": (0, 2)}),
            ("grid_reduce, plane mean of vectors", reduce, {"shape": vectors, "axes": (0, 2), "on_grid": True}),
            ("dot_product", dot, batch),
            ("cross_product", cross, batch),
            ("vector_norm", norm, batch),
            ("matrix_vector, 3", matrix_vector, batch),
            ("matrix_matrix, 3", matrix_matrix, batch),
            ("solve_vector, 3", solve, batch),
            ("solve_matrix, 3", solve, batch | {"columns": (3,)}),
        ]:
            yield case(f"whorl_{work}", make, grid, double, **settings)


def filling(*inner, floats=FLOATS):
    """The largest shape that ends so."""
    return floats // math.prod(inner), *inner


def broadcasts_and_reductions():
    """Yields the work, the input's description, its maker and its settings."""
    for width in 512, 3, 1031:
        yield "broadcast, repeat", f"a row of {width}", repeat, {"width": width}
        yield "broadcast, add", f"a row of {width}", add, {"shape": filling(width), "varying": (1,)}
        yield "broadcast, add", f"a column to rows of {width}", add, {"shape": filling(width), "varying": (0,)}
    for label, width, layout in ("column-major", 512, {"transposed": True}), ("unaligned", 1031, {"offset": 1}):
        yield "broadcast, add", f"a row of {width}, {label}", add, {"shape": filling(width), "varying": (1,), **layout}
    for name, varying in ("x", (2, 3)), ("y", (1, 3)), ("z", (0, 3)), ("x z", (0, 2, 3)):
        yield "broadcast, add", f"vectors along {name}", add, {"shape": filling(301, 299, 3), "varying": varying}
    shapes = {
        "scalars": (512, 512),
        "odd scalars": (1001, 333),
        "vectors": (301, 299, 3),
        "narrow vectors": (257, 193, 3),
    }
    for label, plane in shapes.items():
        for name in "x", "y", "z", "x y", "x z", "y z", "x y z":
            axes = tuple(sorted("zyx".index(axis) for axis in name.split()))
            yield "reduce, mean", f"{label} over {name}", reduce, {"shape": filling(*plane), "axes": axes}
    for width in 1031, 128, 100, 64, 3:
        yield "reduce, mean", f"each row of {width}", reduce, {"shape": filling(width), "axes": (1,)}
    for reduction in "variance", "maximum":
        settings = {"shape": filling(512, 512), "axes": (0, 2), "reduction": reduction}
        yield f"reduce, {reduction}", "scalars over x z", reduce, settings


def algebra():
    for name, make in ("dot_product", dot), ("cross_product", cross), ("vector_norm", norm):
        yield name, "3-vectors", make, {"count": FLOATS // 4}
    for is_complex, kind in enumerate(["real", "complex"]):

        def sized(n, share=1, is_complex=is_complex, **more):
            return {"count": FLOATS // (share * n * n * (1 + is_complex)), "n": n, "is_complex": is_complex, **more}

        for n in 3, 4, 5, 7, 8, 12, 16, 24, 32:
            yield "matrix_vector", f"{kind} {n}", matrix_vector, sized(n)
        for n in 4, 7, 16:
            yield "matrix_vector", f"{kind} {n}, column-major", matrix_vector, sized(n, columns_first=True)
        yield "matrix_vector", f"{kind} 16, unaligned", matrix_vector, sized(16, offset=2)
        for n in 3, 4, 7, 8, 16, 24, 32:
            yield "matrix_matrix", f"{kind} {n}", matrix_matrix, sized(n, 2)
        for n in 3, 4, 7, 8, 16, 32:
            yield "solve_vector", f"{kind} {n}", solve, sized(n, 4)
    for n in 3, 16:
        yield "matrix_vector", f"one real {n} for all", shared_matrix, {"count": FLOATS // n, "n": n}


def cases():
    yield from on_grids()
    for work, label, make, settings in *broadcasts_and_reductions(), *algebra():
        yield case(f"whorl_{work}", make, fields.Named(f"large, {label}"), **settings)


trials.run(cases())
