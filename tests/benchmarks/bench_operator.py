"""The operator and its solvers through the C interface, with the flow, the fields and the results on the device."""

import ctypes as c
import functools
import tempfile
import warnings
from pathlib import Path

import capi
import checks
import fields
import limits
import numpy as np
import peers
import trials
from capi_operator import CSR, STENCIL, Operator
from fields import SHIFT, complex_noise
from trials import GPU, Trial, case, context

CHEBYSHEV = 1


class Problem:
    def __init__(self, box, double, storage):
        self.box, self.double, self.storage = box, double, storage
        self.grid = capi.Grid(context, box.size, box.spacing)
        self.flow = capi.Flow(self.grid, box.velocity, double=double, keep_gaps=True)
        self.create()

    def create(self):
        self.operator = Operator(self.grid, self.double, self.storage)
        self.refill()

    def refill(self):
        return self.operator.refill(self.flow, self.box.strength)

    @functools.cached_property
    def field(self):
        return capi.DeviceArray(context, complex_noise(self.box, self.double))

    def room(self):
        """For a result. What it holds at first is no solution of anything."""
        return capi.DeviceArray(context, complex_noise(self.box, self.double))

    def traffic(self, numbers, indices=0):
        traffic = limits.on_nodes(self.box.points, self.double, numbers)
        traffic.moved += 4 * indices * self.box.points
        return traffic

    def check(self, result):
        return checks.product(self.box, complex_noise(self.box, self.double), result, self.double)

    def solver_review(self, found, numbers, **facts):
        state = self.operator.convergence
        found["unconverged"] = not state.converged, 0
        return found, self.traffic(numbers * state.iterations), {"iterations": state.iterations, **facts}


def refill(box, double, storage=STENCIL, create=False):
    problem = Problem(box, double, storage)
    traffic = problem.traffic(3 + 14, 1 + 7 * create) if storage == CSR else problem.traffic(limits.REFILL)

    def review():
        return problem.check(problem.operator.apply(problem.field, out=problem.room()).get()), traffic

    if create:
        return Trial(problem.create, review, lambda: delattr(problem, "operator"))
    return Trial(problem.refill, review)


def apply(box, double, storage=STENCIL, race=False):
    problem = Problem(box, double, storage)
    field, out = problem.field, problem.room()
    traffic = problem.traffic(14 + 5, 8) if storage == CSR else problem.traffic(limits.PRODUCT)
    return Trial(
        lambda: problem.operator.apply(field, out=out),
        lambda: (problem.check(out.get()), traffic),
        peers=lambda: peers.products(problem.flow, box.strength, complex_noise(box, double), out.get()) if race else (),
        wait=peers.wait,
    )


def solve(box, double, race=False):
    problem, given = Problem(box, double, STENCIL), complex_noise(box, double)
    field, out = problem.field, problem.room()
    return Trial(
        lambda: problem.refill().solve(field, SHIFT, out=out),
        lambda: problem.solver_review(checks.solution(box, given, out.get(), SHIFT, double), limits.SOLVE),
        peers=lambda: peers.conjugate_gradients(problem.flow, box.strength, given, SHIFT) if race else (),
        wait=peers.wait,
    )


def eigenmodes(box, double, storage=STENCIL, count=1, race=False, **options):
    problem, values, facts = Problem(box, double, storage), np.empty(count), {}
    modes = [problem.room() for _ in range(count)]

    def call():
        values[:] = problem.refill().eigenmodes(count, out=modes, **options)[0]

    def review():
        found = checks.eigenpair(box, values[-1], modes[-1].get())
        return *problem.solver_review(found, limits.EIGENMODE * count, lowest=values[0]), facts

    def compare(value):
        facts["peer's excess"] = value / values[0] - 1

    return Trial(
        call, review, peers=lambda: peers.lowest_eigenvalue(problem.flow, box.strength, compare) if race else ()
    )


def minimise(box, double):
    problem, energies = Problem(box, double, STENCIL), []
    out = problem.room()

    def call():
        energies[:] = problem.refill().minimise(out=out)[1]

    def review():
        return problem.solver_review(checks.minimum(box, out.get(), energies), limits.MINIMISE)

    return Trial(call, review)


def export(box, double):
    from scipy import io

    problem, folder = Problem(box, double, STENCIL), tempfile.TemporaryDirectory()
    paths, read = [Path(folder.name, name) for name in ("K.mtx", "M.mtx", "peer.mtx")], []

    def review():
        with warnings.catch_warnings(action="ignore"):  # of the type that it will return
            read[:] = map(io.mmread, paths[:2])
        result = read[0] @ complex_noise(box, double).ravel() / read[1].diagonal()
        return problem.check(result.reshape(box.shape)), None

    return Trial(
        lambda: problem.operator.export(*paths[:2]),
        review,
        peers=lambda: [
            ("SciPy mmwrite", lambda: [io.mmwrite(paths[2], matrix, symmetry="general") for matrix in read])
        ],
        close=folder.cleanup,
    )


def transfer(box, double, up):
    """Between ordinary host memory, already mapped, and the device."""
    host = box.velocity.copy()
    device = capi.DeviceArray(context, np.zeros_like(host) if up else host)
    host *= up
    address, size = c.c_void_p(host.ctypes.data), device.size

    def call():
        move = capi.lib.whorl_device_upload if up else capi.lib.whorl_device_download
        context.check(move(context, *((device, address) if up else (address, device)), size))

    def review():
        traffic = limits.Traffic(up=host.nbytes) if up else limits.Traffic(down=host.nbytes)
        return {"differences": (np.count_nonzero((device.get() if up else host) != box.velocity), 0)}, traffic

    return Trial(call, review)


def cases():
    """The peers run where they take seconds, not minutes."""
    large = fields.LARGE**3
    for box, double in fields.standard():
        small = box.points <= (128 if GPU else 32) ** 3
        for name, storage in ("", STENCIL), (", CSR", CSR):
            yield case(f"whorl_operator_create{name}", refill, box, double, storage=storage, create=True)
            yield case(f"whorl_operator_refill{name}", refill, box, double, storage=storage)
            race = storage == STENCIL and box.points <= large
            yield case(f"whorl_operator_apply{name}", apply, box, double, storage=storage, race=race)
        yield case("whorl_operator_solve", solve, box, double, race=small or (GPU and box == fields.cube(256)))
        race = not double and (small or (GPU and box == fields.cube(256))) and box != fields.cube(119)
        yield case("whorl_operator_eigenmodes", eigenmodes, box, double, race=race)
        if box == fields.cube(32):
            yield case("whorl_operator_export", export, box, double)
        if GPU and not double and box.points <= large:
            yield case("whorl_device_upload", transfer, box, up=True)
            yield case("whorl_device_download", transfer, box, up=False)
    work, side = "whorl_operator_eigenmodes", 256 if GPU else 96
    for box in fields.cube(side), fields.cube(side, "trefoil"):
        if not GPU or box.flow == "trefoil":
            yield case(work, eigenmodes, box, race=GPU or peers.installed("primme"))
            yield case(work, eigenmodes, box, True)
        yield case(f"{work}, CSR", eigenmodes, box, storage=CSR)
        yield case(f"{work}, CSR, Chebyshev", eigenmodes, box, storage=CSR, preconditioner=CHEBYSHEV)
        yield case(f"{work}, lowest 8", eigenmodes, box, count=8)
    for box in fields.other_flows():
        yield case("whorl_operator_solve", solve, box)
        if box != fields.cube(side, "trefoil"):
            yield case(work, eigenmodes, box)
    for box, double in fields.minimised():
        yield case("whorl_operator_minimise", minimise, box, double)


trials.run(cases())
