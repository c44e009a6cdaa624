"""GridBroadcast, GridReduce and BatchedAlgebra beside NumPy."""

import os
import unittest
from unittest import mock

import harness
import numpy as np
import pv
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkFloatArray, vtkStringArray
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkTable

rng = np.random.default_rng(5)
U = rng.standard_normal((4, 5, 6, 3)).astype(np.float32)
P = rng.standard_normal((4, 5, 6))
ON_U, ON_P = ["POINTS", "u"], ["POINTS", "p"]
FLOW = pv.source(pv.image(u=U, p=P))


def values_of(proxy, cells=False):
    """The result, indexed [z, y, x, component]."""
    data = pv.output(proxy)
    data = data.GetBlock(0) if data.IsA("vtkMultiBlockDataSet") else data
    shape = [max(n - cells, 1) for n in np.diff(data.GetExtent())[::-2] + 1]
    return pv.array(data.GetCellData() if cells else data.GetPointData(), proxy.ResultName).reshape(*shape, -1)


def run(name, data, cells=False, **properties):
    return values_of(pv.make(name, data, **properties), cells)


def assert_close(found, expected):
    assert found.size == np.size(expected), f"{found.shape} for {np.shape(expected)}"
    np.testing.assert_allclose(found, np.reshape(expected, found.shape), 2e-5, 2e-5)


def pairs(z):
    return np.ascontiguousarray(z).view(float).reshape(*z.shape[:3], -1)


def complex_numbers(*shape):
    return rng.standard_normal((2, 3, 4, *shape)) + 1j * rng.standard_normal((2, 3, 4, *shape))


def table(**columns):
    data = vtkTable()
    for name, values in columns.items():
        data.AddColumn(pv.to_vtk(values, name))
    return pv.source(data)


def halves(**arrays):
    """Two blocks that share the plane x = 3."""
    parts = [{name: values[:, :, cut] for name, values in arrays.items()} for cut in (slice(4), slice(3, None))]
    return pv.multiblock([pv.image(**parts[0]), pv.image(origin=(3, 0, 0), **parts[1])])


class Refusals(unittest.TestCase):
    name = ""

    def refused(self, words, data=FLOW, **properties):
        self.assertRegex(pv.error_of(self.name, data, **properties), words)


class Reduce(Refusals):
    name = "GridReduce"

    def test_every_reduction_and_set_of_axes(self):
        proxy = pv.make(self.name, FLOW, Array=ON_U)
        functions = {"Mean": np.mean, "Sum": np.sum, "Minimum": np.min, "Maximum": np.max, "Variance": np.var}
        functions["RMS"] = lambda u, axes, **options: np.sqrt(np.mean(u * u, axes, **options))
        for flags in np.ndindex(2, 2, 2):
            for name, function in functions.items():
                proxy.ReduceAxes, proxy.Reduction = flags, name
                expected = function(U, tuple(2 - np.flatnonzero(flags)), keepdims=True)
                found = values_of(proxy)
                self.assertEqual((found.shape, found.dtype), (expected.shape, np.float32))
                assert_close(found, expected)

    def test_cells_of_a_stretched_grid_give_a_profile_for_a_chart(self):
        x, y, z = np.arange(7.0) ** 2, 1 + np.arange(6.0) ** 2, np.arange(5.0)
        positions = np.stack(np.meshgrid(z, y, x, indexing="ij")[::-1], -1)
        for grid in pv.rectilinear(x, y, z, True, p=P), pv.curvilinear(positions, True, p=P):
            proxy = pv.make(self.name, grid, ReduceAxes=[1, 0, 1])
            assert_close(values_of(proxy, True), np.average(P.mean(0), 1, np.diff(x)))
            profile, centres = pv.output(proxy), (y[1:] + y[:-1]) / 2
            self.assertEqual(profile.GetClassName(), grid.GetClassName())
            assert_close(pv.array(profile.GetCellData(), "arc_length"), centres - 1)
            assert_close(pv.array(profile.GetCellData(), "Points")[:, 1], centres)

    def test_invalid_points_are_left_out(self):
        kinds = rng.integers(8, size=P.shape)
        kinds[:, 2] = 0
        grid = pv.image(
            p=np.where(kinds == 0, np.nan, P),
            inside=np.int16(kinds != 1),
            vtkValidPointMask=np.int8(kinds != 2),
            vtkGhostType=np.uint8(kinds == 3) * 2,
        )
        expected = np.ma.array(P, mask=kinds < 4).mean((0, 2)).filled(np.nan)
        assert_close(run(self.name, grid, Array=ON_P, Mask=["POINTS", "inside"]), expected)

    def test_a_repeated_periodic_plane_counts_once(self):
        grid = pv.image(p=np.concatenate([P, P[..., :1]], 2))
        assert_close(run(self.name, grid, ReduceAxes=[1, 0, 0], Periodic=[1, 0, 0]), P.mean(2))

    def test_blocks_that_tile_a_grid(self):
        assert_close(run(self.name, halves(p=P), Array=ON_P), P.mean((0, 2)))

    def test_an_extent_that_starts_off_zero(self):
        wavelet = simple.Wavelet()
        proxy = pv.make(self.name, wavelet, ReduceAxes=[1, 1, 0])
        data = pv.array(pv.output(wavelet).GetPointData(), "RTData").reshape(21, -1)
        assert_close(values_of(proxy), data.mean(1, float))
        self.assertEqual(pv.output(proxy).GetBounds(), (-10, -10, -10, -10, -10, 10))

    def test_integers_and_complex_numbers(self):
        counts = rng.integers(2**30, size=P.shape, dtype=np.int32)
        np.testing.assert_array_equal(run(self.name, pv.image(n=counts), Reduction="Sum").ravel(), counts.sum((0, 2)))
        z = complex_numbers(2)
        assert_close(run(self.name, pv.image(z=pairs(z)), Complex=1, Reduction="Variance"), z.var((0, 2)))

    def test_bad_input(self):
        self.refused("no numeric point array 'q'", Array=["POINTS", "q"])
        self.refused("Resample To Image", simple.Sphere())
        self.refused("empty", vtkImageData())
        self.refused("3 components, which are not pairs", Array=ON_U, Complex=1)
        self.refused("3 components and its imaginary part 'p' has 1", Array=ON_U, ArrayImaginary=ON_P)
        self.refused("Result Name is empty", Array=ON_U, ResultName="")


class Broadcast(Refusals):
    name = "GridBroadcast"

    def test_typed_values_along_every_axis(self):
        proxy = pv.make(self.name, FLOW, Array=ON_U)
        for axis, along in enumerate(["Z", "Y", "X", "Components"]):
            values = np.arange(1.0, U.shape[axis] + 1)
            operand = values.reshape([-1] + [1] * (3 - axis))
            for name in "Add", "Subtract", "Multiply", "Divide", "Minimum", "Maximum", "Power", "Repeat":
                proxy.Along, proxy.Operation, proxy.Values = along, name, values.tolist()
                assert_close(
                    values_of(proxy), operand + 0 * U if name == "Repeat" else getattr(np, name.lower())(U, operand)
                )
        passed = pv.output(proxy).GetPointData().GetArray("u")
        self.assertIs(passed, pv.output(FLOW).GetPointData().GetArray("u"))

    def test_a_typed_vector_for_each_place(self):
        profile = rng.standard_normal((5, 1, 3))
        assert_close(run(self.name, FLOW, Array=ON_U, Along="Y", Values=profile.ravel().tolist()), U + profile)

    def test_a_result_is_overwritten_only_once_nothing_holds_it(self):
        proxy = pv.make("GridBroadcast", FLOW, Array=ON_U)

        def result(value):
            proxy.Values = [value]
            return pv.output(proxy).GetPointData().GetArray("Result")

        held, sharing = result(1), vtkFloatArray()
        sharing.ShallowCopy(result(2))
        for value in range(3, 7):
            assert_close(vtk_to_numpy(result(value)), U + value)
        regrown = result(7)
        regrown.Allocate(10 * U.size)
        del regrown
        assert_close(vtk_to_numpy(result(8)), U + 8)
        simple.Delete(proxy)
        assert_close(vtk_to_numpy(held), U + 1)
        assert_close(vtk_to_numpy(sharing), U + 2)

    def test_repeat_needs_no_array(self):
        grid = vtkImageData()
        grid.SetDimensions(2, 3, 4)
        assert_close(run(self.name, grid, Operation="Repeat", Values=[1, 2]), np.tile([1, 2], (4, 3, 2, 1)))

    def test_fluctuations_in_one_filter_or_two(self):
        expected = U - U.mean((0, 2), keepdims=True)
        assert_close(run(self.name, FLOW, Array=ON_U, Operation="Subtract", Operand="Reduction"), expected)
        for cells in False, True:
            flow = pv.source(pv.image(cells=cells, u=U))
            mean = pv.make("GridReduce", flow)
            assert_close(
                run(self.name, flow, cells, Operation="Subtract", Operand="Second Input", OperandInput=mean), expected
            )

    def test_blocks_that_tile_a_grid(self):
        found = run(self.name, halves(u=U), Array=ON_U, Operation="Subtract", Operand="Reduction")
        assert_close(found, (U - U.mean((0, 2), keepdims=True))[:, :, :4])

    def test_operands_from_a_second_input(self):
        line, one = rng.standard_normal(5), np.zeros(1)
        descending = pv.rectilinear(one, np.arange(5.0)[::-1], one, w=line[::-1].reshape(1, 5, 1))
        for second, properties, operand in [
            (pv.source(pv.image(w=P[:, :1])), {}, P[:, :1, :, None]),
            (pv.source(pv.image(w=line.reshape(1, 1, 5))), {"Along": "Y"}, line[:, None, None]),
            (pv.source(descending), {"OperandArray": ["POINTS", "w"]}, line[:, None, None]),
            (table(y=np.arange(5), w=line), {"Along": "Y", "OperandArray": ["ROWS", "w"]}, line[:, None, None]),
            (table(w=np.int32([1, 2, 3])), {}, np.array([1, 2, 3])),
        ]:
            found = run(
                self.name,
                FLOW,
                Array=ON_U,
                Operation="Multiply",
                Operand="Second Input",
                OperandInput=second,
                **properties,
            )
            assert_close(found, U * operand)

    def test_complex_numbers_in_pairs_or_apart(self):
        z = complex_numbers(2)
        grid = pv.source(pv.image(z=pairs(z), re=z.real, im=z.imag))
        for arrays in {"Array": ["POINTS", "z"]}, {"Array": ["POINTS", "re"], "ArrayImaginary": ["POINTS", "im"]}:
            found = run(self.name, grid, Complex=1, Operation="Multiply", Values=[1, 2, 0, -1], **arrays)
            assert_close(found, pairs(z * [1 + 2j, -1j]))

    def test_a_complex_operand_in_two_columns(self):
        columns = {"OperandArray": ["ROWS", "re"], "OperandArrayImaginary": ["ROWS", "im"]}
        second = table(re=np.ones(3), im=np.arange(3))
        found = run(self.name, FLOW, Array=ON_U, Operand="Second Input", OperandInput=second, **columns)
        assert_close(found, pairs(U + np.array([1, 1 + 1j, 1 + 2j])))

    def test_components_of_any_data_set(self):
        result = pv.output(pv.make(self.name, simple.Sphere(), Operation="Divide", Values=[1, 2, 0])).GetPointData()
        with np.errstate(all="ignore"):
            assert_close(pv.array(result, "Result"), pv.array(result, "Normals") / [1, 2, 0])

    def test_bad_input(self):
        second = {"Array": ON_U, "Operand": "Second Input"}
        words, text = vtkTable(), vtkStringArray()
        text.SetName("w")
        text.InsertNextValue("1,5")
        words.AddColumn(text)
        self.refused("Values is empty", Array=ON_U, Values=[])
        self.refused("2 values, but the array has 3 components", Array=ON_U, Values=[1, 2])
        self.refused("2 values, but the array is 6 x 5 x 4", Array=ON_U, Values=[1, 2], Along="Y")
        self.refused("there is none", **second)
        self.refused("is 5 x 1 x 1 .* is 6 x 5 x 4", OperandInput=pv.source(pv.image(w=np.ones((1, 1, 5)))), **second)
        self.refused("several arrays", OperandInput=table(y=np.ones(3), w=np.ones(3)), **second)
        self.refused("It has 'y;w'", OperandInput=table(**{"y;w": np.ones(3)}), OperandArray=["ROWS", "w"], **second)
        self.refused("0 values", OperandInput=table(w=np.ones(0)), Along="X", **second)
        self.refused("holds text", OperandInput=pv.source(words), **second)
        huge = vtkImageData()
        huge.SetDimensions(20000, 20000, 20000)
        self.refused("MiB of memory", huge, Operation="Repeat", Values=[1])


class Algebra(Refusals):
    name = "BatchedAlgebra"

    def compute(self, a, b, operation, **properties):
        grid = pv.image(a=a.reshape(*a.shape[:3], -1), b=b.reshape(*b.shape[:3], -1))
        return run(self.name, grid, A=["POINTS", "a"], B=["POINTS", "b"], Operation=operation, **properties)

    def test_complex_matrices_in_every_form(self):
        a, b, x = complex_numbers(4, 4) + 5 * np.eye(4), complex_numbers(4, 2), complex_numbers(4, 1)
        for layout, stored in ("Row Major", pairs), ("Column Major", lambda m: pairs(m.swapaxes(3, 4))):
            for transpose, read in ("None", a), ("Transpose", a.swapaxes(3, 4)), ("Adjoint", a.swapaxes(3, 4).conj()):
                for operation, right, expected in [
                    ("Matrix Vector", x, read @ x),
                    ("Matrix Matrix", b, read @ b),
                    ("Solve", b, np.linalg.solve(read, b)),
                ]:
                    found = self.compute(
                        stored(a), stored(right), operation, Complex=1, Layout=layout, Transpose=transpose
                    )
                    assert_close(found, stored(expected))

    def test_rectangular_and_shared_matrices(self):
        a = rng.standard_normal((4, 5, 6, 2, 3))
        assert_close(self.compute(a, U, "Matrix Vector", Rows=2), a @ U[..., None])
        assert_close(self.compute(a, U[..., :2], "Matrix Vector", Rows=2, Transpose="Transpose"), U[..., None, :2] @ a)
        shared = run(self.name, FLOW, B=ON_U, SharedMatrix=a[0, 0, 0].ravel().tolist(), Rows=2)
        self.assertEqual(shared.dtype, np.float32)
        assert_close(shared, U @ a[0, 0, 0].T)

    def test_vectors(self):
        a, b = complex_numbers(3), complex_numbers(3)
        for operation, options, expected in [
            ("Dot", {}, pairs((a.conj() * b).sum(3))),
            ("Dot", {"Transpose": "Transpose"}, pairs((a * b).sum(3))),
            ("Cross", {}, pairs(np.cross(a, b))),
            ("Norm", {}, np.linalg.norm(a, axis=3)),
        ]:
            assert_close(self.compute(pairs(a), pairs(b), operation, Complex=1, **options), expected)

    def test_a_separate_imaginary_part_beside_a_real_array(self):
        a, b = complex_numbers(9), complex_numbers(3).real
        arrays = {"A": ["POINTS", "re"], "AImaginary": ["POINTS", "im"], "B": ["POINTS", "b"]}
        found = run(self.name, pv.image(re=a.real, im=a.imag, b=b), **arrays)
        assert_close(found, pairs(a.reshape(2, 3, 4, 3, 3) @ b[..., None]))

    def test_tensors_mean_what_they_do_in_vtk(self):
        matrix, positions = rng.standard_normal((3, 3)), np.stack(np.indices((4, 5, 6), float)[::-1], -1)
        gradient = simple.Gradient(Input=pv.source(pv.image(v=positions @ matrix.T, u=U)), ScalarArray=["POINTS", "v"])
        gradient.BoundaryMethod = "Non-Smoothed"
        assert_close(run(self.name, gradient, A=["POINTS", "Gradient"], B=ON_U), U @ matrix.T)
        folded = np.tile([1.0, 2, 3, 4, 5, 6], (4, 5, 6, 1))
        assert_close(self.compute(folded, U, "Matrix Vector", Symmetric=1), U @ [[1, 4, 6], [4, 2, 5], [6, 5, 3]])

    def test_singular_matrices_in_all_blocks_give_one_warning(self):
        a = np.tile(np.eye(3).ravel(), (4, 5, 6, 1))
        a[0, 0, 0], a[1, 1, 5] = 0, np.arange(9)
        blocks = halves(a=a, u=U)
        blocks.SetBlock(2, pv.image(other=P))
        with pv.messages() as text:
            proxy = pv.make(self.name, blocks, A=["POINTS", "a"], B=ON_U, Operation="Solve")
            found = values_of(proxy)
        self.assertEqual(text().count("singular"), 1)
        self.assertIn("2 of 140", text())
        self.assertEqual(pv.field(pv.output(proxy), "SingularCount"), 2)
        assert_close(found, np.where(a[:, :, :4, :1] == 0, np.nan, U[:, :, :4]))

    def test_bad_input(self):
        self.refused("3 entries, which make no square", A=ON_U, B=ON_U)
        self.refused("do not fill 2 rows", A=ON_U, B=ON_U, Rows=2)
        self.refused("A is 2 x 2, and B has 3 entries", B=ON_U, SharedMatrix=[1, 2, 3, 4])
        self.refused("turn Symmetric on", B=ON_U, SharedMatrix=[1] * 6)
        self.refused("Turn Symmetric off", B=ON_U, SharedMatrix=[1] * 9, Symmetric=1)
        self.refused("A is 1 x 3 .* square", A=ON_U, B=ON_U, Rows=1, Operation="Solve")
        self.refused("A has 3 entries and B has 1", A=ON_U, B=ON_P, Operation="Dot")
        mixed = pv.with_arrays(pv.image(u=U), cells=True, v=U[1:, 1:, 1:])
        self.refused("on the cells", mixed, A=ON_U, B=["CELLS", "v"], Operation="Dot")
        self.refused("on the cells", mixed, A="u", B="v", Operation="Dot")


class Placement(unittest.TestCase):
    def setUp(self):
        self.data = pv.image(u=np.tile(U, (8, 8, 8, 1)))
        self.first = pv.make("GridBroadcast", self.data, Values=[1])

    def report(self, proxy):
        result = pv.output(proxy)
        return pv.field(result, "WhorlDevice")[:3], pv.field(result, "ArrayUploads")

    def test_auto_keeps_host_data_on_the_cpu(self):
        self.first.Device = "Auto"
        self.assertEqual(self.report(self.first), ("CPU", 0))

    @unittest.skipUnless(harness.DEVICE == "GPU", "needs a GPU")
    def test_a_chain_uploads_once(self):
        self.assertEqual(self.report(self.first), ("GPU", 1))
        dot = pv.make("BatchedAlgebra", self.first, A=["POINTS", "Result"], B=ON_U, Operation="Dot", Device="Auto")
        mean = pv.make("GridReduce", dot, Array=["POINTS", "Result"], ReduceAxes=[1, 1, 1], Device="Auto")
        assert_close(values_of(mean), ((U + 1) * U).sum(3).mean())
        self.assertEqual([self.report(dot), self.report(mean)], [("GPU", 0)] * 2)
        filaments = pv.make("VortexFilaments", self.first, Vectors=["POINTS", "Result"])
        self.assertEqual(pv.field(pv.output(filaments), "FieldUploads"), 0)
        self.first.Values = [2]
        self.assertEqual(self.report(self.first), ("GPU", 0))

    @unittest.skipUnless(harness.DEVICE == "GPU", "needs a GPU")
    def test_a_modified_array_is_uploaded_again(self):
        pv.output(self.first)
        array = self.data.GetPointData().GetArray("u")
        array.SetValue(1, 41)
        array.Modified()
        self.first.Values = [2]
        self.assertEqual(values_of(self.first).flat[1], 43)
        self.assertEqual(self.report(self.first), ("GPU", 1))

    @unittest.skipUnless(harness.DEVICE == "GPU", "needs a GPU")
    def test_the_cache_is_bounded(self):
        with mock.patch.dict(os.environ, WHORL_CACHE_MIB="1"):  # the result, of 0.7 MiB, displaces the input
            for value in 1, 2:
                self.first.Values = [value]
                self.assertEqual(self.report(self.first), ("GPU", 1))


harness.main()
