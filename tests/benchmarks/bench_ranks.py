"""The solvers on several MPI ranks, through the C interface: time, memory and traffic.

Each run starts from pieces cut as ParaView cuts them, in host memory, and ends with the results on those pieces."""

import ctypes as c
import json
import os
import subprocess
import sys
from pathlib import Path

import capi
import capi_operator
import clebsch
import fields
import filaments
import harness
import numpy as np
import options
import timing
from rows import Row

SIZES = {"filaments": (128, 256), "eigenmodes": (128,), "Clebsch map": (96,)}
GPU_SIZES = {"filaments": (256, 512), "eigenmodes": (256,), "Clebsch map": (128,)}


class Traffic(c.Structure):
    _fields_ = [(name, c.c_int64) for name in ("messages", "bytes", "collectives")]


def piece_of(size, rank, ranks):
    """Halves the longest side, and of equal ones the last."""
    first, count = [0, 0, 0], list(size)
    while ranks > 1:
        axis, lower = max(range(3), key=lambda axis: (count[axis], axis)), ranks // 2
        cut = (count[axis] - 1) * lower // ranks
        if rank < lower:
            count[axis], ranks = cut + 1, lower
        else:
            first[axis], count[axis], rank, ranks = first[axis] + cut, count[axis] - cut, rank - lower, ranks - lower
    return first, count


def resident(key):
    return 1024 * int(Path("/proc/self/status").read_text().split(key)[1].split()[0])


def solve(work, grid, velocity, strength):
    """Returns a number that sums up the result."""
    flow = capi.Flow(grid, velocity)
    if work == "filaments":
        result = filaments.Result()
        flow.check(capi.lib.whorl_filaments_extract(flow, c.byref(filaments.Options(strength, 1.0)), c.byref(result)))
        capi.lib.whorl_lines_free(c.byref(result.lines))
        return result.circulation_error
    if work == "eigenmodes":
        return capi_operator.Operator(grid).refill(flow, strength).eigenmodes()[0][0]
    solved = clebsch.Map(flow)
    solved.export(clebsch.RESULTS)
    return solved.relative_error


def measure(work, side):
    """Runs on each rank. Memory counts from before the piece is loaded."""
    from mpi4py import MPI

    world, team, box = MPI.COMM_WORLD, c.c_void_p(), fields.cube(side)
    assert capi.lib.whorl_team_create(c.c_void_p(MPI._addressof(world)), c.byref(team)) == 0
    capi.lib.whorl_team_take_traffic.restype = Traffic
    first, count = piece_of(box.size, world.rank, world.size)
    velocity = fields.sampled(box.flow, *(x[i : i + n] for x, i, n in zip(box.coordinates, first, count, strict=True)))
    context = capi.Context()
    shared = (team, capi.Piece(tuple(first), tuple(count))) if world.size > 1 else None
    Path("/proc/self/clear_refs").write_text("5")
    before, found = resident("VmRSS:") - velocity.nbytes, {}

    def run():
        found["answer"] = solve(work, capi.Grid(context, box.size, box.spacing, shared=shared), velocity, box.strength)
        found["traffic"] = capi.lib.whorl_team_take_traffic(team)

    times = []
    for _ in range(6):
        world.Barrier()
        times.append(world.allreduce(timing.once(run), MPI.MAX))
        if sum(times[1:]) > timing.SLOW:
            break
    on_gpu = harness.DEVICE == "GPU"
    own = {name: getattr(found["traffic"], name) for name, _ in Traffic._fields_}
    own["memory"] = capi.lib.whorl_context_take_peak_memory(context) if on_gpu else resident("VmHWM:") - before
    most = {name: world.allreduce(value, MPI.MAX) for name, value in own.items()}
    if world.rank == 0:
        print(json.dumps({"first": times[0], "later": np.median(times[1:]), "answer": found["answer"], **most}))


def launch(work, side, ranks, threads):
    command = ["mpiexec", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": "1"}
    command += [sys.executable, __file__, work, str(side)]
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def main():
    """One rank of as many threads in all is the peer, or on the GPU one rank with the same one GPU."""
    if fields.GPU and not capi.has_gpu():
        harness.skip("there is no GPU")
    for work, sides in (GPU_SIZES if fields.GPU else SIZES).items():
        for box in map(fields.cube, sides):
            for ranks in (2, 4):
                if options.wanted(name := f"{work} on {ranks} ranks", box.name):
                    alone, team = launch(work, box.size[0], 1, ranks), launch(work, box.size[0], ranks, 1)
                    difference = abs(team["answer"] / alone["answer"] - 1)
                    facts = {name: team[name] for name, _ in Traffic._fields_}
                    Row(
                        name,
                        box.name,
                        "single",
                        "GPU" if fields.GPU else f"CPU {ranks}",
                        box.points,
                        team["first"],
                        team["later"],
                        team["memory"],
                        peers={"one rank": alone["later"]},
                        checks={"from one rank": (difference, 1e-5 if work == "eigenmodes" else 0.1)},
                        facts={"share of memory": team["memory"] / alone["memory"], **facts},
                    ).emit()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(sys.argv[1], int(sys.argv[2]))
    else:
        main()
