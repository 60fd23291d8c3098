"""What every page has."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QMimeData, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QFrame,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QScrollArea,
    QScrollBar,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

from assistant.core.base import Problem
from assistant.knowledge.translation import Translator
from assistant.ui.blue_button import keep_first_blue
from assistant.ui.cards import card, marked
from assistant.ui.glossary import Glossary
from assistant.ui.icons import Badge
from assistant.ui.state import State
from assistant.ui.tasks import Task
from assistant.ui.widgets import Column, label

if TYPE_CHECKING:
    from assistant.report.activities import Activity

LEFT, RIGHT = 28, 14  # margins; the scroll bar adds to the second
SAME_ROW = 12  # pixels by which the tops of controls that stand side by side may differ
TURN = 0.01  # seconds of laying out, after which the window may see to other things
_CONTROLS: tuple[type[QWidget], ...] = (QAbstractButton, QComboBox, QLineEdit, QTextEdit, QPlainTextEdit)


def local_file(source: QMimeData) -> str | None:
    return next((url.toLocalFile() for url in source.urls() if url.isLocalFile()), None)


class Page(QScrollArea):
    """A page draws itself from its state, so switching the language or the theme is only a redraw."""

    name: str  # its file in resources/locales/
    next_text = "window.next"  # the key of the words on Next
    back_to: str | None = None  # the page that Back leads to
    leads_to: str | None = None  # the page that Next leads to, where that is not the next step
    takes_enter = True  # False: Next accepts something, or the page has fields, so it does not take the focus
    first_focus = ""  # the control that takes the focus while no other has it
    task: Task[Any] | None = None  # its main work. If that has failed, the step gets no tick
    changed = Signal()  # the buttons may need updating
    settled = Signal()  # its controls have their places
    jump = Signal(str)  # go to the page with this key
    back_wanted = Signal()
    export_wanted = Signal()
    crashed = Signal(object)

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.problem: Problem | None = None  # with what the user last tried here
        self.has_blue_button = False  # then Next is a plain one
        self.setAcceptDrops(True)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # The bar keeps its place while it is not needed, so that no page is laid out again at another width.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        bar = QScrollBar()  # Qt 6.9 has already styled the area's own bar, and would not heed a name given now
        bar.setObjectName("page-bar")
        self.setVerticalScrollBar(bar)
        bar.setEnabled(False)
        bar.rangeChanged.connect(lambda least, most: bar.setEnabled(most > least))
        self._body, self._glossary = Column(spacing=10), Glossary()
        self._had_focus = ""
        inner = QWidget()
        layout = self._layout = QVBoxLayout(inner)
        layout.setContentsMargins(LEFT, 20, RIGHT, 12)
        layout.addWidget(self._body)
        layout.addStretch()
        layout.addWidget(self._glossary)
        self.setWidget(inner)
        self._next_content: list[QWidget] = []
        self._unprepared: list[QWidget] = []
        self._showing, self._settling = (
            QTimer(self, singleShot=True, interval=1),
            QTimer(self, singleShot=True, interval=30),
        )
        self._showing.timeout.connect(self._prepare)
        self._settling.timeout.connect(self._settle)
        self.changed.connect(self._settling.start)

    @property
    def words(self) -> Translator:
        return self.state.tr

    def add_lasting(self, widget: QWidget) -> None:
        """Puts under the content a part that no redraw replaces, and that takes the spare height."""
        self._layout.insertWidget(1, widget, 1)

    def redraw(self) -> None:
        """The new content is made now, laid out over the window's next turns, and then shown all at once."""
        try:
            title, viewing = self.title(), self.state.viewing
            notice = [card(marked("info", label(self.words(viewing.notice), "strong")))] if viewing else []
            intro = [label(self.intro(), "muted")] if self.intro() else []
            content = [label(title, "title"), *intro, *notice, *self.content()]
        except Exception as error:
            self.crashed.emit(error)
            return
        self.has_blue_button = keep_first_blue(content)
        for outdated in self._next_content:
            outdated.deleteLater()
        for widget in content:
            widget.setParent(self._body)  # which leaves it hidden
        self._next_content, self._unprepared = content, content[:]
        self.setAccessibleName(title)
        self._showing.start()
        self.changed.emit()

    def _prepare(self) -> None:
        if not self._unprepared:
            self.show_content()
            return
        deadline = time.monotonic() + TURN
        while self._unprepared and time.monotonic() < deadline:
            widget, width = self._unprepared.pop(), self.viewport().width() - LEFT - RIGHT
            widget.ensurePolished()
            widget.resize(width, max(widget.heightForWidth(width), widget.minimumSizeHint().height()))
            widget.grab()  # a rehearsal, which leaves its layouts done and its letters drawn
        self._showing.start()

    def clear(self) -> None:
        self._body.replace([])

    def show_content(self) -> None:
        if not self._next_content:
            return
        focused = self.window().focusWidget()
        if focused and self._body.isAncestorOf(focused):
            self._had_focus = focused.objectName()
            self.setFocus()  # or Qt would hand it to whatever comes next
        self._body.replace(self._next_content)
        self._next_content, self._unprepared = [], []
        self._settling.stop()
        QTimer.singleShot(1, self, self._settling.start)  # counted from the end of this turn

    def _settle(self) -> None:
        """What needs the finished page: names for screen readers, the glossary and the focus."""
        if self._next_content:
            return
        tr = self.words
        for badge in self._body.findChildren(Badge):
            badge.setAccessibleName(badge.accessibleName() or tr(f"window.status_{badge.status}"))
        for bar in self._body.findChildren(QProgressBar):
            bar.setAccessibleName(tr("window.status_busy"))
        text = " ".join(one.text() for one in self._body.findChildren(QLabel) if one.isVisibleTo(self))
        self._glossary.explain(text, tr)
        named = {control.objectName(): control for control in reversed(self.controls()) if control.objectName()}
        first = named.get(self.first_focus) if self.window().focusWidget() is self else None
        if control := named.get(self._had_focus, first):
            control.setFocus()
        self._had_focus = ""
        self.settled.emit()

    def controls(self) -> list[QWidget]:
        """Those that Tab stops at, in reading order."""

        def takes_tab(one: QWidget) -> bool:
            return bool(one.focusPolicy().value & Qt.FocusPolicy.TabFocus.value) and not one.focusProxy()

        def place(one: QWidget) -> tuple[int, int]:
            corner = corners[one]
            return min(other.y() for other in corners.values() if other.y() > corner.y() - SAME_ROW), corner.x()

        own = (one for kind in _CONTROLS for one in self.findChildren(kind))
        corners = {one: one.mapTo(self, QPoint()) for one in own if takes_tab(one) and one.isVisibleTo(self)}
        return sorted(corners, key=place)

    def attempt(self, action: Callable[[], None]) -> None:
        """Does something quick, and not in a task, whose low priority a program that it starts would inherit."""
        try:
            action()
        except Problem as problem:
            self.problem = problem
            self.redraw()

    def dragMoveEvent(self, event: QDropEvent) -> None:
        if self.takes(event.mimeData()):
            event.acceptProposedAction()

    dragEnterEvent = dragMoveEvent

    def dropEvent(self, event: QDropEvent) -> None:
        if self.takes(event.mimeData()):
            event.acceptProposedAction()
            self.take(event.mimeData())

    def takes(self, source: QMimeData) -> bool:
        """Whether this may be dropped on the page, and then goes to `take`."""
        return False

    def take(self, source: QMimeData) -> None:
        raise NotImplementedError

    def next_label(self) -> str:
        return self.next_text

    def title(self) -> str:
        return self.words(f"{self.name}.title")

    def intro(self) -> str:
        return self.words(f"{self.name}.intro")

    def content(self) -> Iterable[QWidget]:
        raise NotImplementedError

    def enter(self) -> None:
        """Called on arriving, before the first redraw."""

    def revisit(self) -> None:
        """Called instead on arriving by Back."""

    def leave(self) -> None:
        """Called on going to any other page."""

    def can_advance(self) -> bool:
        return True

    def is_next_main(self) -> bool:
        """False: Next is not the best step, even while the page has no blue button."""
        return True

    def can_leave(self) -> bool:
        """For the first page or a finished step. Not in the middle of a change, when there is no Back either."""
        return self.previous() is not None

    def activity(self) -> Activity | None:
        """What the user is doing here, for a request for help. None: the last error or test says it."""
        return None

    def runs_users_code(self) -> bool:
        """Then the window asks before it leaves the page or closes."""
        return False

    def advance(self) -> bool:
        """Called on Next. True if the page has dealt with it."""
        return False

    def previous(self) -> str | None:
        return self.back_to

    def following(self) -> str | None:
        return self.leads_to
