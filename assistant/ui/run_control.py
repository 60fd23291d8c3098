"""The work behind the Run page, one piece at a time: read the code, run it, seek a cure, make it, undo."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

from assistant.core.base import say
from assistant.core.jobs import Event, Job, Step
from assistant.run.watched import CTRL_C, Printed, Quiet, Script, Trained
from assistant.ui.command_form import CommandForm
from assistant.ui.output_pane import OutputPane
from assistant.ui.pages.base import Page
from assistant.ui.progress import Progress
from assistant.ui.python_picker import PythonPicker
from assistant.ui.tasks import Task
from assistant.workflow import last_runs, run_choices
from assistant.workflow.forward_edits import make_edits
from assistant.workflow.run_choices import Code, WaitingEdits
from assistant.workflow.run_rounds import Rounds
from assistant.workflow.running import Attempt, RunRequest

T = TypeVar("T")
Work = Literal["reading", "running", "thinking", "curing", "undoing"]


class RunControl:
    def __init__(self, page: Page, counted: Callable[[], None]) -> None:
        """`counted` is called when only the figures of the training have changed, which needs no redraw."""
        self._page, self._counted = page, counted
        self.progress, self.picker, self.pane = Progress(page), PythonPicker(page), OutputPane(page.words)
        # Its result is what follows the work, on the window's thread.
        self.task: Task[Callable[[], None]] = Task(page.state.dispatcher, self._ended, self._progressed)
        self.work: Work = "reading"  # that goes on, or ended last
        self.retry: Callable[..., None] = page.redraw
        self.code: Code | None = None
        self.form: CommandForm | None = None
        self.waiting: WaitingEdits | None = None
        self.rounds: Rounds | None = None
        self.trained: Trained | None = None
        self.consents: set[str] = set()  # for the cure on offer
        self.is_choosing = True  # the form is shown, and not the last run
        self.is_undone = self.is_quiet = False
        self.is_stopping = False  # the script was asked to stop, and may be saving
        self.afterwards: Callable[[], object] | None = None  # where the user wants to go once it has ended

    def begin(self, python: Path | None, code: Path | None) -> None:
        self.code = self.form = self.rounds = self._page.problem = None
        self.is_choosing, self.is_undone = True, False
        self.task.reset()
        self.picker.reset(python)
        if code:
            self.read(code)

    def is_at(self, *works: Work) -> bool:
        return self.task.job is not None and self.work in works

    @property
    def last(self) -> Attempt | None:
        return self.rounds.series.attempts[-1] if self.rounds and self.rounds.series.attempts else None

    def _start(self, work: Work, do: Callable[[Job], T], then: Callable[[T], None], retry: Callable[..., None]) -> None:
        self.work, self.retry, self.is_undone, self._page.problem = work, retry, False, None
        self.afterwards = None
        self.progress.restart(Step(say("run_page.one_moment")))
        self.task.start(lambda job: partial(then, do(job)), gives_way=work != "running")
        self._page.verticalScrollBar().setValue(0)
        self._page.redraw()

    def _ended(self) -> None:
        self._page.problem = self.task.problem
        if self.rounds and (current := self.rounds.series.current):
            self._page.state.user_log = current.watched.text if current.outcome == "failed" else None
        afterwards, self.afterwards = self.afterwards, None
        if afterwards:
            afterwards()
        elif self.task.result:
            self.task.result()
        self._page.redraw()

    def _progressed(self, event: Event) -> None:
        if isinstance(event, Trained):
            before, self.trained = self.trained, event
            is_same_place = before is not None and (before.device, before.gpu) == (event.device, event.gpu)
            (self._counted if is_same_place else self._page.redraw)()
            return
        if isinstance(event, Quiet):
            self.is_quiet = event.is_quiet
            self._page.redraw()
            return
        if self.work == "running" and isinstance(event, Step):  # the script has ended, and is being diagnosed
            self.work = "thinking"
        self.progress.follow(event)

    def read(self, path: Path) -> None:
        def look(job: Job) -> tuple[Code, WaitingEdits | None]:
            code = run_choices.read_code(path, job)
            return code, run_choices.edits_waiting_for(code, python, job)

        def offer_commands(found: tuple[Code, WaitingEdits | None]) -> None:
            code, self.waiting = found
            self.code, self.form = code, CommandForm(code.project, self._page.redraw)
            if last := python and last_runs.of(python, Path(code.project.folder)):
                self.form.fill(Path(last.folder), last.words)
            self.rounds, self.is_choosing = None, True
            if self.picker.chosen is None:
                self.picker.search(code.project)

        python = self.picker.chosen
        self._start("reading", look, offer_commands, partial(self.read, path))

    def make_waiting_edits(self) -> None:
        def made(_: object) -> None:
            self.waiting = None

        assert self.waiting and self.code
        again = partial(self.read, self.code.path)
        self._start("curing", partial(make_edits, self.waiting.edits, self.waiting.python), made, again)

    def choose_command(self) -> None:
        assert self.rounds and self.form
        script = self.rounds.series.script
        self.form.fill(script.folder, script.words)
        self.is_choosing, self._page.problem = True, None
        self._page.redraw()

    def run_in(self, python: Path) -> None:
        """Offers the same command in another Python."""
        self.picker.reset(python)
        self.choose_command()

    def run_chosen(self, steps: int | None) -> None:
        form, python = self.form, self.picker.chosen
        assert form and python
        self._page.attempt(lambda: self.run(form.script(python), steps))

    def run(self, script: Script, steps: int | None) -> None:
        def start(request: RunRequest) -> None:
            self.rounds = self.rounds.continued_with(request) if self.rounds else Rounds(request)
            self.run_again()

        assert self.code
        prepare = partial(run_choices.prepare, self.code, script, steps, self._page.state.sources)
        self._start("reading", prepare, start, partial(self.run, script, steps))

    def run_again(self) -> None:
        self.pane.restart()
        rounds, backlog, keyboard = self.rounds, self.pane.backlog, self.pane.keyboard
        assert rounds

        def watch(job: Job) -> Attempt:
            post = job.emit  # into the window's queue, which has no bound, so the output goes round it
            job.emit = lambda event: backlog.add(event.text) if isinstance(event, Printed) else post(event)
            return rounds.run(job, keyboard)

        self.is_choosing = self.is_stopping = self.is_quiet = False
        self.trained = self.waiting = None
        self._start("running", watch, lambda _: self.seek() if rounds.may_have_cure else None, self.run_again)

    def run_in_new_rounds(self) -> None:
        """The cures so far stay, and can be undone under "My environments"."""
        assert self.rounds
        series = self.rounds.series
        self.rounds = Rounds(replace(series.request, script=series.script, sources=self._page.state.sources))
        self.run_again()

    def stop(self, then: Callable[[], object] | None = None) -> None:
        """As Ctrl+C in a terminal. The script gets one interrupt, however often this is called."""
        self.is_stopping, self.afterwards = True, then
        self.pane.keyboard.put(CTRL_C)
        self._page.verticalScrollBar().setValue(0)
        self._page.redraw()

    def stop_now(self) -> None:
        if self.task.job:
            self.task.job.cancel()
        self._page.redraw()

    def seek(self, from_the_start: bool = False) -> None:
        assert self.rounds
        if from_the_start:
            self.rounds.start_over()
        self.consents = set()
        self._start("thinking", self.rounds.offer_next, lambda _: None, self.seek)

    def cure(self, *files: Path) -> None:
        """`files` are those that the user downloaded."""
        assert self.rounds
        then = self._page.redraw if self.rounds.has_trained_long else self.run_again
        self._start("curing", partial(self.rounds.make, files=files), lambda _: then(), self.cure)

    def undo_all(self, force: bool = False) -> None:
        def undone(_: None) -> None:
            self.is_undone = True
            self.choose_command()

        rounds = self.rounds
        assert rounds
        self._start("undoing", lambda job: rounds.undo_all(force), undone, self.undo_all)
