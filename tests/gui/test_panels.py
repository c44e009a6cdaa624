"""What every filter's menu entry and panel must offer."""

import json
from xml.etree import ElementTree

import commands
import harness

FILTERS = ElementTree.parse(harness.BUILD / "plugin" / "Whorl.xml").findall("ProxyGroup/*")

# As the Filters menu decides it.
ENABLED = """
import json, sys
from paraview import servermanager, simple
grid = simple.OpenDataFile(sys.argv[1])
inputs = {"grid": grid, "mesh": simple.Tetrahedralize(Input=simple.Wavelet()), "bare": simple.Cone()}
enabled = {kind: [] for kind in inputs}
for kind, source in inputs.items():
    source.UpdatePipeline()
    for name in sys.argv[2:]:
        port = servermanager.ProxyManager().GetPrototypeProxy("filters", name).GetProperty("Input")
        port.RemoveAllUncheckedProxies()
        port.AddUncheckedInputConnection(source.SMProxy, 0)
        if port.IsInDomains():
            enabled[kind].append(name)
        port.RemoveAllUncheckedProxies()
with open("enabled.json", "w") as file:
    json.dump(enabled, file)
"""

# Each filter is made while a source with another array is active.
FIRST_APPLY = """
import sys
from paraview import simple
grid = simple.OpenDataFile(sys.argv[1])
other = simple.Sphere()
view = simple.CreateRenderView()
for source in (grid, simple.GroupDatasets(Input=[grid])):
    source.UpdatePipeline()
    other.UpdatePipeline()
    simple.SetActiveSource(other)
    modes = simple.ConnectionEigenmodes(Input=source)
    display = simple.Show(modes, view)
    simple.Render(view)
    print(modes.Vectors[1], display.Representation[0], display.ColorArrayName[1])
for result in (simple.GridReduce(Input=grid), simple.BatchedAlgebra(Input=grid, Operation="Norm")):
    display = simple.Show(result, view)
    simple.Render(view)
    print(display.Representation[0], display.ColorArrayName[1])
"""


def help_of(element):
    return element.findtext("Documentation", "").strip()


class Panels(commands.TestCase):
    def test_filters_are_in_the_menu_and_documented(self):
        for proxy in FILTERS:
            with self.subTest(proxy.get("name")):
                self.assertIsNotNone(proxy.find("Hints/ShowInMenu[@category='Whorl']"))
                self.assertTrue(help_of(proxy) and proxy.find("Documentation").get("short_help"))
                self.assertEqual(proxy.get("label").replace(" ", ""), proxy.get("name"))

    def test_properties_have_help_and_one_name(self):
        for proxy in FILTERS:
            for setting in (child for child in proxy if child.tag.endswith("Property")):
                name = setting.get("name")
                with self.subTest(filter=proxy.get("name"), property=name):
                    self.assertTrue(help_of(setting))
                    self.assertEqual(setting.get("label", name).replace(" ", ""), name)

    def test_filters_are_enabled_for_the_input_that_they_take(self):
        names = [proxy.get("name") for proxy in FILTERS]
        (self.folder / "enabled.py").write_text(ENABLED)
        self.run_paraview("pvpython", "enabled.py", commands.SAMPLES / "ring.vti", *names)
        enabled = json.loads((self.folder / "enabled.json").read_text())
        self.assertEqual(enabled["grid"], names)
        self.assertIn("VortexFilaments", enabled["mesh"])
        self.assertNotIn("ConnectionLaplacian", enabled["mesh"])
        self.assertFalse({"VortexFilaments", "ConnectionLaplacian"} & set(enabled["bare"]))

    def test_first_apply_takes_the_inputs_array_and_shows_the_result(self):
        (self.folder / "apply.py").write_text(FIRST_APPLY)
        text = self.run_paraview("pvpython", "apply.py", commands.SAMPLES / "ring.vti")
        self.assertIn("Velocity Slice Mode0\nVelocity Surface Mode0\nSurface Result\nSlice Result\n", text)


harness.main()
