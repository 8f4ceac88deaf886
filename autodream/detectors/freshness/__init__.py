"""Statements whose anchors are gone, have moved or have changed."""

from collections.abc import Iterator

from autodream.detectors.anchors.anchor import Anchor
from autodream.detectors.anchors.extract import anchors_of
from autodream.detectors.context import Scan
from autodream.detectors.freshness.changed import changed_symbols
from autodream.detectors.freshness.notes import Notes
from autodream.detectors.freshness.paths import lost_paths
from autodream.detectors.freshness.report import Drift, findings_of
from autodream.detectors.freshness.symbols import lost_symbols
from autodream.detectors.freshness.targets import lost_targets
from autodream.detectors.history_needed import whole_history
from autodream.findings.finding import Finding
from autodream.sources.git.words import holders


def detect(scan: Scan) -> Iterator[Finding]:
    with whole_history(scan) as repo:
        notes = Notes(repo, scan.blocks)
        yield from findings_of(_drifts(notes, anchors_of(scan.statements)), notes)


def _drifts(notes: Notes, anchors: list[Anchor]) -> Iterator[Drift]:
    paths, symbols, targets = (
        [anchor for anchor in anchors if anchor.kind == kind] for kind in ("path", "symbol", "target")
    )
    held = holders(notes.repo, {anchor.name for anchor in symbols})
    yield from lost_paths(notes, paths)
    yield from lost_targets(notes, targets)
    yield from lost_symbols(notes, symbols, paths, held)
    yield from changed_symbols(notes, symbols, held)
