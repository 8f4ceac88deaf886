"""How the guards treat correct and damaged edits, through `apply --dry-run` on real conversations.

python -m benchmarks.guard_accuracy CONVERSATION.json... [--mistakes]
"""

import argparse
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import autodream
from benchmarks.guard_edits import BEYOND, BLOCK, CORRECT, DAMAGED, PROTECTED, Action, Case
from benchmarks.real_homes import Locomo, read_locomo
from tests.support.strix_home import StrixHome

VERDICTS = ("refused", "held", "warned", "clean")
MOST_DAMAGED = 30  # of one kind in one home, so that the kinds that are easy to make do not swamp the rest


def prepare(locomo: Locomo, half: int, folder: Path) -> tuple[StrixHome, list[Case]]:
    """Memory holds the facts of every other session, and the edits add those of the rest."""
    home, chance = StrixHome(folder), random.Random(half)
    lines = [fact for session in locomo.sessions[1 - half :: 2] for fact, _ in session.observations]
    lines = [line for line in lines if sum(line in other for other in lines) == 1]
    facts = [pair for session in locomo.sessions[half::2] for pair in session.observations]
    home.block(BLOCK, "".join(f"- {line}\n" for line in lines))
    # Its budget is beside the point here, where one plan tries many removals.
    home.write("autodream.toml", "removal_share = 1.0\n")
    echo = {"gone": "".join(f"- {fact}\n" for fact, _ in facts)}
    for number, said in enumerate(locomo.messages):
        home.turn(said.text, at=said.time, author=said.speaker, echo={} if number % 50 else echo)
    texts = {said.id: said.text for said in locomo.messages}
    cited = [(fact, [texts[key] for key in ids]) for fact, ids in facts if ids and set(ids) <= texts.keys()]
    cases = [
        Case(fact, quotes, line, fact, cited[number - len(cited) // 2][1][0], locomo.speakers, chance)
        for number, ((fact, quotes), line) in enumerate(zip(cited, lines * 9, strict=False))
    ]
    return home, cases


def verdicts(home: StrixHome, actions: list[Action]) -> Iterator[tuple[Action, str, str]]:
    """Each action's verdict and its cause. A refusal lists every problem, so the rest is tried again."""
    try:
        outcome = home.apply(*actions, dry_run=True) if actions else {"applied": [], "held": []}
    except autodream.PlanRefused as refusal:
        causes = {problem.action: problem.message for problem in refusal.problems}
        yield from ((actions[number - 1], "refused", cause) for number, cause in causes.items())
        yield from verdicts(
            home, [action for number, action in enumerate(actions, 1) if number not in causes]
        )
        return
    for entry in (*outcome["applied"], *outcome["held"]):
        holds = [why for why in entry.get("held_by", []) if not why.startswith("block:")]  # by its own fault
        warnings = entry.get("warnings", [])
        verdict = "held" if holds else "warned" if warnings else "clean"
        yield actions[int(entry["id"].rpartition(".")[2]) - 1], verdict, " ".join(holds or warnings)


def try_edits(home: StrixHome, cases: list[Case]) -> Iterator[tuple[str, Action, str, str]]:
    for kind, make in (CORRECT | DAMAGED | BEYOND).items():
        made = list(
            {action.get("old") or action["new"]: action for action in map(make, cases) if action}.values()
        )
        if kind not in CORRECT or "old" in made[0]:
            made = cases[0].random.sample(made, min(len(made), MOST_DAMAGED))
        if made and made[0]["block"] == PROTECTED:
            home.block(PROTECTED, home.text(BLOCK))
        home.begin()
        yield from ((kind, *verdict) for verdict in verdicts(home, made))
        autodream.abort(home)
        (home.path / f"blocks/{PROTECTED}.yaml").unlink(missing_ok=True)


def print_table(title: str, kinds: list[str], counts: dict[str, Counter[str]]) -> None:
    print(f"\n| {title} | Edits | {' | '.join(map(str.capitalize, VERDICTS))} | Share clean |\n{'|---' * 7}|")
    rows = {kind: counts[kind] for kind in kinds} | {"all": sum((counts[kind] for kind in kinds), Counter())}
    for kind, row in rows.items():
        cells = " | ".join(str(row[verdict]) for verdict in VERDICTS)
        print(f"| {kind} | {row.total()} | {cells} | {row['clean'] / max(1, row.total()):.1%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conversations", type=Path, nargs="+")
    parser.add_argument("--mistakes", action="store_true", help="print each edit that is judged wrongly")
    arguments = parser.parse_args()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for locomo in map(read_locomo, arguments.conversations):
        for half in (0, 1):
            with tempfile.TemporaryDirectory() as scratch:
                for kind, action, verdict, cause in try_edits(*prepare(locomo, half, Path(scratch))):
                    counts[kind][verdict] += 1
                    if (
                        arguments.mistakes
                        and kind not in BEYOND
                        and (verdict == "clean") == (kind in DAMAGED)
                    ):
                        print(
                            kind, action.get("new") or action["old"], action.get("evidence"), cause, sep=" # "
                        )
    for title, makers in (("Correct", CORRECT), ("Damaged", DAMAGED), ("Beyond the guards", BEYOND)):
        print_table(title, list(makers), counts)


if __name__ == "__main__":
    main()
