"""Times commands in turn, so that each meets the same load."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

ASSISTANT = str(Path(sys.executable).with_name("gpu-assistant"))
# A small parent, as Linux counts the memory of the process that was forked towards its child's peak.
_PEAK = """
import os, sys
print(os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss, file=sys.stderr)
"""


@dataclass
class Row:
    what: str
    ours: float
    theirs: float
    unit: str
    most: float | None = None
    least: float | None = None

    @property
    def holds(self):
        ratio = self.ours / self.theirs
        return (self.least is None or ratio >= self.least) and (self.most is None or ratio <= self.most)

    def __str__(self):
        target = f"<= {self.most}" if self.most is not None else f">= {self.least}" if self.least else ""
        figures = f"{self.ours:9.2f} {self.theirs:9.2f} {self.unit:5} {self.ours / self.theirs:5.2f} {target:8}"
        return f"{self.what:58}{figures} {('ok' if self.holds else 'MISSED') if target else ''}"


def variables(scratch, **more):
    """An empty home, and compiled Python files, as an installed program has."""
    own = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return own | {"HOME": str(scratch), "GPU_ASSISTANT_HOME": str(scratch / "data"), "PATH": "/usr/bin:/bin"} | more


def seconds(command, env, check=True):
    started = time.perf_counter()
    subprocess.run(command, env=env, capture_output=True, check=check, cwd=env["HOME"], stdin=subprocess.DEVNULL)
    return time.perf_counter() - started


def peak_memory(command, env):
    """In MiB, of its largest process."""
    ran = subprocess.run(
        [sys.executable, "-IS", "-c", _PEAK, *command], env=env, capture_output=True, check=True, cwd=env["HOME"]
    )
    return int(ran.stderr.split()[-1]) / 1024


def in_turn(measures, rounds=5):
    """The median of each figure, after one round that warms the caches. A measure gives one figure or a tuple."""

    def figures(measure):
        return taken if isinstance(taken := measure(), tuple) else (taken,)

    results = [[figure for measure in measures for figure in figures(measure)] for _ in range(rounds + 1)][1:]
    return [median(column) for column in zip(*results, strict=True)]
