"""The plan for an environment's twin: what stays the same, what moves, and what cannot come."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from assistant.apply.receipts import Receipt
from assistant.core.jobs import Job
from assistant.machine.snapshot import Snapshot
from assistant.report import wording
from assistant.solve.project_plan import ProjectOptions
from assistant.ui.blue_button import with_blue
from assistant.ui.cards import card, marked, problem_card, status_card
from assistant.ui.findings import plan_card
from assistant.ui.pages.base import Page
from assistant.ui.plan_extras import consent_cards, failure_ways
from assistant.ui.progress import Progress
from assistant.ui.state import State
from assistant.ui.tasks import Task
from assistant.ui.widgets import Column, Fold, RawText, button, label, row, sentence
from assistant.workflow import run_choices, twin
from assistant.workflow.examine import examine
from assistant.workflow.twin import Twin, TwinRequest


def _plan(request: TwinRequest, options: ProjectOptions, job: Job) -> tuple[Snapshot, Twin]:
    original, hardware = twin.examine_original(request.python, job), examine(job, ())
    return hardware, twin.plan_twin(original, request.added, hardware, options, job)


class TwinPage(Page):
    name = "twin"
    leads_to = "review"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._progress = Progress(self)
        self.task: Task[tuple[Snapshot, Twin]] = Task(state.dispatcher, self.redraw, self._progress.follow)
        self._options = ProjectOptions(())

    def enter(self) -> None:
        request = self.state.to_twin
        assert request
        self.back_to = self.state.twin_origin
        self._work_out(ProjectOptions((), request.cpu, selection=request.selection))

    def leave(self) -> None:
        if self.task.job:
            self.task.reset()

    def _work_out(self, options: ProjectOptions) -> None:
        assert self.state.to_twin
        self._options = replace(options, sources=self.state.sources)
        self._progress.restart()
        self.task.start(partial(_plan, self.state.to_twin, self._options))
        self.redraw()

    def can_advance(self) -> bool:
        return bool(self.task.result and self.task.result[1].planned.decision.plan)

    def advance(self) -> bool:
        assert self.task.result
        hardware, planned = self.task.result
        self.state.snapshot = self.state.snapshot or hardware
        self.state.plan, self.state.continuing, self.state.edits = planned.planned.decision.plan, None, ()
        return False

    def content(self) -> Iterator[QWidget]:
        tr, again = self.words, partial(self._work_out, self._options)
        if self.task.job:
            yield from self._progress.cards(self.task.job)
        elif problem := self.task.problem:
            yield with_blue(
                problem_card(problem, tr, *failure_ways(problem, self.state, again)), "without-proxy", "mirrors"
            )
        elif self.task.result:
            yield from self._outcome(self.task.result[1])
        else:
            yield status_card("idle", tr("problem.cancelled"), row(button(tr("window.retry"), again, "again")))

    def _use(self, earlier: Receipt) -> None:
        self.state.select(earlier)
        self.jump.emit("done")

    def _outcome(self, result: Twin) -> Iterator[QWidget]:
        tr, planned, request = self.words, result.planned, self.state.to_twin
        assert request
        told = (*planned.withheld, *planned.warnings)
        reasons = [sentence(f"•  {tr(one)}") for one in planned.decision.reasons if one not in told]
        if (plan := planned.decision.plan) is None:
            use_cpu = button(tr("plan.use_cpu"), partial(self._work_out, replace(self._options, cpu=True)), "use-cpu")
            ways = [row(use_cpu)] if planned.decision.works_on_cpu else []
            yield status_card("error", tr("plan.none"), *reasons, *ways)
            return
        if (earlier := run_choices.twin_of(result.original.prefix)) and earlier.plan.device == plan.device:
            use = button(tr("owned.how_to_use"), partial(self._use, earlier), "use-twin", is_main=not request.added)
            yield card(row(marked("info", sentence(tr("twin.exists", name=earlier.name))), use, grow=0))
        parts = wording.SEPARATOR.join([tr("twin.of", name=result.original.name), wording.plan_parts(plan)])
        about = [label(parts, "muted"), *(sentence(tr(why)) for why in [request.why] if why)]
        about += [label(tr("adding.added", packages=", ".join(request.added)))] if request.added else []
        same = "\n".join(map(" ".join, result.kept))
        kept = Fold(tr("twin.kept", count=len(result.kept)), lambda: RawText(same), name="kept")
        yield plan_card(plan, planned.driver_os, tr, *about, kept, Fold(tr("twin.more"), Column(*reasons)))
        if result.left_out:
            lines = RawText("\n".join(map(tr, twin.left_out_lines(result))), "")
            yield card(marked("warning", label(tr("twin.left_out"), "strong"), lines))
        if result.moved:
            lines = RawText("\n".join(twin.moved_lines(result)), "")
            yield card(marked("info", label(tr("twin.moved"), "strong"), lines))
        yield from consent_cards(planned, self._options, self._work_out, tr)
