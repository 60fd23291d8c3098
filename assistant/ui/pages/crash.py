"""Shown for any error that we did not expect."""

from collections.abc import Iterator

from PySide6.QtWidgets import QWidget

from assistant.report import activities
from assistant.ui.cards import status_card
from assistant.ui.pages.base import Page
from assistant.ui.widgets import Fold, RawText, button, label, row


class CrashPage(Page):
    name = "crash"
    next_text = "crash.again"
    leads_to = "window"

    def can_leave(self) -> bool:
        return True

    def activity(self) -> activities.Activity:
        return activities.crashing(self.state.crash)

    def content(self) -> Iterator[QWidget]:
        tr, problem = self.words, self.state.crash
        export = row(button(tr("window.export"), self.export_wanted.emit, "export"))
        details = Fold(tr("window.details"), RawText(problem.detail if problem else ""))
        yield status_card("info", tr("crash.help"), label(tr("crash.help_text")), export, details)
