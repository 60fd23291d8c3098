"""Choose or drop a folder of code, and get the plan that it needs."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QWidget

from assistant.apply.receipts import Receipt
from assistant.core.base import BadInput, say
from assistant.core.jobs import Counted, Event, Job, Step
from assistant.knowledge.add_ons import add_on_named
from assistant.knowledge.resources import catalogue
from assistant.machine.snapshot import Examined
from assistant.project.description import Consent, FileEdit
from assistant.project.forward.project_edits import EditedFile
from assistant.repair.repair_plan import RepairRequest
from assistant.report import activities, wording
from assistant.solve.add_on_reasons import AddOnWay
from assistant.solve.plan import Plan
from assistant.solve.project_plan import ProjectOptions, ProjectPlan, describe
from assistant.solve.selection import Selection
from assistant.system.command_text import command_line
from assistant.ui.add_on_view import lack_card
from assistant.ui.blue_button import with_blue
from assistant.ui.build_view import compiler_card
from assistant.ui.cards import card, marked, problem_card, status_card
from assistant.ui.code_choice import code_buttons
from assistant.ui.edits_view import edit_choice, edits_card
from assistant.ui.findings import plan_card
from assistant.ui.icons import Icon
from assistant.ui.pages.base import Page, local_file
from assistant.ui.progress import mirrors_button, proxy_button
from assistant.ui.state import State, ToRun
from assistant.ui.stopwatch import Stopwatch
from assistant.ui.tasks import Task
from assistant.ui.ways_view import refusal_view
from assistant.ui.widgets import Column, Fold, RawText, busy_bar, button, label, row, sentence, tick_box
from assistant.workflow import run_choices
from assistant.workflow.forward_edits import changes_of
from assistant.workflow.plan import plan_project

MOST_REASONS = 7  # of more, those that only tell where a version comes from are folded away
_DETAILS = {f"project.{key}" for key in ("removed", "added", "pin", "pins", "undeclared", "left_out", "date", "hint")}


class ProjectPage(Page):
    name = "project"
    back_to = "window"
    leads_to = "review"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.task: Task[ProjectPlan | Receipt] = Task(state.dispatcher, self._ended, self._progressed)
        self._folder: Path | None = None
        self._options = ProjectOptions(())
        self._doing = say("project.reading")
        self._bar, self._started = busy_bar(), 0.0
        self._has_card = False
        self._is_new_wanted = False  # even if the code has an environment
        self._answers: dict[tuple[FileEdit, ...], bool] = {}  # whether exactly those edits are accepted

    @property
    def _edits(self) -> Sequence[EditedFile]:
        return self.task.result.edits if isinstance(self.task.result, ProjectPlan) else ()

    @property
    def _accepts_edits(self) -> bool | None:
        return self._answers.get(changes_of(self._edits).edits)

    def _answer(self, accepts: bool) -> None:
        self._answers = {changes_of(self._edits).edits: accepts}
        self.redraw()

    @property
    def _plan(self) -> Plan | None:
        return self.task.result.decision.plan if isinstance(self.task.result, ProjectPlan) else None

    def enter(self) -> None:
        origin, advised, self.state.selection = self.state.came_from, self.state.selection, None
        if advised and origin not in ("window", "run_page", "explain"):  # in the place of an environment with a fault
            self.back_to, self._is_new_wanted, self._folder = origin, True, self.state.code
            self._work_out(ProjectOptions((), advised.cpu, selection=advised if advised.version else None))
            return
        if origin != "repair":
            self.back_to, self._is_new_wanted = origin, origin == "run_page"
        if origin in ("window", "run_page") and self.state.code:
            self._open(self.state.code)

    def _ended(self) -> None:
        if isinstance(known := self.task.result, Receipt):
            self._run_in(known.python)
            self._cancel()
        else:
            self.redraw()

    def _run_in(self, python: Path | None) -> None:
        self.state.to_run = ToRun(python, self._folder)
        self.jump.emit("run_page")

    def _repair(self) -> None:
        """The Repair page asks in which Python."""
        self.state.to_repair = RepairRequest(None, self.state.sources, project=self._folder, cpu=self._options.cpu)
        self.jump.emit("repair")

    def can_advance(self) -> bool:
        return self._plan is not None and not (self._edits and self._accepts_edits is None)

    def advance(self) -> bool:
        self.state.plan, self.state.continuing = self._plan, None
        self.state.edits = self._edits if self._accepts_edits else ()
        return False

    def activity(self) -> activities.Activity | None:
        planned = self.task.result if isinstance(self.task.result, ProjectPlan) else None
        decision = planned.decision if planned else None
        return activities.planning(self._folder, decision, self.task.problem) if self._folder else None

    def leave(self) -> None:
        if self.task.job:
            self.task.reset()

    def takes(self, source: QMimeData) -> bool:
        return bool(local_file(source))

    def take(self, source: QMimeData) -> None:
        self._open(Path(local_file(source) or ""))

    def _open(self, folder: Path) -> None:
        self._folder = self.state.code = folder
        self._work_out(ProjectOptions(()))  # consent is given for one project only

    def _work_out(self, options: ProjectOptions) -> None:
        folder, self._options, self._doing = self._folder, options, say("project.reading")
        assert folder
        self._started = time.monotonic()
        self.task.start(partial(_planned, folder, replace(options, sources=self.state.sources), self._is_new_wanted))
        self.redraw()

    def _cancel(self) -> None:
        self.task.reset()
        self._folder = None
        self.redraw()

    def _progressed(self, event: Event) -> None:
        match event:
            case Step(message):
                self._doing = message
                self.redraw()
            case Examined(snapshot):
                self._has_card = not snapshot.has_no_gpu
            case Counted(done, total):
                self._bar.setRange(0, total)
                self._bar.setValue(done)

    def content(self) -> Iterator[QWidget]:
        tr, planned = self.words, self.task.result
        choose, choose_file = code_buttons(tr, self, self._open, is_main=self._folder is None)
        own = button(tr("run_page.own_python"), partial(self._run_in, None), "own-python")
        if self._folder:
            yield card(row(choose, choose_file, RawText(str(self._folder)), grow=2))
        else:
            yield card(row(Icon("folder"), label(tr("project.drop"), "heading"), choose, choose_file, grow=1))
        if self.task.job:
            self._bar = busy_bar()
            cancel = button(tr("install.cancel"), self._cancel, "cancel")
            yield card(label(tr(self._doing), "heading"), self._bar, Stopwatch(tr, self._started), row(cancel, own))
        elif problem := self.task.problem:
            again = partial(self._work_out, self._options)
            ways = (
                button(tr("window.retry"), again, "again"),
                *proxy_button(problem, tr, again),
                *mirrors_button(problem, self.state, again),
            )
            failure = problem_card(problem, tr, *ways)
            yield failure if isinstance(problem, BadInput) else with_blue(failure, "without-proxy", "mirrors")
            yield from [] if isinstance(problem, BadInput) else [row(own)]
        elif isinstance(planned, ProjectPlan):
            yield from (card(marked("warning", sentence(tr(warning)))) for warning in planned.warnings)
            yield from (lack_card(lack, tr, partial(self._take_way, lack.framework)) for lack in planned.lacks)
            if planned.guide:
                yield compiler_card(planned.guide, tr, partial(self._work_out, self._options))
            if planned.consents:
                yield status_card("warning", tr("project.consents"), *map(self._consent, planned.consents))
            if planned.edits:
                risk = [label(tr("forward.without_consent"), "muted")] if self._accepts_edits is False else []
                yield edits_card(planned.edits, tr, edit_choice(self._accepts_edits, self._answer, tr), *risk)
            yield from self._with_the_same_framework()
            yield self._outcome(planned)
            if planned.extras:
                boxes, is_ticked = map(self._consent, planned.extras), any(map(self._options.allows, planned.extras))
                yield Fold(tr("project.extras_title", count=len(planned.extras)), card(*boxes), is_ticked, "extras")
            if planned.commands:
                lines = (f"{one.folder}> {command_line(one.words)}".removeprefix(".> ") for one in planned.commands)
                yield Fold(tr("project.commands"), card(RawText("\n".join(lines))), name="commands")
            yield row(own, button(tr("project.repair_own"), self._repair, "repair-own"))

    def _with_the_same_framework(self) -> Iterator[QWidget]:
        tr, plan = self.words, self._plan
        if plan and not self._is_new_wanted and (same := run_choices.environment_with(plan)):
            use = button(tr("project.use_same"), partial(self._run_in, same.python), "use-same")
            about = sentence(tr("project.has_same", name=same.name, set_up=wording.plan_title(plan, tr)))
            yield card(row(marked("info", about), use, grow=0))

    def _use_cpu(self, cpu: bool) -> None:
        self._work_out(replace(self._options, cpu=cpu))

    def _cpu_box(self) -> Iterator[QWidget]:
        if self._has_card or self._options.cpu:
            yield tick_box(self.words("project.on_cpu"), "on-cpu", self._options.cpu, self._use_cpu)

    def _take_way(self, framework: str, way: AddOnWay) -> None:
        selection = Selection(framework, way.version) if way.version else self._options.selection
        self._work_out(replace(self._options, cpu=self._options.cpu or way.kind == "cpu", selection=selection))

    def _consent(self, consent: Consent) -> QWidget:
        text, name = self.words(describe(consent)), f"allow-{consent.risk}-{consent.name}"
        return tick_box(
            text, name, self._options.allows(consent), lambda _: self._work_out(self._options.toggled(consent))
        )

    def _use_directml(self) -> None:
        framework = next(row for row in catalogue().frameworks if row.directml)
        self._work_out(replace(self._options, selection=Selection(framework.name, directml=True)))

    def _outcome(self, planned: ProjectPlan) -> QWidget:
        tr, plan = self.words, planned.decision.plan
        elsewhere = (*planned.withheld, *planned.warnings, *(one for lack in planned.lacks for one in lack.said))
        said = [reason for reason in planned.decision.reasons if reason not in elsewhere]
        if plan is None:
            ways, use_cpu = planned.decision.ways, partial(self._use_cpu, True)
            if planned.decision.works_on_cpu:
                return refusal_view(said, ways, tr, use_cpu, self._use_directml)
            return Column(refusal_view(said, ways, tr, None, self._use_directml), *self._cpu_box())
        said.sort(key=lambda reason: reason.key != "reason.cpu_no_card")
        minor = [reason for reason in said if reason.key in _DETAILS] if len(said) > MOST_REASONS else []
        reasons = [sentence(f"•  {tr(reason)}") for reason in said if reason not in minor]
        if minor:
            lines = (sentence(f"•  {tr(reason)}") for reason in minor)
            reasons.append(Fold(tr("project.why_versions"), Column(*lines), name="why-versions"))
        if plan.stack.uses_directml:
            back = partial(self._work_out, replace(self._options, selection=None))
            reasons.append(row(button(tr("plan.leave_directml"), back, "other-ways")))
        packages = [
            f"{a.name} {a.version}" for a in plan.stack.artifacts if a.registry != "conda-forge" or add_on_named(a.name)
        ]
        listing = Fold(tr("project.packages", count=len(packages)), RawText("\n".join(packages)))
        parts = label(wording.plan_parts(plan), "muted")
        return plan_card(plan, planned.driver_os, tr, parts, *reasons, *self._cpu_box(), listing)


def _planned(folder: Path, options: ProjectOptions, is_new_wanted: bool, job: Job) -> ProjectPlan | Receipt:
    code = run_choices.read_code(folder, job, options.cpu)
    known = None if is_new_wanted or code.is_packed else run_choices.environment_for(code)
    return known or plan_project(code.project, code.hardware, options, job)
