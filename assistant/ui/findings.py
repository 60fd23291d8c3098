"""Findings, plans and a project's unresolved names, as cards."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from assistant.core.base import OsName
from assistant.diagnose.finding import CPU_CAUSES, Finding, WordedCure
from assistant.knowledge.resources import catalogue
from assistant.knowledge.rules import AddLibraries, Manual, Rebuild
from assistant.knowledge.translation import Translator
from assistant.project.description import Unresolved
from assistant.report import guides, wording
from assistant.solve.plan import Plan
from assistant.solve.selection import Selection
from assistant.ui.cards import marked, status_card
from assistant.ui.guide_view import guide_rows
from assistant.ui.widgets import Column, Fold, RawText, button, label, link_button, row, sentence

Action = Callable[[], object]


def guide_fold(finding: Finding, tr: Translator, again: Action | None) -> Iterator[QWidget]:
    if guide := guides.guide_for(finding):
        check = [row(button(tr("machine.again"), again, "guide-again"))] if again else []
        yield Fold(tr("guide.show"), lambda: Column(*guide_rows(guide, tr), *check, spacing=10), name="guide")


def _only_tells_of_fix(worded: WordedCure) -> bool:
    """Other advice says how to do by hand what the Fix button does."""
    cure = worded.cure
    return isinstance(cure, Rebuild | AddLibraries) and cure.advice in ("install", "add_libraries", "renew_startup")


def _selection_of(finding: Finding, worded: WordedCure) -> Selection | None:
    """The set-up that this advice speaks of. Where it names none, the Choose page opens at a likely one."""
    if finding.offer:
        return finding.offer.selection if worded.text == finding.offer.fix else None
    if isinstance(worded.cure, Manual) and worded.cure.advice in ("install", "use_cpu", "ascii_folder"):
        return Selection(finding.framework or catalogue().frameworks[0].name, cpu=worded.cure.advice == "use_cpu")
    return None


def fix_label(finding: Finding, tr: Translator) -> str:
    """A repair in place, or else the environment's twin: the user need not know which."""
    brings_libraries = any(not cure.only_startup for cure in finding.cures_of(AddLibraries))
    is_for_card = finding.cause not in CPU_CAUSES and (brings_libraries or bool(finding.cures_of(Rebuild)))
    return tr("twin.use_gpu" if finding.python and is_for_card else "repair.fix")


def finding_view(
    finding: Finding,
    tr: Translator,
    fix: Action | None = None,
    again: Action | None = None,
    set_up: Callable[[Selection], None] | None = None,
    is_beside_log: bool = False,
    is_main: bool = False,
    environment: str | None = None,
) -> QWidget:
    """What a button does comes before what the user must do by hand. Later steps are folded away.

    With `is_main` the Fix button is the page's blue one. `environment` is the name of the one that it would repair.
    """
    offer, open_steps, steps = finding.offer, list[QWidget](), list[QWidget]()
    if fix and finding.is_repairable:
        beside_offer = [label(f"→ {tr('repair.in_place')}")] if offer and is_beside_log else []
        words = tr("repair.fix_in", name=environment) if environment else fix_label(finding, tr)
        open_steps.append(Column(*beside_offer, row(button(words, fix, "fix", is_main))))
    for worded in finding.cures:
        is_offer = offer is not None and worded.text == offer.fix
        if set_up and _only_tells_of_fix(worded) and not is_offer:
            continue  # without any button this is somebody else's report, and the words are for them
        parts = [sentence(f"→ {tr(worded.text)}")]
        if url := tr.link(worded.text):
            link = link_button(tr("finding.open_page"), url)
            parts = [*parts, row(link)] if is_beside_log else [row(*parts, link, grow=0)]
        if set_up and (selection := _selection_of(finding, worded)):
            text = tr("plan.use_cpu" if selection.cpu else "explain.set_up")
            parts.append(row(button(text, partial(set_up, selection), "set-up")))
            # The CPU as a later step is for those who cannot follow the first, such as installing the driver.
            if is_offer and not (selection.cpu and steps) and (is_beside_log or not open_steps):
                open_steps.append(Column(*parts))
                continue
        steps.append(Column(*parts))
    count = int(len(open_steps) < (2 if is_beside_log and not is_main else 1))
    if is_beside_log and offer and offer.selection.cpu:  # so that its button is in view
        count = len(steps)
    body = [label(tr(finding.title), "heading"), sentence(tr(finding.explanation))]
    body += [*open_steps, *steps[:count], *guide_fold(finding, tr, again)]
    if steps[count:]:
        body.append(Fold(tr("explain.more_steps"), Column(*steps[count:])))
    if finding.evidence and (finding.python or not is_beside_log):
        body.append(Fold(tr("finding.evidence"), lambda: RawText("\n".join(finding.evidence))))
    return marked(finding.severity, *body)


def names_card(unresolved: Sequence[Unresolved], tr: Translator, has_code: bool = True) -> QWidget:
    heading, *names = wording.unresolved_lines(unresolved, tr, has_code)
    return status_card("warning", heading, RawText("\n".join(names))) if names else status_card("good", heading)


def plan_card(plan: Plan, driver_os: OsName, tr: Translator, *body: QWidget) -> QWidget:
    if not plan.needs_driver:
        return status_card("warning" if plan.stack.uses_directml else "good", wording.plan_title(plan, tr), *body)
    driver = link_button(tr("plan.get_driver"), tr(f"link.driver_{driver_os}"))
    return status_card("warning", wording.plan_title(plan, tr), *body, row(driver))
