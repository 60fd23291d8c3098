"""Waits for what other processes do in their own time."""

import contextlib
import time

import psutil


def until(condition, seconds=90, every=0.3):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(every)
    return result


def has_ended(pid):
    """An orphan that has ended stays a zombie until the system collects it, which may be at any moment, or never."""
    try:
        process = psutil.Process(pid)
        with contextlib.suppress(psutil.TimeoutExpired):
            process.wait(0.5)
        return process.status() in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
    except psutil.NoSuchProcess:
        return True
