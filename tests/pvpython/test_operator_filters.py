"""The operator's filters, the zero lines and the ground state's filaments."""

import unittest

import flows
import harness
import numpy as np
import pv


def pairs(field):
    return np.stack([field.real, field.imag], -1)


def complex_array(data, name, cells=False):
    return pv.array(data.GetCellData() if cells else data.GetPointData(), name) @ (1, 1j)


def run(name, data, **properties):
    with pv.messages() as text:
        result = pv.output(pv.make(name, data, **properties))
    assert not text(), text()
    return result


def centred(*points, length=1.0):
    """x, y and z at the points of a box, and the arguments of pv.image() that place it."""
    axes = [np.linspace(-length / 2, length / 2, n) for n in points]
    place = {"spacing": [length / max(n - 1, 1) for n in points], "origin": [-length / 2] * 3}
    return *np.moveaxis(flows.grid_points(*axes), -1, 0), place


class Laplacian(unittest.TestCase):
    def setUp(self):
        """A plane wave in a uniform flow on a periodic grid, which is an eigenmode."""
        x = flows.grid_points(*(0.5 * np.arange(n) for n in (8, 6, 10)))
        k, flow = 2 * np.pi * np.array([1 / 4, -1 / 3, 2 / 5]), np.array([0.3, 0.2, -0.7])
        self.wave, self.u = np.exp(1j * x @ k), flow + 0 * x
        self.value = (8 - 8 * np.cos(0.5 * (k - flow))).sum()
        self.properties = {"Periodic": [1, 1, 1], "Vectors": ["POINTS", "u"]}

    def test_apply_and_solve(self):
        data = pv.image(0.5, u=self.u, psi=pairs(self.wave))
        for storage, precision, tolerance in ("Stencil", "Single", 1e-5), ("CSR", "Double", 1e-11):
            for operation, factor in ("Apply", self.value + 2), ("Solve", 1 / (self.value + 2)):
                result = run(
                    "ConnectionLaplacian",
                    data,
                    Operation=operation,
                    Shift=2,
                    Storage=storage,
                    Precision=precision,
                    **self.properties,
                )
                np.testing.assert_allclose(complex_array(result, "Result"), factor * self.wave.ravel(), tolerance)
                self.assertEqual(pv.field(result, "Converged"), 1)
                self.assertTrue(pv.field(result, "WhorlDevice").startswith(harness.DEVICE))

    def test_cell_data_in_parts_with_a_potential(self):
        data = pv.image(0.5, cells=True, u=self.u, a=self.wave.real, b=self.wave.imag, v=np.full(self.wave.shape, 3))
        arrays = {
            name: ["CELLS", array]
            for name, array in {"Vectors": "u", "Field": "a", "FieldImaginary": "b", "Potential": "v"}.items()
        }
        result = run("ConnectionLaplacian", data, Periodic=[1, 1, 1], **arrays)
        np.testing.assert_allclose(complex_array(result, "Result", True), (self.value + 3) * self.wave.ravel(), 1e-5)

    def test_bad_input(self):
        data = pv.image(0.5, u=0 * self.u, psi=pairs(self.wave))
        pv.with_arrays(data, True, on_cells=np.ones((9, 5, 7)))
        sheared = flows.grid_points(*[np.arange(5.0)] * 3) @ np.array([[1, 0.3, 0], [0, 1, 0], [0, 0, 1]])
        for name, source, properties, words in (
            ("ConnectionLaplacian", data, {"Operation": "Solve"}, "singular"),
            ("ConnectionLaplacian", data, {"Operation": "Solve", "Shift": -1}, "indefinite"),
            ("ConnectionLaplacian", data, {"Field": ["POINTS", "u"]}, "3 components"),
            ("ConnectionLaplacian", data, {"Potential": ["CELLS", "on_cells"]}, "mix point and cell"),
            ("ConnectionLaplacian", pv.image(u=self.u), {}, "no complex array"),
            ("ConnectionEigenmodes", pv.image(u=np.ones((2, 2, 2, 3))), {"NumberOfModes": 9}, "more modes"),
            ("ConnectionEigenmodes", data, {"NumberOfModes": 0}, "1 to 32"),
            ("ConnectionEigenmodes", pv.curvilinear(sheared, u=sheared), {}, "skewed"),
            ("ConnectionEigenmodes", data, {"Potential": ["POINTS", "psi"]}, "potential array has 2"),
            ("GinzburgLandau", data, {"CoherenceLength": -1}, "coherence length"),
            ("ZeroLines", pv.image(u=self.u, re=self.wave.real), {"Field": ["POINTS", "re"]}, "real field"),
            ("ZeroLines", data, {"Strength": 0}, "strength"),
        ):
            with self.subTest(words):
                self.assertIn(words, pv.error_of(name, source, Vectors=["POINTS", "u"], **properties))

    def test_failure_to_converge_gives_the_residual(self):
        data = pv.image(0.5, u=self.u, psi=pairs(self.wave**2 + self.u[..., 0]))
        for name, more in (
            ("ConnectionLaplacian", {"Operation": "Solve"}),
            ("ConnectionEigenmodes", {}),
            ("GinzburgLandau", {}),
        ):
            with pv.messages() as text:
                result = pv.output(pv.make(name, data, Tolerance=1e-15, **more, **self.properties))
            self.assertEqual(pv.field(result, "Converged"), 0)
            self.assertRegex(text(), r"did not converge.* residual is \d")


class Eigenmodes(unittest.TestCase):
    def test_oscillator(self):
        x, y, z, place = centred(41, 41, 41, length=9)
        data = pv.image(**place, u=np.zeros((*x.shape, 3)), v=x**2 + y**2 + z**2)
        result = run("ConnectionEigenmodes", data, NumberOfModes=4, Potential=["POINTS", "v"], Boundary="Zero")
        np.testing.assert_allclose(pv.field(result, "Eigenvalues"), (3, 5, 5, 5), 5e-3)
        self.assertLess(max(pv.field(result, "Residuals")), 1e-4)
        modes = np.stack([complex_array(result, f"Mode{mode}") for mode in range(4)])
        np.testing.assert_allclose(modes.conj() @ modes.T * (9 / 40) ** 3, np.eye(4), atol=1e-5)

    def test_new_steps_and_settings_only_refill(self):
        x, y, z, place = centred(12, 13, 9)
        steps = [pv.image(**place, u=np.stack([-b * y, b * x, z], -1), inside=1 * (x < b / 10)) for b in (2, 3)]
        source = pv.source(steps[0])
        modes, settings = pv.make("ConnectionEigenmodes", source, Storage="CSR"), {}
        pv.output(modes)
        for refills, change in enumerate(
            [{}, {"Strength": 3}, {"Boundary": "Zero"}, {"Mask": ["POINTS", "inside"]}], 2
        ):
            source.GetClientSideObject().SetOutput(steps[1 - refills % 2])
            source.SMProxy.MarkModified(source.SMProxy)
            settings |= change
            for name, value in change.items():
                setattr(modes, name, value)
            result, fresh = (
                pv.output(modes),
                run("ConnectionEigenmodes", steps[1 - refills % 2], Storage="CSR", **settings),
            )
            self.assertEqual((pv.field(result, "PatternBuilds"), pv.field(result, "Refills")), (1, refills))
            self.assertEqual(pv.field(result, "Eigenvalues"), pv.field(fresh, "Eigenvalues"))


class Zeros(unittest.TestCase):
    def test_ring_with_and_without_a_gauge(self):
        x, y, z, place = centred(33, 33, 33)
        ring = (np.hypot(x, y) - 0.3) - 1j * z  # exactly on a plane of nodes
        wall = np.maximum(np.abs(x), np.maximum(np.abs(y), np.abs(z))) == 0.5
        flow = np.broadcast_to((500.0, 0, 130), (*x.shape, 3))
        gauge = {"Vectors": ["POINTS", "u"]}
        # In the gauge, rounding makes the line weave through the faces that it lies in.
        for field, properties, cells in (
            (ring, {}, 0.02),
            (ring * ~wall * 1e-20, {}, 0.02),
            (ring * np.exp(1j * (500 * x + 130 * z)), gauge, 0.1),
        ):
            result = run("ZeroLines", pv.image(**place, psi=pairs(field), u=flow), **properties)
            (line,) = pv.polylines(result)
            self.assertEqual(pv.array(result.GetCellData(), "Closed"), [1])
            np.testing.assert_allclose(np.hypot(np.hypot(*line.T[:2]) - 0.3, line[:, 2]), 0, atol=cells / 32)
            self.assertGreater(np.cross(line[:-1], line[1:])[:, 2].sum(), 0.5)

    def test_line_through_nodes_ends_on_a_mask(self):
        x, y, z, place = centred(9, 9, 9)
        data = pv.image(**place, a=x, b=np.where(z < -0.4, np.nan, y), keep=1 * (z < 0.3))
        (line,) = pv.polylines(
            run("ZeroLines", data, Field=["POINTS", "a"], FieldImaginary=["POINTS", "b"], Mask=["POINTS", "keep"])
        )
        np.testing.assert_allclose(line[[0, -1]], [[0, 0, -0.375], [0, 0, 0.25]], atol=1e-6)

    def test_vortex_lattice(self):
        x, y, z, place = centred(61, 61, 1, length=30)
        relaxed = pv.make(
            "GinzburgLandau", pv.image(**place, a=np.stack([-0.3 * y, 0 * x, 0 * z], -1)), CoherenceLength=1
        )
        self.assertTrue((np.diff(pv.field(pv.output(relaxed), "Energy")) < 0).all())
        circulations = pv.array(run("ZeroLines", relaxed, Vectors=["POINTS", "a"]).GetCellData(), "Circulation")
        np.testing.assert_allclose(circulations, 2 * np.pi)
        self.assertAlmostEqual(circulations.sum() / (0.3 * 30**2), 0.85, delta=0.15)


class GroundState(unittest.TestCase):
    def test_ring(self):
        data = pv.image(1 / 40, u=flows.vortex(flows.ring(), 40, 0.04))
        result = run("VortexFilaments", data, Method="Ground State", Strength=1)
        (line,) = pv.polylines(result)
        self.assertLess(np.linalg.norm(line[:, None] - flows.ring()[0], axis=-1).min(1).mean(), 0.02)
        self.assertEqual((pv.field(result, "UnresolvedFraction"), pv.field(result, "Converged")), (0, 1))

    def test_turbulence_draws_only_what_double_precision_confirms(self):
        data = pv.image(1 / 128, u=flows.turbulence(128)[:1])
        found = {}
        for precision in "Single", "Double":
            with pv.messages() as text:
                result = pv.output(
                    pv.make(
                        "VortexFilaments", data, Method="Ground State", Strength=0.02, Refinement=1, Precision=precision
                    )
                )
            found[precision] = np.concatenate(pv.polylines(result))
            if precision == "Single":
                self.assertIn("below the solver's error", text())
                self.assertGreater(pv.field(result, "UnresolvedFraction"), 0.3)
        self.assertGreater(len(found["Double"]), len(found["Single"]))
        distances = np.linalg.norm(found["Single"][:, None] - found["Double"], axis=-1).min(1)
        self.assertLess(distances.max(), 0.3 / 128)


harness.main()
