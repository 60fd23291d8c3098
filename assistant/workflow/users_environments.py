"""The conda environments and venvs that the user made, with what keeps each from the card."""

from typing import NamedTuple

from assistant.apply import receipts
from assistant.apply.receipts import Receipt
from assistant.core.jobs import Job
from assistant.diagnose.diagnosis import findings_for
from assistant.diagnose.finding import Finding
from assistant.machine import find_pythons
from assistant.machine.examination import take_snapshot
from assistant.machine.snapshot import Python
from assistant.system.interpreter import guess_prefix, is_conda
from assistant.workflow.run_choices import twin_of


class UsersEnvironment(NamedTuple):
    python: Python
    fault: Finding | None  # the first error that a repair or a twin would cure
    twin: Receipt | None


def users_environments(job: Job) -> list[UsersEnvironment]:
    """Those with a framework first."""
    ours = {find_pythons.identity(receipt.python) for receipt in receipts.load_all()[0]}
    others = {one: guess_prefix(one) for one in find_pythons.find_pythons() if find_pythons.identity(one) not in ours}
    own = [one for one, prefix in others.items() if is_conda(prefix) or (prefix / "pyvenv.cfg").is_file()]
    if not own:
        return []
    snapshot = take_snapshot(job, own)
    faults = {f.python: f for f in reversed(findings_for(snapshot)) if f.severity == "error" and f.is_repairable}
    pythons = sorted((one for one in snapshot.pythons if one.version), key=lambda one: not one.installations)
    return [UsersEnvironment(one, faults.get(one.executable), twin_of(one.prefix)) for one in pythons]
