"""Draws the pictures of docs/gallery.md."""

import argparse
from collections.abc import Callable
from pathlib import Path

import picture
from paraview import simple
from picture import Proxy


def sample(name: str) -> Proxy:
    return picture.open_data(picture.SAMPLES / f"{name}.vti")


def filaments(data: Proxy, view: Proxy, strength: float = 0) -> Proxy:
    picture.show_lines(simple.VortexFilaments(Input=data, Strength=strength), view)
    return data


def turbulence(view: Proxy) -> Proxy:
    data = sample("turbulence")
    picture.show_outline(data, view)
    return filaments(data, view)


def point_vortices(view: Proxy) -> Proxy:
    plane = simple.ExtractSubset(Input=sample("turbulence"), VOI=[0, 47, 0, 47, 24, 24])
    picture.show_outline(plane, view)
    return filaments(plane, view, 0.008)


def clebsch(view: Proxy) -> Proxy:
    fit = simple.ClebschMap(Input=sample("trefoil"))
    tube = simple.Contour(Input=fit, ContourBy=["POINTS", "TubeLevel"], Isosurfaces=[0.4])
    picture.show_surface(tube, view, ("POINTS", "TubeLevel"), -1, 1)
    picture.show_lines(fit, view, port=1)
    return fit


def eigenmode(view: Proxy) -> Proxy:
    modes = simple.ConnectionEigenmodes(Input=sample("trefoil"), Strength=1)
    picture.show_lines(simple.ZeroLines(Input=modes, Vectors=["POINTS", "Velocity"], Strength=1), view)
    plane = simple.Slice(Input=modes)
    plane.SliceType.Normal = [0, 0, 1]
    picture.show_surface(plane, view, ("POINTS", "Mode0"), 0, 1.2).Specular = 0
    return modes


def abrikosov(view: Proxy) -> Proxy:
    square = simple.Wavelet(WholeExtent=[-60, 60, -60, 60, 0, 0])
    uniform = simple.Calculator(Input=square, Function="0.02 * coordsX * jHat", ResultArrayName="A")
    lattice = simple.GinzburgLandau(Input=uniform, CoherenceLength=4)
    picture.show_surface(lattice, view, ("POINTS", "Psi"), 0, 1)
    return lattice


# Each draws into a view and returns the data to look at, from as near as its zoom says.
SCENES: dict[str, tuple[Callable[[Proxy], Proxy], float]] = {
    "turbulence": (turbulence, 1),
    "linked_rings": (lambda view: filaments(sample("linked_rings"), view, 1), 3),
    "trefoil": (lambda view: filaments(sample("trefoil"), view, 1), 2.6),
    "bundle": (lambda view: filaments(sample("trefoil"), view, 0.25), 2.6),
    "point_vortices": (point_vortices, 1.3),
    "clebsch": (clebsch, 2.6),
    "eigenmode": (eigenmode, 1.6),
    "abrikosov": (abrikosov, 1.3),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(SCENES), help=f"of {', '.join(SCENES)} (default: all)")
    parser.add_argument("--output", type=Path, default=Path(__file__).resolve().parents[1] / "images")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    view = picture.new_view()
    for name in options.scenes:
        draw, zoom = SCENES[name]
        simple.HideAll(view)
        picture.save(view, draw(view), options.output / f"{name}.png", (800, 600), zoom)
        print(options.output / f"{name}.png", flush=True)


if __name__ == "__main__":
    main()
