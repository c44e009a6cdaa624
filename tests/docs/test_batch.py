"""The batch example, on a series whose filaments are known."""

import csv
import math

import commands
import harness

BATCH = harness.ROOT / "docs" / "examples" / "batch.py"


class Batch(commands.TestCase):
    def rows(self, *arguments):
        self.progress = self.run_paraview("pvpython", BATCH, *arguments, "--output", "out")
        with (self.folder / "out" / "filaments.csv").open() as file:
            return [{name: float(value) for name, value in row.items()} for row in csv.DictReader(file)]

    def test_series_at_a_given_strength(self):
        steps = {0.5: "ring", 2: "linked_rings"}
        entries = "".join(f'<DataSet timestep="{time}" file="{name}.vti"/>' for time, name in steps.items())
        (self.folder / "series.pvd").write_text(
            f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>'
        )
        for name in steps.values():
            (self.folder / f"{name}.vti").symlink_to(commands.SAMPLES / f"{name}.vti")
        rows = self.rows("series.pvd", "--strength", 1)
        self.assertEqual([(row["time"], row["filaments"]) for row in rows], [(0.5, 1), (2, 2)])
        for row, radii in zip(rows, (0.25, 0.4), strict=True):
            self.assertAlmostEqual(row["length"] / (2 * math.pi * radii), 1, delta=0.1)
        self.assertIn("Step 2 of 2", self.progress)
        self.assertIn(b'NumberOfLines="2"', (self.folder / "out" / "filaments_0001.vtp").read_bytes())

    def test_files_share_one_automatic_strength(self):
        first, second = self.rows(commands.SAMPLES / "ring.vti", commands.SAMPLES / "turbulence.vti")
        self.assertGreater(first["strength"], 0)
        self.assertEqual(first["strength"], second["strength"])
        self.assertGreater(second["length"], first["length"])


harness.main()
