"""Examines and tests an environment again after its repair."""

import dataclasses
from pathlib import Path

from assistant.apply import receipts
from assistant.apply.receipts import Receipt
from assistant.core.base import say
from assistant.core.jobs import Job, Step
from assistant.diagnose.diagnosis import findings_for
from assistant.diagnose.finding import Finding
from assistant.knowledge.rules import Rebuild
from assistant.machine.examination import take_snapshot
from assistant.repair import log_outcome
from assistant.repair.repair_plan import RepairPlan, matters_on_cpu
from assistant.run import proving, verifying
from assistant.run.verifying import unresolved_names


@dataclasses.dataclass(frozen=True)
class Recheck:
    findings: tuple[Finding, ...]  # what is still wrong
    log: log_outcome.LogOutcome | None
    verified: list[verifying.Verified]  # each framework, ready for its training test


def check_again(plan: RepairPlan, job: Job) -> Recheck:
    """After the plan's changes, if it has any."""
    job.emit(Step(say("repair.checking")))
    executables = [Path(plan.python.executable)] if plan.python else []
    snapshot = take_snapshot(job, executables)
    found = findings_for(snapshot)
    log = None if plan.of_log is None else log_outcome.judge(plan.of_log, plan.log_ends_unknown, plan.changes, found)
    uncured = log.uncured if log else ()
    told = {(finding.rule, finding.framework) for finding in uncured}
    others = (f for f in found if (f.rule, f.framework) not in told and (not plan.cpu or matters_on_cpu(f, snapshot)))
    receipt = receipt_of(plan)
    verified = verifying.verify_installed(snapshot, "cpu" if plan.cpu else "gpu", job, receipt)
    if not any(finding.cures_of(Rebuild) for finding in plan.to_cure):  # nobody has asked for the card
        verified = [verifying.as_built(one, receipt) for one in verified]
    if plan.project and verified:
        job.emit(Step(say("project.checking")))
        uses = [use for use in plan.project.uses if use.need != "optional"]
        unresolved = unresolved_names(executables[0], uses, job)
        verified = [dataclasses.replace(one, unresolved=unresolved) for one in verified]
    return Recheck((*uncured, *others), log, verified)


def check_and_test(plan: RepairPlan, job: Job) -> tuple[Recheck, proving.Proof | None]:
    """With the worst of the frameworks' tests."""
    recheck = check_again(plan, job)
    job.emit(Step(say("repair.testing")))
    return recheck, proving.prove_all(recheck.verified, job, receipt_of(plan)) if recheck.verified else None


def receipt_of(plan: RepairPlan) -> Receipt | None:
    """If the environment is one of ours, whose last result is then recorded."""
    return next((r for r in receipts.load_all()[0] if plan.python and r.prefix == plan.python.prefix), None)
