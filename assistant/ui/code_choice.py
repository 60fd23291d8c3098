"""The two buttons that choose code. No dialog of the system's takes a folder and a file alike."""

from collections.abc import Callable
from pathlib import Path

import platformdirs
from PySide6 import QtWidgets
from PySide6.QtWidgets import QWidget

from assistant.knowledge.translation import Translator
from assistant.ui.widgets import button


def code_buttons(
    tr: Translator, parent: QWidget, take: Callable[[Path], None], is_main: bool = False
) -> tuple[QWidget, QWidget]:
    def choose_folder() -> None:
        if chosen := QtWidgets.QFileDialog.getExistingDirectory(parent, tr("project.title"), ""):
            take(Path(chosen))

    def choose_file() -> None:
        kinds = f"{tr('project.file_kinds')} (*.zip *.py *.ipynb)"
        start = platformdirs.user_downloads_dir()
        if chosen := QtWidgets.QFileDialog.getOpenFileName(parent, tr("project.title"), start, kinds)[0]:
            take(Path(chosen))

    return (
        button(tr("window.choose_folder"), choose_folder, "choose", is_main),
        button(tr("window.choose_file"), choose_file, "choose-file"),
    )
