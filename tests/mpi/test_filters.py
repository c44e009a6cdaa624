"""Every case of cases.py gives on 2, 3 and 4 ranks what it gives on one."""

import functools
import pickle
import re
from pathlib import Path
from types import SimpleNamespace

import commands
import filaments
import flows
import harness
import launch
import numpy as np
from scipy.spatial import cKDTree

# With 3 ranks one is empty and the others differ, so it gets every group.
GROUPS = {1: [], 2: ["samples", "periodic", "failures"], 3: [], 4: ["samples", "periodic", "resampled"]}
RESULTS = {}


def joined(shares):
    """One case's results from all ranks."""
    return SimpleNamespace(
        shares=shares,
        fields=shares[0]["fields"],
        lines=sorted((line for share in shares for line in share["lines"]), key=lambda line: line[0]),
        arrays={name: sum((share["arrays"][name] for share in shares), []) for name in shares[0]["arrays"]},
    )


def setUpModule():
    """One rank goes first, and writes the files that the others read."""
    case = commands.TestCase()
    case.setUp()
    try:
        for ranks, groups in GROUPS.items():
            text = launch.python(case, "--ranks", ranks, "--symmetric", Path(__file__).with_name("cases.py"), *groups)
            case.assertIsNone(re.search(r"ERR\||WARN\||Traceback", text), text)
            shares = [pickle.loads((case.folder / f"rank_{rank}.pickle").read_bytes()) for rank in range(ranks)]
            RESULTS[ranks] = {name: joined([share[name] for share in shares]) for name in shares[0]}
    finally:
        case.doCleanups()


def curves(result):
    return [points for _, _, points in result.lines]


def topology(result):
    return [(int(number), int(closed)) for number, closed, _ in result.lines]


def distance(points, others):
    return max(cKDTree(a).query(b)[0].max() for a, b in ((points, others), (others, points)))


def writhe_or_linking(first, second):
    """Gauss's integral over two closed polylines."""
    (a, da), (b, db) = (((line[1:] + line[:-1]) / 2, np.diff(line, axis=0)) for line in (first, second))
    apart = a[:, None] - b
    cubes = np.linalg.norm(apart, axis=2) ** 3
    return ((np.cross(da[:, None], db) * apart).sum(2) / np.where(cubes > 0, cubes, 1)).sum() / (4 * np.pi)


class Filters(commands.TestCase):
    def each(self, prefix, check):
        """Calls check(name, on one rank, on N ranks) for the cases with that prefix, for each N that has them."""
        self.assertTrue(any(name.startswith(prefix) for name in RESULTS[3]))
        for ranks in GROUPS:
            for name, result in RESULTS[ranks].items():
                if name.startswith(prefix):
                    with self.subTest(name, ranks=ranks):
                        check(name, RESULTS[1][name], result)

    def assert_same_arrays(self, one, many, tolerance, with_ghosts=True, measure=np.asarray):
        """The same places have values, and each copy of a place has the one rank's."""
        self.assertTrue(any(one.arrays.values()))
        for name, blocks in one.arrays.items():
            self.assertEqual(bool(many.arrays[name]), bool(blocks), name)
            if blocks:
                places, values, _ = map(np.concatenate, zip(*blocks, strict=True))
                found_at, found, ghosts = map(np.concatenate, zip(*many.arrays[name], strict=True))
                self.assertEqual(found.dtype, values.dtype)
                self.assertLess(distance(places, found_at), 1e-6)
                counted = with_ghosts | ~ghosts
                expected = values[cKDTree(places).query(found_at[counted])[1]]
                atol = tolerance * np.nanmax(np.abs(values))
                np.testing.assert_allclose(measure(found[counted]), measure(expected), rtol=0, atol=atol)

    def assert_same_lines(self, one, many, tolerance):
        self.assertTrue(one.lines)
        self.assertEqual(sorted(closed for _, closed in topology(many)), sorted(closed for _, closed in topology(one)))
        self.assertEqual({number for number, _ in topology(many)}, {number for number, _ in topology(one)})
        self.assertLess(distance(np.concatenate(curves(one)), np.concatenate(curves(many))), tolerance)

    def test_each_runs_once_and_says_nothing_unasked(self):
        def check(name, _, many):
            self.assertEqual({share["runs"] for share in many.shares}, {1})
            quiet = many.shares[name.startswith(("error", "warning", "singular")) :]
            self.assertFalse("".join(share["messages"] for share in quiet))

        self.each("", check)

    def test_a_filament_is_whole_on_one_rank(self):
        def check(_, __, many):
            numbers = [number for share in many.shares for number in {line[0] for line in share["lines"]}]
            self.assertEqual(sorted(numbers), list(range(len(numbers))))

        self.each("", check)

    def test_the_knots_keep_their_count_and_topology(self):
        def check(name, one, many):
            known = getattr(flows, name.split()[1])()
            self.assertEqual(topology(many), [(number, 1) for number in range(len(known))])
            self.assert_same_lines(one, many, 0.3 / 48)
            gap, alignment = filaments.compare(curves(many), known)
            self.assertLess(gap, 0.3 * flows.CORE_RADIUS)
            self.assertGreater(alignment, 0.98)
            closed = [np.concatenate([curve, curve[:1]]) for curve in known]
            expected = writhe_or_linking(closed[0], closed[-1])
            self.assertAlmostEqual(writhe_or_linking(curves(many)[0], curves(many)[-1]), expected, delta=0.15)

        for name in ("ring", "trefoil", "linked_rings"):
            self.each(f"samples: {name}", check)

    def test_the_loop_error_on_turbulence(self):
        def check(_, one, many):
            self.assertGreater(len(many.lines), 50)
            self.assertAlmostEqual(many.fields["Strength"] / one.fields["Strength"], 1, delta=1e-4)
            self.assertAlmostEqual(many.fields["CirculationError"] / one.fields["CirculationError"], 1, delta=0.1)

        self.each("samples: turbulence", check)

    def test_eigenvalues(self):
        def check(_, one, many):
            for share in many.shares:
                np.testing.assert_allclose(share["fields"]["Eigenvalues"], one.fields["Eigenvalues"], rtol=1e-5)

        self.each("samples: modes", check)

    def test_a_time_step_keeps_the_operator(self):
        def check(_, one, many):
            self.assertEqual({share["fields"]["PatternBuilds"] for share in many.shares}, {1})
            self.assertAlmostEqual(many.fields["Eigenvalues"] / one.fields["Eigenvalues"], 1, delta=1e-5)

        self.each("kept", check)

    def test_the_clebsch_error(self):
        def check(_, one, many):
            self.assertAlmostEqual(many.fields["RelativeError"] / one.fields["RelativeError"], 1, delta=0.1)
            self.assertGreaterEqual(len(many.lines), 4)
            for _, spin, _ in many.arrays["Spin"]:
                np.testing.assert_allclose(np.linalg.norm(spin, axis=1), 1, atol=1e-4)

        self.each("samples: Clebsch", check)

    def test_the_ginzburg_landau_minimum(self):
        def check(_, one, many):
            self.assertAlmostEqual(many.fields["Energy"][-1] / one.fields["Energy"][-1], 1, delta=1e-3)
            self.assert_same_arrays(one, many, 0.05, measure=functools.partial(np.linalg.norm, axis=1))

        self.each("samples: Ginzburg", check)

    def test_one_ring_however_the_grid_is_cut(self):
        def check(_, one, many):
            self.assertEqual(topology(many), [(0, 1)])
            self.assert_same_lines(one, many, 1e-4)
            self.assertEqual(many.fields.get("SamplingDimensions"), one.fields.get("SamplingDimensions"))
            if one.arrays:
                self.assert_same_arrays(one, many, 1e-3, measure=functools.partial(np.linalg.norm, axis=1))

        self.each("ring", check)

    def test_the_operator_and_zero_lines(self):
        def check(_, one, many):
            if one.arrays:
                self.assert_same_arrays(one, many, 1e-5)
            if one.lines or not one.arrays:
                self.assert_same_lines(one, many, 1e-6)

        self.each("exact", check)

    def test_reductions(self):
        def check(_, one, many):
            self.assert_same_arrays(one, many, 1e-6)
            if one.shares[0]["points"] < 4000:  # something was collapsed
                self.assertEqual([share["points"] for share in many.shares[1:] if share["points"]], [])

        self.each("reduce", check)

    def test_each_rank_gets_the_whole_if_it_asks(self):
        def check(_, one, many):
            self.assertGreater(one.fields["size"], 0)
            self.assertEqual([share["fields"] for share in many.shares], [one.fields] * len(many.shares))

        self.each("whole", check)

    def test_broadcasts(self):
        self.each("local", lambda _, one, many: self.assert_same_arrays(one, many, 1e-5, with_ghosts=False))

    def test_singular_matrices_count_once(self):
        def check(_, one, many):
            self.assert_same_arrays(one, many, 1e-12, with_ghosts=False)
            self.assertEqual({share["fields"]["SingularCount"] for share in many.shares}, {18 * 9 * 19})
            self.assertEqual(many.shares[0]["messages"].count(f"{18 * 9 * 19} of {18 * 17 * 19} matrices"), 1)

        self.each("singular", check)

    def test_an_error_or_a_warning_is_one_message(self):
        def check(name, _, many):
            kind, words = name.split(": ")
            text = many.shares[0]["messages"]
            self.assertEqual((text.lower().count(f"{kind}: in"), text.count("vtkWhorl") > 0), (1, True))
            self.assertIn(words, text)
            self.assertEqual(any(share["points"] for share in many.shares), kind == "warning")

        self.each("error", check)
        self.each("warning", check)

    def test_a_cancel_empties_all_outputs(self):
        self.each("cancel", lambda _, __, many: self.assertEqual({share["points"] for share in many.shares}, {0}))


harness.main()
