"""Step 9: the ways into the environment."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QLineEdit, QRadioButton, QWidget

from assistant.apply.activated_terminal import open_terminal
from assistant.apply.receipts import LastRun, Receipt
from assistant.project.files import is_source
from assistant.report import activities, wording
from assistant.run.proving import findings_of
from assistant.system.command_text import command_line
from assistant.ui.cards import card, problem_card, status_card
from assistant.ui.editor_view import EditorView
from assistant.ui.findings import names_card
from assistant.ui.pages.training import verdict_cards
from assistant.ui.pages.with_findings import PageWithFindings
from assistant.ui.state import State
from assistant.ui.widgets import Column, button, label, row, sentence
from assistant.workflow import last_runs
from assistant.workflow.run_choices import receipt_of

_TOOLS = ("pycharm", "vs_code", "others")


class DonePage(PageWithFindings):
    name = "done"
    next_text = "done.close"
    back_to = "run_page"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.editor, self._tool = EditorView(self), _TOOLS[0]
        self._python = Path()
        self._last_run: LastRun | None = None
        self._receipt: Receipt | None = None  # None: the environment is the user's own

    def enter(self) -> None:
        python, code = self.state.to_run
        self.problem, self.back_to = None, self.state.came_from
        if self.back_to == "run_page" and python:
            self._python, self._receipt = python, receipt_of(python)
        else:
            assert self.state.receipt
            self._python, self._receipt, code = self.state.receipt.python, self.state.receipt, None
        known = self._receipt.project_folder if self._receipt else None
        self.editor.begin(code.parent if code and is_source(code.name) else code or known, self._python)
        self._last_run = last_runs.of(self._python, self.editor.project) if self.editor.project else None
        self._tool = self.editor.likeliest()

    def activity(self) -> activities.Activity | None:
        return None if self._receipt and self.state.proof else activities.using(self._python)

    def content(self) -> Iterator[QWidget]:
        tr, receipt, proof = self.words, self._receipt, self.state.proof
        if receipt is None:
            yield card(row(*map(self._tab, _TOOLS[:-1])), *self._way_in({}))
            return
        if not (proof.result.passed if proof else receipt.test_passed):
            yield status_card("warning", tr("done.not_proved"))
        if proof and any(one.result.passed for one in proof.each):
            yield from verdict_cards(proof, tr)
        if self.problem:
            yield problem_card(self.problem, tr)
        ways = wording.shortcut_lines(receipt, tr)
        opens = tr("project.open_terminal" if receipt.plan.code_folder else "done.open_terminal")
        terminal = button(opens, partial(self.attempt, partial(open_terminal, receipt, tr.language)), "terminal")
        about = [sentence(ways.pop("shortcut"))] if "shortcut" in ways else []
        yield card(row(Column(label(tr("done.terminal"), "heading"), *about), terminal, grow=0, top=True))
        yield card(row(*map(self._tab, _TOOLS)), *self._way_in(ways))
        yield label(tr("done.pip"), "muted")
        if proof and proof.result.passed:
            yield from self.cards_of(findings_of(proof.each))
        if proof and (unresolved := proof.each[0].verified.unresolved):
            yield names_card(unresolved, tr, proof.each[0].verified.has_code)

    def _tab(self, tool: str) -> QWidget:
        def choose() -> None:
            self._tool = tool
            self.redraw()

        radio = QRadioButton(self.words(f"editor.{tool}"))
        radio.setObjectName(tool)
        radio.setChecked(tool == self._tool)
        radio.clicked.connect(choose)
        return radio

    def _way_in(self, ways: dict[str, str]) -> Iterator[QWidget]:
        if self._tool == "vs_code":
            yield from self.editor.offer()
        elif self._tool == "pycharm" and self.editor.project:
            yield sentence(self.words("done.open_this", folder=self.editor.project))
        if self._tool != "others" and self._last_run:
            command = command_line(self._last_run.words)
            yield sentence(self.words("done.run_this", command=command, folder=self._last_run.folder))
        yield from (label(self.words("done.interpreter_hint")), self._path())
        if self._tool == "others":
            yield from (label(self.words("done.spyder"), "muted"), *map(sentence, ways.values()))
        else:
            yield from self.editor.steps(self._tool)

    def _path(self) -> QWidget:
        path = QLineEdit(str(self._python))
        path.setReadOnly(True)
        path.setAccessibleName(self.words("done.interpreter"))

        def copy_path() -> None:
            QApplication.clipboard().setText(path.text())
            copy.setText(self.words("done.copied"))

        copy = button(self.words("done.copy"), copy_path, "copy", is_main=True)
        return row(path, copy, grow=0)
