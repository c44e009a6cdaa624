"""Public data sets give useful filaments with default settings."""

import unittest

import filaments
import harness
import numpy as np
import pv
import real_files

if not harness.DATA.is_dir():
    harness.skip("WHORL_DATA does not name the folder of real files")


def run(name, **settings):
    reader, properties = real_files.load(name)
    return pv.output(pv.make("VortexFilaments", reader, **properties, **settings)), pv.output(reader)


def image_field(image, name):
    """The point array and the coordinates along each axis."""
    n = image.GetDimensions()
    bounds = np.reshape(image.GetBounds(), (3, 2))
    values = pv.array(image.GetPointData(), name)
    return values.reshape(n[::-1] + values.shape[1:]), [np.linspace(*bounds[axis], n[axis]) for axis in range(3)]


class RealFiles(unittest.TestCase):
    def test_each_volume_gives_a_moderate_number_of_long_lines(self):
        for name in real_files.FILES:
            if name not in real_files.LAYERS:
                with self.subTest(name), pv.messages() as text:
                    sizes = [len(line) for line in pv.polylines(run(name)[0])]
                    self.assertTrue(10 <= len(sizes) <= 5000, len(sizes))
                    self.assertGreaterEqual(np.median(sizes), 10)
                    self.assertNotIn("vtkWhorl", text())

    def test_no_line_leaves_the_vessel(self):
        lines, _ = run("flow4d_lr")
        self.assertGreaterEqual(pv.array(lines.GetPointData(), "mask").min(), 0.5)

    def test_no_line_leaves_the_mesh(self):
        lines, _ = run("disk_out_ref")
        x, y, z = np.concatenate(pv.polylines(lines)).T
        self.assertLess(np.hypot(x, y).max(), 5.75)
        self.assertGreater(np.hypot(x, y)[z < 0].min(), 3.8)

    def test_the_reported_error_matches_an_independent_count(self):
        lines, image = run("carotid")
        circulation, count = filaments.loops(pv.polylines(lines), *image_field(image, "vectors"), planes=40)
        error = np.sqrt(np.mean((circulation / pv.field(lines, "Strength") - count) ** 2))
        self.assertAlmostEqual(pv.field(lines, "CirculationError") / error, 1, delta=0.2)

    def test_the_magnetic_vortex_is_one_line_on_its_axis(self):
        (line,) = pv.polylines(run("oommf_sp3", Strength=0.25)[0])
        np.testing.assert_allclose(line[:, 1:], 50e-9, atol=1.5e-9)
        self.assertAlmostEqual(np.ptp(line[:, 0]) / 100e-9, 1)

    def test_swirl_leaves_the_wake_vortices_of_the_post(self):
        lines, _ = run("post")
        x, y, z = np.concatenate(pv.polylines(lines))[pv.array(lines.GetPointData(), "Swirl") > 0.25].T
        self.assertLess(np.hypot(x, y).max(), 3.5)
        for side in (y > 0.1, y < -0.1):
            self.assertTrue(np.histogram(z[side & (x > 1)], np.arange(0.5, 5, 0.5))[0].all())

    def test_swirl_leaves_the_horseshoe_vortex_of_the_fin(self):
        lines, _ = run("bluntfin")
        x, y, z = np.concatenate(pv.polylines(lines))[pv.array(lines.GetPointData(), "Swirl") > 0.25].T
        off_the_fin = y > 1.2
        near_the_vortex = (np.abs(y - (1.8 + 0.55 * x)) < 1.5) & (z < 1.5)
        self.assertGreater(near_the_vortex[off_the_fin].mean(), 0.9)
        self.assertTrue(np.histogram(x[off_the_fin & near_the_vortex], np.arange(0, 7))[0].all())

    def test_a_turbulent_plane_has_both_signs(self):
        signs = np.sign(pv.array(run("hit_slice")[0].GetCellData(), "Circulation"))
        self.assertGreater(min((signs > 0).sum(), (signs < 0).sum()), 100)

    def test_each_piv_frame_holds_its_circulation(self):
        reader, _ = real_files.load("piv_vortex")
        proxy = pv.make("VortexFilaments", reader)
        for time in reader.TimestepValues:
            proxy.UpdatePipeline(time)
            vortices, image = (source.GetClientSideObject().GetOutputDataObject(0) for source in (proxy, reader))
            (velocity,), (x, y, _) = image_field(image, "velocity")
            centre, radius = np.array([x[71], y[43]]), 24 * (x[1] - x[0])
            # The line integral round a circle, from the measured vectors within two cells of it, by sector.
            offset = np.stack(np.meshgrid(x, y), axis=-1) - centre
            near = (np.abs(np.linalg.norm(offset, axis=-1) - radius) < 2 * (x[1] - x[0])) & np.isfinite(
                velocity[..., 0]
            )
            (dx, dy), (u, v, _) = offset[near].T, velocity[near].T
            sector = (np.arctan2(dy, dx) * 8 / np.pi % 16).astype(int)
            moments = [(dx * v - dy * u)[sector == s].mean() for s in np.unique(sector)]
            direct = 2 * np.pi * np.mean(moments)

            points = np.concatenate(pv.polylines(vortices))[:, :2]
            circulation = pv.array(vortices.GetCellData(), "Circulation")
            inside = np.linalg.norm(points - centre, axis=1) < radius
            self.assertAlmostEqual(circulation[inside].sum() / direct, 1, delta=0.2)
            middle = np.average(points[inside], axis=0, weights=circulation[inside])
            self.assertLess(np.linalg.norm(middle - centre), radius / 3)


harness.main()
