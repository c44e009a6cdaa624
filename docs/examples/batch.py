"""Turns a time series into one .vtp a step and filaments.csv, at one strength throughout."""

import argparse
import csv
import sys
from pathlib import Path

import picture
from paraview import simple
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter


def automatic_strength(filaments: picture.Proxy, times: list[float]) -> float:
    """The largest of the first, middle and last steps' own, since too small a strength cannot be resolved."""
    probes = {times[0], times[len(times) // 2], times[-1]}
    return max(float(picture.field(picture.lines_of(filaments, time), "Strength")) for time in probes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="one file with time steps, or one file a step")
    parser.add_argument("--output", type=Path, required=True, help="the folder to write to")
    parser.add_argument("--strength", type=float, default=0, help="circulation a filament (default: automatic)")
    options = parser.parse_args()

    data = picture.open_data(*options.files)
    stored = data.GetProperty("TimestepValues")
    times = (stored and stored[:]) or [0.0]
    filaments = simple.VortexFilaments(Input=data)
    filaments.Strength = options.strength or automatic_strength(filaments, times)

    options.output.mkdir(parents=True, exist_ok=True)
    writer = vtkXMLPolyDataWriter()
    writer.SetDataModeToBinary()
    with (options.output / "filaments.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["step", "time", "strength", "filaments", "length"])
        for step, time in enumerate(times):
            lines = picture.lines_of(filaments, time)
            writer.SetInputData(lines)
            writer.SetFileName(str(options.output / f"filaments_{step:04}.vtp"))
            if not writer.Write():
                sys.exit(f"Cannot write {writer.GetFileName()}.")
            count, length = picture.count_and_length(lines)
            table.writerow([step, time, filaments.Strength, count, length])
            print(f"Step {step + 1} of {len(times)}: time {time:g}, {count} filaments", flush=True)


if __name__ == "__main__":
    main()
