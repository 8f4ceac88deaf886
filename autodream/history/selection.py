"""Picking the messages worth reading, within a budget."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from autodream.history.message import JOURNAL, Message
from autodream.history.salience import concludes, salience
from autodream.memory.words import normalise, shorten

Section = Literal["operator", "person", "agent", "failure"]
PART_CHARS = 1_500
_ANSWERED_CHARS = 300
_HEADER_CHARS = 45
_WORKAROUND_WITHIN = 8  # messages


@dataclass(frozen=True)
class Excerpt:
    """A message, or one part of a long one, as `gather` shows it."""

    message: Message
    section: Section
    answers: str = ""  # the end of the agent's turn before it
    answered_id: str = ""  # that turn's id, if `answers` is all of it
    workaround: str = ""  # the call that worked after this one failed
    repeats: int = 1
    part: int = 1

    @property
    def size(self) -> int:
        texts = (self.message.text, self.message.call, self.answers, self.workaround)
        return _HEADER_CHARS + sum(map(len, texts))


def excerpts(messages: Sequence[Message], done: set[str]) -> list[Excerpt]:
    """What is worth showing of the messages that are not `done`. The rest is noise."""
    found: dict[tuple[str, str, str], Excerpt] = {}
    repeats: Counter[tuple[str, str, str]] = Counter()
    last_turn: dict[str, Message] = {}
    for index, message in enumerate(messages):
        excerpt = (
            None if message.id in done else _excerpt(messages, index, last_turn.get(message.conversation))
        )
        if message.speaker == "agent" and not message.aside and message.author != JOURNAL:
            last_turn[message.conversation] = message
        elif message.speaker in ("operator", "person"):
            last_turn.pop(message.conversation, None)
        if excerpt:
            # A short reply, such as "yes", means something new each time.
            key = (message.author, normalise(message.text), excerpt.answers if len(message.text) < 20 else "")
            found[key] = excerpt
            repeats[key] += 1
    return [
        part
        for key, excerpt in found.items()
        if excerpt.section != "failure" or excerpt.workaround or repeats[key] > 1
        for part in _parts(replace(excerpt, repeats=repeats[key]))
    ]


def choose(candidates: Sequence[Excerpt], budget: int) -> tuple[list[Excerpt], list[Excerpt]]:
    """The excerpts to show, oldest first, and those left out, best first."""
    chosen: list[Excerpt] = []
    left = []
    quoted: set[str] = set()
    for excerpt in sorted(candidates, key=_priority):
        if excerpt.message.id in quoted:
            continue
        if excerpt.size <= budget or not chosen:
            chosen.append(excerpt)
            quoted.add(excerpt.answered_id)
            budget -= excerpt.size
        else:
            left.append(excerpt)
    return sorted(chosen, key=lambda excerpt: (excerpt.message.time, excerpt.part)), left


def _priority(excerpt: Excerpt) -> tuple[bool, float, float]:
    first_words = excerpt.section == "operator" and excerpt.part == 1
    weight = {"operator": 1.5, "person": 0.8, "agent": 1.0, "failure": 1.0}[excerpt.section]
    worth = salience(excerpt.message.text) + 2 * (excerpt.repeats > 1) + 2 * bool(excerpt.workaround)
    return not first_words, -weight * worth / excerpt.size**0.5, -excerpt.message.time.timestamp()


def _excerpt(messages: Sequence[Message], index: int, before: Message | None) -> Excerpt | None:
    message = messages[index]
    if message.speaker == "agent":
        return None if message.aside and not concludes(message.text) else Excerpt(message, "agent")
    if message.speaker == "tool":
        if not message.failed:
            return None
        worked = (
            later.call
            for later in messages[index + 1 : index + 1 + _WORKAROUND_WITHIN]
            if (later.author, later.conversation) == (message.author, message.conversation)
            and not later.failed
        )
        brief = replace(message, text=_ending(message.text, _ANSWERED_CHARS))
        return Excerpt(brief, "failure", workaround=shorten(next(worked, ""), 200))
    if before is None:
        return Excerpt(message, message.speaker)
    answers = _ending(before.text, _ANSWERED_CHARS)
    return Excerpt(message, message.speaker, answers, "" if answers.startswith("…") else before.id)


def _ending(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else "…" + line[-limit:].split(" ", 1)[-1]


def _parts(excerpt: Excerpt) -> Iterator[Excerpt]:
    """A long message competes for room part by part, so that a pasted log cannot crowd out the rest."""
    text, start, number = excerpt.message.text, 0, 1
    while start < len(text):
        end = start + PART_CHARS
        if end < len(text):
            breaks = (text.rfind(mark, start + PART_CHARS // 2, end) for mark in ("\n\n", "\n", ". ", " "))
            end = next((found + 1 for found in breaks if found > 0), end)
        message = replace(excerpt.message, text=re.sub(r"\n\s*\n", "\n", text[start:end].strip()))
        if number == 1:
            yield replace(excerpt, message=message)
        elif message.text:
            yield Excerpt(replace(message, id=f"{message.id}-{number}"), excerpt.section, part=number)
        start, number = end, number + 1
