"""What the wizard offers before a run: the code's commands, and the Pythons that it could run in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from assistant.apply import receipts
from assistant.apply.receipts import Receipt
from assistant.core.jobs import Job
from assistant.machine.snapshot import Python, Snapshot
from assistant.project import archives
from assistant.project.description import Project
from assistant.project.forward.project_edits import EditedFile
from assistant.project.read_folder import read_project
from assistant.run.watched import Script
from assistant.solve.plan import Plan
from assistant.solve.question import computer_of
from assistant.workflow import run_setup
from assistant.workflow.examine import examine
from assistant.workflow.forward_edits import waiting_edits
from assistant.workflow.running import RunRequest

TRIAL_STEPS = 3


@dataclass(frozen=True)
class Code:
    path: Path  # what the user chose: a folder, a ZIP, a script or a notebook
    project: Project
    hardware: Snapshot

    @property
    def is_packed(self) -> bool:
        return self.project.archive is not None and not Path(self.project.folder).exists()

    @property
    def place(self) -> Path:
        """Where it lies by now, as a run unpacks a ZIP."""
        return Path(self.project.folder) if self.path.suffix.lower() == ".zip" and not self.is_packed else self.path


def read_code(path: Path, job: Job, cpu: bool = False) -> Code:
    hardware = examine(job, ())
    return Code(path, read_project(path, job, computer_of(hardware, cpu)), hardware)


def environment_for(code: Code) -> Receipt | None:
    return run_setup.environment_of(code.project, code.hardware.has_no_gpu)


def environment_with(plan: Plan) -> Receipt | None:
    """One of ours that has passed its test with this plan's framework, and is no other project's."""

    def build(of: Plan) -> tuple[object, ...]:
        return of.stack.framework, of.stack.version, of.device, of.stack.uses_directml

    if plan.project and plan.project.is_held:  # only its own environment gets an old version's mode
        return None
    free = (one for one in reversed(receipts.usable()) if one.test_passed and not one.plan.code_folder)
    return next((one for one in free if build(one.plan) == build(plan)), None)


def twin_of(prefix: str) -> Receipt | None:
    return next((one for one in reversed(receipts.usable()) if one.plan.like == prefix), None)


def receipt_of(python: Path) -> Receipt | None:
    receipt = receipts.of_python(python)
    return receipt if receipt and receipt.state == "ready" else None


class WaitingEdits(NamedTuple):
    python: Path
    edits: Sequence[EditedFile]


def edits_waiting_for(code: Code, python: Path | None, job: Job) -> WaitingEdits | None:
    """Those that were planned with the project's own environment, and were not made."""
    receipt = receipt_of(python) if python and not code.is_packed else None
    if not (python and receipt and run_setup.is_built_for(receipt, code.project)):
        return None
    edits = waiting_edits(code.project, python, job)
    return WaitingEdits(python, edits) if edits else None


def usable_pythons(project: Project | None, job: Job) -> list[Python]:
    """Those with a framework that the project imports come first, then those with any. Beside a card, GPU builds."""
    imported, snapshot = project.files_using.keys() if project else set[str](), examine(job)

    def rank(python: Python) -> tuple[bool, ...]:
        fits = any(found.traits.module in imported for found in python.installations)
        misses_card = bool(snapshot.gpus) and not any(found.gpu_build for found in python.installations)
        return not fits, not python.installations, misses_card, not python.is_default

    return sorted((python for python in snapshot.pythons if python.version), key=rank)


def prepare(code: Code, script: Script, steps: int | None, sources: Sequence[str], job: Job) -> RunRequest:
    """Unpacks a ZIP that no install has unpacked, and refuses a command that cannot start."""
    root = Path(code.project.folder)
    if code.project.archive:
        archives.unpack(Path(code.project.archive), root, job)
    receipt = receipt_of(script.python)
    is_for_cpu = receipt is not None and receipt.plan.device == "cpu"
    return RunRequest(
        run_setup.script_for(script.python, script.folder, script.words), root, sources, is_for_cpu, steps
    )
