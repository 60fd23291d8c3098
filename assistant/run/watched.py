"""The user's script, and what is seen of it while it runs."""

import queue
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from assistant.core.base import Device, Value
from assistant.core.jobs import Event

Keyboard = queue.SimpleQueue[str]  # lines that the user types for the script's input()
CTRL_C = "\x03"  # among those lines, it interrupts the script


@dataclass(frozen=True)
class Script:
    python: Path
    folder: Path  # where it starts
    words: tuple[str, ...]  # what follows `python`: a script, -m and a module, or a notebook, with the arguments


class Printed(Event, frozen=True):
    """A piece of the script's output. The script waits until the event has been handled."""

    text: str


class Trained(Event, frozen=True):
    """The optimiser's steps so far. It comes at the first step, and then a few times a second at most."""

    steps: int
    framework: str
    device: Device | None  # None: it could not be seen
    gpu: str | None = None  # the card's name
    load: int | None = None  # of that card, in percent
    memory_used: int | None = None  # bytes
    memory_total: int | None = None


class Quiet(Event, frozen=True):
    """The script has neither printed nor taken a step for unusually long, or has just done so again."""

    is_quiet: bool


class Interrupted(Event, frozen=True):
    """The script was sent its KeyboardInterrupt, and now has all the time that it needs to save."""


class Lack(Value, frozen=True):
    """A method, attribute or keyword argument that an installed class or function lacked."""

    kind: Literal["member", "argument"]
    name: str
    owners: tuple[str, ...]  # dotted names of that class or function: the public one first, then where it is defined
    bases: tuple[str, ...] = ()  # of the class, each by where it is defined


@dataclass(frozen=True)
class Watched:
    exit_code: int | None  # None: it could not start, or we stopped it
    ended_by: Literal["itself", "steps", "user"]
    log: Path
    text: str  # the log's contents: all of the output, or its start and its end
    trained: Trained | None = None
    seconds_trained: float = 0.0  # from the first step to the end
    lack: Lack | None = None  # behind the exception that ended it
    visible_devices: str | None = None  # CUDA_VISIBLE_DEVICES in the script, at its first step or at its end
    traceback: str = ""  # of the exception that ended it, if one was seen to

    @property
    def steps(self) -> int:
        return self.trained.steps if self.trained else 0
