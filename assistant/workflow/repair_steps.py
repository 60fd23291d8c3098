"""The wizard's repair, as the pieces of work between which it asks or shows something."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from assistant.apply.in_place.changes import Journal
from assistant.core.jobs import Job
from assistant.diagnose.logs.frames import last_crash
from assistant.repair import recheck
from assistant.repair.repair_plan import RepairPlan, RepairRequest, plan_repair
from assistant.repair.scene import script_of
from assistant.run import proving
from assistant.workflow import undo


@dataclass(frozen=True)
class Planned:
    plan: RepairPlan
    to_download: int
    script: Path | None  # whose error it cures


@dataclass(frozen=True)
class Outcome:
    recheck: recheck.Recheck
    proof: proving.Proof | None


def plan(request: RepairRequest, job: Job) -> Planned:
    undo.finish_interrupted()
    planned = plan_repair(request, job)
    script = script_of(last_crash(request.log or "")) if request.only_the_error else None
    return Planned(planned, planned.to_download, script)


def check(made: RepairPlan, job: Job) -> Outcome:
    return Outcome(*recheck.check_and_test(made, job))


def take_back(journal: Journal, force: bool) -> Literal["undone"]:
    undo.undo(journal.id, force)
    return "undone"
