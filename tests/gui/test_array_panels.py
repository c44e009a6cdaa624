"""Applies each array filter from the menu of ParaView's window, with the settings that its panel offers."""

import json
from xml.sax.saxutils import escape

import commands
import harness

WINDOW = "pqClientMainWindow"
PROPERTIES = f"{WINDOW}/propertiesDock/propertiesPanel"
PANEL = f"{PROPERTIES}/scrollArea/qt_scrollarea_viewport/scrollAreaWidgetContents/PropertiesFrame/ProxyPanel"

OBSERVE = """
import json
from paraview import simple
seen = []

def observe():
    source = simple.GetActiveSource()
    result = source.PointData["Result"]
    seen.append([source.GetDataInformation().GetNumberOfPoints(), result.GetNumberOfComponents(), *result.GetRange(0)])
    with open("seen.json", "w") as file:
        json.dump(seen, file)
"""


def event(target, command, arguments=""):
    return f'<pqevent object="{target}" command="{command}" arguments="{escape(arguments)}"/>'


def python(line):
    return event(f"{WINDOW}/pythonShellDock/pythonShell/consoleWidget", "executeCommand", line)


def apply_filter(name, **choices):
    yield event(f"{WINDOW}/menubar", "activate", "menuFilters")
    yield event(f"{WINDOW}/menubar/menuFilters/Whorl", "activate", name)
    for widget, choice in choices.items():
        yield event(f"{PANEL}/{widget}/ComboBox", "activated", choice)
    yield event(f"{PROPERTIES}/Accept", "activate")
    yield python("observe()")


class Panels(commands.TestCase):
    def test_a_chain_from_the_menu(self):
        events = [
            event(f"{WINDOW}/menubar", "activate", "menu_View"),
            event(f"{WINDOW}/menubar/menu_View", "activate", "Python Shell"),
            python("exec(open('observer.py').read()); simple.Show(simple.Wavelet())"),
            *apply_filter("GridBroadcast", Operation="Subtract", Operand="Reduction"),
            *apply_filter("BatchedAlgebra", Operation="Norm"),
            *apply_filter("GridReduce"),
        ]
        (self.folder / "session.xml").write_text(f"<pqevents>{''.join(events)}</pqevents>")
        (self.folder / "observer.py").write_text(OBSERVE)
        self.run_paraview("paraview", "--test-script=session.xml", "--exit", timeout=120)
        fluctuation, norm, profile = json.loads((self.folder / "seen.json").read_text())
        self.assertEqual([step[:2] for step in (fluctuation, norm, profile)], [[21**3, 1], [21**3, 1], [21, 1]])
        self.assertTrue(fluctuation[2] < 0 < fluctuation[3], fluctuation)
        self.assertTrue(0 < norm[2] < profile[2] < profile[3] < norm[3], (norm, profile))


harness.main()
