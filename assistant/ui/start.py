"""Opens the wizard. Nothing that the first page can do without is imported before it."""

from __future__ import annotations

import builtins
import gc
import os
import signal
import sys
import threading
from typing import TYPE_CHECKING

from assistant.system import host

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from assistant.core.base import Language
    from assistant.ui.frame import Frame
    from assistant.ui.window import Wizard

SWITCH_INTERVAL = 0.0001  # seconds that a working thread keeps the window's thread waiting, each time that it asks


def why_no_window() -> tuple[str, str] | None:
    """The key of a message, and its detail."""
    if not host.has_display():
        return "problem.no_display", ""
    gc.disable()  # until the window is open: starting makes many objects, and next to no garbage
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        gc.enable()
        return "problem.no_qt", str(error)
    return None


def _application(language: Language | None) -> QApplication:
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    def on_message(kind: QtMsgType, context: object, text: str) -> None:
        # Qt aborts after a fatal message, such as for a display that does not answer. No exception can stop that.
        if kind != QtMsgType.QtFatalMsg:
            print(text, file=sys.stderr)
            return
        from assistant.knowledge.translation import Translator
        from assistant.system.processes import own_module_command
        from assistant.workflow.settings import preferred_language

        tr = Translator(language or preferred_language())
        print(tr("problem.no_qt"), file=sys.stderr, flush=True)
        command = own_module_command("assistant", "check", f"--lang={tr.language}")
        os.execve(command[0], command, host.user_environment())

    if not host.WINDOWS:
        qInstallMessageHandler(on_message)
    # PySide reads the source of every module that is imported, for a feature that we do not use.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    application = QApplication(["gpu-assistant", "-style", "Fusion"])
    qInstallMessageHandler(None)
    return application


def warm_up() -> None:
    """Loads the other pages and the tables while the user reads the first."""
    from assistant.knowledge import resources, translation
    from assistant.ui import export_dialog  # noqa: F401
    from assistant.ui.window import PAGES, page_class

    for key in PAGES:
        page_class(key)
    translation.texts()
    resources.signs()
    for framework in resources.catalogue().frameworks:
        resources.stacks(framework.name, host.OS)
    gc.freeze()  # or each full collection would go through all of this, with the window waiting


def _build(application: QApplication, language: Language | None) -> tuple[Frame, Wizard]:
    from assistant.system import logbook
    from assistant.ui import theme
    from assistant.ui.frame import Frame
    from assistant.ui.window import Wizard
    from assistant.workflow import settings

    logbook.start()
    theme.apply(application, settings.stored().dark, is_fusion=True)
    frame = Frame()
    wizard = Wizard(language or settings.preferred_language(), frame)
    frame.hold(wizard)
    sys.excepthook = lambda kind, error, trace: wizard.show_crash(error)
    wizard.load_meanwhile(threading.Thread(target=warm_up, daemon=True))
    return frame, wizard


def open_wizard(language: Language | None) -> int:
    application = _application(language)
    frame, wizard = _build(application, language)
    frame.show()
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler never runs while Qt waits
    sys.setswitchinterval(SWITCH_INTERVAL)
    code = application.exec()
    wizard.state.dispatcher.wait()
    return code
