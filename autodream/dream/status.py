"""Why the gate is open or shut, and how dreaming is going."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

from autodream.dream import lease
from autodream.dream.log import read_log
from autodream.dream.settling import open_findings
from autodream.findings.store import StoredFinding
from autodream.gate.notice import FAULT, next_notice
from autodream.hosts.home import Home


@dataclass(frozen=True)
class GateState:
    due: bool
    waiting_for: list[str]
    sessions: int
    last_dream: datetime | None


def gate_state(home: Home) -> GateState:
    gate, last, settings = lease.gate_of(home), lease.last_dream(home), home.settings
    if gate.trigger:
        sessions = gate.sessions()
    else:
        spoken = (m for m in home.host.read_history(last).messages if m.speaker != "tool")
        sessions = gate.count_sessions(
            [(message.conversation, message.time.timestamp()) for message in spoken]
        )
    waiting = []
    if sessions < settings.min_sessions:
        waiting.append(f"{sessions} of {settings.min_sessions} sessions have passed")
    if (hours := gate.hours_to_wait()) > 0:
        waiting.append(f"{settings.min_hours - hours:.1f} of {settings.min_hours:g} hours have passed")
    if gate.dream_is_running():
        waiting.append(
            f"a dream is running, and holds the lease until {lease.lease_ends(home)} if it stays idle"
        )
    return GateState(not waiting, waiting, sessions, last)


def gate_fault(home: Home) -> str | None:
    path = home.host.root / FAULT
    return lease.gate_of(home).fault or (path.read_text(encoding="utf-8") if path.exists() else None)


def decisions_by_kind(findings: Iterable[StoredFinding]) -> dict[str, dict[str, int]]:
    """How many of the worklist's findings a person or a dream accepted and dismissed."""
    counts: dict[str, dict[str, int]] = {}
    for stored in findings:
        # The store lists an accepted question but no dismissed one, so counting it would flatter the rate.
        if stored.status in ("accepted", "dismissed") and not replace(stored, status="open").is_question:
            counts.setdefault(stored.finding.kind, {"accepted": 0, "dismissed": 0})[stored.status] += 1
    return dict(sorted(counts.items()))


def status(home: Home) -> dict[str, Any]:
    log, memory, running = read_log(home), home.host.read_memory(), lease.running(home)
    endings = [entry.event for entry in log.entries if entry.event in ("recorded", "abandoned")]
    if not running and lease.last_known(home).id:
        endings.append("abandoned")  # Its lease has expired; the next dream will log that.
    repeat = next_notice(lease.gate_of(home))
    with open_findings(home) as store:
        kinds = Counter(stored.finding.kind for stored in store.worklist())
        decisions = decisions_by_kind(store.all())
    return {
        "home": str(home.path),
        "host": home.host.name,
        **asdict(gate_state(home)),
        "running": running and running.id,
        "refusals": running.refusals if running else 0,
        "next_notice": datetime.fromtimestamp(repeat, UTC) if repeat else None,
        "gate_fault": gate_fault(home),
        "dreams": endings.count("recorded"),
        "unfinished_dreams": [*reversed(endings), "recorded"].index("recorded"),
        "blocks": memory.totals()["blocks"],
        "block_chars": memory.totals()["chars"],
        "unreadable_blocks": memory.unreadable,
        "held": len(log.waiting()),
        "flags": kinds["flag"],
        "findings": kinds.total() - kinds["flag"],
        "decisions": decisions,
        "skipped_log_lines": log.skipped,
    }
