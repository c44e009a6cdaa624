"""Eigenmodes, solves and Ginzburg-Landau minima, against known values and against SciPy."""

import itertools
import unittest
from dataclasses import replace

import capi
import flows
import harness
import numpy as np
from capi_operator import CSR, STENCIL
from laplacian import Problem, random_field, random_problem, relative_error
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh, spsolve

VARIANTS = list(itertools.product((False, True), (STENCIL, CSR)))


def box(points, length=1.0, field=0.0, **options):
    """A centred box in a uniform field along z."""
    coordinates = [np.linspace(-length / 2, length / 2, n) for n in points]
    x, y, z = np.moveaxis(flows.grid_points(*coordinates), -1, 0)
    return Problem(coordinates, np.stack([-field * y / 2, field * x / 2, 0 * z], -1), **options)


def lowest_by_scipy(problem, count):
    matrix, mass = problem.matrices()
    scale = sparse.diags(mass[mass > 0] ** -0.5)
    matrix = scale @ matrix[mass > 0][:, mass > 0] @ scale
    if matrix.shape[0] < 1500:
        return linalg.eigvalsh(matrix.toarray())[:count]
    return np.sort(eigsh(matrix, count, sigma=-1e-3, return_eigenvectors=False))


def windings(psi):
    """Of each face of a layer whose phase changes slowly."""
    x, y = np.angle(psi[:, 1:] * psi[:, :-1].conj()), np.angle(psi[1:] * psi[:-1].conj())
    return np.rint((x[:-1] + y[:, 1:] - x[1:] - y[:, :-1]) / (2 * np.pi))


class SolverTest(unittest.TestCase):
    context = None

    def operator(self, problem, double=False, storage=STENCIL):
        SolverTest.context = SolverTest.context or capi.Context()
        return problem.operator(SolverTest.context, double, storage)

    def lowest(self, problem, count, *variant, most_iterations=300, **options):
        operator = self.operator(problem, *variant)
        values, self.modes = operator.eigenmodes(count, **options)
        self.assertTrue(operator.convergence.converged)
        self.assertLessEqual(operator.convergence.iterations, most_iterations)
        return values


class KnownValues(SolverTest):
    def test_no_field_and_uniform_flow(self):
        for points, flow in ((17, 17, 17), (0, 0, 0)), ((21, 14, 9), (40, -25, 13)):
            problem = box(points)
            problem.velocity += flow
            x, y, z = (2 * (n - 1) ** 2 * (1 - np.cos(np.pi * np.arange(n) / (n - 1))) for n in points)
            expected = np.sort(np.add.outer(np.add.outer(x, y), z).ravel())[:32]
            np.testing.assert_allclose(self.lowest(problem, 32, most_iterations=40), expected, 1e-5, 1e-5)

    def test_hofstadter(self):
        for (flux, expected), variant in itertools.product(
            ((1 / 3, 3 - np.sqrt(3)), (1 / 2, 4 - np.sqrt(8)), (1 / 4, 4 - np.sqrt(8))), VARIANTS
        ):
            problem = Problem([np.arange(12.0)] * 3, np.zeros((12, 12, 12, 3)), (capi.PERIODIC,) * 3, strength=1)
            problem.velocity[..., 1] = flux * np.arange(12)
            np.testing.assert_allclose(self.lowest(problem, 2, *variant), expected, 1e-12 if variant[0] else 1e-6)

    def test_landau_level(self):
        values = self.lowest(box((161, 161, 1), 12, field=1.0, zero=True), 4)
        np.testing.assert_allclose(values, 1, 1e-3)

    def test_oscillator_converges_at_second_order(self):
        errors = []
        for n in 21, 41:
            problem = box((n, n, n), 9, zero=True)
            problem.potential = (flows.grid_points(*problem.coordinates) ** 2).sum(-1)
            errors.append(self.lowest(problem, 4) - (3, 5, 5, 5))
        np.testing.assert_allclose(errors[0] / errors[1], 4, 0.03)

    def test_second_order_on_stretched_cells_in_a_field(self):
        """The oscillator in a field B has the lowest value sqrt(4 + B^2) in two dimensions."""
        errors = []
        for n in 32, 64:
            points = 2 * np.sinh(np.linspace(-1.5, 1.6, n + 1))
            x, y, z = np.moveaxis(flows.grid_points(*[(points[1:] + points[:-1]) / 2] * 2, np.zeros(1)), -1, 0)
            problem = Problem([points, points, np.zeros(1)], np.stack([-y, x, z], -1), cells=True, zero=True)
            errors.append(self.lowest(replace(problem, potential=x**2 + y**2), 1) - np.sqrt(8))
        np.testing.assert_allclose(errors[0] / errors[1], 4, 0.03)


class Eigenmodes(SolverTest):
    def test_random_problems(self):
        for seed in range(32):
            problem, (double, storage) = random_problem(seed, 10), VARIANTS[seed // 4 % 4]
            matrix, mass = problem.matrices()
            count = min((1, 2, 5, 12, 7)[seed % 5], np.count_nonzero(mass))
            with self.subTest(seed=seed):
                expected = lowest_by_scipy(problem, count)
                values = self.lowest(problem, count, double, storage)
                self.assertLess(np.abs(values - expected).max(), (1e-10 if double else 1e-5) * np.abs(expected).max())
                modes = np.stack([problem.nodes(mode).ravel() for mode in self.modes], 1).astype(complex)
                for form, diagonal in (sparse.diags(mass), np.ones(count)), (matrix, values):
                    error = modes.conj().T @ (form @ modes) - np.diag(diagonal)
                    self.assertLess(np.abs(error).max(), (1e-8 if double else 1e-4) * np.abs(diagonal).max())
                self.assertFalse(modes[mass == 0].any())

    def test_as_many_modes_as_nodes(self):
        for points in (2, 2, 2), (3, 3, 3), (4, 4, 2), (5, 1, 1), (1, 1, 1):
            problem = box(points, field=3.0)
            count = np.prod(points)
            np.testing.assert_allclose(self.lowest(problem, count), lowest_by_scipy(problem, count), 1e-5, 1e-5)

    def test_each_region_of_a_mask_has_a_zero_mode(self):
        problem = box((30, 30, 6))
        problem.mask = np.ones((6, 30, 30), bool)
        problem.mask[:, [9, 20]] = problem.mask[:, :, 14] = False
        values = self.lowest(problem, 7)
        np.testing.assert_allclose(values[:6], 0, atol=1e-5)
        self.assertGreater(values[6], 9)

    def test_modes_above_a_deep_well_are_right_or_reported(self):
        problem = box((11, 11, 11))
        problem.potential = np.zeros((11, 11, 11))
        for depth, double in (3e3, False), (1e6, False), (1e6, True):
            problem.potential[5, 5, 5] = -depth
            operator = self.operator(problem, double)
            values, _ = operator.eigenmodes(3)
            self.assertTrue(operator.convergence.converged or (depth > 1e4 and not double))
            if operator.convergence.converged:
                np.testing.assert_allclose(values, lowest_by_scipy(problem, 3), 1e-5)

    def test_strongly_stretched_grid_in_single_precision(self):
        problem = box((40, 12, 1), field=5.0)
        problem.coordinates[0] = np.cumsum(1.3 ** np.arange(-44, -4))
        for storage in STENCIL, CSR:
            np.testing.assert_allclose(self.lowest(problem, 3, False, storage), lowest_by_scipy(problem, 3), 1e-5)

    def test_iterations_stay_few(self):
        stretched = np.tanh(np.linspace(-3, 3, 90))
        flat = replace(box((40, 40, 5), field=8.0), coordinates=[np.linspace(0, 1, 40)] * 2 + [1e-3 * np.arange(5)])
        for name, problem in {
            "small": box((33, 33, 1), field=8.0),
            "large": box((258, 131, 1), field=8.0),
            "flat": flat,
            "flat and periodic": replace(flat, wrap=(0, 0, capi.PERIODIC), velocity=flat.velocity + (0, 0, 1)),
            "stretched": replace(box((90, 90, 1), field=3.0), coordinates=[stretched, stretched, np.zeros(1)]),
            "walled": box((130, 130, 1), field=8.0, zero=True),
        }.items():
            with self.subTest(name):
                np.testing.assert_allclose(
                    self.lowest(problem, 1, most_iterations=20), lowest_by_scipy(problem, 1), 1e-5
                )

    def test_turbulence_from_any_seed(self):
        problem = Problem([np.arange(48) / 48] * 2 + [np.zeros(1)], flows.turbulence(48)[:1], strength=0.02)
        expected = lowest_by_scipy(problem, 1)
        for seed in range(10):
            np.testing.assert_allclose(self.lowest(problem, 1, seed=seed), expected, 1e-5)
        np.testing.assert_allclose(self.lowest(problem, 1, preconditioner=1), expected, 1e-5)

    def test_warm_start(self):
        operator = self.operator(box((20, 21, 22), field=20.0))
        values, modes = operator.eigenmodes(2)
        np.testing.assert_allclose(operator.eigenmodes(1, start=modes[1:])[0], values[0], 1e-5)
        operator.eigenmodes(1)
        cold = operator.convergence.iterations
        operator.eigenmodes(1, start=modes[:1])
        self.assertLess(operator.convergence.iterations, 0.7 * cold)

    def test_callers_own_values(self):
        for seed in 0, 3, 5:
            problem = random_problem(seed, 9)
            operator = self.operator(problem, True, CSR)
            arrays = operator.arrays()
            matrix = sparse.csr_matrix((arrays["values"], arrays["columns"], arrays["offsets"]))
            rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
            factors = random_field(seed, matrix.shape)
            matrix.data *= (factors + factors.conj().T)[rows, matrix.indices] / 8 + 1
            operator.write_values(matrix.data)
            kept = arrays["mass"] > 0
            expected = linalg.eigvalsh(matrix[kept][:, kept].toarray(), np.diag(arrays["mass"][kept]))[:3]
            np.testing.assert_allclose(operator.eigenmodes(3)[0], expected, 1e-9)
            operator.write_values(matrix.data * np.where(rows < matrix.indices, 1j, 1))
            with self.assertRaisesRegex(capi.WhorlError, "not Hermitian"):
                operator.eigenmodes(3)
            np.testing.assert_allclose(problem.refill(operator).eigenmodes(1)[0], lowest_by_scipy(problem, 1), 1e-9)

    def test_repeats_bit_for_bit(self):
        for storage in STENCIL, CSR:
            operator = self.operator(box((30, 31, 20), field=9.0), storage=storage)
            np.testing.assert_equal(operator.eigenmodes(3), operator.eigenmodes(3))

    def test_bad_requests(self):
        operator = self.operator(box((4, 4, 4), zero=True))
        for count, options, words in (9, {}, "more modes"), (33, {}, "1 to 32"), (1, {"tolerance": -1}, "tolerance"):
            with self.assertRaisesRegex(capi.WhorlError, words):
                operator.eigenmodes(count, **options)
        operator = self.operator(box((12, 12, 12), field=5.0))
        for options in {"tolerance": 1e-14}, {"max_iterations": 2}:
            operator.eigenmodes(1, **options)
            self.assertFalse(operator.convergence.converged)
            self.assertLess(operator.convergence.iterations, 100)


class Solves(SolverTest):
    def test_random_problems(self):
        for seed in range(32):
            problem, (double, storage) = random_problem(seed, 10), VARIANTS[seed // 4 % 4]
            matrix, mass = problem.matrices()
            shift, kept = 1 - lowest_by_scipy(problem, 1)[0], mass > 0
            field = random_field(seed, problem.velocity.shape[:3])
            expected = np.zeros(len(mass), complex)
            system = (matrix + shift * sparse.diags(mass))[kept][:, kept]
            expected[kept] = spsolve(system, (mass * problem.nodes(field).ravel())[kept])
            with self.subTest(seed=seed):
                operator = self.operator(problem, double, storage)
                found = operator.solve(field, shift)
                self.assertTrue(operator.convergence.converged)
                self.assertLess(relative_error(problem.nodes(found).ravel(), expected), 1e-10 if double else 5e-5)

    def test_inverts_apply_in_few_iterations(self):
        operator = self.operator(box((50, 45, 40), field=30.0))
        expected = random_field(0, operator.shape)
        field = operator.apply(expected)
        found = operator.solve(field)
        self.assertLess(relative_error(found, expected), 1e-5)
        self.assertLess(operator.convergence.iterations, 14)
        operator.solve(field, start=found, tolerance=1e-5)
        self.assertEqual(operator.convergence.iterations, 0)
        self.assertFalse(operator.solve(0 * field).any())

    def test_singular_and_indefinite_are_refused(self):
        problem = box((14, 15, 16))
        field = np.broadcast_to(problem.coordinates[0] + 0j, (16, 15, 14))  # none of the constant mode
        problem.velocity += (0, 0, 3)
        for variant in VARIANTS:
            operator = self.operator(problem, *variant)
            for shift, words in (0, "singular"), (-0.01, "indefinite"), (-500, "indefinite"):
                with self.subTest(variant=variant, shift=shift), self.assertRaisesRegex(capi.WhorlError, words):
                    operator.solve(field, shift)

    def test_unreachable_tolerance_is_reported(self):
        operator = self.operator(box((20, 20, 20), field=4.0))
        field = random_field(1, operator.shape)
        found = operator.solve(field, 1, tolerance=1e-12)
        self.assertFalse(operator.convergence.converged)
        self.assertAlmostEqual(
            operator.convergence.residual / relative_error(operator.apply(found, 1), field), 1, delta=0.5
        )


class GinzburgLandau(SolverTest):
    def test_random_problems_reach_a_stationary_point(self):
        for seed in range(16):
            problem, variant = replace(random_problem(seed, 10), strength=15), VARIANTS[seed // 4]
            matrix, mass = problem.matrices()
            operator = self.operator(problem, *variant)
            psi, energies = operator.minimise(0.12)
            psi = problem.nodes(psi).ravel().astype(complex)
            pull = mass * (1 - np.abs(psi) ** 2) / 0.12**2
            with self.subTest(seed=seed):
                self.assertTrue(operator.convergence.converged)
                self.assertTrue((np.diff(energies) < 0).all())
                energy = np.vdot(psi, matrix @ psi).real + pull @ (1 - np.abs(psi) ** 2) / 2
                self.assertAlmostEqual(energies[-1] / energy, 1, delta=1e-5)
                self.assertLess(np.linalg.norm(matrix @ psi - pull * psi), 2e-3 * np.linalg.norm(mass / 0.12**2))

    def test_square_holds_no_vortex_then_a_lattice_then_nothing(self):
        def relax(field):
            operator = self.operator(box((81, 81, 1), 40, field))
            psi, energies = operator.minimise(1.0)
            self.assertTrue(operator.convergence.converged)
            self.assertTrue((np.diff(energies) < 0).all())
            return psi[0]

        np.testing.assert_allclose(np.abs(relax(0)), 1, 1e-4)
        self.assertFalse(windings(relax(0.005)).any())
        self.assertLess(np.abs(relax(3)).max(), 0.01)

        found = windings(relax(0.2))
        self.assertEqual(found.min(), 0)
        self.assertAlmostEqual(found.sum() / (0.2 * 40**2 / (2 * np.pi)), 0.85, delta=0.15)
        cores = np.argwhere(found) * 0.5 - 19.75
        inner = cores[np.abs(cores).max(1) < 12]
        nearest = np.sort(np.linalg.norm(inner[:, None] - cores, axis=-1))[:, 1:5]
        np.testing.assert_allclose(nearest, np.sqrt(4 * np.pi / (np.sqrt(3) * 0.2)), 0.2)

    def test_a_lone_ring_takes_few_iterations_on_a_fine_grid(self):
        for side in 48, 80:
            problem = Problem([np.arange(side) / side] * 3, flows.vortex(flows.ring(), side, 0.04), strength=1)
            operator = self.operator(problem)
            psi, energies = operator.minimise()
            self.assertTrue(operator.convergence.converged)
            self.assertTrue((np.diff(energies) < 0).all())
            self.assertLess(np.abs(psi).min(), 0.3)
            self.assertLess(operator.convergence.iterations, 14)

    def test_bad_coherence_length(self):
        for length in -1, np.nan, np.inf, 1e-9:
            with self.assertRaisesRegex(capi.WhorlError, "coherence length"):
                self.operator(box((5, 5, 5))).minimise(length)


if __name__ == "__main__":
    harness.main()
