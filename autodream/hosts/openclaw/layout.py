"""Where OpenClaw keeps its settings, and which of its agents work in a workspace."""

import os
from pathlib import Path
from typing import Any

from autodream.hosts.json_file import JsonFile, mapping

CONFIG = "openclaw.json"


def state_folder(workspace: Path) -> Path:
    if given := _variable("STATE_DIR"):
        return given
    for folder in workspace.parents[:2]:
        if (folder / CONFIG).is_file() or folder.name.startswith(".openclaw"):
            return folder
    profile = os.environ.get("OPENCLAW_PROFILE", "default")
    return (_variable("HOME") or Path.home()) / (
        ".openclaw" if profile in ("", "default") else f".openclaw-{profile}"
    )


def config_of(workspace: Path) -> JsonFile:
    return JsonFile(_variable("CONFIG_PATH") or state_folder(workspace) / CONFIG)


def agents_of(workspace: Path) -> dict[str, dict[str, Any]]:
    """The settings of each agent that works here, by its id."""
    config, state = config_of(workspace), state_folder(workspace)
    defaults, listed = mapping(config.get("agents", "defaults")), config.get("agents", "list")
    # Older releases have a list where this one has `entries`.
    roster = {str(mapping(entry).get("id")): entry for entry in listed} if isinstance(listed, list) else {}
    roster = mapping(config.get("agents", "entries")) or roster or {"main": {}}
    shared = _path(defaults.get("workspace")) or _variable("WORKSPACE_DIR") or state / "workspace"
    found = {}
    for name, entry in roster.items():
        own = _path(mapping(entry).get("workspace"))
        inherited = [shared / name, state / f"workspace-{name}"]
        inherited += [shared] if len(roster) == 1 or name == "main" or mapping(entry).get("default") else []
        if workspace in ([own] if own else map(Path.resolve, inherited)):
            found[name.lower()] = defaults | mapping(entry)
    return found


def agent_folders(workspace: Path) -> list[Path]:
    return [state_folder(workspace) / "agents" / name for name in agents_of(workspace)]


def is_workspace(folder: Path) -> bool:
    beside_config = folder.name.startswith("workspace") and (folder.parent / CONFIG).is_file()
    seeded = (folder / "SOUL.md").is_file() and any(
        (folder / n).is_file() for n in ("IDENTITY.md", "MEMORY.md")
    )
    return beside_config or seeded or folder == _variable("WORKSPACE_DIR")


def _variable(name: str) -> Path | None:
    return _path(os.environ.get(f"OPENCLAW_{name}"))


def _path(written: object) -> Path | None:
    return (
        Path(os.path.expandvars(written)).expanduser().resolve()
        if isinstance(written, str) and written
        else None
    )
