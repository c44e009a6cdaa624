"""Independent checks of results, in double precision. Each returns errors and their bounds, by name.

Those of large arrays look at samples that hold both ends, so that a check costs less than a run."""

import math

import clebsch
import fields
import filaments
import numpy as np


def rounding(double):
    return 1e-12 if double else 1e-5


def relative(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def samples(xp, result, *inputs, axis=None):
    """The same few slices of a result and its inputs, widened. `xp` is NumPy or PyTorch."""
    axis = next((axis for axis, n in enumerate(result.shape) if n > 1), 0) if axis is None else axis
    extent = result.shape[axis]
    count = np.clip(2**20 * extent // max(math.prod(array.shape) for array in (result, *inputs)), 3, 4096)
    at = (slice(None),) * axis + (np.unique(np.linspace(0, extent - 1, count).astype(int)).tolist(),)
    parts = [
        array[at] if extent > 1 and array.shape[axis : axis + 1] == (extent,) else array for array in (result, *inputs)
    ]
    return [xp.asarray(part, dtype=xp.promote_types(part.dtype, xp.float64)) for part in parts]


def formula(xp, function, result, inputs, double, axis=None):
    found, *given = samples(xp, result, *inputs, axis=axis)
    expected = function(*given)
    return {"error": (abs(found - expected).max() / abs(expected).max(), rounding(double))}


def blocks(box, field=None, focus=np.argmax, side=24):
    """Parts of the grid: two opposite corners, four more, and one round the field's peak, or its other `focus`."""
    last = np.maximum(np.array(box.shape) - side, 0)
    corners = [0 * last, last, *np.random.default_rng(0).integers(0, last + 1, (4, 3))]
    if field is not None:
        coarse = abs(field[::4, ::4, ::4])
        corners.append(np.clip(4 * np.array(np.unravel_index(focus(coarse), coarse.shape)) - side // 2, 0, last))
    return [tuple(slice(start, start + side) for start in corner) for corner in corners]


def with_laplacian(box, field, *others, focus=np.argmax):
    """L field, the field and the other arrays at sampled nodes, with the natural boundary."""
    parts = []
    for block in blocks(box, field, focus):
        u, psi = box.velocity[block].astype(float), field[block].astype(complex)
        total, known = np.zeros_like(psi), np.ones(psi.shape, bool)
        for axis in range(3):
            v, p, sums, kept = (np.moveaxis(array, axis, 0) for array in (u[..., 2 - axis], psi, total, known))
            link = np.exp(-1j * np.pi / box.strength * box.spacing * (v[1:] + v[:-1]))
            ahead, behind = p[:-1] - link * p[1:], p[1:] - link.conj() * p[:-1]
            ahead[0] *= 2  # a node at the grid's end has half a cell
            behind[-1] *= 2
            sums[:-1] += ahead
            sums[1:] += behind
            kept[0] &= block[axis].start == 0
            kept[-1] &= block[axis].stop >= box.shape[axis]
        parts.append([total[known] / box.spacing**2, psi[known], *(other[block][known] for other in others)])
    return map(np.concatenate, zip(*parts, strict=True))


def product(box, field, result, double):
    expected, _, found = with_laplacian(box, field, result)
    return {"error": (relative(found, expected), rounding(double))}


def solution(box, field, result, shift, double):
    """The solver's tolerance, or the rounding error of the residual if that is larger."""
    applied, x, b = with_laplacian(box, result, field)
    noise = 4 * np.finfo(result.dtype).eps * 12 / box.spacing**2 * np.linalg.norm(x) / np.linalg.norm(b)
    return {"residual": (relative(applied + shift * x, b), float(f"{max(rounding(double) * 10, noise):.1g}"))}


def eigenpair(box, value, mode):
    """The tolerance bounds the residual over the root of the eigenvalue times the largest one."""
    applied, x = with_laplacian(box, mode)
    return {
        "Rayleigh quotient": (abs(np.vdot(x, applied).real / np.vdot(x, x).real / value - 1), 1e-3),
        "residual": (relative(applied, value * x) * np.sqrt(value / 12) * box.spacing, 1e-4),
    }


def minimum(box, psi, energies):
    """At the default coherence length of two cells.

    The gradient's two terms must cancel. Away from vortices both vanish, so the sample holds a core. Where there is
    none, a thousandth of their size in a core stands in."""
    applied, x = with_laplacian(box, psi, focus=np.argmin)
    stiffness = 1 / (2 * box.spacing) ** 2
    gradient = np.linalg.norm(applied - stiffness * (1 - abs(x) ** 2) * x)
    size = max(np.linalg.norm(applied), 1e-3 * stiffness * np.linalg.norm(x))
    return {
        "gradient": (gradient / size, 0.01),
        "energy's rise": (max(np.diff(energies).max() / energies[0], 0), 1e-6),
    }


def circulation(lines, velocity, coordinates, strength):
    """The signed count of lines through rectangles, against the circulation round them in strengths.

    Of a long grid it takes the far end, since the error grows with a rectangle's perimeter."""
    end = slice(-2 * velocity.shape[1], None)
    expected, count = filaments.loops(lines, velocity[:, :, end], [coordinates[0][end], *coordinates[1:]], planes=5)
    expected = expected / strength
    return {
        "loop error": (np.sqrt(np.mean((count - expected) ** 2)), float(f"{max(2, 0.25 * expected.std()):.2g}")),
        "slope error": (abs(expected @ count / (expected @ expected) - 1), 0.15),
    }


def zero_lines(box, lines):
    """The distance in cells from the true lines, of which bilinear interpolation leaves a little."""
    sides = box.spacing * (np.array(box.size) - 1)
    real, imaginary = fields.helices(*(np.concatenate(lines) / sides).T)
    cells = np.abs([real, imaginary]).max() * min(box.size) / (fields.WAVES * np.pi)
    return {"lines missed": (abs(len(lines) - fields.WAVES**2), 0), "cells off": (cells, 0.05)}


def clebsch_map(box, spinor, strength):
    """The misfit of the velocity that the spinor stands for: on a small grid all of it, else in blocks."""
    misfit = flow = 0
    for block in blocks(box) if box.points > 2**18 else [(slice(None),) * 3]:
        given = (
            box.velocity[block].astype(float),
            [axis[part] for axis, part in zip(box.coordinates, block[::-1], strict=True)],
        )
        energy = sum((weight * angle**2).sum() for *_, angle, weight in clebsch.edges(*given, strength))
        misfit, flow = misfit + energy * clebsch.measure(spinor[block], *given, strength)[1] ** 2, flow + energy
    return {"misfit": (np.sqrt(misfit / flow), 9.5e-3 if box.flow == "published" else 0.2)}
