"""A state file saved by Whorl 0.1 still opens, and gives the same results. Never save it again: add another."""

import json
from pathlib import Path
from xml.etree import ElementTree

import commands
import harness

STATE = Path(__file__).with_name("filters_0.1.pvsm")

# The cells of each filter's output, and a point array that it must have.
EXPECTED = {
    "VortexFilaments": (1, "Swirl"),
    "ConnectionEigenmodes": (47**3, "Mode1"),
    "ConnectionLaplacian": (47**3, "Result"),
    "GinzburgLandau": (47**3, "Psi"),
    "ZeroLines": (1, "Psi"),
    "GridBroadcast": (47**3, "Fluctuation"),
    "GridReduce": (47, "Profile"),
    "BatchedAlgebra": (47**3, "Speed"),
    "ClebschMap": (47**3, "Spinor"),
}

LOAD = """
import json, sys
from paraview import simple
simple.LoadState(sys.argv[1])
found = {}
for (name, _), source in simple.GetSources().items():
    source.UpdatePipeline()
    found[name] = [source.GetDataInformation().GetNumberOfCells(), source.PointData.keys()]
with open("found.json", "w") as file:
    json.dump(found, file)
"""


class State(commands.TestCase):
    def test_results(self):
        (self.folder / "sample_data").symlink_to(commands.SAMPLES)
        (self.folder / "load.py").write_text(LOAD)
        self.run_paraview("pvpython", "load.py", STATE)
        found = json.loads((self.folder / "found.json").read_text())
        self.assertEqual(set(found), {"ring.vti", *EXPECTED})
        for name, (cells, array) in EXPECTED.items():
            with self.subTest(name):
                self.assertEqual(found[name][0], cells)
                self.assertIn(array, found[name][1])

    def test_no_property_has_gone(self):
        """ParaView would drop its value without a word."""
        definitions = ElementTree.parse(harness.BUILD / "plugin" / "Whorl.xml")
        for proxy in ElementTree.parse(STATE).iterfind(".//Proxy[@group='filters']"):
            defined = {
                setting.get("name") for setting in definitions.find(f"ProxyGroup/*[@name='{proxy.get('type')}']")
            }
            self.assertEqual({setting.get("name") for setting in proxy.iter("Property")} - defined, set())


harness.main()
