"""Each filter beside the C calls that it makes. The check is that both give the same result."""

import ctypes as c

import capi
import capi_arrays as api
import checks
import clebsch
import fields
import filaments
import numpy as np
import pv
from capi_operator import Operator, field_of
from pv_trials import Pipeline
from trials import context

U, PSI = ["POINTS", "u"], ["POINTS", "psi"]
STRENGTH = 2.0


class Core:
    """The calls that each filter makes for a new field on a known grid. Each returns a result as real numbers."""

    def __init__(self, box):
        self.u, self.psi = box.velocity, fields.complex_noise(box, False)
        self.grid = capi.Grid(context, box.size, box.spacing)
        self.operator = Operator(self.grid)

    def refilled(self):
        return self.operator.refill(capi.Flow(self.grid, self.u, keep_gaps=True), STRENGTH)

    def traced(self, lines, function, *arguments):
        self.grid.check(function(*arguments))
        points = np.ctypeslib.as_array(lines.points, (lines.point_count, 3)).copy()
        capi.lib.whorl_lines_free(c.byref(lines))
        return points

    def filaments(self):
        found, options = filaments.Result(), filaments.Options(STRENGTH, 1, refinement=1)
        flow = capi.Flow(self.grid, self.u)
        return self.traced(found.lines, capi.lib.whorl_filaments_extract, flow, c.byref(options), c.byref(found))

    def zero_lines(self):
        lines, spec = filaments.Lines(), filaments.ZeroLineSpec(field_of(self.psi), strength=1)
        return self.traced(lines, capi.lib.whorl_zero_lines, self.grid, c.byref(spec), c.byref(lines))

    def clebsch(self):
        found, lines = clebsch.Map(capi.Flow(self.grid, self.u), 16 * STRENGTH, refinement=1), clebsch.Lines()
        arrays = found.export(clebsch.RESULTS)
        found.check(capi.lib.whorl_clebsch_trace(found, 16, c.byref(lines)))
        capi.lib.whorl_clebsch_lines_free(c.byref(lines))
        return arrays[0]

    def apply(self):
        return self.refilled().apply(self.psi).view("f")

    def eigenmodes(self):
        return self.refilled().eigenmodes()[1].view("f")

    def minimise(self):
        return self.refilled().minimise()[0].view("f")

    def add(self):
        api.broadcast(context, "add", self.u, np.array([1.0, 2, 3]), result := np.empty_like(self.u))
        return result

    def mean(self):
        api.reduce(context, "mean", self.u, result := np.empty_like(self.u[:1, :, :1]))
        return result

    def norm(self):
        api.call(context, "vector_norm", self.u.reshape(-1, 3), result := np.empty(self.u.size // 3, "f"))
        return result


OPERATOR = {"Vectors": U, "Strength": STRENGTH}
# Each filter's calls, its result (None: the points of its lines), and its properties.
FILTERS = {
    "VortexFilaments": (Core.filaments, None, OPERATOR | {"Refinement": 1}),
    "ClebschMap": (Core.clebsch, "Spinor", {"Vectors": U, "Strength": 16 * STRENGTH, "Refinement": 1}),
    "ConnectionLaplacian": (Core.apply, "Result", OPERATOR | {"Field": PSI}),
    "ConnectionEigenmodes": (Core.eigenmodes, "Mode0", OPERATOR | {"NumberOfModes": 1}),
    "GinzburgLandau": (Core.minimise, "Psi", OPERATOR),
    "ZeroLines": (Core.zero_lines, None, {"Field": PSI}),
    "GridBroadcast": (Core.add, "Result", {"Array": U, "Values": [1, 2, 3]}),
    "GridReduce": (Core.mean, "Result", {"Array": U}),
    "BatchedAlgebra": (Core.norm, "Result", {"A": U, "Operation": "Norm"}),
}


def compared(box, double, name, measure):
    calls, array, properties = FILTERS[name]
    core = Core(box)
    pipeline = Pipeline(name, pv.image(box.spacing, u=core.u, psi=fields.pairs(core.psi)), **properties)

    def review():
        facts, output = measure(pipeline, lambda: calls(core)), pipeline.output()
        found = pv.vtk_to_numpy(output.GetPointData().GetArray(array) if array else output.GetPoints().GetData())
        return {"off the C interface": (checks.relative(found.ravel(), calls(core).ravel()), 1e-5)}, None, facts

    return pipeline.trial(review)
