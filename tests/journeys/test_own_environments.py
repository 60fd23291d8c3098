"""From what the user has, counting clicks. The packages are made up, except with -m heavy."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QApplication, QFileDialog

from assistant.apply import installers, receipts
from assistant.core.base import LANGUAGES
from assistant.core.jobs import Job
from assistant.solve.plan import ProjectPart
from assistant.solve.selection import Selection
from tests.support.broken_environments import fingerprint, says
from tests.support.conda_channel import publish_pytorch
from tests.support.conda_environments import add_by_conda, add_cpu_torch, publish_companions
from tests.support.projects import publish, publish_tools, write_project
from tests.support.real_packages import python_plan
from tests.support.scripts import TRAINS, training_venv
from tests.support.standin import Venv

MICROMAMBA = shutil.which("micromamba")  # before a test's PATH is narrowed
both_languages = pytest.mark.parametrize("language", LANGUAGES)


@pytest.fixture(autouse=True)
def no_file_dialog(monkeypatch):
    for name in ("getOpenFileName", "getExistingDirectory"):
        monkeypatch.delattr(QFileDialog, name)


@pytest.fixture
def index(server, monkeypatch):
    monkeypatch.setenv("GPU_ASSISTANT_SOURCE", server.url)
    publish_tools(server, ["setuptools", "wheel", "ipykernel"])
    publish(server, "opencv-python", "4.10.0.84", {"cv2/__init__.py": "print('cv2 works')"})
    publish(server, "scikit-learn", "1.3.0", {"sklearn/__init__.py": "", "scikit_learn.libs/libgomp.so.1": ""})
    for version in ("1.5.3", "2.2.3"):
        publish(server, "pandas", version, {"pandas/__init__.py": f"__version__ = {version!r}"})
    return server


@pytest.fixture
def ours(index, no_gpu, home):
    """Listed as one that we built for a project. It is a venv, which is quicker to make."""
    venv, plan = training_venv(home / "gpu-envs/thesis", index), python_plan()
    project = write_project(home / "论文", {"train.py": f"import cv2\n{TRAINS}", "README.md": "python train.py"})
    plan = replace(plan, stack=replace(plan.stack, framework="pytorch", version="2.7.1"))
    plan = replace(plan, project=ProjectPart(str(project)))
    receipts.save(receipts.Receipt("1", "thesis", str(venv.prefix), plan, (index.url,), "2026", "ready"))
    return venv, project


def counting(user):
    clicks, click = [], user.click
    user.click = lambda target: (clicks.append(target), click(target))
    return clicks


class CondaPrefix(Venv):
    def __init__(self, prefix, real_files):
        files = [file for artifact, file in real_files.items() if artifact.registry == "conda-forge"]
        installers.link_conda(files, prefix, prefix.with_name("staging"), Job())
        self.prefix, self.python = prefix, prefix / ("python.exe" if sys.platform == "win32" else "bin/python")
        self.site = prefix / installers.site_folder(python_plan().stack.python)


def test_condas_cpu_pytorch_gets_its_twin_in_five_clicks(open_wizard, index, real_files, driver, home):
    index.publish({a: file for a, file in real_files.items() if a.registry == "conda-forge" or a.name == "pip"})
    publish_pytorch(index)
    original = CondaPrefix(home / "miniconda3/envs/yolo", real_files)
    add_cpu_torch(original)
    add_by_conda(original, "pandas", "pandas", "1.5.3")
    add_by_conda(original, "numpy", "numpy", "1.26.0")
    add_by_conda(original, "scikit-learn", "scikit-learn", "1.3.0")
    original.add("labtools", "0.3")
    before, user = fingerprint(original.prefix), open_wizard("zh-CN")
    clicks = counting(user)
    user.next("machine")
    assert user.find("fix").text() == "让这个环境用上我的显卡"
    user.click("fix")
    user.arrive("twin")
    assert all(words in user.text for words in ("numpy 1.26.0 → 1.26.4", "labtools 0.3", "是 conda 装的"))
    user.look("twin")
    user.next("review")
    user.look("twin-review")
    user.next("verify")
    user.look("twin-verify")
    user.next("test")
    receipt = user.state.receipt
    assert (len(clicks), receipt.name, receipt.plan.device, user.state.verified.unresolved) == (
        5,
        "yolo-gpu",
        "gpu",
        (),
    )
    assert says(receipt.python, "import pandas; print(pandas.__version__)") == "1.5.3"
    assert fingerprint(original.prefix) == before

    user.look("twin-test-failed")
    user.wizard.page.set_up(Selection("pytorch", "2.6"))  # the way on from a failed test keeps the packages
    user.arrive("twin")
    assert (user.state.to_twin.python, user.state.to_twin.selection.version) == (receipt.python, "2.6")
    user.click(user.wizard.back_button)
    user.arrive("test")
    user.wizard.go_to("owned")
    user.settle()
    assert user.state.tr("twin.exists", name="yolo-gpu") in user.text and user.find("fix") is not user.blue
    user.look("owned-with-twin")
    user.click("fix")
    user.arrive("twin")
    user.look("twin-exists")
    user.click(user.blue)
    user.arrive("done")


@pytest.mark.skipif(sys.platform == "win32", reason="a venv's interpreter lies elsewhere than that of ours")
def test_a_cure_in_an_original_is_offered_to_its_twin_and_no_gpu_test_is_failed(open_wizard, ours, index, driver, home):
    driver()
    original, (twin, project) = training_venv(home / ".conda/envs/yolo", index), ours
    (receipt,) = receipts.load_all()[0]
    receipts.save(replace(receipt, plan=replace(receipt.plan, like=str(original.prefix))))
    command = f"{original.python} {project}/train.py"
    QApplication.clipboard().setText(f"{command}\n{subprocess.getoutput(command)}")
    user = open_wizard("zh-CN")
    user.click("explain")
    user.click("paste")
    user.settle()
    user.click("fix")
    user.arrive("repair")
    assert "yolo" in user.text
    user.next("repair")
    user.look("repair-beside-twin")
    assert user.state.proof.result.device == "cpu"
    assert user.state.tr("repair.cured_but") in user.text  # as a made-up PyTorch cannot train
    user.click("same-in-twin")
    user.settle()
    user.next("repair")
    assert user.state.user_log is None
    user.next("run_page")
    assert (user.wizard.page.control.picker.chosen, user.find("words").text()) == (twin.python, "train.py")
    assert says(twin.python, "import cv2") == "cv2 works"


@pytest.mark.skipif(sys.platform == "win32", reason="a venv's interpreter lies elsewhere than that of ours")
def test_a_project_is_offered_the_tested_environment_that_has_its_framework(open_wizard, ours, index, home):
    publish_pytorch(index)
    (receipt,) = receipts.load_all()[0]
    receipts.save(replace(receipt, plan=replace(receipt.plan, project=None), test_passed=True))
    user = open_wizard("zh-CN")
    user.drop(write_project(home / "code", {"train.py": TRAINS, "requirements.txt": "torch==2.7.1"}))
    user.arrive("project")
    user.look("project-same-framework")
    user.click("use-same")
    user.arrive("run_page")
    assert user.wizard.page.control.picker.chosen == receipt.python


@pytest.mark.skipif(sys.platform == "win32", reason="a venv's interpreter lies elsewhere than that of ours")
def test_a_pasted_cv2_error_is_cured_in_four_clicks(open_wizard, ours, driver):
    driver()  # beside which its PyTorch for the CPU must stay
    venv, project = ours
    QApplication.clipboard().setText(subprocess.getoutput(f"'{venv.python}' '{project}/train.py'"))
    user = open_wizard("zh-CN")
    clicks = counting(user)
    user.click("explain")
    user.click("paste")
    user.settle()
    assert (user.find("fix").text(), user.is_above_the_fold("fix")) == ("在环境 thesis 里修复…", True)
    assert "set-up" not in {control.objectName() for control in user.wizard.page.controls()}
    user.look("explain-cv2")
    user.click("fix")
    user.arrive("repair")
    assert "torch" not in user.text
    user.next("repair")
    user.look("repair-cv2")
    assert (len(clicks), says(venv.python, "import cv2"), len(receipts.load_all()[0])) == (4, "cv2 works", 1)


@pytest.mark.skipif(sys.platform == "win32", reason="a venv's interpreter lies elsewhere than that of ours")
def test_my_environments_adds_a_package_and_remembers_the_last_command(open_wizard, ours, cli, home):
    venv, project = ours
    add_cpu_torch(Venv(home / ".conda/envs/yolo"))
    cli("run", "--env", "thesis", "--project", project, "--", "train.py", "--lr", "0.1")
    user = open_wizard("en")
    user.click("owned")
    user.arrive("owned")
    assert all(words in user.text for words in (str(project), "python train.py --lr 0.1", "yolo · Python"))
    user.click("add-to")
    user.type("package", "os")
    user.click("add-package")
    assert "part of Python" in user.text
    user.look("owned-add")
    user.type("package", "cv2")
    user.click("add-package")
    user.arrive("repair")
    user.look("add-package")
    user.next("repair")
    assert says(venv.python, "import cv2") == "cv2 works"
    user.next("owned")
    user.click("run")
    user.arrive("run_page")
    assert user.find("words").text() == "train.py --lr 0.1"


@both_languages
def test_the_choose_page_takes_further_packages(open_wizard, language, index, driver):
    publish(index, "pip", "1.0")
    publish_companions(index)
    publish_pytorch(index)
    user = open_wizard(language)
    user.next("machine")
    user.next("plan")
    alone = user.state.plan.stack.version
    user.type("package", "cv2 pandsa")
    user.next("plan")  # what was typed is not lost
    assert (user.state.plan, "pandsa" in user.text) == (None, True)
    user.click("drop-pandsa")
    user.find("common-packages").setCurrentText("pandas")
    user.settle()
    user.look("choose-packages")
    stack = user.state.plan.stack
    assert stack.version == alone and {"opencv-python", "pandas"} <= {one.name for one in stack.artifacts}
    user.next("review")
    assert user.wizard.page.previous() == "plan"


def test_my_environments_offers_the_card_to_the_users_own(open_wizard, driver, home):
    add_cpu_torch(Venv(home / ".conda/envs/yolo"))
    user = open_wizard("zh-CN")
    user.click("owned")
    user.arrive("owned")
    user.look("owned-own")
    user.click("fix")
    user.arrive("twin")  # where no index answers
    assert user.state.to_twin.python.parts[-3] == "yolo" and user.find("again").isEnabled()
    user.click(user.wizard.back_button)
    user.arrive("owned")


def test_a_projects_repair_picks_its_python_from_a_list(open_wizard, index, no_gpu, home):
    venv = training_venv(home / "venv", index)
    publish_pytorch(index)
    user = open_wizard("zh-CN")
    user.drop(write_project(home / "code", {"train.py": f"import cv2\n{TRAINS}"}))
    user.arrive("project")
    user.click("repair-own")
    user.wait(user.wizard.next_button.isEnabled)
    assert "PyTorch 2.7.1" in user.find("python").currentText()
    user.look("repair-which-python")
    user.next("repair")
    assert str(venv.python) in user.text and "opencv-python" in user.text


@pytest.mark.heavy
@pytest.mark.skipif(MICROMAMBA is None or sys.platform == "win32", reason="needs micromamba, on Linux")
def test_a_real_conda_environment_gets_its_twin(cli, no_gpu, tmp_path):
    prefix, versions = tmp_path / "thesis", {"torch": "1.12.1", "pandas": "1.5.3", "sklearn": "1.1.3", "tqdm": "4.64.1"}
    specs = ("python=3.9", "pytorch=1.12.1=cpu*", "pandas=1.5.3", "scikit-learn=1.1.3", "numpy=1.23.5", "pip")
    channel = ("--override-channels", "-c", "conda-forge", "-r", tmp_path / "root")
    subprocess.run([MICROMAMBA, "create", "-q", "-y", *channel, "-p", prefix, *specs], check=True)
    subprocess.run([prefix / "bin/python", "-m", "pip", "install", "-q", "tqdm==4.64.1"], check=True)
    before = fingerprint(prefix)
    ran = cli("install", "--like", prefix, "--cpu", "--source", "official", "--yes", "--json")
    assert ran.code == 0, ran.err
    assert (ran.json["like"]["moved"], ran.json["like"]["left_out"], ran.json["plan"]["python"][:4]) == ([], [], "3.9.")
    code = f"print(*(__import__(name).__version__.partition('+')[0] for name in {list(versions)}))"
    assert says(Path(ran.json["python"]), code).split() == list(versions.values())
    assert fingerprint(prefix) == before
