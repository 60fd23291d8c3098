import socket

import pytest

from tests.support.standin import Venv

ERROR = """Traceback (most recent call last):
  File "train.py", line 1, in <module>
ModuleNotFoundError: No module named 'cv2'
"""


@pytest.fixture
def explain(cli, home, no_gpu):
    def run(text, *words):
        (home / "log.txt").write_text(text, encoding="utf-8")
        return cli("explain", home / "log.txt", *words)

    return run


def test_a_command_or_a_prompt_names_the_environment(explain, home, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Lab.example.org")
    one, other = (Venv(home / ".conda/envs" / name).python for name in ("yolo", "yolo2"))
    logs = {
        f"{other} train.py\n": str(other),
        "(yolo2) me@lab:~$ conda activate yolo\n(yolo) me@lab:~$ python train.py\n": str(one),
        "(yolo) root@rented-4f2a:~# python train.py\n": None,
        f"(yolo) me@lab:~$ ssh server\n(yolo) [me@server ~]$ {other} train.py\n": None,
        "(unknown) me@lab:~$ python train.py\n": None,
        f"{home}/elsewhere/bin/python train.py\n": None,
        f"(yolo) me@lab:~$ {home}/elsewhere/bin/python train.py\n": None,
        "(yolo) me@lab:~/python homework$ python train.py\n": str(one),
        "(yolo) me@lab:~$ .venv/bin/python train.py\n": None,
        f"{other} train.py\n{home}/elsewhere/bin/python train.py\n": None,
        f"(yolo) me@lab:~$ {other} train.py\n": str(other),
    }
    assert {start: explain(start + ERROR, "--json").json["python"] for start in logs} == logs
    assert f"repair --python {other} --log" in explain(f"{other} train.py\n{ERROR}").out


def test_what_was_read_is_told_from_what_was_inferred(explain):
    log = f"tensorflow 2.10.1\n{ERROR}"
    read, inferred = explain(log, "--text-only").out.splitlines()[:2]
    assert ("TensorFlow 2.10.1" in read, "CUDA" in read, "CUDA 11.2 · cuDNN 8" in inferred) == (True, False, True)
    named = f"{log}Could not load dynamic library 'cudnn64_8.dll'; dlerror: cudnn64_8.dll not found"
    assert explain(named, "--text-only", "--json").json["facts"]["inferred"] == ["cuda"]
