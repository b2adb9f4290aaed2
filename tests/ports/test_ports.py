"""The builds for other platforms, against the native one. ENTABLE_PORTS names those to test."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PORTS = os.environ["ENTABLE_PORTS"].split()
PACKAGE = ROOT / "build-wasm" / "package"
COMMANDS = {
    "native": [ROOT / "build" / "entable", "--format", "csv"],
    "wasm": ["node", ROOT / "tests" / "ports" / "command.mjs", PACKAGE / "entable.mjs"],
    "aarch64": ["qemu-aarch64", ROOT / "build-aarch64" / "entable", "--format", "csv"],
    "windows": ["wine", ROOT / "build-windows" / "entable.exe", "--format", "csv"],
}
TEST_RUNNERS = {
    "wasm": ["node", ROOT / "build-wasm" / "tests" / "ports" / "run_sql_tests.js"],
    "aarch64": ["qemu-aarch64", ROOT / "build-aarch64" / "tests" / "ports" / "run_sql_tests"],
    "windows": ["wine", ROOT / "build-windows" / "tests" / "ports" / "run_sql_tests.exe"],
}
CHECKSUM = ["-c", "SELECT checksum()"]


class PortTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, *words):
        ended = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        self.assertEqual(ended.returncode, 0, f"{words}\n{ended.stdout}{ended.stderr}")
        return ended.stdout

    def last_line(self, platform, *arguments):
        return self.run_program(*COMMANDS[platform], *arguments).splitlines()[-1]


class Results(PortTest):
    def test_sql_files(self):
        for port in PORTS:
            with self.subTest(port):
                modes = "--modes=default,tiny_pages,threads,interpreted"
                report = self.run_program(*TEST_RUNNERS[port], modes, ROOT / "tests" / "sql")
                self.assertRegex(report, r"\d{4} statements run, 0 failures")

    def test_models_end_on_the_same_checksum(self):
        for model in ["survivors", "boids", "wolves"]:
            script = ROOT / "examples" / f"{model}.sql"
            expected = self.last_line("native", script, *CHECKSUM)
            self.assertRegex(expected, r"^-?\d+$")
            for port in PORTS:
                for jit in ["on", "off"]:
                    with self.subTest(model=model, port=port, jit=jit):
                        arguments = ["-c", f"SET jit = {jit}", script, *CHECKSUM]
                        self.assertEqual(self.last_line(port, *arguments), expected)

    def test_a_world_saved_on_each_goes_on_alike_on_the_others(self):
        script = ROOT / "examples" / "boids.sql"
        go_on = ["-c", "TICK 5", *CHECKSUM]
        expected = self.last_line("native", script, *go_on)
        for saver in ["native", *PORTS]:
            self.run_program(*COMMANDS[saver], script, "-c", f"SAVE '{saver}.entable'")
            for loader in ["native", *PORTS]:
                with self.subTest(saver=saver, loader=loader):
                    self.assertEqual(self.last_line(loader, f"{saver}.entable", *go_on), expected)

    def test_a_file_with_a_name_outside_ascii_is_replaced(self):
        name = "wörld 世界.entable"
        for port in PORTS:
            with self.subTest(port):
                for text in ["'first'", "'żółw'"]:
                    create = f"CREATE COMPONENT A AS SELECT {text} AS x"
                    self.run_program(*COMMANDS[port], "-c", create, "-c", f"SAVE '{name}'")
                self.assertEqual([file.name for file in self.folder.iterdir()], [name])
                self.assertEqual(self.last_line(port, name, "-c", "SELECT x FROM A"), "żółw")


@unittest.skipUnless("aarch64" in PORTS, "needs the AArch64 build")
class Neon(PortTest):
    def test_loops_are_compiled(self):
        explain = "EXPLAIN ANALYZE SELECT sum(i * i % 7) FROM range(400000)"
        self.assertIn("compiled for NEON", self.run_program(*COMMANDS["aarch64"], "-c", explain))

    def test_loops_agree_with_trees_of_nodes(self):
        trials = ROOT / "build-aarch64" / "tests" / "ports" / "expression_trials"
        self.assertRegex(self.run_program("qemu-aarch64", trials), r"\d{3} statements agree")


@unittest.skipUnless("windows" in PORTS, "needs the Windows build")
class Dll(PortTest):
    def test_programs_run_on_it_and_it_exports_no_other_library(self):
        build = ROOT / "build-windows"
        self.addCleanup(self.run_program, "cmake", "-DBUILD_SHARED_LIBS=OFF", build)
        self.run_program("cmake", "-DBUILD_SHARED_LIBS=ON", build)
        self.run_program("cmake", "--build", build, "--target", "entable")
        dll = shutil.copy(build / "engine" / "libentable.dll", self.folder)
        exports = self.run_program("x86_64-w64-mingw32-objdump", "-p", dll)
        self.assertIn("] entable_open", exports)
        self.assertNotRegex(exports, r"\] (_ZN6asmjit|_ZN4absl|ZSTD_)")

        compiler = "x86_64-w64-mingw32-g++-posix"
        for runtime in ["libstdc++-6.dll", "libgcc_s_seh-1.dll", "libwinpthread-1.dll"]:
            path = self.run_program(compiler, f"-print-file-name={runtime}").strip()
            shutil.copy(path, self.folder)
        for name, options in {"falling.c": ["-xc"], "typed.cc": ["-std=c++20"]}.items():
            source = [*options, f"-I{ROOT / 'include'}", ROOT / "examples" / name]
            self.run_program(compiler, *source, f"-L{build / 'engine'}", "-lentable", "-oa.exe")
            self.assertTrue(self.run_program("wine", "a.exe"))


@unittest.skipUnless("wasm" in PORTS, "needs the WebAssembly build")
class NpmPackage(PortTest):
    def test_packed_and_installed_elsewhere(self):
        packed = self.run_program("npm", "pack", "--silent", PACKAGE).strip()
        (self.folder / "package.json").write_text("{}")
        self.run_program("npm", "install", "--offline", "--no-audit", "--no-fund", packed)

        page = (ROOT / "docs" / "javascript.md").read_text(encoding="utf-8")
        (example,) = re.findall(r"```js\n(.*?)```", page, re.DOTALL)
        (self.folder / "example.mjs").write_text(example, encoding="utf-8")
        self.run_program("node", "example.mjs")
        self.run_program("node", shutil.copy(ROOT / "tests/ports/package.test.mjs", self.folder))

        game = [ROOT / "examples" / "survivors.sql", *CHECKSUM]
        installed = self.folder / "node_modules" / "entable" / "entable.mjs"
        self.assertIn("== simdjson ==", (installed.parent / "LICENCES.txt").read_text("utf-8"))
        played = self.run_program(*COMMANDS["wasm"][:2], installed, *game)
        self.assertEqual(played.strip(), self.last_line("native", *game))


@unittest.skipUnless("wasm" in PORTS, "needs the WebAssembly build")
class Playground(unittest.TestCase):
    def test_in_browsers(self):
        web = ROOT / "tools" / "explorer" / "web"
        subprocess.run(["npm", "run", "--silent", "bundle-tests"], cwd=web, check=True)
        settings = os.environ | {
            "ENTABLE_SOURCE": ROOT,
            "ENTABLE_COMMAND": COMMANDS["native"][0],
            "ENTABLE_PLAYGROUND": ROOT / "build-wasm" / "playground",
            "ENTABLE_CHROMIUM": shutil.which("chromium"),
            "ENTABLE_FIREFOX": shutil.which("firefox"),
        }

        def run(topic):
            bundle = web / "node_modules" / ".cache" / "tests" / f"{topic}.test.mjs"
            return subprocess.run(
                ["node", bundle], env=settings, capture_output=True, text=True, timeout=900
            )

        topics = ["course", "views", "truth", "work", "files", "gallery", "firefox"]
        with ThreadPoolExecutor(2) as pool:
            for topic, ended in zip(topics, pool.map(run, topics), strict=True):
                with self.subTest(topic):
                    self.assertEqual(ended.returncode, 0, ended.stdout + ended.stderr)
