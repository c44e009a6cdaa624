"""Filaments through the C interface, and independent measures of them."""

import ctypes as c
from types import SimpleNamespace

import capi
import capi_operator
import numpy as np


class Lines(c.Structure):
    _fields_ = [
        *[(name, c.c_int64) for name in ("point_count", "line_count", "filament_count")],
        *[(name, c.POINTER(c.c_double)) for name in ("points", "grid_points", "swirl")],
        *[(name, c.POINTER(c.c_int64)) for name in ("offsets", "filament_id")],
        *[(name, c.POINTER(c.c_double)) for name in ("circulation", "length")],
        ("closed", c.POINTER(c.c_uint8)),
    ]


class Options(c.Structure):
    _fields_ = [
        ("strength", c.c_double),
        ("strength_scale", c.c_double),
        ("method", c.c_int),
        ("refinement", c.c_int),
        ("seed", c.c_uint32),
        ("psi", c.c_void_p),
    ]


class Result(c.Structure):
    _fields_ = [
        ("lines", Lines),
        ("strength", c.c_double),
        ("circulation_error", c.c_double),
        ("refinement", c.c_int * 3),
        ("iterations", c.c_int),
        ("converged", c.c_bool),
        ("unresolved", c.c_double),
    ]


class ZeroLineSpec(c.Structure):
    _fields_ = [
        ("field", capi_operator.Field),
        ("masks", capi.Mask * 4),
        ("precision", c.c_int),
        ("gauge", c.c_void_p),
        ("strength", c.c_double),
    ]


def copy_lines(found):
    """The arrays of a whorl_lines."""

    def copy(pointer, *shape):
        return np.ctypeslib.as_array(pointer, shape).copy()

    offsets = copy(found.offsets, found.line_count + 1)
    return SimpleNamespace(
        lines=np.split(copy(found.points, found.point_count, 3), offsets[1:])[:-1],
        swirl=copy(found.swirl, found.point_count) if found.swirl else None,
        **{
            name: copy(getattr(found, name), found.line_count)
            for name in ("filament_id", "circulation", "length", "closed")
        },
    )


def extract(flow, strength=0.0, **options):
    result = Result()
    flow.check(capi.lib.whorl_filaments_extract(flow, c.byref(Options(strength, 1.0, **options)), c.byref(result)))
    summary = SimpleNamespace(
        **vars(copy_lines(result.lines)),
        **{name: getattr(result, name) for name in ("strength", "circulation_error", "iterations", "converged")},
        refinement=list(result.refinement),
    )
    capi.lib.whorl_lines_free(c.byref(result.lines))
    return summary


def in_unit_box(context, velocity, strength=0.0, wrap=(0, 0, 0), mask=None, double=False, **options):
    """The filaments of a field on points of spacing 1/n."""
    grid = capi.Grid(context, velocity.shape[2::-1], 1 / max(velocity.shape[:3]), wrap=wrap)
    return extract(capi.Flow(grid, velocity, mask, double), strength, **options)


def compare(lines, curves):
    """The mean distance from the lines to the closed curves, and the mean cosine between their directions."""
    points = np.concatenate([(line[1:] + line[:-1]) / 2 for line in lines])
    steps = np.concatenate([np.diff(line, axis=0) for line in lines])
    known = np.concatenate(curves)
    tangents = np.concatenate([np.roll(curve, -1, 0) - np.roll(curve, 1, 0) for curve in curves])
    nearest = np.linalg.norm(points[:, None] - known, axis=2).argmin(1)
    tangents = tangents[nearest] / np.linalg.norm(tangents[nearest], axis=1)[:, None]
    distance = np.linalg.norm(np.cross(points - known[nearest], tangents), axis=1)
    lengths = np.linalg.norm(steps, axis=1)
    return np.average(distance, weights=lengths), (steps * tangents).sum() / lengths.sum()


def crossings(lines, axis, level):
    """Where the lines cross a plane, and with which sign."""
    start, end = np.concatenate([line[:-1] for line in lines]), np.concatenate([line[1:] for line in lines])
    sign = (end[:, axis] > level).astype(int) - (start[:, axis] > level)
    start, end, sign = start[sign != 0], end[sign != 0], sign[sign != 0]
    return start + (end - start) * ((level - start[:, axis]) / (end[:, axis] - start[:, axis]))[:, None], sign


def loops(lines, velocity, coordinates, planes=12, each=16, seed=0):
    """The circulation round random rectangles of half the grid, and the signed count of lines through each."""
    random = np.random.default_rng(seed)
    u, n = velocity.transpose(2, 1, 0, 3), [len(axis) for axis in coordinates]
    circulations, counts = [], []
    for axis in range(3):
        p, q = (axis + 1) % 3, (axis + 2) % 3
        x, y = coordinates[p], coordinates[q]
        for plane in random.integers(1, n[axis] - 1, planes):
            points, sign = crossings(lines, axis, coordinates[axis][plane])
            layer = u.transpose(axis, p, q, 3)[plane].astype(float)
            for i, j in zip(random.integers(0, n[p] // 2, each), random.integers(0, n[q] // 2, each), strict=True):
                a, b = slice(i, i + n[p] // 2 + 1), slice(j, j + n[q] // 2 + 1)
                along_p = layer[a, j, p] - layer[a, b.stop - 1, p]
                along_q = layer[a.stop - 1, b, q] - layer[i, b, q]
                circulations.append(trapezoid(along_p, x[a]) + trapezoid(along_q, y[b]))
                inside = (
                    (points[:, p] > x[i])
                    & (points[:, p] < x[a][-1])
                    & (points[:, q] > y[j])
                    & (points[:, q] < y[b][-1])
                )
                counts.append(sign[inside].sum())
    return np.array(circulations), np.array(counts)


def trapezoid(values, x):
    return ((values[1:] + values[:-1]) * np.diff(x)).sum() / 2


def loop_statistics(lines, velocity, strength, **options):
    """The rms loop error in strengths, and the slope of count on circulation, for a field in the unit box."""
    circulation, count = loops(
        lines, velocity, [np.arange(n) / max(velocity.shape[:3]) for n in velocity.shape[2::-1]], **options
    )
    circulation = circulation / strength
    return np.sqrt(np.mean((count - circulation) ** 2)), np.polyfit(circulation, count, 1)[0]
