"""Synthetic flows with known vortices, in the unit box. Arrays are indexed [z, y, x, component]."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

CORE_RADIUS = 0.03


def _angles(samples: int) -> Array:
    return np.linspace(0, 2 * np.pi, samples, endpoint=False)


def circle(centre: Sequence[float], normal: Sequence[float], radius: float, samples: int = 256) -> Array:
    """Points of a circle that turns anticlockwise about `normal`."""
    axis = np.asarray(normal, float) / np.linalg.norm(normal)
    first = np.cross(axis, np.eye(3)[np.argmin(np.abs(axis))])
    first /= np.linalg.norm(first)
    t = _angles(samples)[:, None]
    return np.asarray(np.asarray(centre) + radius * (np.cos(t) * first + np.sin(t) * np.cross(axis, first)))


def ring(samples: int = 256) -> list[Array]:
    """A tilted ring."""
    return [circle((0.5, 0.5, 0.5), (0.3, 0.4, 0.87), 0.25, samples)]


def trefoil(samples: int = 512) -> list[Array]:
    """The (2, 3) torus knot."""
    t = _angles(samples)
    radius = 0.23 + 0.1 * np.cos(3 * t)
    return [0.5 + np.stack([radius * np.cos(2 * t), radius * np.sin(2 * t), 0.1 * np.sin(3 * t)], axis=1)]


def linked_rings(samples: int = 256) -> list[Array]:
    """Two rings, each through the other's centre."""
    return [circle((0.4, 0.5, 0.5), (0, 0, 1), 0.2, samples), circle((0.6, 0.5, 0.5), (0, 1, 0), 0.2, samples)]


def _segments(curves: Sequence[Array]) -> tuple[Array, Array]:
    tangents = [(np.roll(curve, -1, axis=0) - np.roll(curve, 1, axis=0)) / 2 for curve in curves]
    return np.concatenate(curves), np.concatenate(tangents)


def _wavenumbers(n: int) -> tuple[list[Array], Array]:
    """Whole waves a box along x, y and z, shaped for rfftn, and their squared length (1 for the mean)."""
    full = np.fft.fftfreq(n, 1 / n)
    k = [np.fft.rfftfreq(n, 1 / n)[None, None, :], full[None, :, None], full[:, None, None]]
    return k, np.maximum(k[0] ** 2 + k[1] ** 2 + k[2] ** 2, 1)


def _curl(potential: Sequence[NDArray[np.complex128]], n: int) -> Array:
    k, _ = _wavenumbers(n)
    parts = [1j * (k[c - 2] * potential[c - 1] - k[c - 1] * potential[c - 2]) for c in range(3)]
    return np.stack([np.fft.irfftn(part, (n, n, n), axes=(0, 1, 2)) for part in parts], axis=-1)


def vortex(curves: Sequence[Array], n: int, core: float = CORE_RADIUS) -> Array:
    """The periodic flow of closed tubes with unit circulation and Gaussian cores, on n^3 points of spacing 1/n."""
    points, tangents = _segments(curves)
    k, k2 = _wavenumbers(n)
    x, y, z = (np.exp(-2j * np.pi * np.outer(k[c].ravel(), points[:, c])) for c in range(3))
    scale = n**3 * np.exp(-k2 * (np.pi * core) ** 2) / (2 * np.pi * k2)
    return _curl([scale * np.stack([(y * plane * tangents[:, c]) @ x.T for plane in z]) for c in range(3)], n)


def induced(curves: Sequence[Array], points: Array, core: float = CORE_RADIUS) -> Array:
    """The free-space flow of the same tubes, with algebraic (Rosenhead-Moore) cores, at any points."""
    flat = points.reshape(-1, 3)
    centres, tangents = _segments(curves)
    moments = np.cross(tangents, centres)
    velocity = np.empty(flat.shape)
    for start in range(0, len(flat), 1024):
        x = flat[start : start + 1024]
        square = (x**2).sum(1)[:, None] - 2 * x @ centres.T + (centres**2).sum(1) + core**2
        weight = 1 / (4 * np.pi * square * np.sqrt(square))
        velocity[start : start + 1024] = np.cross(weight @ tangents, x) - weight @ moments
    return velocity.reshape(points.shape)


def turbulence(n: int, seed: int = 0, cutoff: float = 16) -> Array:
    """A periodic solenoidal field of unit rms speed, spectrum k^(-5/3), amplitudes damped by exp(-(k/cutoff)^4)."""
    random = np.random.default_rng(seed)
    _, k2 = _wavenumbers(n)
    amplitude = k2 ** (-17 / 12) * np.exp(-((k2 / cutoff**2) ** 2))
    velocity = _curl([amplitude * np.fft.rfftn(random.standard_normal((n, n, n))) for _ in range(3)], n)
    return np.asarray(velocity / np.sqrt((velocity**2).sum(-1).mean()))


def grid_points(x: Array, y: Array, z: Array) -> Array:
    """The points of a rectilinear grid."""
    return np.stack(np.meshgrid(z, y, x, indexing="ij")[::-1], axis=-1)
