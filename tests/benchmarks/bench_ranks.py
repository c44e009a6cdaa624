"""The solvers on several MPI ranks, through the C interface and under pvbatch: time, memory and traffic.

Each run starts from pieces in host memory, cut as ParaView cuts them, and ends with the results on those pieces.
The peer is one rank with as many threads in all. On the GPU, all ranks share one."""

import ctypes as c
import json
import os
import subprocess
import sys
from pathlib import Path

import capi
import capi_operator
import clebsch
import commands
import fields
import filaments
import harness
import numpy as np
import options
import timing
from rows import Row

SIDES = {  # on the CPU, and on the GPU
    "filaments": ([128, 256], [256]),
    "filaments, new strength": ([256], [256, 512]),
    "eigenmodes": ([128], [256]),
    "Clebsch map": ([96], []),
    "VortexFilaments": ([128], []),
    "ConnectionEigenmodes": ([128], []),
}
FILTERS = {"VortexFilaments": "CirculationError", "ConnectionEigenmodes": "Eigenvalues"}
TRAFFIC = ["messages", "bytes", "collectives"]


class Traffic(c.Structure):
    _fields_ = [(name, c.c_int64) for name in TRAFFIC]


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
    return capi.Piece(tuple(first), tuple(count))


def resident(key):
    return 1024 * int(Path("/proc/self/status").read_text().split(key)[1].split()[0])


class Calls:
    """run() returns a number that sums up the result."""

    def __init__(self, work, box, piece, velocity, communicator):
        self.work, self.box, self.velocity, self.flow = work, box, velocity, None
        self.context, self.team = capi.Context(), c.c_void_p()
        assert capi.lib.whorl_team_create(c.c_void_p(communicator), c.byref(self.team)) == 0
        capi.lib.whorl_team_take_traffic.restype = Traffic
        self.shared = (self.team, piece) if capi.lib.whorl_team_size(self.team) > 1 else None

    def prepare(self):
        capi.lib.whorl_team_take_traffic(self.team)
        self.flow = self.flow if "new strength" in self.work else None

    def run(self):
        box = self.box
        self.flow = flow = self.flow or capi.Flow(
            capi.Grid(self.context, box.size, box.spacing, shared=self.shared), self.velocity
        )
        if self.work == "eigenmodes":
            return capi_operator.Operator(flow.parent).refill(flow, box.strength).eigenmodes()[0][0]
        if self.work == "Clebsch map":
            solved = clebsch.Map(flow)
            solved.export(clebsch.RESULTS)
            return solved.relative_error
        found, settings = filaments.Result(), filaments.Options(box.strength, 1.0)
        flow.check(capi.lib.whorl_filaments_extract(flow, c.byref(settings), c.byref(found)))
        capi.lib.whorl_lines_free(c.byref(found.lines))
        return found.circulation_error

    def facts(self):
        traffic = capi.lib.whorl_team_take_traffic(self.team)
        facts = {name: getattr(traffic, name) for name in TRAFFIC}
        return facts | ({"memory": capi.lib.whorl_context_take_peak_memory(self.context)} if fields.GPU else {})


class Filter:
    def __init__(self, work, box, piece, velocity, _):
        import pv

        self.pv, self.work, self.data = pv, work, pv.image(box.spacing, Velocity=velocity)
        self.data.SetExtent(
            [end for low, count in zip(piece.first, piece.count, strict=True) for end in (low, low + count - 1)]
        )
        source = pv.simple.PVTrivialProducer(WholeExtent=[end for count in box.size for end in (0, count - 1)])
        source.GetClientSideObject().SetOutput(self.data)
        self.source, self.proxy = source, pv.make(work, source, Strength=box.strength)

    def prepare(self):
        self.data.Modified()
        self.proxy.SMProxy.MarkModified(self.proxy.SMProxy)

    def run(self):
        return self.pv.field(self.pv.output(self.proxy), FILTERS[self.work])

    def facts(self):
        return {}


def measure(work, side):
    """Runs on each rank. Memory is the piece, and all that the process gains."""
    from mpi4py import MPI

    world, box = MPI.COMM_WORLD, fields.cube(side)
    piece = piece_of(box.size, world.rank, world.size)
    places = zip(box.coordinates, piece.first, piece.count, strict=True)
    velocity = fields.sampled(box.flow, *(x[first : first + count] for x, first, count in places))
    job = (Filter if work in FILTERS else Calls)(work, box, piece, velocity, MPI._addressof(world))
    Path("/proc/self/clear_refs").write_text("5")
    before, times, answers = resident("VmRSS:") - velocity.nbytes, [], []
    while len(times) < 6 and sum(times[1:]) < timing.SLOW:
        job.prepare()
        world.Barrier()
        times.append(world.allreduce(timing.once(lambda: answers.append(job.run())), MPI.MAX))
    own = {"memory": resident("VmHWM:") - before} | job.facts()
    most = {name: world.allreduce(value, MPI.MAX) for name, value in own.items()}
    if world.rank == 0:
        print(json.dumps({"first": times[0], "later": np.median(times[1:]), "answer": answers[-1], "facts": most}))


def launch(work, side, ranks, threads):
    command = ["mpiexec", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
    command += [commands.paraview("pvbatch"), "--symmetric"] if work in FILTERS else [sys.executable]
    environment = os.environ | {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.run([*command, __file__, work, str(side)], env=environment, stdout=subprocess.PIPE, check=True)
    return json.loads(printed.stdout.splitlines()[-1])


def compare(name, work, box, ranks):
    alone, team = launch(work, box.size[0], 1, ranks), launch(work, box.size[0], ranks, 1)
    memory = team["facts"].pop("memory")
    row = Row(
        name,
        box.name,
        "single",
        "GPU" if fields.GPU else f"CPU {ranks}",
        box.points,
        team["first"],
        team["later"],
        memory,
    )
    row.peers = {"one rank": alone["later"]}
    row.checks = {"from one rank": (abs(team["answer"] / alone["answer"] - 1), 1e-5 if "igenmodes" in work else 0.1)}
    row.facts = {"share of memory": memory / alone["facts"]["memory"], **team["facts"]}
    row.emit()


def main():
    if fields.GPU and not capi.has_gpu():
        harness.skip("there is no GPU")
    if commands.cached("WHORL_MPI").upper() not in ("ON", "1", "TRUE"):
        harness.skip("this build has no MPI")
    for work, sides in SIDES.items():
        for box in map(
            fields.cube, sides[fields.GPU] if work not in FILTERS or commands.cached("WHORL_PARAVIEW_BIN") else []
        ):
            for ranks in (2, 4):
                if options.wanted(name := f"{work} on {ranks} ranks", box.name, "single"):
                    compare(name, work, box, ranks)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(sys.argv[1], int(sys.argv[2]))
    else:
        main()
