"""A progress bar on standard error, for a statement that takes more than a second."""

import sys
import time

from ._library import CBytes

_SECONDS_UNSEEN = 1.0
_BAR_WIDTH = 30


def has_watcher() -> bool:
    """Whether standard error is a terminal or a notebook."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class ProgressBar:
    def __init__(self) -> None:
        self._began: float | None = None
        self._width = 0

    def __call__(self, activity: CBytes, done: int, total: int) -> None:
        now = time.monotonic()
        if self._began is None:
            self._began = now
        if now - self._began < _SECONDS_UNSEEN:
            return
        name = bytes(activity).decode(errors="replace")
        name = "".join(each if each.isprintable() else "?" for each in name)
        bar = f"[{'#' * (_BAR_WIDTH * done // total):-<{_BAR_WIDTH}}] " if total else ""
        self._show(f"{name} {bar}{done:,}" + (f" of {total:,}" if total else ""))

    def clear(self) -> None:
        self._began = None
        if self._width:
            self._show("")

    def _show(self, line: str) -> None:
        print(f"\r{line:{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(line)
