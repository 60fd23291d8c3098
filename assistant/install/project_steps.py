"""The parts of an install that only a project has."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from assistant.install import pip_limits
from assistant.model.base import say, without_credentials
from assistant.model.events import Job, Notice, Step
from assistant.model.receipt import Receipt
from assistant.system import processes

BUILD_PATIENCE = 3600.0  # seconds
_PARTS_OF_PYTHON = ("DLLs", "Lib", "libs", "include", "tcl", "Library/bin")


def copy_python(source: Path, prefix: Path, job: Job) -> None:
    """A Python for Windows without its packages. The user's own is only read."""

    def copy(file: str | Path, target: str | Path) -> None:
        job.raise_if_cancelled()
        shutil.copy2(file, target)

    for file in (*source.glob("python*.exe"), *source.glob("*.dll"), *source.glob("*.manifest")):
        copy(file, prefix / file.name)
    for part in (part for part in _PARTS_OF_PYTHON if (source / part).is_dir()):
        # Anaconda keeps its CUDA and its mathematics among Python's own libraries.
        skipped = ("site-packages", "*.pyc", *(("cu*64_*.dll", "mkl_*") if part == "Library/bin" else ()))
        shutil.copytree(source / part, prefix / part, ignore=shutil.ignore_patterns(*skipped), copy_function=copy)
    (prefix / "Lib/site-packages").mkdir()


def install_allowed(receipt: Receipt, wanted: Sequence[str], environment: Mapping[str, str], job: Job) -> None:
    """Sources and addresses that the user allowed. One that fails is reported, and spoils nothing else."""
    limits = f"--constraint={Path(receipt.prefix, pip_limits.FILE).as_uri()}"
    options = ("--disable-pip-version-check", "--no-deps", "--no-index", "--no-build-isolation", limits)
    isolated = {**environment, "PIP_CONFIG_FILE": os.devnull}  # the user's settings could send it elsewhere
    for what in wanted:
        name = without_credentials(what) if "://" in what else Path(what).name
        job.emit(Step(say("project.building", name=name)))
        command = [str(receipt.python), "-m", "pip", "--isolated", "install", *options, what]
        outcome = processes.run(command, job, timeout=BUILD_PATIENCE, environment=isolated, folder=Path(receipt.prefix))
        if outcome.exit_code != 0:
            job.emit(Notice(say("project.build_failed", name=name, error=without_credentials(outcome.tail(3)))))
