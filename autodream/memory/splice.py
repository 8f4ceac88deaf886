"""Edits as spans of text: making them, finding them, and carrying them over to a text that has moved on."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

_ALIKE = 0.6  # the share of words and spaces that a reworded line keeps
_LOOK_AHEAD = 20


class Splice(NamedTuple):
    start: int
    end: int
    new: str


def splice(text: str, edits: Iterable[Splice]) -> str:
    """Apply edits that do not overlap. Insertions at one place keep their order."""
    parts, position = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[position:start], new]
        position = end
    return "".join(parts) + text[position:]


def lines_of(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only a newline ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def line_span(text: str, start: int, end: int) -> tuple[int, int]:
    """A span widened to whole lines, with the last one's newline."""
    stop = text.find("\n", max(start, end - 1))
    return text.rfind("\n", 0, start) + 1, len(text) if stop < 0 else stop + 1


def differences(old: str, new: str) -> list[Splice]:
    """The edits that turn `old` into `new`: by line, then by word within a line that was reworded."""
    edits = []
    for start, end, text in _token_differences(lines_of(old), lines_of(new)):
        for before, after in _paired(lines_of(old[start:end]), lines_of(text)):
            tokens = (_words_of(before), _words_of(after)) if _alike(before, after) else ([before], [after])
            edits += [Splice(start + a, start + b, words) for a, b, words in _token_differences(*tokens)]
            start += len(before)
    return edits


def _paired(before: list[str], after: list[str]) -> Iterator[tuple[str, str]]:
    """Each reworded line with its new form, and the runs of removed and added lines between them."""
    done_before = done_after = 0
    for index, line in enumerate(before):
        nearby = range(done_after, min(done_after + _LOOK_AHEAD, len(after)))
        alike = [other for other in nearby if _alike(line, after[other])]
        if alike:
            match = min(alike, key=lambda other: Indel.distance(line, after[other]))
            yield "".join(before[done_before:index]), "".join(after[done_after:match])
            yield line, after[match]
            done_before, done_after = index + 1, match + 1
    yield "".join(before[done_before:]), "".join(after[done_after:])


def _alike(old: str, new: str) -> bool:
    one_line_each = "\n" not in old[:-1] + new[:-1]
    return one_line_each and Indel.normalized_similarity(_words_of(old), _words_of(new)) >= _ALIKE


def carry_over(edits: Sequence[Splice], base: str, current: str) -> str | None:
    """`current` with `edits` to `base` made in it. None if the text that one of them replaces has changed."""
    since = differences(base, current)
    carried = []
    for start, end, new in edits:
        touching = [other for other in since if other.start < end and start < other.end]
        if touching and (found := _found_again(base, start, end, current)) is not None:
            carried.append(Splice(found, found + end - start, new))
        elif touching:
            return None
        else:
            # Text added at the very place of an insertion stays behind it.
            earlier = [
                other for other in since if other.end <= start and (other.start < start or start < end)
            ]
            shift = sum(len(other.new) - (other.end - other.start) for other in earlier)
            if start == end and new.endswith("\n") and base[start - 1 : start] in ("", "\n"):
                shift = current.rfind("\n", 0, start + shift) + 1 - start
            carried.append(Splice(start + shift, end + shift, new))
    return None if _collide(carried, since, edits, base) else splice(current, carried)


def _found_again(base: str, start: int, end: int, current: str) -> int | None:
    """Where a span now stands, if its lines only moved or their neighbours changed."""
    first, last = line_span(base, start, end)
    lines = "\n" + base[first:last]
    if lines.strip() and ("\n" + current).count(lines) == ("\n" + base).count(lines) == 1:
        return ("\n" + current).index(lines) + start - first
    return None


def _collide(carried: list[Splice], since: list[Splice], edits: Sequence[Splice], base: str) -> bool:
    ordered = sorted(carried, key=lambda edit: edit[:2])
    if any(left.end > right.start for left, right in pairwise(ordered)):
        return True
    # Removing a line that has since gained words would leave those words stranded.
    return any(
        other.start == other.end == edit.start < edit.end
        and not other.new.endswith("\n")
        and base[edit.end - 1] == "\n"
        for edit in edits
        for other in since
    )


def _words_of(line: str) -> list[str]:
    return re.findall(r"[A-Za-z0-9À-ɏ]+|.", line, re.DOTALL)


def _token_differences(old: list[str], new: list[str]) -> list[Splice]:
    offsets = [0, *accumulate(map(len, old))]
    edits: list[Splice] = []
    for step in Indel.opcodes(old, new):
        if step.tag == "equal":
            continue
        edit = Splice(
            offsets[step.src_start], offsets[step.src_end], "".join(new[step.dest_start : step.dest_end])
        )
        if edits and edits[-1].end == edit.start:
            previous = edits.pop()
            edit = Splice(previous.start, edit.end, previous.new + edit.new)
        edits.append(edit)
    return edits
