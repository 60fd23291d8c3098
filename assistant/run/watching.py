"""Runs the user's script as bare `python` would, and watches its output and its training steps."""

import contextlib
import os
import time
from pathlib import Path
from typing import Literal

from assistant.core.jobs import Cancelled, Event, Job
from assistant.run import watch_tree
from assistant.run.watch_card import CardReader, Reading
from assistant.run.watch_crash import last_words
from assistant.run.watch_ctrl_c import first_press_noted
from assistant.run.watch_log import Log, scratch_of
from assistant.run.watch_reports import Place, Reports
from assistant.run.watch_streams import Output, Typing
from assistant.run.watched import Interrupted, Keyboard, Printed, Quiet, Script, Trained, Watched
from assistant.system import folders, interpreter
from assistant.system.host import OS
from assistant.system.text import decode

# In seconds.
_GLANCE = 0.05  # how soon a stop or a typed line is noticed
_BETWEEN_COUNTS = 0.25
_UNTIL_QUIET = 10.0  # or twice the longest silence so far, as a step may take minutes
_FOR_LEFTOVERS = 0.5  # for children to tidy up after the script has ended
_FOR_THE_REST = 2.0  # of the output, after the tree was ended
_FOR_THE_CARD = 3.0  # for a first reading, at the end of a trial


def watch(script: Script, job: Job, *, steps: int | None = None, keyboard: Keyboard | None = None) -> Watched:
    """Returns when the script has ended, has taken `steps` steps, or was stopped. No process of it is left.

    Without a `keyboard` the script reads our own standard input. The first Ctrl+C, ours or the keyboard's,
    interrupts the script and lets it save. A second one of ours, or cancelling the job, ends it at once.
    """
    run = _Run(job, steps)
    try:
        run.follow(script, keyboard)
        return run.result()
    finally:
        run.close()


def _command(script: Script, payload: Path) -> list[str]:
    if not (script.words and script.words[0].lower().endswith(".ipynb")):
        return [str(script.python), *script.words]
    # Decoded here as the project's reader does it, since the user's Python has no library for that.
    (payload / "notebook.json").write_bytes(decode((script.folder / script.words[0]).read_bytes()).encode())
    return [str(script.python), str(payload / "run_notebook.py"), *script.words]


def _variables(python: Path, payload: Path) -> dict[str, str]:
    variables = interpreter.variables_for(python)
    path = os.pathsep.join(filter(None, [str(payload), variables.get("PYTHONPATH")]))
    # Not PYTHONUTF8, which would change what open() does, and hide an error that PyCharm then shows.
    return variables | {"PYTHONPATH": path, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}


class _Run:
    def __init__(self, job: Job, limit: int | None) -> None:
        self._job = job
        self._limit = limit
        self._log = Log()
        self._card = CardReader()
        self._reports: Reports | None = None
        self._output: Output | None = None
        self._ended_by: Literal["itself", "steps", "user"] = "itself"
        self._exit_code: int | None = None
        self._trained: Trained | None = None
        self._place: Place | None = None
        self._first_step: float | None = None
        self._end = 0.0
        self._wants_stop = self._is_interrupted = self._is_quiet = False
        self._last_heard, self._longest_silence = time.monotonic(), _UNTIL_QUIET  # for its imports

    def follow(self, script: Script, keyboard: Keyboard | None) -> None:
        try:
            # The input closes last, or a script that waits for a line would run on.
            with contextlib.ExitStack() as afterwards, contextlib.ExitStack() as running:
                self._job.raise_if_cancelled()
                running.enter_context(first_press_noted(self._ask_to_stop))
                try:
                    self._reports = Reports(scratch_of(self._log.path), self._limit)
                    payload = self._reports.folder
                    command, variables = _command(script, payload), _variables(script.python, payload)
                    tree = running.enter_context(
                        watch_tree.started(command, script.folder, variables, keyboard is not None, self._may_save)
                    )
                except (OSError, ValueError) as error:
                    self._print(f"{error}\n")
                    return
                self._output = Output(tree.output)
                typing = None
                if keyboard is not None and tree.input:
                    typing = afterwards.enter_context(contextlib.closing(Typing(keyboard, tree.input)))
                self._attend(tree, self._output, typing)
        except (Cancelled, KeyboardInterrupt):
            self._ask_to_stop()
        if self._wants_stop:
            self._ended_by, self._exit_code = "user", None
        self._end = time.monotonic()
        with contextlib.suppress(Cancelled, KeyboardInterrupt):  # there is nothing left to stop
            self._conclude()

    @property
    def _may_save(self) -> bool:
        """Not in a trial, where a model of a few steps could overwrite a good checkpoint."""
        return self._limit is None

    def _ask_to_stop(self) -> None:
        self._wants_stop = True

    def _has_ended(self, tree: watch_tree.Tree) -> bool:
        """Passes a stop on first: a launcher may be dead of it already, with its child still saving."""
        if self._wants_stop and not self._is_interrupted:
            if not self._may_save:
                raise Cancelled
            self._is_interrupted = True
            tree.interrupt()
            self._emit(Interrupted())
        return tree.has_ended()

    def _attend(self, tree: watch_tree.Tree, output: Output, typing: Typing | None) -> None:
        next_count = 0.0
        while not self._has_ended(tree):
            self._job.raise_if_cancelled()
            if typing:
                typing.pass_on()
                if typing.has_met_ctrl_c:
                    self._ask_to_stop()
            if output.has_ended:
                self._job.sleep(_GLANCE / 10)
            else:
                self._print(output.take(_GLANCE))
            if not self._is_quiet and self._silence > max(_UNTIL_QUIET, 2 * self._longest_silence):
                self._is_quiet = True
                self._emit(Quiet(True))
            if time.monotonic() >= next_count:
                if self._count():
                    self._count(_FOR_THE_CARD)  # the script waits at its last step, and still holds its memory
                    return
                next_count = time.monotonic() + (_BETWEEN_COUNTS if self._trained else _GLANCE)
        self._exit_code = tree.exit_code()
        deadline = time.monotonic() + _FOR_LEFTOVERS
        while not output.has_ended and time.monotonic() < deadline:
            self._print(output.take(_GLANCE))

    def _conclude(self) -> None:
        patience = _FOR_THE_REST
        while self._output and not self._output.has_ended and patience > 0:
            patience -= _GLANCE  # the time that a slow front end takes is not counted
            self._print(self._output.take(_GLANCE))
        if self._reports and self._exit_code and (words := last_words(self._exit_code, OS, self._reports.faults())):
            self._print(f"\n{words}" if self._log.is_within_a_line else words)
        self._count(is_over=True)

    def _emit(self, event: Event) -> None:
        try:
            self._job.emit(event)
        except OSError:
            if not self._wants_stop:  # Ctrl+C also ends a `tee` behind us, which must not cost the checkpoint
                raise

    @property
    def _silence(self) -> float:
        return time.monotonic() - self._last_heard

    def _hear(self) -> None:
        # A slow start says nothing of the steps.
        self._longest_silence = max(self._longest_silence, self._silence) if self._trained else 0.0
        self._last_heard = time.monotonic()
        if self._is_quiet:
            self._is_quiet = False
            self._emit(Quiet(False))

    def _print(self, text: str) -> None:
        if text:
            self._hear()
            self._log.add(text)
            self._emit(Printed(text))

    def _count(self, patience: float = 0, is_over: bool = False) -> bool:
        """Tells the front end of new steps. Returns whether they end the trial."""
        if not (self._reports and (progress := self._reports.progress())):
            return False
        steps, self._place = progress
        if not (self._trained and self._trained.steps == steps):
            self._hear()
        self._first_step = self._first_step or time.monotonic()
        card, before = Reading(), self._trained
        if self._place.device == "gpu" and not is_over:
            card = self._card.read(self._place, patience)
        elif self._place.device == "gpu" and before:  # the card is idle by now
            card = Reading(before.gpu, None, before.load, before.memory_used, before.memory_total)
        name = self._place.name or card.name
        self._trained = Trained(
            steps, self._place.framework, self._place.device, name, card.load, card.memory_used, card.memory_total
        )
        is_reached = not is_over and self._limit is not None and steps >= self._limit
        if is_reached:
            self._ended_by = "steps"
        if self._trained != before:
            self._emit(self._trained)
        return is_reached

    def result(self) -> Watched:
        text = self._log.close()
        endings = self._reports.endings() if self._reports else []
        # A child process may have died of something that the script got over.
        lacks = (ending.lack for ending in endings if ending.lack and f"'{ending.lack.name}'" in text[-20_000:])
        seen_by = self._place or next(iter(endings), None)
        return Watched(
            self._exit_code,
            self._ended_by,
            self._log.path,
            text,
            self._trained,
            max(0.0, self._end - self._first_step) if self._first_step else 0.0,
            next(lacks, None) if self._exit_code else None,
            seen_by.visible_devices if seen_by else None,
            self._reports.traceback(text) if self._reports and self._exit_code else "",
        )

    def close(self) -> None:
        self._card.close()
        if self._output:
            self._output.close()
        self._log.close()
        folders.discard(scratch_of(self._log.path))
