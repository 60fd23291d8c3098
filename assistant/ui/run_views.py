"""The cards of the Run page: a running script, how it ended, the cure on offer, and the rounds so far."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from assistant.knowledge.translation import Translator
from assistant.project.description import Project
from assistant.report import repair_wording, run_wording
from assistant.run.watched import Script, Trained
from assistant.system.command_text import command_line
from assistant.ui.cards import card, marked, status_card
from assistant.ui.changes_view import changes_heading, download_labels
from assistant.ui.command_form import command_text
from assistant.ui.diff_view import DiffView, signed_lines
from assistant.ui.icons import Status
from assistant.ui.widgets import Column, RawText, button, label, row, sentence, tick_box
from assistant.workflow.run_rounds import Offer
from assistant.workflow.running import Attempt, Proposal

Action = Callable[[], object]
_SHOWING = ("matplotlib.pyplot.show", "matplotlib.pylab.show", "pylab.show", "cv2.waitKey")  # these wait for the user


class _Lines(RawText):
    TALLEST = 110  # so that a long list of changes leaves its button on the screen


def figures(trained: Trained | None, tr: Translator) -> str:
    if trained is None:
        return tr("run_page.no_step_yet")
    use = run_wording.card_use(trained) if trained.device == "gpu" else None
    return " ".join([tr("run_page.steps", steps=trained.steps), *([tr(use)] if use else [])])


def running_card(
    script: Script, trained: Trained | None, has_card: bool, counter: QWidget, stop: QWidget, tr: Translator
) -> QWidget:
    """Nothing is said of training, or of a card, but what `trained` has seen."""
    misses_card = trained is not None and trained.device == "cpu" and has_card
    status: Status = "warning" if misses_card else "good" if trained and trained.device else "busy"
    heading = label(tr(run_wording.training(trained) if trained else "run_page.running"), "heading")
    warning = [label(tr("run_page.misses_card"))] if misses_card else []
    about = Column(heading, counter, *warning, spacing=4)
    return card(marked(status, row(about, stop, grow=0, top=True), command_text(command_line(script.words))))


def quiet_card(script: Script, project: Project, counter: QWidget, stop: QWidget, tr: Translator) -> QWidget:
    """Its window opens behind ours, as a program in the background may not come to the front."""
    shows = any(use.name.startswith(_SHOWING) for use in project.uses)
    about = Column(label(tr("run_page.quiet"), "heading"), counter, spacing=4)
    about.add(*([label(tr("run_page.picture_window"), "strong")] if shows else []))
    return card(marked("busy", row(about, stop, grow=0, top=True), command_text(command_line(script.words))))


def ending_card(attempt: Attempt, tr: Translator, *more: QWidget) -> QWidget:
    status: Status = "good" if attempt.outcome == "trained" else "error" if attempt.outcome == "failed" else "info"
    if attempt.outcome != "failed" and attempt.findings:
        status = "warning"
    trained = attempt.watched.trained
    use = run_wording.card_use(trained) if trained and trained.device == "gpu" else None
    heading = tr(run_wording.ending(attempt.watched))
    return status_card(status, heading, *([label(tr(use), "muted")] if use else []), *more)


def _change_lines(proposal: Proposal, tr: Translator) -> list[str]:
    return repair_wording.cure_lines(proposal.plan.changes, proposal.cure.text, tr)


def cure_card(
    offer: Offer, runs_again: bool, consents: set[str], apply: Action, others: Sequence[QWidget], tr: Translator
) -> QWidget:
    """`consents` holds the names of the ticked boxes. The button waits until all are ticked."""
    proposal = offer.proposal
    finding, plan = proposal.finding, proposal.plan
    asked = {f"allow-{name}": tr("run_page.allow", name=name) for name in proposal.strangers}
    asked |= {"may-edit": tr("repair.may_edit")} if plan.changes.own_edits else {}
    go = button(tr("run_page.cure_and_run" if runs_again else "run_page.cure_only"), apply, "cure", is_main=True)
    go.setEnabled(consents >= asked.keys())

    def ticked(name: str, is_ticked: bool) -> None:
        (consents.add if is_ticked else consents.discard)(name)
        go.setEnabled(consents >= asked.keys())

    is_only_edit = plan.changes.own_edits and len(plan.changes.own_edits) == len(_change_lines(proposal, tr))
    parts = [
        sentence(tr(finding.explanation)),
        changes_heading(plan, tr),
        *([] if is_only_edit else [_Lines("\n".join(_change_lines(proposal, tr)), "")]),  # a diff names its files
        *([DiffView(signed_lines(plan.changes, tr), tr)] if plan.changes.edits else []),
        *(sentence(tr(note)) for note in plan.notes),
        *download_labels(plan, offer.to_download, tr),
        *(tick_box(text, name, name in consents, partial(ticked, name)) for name, text in asked.items()),
    ]
    return card(marked(finding.severity, label(tr(finding.title), "heading"), *parts, row(go, *others)))


def history(attempts: Sequence[Attempt], tr: Translator) -> Iterator[QWidget]:
    for number, attempt in enumerate(attempts, 1):
        made = attempt.made
        causes = [made.proposal.finding] if made else attempt.findings[:1]
        lines = [
            command_line(attempt.script.words),
            *(tr("run.cure_for", title=cause.title) for cause in causes),
            *(_change_lines(made.proposal, tr) if made else ()),
            *([tr(f"run_page.taken_back_{made.taken_back}")] if made and made.taken_back else ()),
        ]
        heading = label(f"{number}.  {tr(run_wording.ending(attempt.watched))}", "strong")
        yield Column(heading, RawText("\n".join(lines), ""), RawText(str(attempt.watched.log)), spacing=1)
