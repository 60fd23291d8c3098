"""Puts the diagnostics together in memory, so that they can be looked at before they are written."""

import os
import platform
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec.structs import replace

from assistant import __version__
from assistant.core.base import LANGUAGES, BadInput, Language, Message, PythonKind, say
from assistant.diagnose.logs.cleaning import tidy
from assistant.diagnose.training_result import STAGES, StageState
from assistant.knowledge import resources
from assistant.knowledge.translation import Translator
from assistant.libraries import library
from assistant.machine.snapshot import DriverState, Snapshot
from assistant.report import archive, documents, public_json, questions
from assistant.report.activities import Activity
from assistant.report.contents import EXAMPLE, USER_LOG, Report
from assistant.report.personal.identity import own_identity
from assistant.report.redaction import Kind, Redactor, texts_in
from assistant.run.proving import Proof
from assistant.run.verifying import Verified
from assistant.system import logbook
from assistant.workflow.open_reports import findings_of, own_findings

LONGEST_LOG = 2**20  # characters; of a longer one, the start, the end and the unusual lines are kept
LONGEST_LINE = 2000  # of those unusual ones
LINES_OF_A_FAILURE = 10


@dataclass(frozen=True)
class Diagnostics:
    entries: dict[str, str]  # the zip's files, exactly
    replaced: Message

    @property
    def is_report(self) -> bool:
        return archive.SNAPSHOT_FILE in self.entries

    def question(self, language: Language) -> str:
        return self.entries[f"question.{language}.md"]

    def message(self, language: Language) -> str:
        return self.entries[f"chat.{language}.txt"]


def check_target(path: Path) -> None:
    """Refuses to overwrite anything but an earlier report: another file, such as the log, was named by mistake."""
    if os.path.isfile(path) and path.stat().st_size:
        try:
            archive.read(path)
        except BadInput as error:
            raise BadInput(say("problem.would_overwrite", file=path)) from error


def _shortened(log: str) -> str:
    """Shortens a long log by cutting at line ends, so that no secret is left half there and unrecognised."""
    if len(log) <= LONGEST_LOG:
        return log
    start, end = log[: LONGEST_LOG // 8].rpartition("\n")[0], log[-LONGEST_LOG // 2 :]
    end = end.partition("\n")[2] or end.partition(" ")[2]
    # A long run prints the same few lines with other numbers, and an error may lie between them.
    middle = log[len(start) : log.rfind("\n", 0, len(log) - len(end)) + 1].splitlines()
    unusual = {" ".join(filter(str.isalpha, line.split())): line for line in middle if len(line) < LONGEST_LINE}
    between = "\n".join([*unusual.values(), ""])[: LONGEST_LOG // 4].rpartition("\n")[0]
    return "\n[…]\n".join([start, *filter(None, [between.strip("\n")]), end])


def _words_of_the_format(snapshot: Snapshot) -> set[str]:
    """Returns the words that the report's format needs. They survive outside paths even if a user has that name."""
    choices = (DriverState, PythonKind, StageState, library.Origin, library.Component)
    frameworks = resources.catalogue().frameworks
    return {
        EXAMPLE,
        *STAGES,
        *re.findall(r"[A-Za-z]{3,}", " ".join([*(gpu.name for gpu in snapshot.gpus), *snapshot.other_cards])),
        *(word for choice in choices for option in get_args(choice) for word in option.split("-")),
        *(word for row in frameworks for word in (row.name, row.module, *row.distributions)),
        *(name for python in snapshot.pythons for name in python.packages),
    }


def _json(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode() + "\n"


def gather(
    snapshot: Snapshot, verified: Verified | None = None, proof: Proof | None = None, user_log: str | None = None
) -> Report:
    verified = proof.verified if proof else verified
    if verified:
        others = [python for python in snapshot.pythons if python.executable != verified.python.executable]
        snapshot = replace(snapshot, pythons=(verified.python, *others))
    test = replace(proof.result, log=_shortened(proof.result.log)) if proof else None
    logs = ({} if user_log is None else {USER_LOG: user_log}) | ({"training.log": test.log} if test else {})
    return Report(snapshot, test, logs | logbook.all_logs())


def gather_for(activity: Activity, snapshot: Snapshot) -> Report:
    """Without the errors and tests of what the user did earlier, which would be taken for this one's."""
    return replace(gather(snapshot, user_log=activity.error or None), account=activity.account())


def _with_plain_names(snapshot: Snapshot, raw: Snapshot, redactor: Redactor) -> Snapshot:
    """Redacts the environments' names as folder names, because each is named after its folder."""
    names = (redactor.folder_name(python.name) for python in raw.pythons)
    pythons = (replace(python, name=name) for python, name in zip(snapshot.pythons, names, strict=True))
    return replace(snapshot, pythons=tuple(pythons))


def _with_true_lengths(snapshot: Snapshot, raw: Snapshot) -> Snapshot:
    """Keeps PATH entries' original lengths, which aliases change: a cut-off PATH is known by its exact length."""
    if not (snapshot.windows_path and raw.windows_path):
        return snapshot
    parts = {
        part: tuple(
            new if len(new.text) == len(old.text) else replace(new, length=old.length or len(old.text))
            for new, old in zip(getattr(snapshot.windows_path, part), getattr(raw.windows_path, part), strict=True)
        )
        for part in ("current", "system", "user")
    }
    return replace(snapshot, windows_path=replace(snapshot.windows_path, **parts))


def _redacted(raw: Report) -> tuple[Report, dict[Kind, int]]:
    redactor = Redactor(own_identity(), _words_of_the_format(raw.snapshot))
    logs = dict(raw.logs)
    if USER_LOG in logs:
        # Tidy the log as `explain` does: colour codes and a console's line breaks split secrets, and so hide them.
        logs[USER_LOG] = "\n".join(tidy(logs[USER_LOG], resources.signs().words))
    values = msgspec.to_builtins(replace(raw, logs={name: _shortened(text) for name, text in logs.items()}))
    kept = set(logs.get(USER_LOG, "").splitlines())  # the others, such as a notebook's code, may name its secrets
    others = "\n".join(line for line in raw.logs.get(USER_LOG, "").splitlines() if line not in kept)
    redactor.learn([*texts_in(values), _shortened(others)])
    report = msgspec.convert(redactor.data(values), Report)
    snapshot = _with_true_lengths(_with_plain_names(report.snapshot, raw.snapshot, redactor), raw.snapshot)
    return replace(report, snapshot=snapshot), redactor.counts


def prepare(raw: Report, tr: Translator) -> Diagnostics:
    """Builds every document from the redacted report, so that none can hold anything that was redacted."""
    report, counts = _redacted(raw)
    own = own_findings(report)
    findings = findings_of(report, own)
    asked = [(words, questions.question_of(report, findings, own, words)) for words in map(Translator, LANGUAGES)]
    listed: public_json.Json = {"findings": public_json.findings_json(findings, tr)}
    listed |= {"test": public_json.training_json(report.test, (), tr)} if report.test else {}
    entries = {
        "summary.txt": documents.summary(report, findings, tr),
        "report.html": documents.page(report, findings, tr),
        **{f"question.{words.language}.md": questions.for_a_forum(question, words) for words, question in asked},
        **{f"chat.{words.language}.txt": questions.for_a_chat(question, words) for words, question in asked},
        "findings.json": public_json.encode(listed).decode(),
        archive.SNAPSHOT_FILE: _json(report.snapshot),
        **({archive.TEST_FILE: _json(report.test)} if report.test else {}),
        **({archive.ACCOUNT_FILE: _json(report.account)} if report.account else {}),
        **{f"logs/{name}": text for name, text in report.logs.items()},
    }
    return Diagnostics(entries, say("report.replaced", **{kind: counts.get(kind, 0) for kind in get_args(Kind)}))


def without_examination(activity: Activity | None, failure: str, user_log: str | None) -> Diagnostics:
    """When the report itself cannot be made, which is when it is needed most. It is only the question, as text."""
    error = _shortened((activity.error if activity else user_log) or "")
    tidied = [tidy(text, resources.signs().words) for text in dict.fromkeys([error, failure]) if text]
    raw = ["\n".join(lines[-LINES_OF_A_FAILURE:]) for lines in tidied]
    redactor, entries = Redactor(own_identity()), dict[str, str]()
    redactor.learn([error, *map("\n".join, tidied)])
    for tr in map(Translator, LANGUAGES):
        title = tr(activity.title if activity else "asking.crashed")
        text = redactor.text("\n\n".join([title, f"{tr('window.name')} {__version__} ({platform.platform()})", *raw]))
        entries |= {f"chat.{tr.language}.txt": text, f"question.{tr.language}.md": textwrap.indent(text, "    ")}
    return Diagnostics(entries, say("asking.only_the_error"))


def save(path: Path, diagnostics: Diagnostics) -> None:
    archive.write(path, diagnostics.entries)
