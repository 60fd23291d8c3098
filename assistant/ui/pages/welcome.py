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
from assistant.ui.state import State
from assistant.ui.tasks import Task
from assistant.ui.widgets import Column, button, label, row

if TYPE_CHECKING:
    from assistant.apply.receipts import Receipt
    from assistant.core.jobs import Job
    from assistant.workflow.overview import Overview

_PROMISES = {"promise_look": "system", "promise_install": "framework", "promise_prove": "cudnn"}  # with their icons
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
        buttons = row(*code_buttons(tr, self, self._open, is_main=True))
        about = Column(_words(tr("window.run_offer"), "offer"), _words(tr("window.run_offer_text")), buttons, spacing=8)
        offer = card(row(Icon("code"), about, grow=1, top=True))
        offer.setProperty("chosen", True)
        yield offer
        promises = (row(Icon(icon), self._titled(key, "strong"), grow=1, top=True) for key, icon in _PROMISES.items())
        yield card(_words(tr("window.no_code"), "heading"), *promises)
        explain = button(tr("window.step_explain"), partial(self.jump.emit, "explain"), "explain")
        yield card(row(Icon("message"), self._titled("explain_offer", "heading"), explain, grow=1))
        ways = {"owned": tr("window.step_owned"), "other_computer": tr("window.other_computer")}
        yield row(*(button(text, partial(self.jump.emit, key), key) for key, text in ways.items()))

    def _titled(self, key: str, role: str) -> QWidget:
        title, note = self.words(f"window.{key}"), self.words(f"window.{key}_text")
        return Column(_words(title, role), _words(note, "muted"), spacing=1)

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
        if any(self._unfinished()):
            self.redraw()

    def _unfinished(self) -> Iterator[QWidget]:
        tr, owned = self.words, self.task.result
        for receipt in (receipt for receipt in (owned.receipts if owned else ()) if receipt.state != "ready"):
            notice = marked("warning", label(tr("window.unfinished", name=receipt.name), "heading"))
            yield card(row(notice, button(tr("window.continue"), partial(self._continue, receipt), "continue"), grow=0))
        if owned and any(journal.state != "done" for journal in owned.repairs):
            look = button(tr("window.step_owned"), partial(self.jump.emit, "owned"), "interrupted")
            yield card(row(marked("warning", label(tr("repair.interrupted"))), look, grow=0))

    def _continue(self, receipt: Receipt) -> None:
        self.state.take_up(receipt)
        self.jump.emit("review")
