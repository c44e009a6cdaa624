"""Turns the cases of a part into rows: times each trial and its peers, and checks its result."""

import ctypes
import gc
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

import capi
import harness
import limits
import options
import timing
from rows import Row

GPU = harness.DEVICE == "GPU"
if GPU and not capi.has_gpu():
    harness.skip("there is no GPU")
context = capi.Context()


@dataclass
class Trial:
    call: Callable
    # After the calls, returns the checks, the limits.Traffic of one call, and optionally other facts.
    review: Callable
    prepare: Callable = None  # before each call, untimed
    peers: Callable = tuple  # yields the name and the call of each
    wait: Callable = None  # for the queued work of a peer
    close: Callable = None


@dataclass
class Case:
    """A trial that is not yet set up. `input` has a `name` and a number of `points`."""

    work: str
    input: object
    double: bool
    make: Callable  # of the input, `double` and the settings
    settings: dict


def case(work, make, given, double=False, **settings):
    return Case(work, given, double, make, settings)


class PoolMeter:
    """The most memory that the C interface holds on its device."""

    def __init__(self):
        capi.lib.whorl_context_trim(context)
        capi.lib.whorl_context_take_peak_memory(context)

    def peak(self):
        return capi.lib.whorl_context_take_peak_memory(context)


def synchronize():
    context.check(capi.lib.whorl_context_synchronize(context))


def measure(row, trial, meter_type, rates):
    ctypes.CDLL(None).malloc_trim(0)
    meter = meter_type()
    row.first, row.later = timing.seconds(trial.call, prepare=trial.prepare, wait=synchronize if GPU else None)
    row.memory = meter.peak()
    checks, traffic, *facts = trial.review()
    row.checks = {name: (float(error), bound) for name, (error, bound) in checks.items()}
    row.limit = traffic and rates.least_seconds(traffic) / row.later
    for name, call in trial.peers() if options.PEERS else ():
        row.peers[name] = timing.seconds(call, wait=trial.wait)[1]
    row.facts = {name: float(value) for found in facts for name, value in found.items()}  # a peer may add to them


def run(cases, meter_type=PoolMeter):
    names = [(each.work, each.input.name, "double" if each.double else "single", each) for each in cases]
    chosen = [each for each in names if options.wanted(*each[:3])]
    if not chosen:
        return
    end, rates = time.monotonic() + options.SECONDS, limits.measure(GPU, threads())
    print(f"{context.name}: {rates}", flush=True)
    for done, (*name, each) in enumerate(chosen):
        if time.monotonic() > end:
            print(f"The time is up: {len(chosen) - done} rows are left out.", flush=True)
            break
        row, trial = Row(*name, "GPU" if GPU else f"CPU {threads()}", each.input.points), None
        try:
            trial = each.make(each.input, each.double, **each.settings)
            measure(row, trial, meter_type, rates)
        except Exception as error:  # the other rows still count
            row.failure = f"{type(error).__name__}: {error}"
        row.emit()
        if trial and trial.close:
            trial.close()
        del trial
        gc.collect()


def threads():
    return int(re.search(r"\d+", capi.Context("CPU").name)[0])
