"""What a repair or a cure downloads, and the way past an undo that would overwrite something."""

from collections.abc import Callable, Iterable, Iterator

from PySide6.QtWidgets import QWidget

from assistant.apply.in_place.changes import Changes
from assistant.core.base import Problem, format_size
from assistant.knowledge.translation import Translator
from assistant.repair.repair_plan import RepairPlan
from assistant.report import wording
from assistant.ui.cards import problem_card
from assistant.ui.widgets import Column, button, label, row
from assistant.workflow import review


def changes_heading(plan: RepairPlan, tr: Translator, role: str = "strong") -> QWidget:
    python = plan.python if plan.changes.touch_environment else None
    return label(tr("repair.changes_in", name=python.name) if python else tr("repair.changes"), role)


def download_labels(plan: RepairPlan, to_download: int, tr: Translator) -> Iterator[QWidget]:
    if plan.artifacts and not to_download:
        yield label(tr("repair.downloaded"), "muted")
    elif plan.artifacts:
        yield label(tr("repair.download", size=format_size(to_download)), "muted")
        for portion in review.portions_of(plan.artifacts, plan.sources):
            yield label(wording.portion_line(portion, tr), "muted")


def changed_since_card(problem: Problem, made: Iterable[Changes], force: Callable[[], None], tr: Translator) -> QWidget:
    kept = [label(tr("repair.force_keeps"))] if any(changes.edits for changes in made) else []
    return problem_card(problem, tr, Column(*kept, row(button(tr("repair.force"), force, "force"))), grow=0)
