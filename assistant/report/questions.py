"""A request for help, short enough to be read and complete enough to be answered: for a forum, and for a chat."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from assistant.diagnose.finding import Finding
from assistant.knowledge import resources
from assistant.knowledge.translation import Translator
from assistant.report import wording
from assistant.report.contents import USER_LOG, Report

MOST_FINDINGS, MOST_PYTHONS, LONGEST_TITLE = 3, 3, 120
LINES_IN_A_FORUM, LONGEST_LINE = 25, 300
LINES_IN_A_CHAT, LONGEST_CHAT_LINE, LONGEST_CHAT = 8, 160, 2000  # the last in characters: it is read on a phone
_ERROR_LINE = re.compile(r"[\w.]*(Error|Exception)\b")


@dataclass(frozen=True)
class Question:
    title: str
    doing: Sequence[str]
    intro: str
    facts: Sequence[str]
    error: Sequence[str]
    found: Sequence[Finding]  # about what the user asks
    noticed: Sequence[Finding]  # elsewhere on the computer


def _faults(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity != "info"][:MOST_FINDINGS]


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _facts(report: Report, faults: Sequence[Finding], tr: Translator) -> list[str]:
    snapshot, at_fault = report.snapshot, {finding.python for finding in faults}
    facts = [row[1:] for row in wording.machine_facts(snapshot, tr) if row[0] not in ("disk", "ram")]
    used = [p for p in snapshot.pythons if report.account and p.executable == report.account.python]
    is_of_test = report.test and USER_LOG not in report.logs  # the tested Python is the first
    notable = (p for p in snapshot.pythons if p.installations or p.is_default or p.executable in at_fault)
    ranked = sorted(notable, key=lambda p: (p.executable not in at_fault, not p.installations, not p.is_default))
    for python in used if report.account else snapshot.pythons[:1] if is_of_test else ranked[:MOST_PYTHONS]:
        shown = [f"{name} {python.packages[name]}" for name in resources.packages().shown if name in python.packages]
        facts.append((wording.python_title(python, tr), ", ".join([wording.python_contents(python, tr), *shown])))
    verdict = [wording.verdict(report.test, tr)] if report.test else []
    return [*(tr("machine.fact", label=name, value=value) for name, value in facts), *verdict]


def question_of(report: Report, findings: Sequence[Finding], own: Sequence[Finding], tr: Translator) -> Question:
    """`own` are the findings of the report's error or failed test. The computer's count only where it has neither."""
    failed = report.test.failed_rung if report.test else None
    raw = report.logs.get(USER_LOG) or (failed.detail if failed else "")
    error = [line for line in raw.splitlines() if line.strip()]
    is_about_computer = not (report.account or error or report.test)
    found = _faults(findings if is_about_computer else own)
    told = [finding.title for finding in found]
    noticed = [] if is_about_computer else _faults(one for one in findings if one.title not in told)
    if report.account:
        title = report.account.title_in(tr.language)
    elif found:
        title = tr(found[0].title)
    elif error:
        last = next(filter(_ERROR_LINE.match, reversed(error)), error[-1])
        title = tr("asking.error", line=_cut(last.strip(), LONGEST_TITLE))
    else:
        title = tr("asking.how_to_go_on" if report.test and report.test.passed else "report.ask_title")
    doing = report.account.details.get(tr.language, ()) if report.account else ()
    intro = tr("report.example" if report.is_example else "asking.computer" if doing else "report.ask_intro")
    return Question(title, doing, intro, _facts(report, found, tr), error, found, noticed)


def _inline(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", " ".join(text.split()))


def _listed(texts: Iterable[str]) -> list[str]:
    return [f"- {_inline(text)}" for text in texts]


def _fenced(lines: Iterable[str]) -> list[str]:
    text = "\n".join(line[:LONGEST_LINE] for line in lines)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return [f"{fence}text", text, fence]


def for_a_forum(question: Question, tr: Translator) -> str:
    """In Markdown."""
    lines = [f"### {_inline(question.title)}", "", *([*_listed(question.doing), ""] if question.doing else [])]
    lines += [question.intro, "", *_listed(question.facts)]
    if question.error:
        lines += ["", f"**{tr('report.ask_error')}**", "", *_fenced(question.error[-LINES_IN_A_FORUM:])]
    if question.found:
        lines += ["", f"**{tr('report.ask_found')}**", "", *_listed(tr(one.title) for one in question.found), ""]
        lines += _fenced(line for finding in question.found for line in finding.evidence[:4])
    if question.noticed:
        lines += ["", f"**{tr('asking.noticed')}**", "", *_listed(tr(one.title) for one in question.noticed)]
    return "\n".join([*lines, "", tr("report.ask_end")]) + "\n"


def for_a_chat(question: Question, tr: Translator) -> str:
    """Plain text, as WeChat and QQ show Markdown's signs as they are."""

    def part(heading: str, lines: Iterable[str], longest: int) -> list[str]:
        short = [_cut(line.rstrip(), longest) for line in lines]
        return ["", heading, *short] if short else []

    for longest in range(LONGEST_CHAT_LINE, 0, -20):
        lines = [_cut(question.title, LONGEST_CHAT_LINE), *(_cut(line, longest) for line in question.doing)]
        lines += part(tr("asking.heading", text=tr("report.ask_error")), question.error[-LINES_IN_A_CHAT:], longest)
        lines += part(question.intro, question.facts, longest)
        lines += part(tr("asking.heading", text=tr("report.ask_found")), (tr(f.title) for f in question.found), longest)
        text = "\n".join([*lines, "", tr("report.ask_end")]) + "\n"
        if len(text) <= LONGEST_CHAT:
            break
    return text
