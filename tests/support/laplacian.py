"""The connection Laplacian assembled in SciPy from its definition, and seeded problems to compare on."""

from dataclasses import dataclass

import capi
import capi_operator
import numpy as np
from scipy import sparse


@dataclass
class Problem:
    coordinates: list  # of the points along x, y and z
    velocity: np.ndarray
    wrap: tuple = (capi.OPEN,) * 3
    cells: bool = False
    strength: float = 2 * np.pi
    zero: bool = False
    mask: np.ndarray = None
    potential: np.ndarray = None

    def operator(self, context, double=False, storage=capi_operator.STENCIL):
        points = [len(x) for x in self.coordinates]
        grid = capi.Grid(context, points, coordinates=self.coordinates, wrap=self.wrap, cells=self.cells)
        return self.refill(capi_operator.Operator(grid, double, storage))

    def refill(self, operator):
        flow = capi.Flow(operator.parent, self.velocity, self.mask, operator.real == np.float64, keep_gaps=True)
        return operator.refill(flow, self.strength, self.zero, self.potential)

    def nodes(self, values):
        """Drops the repeated planes of an array."""
        return values[tuple(slice(-1 if wrap == capi.REPEATED else None) for wrap in self.wrap[::-1])]

    def metric(self, axis):
        """The signed step from each node to the next (0 at an open end), and each node's dual width."""
        gaps, wrap = np.diff(self.coordinates[axis]), self.wrap[axis]
        if len(gaps) == 0:
            return np.zeros(1), np.ones(1)
        if self.cells:
            steps = (gaps + np.roll(gaps, -1)) / 2
            steps[-1] *= wrap != capi.OPEN
            return steps, np.abs(gaps)
        closing = {capi.OPEN: [0], capi.PERIODIC: [(gaps[0] + gaps[-1]) / 2], capi.REPEATED: []}[wrap]
        steps = np.append(gaps, closing)
        return steps, np.abs(steps + np.roll(steps, 1)) / 2

    def matrices(self):
        """K and the diagonal of M, with zeros for the nodes that are left out."""
        u = self.nodes(self.velocity).astype(float)
        index = np.arange(u[..., 0].size).reshape(u.shape[:3])
        steps, widths = (
            [np.broadcast_to(self.metric(axis)[part].reshape(-1, *[1] * axis), index.shape) for axis in range(3)]
            for part in range(2)
        )
        volume = widths[0] * widths[1] * widths[2]
        diagonal = np.zeros(index.shape) if self.potential is None else volume * self.nodes(self.potential)
        kept = np.ones(index.shape, bool) if self.mask is None else self.nodes(self.mask) != 0
        for axis in range(3):
            outer = (steps[axis] == 0) != np.roll(steps[axis] == 0, 1, 2 - axis)
            outer |= (steps[axis] == 0) & (index.shape[2 - axis] > 1)
            if self.zero and self.cells:
                diagonal += outer * 2 * volume / widths[axis] ** 2
            elif self.zero:
                kept &= ~outer
        upper = sparse.csr_matrix((index.size, index.size), dtype=complex)
        for axis in range(3):
            edge = steps[axis] != 0
            i, j, step = index[edge], np.roll(index, -1, 2 - axis)[edge], steps[axis][edge]
            weight = (volume / widths[axis])[edge] / np.abs(step) * (self.zero | (kept.flat[i] & kept.flat[j]))
            angle = 2 * np.pi / self.strength * (u[..., axis].flat[i] + u[..., axis].flat[j]) / 2 * step
            upper += sparse.csr_matrix((-weight * np.exp(-1j * angle), (i, j)), upper.shape)
            diagonal += (np.bincount(i, weight, index.size) + np.bincount(j, weight, index.size)).reshape(index.shape)
        keep = sparse.diags(kept.ravel().astype(float))
        return (keep @ (upper + upper.conj().T + sparse.diags(diagonal.ravel())) @ keep).tocsr(), (
            volume * kept
        ).ravel()


def random_problem(seed, largest=12):
    """Each option is drawn on its own; every fourth problem has a plain grid."""
    random = np.random.default_rng(seed)
    plain = seed % 4 == 0
    cells = random.random() < 0.3
    shape = random.integers(4, largest, 3)
    if random.random() < 0.3:
        shape[random.integers(3)] = 1
    wrap = tuple(int(random.integers(2 if cells else 3)) if n > 1 and random.random() < 0.5 else 0 for n in shape)
    stretch = 0 if plain or random.random() < 0.4 else 0.6
    coordinates = [
        random.choice([-1, 1])
        * random.uniform(0.1, 0.3)
        * np.cumsum(np.exp(stretch * random.uniform(-1, 1, n + cells)))
        for n in shape
    ]
    problem = Problem(coordinates, random.normal(size=(*shape[::-1], 3)), wrap, cells, random.uniform(1, 6))
    if not plain:
        problem.zero = random.random() < 0.4
        problem.mask = random.random(shape[::-1]) > 0.15 if random.random() < 0.5 else None
        problem.potential = random.normal(0, 10, shape[::-1]) if random.random() < 0.5 else None
    return problem


def random_field(seed, shape):
    return np.random.default_rng(seed).normal(size=(*shape, 2)).view(complex)[..., 0]


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)
