"""Clebsch maps through the C interface, with default settings, from a host array to results on the host."""

import ctypes as c
import functools
import time

import capi
import checks
import clebsch
import fields
import filaments
import limits
import numpy as np
import peers
import trials
from capi import lib
from trials import GPU, Trial, case, context

LINES = 16
PROGRESS = c.CFUNCTYPE(c.c_bool, c.c_double, c.c_void_p)


@functools.lru_cache(1)
def solved(box, double):
    """A list that holds the map, which the rows of one input share."""
    return []


def solve(box, double):
    flow = capi.Flow(capi.Grid(context, box.size, box.spacing), box.velocity, double=double)
    solved(box, double).append(clebsch.Map(flow, box.strength if box.flow == "published" else 0.0))


def map_of(box, double):
    if not solved(box, double):
        solve(box, double)
    return solved(box, double)[0]


def create(box, double):
    stamps, _ = [], box.velocity  # which is made here, and not in the first call
    hook = PROGRESS(lambda *_: bool(stamps.append(time.perf_counter())))

    def call():
        stamps[:] = [time.perf_counter()]
        lib.whorl_context_set_progress(context, hook, None)
        try:
            solve(box, double)
        finally:
            lib.whorl_context_set_progress(context, None, None)

    def review():
        found = map_of(box, double)
        points = box.points * np.prod(found.refinement)
        traffic = limits.on_nodes(points, double, limits.CLEBSCH_ROUND * len(found.energy))
        traffic.up = box.velocity.nbytes
        facts = {"steps": found.iterations, "error": found.relative_error, "overlap": found.least_overlap}
        facts["ms to cancel"] = 1e3 * np.diff(stamps).max()
        return checks.clebsch_map(box, found.field("spinor"), found.strength), traffic, facts

    return Trial(
        call,
        review,
        solved(box, double).clear,
        lambda: peers.lbfgs(box) if GPU and box == fields.cube(50, "published") else (),
    )


def export(box, double):
    """Into memory that is already mapped."""
    found = map_of(box, double)
    arrays = [np.full((*box.shape, clebsch.FIELDS[name]), np.nan, "d" if double else "f") for name in clebsch.RESULTS]

    def review():
        spin, spinor, level = checks.samples(np, *(arrays[index] for index in (1, 0, 2)))
        height = (spinor[..., :2] ** 2).sum(-1) - (spinor[..., 2:] ** 2).sum(-1)
        error = max(abs(height - values).max() for values in (spin[..., 2], level[..., 0]))
        traffic = limits.on_nodes(box.points, double, 4 + 3 + 11, down=11)
        return checks.clebsch_map(box, arrays[0], found.strength) | {"spin": (error, 1e-5)}, traffic

    return Trial(lambda: found.export(clebsch.RESULTS, arrays), review)


def trace(box, double):
    found, result = map_of(box, double), clebsch.Lines()

    def free():
        lib.whorl_clebsch_lines_free(c.byref(result))

    def review():
        lines = filaments.copy_lines(result.lines).lines
        traffic = limits.on_nodes(box.points * np.prod(found.refinement), double, 4 * LINES)
        return checks.circulation(lines, box.velocity, box.coordinates, found.strength / LINES), traffic

    return Trial(lambda: found.check(lib.whorl_clebsch_trace(found, LINES, c.byref(result))), review, free, close=free)


def cases():
    others = fields.cube(50, "published"), fields.cube(128, "published"), *fields.other_flows()
    for box, double in *fields.standard(), *((box, False) for box in others):
        yield case("whorl_clebsch_create", create, box, double)
        yield case("whorl_clebsch_export", export, box, double)
        yield case("whorl_clebsch_trace", trace, box, double)


trials.run(cases())
