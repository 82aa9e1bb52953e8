"""Notes and progress on sys.stderr, with the command's flags written as keywords."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from . import _core


def flag_to_keyword(flag: str) -> str:
    return flag.removeprefix("--").replace("-", "_")


class Console:
    """The output of one call of `transfer` or `predict`, and of its result."""

    def __init__(self, command_name: str, quiet: bool) -> None:
        self.flags = _core.list_flags(command_name)
        self.quiet = quiet
        self.notes: list[str] = []
        self.temporary_prefix = ""  # Removed from the paths in messages.
        self._progress_width = 0
        self._last_update = 0.0

    def translate(self, message: str) -> str:
        def replace_flag(match: re.Match[str]) -> str:
            return f"`{flag_to_keyword(match[0])}`" if match[0] in self.flags else match[0]

        return re.sub(r"--[a-z-]+", replace_flag, message.replace(self.temporary_prefix, ""))

    @contextmanager
    def attach(self) -> Iterator[_core.Callbacks]:
        """Yields the callbacks for one call of the library, and translates its errors."""
        self._last_update = time.monotonic()
        try:
            yield _core.Callbacks(self._show_progress, self._show_note)
        except _core.Error as error:
            error.args = (self.translate(str(error)),)
            raise
        finally:
            self._erase_progress()

    def _show_note(self, note: str) -> None:
        self.notes.append(self.translate(note))
        if not self.quiet:
            self._erase_progress()
            print(f"note: {self.notes[-1]}", file=sys.stderr)

    def _show_progress(self, step: str, done: int, total: int) -> None:
        """Entering this function also runs pending signal handlers, such as that of Ctrl-C."""
        if self.quiet or not step or sys.stderr is None:
            return
        overwrites = sys.stderr.isatty() or "ipykernel" in sys.modules
        if time.monotonic() - self._last_update >= (0.2 if overwrites else 5):
            self._last_update = time.monotonic()
            line = f"{step}: {done / max(total, 1):.0%}"
            self._erase_progress()
            self._progress_width = len(line) if overwrites else 0
            print(line, end="" if overwrites else "\n", file=sys.stderr, flush=True)

    def _erase_progress(self) -> None:
        if self._progress_width:
            print(f"\r{' ' * self._progress_width}\r", end="", file=sys.stderr, flush=True)
            self._progress_width = 0
