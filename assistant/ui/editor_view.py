"""The way into PyCharm and VS Code: their menus in pictures, and the offer to write VS Code's setting."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from assistant.apply.in_place.transaction import ChangedSince
from assistant.core.base import LANGUAGE_NAMES, LANGUAGES, Language, Problem
from assistant.core.jobs import Job
from assistant.knowledge.translation import Translator
from assistant.report import guides
from assistant.ui.cards import marked, problem_card
from assistant.ui.changes_view import changed_since_card
from assistant.ui.diff_view import DiffView, signed_lines
from assistant.ui.guide_view import Sketch
from assistant.ui.pages.base import Page
from assistant.ui.tasks import Task
from assistant.ui.widgets import Column, busy_bar, button, drop_down, label, row
from assistant.workflow import editor_settings, undo
from assistant.workflow.editor_settings import EditorSetting


class EditorView:
    def __init__(self, page: Page) -> None:
        self._page = page
        self.task: Task[EditorSetting] = Task(page.state.dispatcher, page.redraw)
        self._menus: Language | None = None  # that of the editor's menus, once the user has said that it differs
        self.project: Path | None = None
        self._python = Path()
        self._setting: EditorSetting | None = None  # before the last action

    def begin(self, project: Path | None, python: Path) -> None:
        self.project, self._python = project if project and os.path.isdir(project) else None, python
        self.task.reset()
        if self.project:
            self.task.start(partial(self._look_after, lambda job: None, self.project, python))

    def likeliest(self) -> str:
        """The editor that has left its folder in the project."""
        project = self.project
        is_vs_code = project and os.path.isdir(project / ".vscode") and not os.path.isdir(project / ".idea")
        return "vs_code" if is_vs_code else "pycharm"

    @staticmethod
    def _look_after(action: Callable[[Job], object], project: Path, python: Path, job: Job) -> EditorSetting:
        action(job)
        return editor_settings.look_at(project, python)

    def _do(self, action: Callable[[Job], object]) -> None:
        assert self.project
        self._setting = self.task.result or self._setting
        self.task.start(partial(self._look_after, action, self.project, self._python))
        self._page.redraw()

    def steps(self, editor: str) -> Iterator[QWidget]:
        tr = self._page.words
        menus = self._menus or tr.language

        def choose(index: int) -> None:
            self._menus = LANGUAGES[index]
            self._page.redraw()

        box = drop_down([LANGUAGE_NAMES[one] for one in LANGUAGES], LANGUAGES.index(menus), tr("editor.menus"), "menus")
        box.setMinimumWidth(110)
        box.currentIndexChanged.connect(choose)
        yield row(label(tr("editor.menus"), "muted", wrap=False), box)
        for number, step in enumerate(guides.steps_of(editor, tr, Translator(menus)), 1):
            path = label(" › ".join([*step.rows, step.target]), "strong")
            yield row(Column(label(f"{number}.  {step.text}"), path), Sketch(step), grow=0, top=True)
        yield label(tr("editor.check"), "muted")

    def offer(self) -> Iterator[QWidget]:
        tr, setting = self._page.words, self.task.result
        if self.task.job:
            yield busy_bar()
        elif problem := self.task.problem:
            yield self._problem(problem)
        elif setting and setting.changes:
            write = partial(self._do, partial(editor_settings.write, setting, self._python))
            yield from (label(tr("editor.offer")), DiffView(signed_lines(setting.changes, tr), tr))
            yield row(button(tr("editor.write"), write, "write-setting", is_main=True))
        elif setting:
            back = [button(tr("editor.undo"), partial(self._undo, setting), "undo-setting")] if setting.journal else []
            yield row(marked("good", label(tr("editor.written"))), *back, grow=0, top=True)

    def _undo(self, setting: EditorSetting, force: bool = False) -> None:
        journal = setting.journal
        assert journal
        self._do(lambda job: undo.undo(journal.id, force))

    def _problem(self, problem: Problem) -> QWidget:
        tr, setting = self._page.words, self._setting
        if isinstance(problem, ChangedSince) and setting and setting.journal:
            return changed_since_card(problem, [setting.journal.changes], partial(self._undo, setting, True), tr)
        return problem_card(problem, tr, button(tr("machine.again"), partial(self._do, lambda job: None), "again"))
