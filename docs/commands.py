"""Writes commands.md from the commands' own help: python docs/commands.py"""

from collections.abc import Iterator
from pathlib import Path

import click

from autodream.cli.main import autodream

INTRODUCTION = """\
<!-- Written by docs/commands.py. Change a command's help, then run that. -->
# Commands

A command exits 0 when it is done, 1 when it refuses or fails, and 2 on wrong usage. Progress and warnings go
to stderr.
"""


def every_command(context: click.Context | None = None) -> Iterator[click.Context]:
    context = context or click.Context(autodream, info_name="autodream", terminal_width=100)
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if command := group.get_command(context, name):
                yield from every_command(click.Context(command, context, name))


def reference() -> str:
    sections = (f"\n## {c.command_path}\n\n```text\n{c.get_help()}\n```\n" for c in every_command())
    return INTRODUCTION + "".join(sections)


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(reference(), encoding="utf-8")
