"""Step 3: a framework, and the one set-up that is recommended for it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QComboBox, QFrame, QRadioButton, QVBoxLayout, QWidget

from assistant.core.base import major_minor, numbers
from assistant.knowledge import resources
from assistant.knowledge.translation import Translator
from assistant.machine.snapshot import Snapshot
from assistant.project.asked_packages import name_of
from assistant.report import wording
from assistant.solve.compatibility import driver_os
from assistant.solve.project_plan import ProjectOptions, ProjectPlan
from assistant.solve.selection import Selection
from assistant.ui.blue_button import keep_first_blue
from assistant.ui.cards import card, problem_card, status_card
from assistant.ui.findings import plan_card
from assistant.ui.package_field import PackageField
from assistant.ui.pages.base import Page
from assistant.ui.plan_extras import consent_cards, failure_ways
from assistant.ui.state import State
from assistant.ui.tasks import Task
from assistant.ui.ways_view import refusal_view
from assistant.ui.widgets import Column, Fold, busy_bar, button, grid, label, row, sentence
from assistant.workflow.added_packages import plan_framework_with
from assistant.workflow.examine import suggested_selection
from assistant.workflow.plan import plan_framework


def _combo(
    name: str, tr: Translator, choices: Sequence[tuple[str, Any]], current: Any, chosen: Callable[[Any], None]
) -> QComboBox:
    box = QComboBox()
    box.setObjectName(name)
    box.setAccessibleName(tr(f"plan.{name}"))
    box.addItems([text for text, _ in choices])
    box.setCurrentIndex([value for _, value in choices].index(current))
    box.currentIndexChanged.connect(lambda index: chosen(choices[index][1]))
    return box


class _Tile(QFrame):
    """A radio button that takes a click anywhere on its card."""

    def __init__(self, radio: QRadioButton, hint: str) -> None:
        super().__init__()
        self._radio = radio
        self.setObjectName("card")
        self.setProperty("chosen", radio.isChecked())
        note = label(hint, "muted")
        note.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 10, 2, 10)
        layout.setSpacing(2)
        layout.addWidget(radio)
        layout.addWidget(note)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._radio.click()


class ChoosePage(Page):
    name = "plan"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.selection = self._advised = Selection(resources.catalogue().frameworks[0].name)
        self._outcome = Column()
        self._options_open = False
        self.added: tuple[str, ...] = ()
        self._field, self._options_given = PackageField(self), ProjectOptions(())
        self.with_packages: Task[ProjectPlan] = Task(state.dispatcher, self._show_decision)

    @property
    def _snapshot(self) -> Snapshot:
        assert self.state.snapshot
        return self.state.snapshot

    def enter(self) -> None:
        self.state.continuing = None
        viewing = self.state.viewing
        usual = Selection(suggested_selection(self._snapshot, ()).framework)
        self.selection = self._advised = self.state.selection or (viewing.opened.selection if viewing else usual)
        self.state.selection = None
        self.back_to = self.state.came_from if self.state.came_from in ("explain", "verify", "test") else "machine"
        self.added, self.state.added, self._options_given = self.state.added, (), ProjectOptions(())
        self._field.reset()
        self._look_up()

    def _look_up(self, options: ProjectOptions | None = None) -> None:
        """A framework alone is planned at once. Further packages need the index."""
        self._options_given = replace(
            options or self._options_given, sources=self.state.sources, selection=self.selection
        )
        self.with_packages.reset()
        if self.added:
            self.state.plan = None
            self.with_packages.start(partial(plan_framework_with, self.added, self._snapshot, self._options_given))

    def _choose_again(self, options: ProjectOptions | None = None) -> None:
        self._look_up(options)
        self.redraw()

    def _add(self, asked: tuple[str, ...]) -> None:
        names = set(map(name_of, asked))
        self.added = (*(one for one in self.added if name_of(one) not in names), *asked)
        self._choose_again()

    def _drop(self, package: str) -> None:
        self.added = tuple(one for one in self.added if one != package)
        self._choose_again()

    def leave(self) -> None:
        if self.with_packages.job:
            self.with_packages.reset()

    def revisit(self) -> None:
        if self.with_packages.result is None:
            self._look_up()

    def can_advance(self) -> bool:
        return self.state.plan is not None or self.state.viewing is not None

    def next_label(self) -> str:
        return "other_computer.own" if self.state.viewing else super().next_label()

    def advance(self) -> bool:
        if self._field.text.strip():  # typed, and not yet added: it must not be lost unseen
            self._field.submit(self._add)
            return True
        if self.state.viewing is None:
            return False
        self.state.view(None)
        self.jump.emit("machine")
        return True

    def content(self) -> Iterator[QWidget]:
        tr = self.words
        frameworks = []
        for framework in resources.catalogue().frameworks:
            radio = QRadioButton(framework.title)
            radio.setObjectName(framework.name)
            radio.setChecked(framework.name == self.selection.framework)
            radio.clicked.connect(partial(self._switch, framework.name))
            frameworks.append(_Tile(radio, f"import {framework.module}"))
        yield grid(frameworks, columns=4)
        if not self.state.viewing:
            by_code = button(tr("plan.read_code"), partial(self.jump.emit, "project"), "project")
            yield row(label(tr("plan.not_sure"), "muted"), by_code, grow=0)
        self._outcome = Column(self._decision())
        yield self._outcome
        if not self.state.viewing:
            chosen = [self._field.chosen_view(self.added, self._drop)] if self.added else []
            yield card(row(label(tr("adding.label"), wrap=False), self._field.view(self._add), grow=1), *chosen)
        fold = Fold(tr("plan.options"), card(self._options()), self._options_open, "options")
        fold.toggle.toggled.connect(lambda opened: setattr(self, "_options_open", opened))
        yield fold

    def _switch(self, framework: str) -> None:
        self.selection = Selection(
            framework
        )  # the CPU, if it was taken for one framework, may not be needed for another
        self._choose_again()

    def _use_cpu(self) -> None:
        self.selection = msgspec.structs.replace(self.selection, cpu=True, gpu_index=None)
        self._choose_again()

    def _use_directml(self, is_wanted: bool) -> None:
        self.selection = Selection(self.selection.framework, gpu_index=self.selection.gpu_index, directml=is_wanted)
        self._choose_again()

    def _pick_version(self, version: str | None) -> None:
        """With none, the limit that a log has set holds again."""
        is_limited = version is None and self._advised.or_older and self._advised.framework == self.selection.framework
        self._adjust(version=self._advised.version if is_limited else version, or_older=is_limited, directml=False)

    def _adjust(self, **changes: Any) -> None:
        self.selection = msgspec.structs.replace(self.selection, **changes)
        self._look_up()
        self._show_decision()

    def _show_decision(self) -> None:
        decision = [self._decision()]
        self.has_blue_button = keep_first_blue(decision)
        self._outcome.replace(decision)
        self.changed.emit()

    def _options(self) -> QWidget:
        tr, selection = self.words, self.selection
        stacks = resources.stacks(selection.framework, self._snapshot.system.os)
        # A log from Linux may ask for a version that is not known here.
        selected = major_minor(selection.version) if selection.version and not selection.or_older else None
        known = {major_minor(stack.version) for stack in stacks}
        numbered = sorted(known | ({selected} if selected else set()), key=numbers, reverse=True)
        versions = [(tr("plan.automatic"), None), *((version, version) for version in numbered)]
        cards = [(f"{index}: {gpu.name}", (False, index)) for index, gpu in enumerate(self._snapshot.gpus)]
        devices = [(tr("plan.automatic"), (False, None)), *cards, (tr("plan.cpu"), (True, None))]
        on_now = (selection.cpu, selection.gpu_index)
        return row(
            label(tr("plan.version"), wrap=False),
            _combo("version", tr, versions, selected, self._pick_version),
            label(tr("plan.device"), wrap=False),
            _combo("device", tr, devices, on_now, lambda on: self._adjust(cpu=on[0], gpu_index=on[1])),
        )

    def _decision(self) -> QWidget:
        tr, decision = self.words, plan_framework(self._snapshot, self.selection)
        if self.added and decision.plan:
            return self._with_packages()
        plan = self.state.plan = decision.plan
        if plan is None:
            cpu_works = plan_framework(self._snapshot, msgspec.structs.replace(self.selection, cpu=True)).plan
            use_cpu = self._use_cpu if cpu_works else None
            return refusal_view(decision.reasons, decision.ways, tr, use_cpu, partial(self._use_directml, True))
        reasons: list[QWidget] = [label(f"•  {tr(reason)}") for reason in decision.reasons]
        if self.selection.directml:
            reasons.append(row(button(tr("plan.leave_directml"), partial(self._use_directml, False), "other-ways")))
        origin = tr(
            "plan.recommended"
            if self.selection in (self._advised, Selection(self.selection.framework))
            else "plan.chosen"
        )
        parts = label(wording.SEPARATOR.join([origin, wording.plan_parts(plan)]), "muted")
        return plan_card(plan, driver_os(self._snapshot), tr, parts, *reasons)

    def _with_packages(self) -> QWidget:
        tr, task = self.words, self.with_packages
        self.state.plan = task.result.decision.plan if task.result else None
        if task.problem:
            return problem_card(task.problem, tr, *failure_ways(task.problem, self.state, self._choose_again))
        if (planned := task.result) is None:
            return card(label(tr("project.resolving"), "heading"), busy_bar())
        told = (*planned.withheld, *planned.warnings)
        reasons = [sentence(f"•  {tr(one)}") for one in planned.decision.reasons if one not in told]
        if (plan := planned.decision.plan) is None:
            return status_card("error", tr("plan.none"), *reasons)
        outcome = plan_card(plan, planned.driver_os, tr, label(wording.plan_parts(plan), "muted"), *reasons)
        return Column(outcome, *consent_cards(planned, self._options_given, self._choose_again, tr), spacing=10)
