"""The operator and its solvers through ctypes. Fields are complex arrays indexed [z, y, x]."""

import ctypes as c

import numpy as np
from capi import Array, DeviceArray, Handle, lib, view

STENCIL, CSR, CSR_64 = range(3)


class Terms(c.Structure):
    _fields_ = [("strength", c.c_double), ("boundary", c.c_int), ("potential", Array)]


class Field(c.Structure):
    _fields_ = [("values", Array), ("imaginary", Array)]


class Buffer(c.Structure):
    _fields_ = [("data", c.c_void_p), ("location", c.c_int)]


class Csr(c.Structure):
    _fields_ = [
        ("rows", c.c_int64),
        ("entries", c.c_int64),
        ("nodes", c.c_int64 * 3),
        ("index_type", c.c_int),
        ("value_type", c.c_int),
        *((name, c.c_void_p) for name in ("offsets", "columns", "values", "mass", "slots", "stream")),
    ]


class Convergence(c.Structure):
    _fields_ = [("iterations", c.c_int), ("converged", c.c_bool), ("residual", c.c_double)]


LIMITS = [("tolerance", c.c_double), ("max_iterations", c.c_int), ("warm_start", c.c_bool)]


class SolveOptions(c.Structure):
    _fields_ = [("shift", c.c_double), *LIMITS, ("assume_definite", c.c_bool)]


class EigenOptions(c.Structure):
    _fields_ = [("count", c.c_int), *LIMITS, ("preconditioner", c.c_int), ("seed", c.c_uint32)]


class Spectrum(c.Structure):
    _fields_ = [("eigenvalues", c.c_double * 32), ("residuals", c.c_double * 32), ("convergence", Convergence)]


class MinimiseOptions(c.Structure):
    _fields_ = [("coherence_length", c.c_double), *LIMITS, ("seed", c.c_uint32)]


class Minimum(c.Structure):
    _fields_ = [("coherence_length", c.c_double), ("energies", c.POINTER(c.c_double)), ("convergence", Convergence)]


def field_of(values):
    """A whorl_field over a contiguous complex array, which must outlive the call."""
    if isinstance(values, DeviceArray):
        return Field(Array(values.address, int(values.dtype == np.complex128), 2, 1))
    return Field(view(values.view(values.real.dtype), 2))


def buffer_of(values):
    return Buffer(values.address, 1) if isinstance(values, DeviceArray) else Buffer(values.ctypes.data, 0)


def contiguous(values):
    return values if isinstance(values, DeviceArray) else np.ascontiguousarray(values)


class Operator(Handle):
    """Results go to `out` where that is given. It, and a field, may be a DeviceArray."""

    def __init__(self, grid, double=False, storage=STENCIL):
        super().__init__(grid, lib.whorl_operator_destroy)
        self.complex, self.real = (np.complex128, np.float64) if double else (np.complex64, np.float32)
        self.check(lib.whorl_operator_create(grid, int(double), storage, c.byref(self._as_parameter_)))

    def refill(self, flow, strength=2 * np.pi, zero=False, potential=None):
        terms = Terms(strength, int(zero))
        if potential is not None:
            potential = np.ascontiguousarray(potential)
            terms.potential = view(potential, 1)
        self.shape = flow.shape
        self.check(lib.whorl_operator_refill(self, flow, c.byref(terms)))
        return self

    def apply(self, field, shift=0.0, out=None):
        field, result = contiguous(field), out or np.full(field.shape, np.nan, self.complex)
        self.check(lib.whorl_operator_apply(self, c.c_double(shift), c.byref(field_of(field)), buffer_of(result)))
        return result

    def buffer(self, start, *shape):
        return np.full((*shape, *self.shape), np.nan if start is None else start, self.complex)

    def solve(self, field, shift=0.0, start=None, out=None, **options):
        """Each solver leaves its report in `convergence`."""
        field, result, self.convergence = contiguous(field), out or self.buffer(start), Convergence()
        options = SolveOptions(shift, warm_start=start is not None, **options)
        arguments = c.byref(field_of(field)), buffer_of(result), c.byref(self.convergence)
        self.check(lib.whorl_operator_solve(self, c.byref(options), *arguments))
        return result

    def eigenmodes(self, count=1, start=None, out=None, **options):
        """The eigenvalues and the modes."""
        modes, spectrum = out or self.buffer(start, count), Spectrum()
        options = EigenOptions(count, warm_start=start is not None, **options)
        buffers = (Buffer * count)(*map(buffer_of, modes))
        self.check(lib.whorl_operator_eigenmodes(self, c.byref(options), buffers, c.byref(spectrum)))
        self.convergence = spectrum.convergence
        return np.array(spectrum.eigenvalues[:count]), modes

    def minimise(self, coherence_length=0.0, start=None, out=None, **options):
        """Psi and the energies."""
        psi, minimum = out or self.buffer(start), Minimum()
        options = MinimiseOptions(coherence_length, warm_start=start is not None, **options)
        self.check(lib.whorl_operator_minimise(self, c.byref(options), buffer_of(psi), c.byref(minimum)))
        self.convergence = minimum.convergence
        energies = np.array(minimum.energies[: self.convergence.iterations + 1])
        c.CDLL(None).free(minimum.energies)
        return psi, energies

    def layout(self):
        csr = Csr()
        self.check(lib.whorl_operator_csr(self, c.byref(csr)))
        return csr

    def arrays(self):
        """Host copies of the CSR arrays, by name."""
        csr = self.layout()
        index = np.int64 if csr.index_type == 8 else np.int32
        arrays = {
            "offsets": np.empty(csr.rows + 1, index),
            "columns": np.empty(csr.entries, index),
            "values": np.empty(csr.entries, self.complex),
            "mass": np.empty(csr.rows, self.real),
            "slots": np.empty((csr.rows, 8), np.int8),
        }
        for name, array in arrays.items():
            host, device = c.c_void_p(array.ctypes.data), c.c_void_p(getattr(csr, name))
            self.check(lib.whorl_device_download(self.context, host, device, c.c_size_t(array.nbytes)))
        return arrays

    def write_values(self, values):
        values = np.ascontiguousarray(values, self.complex)
        host, device = c.c_void_p(values.ctypes.data), c.c_void_p(self.layout().values)
        self.check(lib.whorl_device_upload(self.context, device, host, c.c_size_t(values.nbytes)))
        lib.whorl_operator_values_changed(self)

    def export(self, matrix_path, mass_path):
        self.check(lib.whorl_operator_export(self, bytes(matrix_path), bytes(mass_path)))
