"""Prints the table of times, and then the targets. docs/performance.md explains the columns.

Each part is a script bench_PART.py, which runs once a device in a process of its own: under pvpython if its name starts
with pv_, else under this Python. Its rows join the table, and its other lines pass through. Status 77 skips it.
The exit status is 1 if a result is wrong or a part fails; a missed target leaves it 0.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import rows
import targets

HERE = Path(__file__).resolve().parent
PATHS = [str(HERE.parent / "support"), str(HERE.parents[1] / "sample_data"), str(HERE)]
SKIPPED = 77


def pattern(text):
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise argparse.ArgumentTypeError(f"no regular expression: {error}") from error


def arguments():
    parts = [script.stem.removeprefix("bench_") for script in sorted(HERE.glob("bench_*.py"))]
    parser = argparse.ArgumentParser("./whorl bench", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", default=parts, help=f"by default all: {', '.join(parts)}")
    add("--device", choices=["GPU", "CPU"], default=os.environ.get("WHORL_TEST_DEVICE"), help="by default both")
    add(
        "--rows", default="", type=pattern, metavar="REGEX", help="only the rows whose 'work; input; precision' matches"
    )
    add("--skip", default="$^", type=pattern, metavar="REGEX", help="not those that match")
    add("--no-peers", action="store_true", help="time Whorl alone")
    add("--seconds", type=float, default=1e9, help="start no more rows of a part after this time")
    add("--pvpython", default="pvpython", metavar="PROGRAM")
    add("--save", default=os.devnull, metavar="FILE", help="append the run to a file")
    add("--show", nargs="+", metavar="FILE", help="run nothing, and print saved runs as one table")
    chosen = parser.parse_args()
    for part in set(chosen.parts) - set(parts):
        sys.exit(f"There is no {HERE}/bench_{part}.py. The parts are {', '.join(parts)}.")
    return chosen


def run_part(part, device, chosen, cache):
    """Yields the part's lines."""
    options = {"rows": chosen.rows, "skip": chosen.skip, "peers": not chosen.no_peers, "seconds": chosen.seconds}
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([*PATHS, *filter(None, [os.environ.get("PYTHONPATH")])]),
        "OPENBLAS_THREAD_TIMEOUT": "4",  # else its idle threads spin, and take cores from the call after a check
        "WHORL_TEST_DEVICE": device,
        "WHORL_BENCH": json.dumps(options | {"cache": cache}),
    }
    if part == "pv_leaks":  # malloc counts the free blocks in its threads' caches as used, and those fill slowly
        environment["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=0"
    command = [chosen.pvpython if part.startswith("pv_") else sys.executable, HERE / f"bench_{part}.py"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        yield from process.stdout
    if process.returncode not in (0, SKIPPED):
        yield rows.Row(f"bench_{part}.py", "", "", device, failure=f"it ended with status {process.returncode}").line()


def run_parts(chosen):
    with tempfile.TemporaryDirectory(prefix="whorl-bench-") as cache, open(chosen.save, "a", buffering=1) as saved:
        for device in [chosen.device] if chosen.device else ["GPU", "CPU"]:
            for part in chosen.parts:
                for line in run_part(part, device, chosen, cache):
                    saved.write(line)
                    yield line


def main():
    chosen, table = arguments(), []
    saved = [line for name in chosen.show or () for line in Path(name).read_text().splitlines()]
    print(rows.HEADING, flush=True)
    for line in saved if chosen.show else run_parts(chosen):
        if row := rows.parse(line):
            table.append(row)
        print(row or line.rstrip(), flush=True)
    print("", *targets.report(table), sep="\n")
    wrong = sum(not row.right for row in table)
    print(f"\n{len(table)} rows, {wrong} wrong.")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
