"""Drives the wizard as a user does, by clicking and typing."""

import os
import re
import zipfile
from pathlib import Path

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QPlainTextEdit,
    QPushButton,
    QTextEdit,
    QWidget,
)

from assistant.ui import theme
from assistant.ui.frame import USUAL, Frame
from assistant.ui.icons import Badge
from assistant.ui.log_view import LogView
from assistant.ui.question_picture import picture_of
from assistant.ui.window import ROOM_FOR_SIDEBAR, SMALLEST, Wizard


class User:
    def __init__(self, qtbot, language):
        theme.apply(QApplication.instance(), dark=os.environ.get("GPU_ASSISTANT_SCREENSHOTS", "").endswith("dark"))
        self.qtbot, self.language = qtbot, language
        self.wizard = Wizard(language)
        self.state = self.wizard.state
        self.frame = Frame()
        qtbot.addWidget(self.frame)
        self.frame.resize(USUAL)
        self.frame.show()
        self.frame.hold(self.wizard)
        self.settle()

    def close(self):
        if not self.frame.close():  # a script is still running
            self.click("leave")
        self.state.dispatcher.wait()

    def wait(self, condition, seconds=60):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=seconds * 1000)

    def visible(self, kind):
        self.wizard.page.show_content()
        QApplication.processEvents()
        self.wait(self._logs_are_filled, 5)
        return [widget for widget in self.wizard.findChildren(kind) if widget.isVisible()]

    def _logs_are_filled(self):
        """A log's view gets its text a moment after it is shown."""
        return not any(view.isVisible() and view.document().isEmpty() for view in self.wizard.findChildren(LogView))

    def find(self, name):
        def named():
            return [widget for widget in self.visible(QWidget) if widget.objectName() == name]

        self.wait(named, 5)  # some parts are added once the page has settled
        (widget,) = named()
        return widget

    def click(self, target):
        widget = self.find(target) if isinstance(target, str) else target
        assert widget.isEnabled()
        self.wait(lambda: widget.height() >= widget.sizeHint().height(), 5)  # a new page takes a moment to lay out
        spot = widget.rect().center()
        spot.setX(8)  # a radio button takes clicks only on its mark and its text
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=spot)

    def type(self, name, text):
        edit = self.find(name)
        edit.selectAll()
        edit.insert(text)

    def drop(self, file):
        data, keys = QMimeData(), Qt.KeyboardModifier.NoModifier
        data.setUrls([QUrl.fromLocalFile(str(file))])
        event = QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, keys)
        self.wizard.page.dropEvent(event)

    @property
    def blue(self):
        """The page's best next step."""
        shown = (one for one in self.visible(QPushButton) if one.window() is self.frame)
        blue = [one for one in shown if one.property("main")]
        assert len(blue) <= 1, [one.text() for one in blue]
        return next(iter(blue), None)

    def is_above_the_fold(self, target):
        widget, viewport = self.find(target) if isinstance(target, str) else target, self.wizard.page.viewport()
        return widget.mapTo(viewport, widget.rect().bottomLeft()).y() < viewport.height()

    def settle(self, seconds=120):
        """Waits until the page's work has ended."""
        page = self.wizard.page
        task = getattr(page, "task", None)
        if page.name == "plan":
            self.wait(lambda: page.with_packages.job is None, seconds)
        if page.name == "run_page":  # which may have nothing to do
            self.wait(lambda: page.control.task.job is None and page.control.picker.task.job is None, seconds)
            return
        self.wait(lambda: task is None or task.result or task.problem or self.wizard.page is not page, seconds)
        if sizes := getattr(page, "sizes", None):  # their arrival redraws the page
            self.wait(lambda: sizes.job is None and page.cards.task.job is None, seconds)

    def next(self, arriving_at, seconds=120):
        self.wait(self.wizard.next_button.isEnabled)
        self.click(self.wizard.next_button)
        self.arrive(arriving_at, seconds)

    def arrive(self, key, seconds=120):
        self.wait(lambda: self.wizard.page.name == key, seconds)
        if key != "install":
            self.settle(seconds)

    @property
    def text(self):
        words = [widget.text() for kind in (QLabel, QAbstractButton) for widget in self.visible(kind)]
        return "\n".join([*words, *(widget.toPlainText() for widget in self.visible(QTextEdit))])

    def export(self, path, monkeypatch, button=None):
        """Saves the diagnostics, and returns their files once it is sure that those are what the preview offered."""
        self.click(button or self.wizard.export_button)
        dialog = self.wizard.export_dialog
        self.wait(lambda: dialog.task.result)
        shown = dialog.task.result.entries
        assert self.find("preview").toPlainText() == shown[f"chat.{self.state.tr.language}.txt"].replace("\xa0", " ")
        self.click("forum")
        assert QApplication.clipboard().text() == shown[f"question.{self.state.tr.language}.md"]
        self.click("chat-text")
        assert QApplication.clipboard().text() == shown[f"chat.{self.state.tr.language}.txt"]
        self.click("chat-picture")
        picture = QApplication.clipboard().image()
        assert picture == picture_of(shown[f"chat.{self.state.tr.language}.txt"], dialog.font())
        assert not picture.allGray() and self.find("picture")
        self.keep(dialog, "export-picture")
        self.click("forum")
        assert not path.exists()
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *arguments: (str(path), ""))
        self.click(dialog.findChild(QAbstractButton, "primary"))
        self.keep(dialog, "export")
        self.click("close")
        with zipfile.ZipFile(path) as report:
            assert report.namelist() == list(shown)
        return shown

    def keep(self, widget, name):
        if folder := os.environ.get("GPU_ASSISTANT_SCREENSHOTS"):
            for text in (
                *self.visible(QTextEdit),
                *self.visible(QPlainTextEdit),
            ):  # no picture shows where the test ran
                while not (found := text.document().find(str(Path.home()))).isNull() and text.isReadOnly():
                    found.insertText("~")
            self.qtbot.wait(30)
            Path(folder).mkdir(parents=True, exist_ok=True)
            widget.grab().save(str(Path(folder, f"{self.language}-{name}.png")))

    def _assert_whole(self):
        page, faults = self.wizard.page, []
        if page.widget().width() > page.viewport().width():
            faults.append("the page is too wide")
        for widget in (*self.visible(QLabel), *self.visible(QAbstractButton)):
            if isinstance(widget, QLabel) and widget.wordWrap():
                words = re.findall(r"[!-~]+", widget.text().replace("-", "- ").replace("/", "/ "))
                widest = max(map(widget.fontMetrics().horizontalAdvance, words), default=0)
                is_cut = widget.height() < widget.heightForWidth(widget.width()) or widget.width() < widest
            else:
                is_cut = widget.width() < widget.sizeHint().width() or widget.height() < widget.sizeHint().height()
            faults += [widget.text()] if is_cut and widget.text() else []
        assert faults == [], (self.frame.size(), faults)

    def _assert_named(self):
        named = (*self.visible(Badge), *self.wizard.page.controls())
        assert [
            one for one in named if not (one.accessibleName() or (isinstance(one, QAbstractButton) and one.text()))
        ] == []

    def look(self, name):
        """Checks what every page must satisfy, and keeps screenshots if GPU_ASSISTANT_SCREENSHOTS names a folder."""
        page = self.wizard.page
        for size, suffix in ((SMALLEST, "-small"), (ROOM_FOR_SIDEBAR, None), (USUAL, "")):
            self.frame.resize(size)
            self.qtbot.wait(30)
            self.qtbot.waitUntil(self._assert_whole, timeout=10_000)  # nested layouts take several rounds
            if suffix is not None:
                self.keep(self.wizard, name + suffix)
        assert self.wizard.export_button.isVisible()
        assert self.wizard.home_button.isVisible() == (page.name != "window")
        self.wait(lambda: (blue := self.blue) in (None, self.wizard.next_button) or self.is_above_the_fold(blue), 5)
        assert all(
            label.textFormat() == Qt.TextFormat.PlainText for label in self.visible(QLabel) if label.property("role")
        )
        assert bool(re.search("[一-鿿]", self.wizard.next_button.text())) == (self.state.tr.language == "zh-CN")
        self.qtbot.waitUntil(self._assert_named, timeout=5000)  # icons get their names once the page has settled
        if page.verticalScrollBar().maximum():
            self.keep(page.widget(), f"{name}-whole")
