"""Builds the wheel. ENTABLE_BUILD_DIR names a configured CMake build folder to reuse."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = "libentable_python.so"


def read_version() -> str:
    text = (ROOT / "CMakeLists.txt").read_text(encoding="utf-8")
    return str(re.findall(r"project\(entable VERSION (\S+)", text)[0])


def build_library() -> Path:
    reused = os.environ.get("ENTABLE_BUILD_DIR")
    folder = Path(reused) if reused else ROOT / "build-wheel"
    if not reused:
        options = ["-DENTABLE_BUILD_TOOLS=OFF", "-DCMAKE_UNITY_BUILD=ON"]
        subprocess.run(["cmake", "-S", str(ROOT), "-B", str(folder), *options], check=True)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
    build = ["cmake", "--build", str(folder), "--parallel", jobs, "--target", "entable_python"]
    subprocess.run(build, check=True)
    return folder / "python" / "entable" / LIBRARY


class BuildWithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        package = Path("entable") if self.editable_mode else Path(self.build_lib) / "entable"
        library = build_library()
        shutil.copy(library, package / LIBRARY)
        if not self.editable_mode:
            places = [f"-DLIBRARY={library}", f"-DFOLDER={package / 'libraries'}"]
            subprocess.run(["cmake", *places, "-P", "carry.cmake"], check=True)


setup(
    version=read_version(),
    packages=["entable"],
    package_data={"entable": ["py.typed"]},
    cmdclass={"build_py": BuildWithLibrary},
    # The library is for one platform, but for any version of Python.
    options={"bdist_wheel": {"plat_name": sysconfig.get_platform()}},
)
