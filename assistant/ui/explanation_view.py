"""The cards beside a log: its cause, one next step, and what could settle a doubt."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
from PySide6.QtWidgets import QWidget

from assistant.diagnose.finding import Finding
from assistant.diagnose.logs.explanation import Explanation
from assistant.knowledge.rules import Answer, Manual, Require
from assistant.knowledge.translation import Translator
from assistant.project.asked_packages import is_framework
from assistant.report import explanation_wording
from assistant.solve.selection import Selection
from assistant.ui.blue_button import with_blue
from assistant.ui.cards import card, marked, status_card
from assistant.ui.findings import finding_view
from assistant.ui.widgets import Fold, button, label, link_button, row, sentence


@dataclass(frozen=True)
class Actions:
    set_up: Callable[[Selection], None]
    answer: Callable[[Answer], None]
    export: Callable[[], None]
    read_code: Callable[[], None]
    examine: Callable[[], None] | None
    python: Path | None  # what `examine` would run
    repair: Callable[[], None]
    check_again: Callable[[], None] | None
    environment: str | None = None  # the name of the one on this computer that the log names


def explanation_cards(explanation: Explanation, actions: Actions, tr: Translator) -> Iterator[QWidget]:
    yield _first(explanation, actions, tr) if explanation.findings else _unknown(explanation, actions, tr)
    if any(finding.cause == "package-version" and not finding.offer for finding in explanation.findings[:1]):
        yield card(label(tr("explain.offer_project")), row(button(tr("plan.read_code"), actions.read_code, "project")))
    if not _is_plainly_missing(explanation, actions):
        yield from _ways_to_decide(explanation, actions, tr)
    if explanation.machine_note:
        yield card(marked("info", sentence(tr(explanation.machine_note))))
    offered = [finding.offer for finding in explanation.findings[:1]]
    later = [_without_offer(f) if f.offer in offered else f for f in explanation.findings[1:]]
    for heading, findings in (
        ("explain.also", [finding for finding in later if finding.cause != "harmless"]),
        ("explain.further", explanation.further),
    ):
        if findings:
            yield label(tr(heading), "strong")
            yield from (card(_cause(finding, tr, actions)) for finding in findings)
    if explanation.noise:
        notes = [finding_view(finding, tr) for finding in later if finding.cause == "harmless"]
        title = tr("explain.ignorable", lines=explanation_wording.line_ranges(explanation.noise))
        yield label(title, "muted")
        yield from [Fold(tr("window.details"), card(*notes))] if notes else []
    if facts := explanation_wording.facts_line(explanation.facts, tr):
        yield label(facts, "muted")


def _is_plainly_missing(explanation: Explanation, actions: Actions) -> bool:
    """A package, in an environment that the log names. Nothing is left to decide."""
    cures = (cure for one in explanation.findings[:1] for cure in one.cures_of(Require))
    return bool(actions.environment) and any(cure.adds for cure in cures)


def _without_offer(finding: Finding) -> Finding:
    """One button for one set-up is enough."""
    repeated = finding.offer.fix if finding.offer else None
    cures = tuple(one for one in finding.cures if not (isinstance(one.cure, Manual) and one.text == repeated))
    return msgspec.structs.replace(finding, offer=None, cures=cures)


def _first(explanation: Explanation, actions: Actions, tr: Translator) -> QWidget:
    remark = None if _is_plainly_missing(explanation, actions) else explanation_wording.remark(explanation, tr)
    is_fine = explanation.verdict == "harmless"
    first = explanation.findings[0]
    cause = _cause(first, tr, actions)
    cause = with_blue(cause, "fix", "set-up") if first.is_repairable or first.offer else cause
    return card(
        *([marked("good", label(remark, "heading")) if is_fine else label(remark, "muted")] if remark else []), cause
    )


def _cause(finding: Finding, tr: Translator, actions: Actions) -> QWidget:
    """The log stands beside it, so only what the machine showed is quoted."""
    is_cured_there = bool(actions.environment) and finding.is_repairable
    if is_cured_there and any(not is_framework(cure.requirement) for cure in finding.cures_of(Require)):
        finding = _without_offer(finding)  # a whole new environment is no cure for one package
    ways = (actions.repair, actions.check_again, actions.set_up)
    return finding_view(finding, tr, *ways, is_beside_log=True, is_main=is_cured_there, environment=actions.environment)


def _unknown(explanation: Explanation, actions: Actions, tr: Translator) -> QWidget:
    search = link_button(tr("explain.search"), explanation_wording.search_url(explanation, tr) or "")
    search.setObjectName("search")
    ways = [row(search), row(button(tr("window.export"), actions.export, "export"))]
    return status_card(
        "idle", tr("explain.verdict_unknown"), label(explanation_wording.why_unknown(explanation, tr)), *ways
    )


def _ways_to_decide(explanation: Explanation, actions: Actions, tr: Translator) -> Iterator[QWidget]:
    if actions.examine and actions.python:
        offer = sentence(tr("explain.offer_python", python=actions.python))
        yield card(offer, row(button(tr("explain.examine_python"), actions.examine, "examine")))
        return
    if actions.examine and explanation.findings:
        yield card(
            label(tr("explain.offer_machine")), row(button(tr("explain.examine_machine"), actions.examine, "examine"))
        )
    if explanation.question:
        answers: tuple[Answer, ...] = ("yes", "no")
        buttons = [button(tr(f"explain.{answer}"), partial(actions.answer, answer), answer) for answer in answers]
        yield card(label(tr(explanation.question), "strong"), row(*buttons))
