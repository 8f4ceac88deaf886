"""From a plan to edits that have passed every guard that refuses."""

from autodream.dream.edits import Edit, Resolver, bodies_after, overlaps, step_aside
from autodream.dream.evidence import Locator
from autodream.dream.guards import doubts, refusals
from autodream.dream.guards.repeats import repeats, signature
from autodream.dream.guards.survival import Survivors
from autodream.dream.lease import Dream
from autodream.dream.log import read_log
from autodream.dream.plan import Action, PlanRefused, Problem
from autodream.dream.spans import Refusal
from autodream.dream.upkeep import keep_loadable
from autodream.errors import AutodreamError
from autodream.findings.store import FindingStore
from autodream.hosts.home import Home
from autodream.memory.block import Memory
from autodream.memory.redactions import Redactions


def check(
    home: Home,
    dream: Dream,
    memory: Memory,
    store: FindingStore,
    actions: dict[int, Action],
    malformed: list[Problem],
) -> list[Edit]:
    """Raises PlanRefused with every problem at once."""
    problems, edits, log = list(malformed), [], read_log(home, naming=[dream.id])
    resolver = Resolver(home.host, memory, dream.shown)
    written = (entry for entry, _ in log.actions() if entry.dream == dream.id and entry.action != "merge")
    own_lines = {line for entry in written for line in (entry.after or "").split("\n") if line.strip()}
    locator = Locator(home, memory, store, own_lines)
    for number, action in actions.items():
        edit, objections = Edit(number, action), list(refusals.on_its_face(action))
        try:
            edit = resolver.resolve(number, action)
            edits.append(edit)
        except Refusal as refusal:
            objections.append((refusal.guard, str(refusal)))
        objections += _cite(edit, locator)
        problems += [edit.problem(guard, message) for guard, message in objections]

    problems += keep_loadable(home.host, memory, edits)
    step_aside(edits)
    problems += overlaps(edits)
    after = Survivors(bodies_after(memory, edits))
    problems += repeats(edits, read_log(home, naming=[signature(edit) for edit in edits]))
    redactions = Redactions.of(home.data)
    for edit in edits:
        problems += refusals.against_memory(edit, after)
        if len(redactions.find(edit.action.new)) > len(redactions.find(edit.removed)):
            problems.append(edit.problem("secret", "`new` holds text that was redacted. Leave it out."))
    if problems:
        raise PlanRefused(problems)
    for edit in edits:
        edit.warnings = list(doubts.warnings(edit))
    return edits


def _cite(edit: Edit, locator: Locator) -> list[tuple[str, str]]:
    """Locate the edit's quotes and its finding. Returns the objections."""
    objections = []
    for quote in edit.action.evidence:
        try:
            # A flag changes nothing, so it may quote the very text that it doubts.
            edit.sources.append(locator.locate(quote, edit.block, edit.span if edit.splices else None))
        except Refusal as refusal:
            objections.append((refusal.guard, str(refusal)))
    if edit.action.finding:
        try:
            stored = locator.findings.get(edit.action.finding)
            edit.finding = stored.id
            if stored.status == "dismissed":
                objections.append(("decided", f"{stored.decided_by} dismissed this finding. Leave it out."))
        except AutodreamError as error:
            objections.append(("finding", str(error)))
    return objections
