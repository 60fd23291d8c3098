"""The receipt of each environment that we build. It is written before the first file of that environment."""

from pathlib import Path
from typing import Literal

import msgspec

from assistant.core.base import Message, Problem, Value, Versioned, say
from assistant.machine.find_pythons import identity
from assistant.solve.plan import Plan
from assistant.system import folders
from assistant.system.folders import DOWNLOADS_FOLDER

RECEIPT_SCHEMA = 1

STAGING_FOLDER = ".staging"  # in it too while it is built, so that files are linked into place rather than copied


class Shortcuts(Value, frozen=True):
    """The files outside the environment that lead into it."""

    shortcut: str | None = None
    kernel: str | None = None
    conda_list: str | None = None


class FailedBuild(Value, frozen=True):
    name: str
    cause: str  # as resources/locales/build.toml words it
    subject: str = ""
    error: str = ""  # the first, in the build's own words
    log: str | None = None


class LastRun(Value, frozen=True):
    root: str  # the code's folder
    folder: str  # where it started
    words: tuple[str, ...]  # what follows `python`


class Receipt(Value, frozen=True):
    id: str
    name: str
    prefix: str
    plan: Plan
    sources: tuple[str, ...]
    created_at: str
    state: Literal["unfinished", "ready"] = "unfinished"
    shortcuts: Shortcuts = msgspec.field(default=Shortcuts(), name="entrances")
    test_passed: bool | None = None
    schema: int = RECEIPT_SCHEMA
    failed_builds: tuple[FailedBuild, ...] = ()
    last_run: LastRun | None = None

    @property
    def python(self) -> Path:
        return Path(self.prefix, "python.exe" if self.plan.stack.os == "windows" else "bin/python")

    @property
    def project_folder(self) -> Path | None:
        """Of the code that it was built for, or else of that which last ran in it."""
        folder = self.plan.code_folder or (self.last_run and self.last_run.root)
        return Path(folder) if folder else None

    @property
    def downloads(self) -> Path:
        """The download folder, which lies beside the environment so that a full system drive does not matter."""
        return Path(self.prefix).parent / DOWNLOADS_FOLDER


def path_of(name: str) -> Path:
    return folders.data_home() / "receipts" / f"{name.lower()}.json"


def save(receipt: Receipt) -> None:
    folders.write_atomically(path_of(receipt.name), msgspec.json.encode(receipt))


def forget(receipt: Receipt) -> None:
    folders.remove_file(path_of(receipt.name))


def _read(path: Path) -> Receipt:
    try:
        data = path.read_bytes()
        if msgspec.json.decode(data, type=Versioned).schema > RECEIPT_SCHEMA:
            raise Problem(say("problem.too_new", file=path))
        return msgspec.json.decode(data, type=Receipt)
    except (OSError, ValueError) as error:
        raise Problem(say("problem.receipt_damaged", file=path), str(error)) from error


def find(name: str) -> Receipt | None:
    """`name` may be any text: it is compared with the files that are there, and never made into a path."""
    return next((_read(path) for path in _files() if path.stem == name.lower()), None)


def load_all() -> tuple[list[Receipt], list[Message]]:
    """Returns the readable receipts, oldest first, and a message for each of the others."""
    found, unreadable = [], []
    for path in _files():
        try:
            found.append(_read(path))
        except Problem as problem:
            unreadable.append(problem.message)
    return sorted(found, key=lambda receipt: receipt.created_at), unreadable


def _files() -> list[Path]:
    return sorted((folders.data_home() / "receipts").glob("*.json"))


def usable() -> list[Receipt]:
    """Those that are complete, and whose Python is still there."""
    return [receipt for receipt in load_all()[0] if receipt.state == "ready" and receipt.python.exists()]


def of_python(python: Path) -> Receipt | None:
    return next((receipt for receipt in load_all()[0] if identity(receipt.python) == identity(python)), None)
