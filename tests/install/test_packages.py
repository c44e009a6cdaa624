"""The packages work away from the checkout."""

import re
import shutil

import commands
import harness


class Packages(commands.TestCase):
    def pack(self, generator, pattern):
        self.run_command("cpack", "--config", harness.BUILD / "CPackConfig.cmake", "-G", generator, "-B", self.folder)
        (package,) = self.folder.glob(pattern)
        release = re.search(r"\d+\.\d+", self.run_command(commands.paraview("pvpython"), "--version"))[0]
        self.assertIn(f"paraview{release}", package.name)
        shutil.rmtree(self.folder / "_CPack_Packages")
        return package

    def check_main_job(self, prefix, plugin):
        (library,) = re.findall(r"libwhorl\S* => (.*) \(", self.run_command("ldd", prefix / "lib/Whorl/Whorl.so"))
        self.assertTrue(library.startswith(str(prefix)), library)
        self.assertEqual(list(prefix.rglob("*.a")), [])
        share = prefix / "share" / "whorl"
        job = [share / "docs/examples/demo.py", share / "sample_data/linked_rings.vti", "--strength", 1]
        self.assertIn("Filaments: 2 of strength 1 ", self.run_paraview("pvpython", *job, plugin=plugin))

    def test_archive(self):
        archive = self.pack("TGZ", "*.tar.gz")
        self.run_command("tar", "xf", archive)
        prefix = self.folder / archive.name.removesuffix(".tar.gz")
        self.check_main_job(prefix, prefix / "lib" / "Whorl")

    def test_debian_package(self):
        if commands.cached("WHORL_PARAVIEW_BIN") != "/usr/bin":
            self.skipTest("only the system's ParaView has a .deb")
        package = self.pack("DEB", "*.deb")
        self.assertRegex(self.run_command("dpkg-deb", "--field", package, "Depends"), r"libgomp1.*paraview \(<<")
        self.run_command("dpkg-deb", "--extract", package, "root")
        self.check_main_job(self.folder / "root/usr", self.folder / "root/usr/bin/plugins")


harness.main()
