"""Every `python` block of the manual runs, and so does every `c` block that has a main()."""

import re

import commands
import harness

PAGES = [harness.ROOT / "README.md", *sorted((harness.ROOT / "docs").rglob("*.md"))]

# A page's blocks are one script. The pages share a process, since ParaView is slow to start.
RUN_SCRIPTS = """
import runpy, sys
from paraview import simple
for script in sys.argv[1:]:
    print("Running", script, flush=True)
    runpy.run_path(script, run_name="__main__")
    for source in reversed(sorted(simple.GetSources().values(), key=lambda source: source.GetGlobalID())):
        simple.Delete(source)
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


class Pages(commands.TestCase):
    def test_python(self):
        (self.folder / "sample_data").symlink_to(commands.SAMPLES)
        (self.folder / "run.py").write_text(RUN_SCRIPTS)
        scripts = {f"page_{page.stem}.py": "\n".join(found) for page in PAGES if (found := blocks(page, "python"))}
        for name, script in scripts.items():
            (self.folder / name).write_text(script)
        self.assertIn("Running page_README.py", self.run_paraview("pvpython", "run.py", *scripts))

    def test_c(self):
        library = harness.BUILD / "lib"
        options = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{harness.ROOT}/core/include", f"-L{library}"]
        programs = [(page, block) for page in PAGES for block in blocks(page, "c") if "main(" in block]
        self.assertTrue(programs)
        for page, program in programs:
            with self.subTest(page=page.name):
                (self.folder / "example.c").write_text(program)
                self.run_command(commands.cached("CMAKE_C_COMPILER"), "example.c", *options, "-lwhorl", "-lm")
                self.run_command("./a.out", LD_LIBRARY_PATH=library)

    def test_links(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
                with self.subTest(page=page.name, target=target):
                    self.assertTrue((page.parent / target).exists())


harness.main()
