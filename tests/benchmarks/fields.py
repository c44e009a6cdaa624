"""The inputs. Each flow is made on 64^3 points of the periodic unit box, and its Fourier series is summed on any grid.

So one flow can be had at every size, and quickly. Only Ginzburg-Landau's preconditioner was tuned on them."""

import functools
import math
from dataclasses import dataclass
from pathlib import Path

import clebsch
import flows
import harness
import numpy as np
import options

BASE = 64
SHIFT = 1.0  # of the linear solves


def _angles():
    return np.moveaxis(flows.grid_points(*[2 * np.pi * np.arange(BASE) / BASE] * 3), -1, 0)


def _abc():
    x = _angles()
    return np.stack([np.sin(x[axis - 1]) + np.cos(x[axis - 2]) for axis in range(3)], -1)


def _jet():
    """A plane jet between two thin shear layers, with weak turbulence."""
    velocity = 0.2 * flows.turbulence(BASE, seed=9102, cutoff=8)
    velocity[..., 0] += np.tanh(4 * np.sin(_angles()[1]))
    return velocity


# Each flow's maker and strength.
FLOWS = {
    "turbulence": (lambda: flows.turbulence(BASE, seed=9101), 0.1),
    "trefoil": (lambda: flows.vortex(flows.trefoil(), BASE), 1.0),
    "ABC": (_abc, 0.5),
    "jet": (_jet, 0.15),
    "published": (None, clebsch.PUBLISHED_STRENGTH),  # the Clebsch paper's, which is not periodic
}


@functools.cache
def _base(flow):
    return FLOWS[flow][0]().astype(np.float32)


def sampled(flow, x, y, z):
    """The flow on a rectilinear grid."""
    waves = 2j * np.pi * np.arange(1 - BASE // 2, BASE // 2)
    analysis = np.exp(-np.outer(waves, np.arange(BASE) / BASE)) / BASE
    along_x, along_y, along_z = (np.float32((np.exp(np.outer(axis, waves)) @ analysis).real) for axis in (x, y, z))
    values = along_y @ (along_x @ _base(flow)).reshape(BASE, BASE, -1)
    return (along_z @ values.reshape(BASE, -1)).reshape(len(z), len(y), len(x), 3)


def noise(shape, dtype, seed=0):
    """Numbers in [0, 1), which repeat after a prime number of them."""
    real = np.empty(0, dtype).real.dtype
    count = math.prod(shape) * np.dtype(dtype).itemsize // real.itemsize
    period = np.random.default_rng([count, seed]).random(min(count, 1_000_003), real)
    return np.resize(period, count).view(dtype).reshape(shape)


@functools.lru_cache(1)
def complex_noise(box, double):
    return noise(box.shape, "D" if double else "F") - (0.5 + 0.5j)


def pairs(field):
    """A complex field as two components."""
    return field.view(field.real.dtype).reshape(*field.shape, 2)


@dataclass(frozen=True)
class Named:
    """An input that its trial makes."""

    name: str
    points: int = 0


@dataclass(frozen=True)
class Box:
    """A flow on an even grid. A cube spans the unit box; other shapes span half of it along y."""

    flow: str
    size: tuple  # along x, y and z

    @property
    def name(self):
        sides = f"{self.size[0]}^3" if len(set(self.size)) == 1 else "x".join(map(str, self.size))
        return f"{self.flow} {sides}".strip()

    @property
    def points(self):
        return math.prod(self.size)

    @property
    def shape(self):
        return self.size[::-1]

    @property
    def spacing(self):
        if self.flow == "published":
            return 3 / (self.size[0] - 1)
        return 1 / (self.size[1] if len(set(self.size)) == 1 else 2 * self.size[1])

    @property
    def coordinates(self):
        return [self.spacing * np.arange(count) for count in self.size]

    @property
    def strength(self):
        return FLOWS[self.flow][1]

    @property
    def velocity(self):
        """In float32, whatever the precision of the work."""
        return _velocity(self)

    def with_flow(self, flow):
        return Box(flow, self.size)

    def waves(self, double):
        """A complex field whose zero lines are known: WAVES^2 helices along z."""
        (x, y, z), complex_ = (np.arange(count) / (count - 1) for count in self.size), "D" if double else "F"
        real, imaginary = helices(x, y[:, None], z[:, None, None])
        return real.astype(complex_) + (1j * imaginary).astype(complex_)


WAVES = 8


def helices(x, y, z):
    """The parts of Box.waves() at fractions of the box."""
    turn = 2 * np.pi * z
    return np.cos(WAVES * np.pi * x + 0.7 * np.sin(turn)), np.cos(WAVES * np.pi * y + 0.7 * np.cos(turn))


@functools.lru_cache(2)
def _velocity(box):
    """The parts of a run share large fields through a folder, since pvpython's NumPy may lack a fast BLAS."""
    if box.flow == "published":
        return clebsch.published(box.size[0])[0].astype(np.float32)
    file = Path(options.CACHE, f"{box.name}.npy") if options.CACHE and box.points > 2**22 else None
    if file and file.exists():
        return np.load(file)
    velocity = sampled(box.flow, *box.coordinates)
    if file:
        np.save(file, velocity)
    return velocity


def cube(side, flow="turbulence"):
    return Box(flow, (side,) * 3)


GPU = harness.DEVICE == "GPU"
LARGE = 256 if GPU else 128  # the side on which variants are compared
AWKWARD = [Box("turbulence", (257, 131, 97)), Box("turbulence", (2048, 64, 64) if GPU else (512, 64, 64))]


def standard():
    """The inputs and precisions of every kind of work. 256^3 has ten times the points of 119^3."""
    for box in *map(cube, (32, 128, 256, 512) if GPU else (32, 128, 256)), AWKWARD[0]:
        yield from ((box, double) for double in (False, True))
    yield from ((box, False) for box in (cube(119), AWKWARD[1]))


def minimised():
    """The inputs of the Ginzburg-Landau energy. Turbulence takes hundreds of iterations, so one size must do."""
    yield from ((box.with_flow("trefoil"), double) for box, double in standard())
    yield from ((cube(LARGE, flow), False) for flow in ("turbulence", "jet"))


def other_flows():
    return [cube(LARGE, flow) for flow in ("trefoil", "ABC", "jet")]
