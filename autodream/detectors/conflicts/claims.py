"""What memory and history assert, cut into clauses, with each claim's subject and date."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

from autodream.credentials import mask
from autodream.detectors.meaning import VERB
from autodream.detectors.outline import BULLET, Note
from autodream.findings.finding import Evidence
from autodream.history.message import Message
from autodream.memory.literals import Literal, literals
from autodream.memory.words import content_words, sentences

MAX_CLAIM_CHARS = 1500
_MESSAGE_CHARS = 150_000  # how much of the latest history is read
_CLAUSE_END = re.compile(r"(?<=[.!?;])\s+(?![a-z])|;\s|[。！？；\n]|\s(?:--|—|–|-)\s|,? but ")
_LABEL = re.compile(r"(?:[QA]: )?(.{2,80}?)(?:[:?]\s|[：？])")
_HEAD_END = re.compile(rf"\b(?:{VERB}|(?:on|at|in|to|from|for|with|by)\b|[a-z]+ed\b)|[:：(=,\d]")
_PAST = re.compile(
    r"^(?:\w+: )?(?:[\w-]+ ){0,3}?(?:told|said|was|were|had|did|went|ran|took|got|made|hit|spent|thought"
    r"|(?<!is )(?<!are )(?<!be )(?<!not )(?!need|speed|embed|hosted|based|stored|shared|limited)[a-z]{3,}ed)"
    r" (?!by\b|in\b|via\b|for\b|default)|^wrong\b|\b(?:used to|back then|at the time|originally)\b",
    re.IGNORECASE,
)
_UNSURE = re.compile(
    r"\?\W*$|^(?:if|suppose|imagine|when|unless)\b|\b(?:maybe|perhaps|might|could|would|what if)\b",
    re.IGNORECASE,
)
# Words that say that something changed, and not what.
CUE_WORDS = content_words(
    """actually correction corrected wrong instead rather longer anymore now changed moved switched renamed
    replaced stop stopped use using please confirmed note lesson update updated new old recommend today q"""
)


@dataclass(eq=False)
class Claim:
    """A statement in memory, or a sentence of a message."""

    evidence: Evidence
    today: date
    note: Note | None = None
    said: Message | None = None
    title: "Claim | None" = field(default=None, repr=False)  # what it stands under, or the sentence before

    @cached_property
    def text(self) -> str:
        text = self.evidence.quote[:MAX_CLAIM_CHARS].replace("**", "").replace("’", "'").replace("\n", " ")
        bullet = BULLET.match(text)
        return text[bullet.end() if bullet else 0 :].lstrip("# ")

    @cached_property
    def clauses(self) -> list[str]:
        return [clause for clause in _CLAUSE_END.split(self.text) if clause.strip()]

    @cached_property
    def words(self) -> set[str]:
        return (
            self.note.words
            if self.note and len(self.text) < MAX_CLAIM_CHARS - 9
            else content_words(self.text)
        )

    @cached_property
    def literals(self) -> list[Literal]:
        return literals(self.text)

    @cached_property
    def label(self) -> str:
        """What the claim says that it is about: the words before a colon, or the question that it answers."""
        if self.title and self.note and self.text.startswith("A: "):
            return self.title.text
        return match[1] if (match := _LABEL.match(self.text)) else ""

    @cached_property
    def subject(self) -> set[str]:
        head = self.label or _HEAD_END.split(self.text, maxsplit=1)[0]
        return {word for word in content_words(head) - CUE_WORDS if not word.isdigit()}

    @cached_property
    def context(self) -> set[str]:
        return self.words | self.title.words if self.title else self.words

    @cached_property
    def day(self) -> date | None:
        """When it was said, or the latest past date that it or a title above it names."""
        if self.said:
            return self.said.time.date()
        named = [day for literal in self.literals if (day := _past_day(literal, self.today))]
        return max(named) if named else self.title.day if self.title else None

    @property
    def is_past(self) -> bool:
        """Whether it tells what happened, which stays true when things change."""
        return bool(_PAST.search(self.text))

    def is_after(self, other: "Claim") -> bool:
        return bool(self.day and other.day and self.day > other.day)

    def is_beside(self, other: "Claim") -> bool:
        """Whether both are parts of one thought: a line and its title, or the lines of one dated entry."""
        if self.title is other or other.title is self or self is other:
            return True
        return self.title is other.title and self.title is not None and self.title.day is not None


class Conflict(NamedTuple):
    doubted: Claim  # always in memory
    against: Evidence
    signal: str
    topic: str  # what they disagree on
    claim: str
    confidence: float
    against_context: str = ""
    files: tuple[str, ...] = ()


class Claims:
    """All claims, and which of those in memory hold a word."""

    def __init__(self, notes: Iterable[Note], messages: list[Message], today: date) -> None:
        by_note: dict[Note | None, Claim] = {}
        for note in notes:
            if note.statement.shape != "code":
                by_note[note] = Claim(note.evidence, today, note, title=by_note.get(note.parent))
        self.stored = list(by_note.values())
        self.spoken = list(_spoken(messages, today))
        self.holders: defaultdict[str, list[Claim]] = defaultdict(list)
        for claim in self.stored:
            for word in claim.words:
                self.holders[word].append(claim)
        self.counts = Counter({word: len(claims) for word, claims in self.holders.items()})

    def holding(self, words: set[str], limit: int = 40) -> list[Claim]:
        """Stored claims with all these words. Only the last `limit` with the rarest are tried."""
        rarest = min(sorted(words), key=self.counts.__getitem__, default="")
        return [claim for claim in self.holders.get(rarest, [])[-limit:] if words <= claim.words]

    def is_rare(self, word: str) -> bool:
        return self.counts[word] <= max(4, len(self.stored) // 100)


def are_rivals(first: Claim, second: Claim) -> bool:
    """Whether each names a subject that the other does not: staging and production, Ana and Ben."""
    return bool(first.subject - second.context) and bool(second.subject - first.context)


def _spoken(messages: list[Message], today: date) -> Iterator[Claim]:
    """Newest first. Tool output and thinking aloud correct nothing."""
    room = _MESSAGE_CHARS
    # People write little and their word counts most, so the agent's answers never crowd them out.
    for message in sorted(reversed(messages), key=lambda message: message.speaker == "agent"):
        if message.speaker == "tool" or message.aside or room <= 0:
            continue
        text = re.sub(r"(?s)```.*?(?:```|\Z)", "", message.text[:4000])
        room -= len(text)
        before = None
        for sentence in sentences(text):
            if not _UNSURE.search(sentence):
                claim = Claim(Evidence(f"message {message.id}", mask(sentence)), today, None, message, before)
                yield claim
                before = claim


def _past_day(literal: Literal, today: date) -> date | None:
    if literal.kind != "date":
        return None
    year, month, day = literal.value.replace("????", "0").replace("??", "1").split("-")
    for candidate in [int(year)] if int(year) else [today.year, today.year - 1]:
        with suppress(ValueError):
            if (found := date(candidate, int(month), int(day))) <= today:
                return found
    return None
