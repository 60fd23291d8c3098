"""The cards of "My environments" that lead into an environment: to run code, to add a package, or to repair it."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from assistant.apply.receipts import Receipt
from assistant.diagnose.finding import Finding
from assistant.repair.repair_plan import RepairRequest
from assistant.report import wording
from assistant.system.command_text import command_line
from assistant.ui.cards import card, marked, problem_card
from assistant.ui.findings import fix_label
from assistant.ui.package_field import PackageField
from assistant.ui.pages.base import Page
from assistant.ui.state import ToRun
from assistant.ui.tasks import Task
from assistant.ui.widgets import Column, RawText, busy_bar, button, label, row, sentence
from assistant.workflow.users_environments import UsersEnvironment, users_environments

Ways = Mapping[str, tuple[str, Callable[[], object]]]  # by the button's name: its text and what it does
AT_ONCE = 8  # of the user's own. Laying out many more would stall the window


def buttons(ways: Ways) -> QWidget:
    return row(*(button(text, action, name) for name, (text, action) in ways.items()))


class EnvironmentCards:
    def __init__(self, page: Page) -> None:
        self._page, self._state, self._field = page, page.state, PackageField(page)
        self.task: Task[list[UsersEnvironment]] = Task(page.state.dispatcher, page.redraw)
        self._adding_to: Path | None = None
        self._shown = AT_ONCE

    def look(self) -> None:
        self._adding_to, self._shown = None, AT_ONCE
        self.task.start(users_environments)

    def open_field(self, python: Path) -> None:
        self._adding_to = None if self._adding_to == python else python
        self._field.reset()
        self._page.first_focus = "package"
        self._page.setFocus()
        self._page.redraw()

    def field_for(self, python: Path, cpu: bool = False) -> Iterator[QWidget]:
        def add(asked: tuple[str, ...]) -> None:
            self._repair(RepairRequest(python, self._state.sources, cpu=cpu, added=asked))

        if self._adding_to == python:
            yield self._field.view(add)

    def _repair(self, request: RepairRequest) -> None:
        self._state.to_repair = request
        self._page.jump.emit("repair")

    def _fix(self, fault: Finding) -> None:
        self._repair(RepairRequest(None, self._state.sources).for_finding(fault))

    def _run(self, python: Path) -> None:
        self._state.to_run = ToRun(python, None)
        self._page.jump.emit("run_page")

    def _show_more(self) -> None:
        self._shown += AT_ONCE
        self._page.redraw()

    def purpose_of(self, receipt: Receipt) -> Iterator[QWidget]:
        tr, plan, last = self._page.words, receipt.plan, receipt.last_run
        if plan.like:
            yield sentence(tr("twin.of", name=plan.like))
        if folder := receipt.project_folder:
            yield sentence(tr("owned.project", folder=folder))
        if last:
            yield RawText(tr("owned.last_command", command=command_line(last.words)), "")

    def of_the_user(self) -> Iterator[QWidget]:
        tr, found = self._page.words, self.task.result or []
        if self.task.job:
            yield Column(label(tr("owned.finding_yours"), "muted"), busy_bar())
        if self.task.problem:
            yield problem_card(self.task.problem, tr)
        if found:
            yield label(tr("owned.yours"), "heading")
            yield from map(self._users, found[: self._shown])
        if found[self._shown :]:
            yield row(button(tr("owned.more", count=len(found) - self._shown), self._show_more, "more"))

    def _users(self, own: UsersEnvironment) -> QWidget:
        tr, (python, fault, twin), path = self._page.words, own, Path(own.python.executable)
        title, contents = label(wording.python_title(python, tr), "strong"), label(wording.python_contents(python, tr))
        ways: Ways = {
            "run-own": (tr("owned.run"), partial(self._run, path)),
            "add-to-own": (tr("adding.open"), partial(self.open_field, path)),
        }
        cure = [sentence(tr(fault.title))] if fault else []
        cure += [sentence(tr("twin.exists", name=twin.name))] if twin else []
        cure += [row(button(fix_label(fault, tr), partial(self._fix, fault), "fix", not twin))] if fault else []
        about = (title, contents, RawText(python.prefix), *cure, buttons(ways), *self.field_for(path))
        return card(marked("info" if twin else "error", *about)) if fault else card(*about)
