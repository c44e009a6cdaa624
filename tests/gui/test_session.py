"""Plays a session in ParaView's window, then replays its trace and opens its state."""

import json
from pathlib import Path
from string import Template
from xml.sax.saxutils import escape

import commands
import harness

WINDOW = "pqClientMainWindow"
PROPERTIES = f"{WINDOW}/propertiesDock/propertiesPanel"
NAMES = {
    "WINDOW": WINDOW,
    "APPLY": f"{PROPERTIES}/Accept",
    "PANEL": f"{PROPERTIES}/scrollArea/qt_scrollarea_viewport/scrollAreaWidgetContents/PropertiesFrame/ProxyPanel",
    "SHELL": f"{WINDOW}/pythonShellDock/pythonShell/consoleWidget",
    "PLUGIN": escape(str(commands.PLUGIN / "Whorl.so")),
    "SAMPLE": escape(str(commands.SAMPLES / "ring.vti")),
}

OBSERVE = """
import json
from paraview import simple, smtrace
seen = {}

def observe(step):
    filaments = simple.FindSource("VortexFilaments1")
    filaments.UpdatePipeline()
    display = simple.GetDisplayProperties(filaments, simple.GetRenderViews()[0])
    seen[step] = {
        "strength": filaments.Strength, "scale": filaments.StrengthScale,
        "used": filaments.GetProperty("StrengthUsed")[0],
        "lines": filaments.GetDataInformation().GetNumberOfCells(),
        "look": [display.ColorArrayName[1], display.RenderLinesAsTubes, display.LineWidth],
    }
    with open("seen.json", "w") as file:
        json.dump(seen, file)
"""

IN_THE_WINDOW = """
tracer = smtrace.start_trace()

def finish():
    with open("trace.py", "w") as file:
        file.write(smtrace.stop_trace())
    simple.GetDisplayProperties().LineWidth = 1
    simple.SaveState("state.pvsm")
"""

REPLAY = """
exec(open("trace.py").read())
observe("trace")
for source in reversed(list(simple.GetSources().values())):
    simple.Delete(source)
simple.LoadState("state.pvsm")
observe("state")
"""


class Session(commands.TestCase):
    def seen(self):
        return json.loads((self.folder / "seen.json").read_text())

    def test_session(self):
        events = Template(Path(__file__).with_name("session.xml").read_text())
        (self.folder / "session.xml").write_text(events.substitute(NAMES))
        (self.folder / "observer.py").write_text(OBSERVE + IN_THE_WINDOW)
        self.run_paraview("paraview", "--test-script=session.xml", "--exit", plugin="", timeout=240)
        automatic, scaled, kept, given = (self.seen()[step] for step in ("automatic", "scaled", "kept", "given"))

        self.assertEqual(automatic["strength"], 0)
        self.assertTrue(0 < automatic["used"] <= 1 and automatic["lines"] > 0, automatic)
        self.assertEqual(automatic["look"], ["Swirl", 1, 3])
        self.assertAlmostEqual(scaled["used"], 2 * automatic["used"])
        self.assertEqual((kept["strength"], kept["scale"], kept["used"]), (scaled["used"], 1, scaled["used"]))
        self.assertEqual((given["strength"], given["lines"]), (1, 1))

        (self.folder / "replay.py").write_text(OBSERVE + REPLAY)
        self.run_paraview("pvpython", "replay.py")
        self.assertEqual(self.seen()["trace"], given)
        self.assertEqual(self.seen()["state"], given | {"look": ["Swirl", 1, 1]})


harness.main()
