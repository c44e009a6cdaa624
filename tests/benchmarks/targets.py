"""The targets, each judged on the rows of one device. A target whose rows were not run says so."""

import re

from rows import number

EXTRACT, EIGEN = "whorl_filaments_extract", "whorl_operator_eigenmodes"
NEW_FIELD = f"{EXTRACT}, new field"
SOLVERS = (
    NEW_FIELD,
    "whorl_zero_lines",
    "whorl_operator_solve",
    EIGEN,
    "whorl_operator_minimise",
    "whorl_clebsch_create",
)
FLOW_256, TREFOIL_256, PUBLISHED = "turbulence 256^3", "trefoil 256^3", "published 50^3"


class Table:
    """Look-ups raise LookupError where a row is missing or wrong."""

    def __init__(self, rows):
        self.rows = {(row.work, row.input, row.precision): row for row in rows if row.right}

    def __call__(self, work, given, precision="single"):
        return self.rows[work, given, precision]

    def all(self, work, given=""):
        """Both are patterns."""
        found = [row for row in self.rows.values() if re.fullmatch(work, row.work) and re.search(given, row.input)]
        if not found:
            raise LookupError(work)
        return found

    def only(self, work):
        return self.all(work)[0]


def seconds(*key):
    return lambda t: t(*key).later


def lead(work, given, peer=None, own=None):
    """Over the best peer, or one by name. The time may be that of another work on the same input."""

    def value(t):
        times = t(work, given).peers
        return (times[peer] if peer else sorted(times.values())[0]) / t(own or work, given).later

    return value


def least_limit(work, given):
    return lambda t: 100 * min(row.limit for row in t.all(work, given))


def most(work, fact):
    return lambda t: max(row.facts[fact] for row in t.all(work))


def eigenvalue_error(given):
    return lambda t: abs(t(EIGEN, given).facts["lowest"] / t(EIGEN, given, "double").facts["lowest"] - 1)


def growth(measure, small, large):
    return lambda t: getattr(large(t), measure) / getattr(small(t), measure)


def real_files(t):
    """An unstructured file is resampled by VTK for a new field, and not for a new strength."""
    rows = t.all("VortexFilaments, real file", "^(?!disk_out_ref)") + t.all("VortexFilaments, real file, new Strength")
    return max(row.later for row in rows)


def slow_array_filters(t):
    rows = t.all("(Grid|Batched).*", r"^(128|256)\^3")
    return sum(row.peers["NumPy"] < 2 * row.later and row.limit < 0.85 for row in rows)


def two_ranks(t):
    return max(row.later / row.peers["one rank"] for row in t.all(".* on 2 ranks"))


def on_gpu():
    """Yields the text, the value, and whether that must be at most or at least the bound."""
    yield "Apply, 256^3, over cuSPARSE's best", lead("whorl_operator_apply", FLOW_256), ">=", 3.2
    yield "Refill CSR, 256^3, s", seconds("whorl_operator_refill, CSR", FLOW_256), "<=", 0.45e-3
    for given, bound in (TREFOIL_256, 80), (FLOW_256, 20):
        yield f"Lowest eigenpair, {given}, over eigsh", lead(EIGEN, given), ">=", bound
        yield "  its error, against double precision", eigenvalue_error(given), "<=", 1e-4
    for n, bound in (4, 10), (8, 3), (16, None):
        key = "whorl_matrix_vector", f"large, complex {n}"
        yield f"Complex matrix times vector, {n}, % of the copy rate", least_limit(key[0], f"{key[1]}$"), ">=", 95
        if bound:
            yield "  over cuBLAS", lead(*key, "cuBLAS"), ">=", bound
    yield "Repeat a row of 512, % of the fill rate", least_limit("whorl_broadcast, repeat", "512"), ">=", 95
    yield "Broadcast add, the worst layout, % of the copy rate", least_limit("whorl_broadcast, add", ""), ">=", 95
    yield "Mean, the worst axes, % of the copy rate", least_limit("whorl_reduce, mean", " over "), ">=", 90
    yield "Dot product, over PyTorch", lead("whorl_dot_product", "large, 3-vectors"), ">=", 2.5
    yield "VortexFilaments, 256^3, s", seconds("VortexFilaments", FLOW_256), "<=", 0.05
    yield "  a new Strength, s", seconds("VortexFilaments, new Strength", FLOW_256), "<=", 0.03
    yield "VortexFilaments, 512^3, s", seconds("VortexFilaments", "turbulence 512^3"), "<=", 0.4
    yield "  device bytes a point", lambda t: t("VortexFilaments", "turbulence 512^3").memory / 512**3, "<=", 48
    yield "VortexFilaments, 1024^3, s", seconds("VortexFilaments", "turbulence 1024^3"), "<=", float("inf")
    yield "ClebschMap, the published case, s", seconds("ClebschMap", PUBLISHED), "<=", 0.15
    yield "  128^3, s", seconds("ClebschMap", "published 128^3"), "<=", 1
    yield "The slowest real file, s", real_files, "<=", 0.05
    yield "Device bytes that an execution leaves", most(".*executions", "device bytes each"), "<=", 0


def on_cpu():
    yield "VortexFilaments, 128^3, over Vortex Cores", lead("VortexFilaments", "turbulence 128^3"), ">=", 3
    yield "  72^3, over eigsh", lead(NEW_FIELD, "turbulence 72^3", own="VortexFilaments"), ">=", 50
    for given in "trefoil 96^3", "turbulence 96^3":
        yield (
            f"ConnectionEigenmodes, {given}, over PRIMME",
            lead(EIGEN, given, "PRIMME", "ConnectionEigenmodes"),
            ">=",
            5,
        )
    yield "ClebschMap, the published case, s", seconds("ClebschMap", PUBLISHED), "<=", 4
    yield "Array filters under 2x NumPy and 85% of the copy rate", slow_array_filters, "<=", 0
    yield "The slowest real file, s", real_files, "<=", 1.5
    yield "The time of 2 ranks, over one rank's with 2 threads", two_ranks, "<=", 1.2
    yield "A rank's share of the memory, on 4 ranks", most(".* on 4 ranks", "share of memory"), "<=", 0.35


def on_both():
    yield "The most that a filter adds, ms", most(".*overhead", "ms added"), "<=", 1
    yield (
        "Host bytes that an execution leaves",
        most(".*executions", "host bytes each"),
        "<=",
        16,
    )  # malloc's least is 32
    for measure, label in ("later", "time"), ("memory", "memory"):
        for work in SOLVERS:
            flow = "trefoil" if work.endswith("minimise") else "turbulence"
            pair = (lambda t, w=work, given=given: t(w, given) for given in (f"{flow} 119^3", f"{flow} 256^3"))
            yield f"Ten times the points, {label} of {work}", growth(measure, *pair), "<=", 12
        pair = (lambda t, w=work: t.only(f"{EXTRACT}, {w}") for work in ("few filaments", "ten times as many"))
        yield f"Ten times the filaments, {label}", growth(measure, *pair), "<=", 12


def judge(rows, devices, targets):
    for text, value, sense, bound in targets:
        verdicts = []
        for device in devices:
            try:
                found = value(Table(row for row in rows if row.device == device))
            except LookupError:
                continue
            verdicts.append(
                (device, number(found), "pass" if (found <= bound if sense == "<=" else found >= bound) else "MISS")
            )
        for device, found, verdict in verdicts or [(devices[0][:3], "", "not run")]:
            yield LINE.format(text, device, found, f"{sense} {bound:g}", verdict)


LINE = "{:70} {:6} {:>9} {:>11}  {}"


def report(rows):
    yield LINE.format("Target", "", "Measured", "Bound", "")
    for kind, own in ("GPU", on_gpu), ("CPU", on_cpu):
        if devices := sorted({row.device for row in rows if row.device.startswith(kind)}):
            load = "Load the plugin without starting CUDA, s", seconds("Load the plugin", "", ""), "<=", 0.1
            yield from judge(rows, devices, [*own(), *on_both(), load])
