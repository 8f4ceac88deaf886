"""What memory and history assert, cut into clauses, with each claim's subject and date."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from autodream.detectors.meaning import FIELD, VERB, lists_entries, scope, stands_alone
from autodream.detectors.outline import BULLET, Note
from autodream.findings.finding import Evidence
from autodream.history.message import Message
from autodream.memory.literals import Literal, literals
from autodream.memory.words import content_words, negations

MAX_CLAIM_CHARS = 1500
# How much of the latest history is read.
_MESSAGE_CHARS = 100_000
_MESSAGE_CLAIMS = 300
_NEWS = re.compile(
    r"\b(?:no|never|instead|rather|actually|correct|wrong|stop|anymore|chang|mov|switch|renam|migrat|rais|lower"
    r"|bump|increas|reduc|upgrad|updat|replac|deprecat|retire|remov|drop|gone|done|finish|complet|merg|fix"
    r"|resolv|ship|clos|land|sent|submit|nicht|statt|jetzt)|n['’]t|[不改]|现在"
)
_CLAUSE_END = re.compile(r"(?<=[.!?])(?<!\.\w\.)\s+|;\s|[。！？；]|\s(?:--|—|–|-)\s|,? but ")
CHANGED = "(?:chang|mov|switch|renam|migrat|rais|lower|bump|increas|reduc|upgrad|downgrad|updat)(?:ed|ing)"
_LABEL = re.compile(r"(?:[QA]: )?(.{2,80}?)(?:[:?]\s|[：？])")
_HEAD_END = re.compile(rf"\b(?:{VERB}|(?:on|at|in|to|from|for|with|by)\b|[a-z]+ed\b)|[:：(=,\d]")
_PAST = re.compile(
    r"^(?:\w+: )?(?:[\w-]+ ){0,3}?(?:told|said|was|were|had|did|went|ran|took|got|made|hit|spent|thought"
    r"|(?<!is )(?<!are )(?<!be )(?<!not )(?!need|speed|embed|hosted|based|stored|shared|limited)[a-z]{3,}ed)"
    r" (?!by\b|in\b|via\b|for\b|default)|^wrong\b|\b(?:used to|back then|at the time|originally)\b",
    re.IGNORECASE,
)
_CORRECTS = re.compile(
    rf"\b(?:correct(?:ed|ion)|wrong|mistake|actually|sorry|now|anymore|jetzt|{CHANGED})\b|现在|改",
    re.IGNORECASE,
)
_UNSURE = re.compile(
    r"\?\W*$|^(?:if|suppose|imagine|when|unless)\b|\b(?:maybe|perhaps|might|could|would|what if)\b",
    re.IGNORECASE,
)
# Words that say that something changed, and not what.
CUE_WORDS = content_words(
    """actually correction corrected wrong instead rather longer anymore now changed moved switched renamed
    replaced raised lowered bumped increased reduced upgraded migrated updated stop stopped use using
    recommend confirmed note lesson new old today please sorry fyi btw oh ok okay hey yes q what's mean
    meaning semantics value"""
)


@dataclass(eq=False)
class Claim:
    """A statement in memory, a sentence of a message, a commit's subject or a line of code."""

    evidence: Evidence
    today: date
    note: Note | None = None
    time: datetime | None = None  # of a message or a commit
    title: "Claim | None" = field(default=None, repr=False)  # what it stands under, or the sentence before

    @property
    def source(self) -> str:
        return self.evidence.source

    @cached_property
    def text(self) -> str:
        text = self.evidence.quote[:MAX_CLAIM_CHARS].replace("**", "").replace("’", "'").replace("\n", " ")
        bullet = BULLET.match(text)
        return re.sub(r"^#+ ", "", text[bullet.end() if bullet else 0 :])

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
    def lowered(self) -> str:
        return self.text.lower()

    @cached_property
    def label(self) -> str:
        """What the claim says that it is about: the words before a colon, or the question that it answers."""
        if self.title and self.note and self.text.startswith("A: "):
            return self.title.text
        return match[1] if (match := _LABEL.match(self.text)) else ""

    @cached_property
    def subject(self) -> set[str]:
        head, text = self.label, self.text
        if _CORRECTS.search(head) or not content_words(head) - CUE_WORDS:  # "Ana corrected:", "Note:"
            head, text = "", text.removeprefix(head).lstrip(": ")
        head = head or _HEAD_END.split(text, maxsplit=1)[0]
        return {word for word in content_words(head) - CUE_WORDS if not word.isdigit()}

    @cached_property
    def context(self) -> set[str]:
        return self.words | self.title.words if self.title else self.words

    @cached_property
    def day(self) -> date | None:
        """When it was said, or the latest past date that it or a title above it names."""
        if self.time:
            return self.time.date()
        dated = self.literals if re.search(r"\d", self.text) else []
        named = [day for literal in dated if (day := _past_day(literal, self.today))]
        return max(named) if named else self.title.day if self.title else None

    @cached_property
    def is_past(self) -> bool:
        """Whether it tells what happened, which stays true when things change."""
        return bool(_PAST.search(self.text))

    @property
    def is_listed_as_wrong(self) -> bool:
        """Whether it stands under a title such as "Do not use" or "Deprecated"."""
        title = self.title.text if self.note and self.title else ""
        return bool(negations(title) or re.search(r"(?i)\b(?:deprecat|obsolete|history|archived?\b)", title))

    @cached_property
    def is_news(self) -> bool:
        """Whether it says that it puts something right."""
        return bool(_CORRECTS.search(self.text))

    def is_after(self, other: "Claim") -> bool:
        return bool(self.day and other.day and self.day > other.day)

    def is_beside(self, other: "Claim") -> bool:
        """Whether both are parts of one thought: a line and what it stands under."""
        return self is other or self.title is other or other.title is self


class Conflict(NamedTuple):
    doubted: Claim  # always in memory
    against: Claim
    signal: str
    topic: str  # what they disagree on
    claim: str
    confidence: float
    files: tuple[str, ...] = ()


class Claims:
    """All claims, and which of those in memory hold a word."""

    def __init__(self, notes: Iterable[Note], messages: list[Message], today: date) -> None:
        self.today = today
        by_note: dict[Note | None, Claim] = {}
        for note in notes:
            if note.statement.shape != "code":
                by_note[note] = Claim(note.evidence, today, note, title=by_note.get(note.parent))
        self.stored = list(by_note.values())
        self.spoken = list(islice(_spoken(messages, today), _MESSAGE_CLAIMS))
        self.holders: defaultdict[str, list[Claim]] = defaultdict(list)
        for claim in self.stored:
            for word in claim.words:
                self.holders[word].append(claim)
        self.counts = Counter({word: len(claims) for word, claims in self.holders.items()})

    def holding(self, words: set[str], limit: int = 40) -> list[Claim]:
        """Stored claims with all these words. Only the last `limit` with the rarest are tried."""
        rarest = min(sorted(words), key=self.counts.__getitem__, default="")
        return [claim for claim in self.holders.get(rarest, [])[-limit:] if words <= claim.words]

    def is_rare(self, word: str, times: int = 1) -> bool:
        return self.counts[word] <= times * max(4, len(self.stored) // 100)

    def is_overtaken(self, correction: Claim, old: Claim, value: str) -> bool:
        """Whether a later message went back to the value that a message corrected."""
        returns = re.compile(rf"\b(?:to|is|are|on|at|use)\s+`?{re.escape(value)}", re.IGNORECASE)
        return correction.time is not None and any(
            later.time
            and later.time > correction.time
            and len(later.words & old.words) > 1
            and returns.search(later.text)
            for later in self.spoken
        )


def are_rivals(first: Claim, second: Claim) -> bool:
    """Whether each names a subject that the other does not: staging and production, Ana and Ben."""
    return bool(first.subject - second.context) and bool(second.subject - first.context)


def same_place(first: Claim, second: Claim) -> bool:
    """Whether nothing above them makes them two entries: two people, two days, two services."""
    one, other = first.note, second.note
    assert one is not None and other is not None
    if first.day and second.day and first.day != second.day:
        return False
    if one.parent is other.parent and one.block is other.block:
        return not FIELD.match(one.plain) or not (lists_entries(one) and lists_entries(other))
    here, there = (content_words(" ".join(scope(note))) for note in (one, other))
    # One of them may be filed more narrowly, but only a line with its own subject can be compared so.
    narrower = (here <= second.words | there or there <= first.words | here) and stands_alone(one)
    return narrower or (scope(one) == scope(other) and one.block is not other.block)


def _spoken(messages: list[Message], today: date) -> Iterator[Claim]:
    """The latest sentences that tell of a change. Tool output and thinking aloud correct nothing."""
    said = [message for message in messages[::-1] if message.speaker != "tool" and not message.aside]
    room = _MESSAGE_CHARS
    # People write little and their word counts most, so the agent's answers never crowd them out.
    for message in sorted(said, key=lambda message: message.speaker == "agent"):
        text = re.sub(r"(?s)```.*?(?:```|\Z)", "", message.text[:4000])
        room -= len(text)
        if room < 0:
            return
        before = None
        for sentence in re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", text):
            if len(sentence) <= 400 and sentence.strip():
                claim = Claim(
                    Evidence(f"message {message.id}", sentence.strip()), today, None, message.time, before
                )
                if _NEWS.search(sentence.lower()) and not _UNSURE.search(sentence):
                    yield claim
                before = Claim(claim.evidence, today, None, message.time)


def _past_day(literal: Literal, today: date) -> date | None:
    if literal.kind != "date":
        return None
    year, month, day = literal.value.replace("????", "0").replace("??", "1").split("-")
    for candidate in [int(year)] if int(year) else [today.year, today.year - 1]:
        with suppress(ValueError):
            if (found := date(candidate, int(month), int(day))) <= today:
                return found
    return None
