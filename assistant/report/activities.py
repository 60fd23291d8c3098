"""What the user was doing when they asked for help."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from assistant.apply.receipts import Receipt
from assistant.core.base import LANGUAGES, Message, Problem, say, without_credentials
from assistant.diagnose.finding import Finding
from assistant.knowledge.resources import catalogue
from assistant.knowledge.translation import render
from assistant.report import wording
from assistant.report.contents import Account
from assistant.report.personal.secrets import find_secrets
from assistant.run.watched import Script, Watched
from assistant.solve.plan import Decision, Plan
from assistant.system.command_text import command_line

MOST_REASONS = 4


@dataclass(frozen=True)
class Activity:
    title: Message
    details: Sequence[Message] = ()
    error: str = ""  # raw
    python: Path | None = None

    def account(self) -> Account:
        """In words, so that redaction meets each name in its sentence and cannot spoil a message's key."""
        return Account(
            {language: render(self.title, language) for language in LANGUAGES},
            {language: tuple(render(line, language) for line in self.details) for language in LANGUAGES},
            str(self.python) if self.python else None,
        )


def _command(words: Sequence[str]) -> str:
    """Only here is it known where an argument ends. In a text, a space or a quotation mark would end its secret."""

    def masked(previous: str, word: str) -> str:
        starts = [span[0] - len(previous) - 1 for span in find_secrets(f"{previous} {word}")]
        start = min((one for one in starts if one >= 0), default=None)
        return word if start is None else f"{word[:start]}<secret>"

    return command_line([masked(*pair) for pair in pairwise(["", *words])])


def _set_up(plan: Plan) -> Message:
    title = catalogue().framework(plan.stack.framework).title
    return say(f"asking.set_up_{plan.device}", framework=title, version=plan.stack.version)


def _stopped_by(problem: Problem | None) -> list[Message]:
    return [say("asking.stopped_by", problem=problem.message)] if problem else []


def installing(receipt: Receipt, problem: Problem | None) -> Activity:
    plan = receipt.plan
    details = [
        *([say("asking.project", path=plan.code_folder)] if plan.code_folder else []),
        say("asking.plan", set_up=_set_up(plan), parts=wording.plan_parts(plan)),
        say("asking.source", source=without_credentials(" ".join(receipt.sources))),
        *_stopped_by(problem),
    ]
    title = say("asking.install_failed" if problem else "asking.installing", set_up=_set_up(plan))
    return Activity(title, details, problem.detail if problem else "")


def planning(code: Path, decision: Decision | None, problem: Problem | None) -> Activity:
    details = [say("asking.project", path=code), *_stopped_by(problem)]
    if decision and decision.plan:
        details.append(say("asking.plan", set_up=_set_up(decision.plan), parts=wording.plan_parts(decision.plan)))
    elif decision:
        details += decision.reasons[:MOST_REASONS]
    has_failed = problem or (decision and not decision.plan)
    title = say("asking.planning_failed" if has_failed else "asking.planning")
    return Activity(title, details, problem.detail if problem else "")


def _ending(watched: Watched, has_failed: bool) -> Message:
    """In the user's own voice."""
    ended = "failed" if has_failed else watched.ended_by
    trained = watched.trained
    device = trained and (trained.gpu or (trained.device or "").upper())
    steps = say("asking.steps_on" if device else "asking.steps", steps=watched.steps, device=device)
    return say(f"asking.ended_{ended}", steps=steps)


def running(script: Script, watched: Watched, findings: Sequence[Finding], tried: Sequence[Message]) -> Activity:
    has_failed = watched.ended_by == "itself" and watched.exit_code != 0
    details = [
        say("asking.command", command=_command(script.words)),
        say("asking.project", path=script.folder),
        _ending(watched, has_failed),
        *(say("asking.tried", cure=cure) for cure in tried),
    ]
    title = say("asking.run_failed" if has_failed else "asking.running")
    if findings:
        title = say("asking.because", title=title, cause=findings[0].title)
    return Activity(title, details, watched.text if has_failed else "", script.python)


def about_to_run(code: Path, script: Script | None) -> Activity:
    """While no run has ended."""
    command = [say("asking.command", command=_command(script.words))] if script else []
    details = [*command, say("asking.project", path=code)]
    return Activity(say("asking.running"), details, python=script.python if script else None)


def using(python: Path, findings: Sequence[Finding] = ()) -> Activity:
    """`findings` are that Python's own."""
    title, faults = say("asking.using"), [finding for finding in findings if finding.severity != "info"]
    if faults:
        title = say("asking.because", title=title, cause=faults[0].title)
    return Activity(title, [finding.explanation for finding in faults[:1]], python=python)


def repairing(python: Path | None, problem: Problem, log: str | None) -> Activity:
    error = "\n".join(filter(None, [log, problem.detail]))
    return Activity(say("asking.repair_failed"), _stopped_by(problem), error, python)


def crashing(problem: Problem | None) -> Activity:
    return Activity(say("asking.crashed"), error=problem.detail if problem else "")
