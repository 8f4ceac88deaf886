"""Scripts and make targets that are gone."""

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from autodream.detectors.anchors.anchor import Anchor
from autodream.detectors.freshness.notes import Notes
from autodream.detectors.freshness.report import Drift
from autodream.sources.file_kinds import is_foreign
from autodream.sources.git import contents
from autodream.sources.targets import runner_of, targets


def lost_targets(notes: Notes, anchors: list[Anchor]) -> Iterator[Drift]:
    runners = {anchor.scope for anchor in anchors}
    manifests = [
        path
        for path in {*notes.moves.changes, *notes.repo.files}
        if runner_of(path) in runners and not is_foreign(path)
    ]
    offered = defaultdict(set)
    for path, names in contents.current(
        notes.repo, "targets", notes.present.files.intersection(manifests), targets
    ):
        offered[runner_of(path)].update(names)
    patterns = {runner: [name for name in names if "*" in name] for runner, names in offered.items()}
    missing = [
        anchor
        for anchor in anchors
        if anchor.name not in offered[anchor.scope]
        and not any(fnmatchcase(anchor.name, pattern) for pattern in patterns.get(anchor.scope, ()))
    ]
    if not missing:
        return
    # Newest first, so the first edit that began with the target is the one that removed it.
    edits = sorted(
        (event for path in manifests for event in notes.moves.changes.get(path, ()) if event.commit.parents),
        key=lambda event: (event.age, event.change),
    )
    versions = {
        (edit.commit.parents[0], edit.change.old_path or edit.change.path): edit.commit for edit in edits
    }
    before = contents.past(notes.repo, "targets", versions, targets)
    last = {
        (runner_of(version[1]), name): version
        for version in reversed(versions)
        for name in before.get(version, ())
    }
    for anchor in missing:
        if version := last.get((anchor.scope, anchor.name)):
            path = version[1]
            what, change = f"was removed from {path}", f"removed {anchor.name} from {path}"
            yield Drift(
                "stale_reference",
                anchor,
                anchor.name,
                what,
                versions[version],
                change,
                0.9,
                "target removed",
                (path,),
            )
