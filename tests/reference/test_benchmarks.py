"""The benchmarks' checks tell right results from slightly wrong ones, and their table judges targets."""

import sys
import unittest

import capi
import filaments
import harness
import numpy as np
from capi_operator import Operator

sys.path.append(str(harness.ROOT / "tests" / "benchmarks"))
import checks  # noqa: E402
import fields  # noqa: E402
import rows  # noqa: E402
import targets  # noqa: E402


def right(found):
    return rows.Row("", "", "", "", checks=found).right


class Checks(unittest.TestCase):
    def setUp(self):
        self.box = fields.Box("ABC", (30, 14, 27))
        self.flow = capi.Flow(capi.Grid(capi.Context(), self.box.size, self.box.spacing), self.box.velocity)
        self.operator = Operator(self.flow.parent).refill(self.flow, self.box.strength)

    def test_a_product_with_a_wrong_last_node(self):
        field = fields.complex_noise(self.box, False)
        result = self.operator.apply(field)
        self.assertTrue(right(checks.product(self.box, field, result, False)))
        for result[-1, -1, -1] in 0, np.nan:
            self.assertFalse(right(checks.product(self.box, field, result, False)))

    def test_an_eigenvalue_that_is_one_percent_off(self):
        (value,), (mode,) = self.operator.eigenmodes()
        self.assertTrue(right(checks.eigenpair(self.box, value, mode)))
        self.assertFalse(right(checks.eigenpair(self.box, 1.01 * value, mode)))

    def test_a_descent_that_stops_early(self):
        self.assertTrue(right(checks.minimum(self.box, *self.operator.minimise())))
        self.assertFalse(right(checks.minimum(self.box, *self.operator.minimise(max_iterations=3))))

    def test_half_of_the_filaments(self):
        lines = filaments.extract(self.flow, 0.1, refinement=1).lines
        self.assertTrue(right(checks.circulation(lines, self.box.velocity, self.box.coordinates, 0.1)))
        self.assertFalse(right(checks.circulation(lines[::2], self.box.velocity, self.box.coordinates, 0.1)))


class Targets(unittest.TestCase):
    def test_verdicts(self):
        for seconds, error, verdict in (0.04, 0, "pass"), (0.06, 0, "MISS"), (0.04, 2, "not run"):
            row = rows.Row(
                "VortexFilaments", "turbulence 256^3", "single", "GPU", later=seconds, checks={"": (error, 1)}
            )
            (line,) = (text for text in targets.report([rows.parse(row.line())]) if "VortexFilaments, 256^3" in text)
            self.assertTrue(line.endswith(verdict), line)


harness.main()
