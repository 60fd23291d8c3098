"""Everything of ours on this computer: environments, repairs and downloads."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from assistant.apply import receipts
from assistant.apply.in_place import journals
from assistant.apply.in_place.changes import Journal
from assistant.apply.receipts import Receipt
from assistant.apply.write_lock import writing_files
from assistant.core.base import Message
from assistant.core.jobs import Job
from assistant.download import cleanup, sharing
from assistant.knowledge.resources import catalogue
from assistant.system import folders
from assistant.workflow import last_runs


@dataclass(frozen=True)
class Overview:
    receipts: Sequence[Receipt]  # to show, not to save: each has the version that repairs have left
    repairs: Sequence[Journal]  # oldest first
    unreadable: Sequence[tuple[Message, str | None]]  # each with the id of a damaged journal, which can be set aside
    latest_run: last_runs.LatestRun | None


@dataclass(frozen=True)
class Sizes:
    environments: dict[str, int]  # by name
    downloads: int


def _as_repaired(receipt: Receipt, repairs: Sequence[Journal]) -> Receipt:
    stack = receipt.plan.stack
    for journal in (journal for journal in repairs if journal.prefix == receipt.prefix and journal.state == "done"):
        for change in journal.changes.packages:
            if change.after and change.name in catalogue().framework(stack.framework).distributions:
                stack = replace(stack, version=change.after.partition("+")[0])
    return replace(receipt, plan=replace(receipt.plan, stack=stack))


def load_overview() -> Overview:
    (known, unreadable), (made, problems) = receipts.load_all(), journals.load_all()
    repairs = [journal for journal in made if journal.state != "undone"]
    shown = [_as_repaired(receipt, repairs) for receipt in known]
    of_journals = [(one.message, id if one.code == "journal-damaged" else None) for id, one in problems.items()]
    return Overview(shown, repairs, [*((message, None) for message in unreadable), *of_journals], last_runs.latest())


def measure(owned: Overview, job: Job) -> Sizes:
    sizes = {}
    for receipt in owned.receipts:
        job.raise_if_cancelled()
        sizes[receipt.name] = folders.size_of(Path(receipt.prefix))
    packages = (file for folder in sharing.download_folders() for file in cleanup.packages_in(folder))
    return Sizes(sizes, folders.size_of_files(packages))


def clear_downloads() -> None:
    """Deletes the downloaded files, which no environment and no undo needs."""
    with writing_files():
        for folder in sharing.download_folders():
            cleanup.clear(folder)
