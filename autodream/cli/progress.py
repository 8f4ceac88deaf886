"""Showing how long work is going."""

import os
import sys
import time
from contextlib import suppress

import click

from autodream.cli.output import printable, warn


class StatusLine:
    """Progress on stderr: one line that is rewritten on a terminal, and a line every few seconds in a log."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._last = time.monotonic()

    def show(self, message: str) -> None:
        if self._terminal:
            with suppress(OSError):
                message = message[: (os.get_terminal_size(2).columns or 80) - 1]
            click.echo(f"\r\x1b[K{printable(message)}", err=True, nl=False)
        elif time.monotonic() - self._last >= 5:
            self._last = time.monotonic()
            warn(message)

    def warn(self, message: str) -> None:
        self.clear()
        warn(message)

    def clear(self) -> None:
        if self._terminal:
            self.show("")
