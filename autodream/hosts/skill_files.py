"""What every host's installer writes: the skill's text, and the gate's command line."""

import shlex
import sys
from pathlib import Path

from autodream import gate_check
from autodream.files import BUNDLED, write_atomically
from autodream.gate import places

# By this, `install` and `uninstall` know their own files from a stranger's.
MARKER = "Written by `autodream install`"


def skill_text() -> str:
    return (BUNDLED / "SKILL.md").read_text(encoding="utf-8")


def installed_skill_text() -> str:
    return (
        f"{skill_text()}\nWhere `autodream` is not on the PATH, type this in its place: "
        f"`{shlex.join(places.launcher())}`\n\n<!-- {MARKER}, which overwrites changes. -->\n"
    )


def gate_command(host: str, *arguments: str) -> str:
    # -I -S: no site-packages are searched, which is most of Python's start-up time.
    return shlex.join([sys.executable, "-I", "-S", gate_check.__file__, host, *arguments])


def is_ours(path: Path) -> bool:
    return path.is_file() and MARKER.encode() in path.read_bytes()


def write_if_changed(path: Path, text: str) -> str:
    """Returns a line for the operator."""
    if path.is_file() and path.read_bytes() == text.encode():
        return f"Up to date: {path}"
    write_atomically(path, text.encode())
    return f"Wrote {path}"
