"""Examine the machine, and choose a plan for it. Neither changes anything."""

import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from assistant.collect import discovery
from assistant.collect.snapshot import take_snapshot
from assistant.diagnose.context import Context
from assistant.diagnose.engine import Failure, diagnose
from assistant.install import receipts
from assistant.knowledge import resources
from assistant.model.base import BadInput, OsName, say
from assistant.model.events import Job
from assistant.model.finding import Finding, Rule
from assistant.model.plan import Decision, Wish
from assistant.model.snapshot import Driver, Snapshot, System
from assistant.planning import planner, wishes
from assistant.system import folders
from assistant.system.host import OS


def interpreter_at(text: str) -> Path:
    """An interpreter's path, a command on PATH, or an environment's folder."""
    cleaned = text.strip().strip('"')
    # A folder comes first, as `env` is also the name of a command.
    found = discovery.interpreter_in(folders.absolute(cleaned)) if cleaned else None
    if found is None and not os.path.isdir(path := folders.absolute(shutil.which(cleaned) or cleaned)):
        found = path
    if found is None or not os.path.lexists(found):
        raise BadInput(say("problem.no_such_python", path=text))
    return found


def examine(job: Job, executables: Sequence[Path] | None = None) -> Snapshot:
    """With every Python that can be found, unless some are given."""
    if executables is None:
        known = receipts.load_all()[0]
        ours = [receipt.python for receipt in known if receipt.state == "ready" and receipt.python.exists()]
        half_built = {receipt.python for receipt in known if receipt.state != "ready"}
        executables = [path for path in discovery.unique([*discovery.find_pythons(), *ours]) if path not in half_built]
    return take_snapshot(job, executables)


def findings_for(
    snapshot: Snapshot, failure: Failure | None = None, keep: Callable[[Rule], bool] | None = None
) -> tuple[Finding, ...]:
    rules = list(filter(keep, resources.rules()))
    context = Context(snapshot, resources.catalogue(), resources.stacks, failure is not None)
    if failure is None:
        return diagnose(rules, context)
    # Slow to import, and `check` has no log.
    from assistant.diagnose.logs import machines
    from assistant.diagnose.logs.explaining import causes_of_own_failure
    from assistant.diagnose.logs.reading import read

    reading = read(f"{failure.log}\n{failure.error}", resources.signs(), resources.catalogue())
    reading = replace(reading, facts=machines.completed(reading.facts, snapshot, failure.installation))
    from_log = causes_of_own_failure(list(filter(keep, resources.log_rules())), reading, failure)
    return diagnose(rules, context, failure, from_log)


def described_machine(job: Job, gpu: str | None, driver: str | None, os_name: OsName | None) -> Snapshot:
    """This machine, or one that the user describes. A described card without a driver's version has no driver."""
    if gpu is None:
        here = take_snapshot(job, ())
        if driver is None and os_name in (None, OS):
            return here
        gpus, current = here.gpus, here.driver
    else:
        gpus, current = wishes.describe_gpus(resources.catalogue(), gpu), Driver("missing")
    os_name = os_name or OS
    if driver is not None:
        current = wishes.describe_driver(driver, os_name)
        gpus = tuple(msgspec.structs.replace(card, has_driver=True) for card in gpus)
    return Snapshot(System(os_name), current, gpus)


def suggested_wish(snapshot: Snapshot, findings: Sequence[Finding]) -> Wish:
    """What the first finding offers, or else the framework that the machine has, or else the commonest."""
    offered = (finding.offer.wish for finding in findings if finding.offer)
    installed = (Wish(found.framework) for python in snapshot.pythons for found in python.installations)
    return next(offered, None) or next(installed, Wish(resources.catalogue().frameworks[0].name))


def choose(snapshot: Snapshot, wish: Wish) -> Decision:
    return planner.decide(resources.catalogue(), resources.stacks, snapshot, wish)
