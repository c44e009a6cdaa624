"""An outside C project builds and runs against the library, however it gets it."""

import shlex
import shutil

import commands
import harness

CONSUMER = harness.ROOT / "tests" / "install" / "consumer"


class Library(commands.TestCase):
    def install_and_move(self):
        self.run_command("cmake", "--install", harness.BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved")

    def build_and_run(self, *options):
        self.run_command("cmake", "-G", "Ninja", "-S", CONSUMER, "-B", "build", *options)
        self.run_command("cmake", "--build", "build")
        self.assertEqual(self.run_command("build/consumer"), "1 filament\n")

    def test_cmake_package(self):
        self.build_and_run(f"-DCMAKE_PREFIX_PATH={self.install_and_move()}")

    def test_pkg_config(self):
        folder = next(self.install_and_move().rglob("whorl.pc")).parent
        options = self.run_command("pkg-config", "--cflags", "--libs", "whorl", PKG_CONFIG_PATH=folder)
        self.run_command("cc", CONSUMER / "main.c", *shlex.split(options))
        self.assertEqual(self.run_command("./a.out", LD_LIBRARY_PATH=folder.parent), "1 filament\n")

    def test_fetch_content(self):
        """From the core's folders alone, so without ParaView. Unoptimised and for one target, to be quick."""
        copy = self.folder / "whorl"
        for name in ("cmake", "core", "kernels"):
            shutil.copytree(harness.ROOT / name, copy / name)
        for name in ("CMakeLists.txt", "LICENSE"):
            shutil.copy(harness.ROOT / name, copy)
        git = ["git", "-C", copy, "-c", "user.name=Test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
        for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy"]):
            self.run_command(*git, *step)
        self.build_and_run(f"-DWHORL_URL={copy.as_uri()}", "-DWHORL_CUDA=OFF", "-DWHORL_CPU_TARGETS=")


harness.main()
