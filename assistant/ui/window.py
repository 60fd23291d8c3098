"""The sidebar and the buttons around the pages, and the way from one to the next."""

import pkgutil
from collections.abc import Callable
from itertools import pairwise
from threading import Thread

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QDialog,
    QFrame,
    QHBoxLayout,
    QPushButton,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from assistant.core.base import LANGUAGES, Language
from assistant.knowledge.translation import Translator
from assistant.ui import theme
from assistant.ui.pages.base import Page
from assistant.ui.sidebar import STEPS, Sidebar, steps_left_behind
from assistant.ui.state import State
from assistant.ui.tasks import as_problem
from assistant.ui.widgets import button, restyle
from assistant.workflow import settings

# By key: the module in pages/ and its class. Each is imported when it is needed, so that the window opens at once.
PAGES = {
    "window": "welcome:WelcomePage", "machine": "computer:ComputerPage", "plan": "choose:ChoosePage",
    "review": "review:ReviewPage", "install": "install:InstallPage", "verify": "verify:VerifyPage",
    "test": "training:TrainingPage", "done": "done:DonePage", "explain": "explain:ExplainPage",
    "project": "project:ProjectPage", "repair": "repair:RepairPage", "owned": "owned:OwnedPage",
    "other_computer": "other_computer:OtherComputerPage", "crash": "crash:CrashPage", "run_page": "run:RunPage",
    "twin": "twin:TwinPage",
}  # fmt: skip
SMALLEST, ROOM_FOR_SIDEBAR = QSize(660, 300), QSize(880, 500)


def page_class(key: str) -> type[Page]:
    kind: type[Page] = pkgutil.resolve_name(f"assistant.ui.pages.{PAGES[key]}")
    return kind


class Wizard(QWidget):
    def __init__(self, language: Language, frame: QWidget | None = None) -> None:
        """Made inside its frame it is styled once. Moved there later, it is styled again."""
        super().__init__(frame)
        self.state = State(Translator(language))
        self.export_dialog: QDialog | None = None
        self.question: QDialog | None = None
        self._chosen = settings.Settings()  # what the user has switched to
        self._visited: set[str] = set()
        self._has_failed: dict[str, bool] = {}  # each page, when it was left
        self._loader: Thread | None = None
        self._stack, self.pages = QStackedWidget(), dict[str, Page]()
        self.page = self._page("window")
        self.sidebar = Sidebar(language, self._return_to)
        self.sidebar.language_box.currentIndexChanged.connect(self._switch_language)
        self.sidebar.theme_button.clicked.connect(self._switch_theme)

        main = QVBoxLayout()
        main.addWidget(self._stack, 1)
        main.addWidget(self._footer())
        self._layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)
        self._layout.addWidget(self.sidebar)
        self._layout.addLayout(main, 1)
        QShortcut(QKeySequence("Alt+Left"), self, self.back_button.click)
        QShortcut(QKeySequence("Ctrl+Return"), self, self._press_blue)
        self.setMinimumSize(SMALLEST)
        self.page.enter()
        self._redraw()
        self.page.show_content()

    def _page(self, key: str) -> Page:
        if key not in self.pages:
            page = self.pages[key] = page_class(key)(self.state)
            self._stack.addWidget(page)
            page.changed.connect(self._update_buttons)
            page.settled.connect(self._order_tabs)
            page.jump.connect(self.go_to)
            page.back_wanted.connect(self._back)
            page.export_wanted.connect(self._export)
            page.crashed.connect(self.show_crash)
        return self.pages[key]

    def _footer(self) -> QWidget:
        frame = QFrame()
        frame.setObjectName("footer")
        self.export_button = button("", self._export)
        self.home_button = button("", lambda: self._return_to("window"), "home")
        self.back_button = button("", self._back)
        self.next_button = button("", self._advance, "primary")
        buttons = QHBoxLayout(frame)
        buttons.setContentsMargins(28, 10, 28, 10)
        buttons.setSpacing(10)
        buttons.addWidget(self.home_button)
        buttons.addWidget(self.export_button)
        buttons.addStretch()
        buttons.addWidget(self.back_button)
        buttons.addWidget(self.next_button)
        return frame

    def load_meanwhile(self, loader: Thread) -> None:
        self._loader = loader
        QTimer.singleShot(50, self, loader.start)  # once the first page has been drawn

    def _press_blue(self) -> None:
        controls = (*self.page.controls(), self.next_button)
        if blue := next((one for one in controls if isinstance(one, QPushButton) and one.property("main")), None):
            blue.click()

    def _ask_to_stop(self, then: Callable[[], object]) -> None:
        """The window stays until the script has ended, as it may be saving. Only "Stop now" cuts that short."""
        from assistant.ui.pages.run import RunPage
        from assistant.ui.question import StopQuestion

        page = self.page
        assert isinstance(page, RunPage)

        def stop() -> None:
            if page.runs_users_code():
                page.control.stop(then)
            else:  # it ended while the question was open
                then()

        if page.control.is_stopping:
            stop()
        elif not (self.question and self.question.isVisible()):
            self.question = StopQuestion(self.state.tr, self)
            self.question.accepted.connect(stop)
            self.question.open()

    def go_to(self, key: str, back: bool = False) -> None:
        if self.page.runs_users_code():
            self._ask_to_stop(lambda: self.go_to(key, back))
            return
        if self._loader and (self._loader.is_alive() or self._loader.ident is None):  # a very quick click
            self.setCursor(Qt.CursorShape.BusyCursor)
            leaving = self.page
            QTimer.singleShot(20, self, lambda: self.go_to(key, back) if self.page is leaving else None)
            return
        self.unsetCursor()
        self.state.came_from = self.page.name
        self._visited = steps_left_behind(self._visited, self.page.name, key)
        self._has_failed[self.page.name] = key == "crash" or bool(self.page.task and self.page.task.problem)
        self.page.leave()
        self.page = self._page(key)
        if back:
            self.page.revisit()
        else:
            self.page.enter()
        self.page.clear()  # of an earlier visit
        self._stack.setCurrentWidget(self.page)
        self.page.verticalScrollBar().setValue(0)
        self._redraw()
        (self.next_button if self.page.takes_enter and self.page.can_advance() else self.page).setFocus()

    def _advance(self) -> None:
        if self.page.advance():
            return
        if self.page.name == STEPS[-1]:
            self.window().close()
        else:
            self.go_to(self.page.following() or STEPS[STEPS.index(self.page.name) + 1])

    def _back(self) -> None:
        if previous := self.page.previous():
            self.go_to(previous, back=True)

    def _return_to(self, key: str) -> None:
        self.go_to(key, back=True)

    def _switch_language(self, index: int) -> None:
        self.state.tr = Translator(LANGUAGES[index])
        self._chosen = settings.Settings(LANGUAGES[index], self._chosen.dark)
        self._redraw()

    def _switch_theme(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        self._chosen = settings.Settings(self._chosen.language, theme.colours is theme.LIGHT)
        theme.apply(application, self._chosen.dark)
        self._redraw()

    def _redraw(self) -> None:
        tr = self.state.tr
        self.setWindowTitle(tr("window.name"))
        self.export_button.setText(tr("window.export"))
        self.home_button.setText(tr("window.home"))
        self.back_button.setText(tr("window.back"))
        self._draw_sidebar()
        self.page.redraw()

    def _draw_sidebar(self) -> None:
        verified, proof = self.state.verified, self.state.proof
        is_sound = {"verify": verified and verified.all_load, "test": proof and proof.result.passed}
        failed = {key for key in self._visited if self._has_failed.get(key) or not is_sound.get(key, True)}
        self.sidebar.draw(self.page.name, self._visited, failed, self.state.tr)

    def _update_buttons(self) -> None:
        self.next_button.setText(self.state.tr(self.page.next_label()))
        restyle(self.next_button, "main", self.page.is_next_main() and not self.page.has_blue_button)
        was_enabled = self.next_button.isEnabled()
        if self.focusWidget() is self.next_button and not self.page.can_advance():
            self.page.setFocus()  # or Qt would hand it to the next button, for Enter to press by accident
        self.next_button.setEnabled(self.page.can_advance())
        ways_back = (self.back_button, self.home_button, *self.sidebar.steps)
        is_elsewhere = self.focusWidget() not in (None, self.page, self.export_button, *ways_back)
        if self.page.can_advance() and self.page.takes_enter and not (was_enabled and is_elsewhere):
            self.next_button.setFocus()
        self.back_button.setVisible(self.page.previous() is not None)
        self.home_button.setVisible(self.page.name != "window")
        self.home_button.setEnabled(self.page.can_leave())
        self.sidebar.allow_return(self.page.can_leave())

    def _order_tabs(self) -> None:
        """As they stand on the screen. Qt's own order is that in which they were made."""
        footer = (self.next_button, self.back_button, self.export_button, self.home_button)
        switches = (*self.sidebar.steps, self.sidebar.theme_button, self.sidebar.language_box)
        order: list[QWidget] = [self.page, *self.page.controls(), *footer, *switches]
        for one, following in pairwise(order):
            QWidget.setTabOrder(one, following)

    def _export(self) -> None:
        from assistant.ui.export_dialog import ExportDialog

        self.export_dialog = ExportDialog(self.state, self.page.activity(), self)
        self.export_dialog.setWindowModality(Qt.WindowModality.WindowModal)
        self.export_dialog.show()

    def show_crash(self, error: BaseException) -> None:
        self.state.crash = as_problem(error)
        self.state.view(None)  # the export must hold this computer's log
        if self.page.name != "crash":
            self.go_to("crash")

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_small = self.width() < ROOM_FOR_SIDEBAR.width() or self.height() < ROOM_FOR_SIDEBAR.height()
        if is_small != self.sidebar.is_strip:
            self.sidebar.is_strip = is_small
            directions = QBoxLayout.Direction
            self._layout.setDirection(directions.TopToBottom if is_small else directions.LeftToRight)
            self._draw_sidebar()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.page.runs_users_code():
            event.ignore()
            self._ask_to_stop(self.window().close)
            return
        super().closeEvent(event)
        self.state.dispatcher.cancel_all()
        settings.remember(self._chosen)
