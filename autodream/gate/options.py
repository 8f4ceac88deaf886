"""The settings as written: autodream.toml in the home, overridden by AUTODREAM_* variables."""

import os

from autodream.errors import AutodreamError

FILE_NAME = "autodream.toml"
GATE_DEFAULTS = {"min_sessions": 5, "min_hours": 24.0, "session_gap_minutes": 30.0}


def read_source(home: str) -> bytes:
    try:
        with open(os.path.join(home, FILE_NAME), "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""


def parse(source: bytes, home: str) -> dict[str, object]:
    if not source:
        return {}
    import tomllib

    try:
        table = tomllib.loads(source.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise AutodreamError(
            f"{os.path.join(home, FILE_NAME)} is not valid UTF-8 TOML: {error}. "
            "Write each setting as `name = value`, and start a comment with #."
        ) from None
    values = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if isinstance(section := values.get("autodream"), dict):
        del values["autodream"]
        values |= {key.lower().replace("-", "_"): value for key, value in section.items()}
    return values


def variable(name: str) -> str:
    return os.environ.get(f"AUTODREAM_{name.upper()}", "").strip()


def origin(name: str, home: str) -> str:
    """Where a setting's value was written, for an error message."""
    return f"AUTODREAM_{name.upper()}" if variable(name) else f"{name} in {os.path.join(home, FILE_NAME)}"


def threshold(name: str, written: dict[str, str], home: str) -> float:
    value = variable(name) or written.get(name, str(GATE_DEFAULTS[name]))
    try:
        if 0 <= float(value) < float("inf"):
            return float(value)
    except ValueError:
        pass
    raise AutodreamError(f"{origin(name, home)} is {value!r}. Set it to a number, 0 or more.")
