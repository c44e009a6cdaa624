"""What 500 executions of each filter leave in memory."""

import ctypes as c

import fields
import numpy as np
import pv_trials
from pv_twins import FILTERS, compared
from trials import GPU, case

EXECUTIONS = 500
BOX = fields.cube(32 if GPU else 8, "ABC")  # the GPU's pool grows by 2 MiB or more, which a tiny grid would hide


class Heap(c.Structure):
    _fields_ = [("counts", c.c_size_t * 10)]  # struct mallinfo2


def held_bytes():
    """On the host, by malloc's count; and on the GPU."""
    count = c.CDLL(None).mallinfo2
    count.restype = Heap
    mapped, used = count().counts[4:8:3]
    return np.array([mapped + used, -pv_trials.free_device_bytes()])


def growth(pipeline, _):
    held = []
    for executions in 20, EXECUTIONS:  # the first let the pools settle
        for _ in range(executions):
            pipeline.renew()
            pipeline.update()
        held.append(held_bytes())
    return dict(zip(("host bytes each", "device bytes each"), (held[1] - held[0]) / EXECUTIONS, strict=True))


pv_trials.run(case(f"{name}, {EXECUTIONS} executions", compared, BOX, name=name, measure=growth) for name in FILTERS)
