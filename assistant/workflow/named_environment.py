"""Finds the environment on this computer that an error's text names. It runs nothing."""

import os
import re
import socket
from collections.abc import Sequence
from pathlib import Path

from assistant.apply import receipts
from assistant.apply.receipts import Receipt
from assistant.diagnose.logs.cases import Case
from assistant.diagnose.logs.frames import last_crash
from assistant.machine import find_pythons
from assistant.system.host import WINDOWS
from assistant.system.interpreter import guess_prefix

_LINES_READ = 200  # at each end
# As cmd, PowerShell and a Linux shell show the active environment.
_PROMPT = re.compile(
    r"\((?P<name>[^()\s]{1,60})\) ?(?:PS )?"
    r"(?:[A-Za-z]:\\[^>]*>|\[?\S+@(?P<host>[\w-]*)[^$#%]*[$#%]|[~/][^$#%]*[$#%]|[$#%] )"
)
# A Python that is started by its path, and not a folder such as "python homework".
_COMMAND = re.compile(r"""[\\/](?:(?:bin|Scripts)[\\/]python[\d.]*|python[\d.]*w?\.exe)["']? """)


def _spelled(text: str | Path) -> str:
    return re.sub(r"[\\/]+", "/", os.path.normcase(text))


def name_of(python: Path) -> str:
    prefix = guess_prefix(python)
    return "base" if (prefix / "condabin").is_dir() else prefix.name


def _by_path(lines: Sequence[str], known: Sequence[Path]) -> Path | None:
    """As an editor prints the command before its output. Anaconda's other environments lie inside its base."""
    text = _spelled("\n".join(lines))

    def place(python: Path) -> int:
        command = re.escape(_spelled(python.with_name("python")))
        found = re.finditer(rf"(?<![\w./-]){command}[\d.]*w?(?:\.exe)?(?![\w./-])", text)
        return max((one.start() for one in found), default=-1)

    return max((python for python in known if place(python) >= 0), key=place, default=None)


def _is_local(prompt: re.Match[str]) -> bool:
    """A rented server has a base too. On Windows, a prompt with this computer's name is that of WSL."""
    host = prompt["host"]
    return host is None or (not WINDOWS and host.lower() == socket.gethostname().partition(".")[0].lower())


def _by_prompt(prompt: re.Match[str], known: Sequence[Path]) -> Path | None:
    """Two environments of one name settle nothing."""
    same = [python for python in known if name_of(python) == prompt["name"]]
    return same[0] if len(same) == 1 else None


def _by_code(lines: Sequence[str], ours: Sequence[Receipt]) -> Path | None:
    crash = last_crash("\n".join(lines))
    files = [_spelled(frame.file) for frame in (crash.frames if crash else ())]
    for receipt in reversed(ours):
        if (folder := receipt.plan.code_folder) and any(file.startswith(_spelled(f"{folder}/")) for file in files):
            return receipt.python
    return None


def with_its_environment(case: Case) -> Case:
    """For a traceback that does not run through any package, and so shows no folder of its Python."""
    if case.reading.facts.python_folder or case.comes_from_elsewhere:
        return case
    every = case.reading.log.lines
    lines = [line[:1000] for line in (*every[:_LINES_READ], *every[_LINES_READ:][-_LINES_READ:])]
    # The first prompt may be from before `conda activate` or `ssh`.
    prompt = next(filter(None, (_PROMPT.match(line.strip()) for line in reversed(lines))), None)
    if prompt and not _is_local(prompt):
        return case
    ours = receipts.usable()
    known = find_pythons.unique([*(receipt.python for receipt in ours), *find_pythons.find_pythons()])
    if commands := [line for line in lines if _COMMAND.search(line)]:  # even an unknown one overrules the prompt
        named = _by_path(commands[-1:], known)
    else:
        named = _by_path(lines, known) or (_by_prompt(prompt, known) if prompt else _by_code(lines, ours))
    return Case(case.reading, case.snapshot, case.machine_note, named)
