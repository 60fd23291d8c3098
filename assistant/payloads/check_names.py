"""Tries each dotted name that a project uses. It imports only packages, never the project."""

import inspect
import os
import sys

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
MYPY = False
if MYPY:
    from assistant.payloads import protocol
else:
    import protocol


def resolve(dotted):
    # type: (str) -> None
    parts = dotted.split(".")
    value = __import__(parts[0])
    for count, part in enumerate(parts[1:], 2):
        if not inspect.ismodule(value):  # what an object holds may be set as the program runs
            return
        if hasattr(value, part):
            value = getattr(value, part)
        else:
            name = (
                ".".join(parts[:count]) if ".".join(parts[: count - 1]) in sys.modules else value.__name__ + "." + part
            )
            try:
                __import__(name)
            except ImportError as error:
                is_this_one = getattr(error, "name", name) == name and part in str(error)
                if not is_this_one:  # it is there, and something that it needs is not
                    raise
            value = sys.modules.get(name) or getattr(value, part)


def main():
    # type: () -> None
    protocol.silence_crash_dialogs()
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != here]
    for name in protocol.receive():
        try:
            resolve(str(name))
            protocol.send(name=name)
        except BaseException:  # a package may call sys.exit
            protocol.send(name=name, error=protocol.last_error())


if __name__ == "__main__":
    main()
