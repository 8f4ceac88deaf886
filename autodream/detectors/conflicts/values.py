"""Two values for one setting: the same words, about the same thing, beside another number, day or name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from autodream.detectors.conflicts.claims import CUE_WORDS, Claim, Claims, Conflict, are_rivals, same_place
from autodream.detectors.meaning import FIELD
from autodream.detectors.neighbours import overlap
from autodream.memory.literals import NUMBER_WORDS, WEEKDAYS
from autodream.memory.words import content_words, negations

_LATEST = 15  # earlier uses of a word that each use is compared with
_VALUE_WORDS = content_words(" ".join([*NUMBER_WORDS, *WEEKDAYS, "am pm"]))
# Of these relations a thing has one at a time.
_NAME = re.compile(
    r"\b(?:(?:lives?|living|based|located|hosted|moved|relocated)(?: now)? (?:in|on|to)"
    r"|works?(?: now)? (?:at|for)|(?:name|timezone|manager|owner|lead|editor|favou?rite \w+) is(?: now)?) "
    r"([A-Z][\w/+-]*(?: [A-Z]\w+)?)"
)
_RELATIONS = {"liv": "place", "bas": "place", "loc": "place", "mov": "place", "rel": "place", "hos": "place"}
# An ordinal or an example picks out a thing. It is not that thing's value.
_NO_VALUE = re.compile(
    r"(?:#|\b(?:pr|issue|step|phase|line|part|option|tier|level|item|day|week|e\.g\.,?|example:?|since|until"
    r"|before|after|from|than|was|of|filed|updated|confirmed|verified) |[a-z]-|\d[-–/])$"
)
# Most dates only say when a line was written.
_DUE = re.compile(r"\b(?:is|due|deadline|birthday|launch\w*|expires?|moved)\b")


class Setting(NamedTuple):
    claim: Claim
    kind: str
    value: str
    text: str
    beside: frozenset[str]  # the words next to the value


def find(claims: Claims) -> Iterator[Conflict]:
    seen: defaultdict[tuple[str, str], list[Setting]] = defaultdict(list)
    values: defaultdict[tuple[Claim, str, str], set[str]] = defaultdict(set)
    for claim in claims.stored + claims.spoken:
        settings = list(_settings(claim))
        for setting in settings:
            for word in setting.beside:
                values[claim, setting.kind, word].add(setting.value)
        for setting in settings:
            for word in sorted(setting.beside):
                own = values[claim, setting.kind, word]
                for other in seen[setting.kind, word][-_LATEST:]:
                    differ = own.isdisjoint(values[other.claim, other.kind, word])
                    if differ and (conflict := _conflict(claims, other, setting)):
                        yield conflict
                if claim.note:
                    seen[setting.kind, word].append(setting)


def _settings(claim: Claim) -> Iterator[Setting]:
    if claim.note and (claim.note.is_title or claim.note.statement.shape == "row"):
        return
    for match in _NAME.finditer(claim.text):
        if not negations(claim.text[: match.start()]):
            relation = _RELATIONS.get(match[0][:3], match[0][:4])
            yield Setting(claim, "name", match[1].lower(), match[1], frozenset([relation]))
    if (field := FIELD.match(claim.text)) and re.fullmatch(r"[^\W\d][\w/+-]*\.?", claim.text[field.end() :]):
        value = claim.text[field.end() :].rstrip(".")
        yield Setting(claim, "field", value.lower(), value, frozenset([field[1].lower()]))
    if re.search(r"\d", claim.text) or claim.words & _VALUE_WORDS:
        yield from _measures(claim)


def _measures(claim: Claim) -> Iterator[Setting]:
    for literal in claim.literals[:12]:
        kind = "number" if re.fullmatch(r"\d+(?:\.\d+)+", literal.value) else literal.kind
        if kind not in ("number", "time", "weekday", "date"):
            continue
        place = _place(literal.text, claim.text)
        if place is None:
            continue
        before = re.split(r"[.;,(] |\(| -- ", claim.text[:place].lower())[-1]
        after = re.match(r"%| ?[^\W\d]+|", claim.text[place + len(literal.text) :])
        if _NO_VALUE.search(before) or negations(before) or (kind == "date" and not _DUE.search(before)):
            continue
        named = [words for token in before.split()[-4:] if (words := _plain(content_words(token)))]
        unit = after[0] if after and kind == "number" else ""
        beside = set().union(*named[-2:]) | _plain(content_words(unit))
        measure = "%" if unit == "%" else "$" if before.endswith("$") else kind
        yield Setting(claim, measure, literal.value, literal.text, frozenset(beside))


def _place(value: str, text: str) -> int | None:
    """Where the value first stands by itself, and not inside a longer number."""
    start = text.find(value)
    while start > 0 and (text[start - 1] in "0123456789." or text[start + len(value) :][:1].isdigit()):
        start = text.find(value, start + 1)
    return start if start >= 0 else None


def _plain(words: set[str]) -> set[str]:
    return {word for word in words - _VALUE_WORDS - CUE_WORDS if not word[0].isdigit()}


def _conflict(claims: Claims, first: Setting, second: Setting) -> Conflict | None:
    if first.claim.is_after(second.claim) or (first.claim.is_news and not second.claim.is_news):
        first, second = second, first
    old, new = first.claim, second.claim
    if (
        old.note is None
        or old.is_beside(new)
        or old.is_past
        or (new.is_past and not new.is_news)
        or are_rivals(old, new)
    ):
        return None
    confidence = _confidence(claims, first, second)
    if not confidence or claims.is_overtaken(new, old, first.text):
        return None
    claim = f'{old.source} says "{first.text}" where {new.source} says "{second.text}".'
    return Conflict(old, new, "two values", first.value, claim, confidence)


def _confidence(claims: Claims, first: Setting, second: Setting) -> float:
    old, new = first.claim, second.claim
    one, other = (_plain(side.claim.words - content_words(side.text)) for side in (first, second))
    # Each has a word beside its value that the other lacks: "read timeout" and "write timeout".
    if first.kind != "name" and first.beside - new.context and second.beside - old.context:
        return 0
    if first.kind not in ("name", "field") and _share_identifier(claims, old, new):
        return 0.6 + 0.15 * new.is_news + 0.1 * (old.is_after(new) or new.is_after(old))
    if new.is_news and not old.is_news and (old.subject <= new.context or not new.note):
        shared = one & other
        enough = len(shared) >= 2 or first.kind == "name" or (len(other) <= 3 and old.subject <= shared)
        return 0.7 if enough and (shared or not old.subject) else 0
    if (
        not new.note
        or not same_place(old, new)
        or (one - other and other - one and overlap(one, other) < 0.7)
    ):
        return 0
    return 0.3 + 0.4 * overlap(one, other) if overlap(one, other) >= 0.5 else 0


def _share_identifier(claims: Claims, first: Claim, second: Claim) -> bool:
    """Whether both are headed by one rare name, such as `pool_size`."""
    one, other = (
        {*re.findall(r"\w+_\w+", (claim.label or claim.text[:40]).lower())} for claim in (first, second)
    )
    return bool(one) and one == other and any(map(claims.is_rare, content_words(" ".join(one))))
