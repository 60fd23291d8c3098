"""From the installed product, in Chinese, counting clicks and with no file dialog.

PyTorch's CUDA builds for Windows are only on its own site, so the twin is for the CPU: its fault is conda's NumPy 2.
"""

import shutil

import pytest

from tests.support import windows_pythons
from tests.support.broken_environments import fingerprint
from tests.support.wine import INSTALLED, PROFILE
from tests.windows.mouse import wizard

ORIGINAL = PROFILE / "miniconda3/envs/yolo"
OF_CONDA = ("torch==2.1.2", "numpy==2.0.2", "pandas==2.2.3")
NEEDED = ("filelock", "fsspec", "jinja2", "markupsafe", "mpmath", "networkx", "sympy", "typing-extensions", "pytz")
COPY = """
import ctypes, sys
from ctypes import c_void_p, windll
data = (sys.argv[1] + '\\0').encode('utf-16-le')
windll.kernel32.GlobalAlloc.restype = windll.kernel32.GlobalLock.restype = c_void_p
block = c_void_p(windll.kernel32.GlobalAlloc(2, len(data)))
ctypes.memmove(windll.kernel32.GlobalLock(block), data, len(data))
windll.kernel32.GlobalUnlock(block)
assert windll.user32.OpenClipboard(None) and windll.user32.EmptyClipboard()
assert windll.user32.SetClipboardData(13, block) and windll.user32.CloseClipboard()
"""


@pytest.fixture
def original(product):
    prefix = product.host(ORIGINAL)
    windows_pythons.create(prefix, "3.10")
    windows_pythons.add_wheels(prefix, "3.10", *OF_CONDA, *NEEDED, "python-dateutil", "six", "tzdata")
    for package in OF_CONDA:
        (prefix / f"Lib/site-packages/{package.replace('==', '-')}.dist-info/INSTALLER").write_text("conda")
    yield prefix
    product.assistant("remove", "yolo-cpu", "--yes")
    shutil.rmtree(prefix.parents[1])


def press(mouse, most, *buttons):
    assert len(buttons) <= most
    for text in buttons:
        mouse.click(text, 1500 if text == "开始测试" else 300)  # that one follows the install


def close(product):
    product.run("taskkill", "/im", "pythonw.exe")  # which asks the window to close


@pytest.mark.windows_heavy
def test_a_twin_takes_five_clicks_and_a_pasted_cv2_error_four(product, original):
    before = fingerprint(original)
    with wizard(product, PROFILE / "observer") as mouse:
        press(mouse, 2, "我的环境", "修复…")
        mouse.read("numpy 2.0.2 →", 300)
        product.look("twin-plan")
        press(mouse, 3, "下一步", "同意并安装", "开始测试")
        mouse.read("没有使用显卡", 300)
        close(product)
    assert fingerprint(original) == before
    (python,) = (row["python"] for row in product.assistant("list").json["environments"] if row["name"] == "yolo-cpu")
    assert product.run(python, "-c", "import pandas; print(pandas.__version__)").out.strip() == "2.2.3"

    error = product.run(python, "-c", "import cv2").err
    with wizard(product, PROFILE / "observer") as mouse:
        mouse.read("把它拖到这里")
        assert product.run(INSTALLED / "app/python.exe", "-c", COPY, f"{python} train.py\n{error}").code == 0
        press(mouse, 4, "解释报错", "粘贴", "在环境 yolo-cpu 里修复…", "开始修复")
        mouse.read("原因已经排除", 900)
        product.look("cv2-cured")
        close(product)
    assert product.run(python, "-c", "import importlib.util as u; assert u.find_spec('cv2')").code == 0
