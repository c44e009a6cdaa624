"""Both storages of the operator, against a matrix assembled in SciPy."""

import itertools
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

import capi
import flows
import harness
import numpy as np
from capi_operator import CSR, CSR_64, STENCIL, Operator
from laplacian import Problem, random_field, random_problem, relative_error
from scipy import io, sparse

TOLERANCE = {False: 3e-6, True: 1e-13}


def matrix_of(arrays):
    return sparse.csr_matrix((arrays["values"], arrays["columns"], arrays["offsets"]))


class OperatorTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.context = capi.Context()

    def check_apply(self, problem):
        matrix, mass = problem.matrices()
        field = random_field(1, problem.velocity.shape[:3])
        x = problem.nodes(field).ravel()
        expected = np.divide(matrix @ x + 1.5 * mass * x, mass, np.zeros_like(x), where=mass > 0)
        for double, storage in itertools.product((False, True), (STENCIL, CSR, CSR_64)):
            found = problem.operator(self.context, double, storage).apply(field, 1.5)
            self.assertLess(
                relative_error(problem.nodes(found).ravel(), expected), TOLERANCE[double], (double, storage)
            )
            for axis in np.flatnonzero(np.array(problem.wrap) == capi.REPEATED):
                np.testing.assert_array_equal(found.take(0, 2 - axis), found.take(-1, 2 - axis))

    def test_apply(self):
        for seed in range(40):
            with self.subTest(seed=seed):
                self.check_apply(random_problem(seed))

    def test_long_and_thin_grids(self):
        for shape in (601, 3, 2), (2, 2, 300), (1, 70, 1), (67, 35, 14):
            velocity = np.random.default_rng(0).normal(size=(*shape[::-1], 3))
            with self.subTest(shape=shape):
                self.check_apply(Problem([0.25 * np.arange(n) for n in shape], velocity))

    def test_csr_arrays(self):
        for seed, double in itertools.product(range(24), (False, True)):
            problem = random_problem(seed)
            expected, mass = problem.matrices()
            operator = problem.operator(self.context, double, CSR_64 if seed % 3 == 0 else CSR)
            arrays = operator.arrays()
            found = matrix_of(arrays)
            with self.subTest(seed=seed, double=double):
                self.assertEqual(arrays["columns"].itemsize, 8 if seed % 3 == 0 else 4)
                self.assertTrue(found.has_canonical_format)
                self.assertLess(abs(found - expected).max(), TOLERANCE[double] * abs(expected).max())
                np.testing.assert_allclose(arrays["mass"], mass, TOLERANCE[double])
                self.check_slots(problem, arrays, operator.layout().nodes[::-1])

    def check_slots(self, problem, arrays, shape):
        index = np.arange(len(arrays["mass"])).reshape(shape)
        slots, starts = arrays["slots"], arrays["offsets"][:-1]
        np.testing.assert_array_equal(arrays["columns"][starts + slots[:, 6]], index.ravel())
        np.testing.assert_array_equal(slots[:, 7], np.diff(arrays["offsets"]))
        for axis, up in itertools.product(range(3), range(2)):
            expected = np.roll(index, 1 - 2 * up, 2 - axis)
            if problem.wrap[axis] == capi.OPEN:
                np.moveaxis(expected, 2 - axis, 0)[-up] = -1
            slot = slots[:, 2 * axis + up]
            np.testing.assert_array_equal(np.where(slot < 0, -1, arrays["columns"][starts + slot]), expected.ravel())

    def test_refill_equals_fresh_assembly(self):
        random = np.random.default_rng(5)
        first = random_problem(4)
        shape = first.velocity.shape[:3]
        field = random_field(2, shape)
        steps = [
            replace(first, velocity=first.velocity[::-1], strength=3),
            replace(first, mask=random.random(shape) > 0.2),
            replace(first, zero=True),
            replace(first, zero=True, potential=random.random(shape)),
            first,
        ]
        for storage in STENCIL, CSR:
            kept = first.operator(self.context, storage=storage)
            address = storage and kept.layout().values
            for step in steps:
                fresh = step.operator(self.context, storage=storage)
                np.testing.assert_array_equal(step.refill(kept).apply(field), fresh.apply(field))
                if storage == CSR:
                    np.testing.assert_equal(kept.arrays(), fresh.arrays())
                    self.assertEqual(kept.layout().values, address)

    def test_rotated_curvilinear_grid_equals_the_rectilinear_one(self):
        problem = replace(random_problem(1), wrap=(0, 0, 0), cells=False)
        problem.coordinates = [x[:n] for x, n in zip(problem.coordinates, problem.velocity.shape[2::-1], strict=True)]
        rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
        positions = flows.grid_points(*problem.coordinates) @ rotation
        grid = capi.Grid(self.context, positions.shape[2::-1], positions=positions)
        field = random_field(3, positions.shape[:3])
        for zero in False, True:
            problem.zero = zero
            found = replace(problem, velocity=problem.velocity @ rotation).refill(Operator(grid, True)).apply(field)
            self.assertLess(relative_error(found, problem.operator(self.context, True).apply(field)), 1e-12)

    def test_any_unit_of_length(self):
        problem = replace(random_problem(3), potential=None)
        field = random_field(4, problem.velocity.shape[:3])
        expected = problem.operator(self.context, True).apply(field)
        for unit, storage in itertools.product((1e-14, 1e14), (STENCIL, CSR)):
            scaled = replace(
                problem, coordinates=[unit * x for x in problem.coordinates], strength=unit * problem.strength
            )
            found = scaled.operator(self.context, storage=storage).apply(field).astype(complex)
            self.assertLess(relative_error(found * unit**2, expected), TOLERANCE[False])

    def test_matrix_market(self):
        problem = random_problem(7)
        matrix, mass = problem.matrices()
        with tempfile.TemporaryDirectory() as folder:
            paths = Path(folder, "K %s.mtx"), Path(folder, "M.mtx")
            for storage in STENCIL, CSR:
                operator = problem.operator(self.context, True, storage)
                operator.export(*paths)
                self.assertLess(abs(io.mmread(paths[0]) - matrix).max(), 1e-13 * abs(matrix).max())
                np.testing.assert_allclose(io.mmread(paths[1]).diagonal(), mass, 1e-13)
            with self.assertRaisesRegex(capi.WhorlError, "cannot be written"):
                operator.export(Path(folder, "missing", "K.mtx"), paths[1])

    def test_bad_input(self):
        problem = Problem([np.arange(5.0)] * 3, np.ones((5, 5, 5, 3)))
        operator = problem.operator(self.context)
        field = np.ones((5, 5, 5), complex)
        sheared = flows.grid_points(*problem.coordinates) @ np.array([[1, 0.2, 0], [0, 1, 0], [0, 0, 1]])
        for words, call in {
            "skewed": lambda: Operator(capi.Grid(self.context, (5, 5, 5), positions=sheared)),
            "no values": lambda: Operator(operator.parent).apply(field),
            "strength": lambda: replace(problem, strength=0).refill(operator),
            "precision": lambda: operator.refill(capi.Flow(operator.parent, problem.velocity, double=True)),
            "not finite": lambda: operator.apply(field * np.nan),
            "shift": lambda: operator.apply(field, np.inf),
            "is a stencil": operator.layout,
            "No node is left": lambda: replace(problem, potential=field.real * np.nan).refill(operator),
            "memory": lambda: Operator(capi.Grid(self.context, (30000, 30000, 30000))),
        }.items():
            with self.subTest(words), self.assertRaisesRegex(capi.WhorlError, words):
                call()


if __name__ == "__main__":
    harness.main()
