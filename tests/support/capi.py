"""The C interface through ctypes: contexts, grids and flows. Arrays are indexed [z, y, x, component]."""

import ctypes as c
import weakref

import harness
import numpy as np

lib = c.CDLL(str(harness.BUILD / "lib" / "libwhorl.so"))
lib.whorl_message.restype = lib.whorl_context_device_name.restype = c.c_char_p
lib.whorl_context_take_peak_memory.restype = lib.whorl_context_free_memory.restype = c.c_size_t
lib.whorl_context_stream.restype = c.c_void_p

TYPES = ["float32", "float64", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
OPEN, PERIODIC, REPEATED = range(3)


class WhorlError(Exception):
    pass


class Array(c.Structure):
    _fields_ = [("data", c.c_void_p), ("type", c.c_int), ("components", c.c_int), ("location", c.c_int)]


class Piece(c.Structure):
    _fields_ = [("first", c.c_int64 * 3), ("count", c.c_int64 * 3), ("ghosts", c.c_int64 * 6)]


class GridSpec(c.Structure):
    _fields_ = [
        ("points", c.c_int64 * 3),
        ("centering", c.c_int),
        ("wrap", c.c_int * 3),
        ("origin", c.c_double * 3),
        ("spacing", c.c_double * 3),
        ("axes", c.c_double * 9),
        ("coordinates", c.c_void_p * 3),
        ("positions", Array),
        ("team", c.c_void_p),
        ("piece", Piece),
    ]


class Mask(c.Structure):
    _fields_ = [("array", Array), ("centering", c.c_int), ("hidden_bits", c.c_uint)]


class FlowSpec(c.Structure):
    _fields_ = [("parts", Array * 3), ("masks", Mask * 4), ("precision", c.c_int), ("keep_gaps", c.c_bool)]


def view(values, components):
    """A whorl_array over a contiguous NumPy array, which must outlive the call."""
    assert values.flags.c_contiguous
    return Array(values.ctypes.data, TYPES.index(values.dtype.name), components, 0)


class Handle:
    """An object of the C interface, destroyed after those made from it."""

    def __init__(self, parent, destroy):
        pointer = c.c_void_p()
        self.parent, self._as_parameter_ = parent, pointer
        self.context = parent and (parent.context or parent)
        weakref.finalize(self, lambda _: destroy(pointer), parent)  # keeps the parent, in a garbage cycle too

    def check(self, status):
        if status:
            raise WhorlError(lib.whorl_message(self.context or self).decode())


class Context(Handle):
    def __init__(self, device=harness.DEVICE):
        super().__init__(None, lib.whorl_context_destroy)
        self.check(lib.whorl_context_create(["Auto", "GPU", "CPU"].index(device), 0, c.byref(self._as_parameter_)))
        self.name = lib.whorl_context_device_name(self).decode()


class DeviceArray(Handle):
    """A copy of a contiguous NumPy array in the memory of the context's device."""

    def __init__(self, context, values):
        super().__init__(context, lambda pointer: lib.whorl_device_free(context, pointer))
        self.shape, self.dtype, self.size = values.shape, values.dtype, c.c_size_t(values.nbytes)
        self.check(lib.whorl_device_allocate(context, self.size, c.byref(self._as_parameter_)))
        self.check(lib.whorl_device_upload(context, self, c.c_void_p(values.ctypes.data), self.size))
        self.address = self._as_parameter_.value

    def get(self):
        values = np.empty(self.shape, self.dtype)
        self.check(lib.whorl_device_download(self.context, c.c_void_p(values.ctypes.data), self, self.size))
        return values


class Grid(Handle):
    """`points` counts along x, y and z. `shared` is a team with this rank's piece."""

    def __init__(
        self, context, points, spacing=1.0, coordinates=None, positions=None, wrap=(0, 0, 0), cells=False, shared=None
    ):
        super().__init__(context, lib.whorl_grid_destroy)
        self.cells = cells
        spec = GridSpec(tuple(points), int(cells), tuple(wrap), spacing=tuple(np.broadcast_to(spacing, 3)))
        if shared:
            spec.team, spec.piece = shared
        if coordinates is not None:
            coordinates = [np.ascontiguousarray(axis, float) for axis in coordinates]
            spec.coordinates[:] = [axis.ctypes.data for axis in coordinates]
        if positions is not None:
            positions = np.ascontiguousarray(positions)
            spec.positions = view(positions, 3)
        self.check(lib.whorl_grid_create(context, c.byref(spec), c.byref(self._as_parameter_)))


class Flow(Handle):
    def __init__(self, grid, velocity, mask=None, double=False, keep_gaps=False):
        super().__init__(grid, lib.whorl_flow_destroy)
        velocity = np.ascontiguousarray(velocity)
        self.shape, self.double = velocity.shape[:-1], double
        spec = FlowSpec(precision=int(double), keep_gaps=keep_gaps)
        spec.parts[0] = view(velocity, velocity.shape[-1])
        if mask is not None:
            mask = np.ascontiguousarray(mask, np.uint8)
            spec.masks[0] = Mask(view(mask, 1), int(grid.cells), 0)
        self.check(lib.whorl_flow_create(grid, c.byref(spec), c.byref(self._as_parameter_)))


def has_gpu():
    return Context("Auto").name.startswith("GPU")
