"""Runs programs as a user would, for the tests of the manual, the GUI and the packages."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import harness

PLUGIN = harness.BUILD / "lib" / "Whorl"
SAMPLES = harness.ROOT / "sample_data"


def cached(name):
    """A value of the build's CMake cache, or ""."""
    found = re.search(rf"^{name}:\w+=(.*)$", (harness.BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


def paraview(program):
    return Path(cached("WHORL_PARAVIEW_BIN")) / program


class TestCase(unittest.TestCase):
    """Each test has an empty folder of its own, with a space in its name, in which its commands run."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="whorl test "))
        self.addCleanup(shutil.rmtree, self.folder)

    def run_command(self, *command, status=0, timeout=500, **environment):
        """Returns what the command prints. It sees neither the plugin nor the tests' modules unasked."""
        inherited = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PV_PLUGIN_PATH")}
        result = subprocess.run(
            ["timeout", str(timeout), *map(str, command)],  # unlike subprocess's, it also ends the children
            cwd=self.folder,
            env=inherited | {name: str(value) for name, value in environment.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertEqual(result.returncode, status, f"{command}\n{result.stdout}")
        return result.stdout

    def run_paraview(self, program, *arguments, plugin=PLUGIN, status=0, **options):
        """With the plugin, on a virtual display. A run that succeeds must have reported no error."""
        command = ["xvfb-run", "-a", "-s", "-screen 0 1280x1024x24 -noreset", paraview(program), "--dr", *arguments]
        text = self.run_command(*command, status=status, PV_PLUGIN_PATH=plugin, **options)
        if status == 0:
            self.assertNotRegex(text, r"ERR\||ERROR|Traceback")
        return text
