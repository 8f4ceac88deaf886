"""Log entries as lines for people."""

from autodream.dream.log import Entry
from autodream.memory.words import shorten
from autodream.times import show_time


def heading(entry: Entry, state: str = "") -> str:
    return f"{entry.action} {entry.place}{f' [{state}]' if state else ''}: {entry.reason}"


def details(entry: Entry) -> list[str]:
    lines = [
        f"{sign} {line}"
        for sign, text in (("-", entry.before), ("+", entry.after))
        if text
        for line in text.split("\n")
    ]
    return [*lines, *grounds(entry)]


def grounds(entry: Entry) -> list[str]:
    lines = []
    for quote in entry.evidence or []:
        who = f"{quote.speaker} ({quote.author}), {show_time(quote.time)}" if quote.time else quote.source
        lines.append(f'evidence from {who}: "{shorten(quote.quote, 400)}"')
    lines += ["unverified: a rewording with no quote"] if entry.unverified else []
    lines += [f"held by {why}" for why in entry.held_by or []]
    return lines + [f"warning: {warning}" for warning in entry.warnings or []]


def indented(lines: list[str], spaces: int = 4) -> str:
    return "".join(f"\n{' ' * spaces}{line}" for line in lines)
