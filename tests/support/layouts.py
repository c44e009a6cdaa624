"""Seeded arrays in the layouts that callers have."""

import numpy as np

FLOATS = [np.float32, np.float64, np.complex64, np.complex128]
FILLER = -777


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def numbers(rng, shape, dtype):
    values = rng.standard_normal(shape)
    return np.asarray(values + 1j * rng.standard_normal(shape) if np.dtype(dtype).kind == "c" else values).astype(dtype)


def laid_out(rng, values, style=None):
    """A copy in memory of its own, surrounded by FILLER. Half start off a 16-byte boundary."""
    style = style or pick(rng, ["rows", "rows", "rows", "columns", "columns", "permuted", "gaps"])
    order = list(range(values.ndim))
    if style == "columns":
        order[-2:] = order[-2:][::-1]
    elif style != "rows":
        order = list(rng.permutation(values.ndim))
    steps = [pick(rng, [1, 1, -1, 2]) if style == "gaps" else 1 for _ in order]
    shape = [values.shape[axis] * abs(step) + (style == "gaps") for axis, step in zip(order, steps, strict=True)]
    offset, reals = pick(rng, [0, 0, 0, 1, 2, 3]), int(np.prod(shape)) * values.itemsize // values.real.itemsize
    memory = np.full(reals + 8, FILLER, values.real.dtype)
    block = memory[offset : offset + reals].view(values.dtype).reshape(shape)
    for place, (axis, step) in enumerate(zip(order, steps, strict=True)):
        block = block[(slice(None),) * place + (slice(None, None, step),)]
        block = block[(slice(None),) * place + (slice(values.shape[axis]),)]
    view = block.transpose(np.argsort(order).astype(int))
    view[...] = values
    return view


def room_for(rng, shape, dtype, style=None):
    return laid_out(rng, np.full(shape, 12345, dtype), style)


def assert_result(found, expected, tolerance, label=""):
    """`found` comes from room_for(). Within `tolerance` epsilons of the expected, with nothing round it written."""
    scale = np.finfo(found.dtype).eps * tolerance
    np.testing.assert_allclose(found, np.broadcast_to(expected, found.shape), rtol=scale, atol=scale, err_msg=label)
    memory = found.base
    assert (memory != FILLER).sum() == found.nbytes // memory.itemsize, f"{label}: wrote outside the result"


def widened(values):
    return values.astype(complex if values.dtype.kind == "c" else float)
