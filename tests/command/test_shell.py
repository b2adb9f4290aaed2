"""The interactive shell, on a pseudo-terminal."""

import os
import pty
import select
import signal
import stat
from pathlib import Path

from command_case import COMMAND, PATIENCE_SECONDS, CommandCase

PROMPT = "entable> "
CONTINUATION = "...> "
CTRL_A, CTRL_C, CTRL_D, UP = "\x01", "\x03", "\x04", "\x1b[A"


class Terminal:
    def __init__(self, home: Path, arguments: tuple[str, ...]) -> None:
        environment = {**os.environ, "HOME": str(home), "TERM": "xterm", "LC_ALL": "C"}
        environment.pop("ENTABLE_HISTORY", None)
        self.unread = b""
        self.status: int | None = None
        self.pid, self.file = pty.fork()
        if self.pid == 0:
            try:
                os.execve(COMMAND, [COMMAND, *arguments], environment)
            finally:
                os._exit(127)

    def type(self, keys: str) -> None:
        os.write(self.file, keys.encode())

    def receive(self, seconds: float) -> bool:
        if not select.select([self.file], [], [], seconds)[0]:
            return False
        self.unread += os.read(self.file, 65536)
        return True

    def until(self, text: str) -> str:
        """What is shown up to and including the text."""
        while text.encode() not in self.unread:
            if not self.receive(PATIENCE_SECONDS):
                raise AssertionError(f"waited for {text!r}, and saw {self.unread!r}")
        shown, _, self.unread = self.unread.partition(text.encode())
        return shown.decode().replace("\r", "") + text

    def enter(self, keys: str) -> str:
        """What is shown between the typed line and the next prompt."""
        self.type(keys + "\r")
        self.until("\n")
        return self.until(PROMPT).removesuffix(PROMPT)

    def interrupt_until(self, text: str) -> None:
        """Nothing shows when the shell starts to wait or to work, so Ctrl-C is pressed again."""
        for _ in range(PATIENCE_SECONDS):
            while self.receive(0.3):
                pass
            if text.encode() in self.unread:
                break
            self.type(CTRL_C)
        self.until(text)

    def wait(self) -> int:
        self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.status

    def close(self) -> None:
        if self.status is None:
            os.kill(self.pid, signal.SIGKILL)
            self.wait()
        os.close(self.file)


class ShellTest(CommandCase):
    def open(self, *arguments: str) -> Terminal:
        terminal = Terminal(self.folder, arguments)
        self.addCleanup(terminal.close)
        terminal.until(PROMPT)
        return terminal

    def open_world(self) -> Terminal:
        sql = "CREATE COMPONENT Wizard (mana INT, hat TEXT); INSERT INTO Wizard VALUES (42, 'tall')"
        return self.open("-i", "-c", sql)

    def assert_world_is_kept(self, shell: Terminal) -> None:
        shell.type("SELECT mana FROM Wizard;\r")
        self.assertIn(" 42\n", shell.until("1 row"))

    def test_a_statement_over_several_lines(self) -> None:
        shell = self.open()
        shell.type("SELECT 'é;\r")
        shell.until(CONTINUATION)
        self.assertEqual(shell.enter("' AS t;"), " t\n──────\n é;\\n\n1 row\n")
        shell.type(CTRL_D)
        self.assertEqual(shell.wait(), 0)

    def test_help_and_exit_need_no_dot(self) -> None:
        shell = self.open()
        self.assertIn(".dump", shell.enter("help"))
        shell.type("EXIT;\r")
        self.assertEqual(shell.wait(), 0)

    def test_writes_say_how_many_changed(self) -> None:
        shell = self.open_world()
        self.assertEqual(
            shell.enter("INSERT INTO Wizard (mana) VALUES (1), (2), (3);"), "3 changed\n"
        )
        self.assertEqual(shell.enter("UPDATE Wizard SET mana = 0 WHERE mana < 0;"), "0 changed\n")

    def test_an_error_keeps_the_world(self) -> None:
        shell = self.open_world()
        self.assertRegex(shell.enter("SELECT nope;"), r"^error: .*nope")
        self.assertRegex(shell.enter(".nope"), r"^error: unknown command")
        self.assert_world_is_kept(shell)

    def test_a_long_result_is_cut_short(self) -> None:
        lines = self.open("-i").enter("SELECT i FROM range(1000);").split("\n")
        self.assertEqual([line.strip() for line in lines[21:24]], ["19", "⋮", "980"])
        self.assertEqual(lines[-2], "1000 rows (40 shown)")

    def test_wide_text_is_cut_to_the_terminal(self) -> None:
        shell = self.open(
            "-i", "-c", f"CREATE COMPONENT C AS SELECT '{'x' * 300}' AS t, 12345 AS n"
        )
        row = shell.enter("SELECT t, n FROM C;").split("\n")[2]
        self.assertRegex(row, r"^ x+… │ 12345$")
        self.assertLessEqual(len(row), 80)

    def test_tab_completes(self) -> None:
        shell = self.open_world()
        # A tab with more keys behind it counts as pasted, so each one is waited for.
        steps = [("sele", "ct"), (" coale", "sce"), ("(Wizard.m", "ana"), (", 0) FROM Wiz", "ard")]
        for keys, rest in steps:
            shell.type(keys + "\t")
            shell.until(keys)
            shell.until(rest)
        self.assertIn(" 42\n", shell.enter(";"))
        shell.type(".sch\t")
        shell.until("ema")
        self.assertIn("Wizard", shell.enter(""))

    def test_tab_lists_the_choices(self) -> None:
        shell = self.open_world()
        shell.type("SELECT wizard.\t")
        self.assertRegex(shell.until("mana"), r"hat +mana")

    def test_pasted_tabs_stay(self) -> None:
        self.assertIn(r"sel\tx", self.open().enter("SELECT 'sel\tx' AS t;"))

    def test_editing_and_history_across_sessions(self) -> None:
        first = self.open()
        self.assertIn(" 42\n", first.enter(f"6 * 7 AS n;{CTRL_A}SELECT "))
        first.type(".quit\r")
        self.assertEqual(first.wait(), 0)
        self.assertEqual(stat.S_IMODE((self.folder / ".entable_history").stat().st_mode), 0o600)
        self.assertIn(" 42\n", self.open().enter(UP + UP))

    def test_two_shells_keep_both_histories(self) -> None:
        first, second = self.open(), self.open()
        for shell, number in ((first, 111), (second, 222), (first, 333)):
            shell.enter(f"SELECT {number};")
        history = (self.folder / ".entable_history").read_text()
        self.assertRegex(history, r"(?s)111.*222.*333")

    def test_ctrl_c_clears_the_statement(self) -> None:
        shell = self.open_world()
        shell.type("DELETE FROM Wizard\r")
        shell.until(CONTINUATION)
        shell.interrupt_until(PROMPT)
        self.assert_world_is_kept(shell)

    def test_ctrl_c_cancels_and_keeps_the_world(self) -> None:
        shell = self.open_world()
        shell.type("SELECT sum(i % 7) FROM range(1000000000000000);\r")
        shell.until("\n")
        shell.interrupt_until("error: ")
        self.assertIn("cancel", shell.until(PROMPT))
        self.assert_world_is_kept(shell)
