"""Step 8: runs the user's own code, and cures what stops it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QWidget

from assistant.apply.in_place.transaction import ChangedSince
from assistant.core.base import Problem
from assistant.core.jobs import Job
from assistant.knowledge.rules import Rebuild
from assistant.report import activities
from assistant.system.command_text import command_line
from assistant.system.interpreter import guess_prefix
from assistant.ui import run_views
from assistant.ui.blue_button import with_blue
from assistant.ui.cards import card, licences_card, marked, problem_card, status_card
from assistant.ui.changes_view import changed_since_card
from assistant.ui.code_choice import code_buttons
from assistant.ui.command_form import command_text
from assistant.ui.edits_view import edits_card
from assistant.ui.findings import finding_view
from assistant.ui.icons import Icon
from assistant.ui.pages.base import Page, local_file
from assistant.ui.progress import mirrors_button, ways_on
from assistant.ui.run_control import RunControl
from assistant.ui.state import State, ToRun
from assistant.ui.widgets import Column, Fold, RawText, busy_bar, button, folder_button, form, label, row, sentence
from assistant.workflow import run_choices
from assistant.workflow.run_rounds import Rounds
from assistant.workflow.running import MOST_ROUNDS, Attempt


class RunPage(Page):
    name = "run_page"
    takes_enter = False

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.control, self._figures = RunControl(self, self._count), label("")
        self.add_lasting(self.control.pane)

    def enter(self) -> None:
        self.back_to = "window" if self.state.came_from == "project" else self.state.came_from
        self.control.begin(*self.state.to_run)

    def leave(self) -> None:
        control = self.control
        control.task.reset()
        control.picker.task.reset()
        self.state.to_run = ToRun(control.picker.chosen, control.code.place if control.code else None)

    def runs_users_code(self) -> bool:
        return self.control.is_at("running")

    def previous(self) -> str | None:
        return self.back_to if self.can_advance() else None

    def can_advance(self) -> bool:
        return not self.control.is_at("curing", "undoing")

    def is_next_main(self) -> bool:
        last = None if self.control.task.job or self.control.is_choosing else self.control.last
        return last is not None and last.outcome != "failed" and last.watched.ended_by != "steps" and not last.findings

    def next_label(self) -> str:
        return "run_page.how_to_use" if self.control.rounds else "run_page.skip"

    def following(self) -> str:
        python = self.control.picker.chosen
        if receipt := run_choices.receipt_of(python) if python else None:
            self.state.select(receipt)
        return "done" if python else "window"

    def activity(self) -> activities.Activity | None:
        code, rounds, last = self.control.code, self.control.rounds, self.control.last
        if not (rounds and last) or self.runs_users_code():
            return activities.about_to_run(code.path, rounds.series.script if rounds else None) if code else None
        series = rounds.series
        current, tried = series.current or last, [one.made.proposal.cure.text for one in series.attempts if one.made]
        return activities.running(current.script, current.watched, current.findings, tried)

    def takes(self, source: QMimeData) -> bool:
        return bool(local_file(source)) and self.control.task.job is None

    def take(self, source: QMimeData) -> None:
        self.control.read(Path(local_file(source) or ""))

    def _set_up_anew(self) -> None:
        assert self.control.code
        self.state.code = self.control.code.path
        self.jump.emit("project")

    def _count(self) -> None:
        self._figures.setText(run_views.figures(self.control.trained, self.words))

    def intro(self) -> str:
        return super().intro() if self.control.is_choosing else ""

    def content(self) -> Iterator[QWidget]:
        tr, control = self.words, self.control
        job, last, is_live = control.task.job, control.last, control.is_at("running")
        control.pane.draw(tr, is_live, last.watched.log if last and not is_live else None)
        control.pane.setVisible(is_live or (last is not None and not control.is_choosing))
        if job and is_live:
            yield self._stopping(job) if control.is_stopping else self._running()
        elif job and control.work == "undoing":  # it is short, and cannot be stopped
            yield card(label(tr("repair.undoing"), "heading"), busy_bar())
        elif job:
            yield from control.progress.cards(job)
        else:
            yield from [self._problem(self.problem)] if self.problem else []
            yield from [status_card("info", tr("run_page.undone"))] if control.is_undone else []
            if control.rounds and last and not control.is_choosing:
                yield from self._outcome(control.rounds, last)
            else:
                yield from self._choice()
            yield from self._history()

    def _problem(self, problem: Problem) -> QWidget:
        tr, control = self.words, self.control
        if isinstance(problem, ChangedSince) and control.rounds:
            made = (cure.proposal.plan.changes for cure in control.rounds.series.cures)
            return changed_since_card(problem, made, partial(control.undo_all, True), tr)
        if control.is_choosing and control.work != "undoing":  # the form below is the way on
            return problem_card(problem, tr)
        if control.work == "thinking" and control.retry == control.run_again:  # "Run again" stands below, by that name
            return problem_card(problem, tr)
        again = control.run_again if problem.code == "repair-outdated" else control.retry
        ways = (*ways_on(problem, tr, self, again), *mirrors_button(problem, self.state, control.run_in_new_rounds))
        return with_blue(problem_card(problem, tr, *ways), "without-proxy", "mirrors")

    def _choice(self) -> Iterator[QWidget]:
        tr, control = self.words, self.control
        code, chosen = control.code, control.form
        if not (code and chosen):
            buttons = row(*code_buttons(tr, self, control.read, is_main=True))
            about = Column(label(tr("run_page.which_code"), "heading"), label(tr("project.drop"), "muted"), buttons)
            yield card(row(Icon("folder"), about, grow=1, top=True))
            return
        if (waiting := control.waiting) and waiting.python == control.picker.chosen:
            yield edits_card(
                waiting.edits, tr, row(button(tr("forward.accept"), control.make_waiting_edits, "edit", True))
            )
        python = control.picker.view(partial(control.picker.search, code.project))
        fields = {tr("run_page.code"): RawText(str(code.path), ""), tr("run_page.python"): python}
        yield card(form(fields | chosen.fields(tr, self)))
        unpacks = tr("run_page.will_unpack", file=code.project.archive, folder=code.project.folder)
        can_run = control.picker.chosen is not None and control.picker.task.job is None
        yield card(chosen.launch(tr, control.run_chosen, can_run), *([sentence(unpacks)] if code.is_packed else []))
        others = (row(*code_buttons(tr, self, control.read)), row(self._new_environment()))
        yield Fold(tr("run_page.other_code"), Column(*others), control.picker.chosen is None, "others")

    def _new_environment(self) -> QWidget:
        return button(self.words("run_page.new_environment"), self._set_up_anew, "new-environment")

    def _running(self) -> QWidget:
        tr, control = self.words, self.control
        assert control.rounds and control.code
        series = control.rounds.series
        self._figures = label(run_views.figures(control.trained, tr))
        stop = button(tr("run_page.stop"), control.stop, "stop")
        if control.is_quiet:
            return run_views.quiet_card(series.script, control.code.project, self._figures, stop, tr)
        has_card = bool(control.code.hardware.gpus) and not series.request.cpu
        return run_views.running_card(series.script, control.trained, has_card, self._figures, stop, tr)

    def _stopping(self, job: Job) -> QWidget:
        tr, control = self.words, self.control
        assert control.rounds
        self._figures = label(run_views.figures(control.trained, tr))
        if job.cancelled or control.rounds.series.request.steps is not None:  # a trial gets no time to save
            return status_card("busy", tr("run_page.stopping"), self._figures)
        notes = [label(tr("run_page.leaves_afterwards"), "strong")] if control.afterwards else []
        # Away from where Stop was, so that a double click does not end the saving.
        now = row(button(tr("run_page.stop_now"), control.stop_now, "stop-now"))
        words = self._figures, *notes, label(tr("run_page.second_stop"))
        return status_card("busy", tr("run_page.time_to_save"), *words, now)

    def _outcome(self, rounds: Rounds, last: Attempt) -> Iterator[QWidget]:
        tr, control, series = self.words, self.control, rounds.series
        current, command = series.current or last, command_text(command_line(series.script.words))
        if rounds.awaits_run:
            question = label(tr("run.again_question"))
            yield status_card("info", tr("repair.made"), question, command, self._ways_to_run(rounds, False))
            return
        taken_back = series.attempts[-2].made if current is not last else None
        notes: list[QWidget] = [label(tr(f"run.taken_back_{taken_back.taken_back}"), "strong")] if taken_back else []
        if series.script != series.request.script and current.outcome != "failed":
            how = command_line(series.script.words)
            notes.append(sentence(tr("run.from_now_on", folder=series.script.folder, command=how)))
        if current.outcome == "trained" and control.code and control.code.hardware.has_no_gpu:
            notes.append(label(tr("run_page.no_card"), "muted"))
        if not current.findings:
            is_trial = current.watched.ended_by == "steps"
            yield run_views.ending_card(current, tr, *notes, command, self._ways_to_run(rounds, is_trial))
            return
        yield run_views.ending_card(current, tr, *notes, command)
        if offer := rounds.offer:
            another = button(tr("run_page.another_cure"), control.seek, "another")
            yield run_views.cure_card(offer, not rounds.has_trained_long, control.consents, control.cure, [another], tr)
            yield from [licences_card(tr)] if offer.proposal.plan.has_nvidia_files else []
        else:
            yield from self._without_cure(rounds, current)
        yield self._ways_to_run(rounds, False)

    def _without_cure(self, rounds: Rounds, current: Attempt) -> Iterator[QWidget]:
        tr, control, series = self.words, self.control, rounds.series
        if series.is_exhausted:
            go_on = button(tr("run_page.go_on"), control.run_in_new_rounds, "go-on", is_main=True)
            yield status_card("info", tr("run.exhausted", rounds=MOST_ROUNDS), row(go_on))
        elif rounds.may_have_cure and not self.problem:  # the search was cancelled
            yield row(button(tr("run_page.seek"), control.seek, "seek", is_main=True))
        elif rounds.has_passed_over:
            back = button(tr("run_page.first_cure"), partial(control.seek, True), "first-cure", is_main=True)
            yield status_card("info", tr("run_page.no_other_cure"), row(back))
        findings = [finding_view(one, tr, set_up=lambda selection: self._set_up_anew()) for one in rounds.findings]
        ways = [self._new_environment()] if current.notes or any(f.is_repairable for f in current.findings) else []
        if current.outcome == "failed":
            ways.append(button(tr("window.step_explain"), partial(self.jump.emit, "explain"), "explain"))
        twin = run_choices.twin_of(str(guess_prefix(current.script.python))) if ways else None
        is_proved = twin is not None and twin.test_passed and twin.plan.device == "gpu"
        if twin and is_proved and any(finding.cures_of(Rebuild) for finding in current.findings):
            there = button(tr("project.use_same"), partial(control.run_in, twin.python), "run-in-twin", is_main=True)
            yield card(row(marked("info", sentence(tr("twin.exists", name=twin.name))), there, grow=0))
        cause = card(findings[0], *(marked("info", sentence(tr(note))) for note in current.notes), row(*ways))
        yield with_blue(cause) if current.outcome == "failed" else cause
        if findings[1:]:
            yield Fold(tr("explain.also"), card(*findings[1:]), name="also")

    def _ways_to_run(self, rounds: Rounds, in_full: bool) -> QWidget:
        tr, steps = self.words, None if in_full else rounds.series.request.steps
        text = tr("run_page.run_in_full" if in_full else "run_page.trial_again" if steps else "run_page.run_again")
        again = button(
            text, partial(self.control.run, rounds.series.script, steps), "run", is_main=in_full or rounds.awaits_run
        )
        change = button(tr("run_page.change_command"), self.control.choose_command, "change")
        has_results = self.control.last is not None and self.control.last.outcome != "failed" and not in_full
        results = [folder_button(tr("run_page.open_folder"), rounds.series.script.folder)] if has_results else []
        buttons = row(again, change, *results)
        warns = rounds.has_trained_long and not rounds.awaits_run
        return Column(buttons, label(tr("run_page.starts_over"), "muted")) if warns else buttons

    def _history(self) -> Iterator[QWidget]:
        tr, control = self.words, self.control
        series = control.rounds.series if control.rounds else None
        if series is None or not (len(series.attempts) > 1 or series.cures):
            return
        attempts = series.attempts[:]
        made = sum(attempt.made is not None for attempt in attempts)
        title = tr("run_page.history", runs=len(attempts), cures=made)
        fold = Fold(title, lambda: card(*run_views.history(attempts, tr)), name="history")
        undo = [button(tr("run_page.undo_all"), control.undo_all, "undo-all")] if series.cures else []
        yield row(fold, *undo, grow=0, top=True)
