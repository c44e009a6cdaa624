"""The array filters in pvpython, beside NumPy on the host. Both allocate their result."""

import functools

import checks
import fields
import limits
import numpy as np
import pv
import pv_trials
from pv_trials import Pipeline
from trials import GPU, case

U, P, T, INSIDE = (["POINTS", name] for name in ("u", "p", "t", "inside"))
COMPONENTS = {"u": 3, "p": 1, "t": 9, "inside": 1}


def heights(count):
    return np.linspace(0, 1, count) ** 2


def widths(like):
    """Of the nodes along y, which is stretched."""
    return np.convolve(np.diff(heights(like.shape[1])), [0.5, 0.5]).astype(like.dtype)


@functools.lru_cache(1)
def grid_of(box, double):
    nx, ny, nz = box.size
    return pv.rectilinear(np.arange(nx, dtype=float), heights(ny), np.arange(nz, dtype=float))


def array_of(box, double, name):
    """Each is made when a row first needs it."""
    data = grid_of(box, double)
    if not data.GetPointData().HasArray(name):
        values = fields.noise((*box.shape, COMPONENTS[name]), "d" if double else "f", len(name))
        pv.with_arrays(data, **{name: np.uint8(values < 0.9) if name == "inside" else values})
    return pv.vtk_to_numpy(data.GetPointData().GetArray(name)).reshape(*box.shape, -1)


def matrices(t):
    return t.reshape(*t.shape[:3], 3, 3)


def array_filter(box, double, name, reads, formula, properties, resident=False, passes=1, along=1):
    """The formula takes the arrays that the filter reads. A sample `along` an axis gives that sample of its result."""
    inputs = [array_of(box, double, array) for array in reads.split()]
    if properties.get("Along") == "Y":
        properties = properties | {"Values": widths(inputs[0]).tolist()}
    pipeline = Pipeline(name, grid_of(box, double), **properties)

    def review():
        result = pipeline.result("Result", pipeline.output().GetDimensions()[::-1])
        size = sum(values.nbytes for values in inputs)
        traffic = limits.Traffic(passes * size + result.nbytes, up=0 if resident else size, down=result.nbytes)
        return checks.formula(np, formula, result, inputs, double, along), traffic

    peers = [("NumPy", lambda: formula(*inputs))] * (box.points <= 256**3 and not resident)
    return pipeline.trial(review, pipeline.rerun if resident else None, peers=lambda: peers)


def plane(function, **settings):
    return lambda values: function(values, (0, 2), keepdims=True, **settings)


# The work, the arrays that it reads, NumPy's way, the properties, and other settings. The first three run on all grids.
WORKS = [
    ("GridBroadcast, add a vector", "u", lambda u: u + u.dtype.type([1, 2, 3]), {"Array": U, "Values": [1, 2, 3]}, {}),
    ("GridReduce, plane mean of vectors", "u", plane(np.mean), {"Array": U}, {}),
    (
        "BatchedAlgebra, tensor times vector",
        "t u",
        lambda t, u: np.einsum("...ij,...j->...i", matrices(t), u),
        {"A": T, "B": U},
        {},
    ),
    (
        "GridBroadcast, add a profile to scalars",
        "p",
        lambda p: p + widths(p)[:, None, None],
        {"Array": P, "Along": "Y"},
        {"along": 0},
    ),
    (
        "GridBroadcast, vectors less their plane mean",
        "u",
        lambda u: u - plane(np.mean)(u),
        {"Array": U, "Operation": "Subtract", "Operand": "Reduction"},
        {"passes": 2},
    ),
    ("GridReduce, plane mean of scalars", "p", plane(np.mean), {"Array": P}, {}),
    (
        "GridReduce, masked plane mean",
        "p inside",
        lambda p, inside: plane(np.mean, where=inside > 0)(p),
        {"Array": P, "Mask": INSIDE},
        {},
    ),
    ("GridReduce, plane variance", "p", plane(np.var), {"Array": P, "Reduction": "Variance"}, {}),
    (
        "GridReduce, mean over a stretched axis",
        "u",
        lambda u: np.einsum("zyxc,y->zxc", u, widths(u))[:, None],
        {"Array": U, "ReduceAxes": [0, 1, 0]},
        {"along": 0},
    ),
    (
        "BatchedAlgebra, tensor times tensor",
        "t",
        lambda t: (matrices(t) @ matrices(t)).reshape(t.shape),
        {"A": T, "B": T, "Operation": "Matrix Matrix"},
        {},
    ),
    (
        "BatchedAlgebra, dot",
        "u",
        lambda u: np.einsum("...i,...i->...", u, u)[..., None],
        {"A": U, "B": U, "Operation": "Dot"},
        {},
    ),
]


def cases():
    for box, double in fields.standard():
        grid, every_work = box.with_flow(""), not double and box in (fields.cube(128), fields.cube(256))
        for work, reads, formula, properties, settings in WORKS if every_work else WORKS[:3]:
            settings = settings | {
                "name": work.split(",")[0],
                "reads": reads,
                "formula": formula,
                "properties": properties,
            }
            yield case(work, array_filter, grid, double, **settings)
            if GPU and every_work:
                yield case(f"{work}, again", array_filter, grid, resident=True, **settings)


pv_trials.run(cases())
