"""A correction that never spread: one claim takes a value back, and others still hold it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from autodream.detectors.conflicts.claims import CUE_WORDS, Claim, Claims, Conflict, are_rivals
from autodream.detectors.conflicts.retractions import Retraction, Value, retractions
from autodream.memory.words import content_words, negations

_WEIGHTS = {"change": 0.8, "chinese": 0.7, "gone": 0.65, "ban": 0.55, "contrast": 0.5}
_CORRECTS = re.compile(r"\b(?:correct(?:ed|ion)|wrong|mistake|actually|sorry|now|anymore)\b", re.IGNORECASE)
_MAX_HOLDERS = 40


def find(claims: Claims) -> Iterator[Conflict]:
    by_value: defaultdict[str, list[Claim]] = defaultdict(list)
    for claim in claims.stored:
        for key in {literal.value for literal in claim.literals}:
            by_value[key].append(claim)

    @cache
    def taken_back(claim: Claim) -> list[Retraction]:
        return [retraction for clause in claim.clauses for retraction in retractions(clause)]

    for correction in claims.stored + claims.spoken:
        for retraction in taken_back(correction):
            old = retraction.old
            holders = by_value[old.key][-_MAX_HOLDERS:] + claims.holding(
                content_words(old.text), _MAX_HOLDERS
            )
            for holder in dict.fromkeys(holders):
                if holder.is_beside(correction) or any(_same(own.old, old) for own in taken_back(holder)):
                    continue
                if not (clause := _asserting(holder, old)):
                    continue
                # "A, not B" against "B, not A"
                mirrored = any(_asserting(correction, own.old) for own in taken_back(holder))
                if confidence := _confidence(claims, correction, retraction, holder, clause, mirrored):
                    yield Conflict(
                        holder,
                        correction.evidence,
                        "correction",
                        old.key,
                        f'{holder.evidence.source} still holds "{old.text}", '
                        f"which {correction.evidence.source} takes back.",
                        confidence,
                        correction.title.text if correction.title else "",
                    )


def _same(one: Value, other: Value) -> bool:
    return one.key == other.key or one.key.endswith(f".{other.key}") or other.key.endswith(f".{one.key}")


def _asserting(claim: Claim, value: Value) -> str:
    """The clause in which the claim holds the value to be so, if there is one."""
    if (claim.note and claim.note.is_title) or (claim.note and claim.title and _forbids(claim.title.text)):
        return ""
    spellings = [literal.text for literal in claim.literals if literal.value == value.key]
    if not spellings and value.kind not in ("word", "identifier"):
        return ""
    for clause in claim.clauses:
        for spelling in spellings or [value.text.lstrip(".")]:
            before, found, after = clause.lower().partition(spelling.lower())
            whole = not re.match(r"[a-z\d_-]", after) and not re.search(r"[a-z\d_-]$", before)
            if found and whole and not negations(before.rpartition(": ")[2]):
                return clause
    return ""


def _forbids(title: str) -> bool:
    return bool(negations(title)) or bool(re.search(r"(?i)\b(?:deprecat|obsolete|history|archive)", title))


def _confidence(
    claims: Claims, correction: Claim, retraction: Retraction, holder: Claim, clause: str, mirrored: bool
) -> float:
    """Zero if the two are not about one thing, or the holder only tells what once was."""
    old = retraction.old
    if holder.is_past or holder.is_after(correction):
        return 0
    topic = content_words(f"{holder.label} {clause}") - content_words(old.text) - CUE_WORDS
    shared = {word for word in topic & correction.context if not word.isdigit()}
    corrects = retraction.cue == "change" or bool(correction.said) or bool(_CORRECTS.search(correction.text))
    if not mirrored and not _about_one_thing(claims, correction, retraction, holder, shared, corrects):
        return 0
    weight = _WEIGHTS[retraction.cue] + 0.1 * corrects + 0.2 * mirrored + 0.1 * correction.is_after(holder)
    return min(0.95, weight * (0.7 + 0.1 * min(3, len(shared))))


def _about_one_thing(
    claims: Claims, correction: Claim, retraction: Retraction, holder: Claim, shared: set[str], corrects: bool
) -> bool:
    old = retraction.old
    if old.is_name and retraction.cue != "contrast":
        return bool(shared) or retraction.cue != "ban"
    if are_rivals(holder, correction) and (old.kind != "word" or not claims.is_rare(old.key)):
        return False
    rare = sum(map(claims.is_rare, shared))
    if old.kind == "word":
        return corrects and all(map(claims.is_rare, content_words(old.text))) and rare >= 1
    return len(shared) >= 2 or (corrects and rare >= 1)
