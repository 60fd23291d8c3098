"""The command that last ran in each environment of ours, and the latest run in any Python."""

import contextlib
import os
from pathlib import Path

import msgspec
from msgspec.structs import replace

from assistant.apply import receipts
from assistant.apply.receipts import LastRun
from assistant.apply.write_lock import exclusive
from assistant.core.base import Problem, Value
from assistant.run.watched import Script
from assistant.system import folders

FILE = "latest-run.json"


class LatestRun(Value, frozen=True):
    python: str
    command: LastRun


def remember(script: Script, root: Path) -> None:
    """The run matters more than its record, so a busy or read-only data folder is passed over."""
    command = LastRun(str(root), str(script.folder), script.words)
    with contextlib.suppress(OSError, UnicodeError):
        folders.write_atomically(
            folders.data_home() / FILE, msgspec.json.encode(LatestRun(str(script.python), command))
        )
    if receipts.of_python(script.python):
        with contextlib.suppress(Problem, OSError, UnicodeError), exclusive():
            if current := receipts.of_python(script.python):
                receipts.save(replace(current, last_run=command))


def latest() -> LatestRun | None:
    """While its Python and its code are still there."""
    with contextlib.suppress(OSError, ValueError):
        run = msgspec.json.decode((folders.data_home() / FILE).read_bytes(), type=LatestRun)
        return run if os.path.isfile(run.python) and os.path.isdir(run.command.root) else None
    return None


def of(python: Path, root: Path) -> LastRun | None:
    """Only if it was of the code in that folder."""
    if receipt := receipts.of_python(python):
        last = receipt.last_run
    else:
        last = run.command if (run := latest()) and Path(run.python) == python else None
    return last if last and Path(last.root) == root else None
