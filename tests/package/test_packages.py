"""Entable as others get it, used from outside the checkout with the manual's own examples.

ENTABLE_BUILD_DIR is a finished build, whose objects are linked again in each form.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["ENTABLE_BUILD_DIR"])


def run(*command: object, cwd: Path | None = None, **environment: object) -> str:
    ended = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
    )
    if ended.returncode != 0:
        raise AssertionError(f"{command} failed:\n{ended.stdout}{ended.stderr}")
    return ended.stdout


def example(page: str, language: str, containing: str = "") -> str:
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    (block,) = (block for block in blocks if containing in block)
    return block


def link_library(shared: bool) -> None:
    run("cmake", BUILD, f"-DBUILD_SHARED_LIBS={shared}")
    run("cmake", "--build", BUILD, "--target", "entable_command")


class Packages(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "main.c").write_text(example("c.md", "c"))
        (self.folder / "main.cc").write_text(example("arrow.md", "cpp"))

    def build_and_run(self, name: str, project: str, *options: str) -> str:
        (self.folder / "CMakeLists.txt").write_text(project)
        run("cmake", "-GNinja", "-S", self.folder, "-B", self.folder / name, *options)
        run("cmake", "--build", self.folder / name)
        return run(self.folder / name / "game")

    def check_installed(self, prefix: Path) -> None:
        self.assertIn("42", run(prefix / "bin" / "entable", "-c", "SELECT 6 * 7"))

        project = example("installing.md", "cmake", "find_package")
        where = f"-DCMAKE_PREFIX_PATH={prefix}"
        self.assertEqual(self.build_and_run("cxx", project, where), "1000\n")
        project = project.replace("CXX", "C").replace("main.cc", str(ROOT / "examples/falling.c"))
        self.assertEqual(self.build_and_run("c", project, where), "5.1 m\n15.1 m\n25.1 m\n")

        (pc_file,) = prefix.rglob("entable.pc")
        script = example("installing.md", "sh", "pkg-config")
        run("sh", "-ec", script, cwd=self.folder, PKG_CONFIG_PATH=pc_file.parent)
        self.assertEqual(run(self.folder / "game", LD_LIBRARY_PATH=pc_file.parents[1]), "4950\n")

    def test_static_library_installed_and_moved(self) -> None:
        link_library(shared=False)
        run("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved")
        self.assertTrue(list(prefix.rglob("libentable.a")))
        self.check_installed(prefix)

    def test_shared_library_from_the_deb(self) -> None:
        self.addCleanup(link_library, shared=False)
        link_library(shared=True)
        run("cpack", "--config", BUILD / "CPackConfig.cmake", cwd=self.folder)
        (deb,) = self.folder.glob("entable_*.deb")
        self.assertIn("libsimdjson", run("dpkg-deb", "--field", deb, "Depends"))
        run("dpkg-deb", "--extract", deb, self.folder / "root")
        self.assertTrue(list(self.folder.rglob("libentable.so")))
        self.check_installed(self.folder / "root" / "usr")

    def test_wheel_in_a_fresh_environment(self) -> None:
        pip = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check"]
        source = ROOT / "tools" / "python"
        run(*pip, "wheel", "--no-index", "--no-build-isolation", source, cwd=self.folder)
        (wheel,) = self.folder.glob("entable-*-py3-none-linux_*.whl")
        run(sys.executable, "-m", "venv", "--without-pip", self.folder / "venv")
        python = self.folder / "venv" / "bin" / "python"
        run(*pip, "--python", python, "install", "--no-index", wheel)
        script = "import entable; print(entable.connect().execute('SELECT 6 * 7').fetchall())"
        self.assertEqual(run(python, "-I", "-c", script), "[(42,)]\n")
        self.assertTrue(list(self.folder.rglob("entable/py.typed")))

        # Of the system's libraries, it loads only the C++ runtime.
        script = """if True:
            import sys
            def mapped(): return {line.split()[-1] for line in open("/proc/self/maps")}
            import ctypes
            before = mapped()
            import entable
            world = entable.connect()
            world.execute(open(sys.argv[1]).read())
            print(*world.execute("SELECT current_tick()").fetchone())
            print(*(path for path in mapped() - before if ".so" in path), sep="\\n")
        """
        ticks, *loaded = run(python, "-I", "-c", script, ROOT / "examples/survivors.sql").split()
        self.assertEqual(ticks, "3600")
        for path in loaded:
            self.assertRegex(path, r"/site-packages/entable/|/lib-dynload/|/lib(stdc|gcc_s|m\.|dl)")
        (library,) = self.folder.rglob("site-packages/entable/libentable_python.so")
        self.assertTrue(list(library.parent.glob("libraries/libz.so*")))
        self.assertTrue(list(library.parent.glob("libraries/libsimdjson*.copyright")))

    def test_subproject_fetched_from_the_last_commit_with_no_library_installed(self) -> None:
        commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
        project = example("installing.md", "cmake", "FetchContent").replace("main)", f"{commit})")
        options = [
            f"-DENTABLE_URL={ROOT.as_uri()}",
            "-DCMAKE_C_COMPILER=clang-19",
            "-DCMAKE_CXX_COMPILER=clang++-19",
            "-DCMAKE_UNITY_BUILD=ON",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        ]
        for package in ["absl", "Boost", "hwy", "simdjson", "PkgConfig", "asmjit"]:
            options.append(f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON")
        for source in (ROOT / ".cache" / "sources").iterdir():
            options.append(f"-DFETCHCONTENT_SOURCE_DIR_{source.name.upper()}={source}")
        self.assertEqual(self.build_and_run("build", project, *options), "1000\n")

        build = self.folder / "build"
        commands = [
            each["command"] for each in json.loads((build / "compile_commands.json").read_text())
        ]
        self.assertNotRegex(run("ldd", build / "game"), "absl|hwy|simdjson|zstd|utf8proc|libz\\.")
        (own,) = (command for command in commands if "game.dir" in command)
        self.assertNotRegex(own, r" -[WOf]|NDEBUG")
        self.assertNotRegex("\n".join(commands), r"entable-build/(tools|tests|bench)")
        run("cmake", "--install", build, "--prefix", self.folder / "installed")
        self.assertFalse((self.folder / "installed").exists())
