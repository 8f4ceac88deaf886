"""Putting the skill and the hook into a project's personal settings, and taking them out."""

import shlex
from contextlib import suppress
from pathlib import Path

from autodream.errors import AutodreamError
from autodream.hosts import skill_files
from autodream.hosts.base import Check
from autodream.hosts.claude_code import layout
from autodream.hosts.claude_code.trigger import EVENT
from autodream.hosts.json_file import JsonFile, Keys, mapping

# The hook names this machine's Python, so it stays out of the settings that a team shares.
SETTINGS = ".claude/settings.local.json"


def skill(home: Path) -> skill_files.Folder:
    return skill_files.skill_folder(home / ".claude", home)


def install(home: Path) -> list[str]:
    if (project := layout.project_of(str(home))) != str(home):
        raise AutodreamError(
            f"Claude Code keeps one memory for all of {project}. Install with --home {shlex.quote(project)}."
        )
    settings, report = JsonFile(home / SETTINGS), f"Up to date: {home / SETTINGS}"
    if not _is_current(settings):
        _remove_hooks(settings)
        settings.add(("hooks", EVENT, 0), {"hooks": [{"type": "command", "command": _command()}]})
        report = f"Added a {EVENT} hook to {settings.path}"
    written = skill(home).write()
    settings.save()
    return [*written, report, "It takes effect in the next Claude Code session."]


def uninstall(home: Path) -> list[str]:
    settings, report = JsonFile(home / SETTINGS), []
    if _our_hooks(settings):
        _remove_hooks(settings)
        settings.save()
        report.append(f"Removed the hook from {settings.path}")
    report += skill(home).remove()
    for folder in (".claude/skills", ".claude") if report else ():
        with suppress(OSError):
            (home / folder).rmdir()
    return report


def checks(home: Path) -> list[Check]:
    found = skill(home).problems()
    if not _is_current(JsonFile(home / SETTINGS)):
        found.append(
            Check("error", f"{home / SETTINGS} lacks this installation's hook. Run `autodream install`.")
        )
    return found or [Check("ok", f"The skill and its hook are installed in {home / '.claude'}.")]


def _command() -> str:
    # Python exits 2 when the script is gone, which the host would take as an order to block the prompt.
    return f"{skill_files.gate_command('claude-code')} || true"


def _is_current(settings: JsonFile) -> bool:
    return [settings.get(*keys, "command") for keys in _our_hooks(settings)] == [_command()]


def _our_hooks(settings: JsonFile) -> list[Keys]:
    groups = settings.get("hooks", EVENT)
    return [
        ("hooks", EVENT, outer, "hooks", inner)
        for outer, group in enumerate(groups if isinstance(groups, list) else [])
        for inner, hook in enumerate(mapping(group).get("hooks") or [])
        if all(
            word in str(mapping(hook).get("command")) for word in ("autodream/gate_check.py", "claude-code")
        )
    ]


def _remove_hooks(settings: JsonFile) -> None:
    for keys in reversed(_our_hooks(settings)):
        settings.remove(keys)
