"""The light and the dark colours, and the style sheet."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication


class Colours(NamedTuple):
    page: str
    card: str
    line: str
    edge: str  # of a control
    hover: str
    text: str
    muted: str
    accent: str
    on_colour: str  # what is drawn on the accent, or on a status colour
    good: str
    caution: str
    bad: str
    idle: str
    evidence: str
    sidebar: str


LIGHT = Colours(
    page="#f4f6f9", card="#ffffff", line="#d8dde5", edge="#8a94a3", hover="#eaf0fb", text="#1c2430", muted="#566171",
    accent="#1f5fd0", on_colour="#ffffff", good="#187a3a", caution="#9c5d00", bad="#c62f2f", idle="#667182",
    evidence="#fff1b8", sidebar="#182438",
)  # fmt: skip
DARK = Colours(
    page="#161b22", card="#212833", line="#364051", edge="#6b778a", hover="#2b3648", text="#e8ecf2", muted="#a9b4c4",
    accent="#7aabff", on_colour="#10151c", good="#56c97f", caution="#e5a93f", bad="#ff8a80", idle="#909cad",
    evidence="#54450f", sidebar="#0d1118",
)  # fmt: skip
colours = LIGHT


def _style(c: Colours) -> str:
    return f"""
#sidebar {{ background: {c.sidebar}; }}
#sidebar QLabel {{ color: #b4c0d3; }}
#sidebar QLabel[role="name"] {{ color: white; font-size: 12pt; font-weight: 600; }}
#sidebar QLabel[role="step"] {{ padding: 7px 10px; border-radius: 6px; }}
#sidebar QLabel[role="step"][current="true"] {{ background: {LIGHT.accent}; color: white; font-weight: 600; }}
#sidebar QPushButton {{ background: transparent; color: #dbe3ef; border-color: #66748a; padding: 4px 10px; }}
#sidebar QPushButton:focus {{ border: 2px solid white; padding: 3px 9px; }}
#footer {{ background: {c.card}; border-top: 1px solid {c.line}; }}
#card {{ background: {c.card}; border: 1px solid {c.line}; border-radius: 10px; }}
#card[chosen="true"] {{ border: 2px solid {c.accent}; }}
QLabel[role="title"] {{ font-size: 17pt; font-weight: 600; }}
QLabel[role="heading"] {{ font-size: 11pt; font-weight: 600; }}
QLabel[role="strong"] {{ font-weight: 600; }}
QLabel[role="muted"] {{ color: {c.muted}; }}
QLabel[role="bad"] {{ color: {c.bad}; font-weight: 600; }}
QTextEdit {{ background: transparent; border: none; }}
#log-box, #log-view, #preview {{ background: {c.card}; border: 1px solid {c.edge}; border-radius: 8px; padding: 6px; }}
QTextEdit[role="muted"] {{ color: {c.muted}; }}
QPushButton {{ background: {c.card}; border: 1px solid {c.edge}; border-radius: 6px; padding: 7px 16px; }}
QPushButton:hover {{ background: {c.hover}; }}
#set-up, #fix {{ color: {c.accent}; border-color: {c.accent}; font-weight: 600; }}
QPushButton:focus, #set-up:focus, #fix:focus {{ border: 2px solid {c.text}; padding: 6px 15px; }}
QPushButton:disabled {{ color: {c.idle}; border-color: {c.line}; }}
QPushButton#primary {{ background: {c.accent}; color: {c.on_colour}; font-weight: 600; min-width: 90px; }}
QPushButton#primary:disabled {{ background: {c.line}; color: {c.muted}; }}
QToolButton {{ border: 1px solid transparent; color: {c.accent}; padding: 2px 0; }}
QToolButton:focus {{ border: 1px dotted {c.text}; }}
QLineEdit, QComboBox {{ min-height: 26px; }}
QRadioButton {{ font-size: 11pt; font-weight: 600; }}
QRadioButton::indicator, QCheckBox::indicator {{ width: 12px; height: 12px; border: 2px solid {c.edge}; }}
QRadioButton::indicator {{ border-radius: 8px; }}
QRadioButton::indicator:checked, QCheckBox::indicator:checked {{ background: {c.accent}; border-color: {c.accent}; }}
QRadioButton::indicator:focus, QCheckBox::indicator:focus {{ border-color: {c.text}; }}
QProgressBar {{ background: {c.line}; border: none; border-radius: 5px; max-height: 10px; }}
QProgressBar::chunk {{ background: {c.accent}; border-radius: 5px; }}
QScrollBar {{ background: {c.card}; }}
#page-bar {{ background: {c.page}; }}
QScrollBar:vertical {{ width: 14px; }}
QScrollBar::handle {{ background: {c.edge}; border-radius: 4px; margin: 3px; }}
QScrollBar::handle:vertical {{ min-height: 40px; }}
QScrollBar::handle:disabled, QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QToolTip {{ background: {c.card}; color: {c.text}; border: 1px solid {c.edge}; padding: 4px; }}
"""


def apply(application: QApplication, dark: bool | None = None) -> None:
    """`dark`: None follows the system."""
    global colours
    is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark if dark is None else dark
    colours, roles = DARK if is_dark else LIGHT, QPalette.ColorRole
    if not application.styleSheet():
        application.setStyle("Fusion")
        font = application.font()
        # Named, or Windows takes Chinese from SimSun and Linux from a Japanese face.
        font.setFamilies([font.family(), "Microsoft YaHei UI", "Noto Sans CJK SC"])
        font.setPointSize(10)
        application.setFont(font)
    # A whole palette, so that no colour of the desktop's is left among ours.
    palette = QPalette(QColor(colours.card), QColor(colours.page))
    own = dict.fromkeys((roles.WindowText, roles.Text, roles.ButtonText), colours.text) | {
        roles.Base: colours.card,
        roles.Highlight: colours.accent,
        roles.HighlightedText: colours.on_colour,
        roles.PlaceholderText: colours.idle,
    }
    for role, colour in own.items():
        palette.setColor(role, QColor(colour))
    application.setPalette(palette)
    application.setStyleSheet(_style(colours))
