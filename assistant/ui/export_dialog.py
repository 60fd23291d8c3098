"""Shows all that the diagnostics hold, before anything is saved or copied."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import platformdirs
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QPlainTextEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from assistant.core.base import LANGUAGE_NAMES, LANGUAGES, Language, Problem
from assistant.core.jobs import Cancelled, Job
from assistant.report.activities import Activity
from assistant.ui.cards import marked, problem_card
from assistant.ui.question_picture import SCALE, picture_of
from assistant.ui.state import State
from assistant.ui.tasks import Task, as_problem
from assistant.ui.widgets import Column, busy_bar, button, label, row, sentence
from assistant.workflow import export
from assistant.workflow.examine import examine

_TITLES = {
    "chat.own.txt": "asking.entry_chat",
    "question.own.md": "asking.entry_forum",
    "summary.txt": "asking.entry_summary",
}


def _preparer(state: State, activity: Activity | None) -> Callable[[Job], export.Diagnostics]:
    tr, verified, proof, log, viewed = state.tr, state.verified, state.proof, state.user_log, state.viewing

    def whole(job: Job) -> export.Diagnostics:
        if viewed:
            return export.prepare(viewed.opened.report, tr)
        # Afresh: the first look may be outdated.
        if activity:
            return export.prepare(
                export.gather_for(activity, examine(job, [activity.python] if activity.python else None)), tr
            )
        return export.prepare(export.gather(examine(job), verified, proof, log), tr)

    def work(job: Job) -> export.Diagnostics:
        try:
            return whole(job)
        except (Cancelled, Problem):
            raise
        except Exception as error:
            return export.without_examination(activity, as_problem(error).detail, log)

    return work


class ExportDialog(QDialog):
    def __init__(self, state: State, activity: Activity | None, parent: QWidget) -> None:
        super().__init__(parent)
        self._tr = tr = state.tr
        self.task: Task[export.Diagnostics] = Task(state.dispatcher, self._ready)
        self._status = Column(label(tr("report.exporting")), busy_bar())
        self._entry, self._language = QComboBox(), QComboBox()
        self._entry.setAccessibleName(tr("report.entry"))
        self._entry.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._entry.currentIndexChanged.connect(lambda index: self._show_entry(self._entry.itemData(index)))
        self._language.setAccessibleName(tr("report.forum_language"))
        self._language.addItems([LANGUAGE_NAMES[language] for language in LANGUAGES])
        self._language.setCurrentIndex(LANGUAGES.index(tr.language))
        self._text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._text.setObjectName("preview")
        self._text.setAccessibleName(tr("report.preview"))
        self._copy, self._save = (
            button(tr("report.forum"), self._copy_question, "forum"),
            button(tr("report.save"), self._save_file, "primary"),
        )
        self._chat = (
            button(tr("asking.copy_text"), self._copy_message, "chat-text", is_main=True),
            button(tr("asking.copy_picture"), self._copy_picture, "chat-picture"),
        )
        self._picture = QScrollArea(self)
        self._picture.hide()
        self._picture.setObjectName("picture")
        self._picture.setAccessibleName(tr("report.preview"))
        close = button(tr("done.close"), self.reject, "close")
        self._enable(False)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 14, 20, 14)
        layout.addWidget(row(label(tr("report.preview"), "heading"), self._entry, grow=0))
        layout.addWidget(label(tr("report.preview_intro"), "muted"))
        layout.addWidget(self._text, 1)
        layout.addWidget(self._picture, 1)
        layout.addWidget(self._status)
        layout.addWidget(row(label(tr("asking.for_chat"), wrap=False), *self._chat, QWidget(), self._language, grow=3))
        layout.addWidget(row(self._copy, QWidget(), close, self._save, grow=1))
        self.setWindowTitle(tr("window.export"))
        self.resize(min(820, parent.width() - 20), min(600, parent.height()))
        self.finished.connect(self.task.reset)
        self.task.start(_preparer(state, activity))

    def _enable(self, enabled: bool) -> None:
        for control in (self._entry, self._copy, self._save, *self._chat):
            control.setEnabled(enabled)

    def _ready(self) -> None:
        if diagnostics := self.task.result:
            for name in diagnostics.entries:
                key = _TITLES.get(name.replace(self._tr.language, "own"))
                self._entry.addItem(f"{self._tr(key)} ({name})" if key else name, name)
            self._turn_to(f"chat.{self._chosen_language}.txt")
            self._status.replace([label(self._tr(diagnostics.replaced), "muted")])
            self._enable(True)
            self._save.setEnabled(diagnostics.is_report)
            self._chat[0].setFocus()
        elif self.task.problem:
            self._status.replace([problem_card(self.task.problem, self._tr)])

    def _show_entry(self, name: str) -> None:
        if self.task.result:
            self._text.setPlainText(self.task.result.entries[name])
        self._picture.hide()
        self._text.show()

    def _turn_to(self, name: str) -> None:
        self._entry.setCurrentIndex(self._entry.findData(name))
        self._show_entry(name)  # also where it was chosen already, and the picture is in front of it

    @property
    def _chosen_language(self) -> Language:
        return LANGUAGES[self._language.currentIndex()]

    def _message(self) -> str:
        assert self.task.result
        self._turn_to(f"chat.{self._chosen_language}.txt")
        return self.task.result.message(self._chosen_language)

    def _copy_message(self) -> None:
        QApplication.clipboard().setText(self._message())
        self._status.replace([marked("good", label(self._tr("asking.text_copied")))])

    def _copy_picture(self) -> None:
        picture = picture_of(self._message(), self.font())
        QApplication.clipboard().setImage(picture)
        shown = QPixmap.fromImage(picture)
        shown.setDevicePixelRatio(SCALE)
        self._picture.setWidget(QLabel(pixmap=shown))
        self._text.hide()
        self._picture.show()
        self._status.replace([marked("good", label(self._tr("asking.picture_copied")))])

    def _copy_question(self) -> None:
        assert self.task.result
        self._turn_to(f"question.{self._chosen_language}.md")
        QApplication.clipboard().setText(self.task.result.question(self._chosen_language))
        self._status.replace([marked("good", label(self._tr("report.copied")))])

    def _save_file(self) -> None:
        assert self.task.result
        suggested = platformdirs.user_desktop_path() / f"gpu-diagnostics-{datetime.now():%Y%m%d-%H%M}.zip"
        if chosen := QFileDialog.getSaveFileName(self, self._tr("window.export"), str(suggested), "Zip (*.zip)")[0]:
            try:
                export.save(Path(chosen), self.task.result)
                self._status.replace([marked("good", sentence(self._tr("report.written", path=Path(chosen))))])
            except Problem as problem:
                self._status.replace([problem_card(problem, self._tr)])
