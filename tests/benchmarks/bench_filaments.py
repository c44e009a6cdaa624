"""Filaments and other lines through the C interface, from host arrays to lines on the host."""

import ctypes as c

import capi
import capi_operator
import checks
import fields
import filaments
import flows
import limits
import numpy as np
import peers
import trials
from capi import lib
from trials import GPU, Trial, case, context


class Extraction:
    """A grid, a flow on it and its filaments."""

    def __init__(self, box, double, velocity=None, mask=None, strength=None, method=0, **geometry):
        self.box, self.double, self.mask, self.geometry = box, double, mask, geometry
        self.velocity = box.velocity if velocity is None else velocity
        self.options = filaments.Options(box.strength if strength is None else strength, 1.0, method)
        self.result, self.flow = filaments.Result(), None
        self.make_grid()

    def make_grid(self):
        self.grid = capi.Grid(context, self.box.size, self.box.spacing, **self.geometry)

    def upload(self):
        self.flow = capi.Flow(self.grid, self.velocity, self.mask, self.double)

    def extract(self):
        self.grid.check(lib.whorl_filaments_extract(self.flow, c.byref(self.options), c.byref(self.result)))

    def free_lines(self):
        lib.whorl_lines_free(c.byref(self.result.lines))

    def forget(self):
        self.free_lines()
        self.flow = None

    def check(self, lines):
        return checks.circulation(lines, self.box.velocity, self.box.coordinates, self.result.strength)

    def review(self, uploads=True):
        traffic = limits.on_nodes(self.box.points * np.prod(self.result.refinement), self.double, limits.FILAMENTS)
        traffic.up = uploads * self.velocity.nbytes
        found = filaments.copy_lines(self.result.lines)
        return self.check(found.lines), traffic, {"lines": len(found.lines), "length": found.length.sum()}

    def trial(self, *first_steps, **settings):
        steps = *first_steps, self.upload, self.extract
        return Trial(lambda: [step() for step in steps], self.review, self.forget, close=self.forget, **settings)


def new_field(box, double, race=False, **settings):
    job = Extraction(box, double, **settings)
    return job.trial(peers=lambda: peers.lowest_eigenvalue(job.flow, box.strength, arpack=True) if race else ())


def same_field(box, double):
    job = Extraction(box, double)
    job.upload()
    return Trial(job.extract, lambda: job.review(uploads=False), job.free_lines, close=job.forget)


def float64_input(box, double):
    return Extraction(box, double, box.velocity.astype(float)).trial()


def gaps(box, double):
    lost = fields.noise((*box.shape, 1), np.float32) < 0.05
    return Extraction(box, double, np.where(lost, np.float32("nan"), box.velocity)).trial()


def stretched(box, double):
    axes = [x + 0.03 * np.sin(2 * np.pi * x) for x in box.coordinates]
    job = Extraction(box, double, fields.sampled(box.flow, *axes), coordinates=axes)
    job.check = lambda lines: checks.circulation(lines, job.velocity, axes, box.strength)
    return job.trial()


def masked(box, double):
    """To a ball. The check stays in the cube inside it."""
    x, y, z = ((axis - 0.5) ** 2 for axis in box.coordinates)
    job = Extraction(box, double, mask=np.uint8(x + y[:, None] + z[:, None, None] < 0.48**2))
    inner = slice(*np.flatnonzero(x < 0.48**2 / 3)[[0, -1]])
    velocity, axes = box.velocity[inner, inner, inner], [axis[inner] for axis in box.coordinates]
    job.check = lambda lines: checks.circulation(lines, velocity, axes, box.strength)
    return job.trial()


def curvilinear(box, double, new_grid=False):
    """Two shears bend the grid. The check undoes them, for the lines and for the velocity as a 1-form."""
    points = flows.grid_points(*map(np.float32, box.coordinates))
    x, y, z = np.moveaxis(points, -1, 0)
    form = box.velocity.copy()
    for axis, along in (1, y[:1, :, :1]), (2, z[:, :1, :1]):
        form[..., axis] += box.velocity[..., axis - 1] * (np.pi / 25 * np.cos(2 * np.pi * along))
        points[..., axis - 1] += np.sin(2 * np.pi * along) / 50

    def check(lines):
        for line in lines:
            for axis in 2, 1:
                line[:, axis - 1] -= np.sin(2 * np.pi * line[:, axis]) / 50
        return checks.circulation(lines, form, box.coordinates, box.strength)

    job = Extraction(box, double, positions=points)
    job.check = check
    return job.trial(*[job.make_grid] * new_grid)


def sample(box, double):
    """The x coordinate, which interpolation must give back."""
    job = Extraction(box, double)
    job.upload()
    job.extract()
    lines, real = job.result.lines, np.float64 if double else np.float32
    x = np.ascontiguousarray(np.broadcast_to(real(box.coordinates[0]), box.shape))
    values = np.full(lines.point_count, np.nan, real)
    arguments = job.grid, c.byref(lines), c.byref(capi.view(x, 1)), c.c_void_p(values.ctypes.data)

    def review():
        expected = np.concatenate(filaments.copy_lines(lines).lines)[:, 0]
        return {"error": (abs(values - expected).max() / x.max(), 1e-6)}, None, {"samples": len(values)}

    return Trial(lambda: job.grid.check(lib.whorl_lines_sample(*arguments)), review, close=job.forget)


def zero_lines(box, double):
    grid, psi, lines = capi.Grid(context, box.size, box.spacing), box.waves(double), filaments.Lines()
    spec = filaments.ZeroLineSpec(capi_operator.field_of(psi), precision=double, strength=1)

    def free():
        lib.whorl_lines_free(c.byref(lines))

    def review():
        traffic = limits.Traffic(psi.nbytes, up=psi.nbytes)
        return checks.zero_lines(box, filaments.copy_lines(lines).lines), traffic

    return Trial(
        lambda: grid.check(lib.whorl_zero_lines(grid, c.byref(spec), c.byref(lines))), review, free, close=free
    )


def cases():
    work, large = "whorl_filaments_extract", fields.cube(fields.LARGE)
    for box, double in fields.standard():
        yield case(f"{work}, new field", new_field, box, double, race=GPU and box == fields.cube(128) and not double)
        yield case(f"{work}, same field", same_field, box, double)
        yield case("whorl_zero_lines", zero_lines, box, double)
        if box.points <= 256**3:
            yield case("whorl_lines_sample", sample, box, double)
    for variant, make, settings in [
        ("stretched", stretched, {}),
        ("masked", masked, {}),
        ("5% NaN", gaps, {}),
        ("periodic", new_field, {"wrap": [capi.PERIODIC] * 3}),
        ("curvilinear", curvilinear, {}),
        ("new curvilinear grid", curvilinear, {"new_grid": True}),
        ("float64 input", float64_input, {}),
        ("automatic strength", new_field, {"strength": 0.0}),
        ("few filaments", new_field, {"strength": 0.25}),
        ("ten times as many", new_field, {"strength": 0.03}),
    ]:
        yield case(f"{work}, {variant}", make, large, **settings)
    for box in fields.other_flows():
        yield case(f"{work}, new field", new_field, box)
    yield case(f"{work}, ground state", new_field, fields.cube(fields.LARGE, "trefoil"), method=1)
    yield case(f"{work}, new field", new_field, fields.cube(1024 if GPU else 72), race=not GPU)


trials.run(cases())
