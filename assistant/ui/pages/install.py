"""Step 5: the download and the install, with pause, cancel and resume."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from assistant.apply.receipts import Receipt
from assistant.core.base import Problem
from assistant.core.jobs import Job
from assistant.diagnose.logs.cases import causes_of
from assistant.report import activities
from assistant.ui.blue_button import with_blue
from assistant.ui.cards import card, problem_card, status_card
from assistant.ui.findings import finding_view
from assistant.ui.pages.base import Page
from assistant.ui.progress import Progress, ways_on
from assistant.ui.state import State, ToRun
from assistant.ui.tasks import Task
from assistant.ui.widgets import RawText, button, label, row
from assistant.workflow import review
from assistant.workflow.forward_edits import make_edits
from assistant.workflow.install import install


class InstallPage(Page):
    name = "install"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.progress = Progress(self)
        self.task: Task[Receipt] = Task(state.dispatcher, self._ended, self.progress.follow)

    def enter(self, again: bool = False, files: Sequence[Path] = ()) -> None:
        accepted = self.state.review
        assert accepted
        edits = self.state.edits if accepted.receipt.plan.project else ()

        def work(job: Job) -> Receipt:
            # Space and downloads have changed since the first try.
            receipt = install(review.measure(accepted.receipt, accepted.sources) if again else accepted, job, files)
            if edits:
                # As for a file that has changed since. The Run page offers them anew.
                with contextlib.suppress(Problem):
                    make_edits(edits, receipt.python, job)
            return receipt

        self.progress.restart()
        self.task.start(work)

    def previous(self) -> str | None:
        return None if self.task.job else "review"

    def can_leave(self) -> bool:
        return True

    def leave(self) -> None:
        if self.task.job:  # the first page offers to continue it
            self.task.reset()

    def activity(self) -> activities.Activity | None:
        return activities.installing(self.state.review.receipt, self.task.problem) if self.state.review else None

    def can_advance(self) -> bool:
        return self.task.result is not None

    def _ended(self) -> None:
        if self.task.result:
            self.state.select(self.task.result)
            self.jump.emit("verify")
        else:
            self.redraw()

    def _again(self, *files: Path) -> None:
        self.enter(again=True, files=files)
        self.redraw()

    def _other_ways(self) -> Iterator[QWidget]:
        tr, plan = self.words, self.state.plan
        yield button(tr("install.other_source"), self.back_wanted.emit, "other-source")
        if plan and plan.project and plan.code_folder:
            code = Path(plan.project.archive or review.project_path(plan.project, self.state.code))
            yield button(tr("run_page.own_python"), partial(self._run_elsewhere, code), "own-python")

    def _run_elsewhere(self, code: Path) -> None:
        self.state.to_run = ToRun(None, code)
        self.jump.emit("run_page")

    def content(self) -> Iterator[QWidget]:
        tr, problem = self.words, self.task.problem
        if self.task.job:
            yield from self.progress.cards(self.task.job)
        elif problem:
            yield label(tr("install.failed"), "heading")
            yield with_blue(problem_card(problem, tr, *ways_on(problem, tr, self, self._again)), "without-proxy")
            yield row(*self._other_ways())
            yield from (card(finding_view(finding, tr)) for finding in causes_of(problem))
        elif installed := self.task.result:  # the user has come back to this step
            yield status_card("good", tr("install.finished", name=installed.name), RawText(installed.prefix))
        else:
            go_on = button(tr("window.continue"), self._again, "again", is_main=True)
            yield status_card("idle", tr("install.cancelled"), row(go_on))
