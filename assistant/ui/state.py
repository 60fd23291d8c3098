"""What the pages hand to one another."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from assistant.ui.tasks import Dispatcher

if TYPE_CHECKING:  # none of these is needed for the first page
    from collections.abc import Callable, Sequence

    from assistant.apply.receipts import Receipt
    from assistant.core.base import Device, Message, Problem
    from assistant.core.jobs import Job
    from assistant.knowledge.translation import Translator
    from assistant.machine.snapshot import Snapshot
    from assistant.project.forward.project_edits import EditedFile
    from assistant.repair.repair_plan import RepairRequest
    from assistant.run.proving import Proof
    from assistant.run.verifying import Verified
    from assistant.solve.plan import Plan
    from assistant.solve.selection import Selection
    from assistant.workflow.open_reports import OpenReport
    from assistant.workflow.review import Review
    from assistant.workflow.twin import TwinRequest


class Viewing(NamedTuple):
    """Another computer, from a report or an example."""

    opened: OpenReport
    notice: Message


class ToRun(NamedTuple):
    """What is not given, the user chooses on the Run page."""

    python: Path | None
    code: Path | None


class State:
    came_from = "window"
    snapshot: Snapshot | None = None
    viewing: Viewing | None = None
    selection: Selection | None = None  # what an explained error calls for, until the Choose page takes it
    user_log: str | None = None  # that error, for the export
    plan: Plan | None = None
    edits: Sequence[EditedFile] = ()  # of its project, which the user has accepted
    continuing: Receipt | None = None  # an unfinished install that is being taken up again
    review: Review | None = None
    receipt: Receipt | None = None
    existing: tuple[Path, str] | None = None  # without a receipt: one of the user's Pythons, and its framework
    verified: Verified | None = None
    proof: Proof | None = None
    code: Path | None = None  # the folder or file last chosen for the Project page
    to_run = ToRun(None, None)
    to_repair: RepairRequest | None = None
    to_twin: TwinRequest | None = None
    twin_origin = "window"  # the page that Back leads to from the twin's
    added: tuple[str, ...] = ()  # packages that an explained error calls for, until the Choose page takes them
    crash: Problem | None = None
    chosen_sources: tuple[str, ...] | None = None

    def __init__(self, tr: Translator) -> None:
        self.tr = tr
        self.dispatcher = Dispatcher()

    @property
    def device(self) -> Device:
        if self.receipt:
            return self.receipt.plan.device
        return "cpu" if self.snapshot and self.snapshot.has_no_gpu else "gpu"

    @property
    def sources(self) -> tuple[str, ...]:
        from assistant.workflow.review import sources_for_this_region

        return self.chosen_sources or sources_for_this_region()

    def take_up(self, unfinished: Receipt) -> None:
        from assistant.solve.stored_plans import up_to_date

        self.continuing, self.plan, self.edits = unfinished, up_to_date(unfinished.plan), ()

    def select(self, receipt: Receipt) -> None:
        """Another environment's test says nothing of this one."""
        if self.receipt is None or self.receipt.id != receipt.id:
            self.verified = self.proof = None
        self.receipt = receipt

    def run_in(self, receipt: Receipt) -> None:
        """Of a project that is one script, the receipt knows only the folder."""
        folder = receipt.project_folder
        is_script = self.code and self.code.parent == folder and self.code.suffix.lower() in (".py", ".ipynb")
        self.to_run = ToRun(receipt.python, self.code if is_script else folder)

    def view(self, viewing: Viewing | None) -> None:
        """Nothing of one computer may be shown or exported as the other's."""
        if viewing or self.viewing:
            self.snapshot = self.plan = self.receipt = self.verified = self.proof = None
        self.viewing = viewing

    def verifier(self) -> Callable[[Job], Verified]:
        """The work of verifying what is selected now, whatever is selected by the time that it runs."""
        from assistant.run.verifying import verify, verify_environment

        receipt, existing, device = self.receipt, self.existing, self.device
        if receipt:
            return lambda job: verify_environment(receipt, job)
        assert existing
        return lambda job: verify(*existing, device, job)[0]
