"""Printing. Whatever comes from memory or history goes out as inert text."""

import json
import re
from dataclasses import asdict, is_dataclass
from datetime import datetime

import click

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def say(text: str = "") -> None:
    click.echo(printable(text))


def warn(text: str) -> None:
    click.echo(printable(text), err=True)


def say_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2, default=_jsonable)
    click.echo(_CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def _jsonable(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value.isoformat() if isinstance(value, datetime) else str(value)
