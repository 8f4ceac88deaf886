"""The checks that are cheap enough for every dream, so that a dream never depends on a scan."""

from autodream.credentials import mask
from autodream.detectors.context import Scan
from autodream.detectors.runner import run_detectors
from autodream.detectors.table import DETECTORS
from autodream.findings.finding import Finding
from autodream.findings.store import FindingStore

# Whether memory is all that the detector reads. If not, a dream sees too little to take its silence as proof.
_EVERY_DREAM = {"rejected_in_sessions": False, "oversize": True, "duplicate": True, "contradiction": False}


def refresh(store: FindingStore, scan: Scan, unreadable: set[str]) -> None:
    detectors = [d._replace(resolves=_EVERY_DREAM[d.module]) for d in DETECTORS if d.module in _EVERY_DREAM]
    run_detectors(scan, store, detectors, unreadable=unreadable)
    texts = {block.id: block.text for block in scan.blocks}

    def statement_is_gone(finding: Finding) -> bool:
        return finding.block not in unreadable and finding.evidence[0].quote not in mask(
            texts.get(finding.block, "")
        )

    store.record("contradiction", [], gone=statement_is_gone)
