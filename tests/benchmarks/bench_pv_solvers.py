"""The filters that solve or trace, in pvpython. The public data sets follow, where they are present."""

import functools
import itertools

import checks
import fields
import harness
import limits
import numpy as np
import pv
import pv_trials
import real_files
from fields import SHIFT, pairs
from pv_trials import Pipeline
from trials import GPU, case

U, PSI, WAVES = (["POINTS", name] for name in ("u", "psi", "waves"))
OPTIMISED = pv.simple.GetParaViewVersion().major >= 6  # Debian's 5.11 is built without optimisation: it is no peer


@functools.lru_cache(1)
def flow_image(box):
    return pv.image(box.spacing, u=box.velocity)


def solver(name, box, double, data=None, **properties):
    precision = "Double" if double else "Single"
    return Pipeline(name, data or flow_image(box), Precision=precision, **properties)


def complex_result(pipeline, name, box):
    values = pipeline.result(name, box.shape)
    return values.view(np.result_type(values, np.complex64))[..., 0]


def vtk_peer(name, algorithms):
    """Each of VTK's algorithms takes the output of the one before."""
    for before, after in itertools.pairwise(algorithms):
        after.SetInputConnection(before.GetOutputPort())
    return name, lambda: (algorithms[0].Modified(), algorithms[-1].Update())


def vortex_cores(box):
    if OPTIMISED and not GPU and box.points <= 128**3:
        from vtkmodules.vtkFiltersFlowPaths import vtkVortexCore

        cores = vtkVortexCore()
        cores.SetInputData(flow_image(box))
        cores.SetInputArrayToProcess(0, 0, 0, 0, "u")
        yield vtk_peer("Vortex Cores", [cores])


def two_contours(box, waves):
    if OPTIMISED and not GPU:
        from vtkmodules.vtkFiltersCore import vtkContourFilter, vtkFlyingEdges3D

        surface, lines = vtkFlyingEdges3D(), vtkContourFilter()
        surface.SetInputData(pv.image(box.spacing, real=waves.real, imaginary=waves.imag))
        surface.InterpolateAttributesOn()
        for contour, part in (surface, "real"), (lines, "imaginary"):
            contour.SetInputArrayToProcess(0, 0, 0, 0, part)
            contour.SetValue(0, 0)
            contour.ComputeNormalsOff()
        yield vtk_peer("two Contours", [surface, lines])


def new_strength(pipeline):
    scales = itertools.cycle((1.01, 1.0))
    return lambda: setattr(pipeline.proxy, "StrengthScale", next(scales))


def vortex_filaments(box, double, slider=False):
    pipeline = solver("VortexFilaments", box, double, Vectors=U, Strength=box.strength)

    def review():
        lines = pv.polylines(pipeline.output())
        found = checks.circulation(lines, box.velocity, box.coordinates, pipeline.field("Strength"))
        traffic = limits.on_nodes(box.points * np.prod(pipeline.field("Refinement")), double, limits.FILAMENTS)
        traffic.up = 0 if slider else box.velocity.nbytes
        assert not slider or pipeline.field("FieldUploads") == 1, "the field was uploaded again"
        return found, traffic, {"lines": len(lines)}

    if slider:
        return pipeline.trial(review, new_strength(pipeline))
    return pipeline.trial(review, peers=lambda: () if double else vortex_cores(box))


def clebsch_map(box, double, slider=False):
    pipeline = solver("ClebschMap", box, double, Vectors=U, Strength=box.strength * (box.flow == "published"))
    counts = itertools.cycle((17, 16))

    def review():
        strength, points = pipeline.field("Strength"), box.points * np.prod(pipeline.field("Refinement"))
        count, lines = pipeline.proxy.NumberOfLines, pv.polylines(pipeline.output(1))
        found = checks.clebsch_map(box, pipeline.result("Spinor", box.shape), strength)
        found |= checks.circulation(lines, box.velocity, box.coordinates, strength / count)
        rounds = 0 if slider else np.size(pipeline.field("Energy"))
        traffic = limits.on_nodes(points, double, limits.CLEBSCH_ROUND * rounds + 4 * count)
        if not slider:
            traffic.up, traffic.down = box.velocity.nbytes, limits.on_nodes(box.points, double, 11).moved
        return found, traffic, {"error": pipeline.field("RelativeError")}

    return pipeline.trial(review, (lambda: setattr(pipeline.proxy, "NumberOfLines", next(counts))) if slider else None)


def operator_review(pipeline, box, double, found, numbers, fields_up=0, **facts):
    iterations = pipeline.field("Iterations")
    traffic = limits.on_nodes(box.points, double, limits.REFILL + numbers * max(iterations, 1), 2 * fields_up, 2)
    traffic.up += box.velocity.nbytes
    return found | {"unconverged": (1 - pipeline.field("Converged"), 0)}, traffic, {"iterations": iterations, **facts}


def laplacian(box, double, solve=False):
    field = fields.complex_noise(box, double)
    data = flow_image(box).NewInstance()
    data.ShallowCopy(flow_image(box))
    pv.with_arrays(data, psi=pairs(field))
    settings = {"Operation": "Solve", "Shift": SHIFT} if solve else {}
    pipeline = solver("ConnectionLaplacian", box, double, data, Vectors=U, Field=PSI, Strength=box.strength, **settings)

    def review():
        result = complex_result(pipeline, "Result", box)
        found = (
            checks.solution(box, field, result, SHIFT, double) if solve else checks.product(box, field, result, double)
        )
        return operator_review(pipeline, box, double, found, limits.SOLVE if solve else limits.PRODUCT, 1)

    return pipeline.trial(review)


def eigenmodes(box, double):
    pipeline = solver("ConnectionEigenmodes", box, double, Vectors=U, Strength=box.strength, NumberOfModes=1)

    def review():
        found = checks.eigenpair(box, pipeline.field("Eigenvalues"), complex_result(pipeline, "Mode0", box))
        return operator_review(pipeline, box, double, found, limits.EIGENMODE)

    return pipeline.trial(review)


def ginzburg_landau(box, double):
    pipeline = solver("GinzburgLandau", box, double, Vectors=U, Strength=box.strength)

    def review():
        found = checks.minimum(box, complex_result(pipeline, "Psi", box), pipeline.field("Energy"))
        return operator_review(pipeline, box, double, found, limits.MINIMISE)

    return pipeline.trial(review)


def zero_lines(box, double):
    waves = box.waves(double)
    pipeline = solver("ZeroLines", box, double, pv.image(box.spacing, waves=pairs(waves)), Field=WAVES)
    traffic = limits.Traffic(waves.nbytes, up=waves.nbytes)
    return pipeline.trial(
        lambda: (checks.zero_lines(box, pv.polylines(pipeline.output())), traffic),
        peers=lambda: two_contours(box, waves),
    )


def real_file(file, double, slider=False):
    """The loop error is the filter's own, which the tests hold to an independent count."""
    reader, chosen = real_files.load(file.name)
    pipeline = Pipeline("VortexFilaments", pv.output(reader), **chosen)

    def review():
        count = pipeline.output().GetNumberOfCells()
        found = {
            "its loop error": (pipeline.field("CirculationError"), 4),
            "lines short of 10": (max(10 - count, 0), 0),
        }
        return found, None, {"lines": count}

    return pipeline.trial(review, new_strength(pipeline) if slider else None)


def cases():
    for box, double in *fields.standard(), *((box, False) for box in fields.other_flows()):
        yield case("VortexFilaments", vortex_filaments, box, double)
        if not double:
            yield case("VortexFilaments, new Strength", vortex_filaments, box, slider=True)
        yield case("ClebschMap", clebsch_map, box, double)
        yield case("ConnectionLaplacian, Apply", laplacian, box, double)
        yield case("ConnectionLaplacian, Solve", laplacian, box, double, solve=True)
        yield case("ConnectionEigenmodes", eigenmodes, box, double)
        if box.flow == "turbulence":
            yield case("ZeroLines", zero_lines, box, double)
    for box, double in fields.minimised():
        yield case("GinzburgLandau", ginzburg_landau, box, double)
    for box in fields.cube(50, "published"), fields.cube(128, "published"):
        yield case("ClebschMap", clebsch_map, box)
        yield case("ClebschMap, new NumberOfLines", clebsch_map, box, slider=True)
    yield case("VortexFilaments", vortex_filaments, fields.cube(1024 if GPU else 72))
    if not GPU:
        for flow in "turbulence", "trefoil":
            yield case("ConnectionEigenmodes", eigenmodes, fields.cube(96, flow))
    for name in real_files.FILES if harness.DATA.is_dir() else ():
        yield case("VortexFilaments, real file", real_file, fields.Named(name))
        yield case("VortexFilaments, real file, new Strength", real_file, fields.Named(name), slider=True)


pv_trials.run(cases())
