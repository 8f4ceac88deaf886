"""Conflicts that code has confirmed. Each still needs a model or the agent to say that it is one."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from autodream.detectors.conflicts import corrections
from autodream.detectors.conflicts.claims import Claims, Conflict
from autodream.detectors.context import Scan
from autodream.detectors.outline import notes_of
from autodream.findings.finding import Finding, Question
from autodream.memory.words import normalise, shorten

_REPEAT = 0.93  # each further statement on one topic ranks lower, so that no topic fills the list


def detect(scan: Scan) -> Iterable[Finding]:
    messages = [message for message in scan.messages if message.time <= scan.now]
    claims = Claims(notes_of(scan.blocks), messages, scan.now.date())
    conflicts = chain(corrections.find(claims))
    subjects: set[str] = set()
    pairs: set[frozenset[object]] = set()
    topics = Counter[str]()
    for conflict in sorted(conflicts, key=lambda conflict: -conflict.confidence):
        finding = _finding(conflict, _REPEAT ** topics[conflict.topic])
        pair = frozenset[object](finding.evidence)
        if finding.subject not in subjects and pair not in pairs:
            subjects.add(finding.subject)
            pairs.add(pair)
            topics[conflict.topic] += 1
            yield finding


def _finding(conflict: Conflict, weight: float) -> Finding:
    doubted, note = conflict.doubted, conflict.doubted.note
    assert note is not None
    passages = {
        "first": _passage(doubted.title.text if doubted.title else "", doubted.evidence.quote),
        "second": _passage(conflict.against_context, conflict.against.quote),
    }
    return Finding(
        "contradiction",
        f"{note.block.id}: {shorten(normalise(doubted.text), 120)}",
        conflict.claim,
        round(conflict.confidence, 3),
        (doubted.evidence, conflict.against),
        (conflict.signal,),
        impact=round(weight * (0.9 if note.block.always_loaded else 0.7), 3),
        gist=f"{conflict.signal} {conflict.topic}",
        block=note.block.id,
        line=note.statement.line,
        files=conflict.files,
        question=Question("conflict", passages, required=True),
    )


def _passage(context: str, quote: str) -> str:
    return f"{shorten(context, 120)}\n{quote[:800]}".strip()
