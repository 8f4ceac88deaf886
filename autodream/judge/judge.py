"""Putting the best candidates to the model, within a budget. A verdict moves a rank, never a status."""

import hashlib
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from autodream.findings.finding import Question
from autodream.findings.record import StoredFinding, Verdict
from autodream.findings.store import FindingStore
from autodream.judge import exam, prompt
from autodream.judge.model import Model, ModelTimeout

MAX_CALL_SECONDS = 300


class Stop(Exception):
    """The run may make no more calls."""


@dataclass
class Judge:
    model: Model
    store: FindingStore
    max_calls: int
    max_seconds: float
    skip_exam: bool = False
    obstacle: Callable[[], str] = lambda: ""  # asked before each call; anything that it says stops the run
    progress: Callable[[str], None] = lambda message: None
    clock: Callable[[], float] = time.monotonic

    calls: int = field(default=0, init=False)
    dropped: int = field(default=0, init=False)  # answers on candidates that broke the schema or misquoted
    stopped: str = field(default="", init=False)  # why candidates were left
    scores: dict[str, exam.Score] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self._deadline = self.clock() + self.max_seconds

    def run(self) -> None:
        """Each verdict is stored as it comes, so an error or an interruption loses none."""
        candidates = [*self.store.worklist(), *self.store.questions()]
        for stored in sorted(candidates, key=lambda stored: -stored.rank):
            try:
                self._judge(stored)
            except Stop as stop:
                self.stopped = str(stop)  # Later candidates may still have a cached answer.

    def verdict(self, question: Question) -> Verdict | None:
        """None if the model is set aside, or its answer was dropped."""
        if not (self.skip_exam or self.score(question.name).passed):
            return None
        answer = self._ask(question)
        self.dropped += not answer.place
        return (
            Verdict(self.model.name, answer.said == "yes", answer.quote(question)) if answer.place else None
        )

    def score(self, question: str) -> exam.Score:
        if question not in self.scores:
            self.scores[question] = exam.sit(self.model.name, question, self._ask)
            exam.keep(self.store, self.scores[question])
        return self.scores[question]

    def _judge(self, stored: StoredFinding) -> None:
        if not stored.finding.question:
            return
        verdict = self.verdict(stored.finding.question)
        # A model with nothing to say withdraws its own earlier verdict, never another model's.
        if verdict != stored.verdict and (
            verdict or (stored.verdict and stored.verdict.model == self.model.name)
        ):
            self.store.set_verdict(stored, verdict)

    def _ask(self, question: Question) -> prompt.Answer:
        text = prompt.render(question, self.model.context_tokens)
        identity = [self.model.name, self.model.digest, text, question.passages]
        key = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
        if cached := self.store.recall(key):
            return prompt.Answer.model_validate_json(cached)
        answer = prompt.check(self._call(question.name, text), question)
        self.store.remember(key, answer.model_dump_json())
        return answer

    def _call(self, name: str, text: str) -> str:
        out_of_time = f"the budget of {self.max_seconds:g} s is spent (the setting model_seconds)"
        if self.calls >= self.max_calls:
            raise Stop(f"the budget of {self.max_calls} calls is spent (the setting model_calls)")
        if reason := self.stopped or self.obstacle():
            raise Stop(reason)
        if (left := self._deadline - self.clock()) <= 0:
            raise Stop(out_of_time)
        self.calls += 1
        stage = "" if self.skip_exam or name in self.scores else "exam, "
        self.progress(
            f"Asking {self.model.name} ({stage}{name}): call {self.calls} of at most {self.max_calls}"
        )
        try:
            return self.model.answer(text, prompt.Reply.model_json_schema(), min(left, MAX_CALL_SECONDS))
        except ModelTimeout:
            if self.calls > 1 and left < MAX_CALL_SECONDS:
                raise Stop(out_of_time) from None
            raise
