"""Step 6: each library, the copy that really loads, and the other copies."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtWidgets import QWidget

from assistant.diagnose.chain import chain_of
from assistant.diagnose.finding import Finding
from assistant.report import activities, wording
from assistant.run.verifying import Verified
from assistant.ui.build_view import failure_card
from assistant.ui.cards import card, problem_card, status_card
from assistant.ui.chain_view import chain_card
from assistant.ui.findings import names_card
from assistant.ui.pages.with_findings import PageWithFindings
from assistant.ui.search_map import search_maps, status_of
from assistant.ui.state import State
from assistant.ui.stopwatch import Stopwatch
from assistant.ui.tasks import Task
from assistant.ui.widgets import Fold, RawText, busy_bar, button, label, row


class VerifyPage(PageWithFindings):
    name = "verify"
    next_text = "verify.next"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.task: Task[Verified] = Task(state.dispatcher, self._ended)
        self._findings: dict[str, tuple[Finding, ...]] = {}  # by framework

    def enter(self) -> None:
        if self.state.came_from in ("machine", "owned", "install"):
            self.back_to = "machine" if self.state.came_from == "machine" else "owned"
        self.state.verified = self.state.proof = None
        self.task.start(self.state.verifier())

    def revisit(self) -> None:
        if self.state.verified is None or self.state.came_from == "repair":
            self.enter()

    def leave(self) -> None:
        if self.task.job:
            self.task.reset()

    def previous(self) -> str:
        return (self.back_to or "owned") if self.state.receipt else "machine"

    def next_label(self) -> str:
        verified = self.state.verified
        is_for_cpu = verified and verified.device == "gpu" and verified.is_cpu_build and not self.state.receipt
        return "verify.next_on_cpu" if is_for_cpu else self.next_text

    def activity(self) -> activities.Activity | None:
        verified, findings = self.state.verified, [one for each in self._findings.values() for one in each]
        return activities.using(Path(verified.python.executable), findings) if verified else None

    def can_advance(self) -> bool:
        return self.state.verified is not None

    def _ended(self) -> None:
        verified = self.state.verified = self.task.result
        self._findings = {one.framework: one.findings for one in (verified.each if verified else ())}
        self.redraw()

    def content(self) -> Iterator[QWidget]:
        tr, verified = self.words, self.state.verified
        if self.task.job:
            yield card(label(tr("progress.verifying"), "heading"), busy_bar(), Stopwatch(tr))
            return
        if self.task.problem:
            yield problem_card(self.task.problem, tr)
        yield from (failure_card(one, tr) for one in (self.state.receipt.failed_builds if self.state.receipt else ()))
        for one in verified.each if verified else ():
            if verified and verified.other_frameworks:
                yield label(one.title, "heading")
            yield from self._of_framework(one, "map" if verified and one.framework == verified.framework else "")
        yield row(button(tr("verify.again"), self.again, "again"))

    def _of_framework(self, verified: Verified, map_name: str) -> Iterator[QWidget]:
        tr, findings = self.words, self._findings.get(verified.framework, ())
        yield self._summary(verified)
        if verified.device == "gpu":
            yield chain_card(chain_of(findings, verified.snapshot, verified.installation), tr)
        yield from self.leading_cards_of(findings)
        if verified.unresolved is not None:
            yield names_card(verified.unresolved, tr, verified.has_code)
            yield from [label(tr("verify.names_later"), "muted")] if verified.unresolved and verified.has_code else []
        if verified.libraries:
            yield Fold(tr("verify.map"), lambda: card(*search_maps(verified, tr)), bool(findings), map_name)
            lines = (line for library in verified.libraries for line in wording.library_lines(library, tr))
            yield Fold(tr("verify.paths"), card(RawText("\n".join(lines))))

    def _summary(self, verified: Verified) -> QWidget:
        tr, count = self.words, len(verified.libraries)
        statuses = [status_of(verified, library) for library in verified.libraries]
        if failed := sum(status in ("error", "warning") for status in statuses):
            return status_card("error", tr("verify.some_fail", failed=failed, count=count))
        if untried := statuses.count("idle"):
            return status_card("warning", tr("verify.some_untried", untried=untried, count=count))
        not_proof = label(tr("verify.not_proof"), "muted")
        if verified.uses_directml:
            return status_card("good", tr("verify.directml"), not_proof)
        if count:
            return status_card("good", tr("verify.all_load", count=count), not_proof)
        if verified.device == "cpu":
            return status_card("good", tr("verify.none_needed"), not_proof)
        return status_card("warning", tr("verify.cpu_build" if verified.is_cpu_build else "verify.none_known"))
