"""The array operations of the C interface, on NumPy arrays of any layout."""

import ctypes as c

import capi
import numpy as np
from capi import lib

OPERATIONS = ["add", "subtract", "multiply", "divide", "minimum", "maximum", "power", "repeat"]
REDUCTIONS = ["mean", "sum", "minimum", "maximum", "rms", "variance"]
WEIGHTINGS = ["automatic", "cell size", "equal"]
TRANSPOSE_A, CONJUGATE_A, ADJOINT_A, SYMMETRIC_A, SYMMETRIC_B = 1, 2, 3, 4, 8
ROW_MAJOR, COLUMN_MAJOR, STRIDED = range(3)


class Tensor(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("type", c.c_int),
        ("is_complex", c.c_bool),
        ("location", c.c_int),
        ("rank", c.c_int),
        ("shape", c.c_int64 * 4),
        ("order", c.c_int),
        ("strides", c.c_int64 * 4),
    ]


class Weights(c.Structure):
    _fields_ = [("along", c.c_void_p * 4), ("each", Tensor)]


class GridReduction(c.Structure):
    _fields_ = [("reduction", c.c_int), ("weighting", c.c_int), ("masks", capi.Mask * 4)]


def tensor(values):
    """A whorl_tensor over a NumPy array, which must outlive the call."""
    if values is None or isinstance(values, Tensor):
        return values
    number = capi.TYPES.index(np.empty(0, values.dtype).real.dtype.name)
    strides = tuple(stride // values.itemsize for stride in values.strides)
    return Tensor(values.ctypes.data, number, values.dtype.kind == "c", 0, values.ndim, values.shape, STRIDED, strides)


def call(context, name, *arguments):
    """Calls whorl_NAME. Arrays are passed as tensors, and structures by their address."""
    arguments = [tensor(value) if isinstance(value, np.ndarray) else value for value in arguments]
    arguments = [c.byref(value) if isinstance(value, c.Structure) else value for value in arguments]
    context.check(getattr(lib, "whorl_" + name)(context, *arguments))


def broadcast(context, operation, a, b, result):
    call(context, "broadcast", OPERATIONS.index(operation), a, b, result)


def reduce(context, reduction, a, result, along=(), each=None):
    weights = Weights(tuple(None if table is None else table.ctypes.data for table in along))
    if each is not None:
        weights.each = tensor(each)
    call(context, "reduce", REDUCTIONS.index(reduction), a, weights, result)


def solve(context, name, flags, a, b, x):
    """Returns the number of singular matrices."""
    singular = c.c_int64(-1)
    call(context, name, flags, a, b, x, c.byref(singular))
    return singular.value


class Mirror:
    """Copies the memory under NumPy views to the context's device, so that they keep their offsets, strides and
    overlaps there. Leaving the `with` block copies it back."""

    def __init__(self, context, on_device=True):
        self.context, self.on_device, self.buffers = context, on_device, {}

    def __call__(self, values):
        if values is None or not self.on_device:
            return values
        owner = values
        while isinstance(owner.base, np.ndarray):
            owner = owner.base
        start, size = c.c_void_p(owner.ctypes.data), c.c_size_t(owner.nbytes)
        if start.value not in self.buffers:
            buffer = c.c_void_p()
            call(self.context, "device_allocate", size, c.byref(buffer))
            call(self.context, "device_upload", buffer, start, size)
            self.buffers[start.value] = buffer, start, size, owner
        moved = tensor(values)
        moved.data, moved.location = self.buffers[start.value][0].value + moved.data - start.value, 1
        return moved

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for buffer, start, size, _ in self.buffers.values():
            call(self.context, "device_download", start, buffer, size)
            lib.whorl_device_free(self.context, buffer)
