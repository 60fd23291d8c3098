"""A page that shows findings, with their Fix and "Check again" buttons."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from assistant.diagnose.finding import Finding
from assistant.repair.repair_plan import RepairRequest
from assistant.solve.selection import Selection
from assistant.ui.blue_button import with_blue
from assistant.ui.cards import card
from assistant.ui.findings import finding_view
from assistant.ui.pages.base import Page
from assistant.workflow.review import project_path
from assistant.workflow.twin import TwinRequest


class PageWithFindings(Page):
    def again(self) -> None:
        self.enter()
        self.redraw()

    def view_of(self, finding: Finding) -> QWidget:
        if self.state.viewing:
            return finding_view(finding, self.words)
        return finding_view(finding, self.words, partial(self._fix, finding), self.again, self.set_up)

    def cards_of(self, findings: Iterable[Finding]) -> Iterator[QWidget]:
        return (card(self.view_of(finding)) for finding in findings)

    def leading_cards_of(self, findings: Iterable[Finding]) -> Iterator[QWidget]:
        """The first step against a fault is the best one on the page."""
        for finding in findings:
            view = card(self.view_of(finding))
            yield with_blue(view) if finding.severity == "error" and not self.state.viewing else view

    def python_under_test(self) -> str | None:
        return self.state.verified.python.executable if self.state.verified else None

    def repair_request(self) -> RepairRequest:
        """For a finding of this page that names no Python."""
        python = self.python_under_test()
        return RepairRequest(Path(python) if python else None, self.state.sources, cpu=self.state.device == "cpu")

    def set_up(self, selection: Selection) -> None:
        """What takes the place of one of our environments gets its project or its packages."""
        state, ours = self.state, self.state.receipt
        plan = ours.plan if ours and self.python_under_test() == str(ours.python) else None
        if ours and plan and plan.project and not plan.code_folder:
            version = selection if selection.version else None
            state.to_twin, state.twin_origin = TwinRequest(ours.python, cpu=selection.cpu, selection=version), self.name
            self.jump.emit("twin")
            return
        state.snapshot = state.snapshot or (state.verified.snapshot if state.verified else None)
        state.selection = selection
        if plan and plan.project and plan.code_folder:
            state.code = project_path(plan.project, state.code)
            self.jump.emit("project")
        else:
            self.jump.emit("plan" if state.snapshot else "machine")

    def _fix(self, finding: Finding) -> None:
        self.state.to_repair = self.repair_request().for_finding(finding)
        self.jump.emit("repair")
