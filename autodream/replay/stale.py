"""Stale notes: the reports, against the commits that later took a dead name out of memory."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from autodream.findings.finding import Finding
from autodream.replay.baselines import shuffled
from autodream.replay.checkpoint import Checkpoint
from autodream.replay.figures import Case, Figure, MedianDays, Share, share_found
from autodream.replay.names import Inventory, names_in
from autodream.replay.notes import NoteHistory
from autodream.replay.reports import is_confirmed, reports_in
from autodream.replay.timeline import Timeline, spread

_EARLIER_LOOKS = 10  # at the history before the first checkpoint, for the symbols that it held
_DAY = timedelta(days=1)
_RANDOM, _EVERY = "random absent names", "every absent name"


class Look(NamedTuple):
    """The names at one checkpoint."""

    checkpoint: Checkpoint
    reported: dict[str, Finding]
    absent: set[str]  # in the notes, and not in the repository
    gone: set[str]  # the repository once held them, and no longer does
    stale: set[str]  # absent and gone, and surely this project's own


def stale_notes(timeline: Timeline, checkpoints: Sequence[Checkpoint], notes: NoteHistory) -> list[Figure]:
    looks = list(_looks(timeline, checkpoints))
    cases, leads, longest = [], [], []
    for (name, fix), seen in _fixes(looks, notes).items():
        found = [look for look in seen if any(f"/{other}".endswith(f"/{name}") for other in look.reported)]
        lucky = any(name in shuffled(look.absent)[: len(look.reported)] for look in seen)
        label = f"{name}, fixed in {timeline.mainline[fix].sha[:12]}"
        cases.append(Case(label, bool(found), {_RANDOM: lucky}))
        leads += [(timeline.times[fix] - look.checkpoint.time) / _DAY for look in found[:1]]
        longest.append((timeline.times[fix] - seen[0].checkpoint.time) / _DAY)
    return [
        share_found("stale_recall", cases, [_RANDOM]),
        _precision(timeline, looks),
        Figure("stale_lead_time", MedianDays(tuple(leads)), {_EVERY: MedianDays(tuple(longest))}),
    ]


def _precision(timeline: Timeline, looks: Sequence[Look]) -> Figure:
    """A name is judged once, when it is first reported."""
    first = {name: look for look in reversed(looks) for name in look.reported}
    confirmed = {
        name
        for name, look in first.items()
        if name in look.gone or is_confirmed(look.reported[name], timeline.view(look.checkpoint.step))
    }
    absent = {name: name in look.gone or name in confirmed for look in looks[::-1] for name in look.absent}
    doubted = sorted(first.keys() - confirmed)
    return Figure(
        "stale_precision",
        Share(len(confirmed), len(first)),
        {_EVERY: Share.of(absent.values())},
        [f"{name}, reported at {first[name].checkpoint.commit[:12]}" for name in doubted],
    )


def _looks(timeline: Timeline, checkpoints: Sequence[Checkpoint]) -> Iterator[Look]:
    noted = [names_in(checkpoint.notes.values()) for checkpoint in checkpoints]
    reports = [reports_in(checkpoint.findings) for checkpoint in checkpoints]
    if not (names := set[str]().union(*noted, *reports)):
        return
    inventory, previous = Inventory(names), -1
    paths = {path for checkpoint in checkpoints for path in checkpoint.notes}
    earlier = spread(0, checkpoints[0].step, _EARLIER_LOOKS)
    once = set[str]().union(*(inventory.held_by(timeline.view(step), paths) for step in earlier))
    true_once: set[str] = set()
    for checkpoint, named, reported in zip(checkpoints, noted, reports, strict=True):
        held = inventory.held_by(timeline.view(checkpoint.step), paths)
        landed = timeline.landed(previous, checkpoint.step)
        once |= held | inventory.in_paths(change.path for commit in landed for change in commit.changes)
        # A short name may be anyone's, unless the notes had it while the repository did.
        true_once |= (named & held) | {name for name in once if "/" in name}
        yield Look(checkpoint, reported, named - held, once - held, (named - held) & true_once)
        previous = checkpoint.step


def _fixes(looks: Sequence[Look], notes: NoteHistory) -> dict[tuple[str, int], list[Look]]:
    """Each stale name with the step that took it out of memory, and the looks at which it was stale."""
    fixes: dict[tuple[str, int], list[Look]] = {}
    waiting: dict[str, list[Look]] = {}
    for look, following in zip(looks, [*looks[1:], None], strict=False):
        waiting = {name: [*waiting.get(name, ()), look] for name in sorted(look.stale)}
        for step, texts in notes.after(look.checkpoint.step):
            if not waiting or (following and step > following.checkpoint.step):
                break
            left = names_in(texts.values())
            fixes |= {(name, step): waiting.pop(name) for name in list(waiting) if name not in left}
    return fixes
