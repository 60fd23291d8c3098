"""Step 1: the ways to start. It also offers to finish what was cut short."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QTimer
from PySide6.QtWidgets import QWidget

from assistant.ui.cards import card, marked
from assistant.ui.code_choice import code_buttons
from assistant.ui.icons import Icon
from assistant.ui.pages.base import Page, local_file
from assistant.ui.state import State, ToRun
from assistant.ui.tasks import Task
from assistant.ui.widgets import Column, button, label, row

if TYPE_CHECKING:
    from assistant.apply.receipts import Receipt
    from assistant.core.jobs import Job
    from assistant.workflow.overview import Overview

LONGEST_NAME = 16  # characters of a folder's name on a button
_words = partial(label, can_copy=False)


def _look(job: Job) -> Overview:
    from assistant.workflow.overview import load_overview  # here, off the window's thread

    return load_overview()


class WelcomePage(Page):
    name = "window"
    next_text = "window.start"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.task: Task[Overview] = Task(state.dispatcher, self._looked)

    def enter(self) -> None:
        self.state.view(None)
        self.task.reset()
        QTimer.singleShot(150, self, lambda: self.task.start(_look))  # once the window has been drawn

    revisit = enter

    def content(self) -> Iterator[QWidget]:
        tr = self.words
        yield from self._unfinished()
        buttons = row(*code_buttons(tr, self, self._open, is_main=True), *self._latest_run())
        about = Column(_words(tr("window.run_offer"), "offer"), _words(tr("window.run_offer_text")), buttons, spacing=8)
        offer = card(row(Icon("code"), about, grow=1, top=True))
        offer.setProperty("chosen", True)
        yield offer
        for icon, key, page in (("cuda", "own_offer", "owned"), ("message", "explain_offer", "explain")):
            yield self._way(icon, key, button(tr(f"window.step_{page}"), partial(self.jump.emit, page), page))
        yield self._way("framework", "no_code")
        yield row(button(tr("window.other_computer"), partial(self.jump.emit, "other_computer"), "other_computer"))

    def _way(self, icon: str, key: str, *go: QWidget) -> QWidget:
        title, note = self.words(f"window.{key}"), self.words(f"window.{key}_text")
        return card(row(Icon(icon), Column(_words(title, "heading"), _words(note, "muted"), spacing=1), *go, grow=1))

    def _latest_run(self) -> Iterator[QWidget]:
        """Beside the other buttons, so that nothing moves when it arrives."""
        if run := self.task.result and self.task.result.latest_run:
            code = Path(run.command.root)
            name = code.name if len(code.name) <= LONGEST_NAME else f"{code.name[: LONGEST_NAME - 1]}…"
            go_on = partial(self._run, ToRun(Path(run.python), code))
            yield button(self.words("window.run_again", name=name), go_on, "latest-run")

    def _run(self, to_run: ToRun) -> None:
        self.state.to_run = to_run
        self.jump.emit("run_page")

    def is_next_main(self) -> bool:
        return False

    def takes(self, source: QMimeData) -> bool:
        return bool(local_file(source))

    def take(self, source: QMimeData) -> None:
        self._open(Path(local_file(source) or ""))

    def _open(self, code: Path) -> None:
        self.state.code = code
        self.jump.emit("project")

    def _looked(self) -> None:
        if any(self._unfinished()) or any(self._latest_run()):
            self.redraw()

    def _unfinished(self) -> Iterator[QWidget]:
        tr, owned = self.words, self.task.result
        ran = owned and owned.latest_run and owned.latest_run.command.root
        for receipt in owned.receipts if owned else ():
            if receipt.state == "ready" or (ran and receipt.plan.code_folder == ran):  # its code runs elsewhere by now
                continue
            notice = marked("warning", label(tr("window.unfinished", name=receipt.name), "heading"))
            yield card(row(notice, button(tr("window.continue"), partial(self._continue, receipt), "continue"), grow=0))
        if owned and any(journal.state != "done" for journal in owned.repairs):
            look = button(tr("window.step_owned"), partial(self.jump.emit, "owned"), "interrupted")
            yield card(row(marked("warning", label(tr("repair.interrupted"))), look, grow=0))

    def _continue(self, receipt: Receipt) -> None:
        self.state.take_up(receipt)
        self.jump.emit("review")
