"""Sets up a checkout with nothing but Python, then opens the wizard or runs the tests.

    python installer/bootstrap.py [ARGUMENTS FOR gpu-assistant]
    python installer/bootstrap.py --tests [ARGUMENTS FOR pytest]

It keeps to syntax that an old Python can read, so that it can say which one is needed.
"""

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 10)

MANAGERS = {
    "apt-get": ["install", "-y", "--no-install-recommends"],
    "dnf": ["install", "-y"],
    "pacman": ["-S", "--noconfirm"],
}
# What Qt's wheels expect of the system, with its package for each of the managers above.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1 mesa-libEGL libglvnd",
    "libGL.so.1": "libgl1 mesa-libGL libglvnd",
    "libdbus-1.so.3": "libdbus-1-3 dbus-libs dbus",
    "libfontconfig.so.1": "libfontconfig1 fontconfig fontconfig",
    "libglib-2.0.so.0": "libglib2.0-0 glib2 glib2",
    "libxkbcommon.so.0": "libxkbcommon0 libxkbcommon libxkbcommon",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0 libxkbcommon-x11 libxkbcommon-x11",
    "libxcb-cursor.so.0": "libxcb-cursor0 xcb-util-cursor xcb-util-cursor",
    "libxcb-icccm.so.4": "libxcb-icccm4 xcb-util-wm xcb-util-wm",
    "libxcb-keysyms.so.1": "libxcb-keysyms1 xcb-util-keysyms xcb-util-keysyms",
    "libxcb-shape.so.0": "libxcb-shape0 libxcb libxcb",
}
CHINESE_FONT = "fonts-noto-cjk google-noto-sans-cjk-fonts noto-fonts-cjk"
COMPILER = ("gcc gcc gcc", "libc6-dev glibc-devel glibc")  # the tests build a stand-in driver
VENV_MODULE = "python3-venv python3 python"


def tell(english: str, chinese: str) -> None:
    text = "\n".join([english, chinese])
    encoding = sys.stderr.encoding or "ascii"
    print(text.encode(encoding, "replace").decode(encoding), file=sys.stderr, flush=True)


def succeeds(*command: object) -> bool:
    """Its output goes to standard error, which leaves standard output to the product."""
    return subprocess.call([str(part) for part in command], stdout=sys.stderr) == 0


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_packages(for_tests: bool) -> "list[str]":
    missing = [] if importlib.util.find_spec("ensurepip") else [VENV_MODULE]
    if for_tests or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        missing += [packages for library, packages in QT_LIBRARIES.items() if not loads(library)]
        if not (shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh-cn"])):
            missing += [CHINESE_FONT, "fontconfig fontconfig fontconfig"]
    if for_tests and not (shutil.which("gcc") and os.path.exists("/usr/include/stdio.h")):
        missing += COMPILER
    return missing


def install_system_packages(missing: "list[str]") -> None:
    """A failure is only reported: the product says for itself what it cannot do without them."""
    manager = next(filter(shutil.which, MANAGERS), "apt-get")
    names = sorted({packages.split()[list(MANAGERS).index(manager)] for packages in missing})
    tell("Installing system packages: " + " ".join(names), "正在安装系统软件包。")
    as_root = [] if os.access("/etc", os.W_OK) else ["sudo"]
    if all(map(shutil.which, [manager, *as_root])):
        if manager == "apt-get":
            succeeds(*as_root, manager, "update")
        if succeeds(*as_root, manager, *MANAGERS[manager], *names):
            return
    tell("That failed. Ask an administrator to install them.", "安装失败，请让管理员安装上述软件包。")


def install_project(with_tools: bool) -> bool:
    """Skipped when pyproject.toml is the same as at the last install."""
    stamp = VENV / ("installed-dev" if with_tools else "installed")
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return True
    tell("Setting up .venv. This takes a minute, once.", "正在准备 .venv，只有第一次需要等一会儿。")
    target = str(ROOT) + ("[dev]" if with_tools else "")
    if not (
        succeeds(sys.executable, "-m", "venv", VENV) and succeeds(PYTHON, "-m", "pip", "install", "-q", "-e", target)
    ):
        return False
    stamp.write_text(digest)
    return True


def set_up(for_tests: bool) -> bool:
    """Once it has worked, somebody without sudo is not asked for a password for the same packages at every start."""
    record = VENV / "offered-packages"
    offered = set(record.read_text().splitlines()) if record.exists() else set()
    missing = missing_packages(for_tests) if sys.platform == "linux" else []
    if missing and (for_tests or not offered.issuperset(missing)):
        install_system_packages(missing)
    if not install_project(for_tests):
        return False
    if not offered.issuperset(missing):
        record.write_text("\n".join(sorted(offered.union(missing))))
    return True


def main(arguments: "list[str]") -> int:
    if sys.version_info[:2] < OLDEST_PYTHON:
        tell(
            "Python 3.10 or newer is needed. With Anaconda: conda create -n wizard python=3.12, and activate it.",
            "需要 Python 3.10 或更新的版本。如果用 Anaconda，请运行 conda create -n wizard python=3.12 并激活它。",
        )
        return 2
    for_tests = arguments[:1] == ["--tests"]
    if not set_up(for_tests):
        tell("The set-up failed; the lines above say why.", "准备失败，原因见上面的输出。")
        return 1
    # The heavy suites would fill the disk in parallel, so a run with arguments is serial unless they say otherwise.
    options = arguments[1:] or ["--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]
    command = ["pytest", *options] if for_tests else ["assistant", *arguments]
    return subprocess.call([str(PYTHON), "-m", *command], cwd=str(ROOT) if for_tests else None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
