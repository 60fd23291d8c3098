import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from installer import bootstrap


def test_a_built_wheel_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=bootstrap.ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")

    def python(*arguments):
        return subprocess.check_output(
            [sys.executable, *arguments], env=os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        )

    root = python("-c", "from assistant.knowledge import ROOT; print(ROOT)").decode().strip()
    assert Path(root) == tmp_path / "site/assistant/resources"
    planned = python("-m", "assistant", "plan", "--framework", "torch", "--gpu", "RTX 4060", "--json")
    assert json.loads(planned)["plan"]["device"] == "gpu"
    checked = python("-c", "from assistant.workflow.examine import *; print(examine(Job(), ()).driver.state)")
    assert checked.strip() != b"unknown"


def test_every_system_package_has_a_name_for_each_manager():
    rows = [*bootstrap.QT_LIBRARIES.values(), *bootstrap.COMPILER, bootstrap.CHINESE_FONT, bootstrap.VENV_MODULE]
    assert {len(row.split()) for row in rows} == {len(bootstrap.MANAGERS)}


def test_system_packages_are_offered_until_the_set_up_has_worked_and_then_only_new_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(bootstrap, "VENV", tmp_path)
    monkeypatch.setattr(bootstrap.sys, "platform", "linux")

    def is_asked(missing, works):
        asked = []
        monkeypatch.setattr(bootstrap, "missing_packages", lambda for_tests: missing)
        monkeypatch.setattr(bootstrap, "install_system_packages", asked.append)
        monkeypatch.setattr(bootstrap, "install_project", lambda with_tools: works)
        assert bootstrap.set_up(False) == works
        return bool(asked)

    starts = [(["venv"], False), (["venv"], True), (["venv"], True), (["qt"], True), (["qt", "venv"], True)]
    assert [is_asked(*start) for start in starts] == [True, True, False, True, False]
