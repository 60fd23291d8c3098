"""The exact changes of a repair, their progress, and the check and the test after them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import msgspec
from PySide6.QtWidgets import QWidget

from assistant.apply.in_place.changes import Journal
from assistant.apply.in_place.transaction import ChangedSince
from assistant.core.base import Problem
from assistant.diagnose.logs.cases import causes_of
from assistant.knowledge.rules import Require
from assistant.project.asked_packages import is_framework
from assistant.repair.repair_plan import RepairPlan, RepairRequest
from assistant.report import activities
from assistant.ui import repair_views
from assistant.ui.blue_button import with_blue
from assistant.ui.cards import card, marked, problem_card, status_card
from assistant.ui.changes_view import changed_since_card
from assistant.ui.findings import finding_view
from assistant.ui.pages.with_findings import PageWithFindings
from assistant.ui.progress import Progress, mirrors_button, ways_on
from assistant.ui.python_picker import PythonPicker
from assistant.ui.state import State, ToRun
from assistant.ui.tasks import Task
from assistant.ui.widgets import busy_bar, button, label, row, sentence, tick_box
from assistant.workflow import repair_steps, repairing, twin
from assistant.workflow.examine import suggested_selection
from assistant.workflow.repair_steps import Outcome, Planned
from assistant.workflow.run_choices import twin_of


class RepairPage(PageWithFindings):
    name = "repair"
    takes_enter = False

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._progress = Progress(self)
        self.task: Task[Planned | Journal | Outcome | Literal["undone"]] = Task(
            state.dispatcher, self._ended, self._progress.follow
        )
        self._planned: Planned | None = None
        self._journal: Journal | None = None  # once the changes are made
        self._origin = "window"
        self._is_undoing = self._may_edit = False
        self._script: Path | None = None  # whose error is being cured
        self.picker = PythonPicker(self)

    @property
    def _asks_for_python(self) -> bool:
        request = self.state.to_repair
        return bool(request and request.project and request.python is None)

    @property
    def _twin(self) -> twin.TwinRequest | None:
        return twin.instead_of(self._planned.plan) if self._planned else None

    @property
    def _is_adding(self) -> bool:
        return bool(self.state.to_repair and self.state.to_repair.added)

    @property
    def _is_one_thing(self) -> bool:
        """The user has asked for one package or one error's cure, and not for all that is wrong."""
        return self._is_adding or bool(self.state.to_repair and self.state.to_repair.only_the_error)

    def title(self) -> str:
        return self.words("adding.title") if self._is_adding else super().title()

    def enter(self) -> None:
        request = self.state.to_repair
        assert request
        if self.state.came_from != self.name:
            self._origin, self._script = self.state.came_from, None
        self._planned = self._journal = None
        self._is_undoing = False
        self._progress.restart()
        if self._asks_for_python:
            self.picker.search()
        else:
            self.task.start(partial(repair_steps.plan, request))

    def _open_twin(self) -> None:
        self.state.to_twin, self.state.twin_origin = self._twin, self._origin
        self.jump.emit("twin")

    def _accepted(self, plan: RepairPlan) -> RepairPlan:
        """Its edits are made only with their own tick."""
        return plan if self._may_edit else replace(plan, changes=msgspec.structs.replace(plan.changes, edits=()))

    def _allow_edits(self, may_edit: bool) -> None:
        self._may_edit = may_edit
        self.changed.emit()

    def again(self, *files: Path) -> None:
        """Takes up whichever part stopped."""
        planned = self._planned
        if planned is None or not self._accepted(planned.plan).changes:
            super().again()
            return
        self._is_undoing = False

        self._progress.restart()
        plan = self._accepted(planned.plan)
        self.task.start(
            partial(repair_steps.check, plan) if self._journal else partial(repairing.make_repair, plan, files=files)
        )
        self.redraw()

    def _ended(self) -> None:
        result = self.task.result
        if isinstance(result, Planned):
            self._planned, self._may_edit, self._script = result, False, result.script or self._script
            if result.plan.refusal and not result.plan.changes and self._twin:
                self._open_twin()
                return
        elif isinstance(result, Journal) and self._planned:
            self._journal = result
            self.task.start(partial(repair_steps.check, self._accepted(self._planned.plan)))
        elif result == "undone" and self.state.to_repair:
            self._planned = self._journal = self.state.verified = self.state.proof = None
            self.task.start(partial(repair_steps.plan, self.state.to_repair))
        elif isinstance(result, Outcome):
            if result.proof:
                self.state.verified, self.state.proof = result.proof.verified, result.proof
            if result.recheck.log and result.recheck.log.is_cured:
                self.state.user_log = None
        self.redraw()

    def python_under_test(self) -> str | None:
        return str(self.state.to_repair.python) if self.state.to_repair and self.state.to_repair.python else None

    def repair_request(self) -> RepairRequest:
        assert self.state.to_repair
        proof = self.state.proof if self._journal else None
        return replace(self.state.to_repair, log=(proof and proof.result.log.strip()) or None)

    def activity(self) -> activities.Activity | None:
        request, problem = self.state.to_repair, self.task.problem
        return activities.repairing(request.python, problem, request.log) if request and problem else None

    def leave(self) -> None:
        self.task.reset()
        self.picker.task.reset()

    def previous(self) -> str | None:
        if self.task.job and self._planned:
            return None
        return "window" if self._journal else self._origin

    def can_advance(self) -> bool:
        if self._asks_for_python:
            return self.picker.is_ready
        plan = self._planned.plan if self._planned and self.task.job is None else None
        return plan is not None and bool(self._accepted(plan).changes or not plan.changes)

    def advance(self) -> bool:
        if self._asks_for_python and self.state.to_repair:
            self.state.to_repair = replace(self.state.to_repair, python=self.picker.chosen)
            super().again()
            return True
        assert self._planned
        plan = self._planned.plan
        if self._journal and plan.python and self._script:
            self.state.to_run = ToRun(Path(plan.python.executable), self._script)
            self.jump.emit("run_page")
        elif self._journal:
            self.jump.emit("owned")
        elif plan.changes:
            self.again()
        elif plan.project:
            self.jump.emit("project")  # which has the new environment's plan
        elif self._twin:
            self._open_twin()
        elif self._has_what_was_asked:
            self.jump.emit("owned")
        else:
            self.state.added = tuple(self.state.to_repair.added if self.state.to_repair else ())
            self.state.snapshot, self.state.selection = plan.snapshot, suggested_selection(plan.snapshot, plan.findings)
            self.jump.emit("plan")
        return True

    def _undo(self, force: bool = False) -> None:
        journal = self._journal
        assert journal

        self._is_undoing = True
        self._progress.restart()
        self.task.start(lambda job: repair_steps.take_back(journal, force))
        self.redraw()

    def next_label(self) -> str:
        if self._asks_for_python:
            return "repair.this_python"
        if self._journal and self._script:
            return "repair.run_script"
        if self._journal or self._has_what_was_asked:
            return "window.step_owned"
        if self._planned is None or self._planned.plan.changes:
            return "adding.accept" if self._is_adding else "repair.accept"
        return "twin.build" if self._twin else "repair.new_environment"

    @property
    def _has_what_was_asked(self) -> bool:
        plan = self._planned and self._planned.plan
        return bool(plan and self._is_adding and not (plan.changes or plan.obstacle))

    def _ways_on(self, problem: Problem) -> Iterable[QWidget]:
        if problem.code == "repair-outdated":
            return ways_on(problem, self.words, self, self._plan_afresh)
        again = self._undo if self._is_undoing and self._journal else self.again
        return [*ways_on(problem, self.words, self, again), *mirrors_button(problem, self.state, self._plan_afresh)]

    def _plan_afresh(self) -> None:
        assert self.state.to_repair
        self.state.to_repair = replace(self.state.to_repair, sources=self.state.sources)
        super().again()

    def content(self) -> Iterator[QWidget]:
        tr, planned, result = self.words, self._planned, self.task.result
        if self._asks_for_python:
            yield card(label(tr("repair.which_to_repair"), "heading"), self.picker.view(self.picker.search))
            return
        if self.task.job and self._is_undoing and self._journal:  # it is short, and cannot be stopped
            yield card(label(tr("repair.undoing"), "heading"), busy_bar())
            return
        if self.task.job:
            yield from self._progress.cards(self.task.job)
            return
        if isinstance(problem := self.task.problem, ChangedSince) and self._journal:
            yield changed_since_card(problem, [self._journal.changes], partial(self._undo, True), tr)
        elif problem:
            yield with_blue(problem_card(problem, tr, *self._ways_on(problem)), "without-proxy", "mirrors")
            yield from (card(finding_view(finding, tr)) for finding in causes_of(problem))
        if planned and self._journal:
            yield from self._outcome(self._accepted(planned.plan), result if isinstance(result, Outcome) else None)
        elif planned:
            yield from self._changes(planned)
        elif not problem:
            yield status_card("idle", tr("problem.cancelled"), row(button(tr("window.retry"), self.again, "again")))

    def _changes(self, planned: Planned) -> Iterator[QWidget]:
        tr, plan = self.words, planned.plan
        consent = partial(tick_box, tr("repair.may_edit"), "may-edit", self._may_edit, self._allow_edits)
        yield from repair_views.planned_cards(plan, planned.to_download, consent, tr)
        yield from self._for_its_twin(plan)
        for finding in (finding for finding in plan.to_cure if finding.severity != "info"):
            # Advice on doing it by hand would only confuse.
            if finding.is_repairable and plan.changes and not plan.obstacle:
                yield status_card(finding.severity, tr(finding.title), sentence(tr(finding.explanation)))
            else:
                yield card(finding_view(finding, tr, again=super().again, set_up=self.set_up))

    def _outcome(self, plan: RepairPlan, outcome: Outcome | None) -> Iterator[QWidget]:
        tr = self.words
        actions = row(button(tr("machine.again"), self.again, "check"), button(tr("repair.undo"), self._undo, "undo"))
        yield repair_views.made_card("adding.made" if self._is_adding else "repair.made", plan, actions, tr)
        if outcome is None:
            return
        yield from self._for_its_twin(plan)
        recheck, proof = outcome.recheck, outcome.proof
        left = repair_views.faults_left(recheck, proof)
        is_about_the_rest = self._is_one_thing and not (recheck.log and recheck.log.uncured)
        if is_about_the_rest and proof and not proof.result.passed and proof.findings:  # the code would meet it next
            yield label(
                tr("repair.cured_but" if recheck.log and recheck.log.is_cured else "repair.another_fault"), "heading"
            )
            yield from self.leading_cards_of(proof.findings[:1])
            left = [one for one in left if one.rule != proof.findings[0].rule]
        else:
            yield from repair_views.checked_cards(recheck, proof, left, tr)
        if left:
            yield label(tr("repair.noticed" if is_about_the_rest else "repair.remaining"), "heading")
            yield from self.cards_of(left)

    def _for_its_twin(self, plan: RepairPlan) -> Iterator[QWidget]:
        tr = self.words
        cures = (cure for finding in plan.to_cure for cure in finding.cures_of(Require)[:1])
        added = [cure.requirement for cure in cures if cure.adds and not is_framework(cure.requirement)]
        if self._is_one_thing and plan.python and added and (other := twin_of(plan.python.prefix)):
            same = button(
                tr("twin.same_there", name=other.name), partial(self._add, other.python, added), "same-in-twin"
            )
            apart = sentence(tr("twin.is_apart", original=plan.python.name, name=other.name))
            yield card(marked("warning", apart, row(same)))

    def _add(self, python: Path, packages: Sequence[str]) -> None:
        self.state.to_repair = RepairRequest(python, self.state.sources, added=packages)
        self.jump.emit("repair")
