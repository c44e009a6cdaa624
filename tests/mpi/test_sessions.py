"""One script that drives several ranks gets what it gets alone: under pvbatch, and as the client of a pvserver."""

import os
import pickle
import re
import secrets
import subprocess
from pathlib import Path

import commands
import harness
import launch
import numpy as np
from matplotlib.image import imread
from scipy.spatial import cKDTree

SCRIPT = Path(__file__).with_name("session.py")
KEY = f"--connect-id={secrets.randbelow(2**30) + 1}"  # the server takes no other client


class Sessions(commands.TestCase):
    def session(self, *arguments):
        self.assertNotRegex(launch.python(self, *arguments), r"WARN\||Traceback")
        return pickle.loads((self.folder / "session.pickle").read_bytes()) | {
            "picture": imread(self.folder / "lines.png")
        }

    def start_server(self):
        """Returns the port, which the system chooses. The server ends with its client."""
        command = ["timeout", "240", commands.cached("MPIEXEC_EXECUTABLE"), "--allow-run-as-root", "--oversubscribe"]
        command += ["-n", "2", commands.paraview("pvserver"), "--server-port=0", "--disable-xdisplay-test", KEY]
        environment = os.environ | {"PV_PLUGIN_PATH": str(commands.PLUGIN), "DISPLAY": ""}
        server = self.enterContext(
            subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
        )
        self.addCleanup(server.terminate)
        for line in server.stdout:
            if found := re.match(r"Accepting connection\(s\): .*:(\d+)", line):
                return server, found[1]
        self.fail("the server did not start")

    def assert_same(self, many, one, ranks):
        self.assertEqual((one["ranks"], many["ranks"]), (1, ranks))
        self.assertEqual((sorted(many["ids"]), many["strength"], many["uploads"]), ([0, 1], 1, (1, 1)))
        self.assertEqual(many["error"].count("strength"), 1, many["error"])
        for line in many["lines"]:
            np.testing.assert_array_equal(line[0], line[-1])
        points, expected = (np.concatenate(result["lines"]) for result in (many, one))
        self.assertLess(cKDTree(points).query(expected)[0].max(), 0.3 / 48)
        np.testing.assert_allclose(many["rms"], one["rms"], rtol=1e-6)
        drawn, expected = (np.abs(r["picture"] - r["picture"][0, 0]).max(2) > 0.05 for r in (many, one))
        self.assertGreater(expected.sum(), 200)
        self.assertLess((drawn != expected).sum(), 0.1 * expected.sum())

    def test_ranks_give_the_same_filaments_numbers_and_picture(self):
        one = self.session(SCRIPT)
        with self.subTest("pvbatch"):
            self.assert_same(self.session("--ranks", 3, SCRIPT), one, 3)
        with self.subTest("pvserver"):
            server, port = self.start_server()
            self.assert_same(self.session(KEY, SCRIPT, port), one, 2)
            self.assertEqual(server.wait(), 0)


harness.main()
