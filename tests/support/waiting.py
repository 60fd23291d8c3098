"""Waits for what other processes do in their own time."""

import time

import psutil


def until(condition, seconds=90, every=0.3):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(every)
    return result


def is_running(pid):
    """An orphan that has ended stays a zombie until the system collects it, which may be at any moment, or never."""
    try:
        return psutil.Process(pid).status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
    except psutil.NoSuchProcess:
        return False


def has_ended(pid):
    """Allows for a busy machine, yet gives up well before the tests' sleeping children would end by themselves."""
    return until(lambda: not is_running(pid), 10, every=0.01)
