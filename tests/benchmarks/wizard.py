import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from tests.benchmarks.installing import mirror_of
from tests.benchmarks.measuring import Row, in_turn, variables
from tests.support.isolation import closed_port
from tests.support.logs import OLD_TENSORFLOW, training_log
from tests.support.real_packages import cpu_plan
from tests.support.standin import Venv

# Says when its window has been drawn as it stands when the user can act.
_READY = """
import os, time
from PySide6.QtWidgets import QApplication
def drawn(application):
    while not any(widget.isVisible() and widget.windowHandle().isExposed() for widget in application.topLevelWidgets()):
        application.processEvents()
        time.sleep(0.0005)
    application.processEvents()
    print("drawn", flush=True)
    os._exit(0)
QApplication.exec = drawn
"""
_EMPTY = """
from PySide6.QtWidgets import QWidget
application = QApplication([])
window = QWidget()
window.resize(1000, 680)
window.show()
application.exec()
"""
# Qt is first imported as the product does it.
_OURS = (
    f"from assistant.ui.start import why_no_window\nwhy_no_window(){_READY}from assistant.__main__ import main\nmain()"
)
_FLOOD = """
import sys
bar = "".join(f"\\r第 7 轮 {share:3}%|{'█' * (share // 4):25}|" for share in range(0, 101, 10))
lines = f"{bar}\\n\\x1b[32mINFO\\x1b[0m loss 0.6931, accuracy 0.5000\\n" * 20 + "1\\n" * 200 + "0.5, " * 2000 + "\\n"
for _ in range(2**30 // len(lines.encode()) + 1):
    sys.stdout.write(lines)
sys.stdout.write("the end")
"""


def _until_drawn(code, env):
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", code], env=env, stdout=subprocess.PIPE) as window:
        assert window.stdout.readline()
        return time.perf_counter() - started


def first_window(scratch):
    """On a real X server, with no window manager."""
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"],
        stdout=subprocess.PIPE,
    ) as server:
        try:
            env = variables(scratch, DISPLAY=f":{int(server.stdout.readline())}", QT_QPA_PLATFORM="xcb")
            starts = [partial(_until_drawn, code, env | {"LANGUAGE": "zh_CN"}) for code in (_OURS, _READY + _EMPTY)]
            yield Row("first usable page, against an empty window", *in_turn(starts, 15), "s", most=1.5)
        finally:
            server.terminate()


def longest_stall(scratch):
    for number in range(50):
        Venv(scratch / f".virtualenvs/{number}").add_torch()
    (scratch / "error.log").write_text(training_log(10 * 2**20) + OLD_TENSORFLOW)
    with mirror_of(cpu_plan()) as server:
        env = variables(scratch, QT_QPA_PLATFORM="offscreen", GPU_ASSISTANT_SOURCE=server.url, no_proxy="127.0.0.1")
        walk = [sys.executable, "-m", "tests.benchmarks.walk", scratch / "error.log"]
        stalls = json.loads(subprocess.check_output(walk, env=env, cwd=Path(__file__).parents[2]))
    print(", ".join(f"{page} {1000 * stall:.0f} ms" for page, stall in stalls.items()))
    yield Row("longest stall of the window, against 100 ms", 1000 * max(stalls.values()), 100, "ms", most=1)


def flood(scratch):
    """1 GB of progress bars, colours, Chinese, and very short and very long lines, as fast as a script can print."""
    (scratch / "flood.py").write_text(_FLOOD, encoding="utf-8")
    command = [sys.executable, "-m", "tests.benchmarks.flood", scratch / "flood.py"]
    env = variables(scratch, QT_QPA_PLATFORM="offscreen", GPU_ASSISTANT_SOURCE=closed_port())
    seen = json.loads(subprocess.check_output(command, env=env, cwd=Path(__file__).parents[2]))
    print(f"1 GB took {seen['seconds']:.0f} s, and our memory was {seen['before']:.0f} MiB at its start")
    yield Row("longest stall under 1 GB of output, against 100 ms", 1000 * seen["stall"], 100, "ms", most=1)
    yield Row("our memory under it, against that in its first quarter", seen["peak"], seen["early"], "MiB", most=1.1)
