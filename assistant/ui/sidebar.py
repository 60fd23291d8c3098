"""The list of steps, with the language and the theme. In a small window it is a strip along the top."""

from collections.abc import Callable, Collection

from PySide6.QtWidgets import QBoxLayout, QComboBox, QFrame, QPushButton

from assistant.core.base import LANGUAGE_NAMES, LANGUAGES, Language
from assistant.knowledge.translation import Translator
from assistant.ui import theme
from assistant.ui.widgets import label, restyle

STEPS = ("window", "machine", "plan", "review", "install", "verify", "test", "run_page", "done")
_IN_PLACE_OF_PLAN = ("project", "twin")  # where the code, or another environment, makes the choice
WIDTH, UNLIMITED = 200, 2**24 - 1


def steps_left_behind(visited: Collection[str], leaving: str, arriving: str) -> set[str]:
    """The pages that count as finished on arriving. Going back to a step makes it and the later ones undone."""
    if arriving == "owned":  # where another environment may be taken up
        return {"window"}
    places = {key: place for place, key in enumerate(STEPS)} | dict.fromkeys(_IN_PLACE_OF_PLAN, STEPS.index("plan"))
    done = (*visited, leaving, *(["machine"] if leaving in _IN_PLACE_OF_PLAN else []))  # those look at it themselves
    return {key for key in done if key in places and places[key] < places.get(arriving, len(STEPS))}


class Sidebar(QFrame):
    def __init__(self, language: Language, return_to: Callable[[str], None]) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.is_strip = False
        self._name = label("", "name", can_copy=False)
        self.steps = [QPushButton(autoDefault=True) for _ in range(len(STEPS) + 1)]  # the last is for any other page
        self._keys: tuple[str, ...] = STEPS
        self._finished: list[QPushButton] = []
        self.language_box, self.theme_button = QComboBox(), QPushButton(autoDefault=True)
        self.theme_button.setObjectName("theme")
        self.language_box.addItems([LANGUAGE_NAMES[one] for one in LANGUAGES])
        self.language_box.setCurrentIndex(LANGUAGES.index(language))
        self._layout = QBoxLayout(QBoxLayout.Direction.TopToBottom, self)
        self._layout.setSpacing(2)
        self._layout.addWidget(self._name)
        self._layout.addSpacing(10)
        for index, step in enumerate(self.steps):
            step.setProperty("role", "step")
            step.clicked.connect(lambda _=False, index=index: return_to(self._keys[index]))
            self._layout.addWidget(step)
        self._layout.addStretch()
        self._layout.addWidget(self.theme_button)
        self._layout.addSpacing(6)
        self._layout.addWidget(self.language_box)

    def draw(self, current: str, visited: set[str], failed: set[str], tr: Translator) -> None:
        directions, strip = QBoxLayout.Direction, self.is_strip
        self._layout.setDirection(directions.LeftToRight if strip else directions.TopToBottom)
        self._layout.setContentsMargins(*((8, 4, 14, 4) if strip else (14, 22, 14, 14)))
        self.setMinimumWidth(0 if strip else WIDTH)
        self.setMaximumWidth(UNLIMITED if strip else WIDTH)
        self._name.setText(tr("window.name"))
        self._name.setVisible(not strip)
        self.language_box.setAccessibleName(tr("window.language"))
        self.theme_button.setText(tr("window.light" if theme.colours is theme.DARK else "window.dark"))
        chooser = next((key for key in _IN_PLACE_OF_PLAN if key in (current, *visited)), "plan")
        keys = self._keys = tuple(chooser if key == "plan" else key for key in STEPS)
        position = keys.index(current) if current in keys else len(keys)
        self._finished = []
        for index, (key, step) in enumerate(zip((*keys, current), self.steps, strict=True)):
            is_behind = index < position and key in visited
            self._finished += [step] if is_behind else []
            mark = "×" if key in failed else "✓"
            number = f"{index + 1} / {len(keys)}" if strip else str(index + 1)
            title = tr(f"window.step_{key}")
            step.setText(f"{'›' if index == len(keys) else mark if is_behind else number}   {title}")
            step.setObjectName(f"step-{key}" if is_behind else "")
            restyle(step, "current", index == position)
            step.setVisible(index == position or not (strip or index == len(keys)))

    def allow_return(self, allowed: bool) -> None:
        for step in self.steps:
            step.setEnabled(allowed and step in self._finished)
