"""Clebsch maps through the C interface, and their energy in NumPy. Arrays are indexed [z, y, x, component]."""

import ctypes as c

import capi
import filaments
import flows
import numpy as np

PUBLISHED_STRENGTH = 0.1 * np.pi


class Options(c.Structure):
    _fields_ = [
        *[(name, c.c_double) for name in ("strength", "strength_scale", "smoothness")],
        *[(name, c.c_int) for name in ("refinement", "most_iterations")],
        ("seed", c.c_uint32),
    ]


class Summary(c.Structure):
    _fields_ = [
        *[(name, c.c_double) for name in ("strength", "relative_error", "least_overlap")],
        ("energy", c.POINTER(c.c_double)),
        ("energy_count", c.c_int),
        ("refinement", c.c_int * 3),
        ("iterations", c.c_int),
        ("converged", c.c_bool),
    ]


class Lines(c.Structure):
    _fields_ = [("lines", filaments.Lines), ("spin", c.POINTER(c.c_double))]


FIELDS = {"spinor": 4, "spin": 3, "tube_level": 1, "fit_velocity": 3, "gradient": 4}
RESULTS = "spinor", "spin", "tube_level", "fit_velocity"  # those that the filter gives
capi.lib.whorl_clebsch_defaults.restype = Options
capi.lib.whorl_clebsch_summarise.restype = Summary
SMOOTHNESS = capi.lib.whorl_clebsch_defaults().smoothness


class Map(capi.Handle):
    def __init__(self, flow, strength=0.0, **settings):
        super().__init__(flow, capi.lib.whorl_clebsch_destroy)
        options = capi.lib.whorl_clebsch_defaults()
        for name, value in {"strength": strength, **settings}.items():
            assert hasattr(options, name), name
            setattr(options, name, value)
        self.check(capi.lib.whorl_clebsch_create(flow, c.byref(options), c.byref(self._as_parameter_)))
        summary = capi.lib.whorl_clebsch_summarise(self)
        for name in ("strength", "relative_error", "least_overlap", "iterations", "converged"):
            setattr(self, name, getattr(summary, name))
        self.energy, self.refinement = np.array(summary.energy[: summary.energy_count]), list(summary.refinement)

    def export(self, names, out=None):
        """The fields of these names, which go to `out` if that is given."""
        real = float if self.parent.double else np.float32
        out = out or [np.full((*self.parent.shape, FIELDS[name]), np.nan, real) for name in names]
        addresses = {name: values.ctypes.data for name, values in zip(names, out, strict=True)}
        self.check(capi.lib.whorl_clebsch_export(self, (c.c_void_p * len(FIELDS))(*map(addresses.get, FIELDS))))
        return out

    def field(self, name):
        (values,) = self.export([name])
        return values[..., 0] if FIELDS[name] == 1 else values

    def trace(self, count):
        result = Lines()
        self.check(capi.lib.whorl_clebsch_trace(self, count, c.byref(result)))
        found = filaments.copy_lines(result.lines)
        found.spin = np.ctypeslib.as_array(result.spin, (result.lines.line_count, 3)).copy()
        capi.lib.whorl_clebsch_lines_free(c.byref(result))
        return found


def published(n=50):
    """The paper's flow of vorticity (x, y, -2z) in a cube of side 3, and the coordinates along each axis."""
    axis = np.linspace(-1.5, 1.5, n)
    x, y, z = np.moveaxis(flows.grid_points(axis, axis, axis), -1, 0)
    return np.stack([y * z, -x * z, 0 * x], axis=-1), [axis] * 3


def edges(velocity, coordinates, strength):
    """For each axis of a rectilinear grid: its edges' lower and upper nodes, their angles and their weights."""
    widths = [np.convolve(np.abs(np.diff(x)), [0.5, 0.5]) for x in coordinates]
    for axis, x in enumerate(coordinates):
        low, high = ((slice(None),) * (2 - axis) + (part,) for part in (slice(None, -1), slice(1, None)))
        step = np.diff(x).reshape((-1,) + (1,) * axis)
        angle = np.pi / strength * (velocity[low][..., axis] + velocity[high][..., axis]) * step
        factors = [1 / np.abs(np.diff(x)) if other == axis else widths[other] for other in range(3)]
        yield low, high, angle, np.einsum("i,j,k->kji", *factors)


def measure(spinor, velocity, coordinates, strength, smoothness=SMOOTHNESS):
    """The energy with its barrier, the relative error and the least overlap."""
    psi = np.ascontiguousarray(spinor, float).view(complex)
    psi = psi / np.linalg.norm(psi, axis=-1, keepdims=True)
    energy, misfit, flow, least = 0, 0, 0, 1
    for low, high, angle, weight in edges(velocity, coordinates, strength):
        overlap = np.exp(-1j * angle) * (psi[low].conj() * psi[high]).sum(-1)
        m, alpha = np.abs(overlap), np.angle(overlap)
        published_terms = (1 + m) * (1 - np.cos(alpha)) + smoothness**2 * (1 - m) * (1 + np.cos(alpha))
        energy += (weight * (published_terms + 2 * np.maximum(0.75 - m, 0) ** 2)).sum()
        misfit, flow, least = misfit + (weight * alpha**2).sum(), flow + (weight * angle**2).sum(), min(least, m.min())
    return energy, np.sqrt(misfit / flow), least


def vorticity(velocity, coordinates):
    def derivative(component, axis):
        return np.gradient(velocity[..., component], coordinates[axis], axis=2 - axis, edge_order=2)

    return np.stack([derivative(c - 1, (c + 1) % 3) - derivative(c - 2, (c + 2) % 3) for c in range(3)], axis=-1)


def degrees_off(lines, velocity, coordinates):
    """The angle between each segment of the lines and the vorticity there."""
    from scipy.interpolate import RegularGridInterpolator

    points = np.concatenate([(line[1:] + line[:-1]) / 2 for line in lines])
    steps = np.concatenate([np.diff(line, axis=0) for line in lines])
    sample = RegularGridInterpolator(
        coordinates[::-1], vorticity(velocity, coordinates), bounds_error=False, fill_value=None
    )
    omega = sample(points[:, ::-1])
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(steps, omega), axis=1), (steps * omega).sum(1)))
