"""Step 7: the ladder and the live loss curve."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from PySide6.QtWidgets import QWidget

from assistant.core.base import Message
from assistant.core.jobs import Event, Job, Notice
from assistant.diagnose.chain import chain_of
from assistant.diagnose.training_result import STAGES, Rung, Stage, StageState
from assistant.knowledge.translation import Translator
from assistant.repair.repair_plan import RepairRequest
from assistant.report import wording
from assistant.run.events import Climbed, Loss, Testing
from assistant.run.proving import Proof, findings_of, prove_all
from assistant.run.verifying import Verified, as_built
from assistant.ui.cards import card, marked, problem_card, status_card
from assistant.ui.chain_view import chain_card
from assistant.ui.icons import Status
from assistant.ui.loss_curve import LossCurve
from assistant.ui.pages.with_findings import PageWithFindings
from assistant.ui.state import State, ToRun
from assistant.ui.stopwatch import Stopwatch
from assistant.ui.tasks import Task
from assistant.ui.widgets import Fold, RawText, busy_bar, button, label, row

_STATUS: dict[StageState, Status] = {
    "waiting": "idle",
    "running": "busy",
    "passed": "good",
    "failed": "error",
    "skipped": "idle",
}


def verdict_cards(proof: Proof, tr: Translator) -> Iterator[QWidget]:
    results = [one.result for one in proof.each]
    for result, words in zip(results, wording.verdicts(results, tr), strict=True):
        yield status_card("good" if result.passed else "error", words)


@dataclass
class _Run:
    """One framework's test, as far as it has got."""

    verified: Verified
    rungs: dict[Stage, Rung] = field(default_factory=lambda: {stage: Rung(stage, "waiting") for stage in STAGES})
    losses: list[float] = field(default_factory=list)


class TrainingPage(PageWithFindings):
    name = "test"
    back_to = "verify"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.task: Task[Proof] = Task(state.dispatcher, self._ended, self._progressed)
        self._runs: list[_Run] = []
        self._current = 0
        self._steps, self._started = 1, 0.0
        self._notice: Message | None = None
        self.curves: list[LossCurve] = []

    def enter(self, again: bool = False) -> None:
        receipt, verified, verify_again = self.state.receipt, self.state.verified, self.state.verifier()
        runs = self._runs = [_Run(one) for one in (as_built(verified, receipt).each if verified else ())]

        def work(job: Job) -> Proof:
            # The user may have repaired the driver since, and the findings must speak of the machine as it is now.
            current = as_built(verify_again(job) if again or verified is None else verified, receipt)
            runs[:] = [_Run(one) for one in current.each]
            return prove_all([current], job, receipt)

        self._current, self._notice, self.state.proof = 0, None, None
        self._started = time.monotonic()
        self.task.start(work)

    def revisit(self) -> None:
        if self.state.proof is not self.task.result:  # a repair, or its undo, has outdated this test
            self.enter(again=True)

    def intro(self) -> str:
        if len(self._runs) > 1:
            return self.words("test.intro_several")
        return (
            super().intro() if all(run.verified.trains for run in self._runs) else self.words("test.intro_convolution")
        )

    def leave(self) -> None:
        if self.task.job:
            self.task.reset()

    def advance(self) -> bool:
        if self.state.receipt:
            self.state.run_in(self.state.receipt)
        elif self.state.existing:
            self.state.to_run = ToRun(self.state.existing[0], None)
        return False

    def can_advance(self) -> bool:
        return self.task.job is None

    def _progressed(self, event: Event) -> None:
        match event:
            case Testing(position=position):
                self._current = position
            case Loss(value, steps):
                self._runs[self._current].losses.append(value)
                self._steps = steps
                for curve, run in zip(self.curves, self._runs, strict=False):
                    curve.plot(run.losses, steps)
            case Climbed(rung):
                self._runs[self._current].rungs[rung.stage], self._notice = rung, None
                self.redraw()
            case Notice(message):
                self._notice = message
                self.redraw()

    def _ended(self) -> None:
        self.state.proof = self.task.result
        self.redraw()

    def next_label(self) -> str:
        has_failed = not (self.task.job or (self.state.proof and self.state.proof.result.passed))
        return "test.anyway" if has_failed else "window.next"

    def repair_request(self) -> RepairRequest:
        log = self.state.proof.result.log.strip() if self.state.proof else ""
        return replace(super().repair_request(), log=log or None)

    def again(self) -> None:
        self.enter(again=True)
        self.redraw()

    def content(self) -> Iterator[QWidget]:
        tr, proof = self.words, self.state.proof
        if self.task.job:
            yield self._how_far()
        elif self.task.problem:
            yield problem_card(self.task.problem, tr)
        elif proof:
            yield from verdict_cards(proof, tr)
            yield from self.leading_cards_of(one for one in findings_of(proof.each) if one.severity == "error")
            yield from [] if proof.result.passed else [label(tr("test.anyway_text"), "muted")]
        if self._notice and self.task.job:
            yield card(marked("info", label(tr(self._notice))))
        self.curves = [LossCurve() for _ in self._runs]
        for run, curve in zip(self._runs, self.curves, strict=False):
            yield self._ladder(run, curve)
        if proof:
            yield from self.cards_of(one for one in findings_of(proof.each) if one.severity != "error")
            yield chain_card(
                chain_of(proof.findings, proof.verified.snapshot, proof.verified.installation, proof.result), tr
            )
            if proof.result.log:
                yield Fold(tr("test.log"), lambda: RawText(proof.result.log[-20000:]))
        if not self.task.job:
            yield row(button(tr("test.again"), self.again, "again"))

    def _how_far(self) -> QWidget:
        rungs, bar = [rung for run in self._runs for rung in run.rungs.values()], busy_bar()
        if done := sum(rung.state not in ("waiting", "running") for rung in rungs):
            bar.setRange(0, len(rungs))
            bar.setValue(done)
        return row(bar, Stopwatch(self.words, self._started), grow=0)

    def _ladder(self, run: _Run, curve: LossCurve) -> QWidget:
        tr, verified = self.words, run.verified
        curve.setAccessibleName(tr("test.curve"))
        curve.plot(run.losses, self._steps)
        heading = [label(verified.title, "heading")] if len(self._runs) > 1 else []
        ladder = card(*heading, *(self._rung(rung, verified) for rung in run.rungs.values()))
        ladder.setFixedWidth(350)
        return row(ladder, card(label(tr("test.curve"), "strong"), curve) if verified.trains else QWidget(), grow=1)

    def _rung(self, rung: Rung, verified: Verified) -> QWidget:
        tr = self.words
        title = label(wording.rung_title(rung, verified.device, tr, verified.trains), "strong", wrap=False)
        heading = row(title, label(tr(f"test.{rung.state}"), "muted", wrap=False), grow=0)
        # A failure's own words are in its finding, where there is room for them.
        detail = [label(rung.detail, "muted")] if rung.detail and rung.state == "passed" else []
        return marked(_STATUS[rung.state], heading, *detail)
