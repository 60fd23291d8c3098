"""The cards of the Repair page: what will change, what has changed, and what the check afterwards found."""

from collections.abc import Callable, Iterator, Sequence

import msgspec
from PySide6.QtWidgets import QWidget

from assistant.diagnose.chain import chain_of
from assistant.diagnose.finding import Finding
from assistant.knowledge.translation import Translator
from assistant.repair.recheck import Recheck
from assistant.repair.repair_plan import RepairPlan
from assistant.report import repair_wording, wording
from assistant.run.proving import Proof
from assistant.ui.cards import card, licences_card, marked, status_card
from assistant.ui.chain_view import chain_card
from assistant.ui.changes_view import changes_heading, download_labels
from assistant.ui.diff_view import DiffView, signed_lines
from assistant.ui.findings import names_card
from assistant.ui.widgets import RawText, label, sentence


def _place(plan: RepairPlan) -> list[QWidget]:
    return [RawText(plan.python.executable)] if plan.python and plan.changes.touch_environment else []


def planned_cards(
    plan: RepairPlan, to_download: int, may_edit: Callable[[], QWidget], tr: Translator
) -> Iterator[QWidget]:
    """`may_edit` makes the tick box for its edits."""
    changes, notes = plan.changes, [sentence(tr(note)) for note in plan.notes]
    if plan.obstacle:
        yield card(marked("warning", sentence(tr(plan.obstacle))))
    if changes:
        lines = [*_place(plan), *map(sentence, repair_wording.change_lines(changes, tr))]
        if changes.edits:
            lines += [DiffView(signed_lines(changes, tr), tr), may_edit()]
            lines += [label(tr("repair.without_edit"), "muted")] if msgspec.structs.replace(changes, edits=()) else []
        yield card(changes_heading(plan, tr, "heading"), *lines, *notes, *download_labels(plan, to_download, tr))
    elif notes or not plan.obstacle:
        yield status_card("idle", tr("repair.nothing"), *notes)
    if plan.has_nvidia_files:
        yield licences_card(tr)


def made_card(heading: str, plan: RepairPlan, actions: QWidget, tr: Translator) -> QWidget:
    lines = [*repair_wording.change_lines(plan.changes, tr), *([tr("repair.reopen")] if plan.changes.settings else [])]
    return status_card("info", tr(heading), *_place(plan), *map(sentence, lines), actions)


def faults_left(recheck: Recheck, proof: Proof | None) -> list[Finding]:
    findings = (*(proof.findings if proof else ()), *recheck.findings)
    return list({one.rule: one for one in findings if one.severity != "info"}.values())


def checked_cards(recheck: Recheck, proof: Proof | None, left: Sequence[Finding], tr: Translator) -> Iterator[QWidget]:
    if log := recheck.log:
        yield card(marked("good" if log.is_cured else "warning", sentence(tr(log.message))))
    if proof is None:
        return
    verified = proof.verified
    if not (proof.result.passed and log and not log.is_cured):  # green would be read as said of that error
        yield status_card("good" if proof.result.passed else "error", wording.verdict(proof.result, tr))
        yield chain_card(chain_of(left, verified.snapshot, verified.installation, proof.result), tr)
    if verified.unresolved is not None:
        yield names_card(verified.unresolved, tr)
