"""./whorl, on the build under test."""

import commands
import harness

SCRIPT = """
import os, sys
from paraview import simple
print(sys.argv[1:], os.environ["GREETING"], hasattr(simple, "VortexFilaments"))
sys.exit(3)
"""

APPENDED = """
from paraview import simple
simple.SaveData("appended.vti", simple.Wavelet(), DataMode="Appended")
reader = simple.OpenDataFile("appended.vti")
reader.UpdatePipeline()
print("Points:", reader.GetDataInformation().GetNumberOfPoints())
"""


class Launcher(commands.TestCase):
    def whorl(self, *arguments, **options):
        return self.run_command(harness.ROOT / "whorl", *arguments, DISPLAY="", **options)

    def test_python_passes_on_arguments_environment_and_status(self):
        (self.folder / "a script.py").write_text(SCRIPT)
        text = self.whorl("python", "a script.py", "two words", "$HOME", "--help", status=3, GREETING="hello")
        self.assertIn("['two words', '$HOME', '--help'] hello True", text)

    def test_python_reads_appended_data(self):
        (self.folder / "script.py").write_text(APPENDED)
        self.assertIn("Points: 9261\n", self.whorl("python", "script.py"))

    def test_demo_names_the_device_and_writes_its_files(self):
        text = self.whorl("demo", commands.SAMPLES / "trefoil.vti", "--strength", 1, "--output", "out")
        self.assertRegex(text, r"Filaments: 1 of strength 1 .*\nDevice: +[CG]PU")
        self.assertIn(b'NumberOfLines="1"', (self.folder / "out/trefoil_filaments.vtp").read_bytes())
        self.assertGreater((self.folder / "out/trefoil_filaments.png").stat().st_size, 30_000)

    def test_demo_fails_with_the_filter(self):
        text = self.whorl("demo", commands.SAMPLES / "ring.vti", "--strength", -1, "--output", "out", status=1)
        self.assertIn("No filaments were extracted", text)
        self.assertFalse((self.folder / "out").exists())

    def test_bench_prints_the_chosen_rows(self):
        text = self.whorl("bench", "filaments", "--device", "CPU", "--rows", r"zero_lines; turbulence 32\^3")
        self.assertIn("2 rows, 0 wrong", text)

    def test_misuse_is_explained(self):
        self.assertIn("Usage", self.whorl("dance", status=2))
        self.assertIn("there is no file", self.whorl("demo", "absent.vti", status=1))
        self.assertIn("positive whole number", self.whorl("python", "--ranks", "0", "script.py", status=1))
        self.assertIn("bench_absent.py", self.whorl("bench", "absent", status=1))
        self.assertIn("needs a display", self.whorl("gui", status=1))


harness.main()
