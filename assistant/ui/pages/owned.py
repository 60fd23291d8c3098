"""My environments: ours and the user's own, what we repaired, and what we downloaded."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from assistant.apply.activated_terminal import open_terminal
from assistant.apply.in_place.changes import Journal
from assistant.apply.in_place.transaction import ChangedSince
from assistant.apply.receipts import Receipt
from assistant.core.base import Message, Problem, format_size
from assistant.core.jobs import Job
from assistant.report import kept_files, repair_wording, wording
from assistant.ui.cards import card, marked, problem_card
from assistant.ui.changes_view import changed_since_card
from assistant.ui.environment_cards import EnvironmentCards, buttons
from assistant.ui.icons import Status
from assistant.ui.pages.base import Page
from assistant.ui.state import State
from assistant.ui.tasks import Task
from assistant.ui.widgets import Column, RawText, busy_bar, button, label, row, sentence, titled
from assistant.workflow import install, overview, repair_groups, undo
from assistant.workflow.overview import Overview, Sizes

_Kept = tuple[str, list[str]]  # a removed environment's folder, and the user's files that stay in it


class _Listed(NamedTuple):
    owned: Overview
    problem: Problem | None
    kept: _Kept | None


def _remove(name: str) -> _Kept | None:
    receipt = install.environment_named(name)
    kept = install.remove(receipt)
    return (receipt.prefix, kept_files.shortened(kept)) if kept else None


class OwnedPage(Page):
    name = "owned"
    next_text = "owned.new"
    leads_to = "machine"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.task: Task[_Listed] = Task(state.dispatcher, self._listed)
        self.sizes: Task[Sizes] = Task(state.dispatcher, self.redraw)
        self.cards = EnvironmentCards(self)
        self._asking: str | None = None  # the id of what waits for a yes
        self._undoing: Sequence[Journal] = ()

    def enter(self) -> None:
        self.cards.look()
        self._do(lambda: None)

    revisit = enter

    def leave(self) -> None:
        self.cards.task.reset()

    def previous(self) -> str | None:
        return None if self.task.job else "window"

    def can_advance(self) -> bool:
        return self.task.job is None

    def _do(self, action: Callable[[], _Kept | None], undoing: Sequence[Journal] = ()) -> None:
        def work(job: Job) -> _Listed:
            try:
                kept, problem = action(), None
            except Problem as failure:  # the list is shown all the same
                kept, problem = None, failure
            return _Listed(overview.load_overview(), problem, kept)

        self._asking, self.problem, self._undoing = None, None, undoing
        self.sizes.reset()
        self.task.start(work)
        self.redraw()

    def _listed(self) -> None:
        if listed := self.task.result:
            self.problem = listed.problem
            self.sizes.start(partial(overview.measure, listed.owned))
        self.redraw()

    def _ask(self, id: str | None) -> None:
        self._asking = id
        self.redraw()

    def _question(self, text: str, yes: str, action: Callable[[], _Kept | None]) -> QWidget:
        answers = (
            button(yes, partial(self._do, action), "confirm"),
            button(self.words("install.cancel"), partial(self._ask, None), "cancel"),
        )
        return marked("warning", sentence(text), row(*answers))

    def content(self) -> Iterator[QWidget]:
        tr, listed, sizes = self.words, self.task.result, self.sizes.result
        if isinstance(self.problem, ChangedSince):
            made = (journal.changes for journal in self._undoing)
            yield changed_since_card(self.problem, made, partial(self._undo, self._undoing, True), tr)
        elif problem := self.problem or self.task.problem:
            yield problem_card(problem, tr)
        if listed is None:
            yield from [busy_bar()] if self.task.job else []
            return
        owned = listed.owned
        if listed.kept:
            folder, names = listed.kept
            yield card(marked("info", sentence(tr("owned.kept", folder=folder)), RawText("\n".join(names))))
        yield from (self._unreadable(*one) for one in owned.unreadable)
        yield from map(self._environment, owned.receipts)
        if not owned.receipts:
            yield card(label(tr("owned.none"), "muted"))
        yield from self.cards.of_the_user()
        if owned.repairs:
            yield label(tr("owned.repairs"), "heading")
            yield from (self._repair(group, owned) for group in repair_groups.grouped(owned.repairs))
        size = format_size(sizes.downloads) if sizes else "…"
        clear = button(tr("owned.clear"), partial(self._do, overview.clear_downloads), "clear")
        clear.setEnabled(bool(sizes and sizes.downloads))
        about = titled(tr("owned.downloads", size=size), tr("owned.downloads_text"), "strong")
        yield card(row(about, clear, grow=0))

    def _unreadable(self, message: Message, journal: str | None) -> QWidget:
        set_aside = partial(self._do, partial(undo.keep, journal or ""))
        actions = [row(button(self.words("repair.set_aside"), set_aside, "set-aside"))] if journal else []
        return card(marked("warning", sentence(self.words(message)), *actions))

    def _environment(self, receipt: Receipt) -> QWidget:
        tr, sizes, is_ready = self.words, self.sizes.result, receipt.state == "ready"
        result = wording.last_result(receipt, tr) if is_ready else tr("owned.unfinished")
        size = format_size(sizes.environments[receipt.name]) if sizes else "…"
        facts = label(wording.SEPARATOR.join([wording.plan_title(receipt.plan, tr), size, result]))
        if self._asking == receipt.id:
            question = tr("owned.remove_question", folder=receipt.prefix)
            actions = self._question(question, tr("owned.remove"), partial(_remove, receipt.name))
        else:
            ways = {"continue": (tr("window.continue"), partial(self._continue, receipt))}
            if is_ready:
                ways = {
                    "run": (tr("owned.run"), partial(self._run, receipt)),
                    "add-to": (tr("adding.open"), partial(self.cards.open_field, receipt.python)),
                    "how-to-use": (tr("owned.how_to_use"), partial(self._open, receipt.name, "done")),
                }
            upkeep = {
                "terminal": (
                    tr("done.open_terminal"),
                    partial(self.attempt, partial(open_terminal, receipt, tr.language)),
                ),
                "reopen": (tr("owned.test"), partial(self._open, receipt.name, "verify")),
            }
            remove = {"remove": (tr("owned.remove"), partial(self._ask, receipt.id))}
            field = self.cards.field_for(receipt.python, receipt.plan.device == "cpu")
            actions = Column(buttons(ways), *field, buttons(upkeep | remove)) if is_ready else buttons(ways | remove)
        status: Status = "idle" if receipt.test_passed is None else "good" if receipt.test_passed else "error"
        is_whole = is_ready and receipt.python.exists()
        about = (label(receipt.name, "heading"), facts, RawText(receipt.prefix), *self.cards.purpose_of(receipt))
        return card(marked(status if is_whole else "warning", *about, actions))

    def _repair(self, group: list[Journal], owned: Overview) -> QWidget:
        """One repair, or the cures of one run."""
        tr, latest = self.words, group[0]
        lines = [line for journal in reversed(group) for line in repair_wording.journal_lines(journal, tr)[1:]]
        is_done = all(journal.state == "done" for journal in group)
        if self._asking == latest.id:
            keep = partial(repair_groups.keep_group, latest)
            actions = self._question(tr("repair.keep_question"), tr("repair.keep"), keep)
        else:
            back = button(tr("repair.undo"), partial(self._undo, group), "undo")
            back.setEnabled(repair_groups.can_undo(group, owned.repairs))
            later = [] if back.isEnabled() else [label(tr("repair.not_last"), "muted")]
            can_keep = is_done or (self.problem and latest.id in (journal.id for journal in self._undoing))
            keeping = [button(tr("repair.keep"), partial(self._ask, latest.id), "keep")] if can_keep else []
            actions = Column(row(back, *keeping), *later)
        about = [label(tr("owned.series", count=len(group)), "strong")] if len(group) > 1 else []
        about_all = (*about, RawText(repair_wording.journal_title(latest)), RawText("\n".join(lines), role=""))
        return card(marked("info" if is_done else "warning", *about_all, actions))

    def _undo(self, group: Sequence[Journal], force: bool = False) -> None:
        self._do(partial(repair_groups.undo_group, group[0], force), group)

    def _run(self, receipt: Receipt) -> None:
        self.state.run_in(receipt)
        self.jump.emit("run_page")

    def _continue(self, receipt: Receipt) -> None:
        self.state.take_up(receipt)
        self.jump.emit("review")

    def _open(self, name: str, page: str) -> None:
        self.state.select(install.environment_named(name))
        self.jump.emit(page)
