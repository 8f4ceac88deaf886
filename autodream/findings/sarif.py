"""Findings as SARIF 2.1.0, which code scanning services show beside the code."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from autodream.findings.record import StoredFinding

_WRONG = {"stale_reference", "relocated_reference", "contradiction"}  # the rest is advice


def as_sarif(findings: Sequence[StoredFinding], block_paths: Mapping[str, str]) -> dict[str, Any]:
    """`block_paths` gives each block's file from the repository's top."""
    kinds = sorted({stored.finding.kind for stored in findings})
    rules = [
        {"id": kind, "shortDescription": {"text": kind.replace("_", " ").capitalize()}} for kind in kinds
    ]
    driver = {"name": "autodream", "version": version("autodream"), "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": [_result(each, block_paths) for each in findings]}],
    }


def _result(stored: StoredFinding, block_paths: Mapping[str, str]) -> dict[str, Any]:
    finding = stored.finding
    # GitHub rejects a whole file over one result with no place, so the last resort is the top folder.
    path = block_paths.get(finding.block) or next(iter(finding.files), ".")
    # In a YAML block, a line of the text is not a line of the file.
    exact = finding.block in block_paths and not path.lower().endswith((".yaml", ".yml"))
    place = {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": (exact and finding.line) or 1}}
    return {
        "ruleId": finding.kind,
        "level": "warning" if finding.kind in _WRONG else "note",
        # Square brackets would make a link of mined text.
        "message": {"text": finding.claim.replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"autodream/v1": stored.id},
        "rank": round(stored.rank * 100, 2),
    }
