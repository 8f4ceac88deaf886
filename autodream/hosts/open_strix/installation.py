"""Putting the skill and its triggers into a home, checking them, and taking them out."""

import importlib.util
import json
from pathlib import Path

from autodream.errors import AutodreamError
from autodream.files import BUNDLED
from autodream.hosts import skill_files
from autodream.hosts.base import Check

_FOLDER = "skills/autodream"
_MANIFESTS = ("watchers", "pollers")
_FILES = ("SKILL.md", *(f"{name}.json" for name in _MANIFESTS))


def install(home: Path) -> list[str]:
    wanted = _wanted_files(home)
    for path in wanted:
        if path.exists() and not _may_replace(path):
            raise AutodreamError(f"{path} was not written by autodream. Move it away, then install again.")
    report = [skill_files.write_if_changed(path, text) for path, text in wanted.items()]
    if (skill := home / _FOLDER / "SKILL.md") not in wanted:
        report.append("The skill is built into this runtime, so only its triggers were added.")
        if skill_files.is_ours(skill):
            skill.unlink()
    return [*report, "Restart the agent, or ask it to call reload_pollers, so that it loads the trigger."]


def uninstall(home: Path) -> list[str]:
    folder = home / _FOLDER
    ours = [path for name in _FILES if skill_files.is_ours(path := folder / name)]
    for path in ours:
        path.unlink()
    if ours and not any(folder.iterdir()):
        folder.rmdir()
    return [f"Removed {path}" for path in ours]


def checks(home: Path) -> list[Check]:
    found = []
    for path, text in _wanted_files(home).items():
        if not path.is_file():
            found.append(Check("error", f"{path} is missing. Run `autodream install`."))
        elif path.read_bytes().replace(b"\r\n", b"\n") != text.encode():
            problem = "was changed, or is from another installation of autodream"
            found.append(Check("error", f"{path} {problem}. Run `autodream install`."))
    return found or [Check("ok", f"The skill and its triggers are installed in {home / _FOLDER}.")]


def _may_replace(path: Path) -> bool:
    """Our own file, or a plain copy of the bundled one."""
    bundled = BUNDLED / _FOLDER / path.name
    return skill_files.is_ours(path) or (path.is_file() and path.read_bytes() == bundled.read_bytes())


def _wanted_files(home: Path) -> dict[Path, str]:
    files = {home / _FOLDER / f"{name}.json": _manifest(name) for name in _MANIFESTS}
    if not _is_builtin(home):
        files[home / _FOLDER / "SKILL.md"] = skill_files.installed_skill_text()
    return files


def _manifest(name: str) -> str:
    entries = json.loads((BUNDLED / _FOLDER / f"{name}.json").read_bytes())[name]
    entries = [entry | {"command": skill_files.gate_command("open-strix")} for entry in entries]
    return json.dumps({"comment": skill_files.MARKER, "version": 1, name: entries}, indent=2) + "\n"


def _is_builtin(home: Path) -> bool:
    """The home's copy of the builtin skills exists only after a first start, so the runtime is asked too."""
    runtime = importlib.util.find_spec("open_strix")
    packaged = [
        Path(folder, "builtin_skills") for folder in (runtime and runtime.submodule_search_locations) or []
    ]
    folders = [home / ".open_strix_builtin_skills", *packaged]
    return any((folder / "autodream" / "SKILL.md").is_file() for folder in folders)
