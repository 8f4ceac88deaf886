"""Rediscovered rationale: what people later had to find out again, against the top of the worklist."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from autodream.findings.finding import Finding
from autodream.replay.baselines import BASELINES, rival_discussions
from autodream.replay.checkpoint import Checkpoint
from autodream.replay.figures import Case, Figure, share_found
from autodream.replay.names import files_named, names_in
from autodream.replay.notes import NoteHistory
from autodream.replay.timeline import Timeline
from autodream.sources.github.records import Item

_KINDS = ("rejected_alternative", "memory_gap", "coverage_gap")
_REVERTED = re.compile(r"This reverts commit ([\da-f]{40,})")
_CITATION = r"(?:(?<![\w/&])#|github\.com/{}/(?:pull|issues)/)(\d{{1,9}})\b([\w/]*#(?:discussion_)?r\d)?"


class Rediscovery(NamedTuple):
    label: str
    checkpoint: Checkpoint  # the last one at which a finding would have spared the work
    about: set[str]  # files, or a discussion's subject


def rediscoveries(
    timeline: Timeline, checkpoints: Sequence[Checkpoint], notes: NoteHistory, items: Sequence[Item], top: int
) -> list[Figure]:
    kinds = {
        "cited": list(_cited(checkpoints, items, timeline)),
        "reverted": list(_reverted(checkpoints, timeline)),
        "noted": list(_noted(checkpoints, notes, timeline)),
    }
    talks = {
        checkpoint.step: rival_discussions((item.as_of(checkpoint.time) for item in items), top)
        for checkpoint in checkpoints
    }

    def scored(rediscovery: Rediscovery) -> Case:
        label, checkpoint, about = rediscovery
        shown = (finding for finding in checkpoint.findings[:top] if finding.kind in _KINDS)
        rivals = {name: checkpoint.rivals[name][:top] + talks[checkpoint.step][name] for name in BASELINES}
        return Case(
            label,
            any(about & _concerns(finding) for finding in shown),
            {name: not about.isdisjoint(listed) for name, listed in rivals.items()},
        )

    cases = {f"rationale_{kind}": list(map(scored, found)) for kind, found in kinds.items()}
    cases = {"rationale_recall": [case for group in cases.values() for case in group], **cases}
    return [share_found(name, group, BASELINES) for name, group in cases.items()]


def _concerns(finding: Finding) -> set[str]:
    return {*finding.files, re.sub(r"/r\d+$", "", finding.subject)}


def _cited(
    checkpoints: Sequence[Checkpoint], items: Sequence[Item], timeline: Timeline
) -> Iterator[Rediscovery]:
    """A pull request in which people point back to someone else's closed discussion.

    A bare mention of a merged pull request only says where some code came from, so it does not count.
    """
    by_number = {item.number: item for item in items}
    for pull in items:
        index = bisect_left(checkpoints, pull.opening.written, key=lambda checkpoint: checkpoint.time)
        if not pull.is_pull or pull.by_bot or not index or pull.opening.written > timeline.times[-1]:
            continue
        checkpoint, inline = checkpoints[index - 1], (c for thread in pull.threads for c in thread.comments)
        said = "\n".join(comment.text for comment in (pull.opening, *pull.conversation, *inline))
        names_a_thread: dict[int, bool] = defaultdict(bool)
        for number, thread in re.findall(_CITATION.format(re.escape(pull.project)), said):
            names_a_thread[int(number)] |= bool(thread)
        for number in sorted(names_a_thread.keys() & by_number.keys()):
            old = by_number[number].as_of(checkpoint.time)
            is_anothers = old.opening.author != pull.opening.author
            if old.close and is_anothers and (names_a_thread[number] or not old.merge):
                yield Rediscovery(f"#{pull.number} cites #{number}", checkpoint, {old.subject})


def _reverted(checkpoints: Sequence[Checkpoint], timeline: Timeline) -> Iterator[Rediscovery]:
    """A change that was taken back. A warning had to come before the change, not before the revert."""
    later = timeline.landed(checkpoints[0].step, timeline.tip)
    undone = {sha: commit for commit in later for sha in _REVERTED.findall(commit.body) if commit.changes}
    for sha, revert in undone.items():
        if checkpoint := _before(checkpoints, timeline.step_of.get(sha, 0)):
            changed = {change.path for change in timeline.commits[sha].changes or revert.changes}
            if files := changed & checkpoint.sources:
                yield Rediscovery(f"{revert.sha[:12]} reverts {sha[:12]}", checkpoint, files)


def _noted(
    checkpoints: Sequence[Checkpoint], notes: NoteHistory, timeline: Timeline
) -> Iterator[Rediscovery]:
    """An edit of memory that is the first to name a source file."""
    known = names_in(notes.at(checkpoints[0].step).values())
    for step, texts in notes.after(checkpoints[0].step):
        new = names_in(texts.values()) - known
        if new and (checkpoint := _before(checkpoints, step)):
            for path in sorted(files_named(new, checkpoint.sources) - files_named(known, checkpoint.sources)):
                yield Rediscovery(f"{timeline.mainline[step].sha[:12]} notes {path}", checkpoint, {path})
        known |= new


def _before(checkpoints: Sequence[Checkpoint], step: int) -> Checkpoint | None:
    return next((checkpoint for checkpoint in reversed(checkpoints) if checkpoint.step < step), None)
