"""Paste, open or drop an error, and see its cause beside it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QHBoxLayout, QWidget

from assistant.core.base import BadInput, say
from assistant.core.jobs import Job
from assistant.diagnose.chain import chain_of
from assistant.diagnose.logs.cases import Case, explain, open_case
from assistant.diagnose.logs.explanation import Explanation
from assistant.diagnose.logs.log_files import read_log
from assistant.knowledge.resources import catalogue, packages
from assistant.knowledge.rules import Answer, Require
from assistant.machine.snapshot import Snapshot
from assistant.project.asked_packages import is_framework, name_of
from assistant.repair.repair_plan import RepairRequest
from assistant.solve.selection import Selection
from assistant.ui.cards import card, problem_card
from assistant.ui.chain_view import chain_line
from assistant.ui.explanation_view import Actions, explanation_cards
from assistant.ui.log_view import LogBox, LogView, is_offered
from assistant.ui.pages.base import Page, local_file
from assistant.ui.python_picker import PythonPicker
from assistant.ui.state import State
from assistant.ui.tasks import Task
from assistant.ui.widgets import Column, busy_bar, button, label, row, titled
from assistant.workflow import named_environment
from assistant.workflow.examine import examine
from assistant.workflow.explain import examine_for

CHAIN_HEIGHT = 30  # pixels
LONGEST_DRAFT = 20_000  # characters that are put back in the box if their reading fails


class _Answered(NamedTuple):
    case: Case
    explanation: Explanation
    log: str


class ExplainPage(Page):
    name = "explain"
    back_to = "window"
    takes_enter = False
    first_focus = "log-box"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.task: Task[_Answered] = Task(state.dispatcher, self._ended)
        self._hardware: Task[Snapshot] = Task(state.dispatcher, self._into_wizard)
        self._draft = ""
        self._doing = "explain.reading"
        self._shown: _Answered | None = None
        self.picker, self._asks_for_python = PythonPicker(self), False

    def enter(self) -> None:
        self.back_to = "run_page" if self.state.came_from == "run_page" else "window"
        if self._shown and self._shown.log != self.state.user_log:  # it has been cured since
            self._shown, self._draft = None, ""
        if self.back_to == "run_page" and self.state.user_log is not None:
            self.picker.reset(self.state.to_run.python)
            self._read(self.state.user_log, self.state.to_run.python)

    def leave(self) -> None:
        self._asks_for_python = False
        self.picker.reset()
        self.task.reset()
        self._hardware.reset()

    def can_advance(self) -> bool:
        return not (self.task.job or self._hardware.job) and bool(self._shown or self._draft.strip())

    def advance(self) -> bool:
        if self._shown:
            self._shown, self._draft, self.problem, self.state.user_log = None, "", None, None
            self.redraw()
        else:
            self._read(self._draft)
        return True

    def takes(self, source: QMimeData) -> bool:
        return is_offered(source)

    def take(self, source: QMimeData | None) -> None:
        """Whatever was pasted or dropped."""
        if source and (file := local_file(source)):
            self._read(Path(file))
        elif source and source.hasImage() and not source.hasText():
            self._shown, self.problem = None, BadInput(say("problem.is_picture", file=say("explain.this")))
            self.redraw()
        else:
            self._read(source.text() if source else "")

    def _open(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self, self.words("explain.open"))[0]:
            self._read(Path(chosen))

    def _read(self, source: str | Path, ran_in: Path | None = None) -> None:
        self._shown = None
        self._draft = source if isinstance(source, str) and len(source) <= LONGEST_DRAFT else ""

        def read(job: Job) -> Case:
            case = open_case(read_log(source) if isinstance(source, Path) else source)
            return replace(case, named=ran_in) if ran_in else named_environment.with_its_environment(case)

        self._start("explain.reading", read)

    def _start(self, doing: str, find_case: Callable[[Job], Case], answer: Answer | None = None) -> None:
        def work(job: Job) -> _Answered:
            case = find_case(job)
            explanation = explain(case, answer)
            return _Answered(case, explanation, "\n".join(explanation.lines))

        self._doing, self.problem, self._asks_for_python = doing, None, False
        self.task.start(work)
        self.redraw()

    def _ended(self) -> None:
        self._shown, self.problem = self.task.result or self._shown, self.task.problem
        self.state.user_log = self._shown.log if self._shown else None
        self.redraw()

    def _set_up(self, selection: Selection) -> None:
        self.state.selection, self._doing = selection, "explain.examining"
        self.state.added = self._missing_packages()
        self._hardware.start(lambda job: examine(job, ()))
        self.redraw()

    def _missing_packages(self) -> tuple[str, ...]:
        """A new environment must not lack what the error misses. A name that is only guessed may be the user's own."""
        findings = self._shown.explanation.findings[:1] if self._shown else ()
        missing = (cure.requirement for one in findings for cure in one.cures_of(Require) if cure.adds)
        return tuple(one for one in missing if packages().is_known(name_of(one)) and not is_framework(one))

    def _new_environment(self) -> None:
        framework = self._shown and self._shown.explanation.facts.framework
        if self._missing_packages():
            self._set_up(Selection(framework or catalogue().frameworks[0].name))
        else:
            self.jump.emit("project")

    def _repair(self, python: Path | None) -> None:
        if python is None:
            self._asks_for_python = True
            self.verticalScrollBar().setValue(0)
            self.picker.search()
            return
        self.state.to_repair = RepairRequest(python, self.state.sources, self.state.user_log, only_the_error=True)
        self.jump.emit("repair")

    def _into_wizard(self) -> None:
        self.state.snapshot, self.problem = self._hardware.result, self._hardware.problem
        if self.state.snapshot:
            self.jump.emit("plan")
        else:
            self.redraw()

    def next_label(self) -> str:
        return "explain.another" if self._shown else "explain.go"

    def content(self) -> Iterator[QWidget]:
        if self.task.job or self._hardware.job:
            yield Column(label(self.words(self._doing)), busy_bar())
            return
        if self.problem:
            yield problem_card(self.problem, self.words)
        if self._shown is None:
            yield from self._entry()
            return
        links = chain_of(self._shown.explanation.findings[:1])
        yield from [self._which_python()] if self._asks_for_python else []
        is_broken = any(link.state == "broken" for link in links) and not self._missing_packages()
        yield from [chain_line(links, self.words)] if is_broken else []
        yield self._result(self._shown.case, self._shown.explanation, CHAIN_HEIGHT if is_broken else 0)

    def _which_python(self) -> QWidget:
        tr, picker = self.words, self.picker
        go = button(tr("repair.this_python"), lambda: self._repair(picker.chosen), "this-python", is_main=True)
        go.setEnabled(picker.is_ready)
        new = button(tr("repair.new_environment"), self._new_environment, "new-environment")
        about = titled(tr("repair.which_python"), tr("repair.which_python_text"))
        return card(about, picker.view(picker.search), row(go, new))

    def is_next_main(self) -> bool:
        return not (self._shown and self._asks_for_python)

    def _entry(self) -> Iterator[QWidget]:
        tr, box = self.words, LogBox(self.take)
        box.setPlaceholderText(tr("explain.placeholder"))
        box.setAccessibleName(tr("explain.log"))
        box.setMinimumHeight(max(160, self.viewport().height() - (260 if self.problem else 200)))
        box.setPlainText(self._draft)

        def typed() -> None:
            self._draft = box.toPlainText()
            self.changed.emit()

        box.textChanged.connect(typed)
        yield box
        paste = button(tr("explain.paste"), lambda: self.take(QApplication.clipboard().mimeData()), "paste")
        yield row(paste, button(tr("explain.open"), self._open, "open"))

    def _result(self, case: Case, explanation: Explanation, taken: int) -> QWidget:
        tr = self.words
        python = case.interpreter if case.can_offer_python(explanation) else None
        can_examine = python or (explanation.is_open and not case.machine_note and not case.comes_from_elsewhere)
        examine_here = partial(self._start, "explain.examining", lambda job: examine_for(case, job, python))
        actions = Actions(
            self._set_up,
            lambda answer: self._start("explain.reading", lambda job: case, answer),
            self.export_wanted.emit,
            partial(self.jump.emit, "project"),
            examine_here if can_examine else None,
            python,
            partial(self._repair, case.interpreter),
            None if case.comes_from_elsewhere else examine_here,
            named_environment.name_of(case.interpreter) if case.interpreter else None,
        )
        faults = [finding for finding in explanation.findings if finding.cause != "harmless"]
        evidence = [line for finding in faults for line in finding.lines]
        evidence += [] if explanation.unexplained is None else [explanation.unexplained]
        view = LogView(explanation.lines, evidence, explanation.noise, tr)
        view.setFixedHeight(max(300, self.viewport().height() - 160 - taken))
        halves = QWidget()
        layout = QHBoxLayout(halves)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(12)
        layout.addWidget(Column(*explanation_cards(explanation, actions, tr), spacing=8), 1)
        layout.addWidget(Column(label(tr("explain.legend"), "muted"), view), 1, Qt.AlignmentFlag.AlignTop)
        return halves
