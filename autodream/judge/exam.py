"""The exam that decides whether a model's verdicts on one question count."""

from collections.abc import Callable
from functools import cache
from typing import Any

import yaml
from pydantic import TypeAdapter

from autodream.findings.finding import Question
from autodream.findings.store import FindingStore
from autodream.judge.prompt import PROMPTS, Answer
from autodream.stored import Model

_SCORES_KEY = "exam scores"


class Score(Model):
    model: str
    question: str
    right: int
    cases: int
    passed: bool
    fault: str = ""

    def __str__(self) -> str:
        result = f'{self.model} got {self.right} of {self.cases} in the exam for "{self.question}"'
        if self.passed:
            return f"{result}, so its verdicts count."
        return f"{result}{self.fault}, so it is set aside for that question. Try a larger model."


def cases(question: str) -> list[tuple[Question, str]]:
    """Each case, with its right answer."""
    return [(Question(question, case), right) for right, some in _exams()[question].items() for case in some]


def sit(model: str, question: str, ask: Callable[[Question], Answer]) -> Score:
    """To pass, miss at most one "yes" and one "no". An answer with no true quote is a miss."""
    answers = [(ask(case), right) for case, right in cases(question)]
    missed = [right for answer, right in answers if not (answer.place and answer.said == right)]
    said = {answer.said for answer, _ in answers} - {None}
    fault = ""
    if len(said) == 1:
        fault = f" (it always says {said.pop()})"
    elif dropped := sum(not answer.place for answer, _ in answers):
        fault = f" ({dropped} with no true quote)"
    passed = max(missed.count("yes"), missed.count("no")) <= 1
    right = len(answers) - len(missed)
    return Score(model=model, question=question, right=right, cases=len(answers), passed=passed, fault=fault)


def scores(store: FindingStore) -> list[Score]:
    """The latest score of each model on each question."""
    return TypeAdapter(list[Score]).validate_json(store.recall(_SCORES_KEY) or "[]")


def keep(store: FindingStore, score: Score) -> None:
    latest = {(each.model, each.question): each for each in (*scores(store), score)}
    store.remember(_SCORES_KEY, TypeAdapter(list[Score]).dump_json(list(latest.values())).decode())


@cache
def _exams() -> Any:
    return yaml.safe_load((PROMPTS / "exams.yaml").read_bytes())
