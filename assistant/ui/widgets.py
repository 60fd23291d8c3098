"""Building blocks. Every one shows its text as plain text, since paths and errors come from outside."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from PySide6 import QtGui  # each class is built when it is first named, which the first page would wait for
from PySide6.QtCore import QSizeF, Qt, QUrl
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QTextEdit,
    QToolButton,
    QVBoxLayout,
    QWidget,
)


def label(text: str, role: str = "", wrap: bool = True, can_copy: bool = True) -> QLabel:
    """Text that can be copied takes far longer to lay out."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if can_copy:
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    if wrap:
        widget.setMinimumWidth(1)  # or one long path would widen the whole page
    return widget


def fixed_font(widget: QWidget, points: int = 9) -> QtGui.QFont:
    """With the widget's own faces behind it, for Chinese."""
    font = QtGui.QFontDatabase.systemFont(QtGui.QFontDatabase.SystemFont.FixedFont)
    font.setFamilies(["Consolas", "DejaVu Sans Mono", font.family(), *widget.font().families()])
    font.setPointSize(points)
    return font


class RawText(QTextEdit):
    """For paths and errors: it can be copied, breaks anywhere, and is as tall as its text up to a limit."""

    TALLEST = 240

    def __init__(self, text: str, role: str = "muted") -> None:
        super().__init__()
        self.setProperty("role", role)
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setWordWrapMode(QtGui.QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(0)
        self.setFixedHeight(self.fontMetrics().height())
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.setPlainText(text)
        self.setAccessibleName(text[:100])

    def _fit(self, size: QSizeF) -> None:
        scrolls = size.height() > self.TALLEST
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if scrolls else policy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if scrolls else Qt.FocusPolicy.ClickFocus)
        self.setFixedHeight(min(self.TALLEST, int(size.height()) + 2))


def sentence(text: str) -> QWidget:
    """A label cannot break a line inside a Windows path or a long name, and would cut it off."""
    return RawText(text, role="") if re.search(r"\\|[\w.=]{24}", text, re.ASCII) else label(text)


def button(text: str, action: Callable[[], object], name: str = "", is_main: bool = False) -> QPushButton:
    """The main one is blue."""
    widget = QPushButton(text.replace("&", "&&"))
    widget.setObjectName(name)
    widget.setProperty("main", is_main)
    widget.setAutoDefault(True)  # so that Enter presses it
    widget.clicked.connect(lambda: action())
    return widget


def restyle(widget: QWidget, name: str, value: bool) -> None:
    """Sets a property that the style sheet heeds. The first use of `style()` is slow, so it is put off."""
    if bool(widget.property(name)) != value:
        widget.setProperty(name, value)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().polish(widget)


def link_button(text: str, url: str) -> QPushButton:
    widget = button(text, lambda: QtGui.QDesktopServices.openUrl(QUrl(url)))
    widget.setToolTip(url)
    return widget


def folder_button(text: str, folder: Path) -> QPushButton:
    return button(text, lambda: QtGui.QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder))), "open-folder")


class _Caption(QLabel):
    """Of a tick box, whose own text cannot wrap."""

    def __init__(self, text: str, box: QCheckBox) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setText(text)
        self.setMinimumWidth(1)
        self._box = box

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        self._box.click()


def tick_box(text: str, name: str, is_ticked: bool, changed: Callable[[bool], None]) -> QWidget:
    box = QCheckBox()
    box.setObjectName(name)
    box.setAccessibleName(text)
    box.setChecked(is_ticked)
    box.toggled.connect(changed)
    return row(box, _Caption(text, box), grow=1)


def drop_down(items: Sequence[str], chosen: int, title: str, name: str) -> QComboBox:
    """However long its items are, it does not widen the page."""
    box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setObjectName(name)
    box.setAccessibleName(title)
    box.addItems(items)
    box.setCurrentIndex(chosen)
    return box


def busy_bar() -> QProgressBar:
    bar = QProgressBar()
    bar.setRange(0, 0)
    bar.setTextVisible(False)
    return bar


class Column(QWidget):
    def __init__(self, *children: QWidget, spacing: int = 6) -> None:
        super().__init__()
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(spacing)
        self._layout.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.add(*children)

    def add(self, *children: QWidget) -> None:
        for child in children:
            self._layout.addWidget(child)

    def replace(self, children: Iterable[QWidget]) -> None:
        while item := self._layout.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        # Left to Qt, each child would be shown in its turn, and the whole page laid out again for it.
        self._layout.setEnabled(False)
        for child in children:
            self.add(child)
            if self.isVisible():
                child.resize(self.width(), child.height())
                child.show()
        self._layout.setEnabled(True)
        self._layout.invalidate()


def titled(title: str, note: str, role: str = "heading") -> QWidget:
    return Column(label(title, role), label(note, "muted"), spacing=1)


def row(*children: QWidget, grow: int | None = None, top: bool = False) -> QWidget:
    """The child at index `grow` takes the spare width."""
    widget = QWidget()
    layout = QHBoxLayout(widget)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(10)
    for index, child in enumerate(children):
        layout.addWidget(child, int(index == grow))
        if top and index != grow:
            layout.setAlignment(child, Qt.AlignmentFlag.AlignTop)
    if grow is None:
        layout.addStretch()
    return widget


def grid(children: Iterable[QWidget], columns: int) -> QWidget:
    widget = QWidget()
    layout = QGridLayout(widget)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8)
    for index, child in enumerate(children):
        layout.addWidget(child, *divmod(index, columns))
        layout.setColumnStretch(index % columns, 1)
    return widget


def form(fields: Mapping[str, QWidget]) -> QWidget:
    widget = QWidget()
    layout = QGridLayout(widget)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(14)
    layout.setColumnStretch(1, 1)
    for index, (title, field) in enumerate(fields.items()):
        layout.addWidget(label(title, "muted", wrap=False), index, 0)
        layout.addWidget(field, index, 1)
    return widget


class Fold(Column):
    """Content that is given as a function is made only if it is opened."""

    def __init__(
        self, title: str, content: QWidget | Callable[[], QWidget], is_open: bool = False, name: str = ""
    ) -> None:
        self.toggle = QToolButton()
        super().__init__(self.toggle, spacing=2)
        self._content = content
        if isinstance(content, QWidget):
            self.add(content)
        self.toggle.setObjectName(name)
        self.toggle.setCheckable(True)
        self.toggle.setChecked(is_open)
        self.toggle.toggled.connect(self._show)
        self.set_title(title)

    def set_title(self, title: str) -> None:
        self._title = title
        self.toggle.setAccessibleName(title)
        self._show(self.toggle.isChecked())

    def _show(self, opened: bool) -> None:
        self.toggle.setText(f"{'−' if opened else '+'} {self._title}")
        if opened and not isinstance(self._content, QWidget):
            self._content = self._content()
            self.add(self._content)
        if isinstance(self._content, QWidget):
            self._content.setVisible(opened)
        if opened and self.isVisible():  # Tab then leads into it
            inside = (one for one in self.findChildren(QWidget) if one.focusPolicy() == Qt.FocusPolicy.StrongFocus)
            for one, following in pairwise([self.toggle, *(one for one in inside if one.window() is self.window())]):
                QWidget.setTabOrder(one, following)
