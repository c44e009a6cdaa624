"""Extracts the vortex filaments of a file, and writes them as a .vtp and a picture."""

import argparse
from pathlib import Path

import picture
from paraview import simple


def main() -> None:
    parser = argparse.ArgumentParser(prog="./whorl demo", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=picture.SAMPLES / "turbulence.vti")
    parser.add_argument("--strength", type=float, default=0, help="circulation a filament (default: automatic)")
    parser.add_argument("--device", choices=["Auto", "GPU", "CPU"], default="Auto")
    parser.add_argument("--output", type=Path, default=Path(), help="the folder to write to")
    options = parser.parse_args()

    data = picture.open_data(options.file)
    filaments = simple.VortexFilaments(Input=data, Strength=options.strength, Device=options.device)
    lines = picture.lines_of(filaments)
    count, _ = picture.count_and_length(lines)
    print(f"Filaments: {count} of strength {picture.field(lines, 'Strength'):.3g} in {options.file.name}")
    print(f"Device:    {picture.field(lines, 'WhorlDevice')}, {picture.field(lines, 'WhorlSeconds'):.2f} s")

    options.output.mkdir(parents=True, exist_ok=True)
    vtp, png = (options.output / f"{options.file.stem}_filaments.{suffix}" for suffix in ("vtp", "png"))
    simple.SaveData(str(vtp), filaments, DataMode="Binary", CompressorType="ZLib")
    view = picture.new_view()
    picture.show_outline(data, view)
    picture.show_lines(filaments, view)
    picture.save(view, data, png)
    print(f"Lines:     {vtp}\nPicture:   {png}")


if __name__ == "__main__":
    main()
