"""What the tests of the entable command share. CTest names the program in ENTABLE_COMMAND."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = os.environ["ENTABLE_COMMAND"]
ROOT = Path(__file__).resolve().parents[2]
# Only a hang takes this long.
PATIENCE_SECONDS = 60

Finished = subprocess.CompletedProcess[str]


class CommandCase(unittest.TestCase):
    """Each test runs in an empty folder of its own."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_bytes(text.encode())
        return name

    def entable(self, *arguments: str, stdin: str | bytes = "", status: int = 0) -> Finished:
        done = subprocess.run(
            [COMMAND, *arguments],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=self.folder,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return Finished(done.args, done.returncode, done.stdout.decode(), done.stderr.decode())

    def csv(self, *arguments: str, stdin: str = "") -> str:
        return self.entable("--format", "csv", *arguments, stdin=stdin).stdout

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            [COMMAND, *arguments], stdin=pipe, stdout=pipe, stderr=pipe, cwd=self.folder
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process
