"""The Run page, with a real interpreter and a made-up PyTorch whose optimiser steps."""

import os
import sys

import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QApplication, QFileDialog

from assistant.apply.in_place import journals
from assistant.apply.in_place.changes import FileEdit
from assistant.core.base import LANGUAGES
from assistant.knowledge.translation import Translator
from assistant.run import watching
from assistant.run.watched import Trained
from assistant.ui import output_pane, theme
from assistant.ui.diff_view import hunks
from assistant.ui.run_views import figures
from assistant.ui.state import ToRun
from assistant.workflow import running
from tests.support.broken_environments import says
from tests.support.projects import publish, write_project, write_zip
from tests.support.scripts import TRAINS, publish_and_install, training_venv

both_languages = pytest.mark.parametrize("language", LANGUAGES)

AUTHORS_PATH = f"import torch\n\nrows = open('/home/li/work/data/a.csv').readlines()\n{TRAINS}"
FOR_EVER = """import os, subprocess, sys, time, torch
print("child", subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"]).pid)
while True:
    torch.train(1, DEVICE)
    time.sleep(0.01)
"""
SAVES = """import time, torch
torch.train(5)
try:
    print("training")
    time.sleep(99)
except KeyboardInterrupt:
    print("saving")
    input()
    open("checkpoint", "w").close()
"""
TALKS = """import os, sys, torch
print("<b>训练</b>", sys.argv[1:], os.path.basename(os.getcwd()))
for share in (0, 50, 100):
    sys.stderr.write(f"\\r{share:3}%|{'█' * (share // 10):10}|")
print("\\n\\x1b[31mred\\x1b[0m")
print("hello", input("name? "))
torch.train(9)
"""


@pytest.fixture
def venv(server, no_gpu, home, monkeypatch):
    monkeypatch.setenv("GPU_ASSISTANT_SOURCE", server.url)
    return training_venv(home / "venv", server)


@pytest.fixture
def project(home):
    return home / "导师的 代码"


@pytest.fixture
def run(open_wizard, venv, project):
    """Opens the page as "My environments" does, and presses a button."""

    def start(files, language="en", press="run", words=None, python=venv.python):
        user = open_wizard(language)
        user.state.to_run = ToRun(python, write_project(project, files))
        user.wizard.go_to("run_page")
        user.settle()
        if words is not None:
            user.type("words", words)
        user.click(press)
        return user

    return start


def press(user, *names):
    for name in names:
        user.settle()
        user.click(name)
    user.settle()


def said(user, key, **args):
    return user.state.tr(key, **args) in user.text


def printed(user, text):
    user.wait(lambda: text in user.find("output").toPlainText(), 20)
    return user.find("output").toPlainText()


def attempts(user):
    return user.wizard.page.control.rounds.series.attempts


def child_of(user):
    return psutil.Process(int(printed(user, "\n").split()[1]))


def test_a_dropped_zip_runs_in_the_users_own_python_only_when_told(open_wizard, venv, home):
    readme = "python train.py --epochs 2\npython evaluate.py"
    files = {"train.py": f"open('ran', 'w')\n{TRAINS}", "evaluate.py": "import torch\nprint(1)", "README.md": readme}
    user = open_wizard("en")
    user.look("1-welcome")
    user.drop(write_zip(home / "代码.zip", files))
    user.arrive("project")
    user.click("own-python")
    user.arrive("run_page")
    assert (
        user.wizard.page.control.picker.chosen == venv.python and "PyTorch 2.7.1" in user.find("python").currentText()
    )
    assert user.find("command").toPlainText() == "python train.py --epochs 2"
    user.look("run-choice")
    assert user.is_above_the_fold("run") and not (home / "代码").exists()
    user.find("commands").setCurrentIndex(1)
    assert user.find("command").toPlainText() == "python evaluate.py"
    user.find("commands").setCurrentIndex(0)

    press(user, "trial")
    assert (attempts(user)[0].watched.ended_by, (home / "代码/ran").exists()) == ("steps", True)
    user.look("run-trial")
    press(user, "run")
    assert [attempt.watched.steps for attempt in attempts(user)] == [3, 5]
    assert said(user, "run_page.no_card") and user.find("open-folder")
    user.next("done")  # the steps for an editor are for the user's own Python too
    user.look("done-own-python")
    assert user.wizard.page.editor.project == home / "代码" and "python train.py --epochs 2" in user.text
    user.click("copy")
    assert QApplication.clipboard().text() == str(venv.python)

    next_day = open_wizard("zh-CN")
    next_day.settle()
    next_day.look("welcome-latest-run")
    next_day.click("latest-run")
    next_day.arrive("run_page")
    assert next_day.wizard.page.control.picker.chosen == venv.python
    assert next_day.find("command").toPlainText() == "python train.py --epochs 2"


@both_languages
def test_a_script_that_waits_at_its_picture_is_not_said_to_be_training(run, language, venv, monkeypatch):
    monkeypatch.setattr(watching, "_UNTIL_QUIET", 1)
    venv.add("matplotlib", "3.8", {"matplotlib/__init__.py": "", "matplotlib/pyplot.py": "show = input"})
    user = run(
        {"train.py": f"import matplotlib.pyplot as plt\n{TRAINS}plt.show()\n{FOR_EVER}".replace("DEVICE", "'cpu'")},
        language,
    )
    user.wait(lambda: said(user, "run_page.steps", steps=5) and said(user, "run_page.picture_window"))
    assert not said(user, "run.training_on_cpu")
    user.look("run-quiet")
    user.wizard.page.control.pane.keyboard.put("\n")
    user.wait(lambda: said(user, "run.training_on_cpu"))
    user.click("stop")
    user.settle()


def test_after_a_framework_alone_a_script_is_chosen_and_its_output_reads_as_in_a_terminal(
    open_wizard, venv, project, monkeypatch
):
    write_project(project, {"talk.py": TALKS, "数据/a.csv": ""})
    user = open_wizard("zh-CN")
    user.state.to_run = ToRun(venv.python, None)
    user.wizard.go_to("run_page")
    user.look("run-no-code")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(project / "talk.py"), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(project / "数据"))
    press(user, "choose-file", "browse-folder")
    for words, complaint in (("", "请在“脚本和参数”"), ("talk.py 'a", "引号没有配对"), ("talk.py", "里没有 talk.py")):
        user.type("words", words)
        press(user, "run")
        assert complaint in user.text and user.wizard.page.control.rounds is None
    user.type("words", "python ../talk.py “a b” &")
    user.click("run")
    printed(user, "name? ")
    user.look("run-asks")
    user.type("answer", "小明")
    user.click("send")
    lines = ["<b>训练</b> ['a b', '&'] 数据", "100%|██████████|", "red", "name? 小明", "hello 小明"]
    assert printed(user, "hello 小明").splitlines() == lines
    red = user.find("output").document().find("red")
    assert red.charFormat().foreground().color() == QColor(theme.TERMINAL[1])
    user.settle()
    assert str(attempts(user)[0].watched.log) in user.text and "训练了 9 步" in user.text


def test_a_flood_of_output_leaves_a_bounded_pane_that_ends_as_the_script_did(run):
    user = run(
        {"train.py": "import sys\nfor _ in range(300): sys.stdout.write('loss 0.5\\n' * 9999)\nprint('the end')"}
    )
    user.settle()
    assert printed(user, "the end").count("\n") < output_pane.MOST_LINES
    bar = user.find("output").verticalScrollBar()
    assert bar.value() == bar.maximum() > 0
    bar.triggerAction(QAbstractSlider.SliderAction.SliderToMinimum)  # whoever scrolls up is left to read
    user.frame.resize(900, 600)
    user.qtbot.wait(50)
    assert bar.value() == 0


@both_languages
def test_a_failure_is_cured_twice_and_all_is_undone(run, language, venv, server, project):
    publish(server, "tqdm", "4.0", {"tqdm.py": ""})
    source = f"import tqdm\n{AUTHORS_PATH}"
    user = run({"train.py": source, "data/a.csv": ""}, language)
    user.settle()
    assert said(user, "repair.add", name="tqdm", after="4.0") and said(user, "repair.download", size="1 KB")
    assert "No module named 'tqdm'" in user.state.user_log
    printed(user, "tqdm")
    user.look("run-cure")
    assert user.is_above_the_fold("cure") and journals.ids() == []

    press(user, "cure")
    assert "+ rows = open('data/a.csv').readlines()" in user.find("diff").toPlainText()
    shades = [user.find("diff").document().find(sign).blockFormat().background() for sign in ("- rows", "+ rows")]
    assert [shade.color() for shade in shades] == [QColor(theme.colours.removed), QColor(theme.colours.added)]
    assert not user.find("cure").isEnabled()
    user.click("may-edit")
    printed(user, "a.csv")
    user.look("run-edit")
    assert user.is_above_the_fold("cure") and (project / "train.py").read_text() == source
    press(user, "cure", "history")
    assert ([attempt.outcome for attempt in attempts(user)], user.state.user_log) == (
        ["failed"] * 2 + ["trained"],
        None,
    )
    user.look("run-cured")

    (project / "train.py").write_text("my later work")
    press(user, "undo-all")
    assert ".before-undo" in user.text and len(journals.ids()) == 2
    user.look("run-changed-since")
    press(user, "force")
    assert [(project / name).read_text() for name in ("train.py", "train.py.before-undo")] == [source, "my later work"]
    assert journals.ids() == [] and "No module" in says(venv.python, "import tqdm") and user.find("run").isEnabled()


def test_a_diff_shows_a_line_that_is_only_indented_once():
    before, after = "import a\n\na.go()\nb = 1\n", "import a\n\nif main:\n    a.go()\n    b = 2\n"
    lines = [(" ", "import a"), (" ", ""), ("+", "if main:"), (">", "    a.go()"), ("-", "b = 1"), ("+", "    b = 2")]
    assert list(hunks(FileEdit("a.py", "a.py", "utf-8", before.encode(), after.encode()))) == [(1, lines)]


def test_a_runs_cures_are_one_entry_of_my_environments(run, project):
    user = run({"train.py": f"open('out/a.txt', 'w').close()\nimport helper\n{TRAINS}", "lib/helper.py": ""})
    press(user, "cure", "cure")
    user.click(user.wizard.back_button)
    user.click("owned")
    user.settle()
    assert said(user, "owned.series", count=2)
    user.look("owned-series")
    press(user, "undo")
    assert journals.ids() == []


def test_a_strangers_package_waits_for_its_tick_and_a_cure_that_was_passed_over_comes_back(run, server):
    publish(server, "zwtool", "1.0", {"zwtool.py": ""})
    user = run({"train.py": f"import zwtool\nzwtool.__name__\n{TRAINS}"}, "zh-CN")
    press(user, "allow-zwtool", "another")
    user.look("run-no-other-cure")
    for way_back in ("first-cure", "run"):
        press(user, way_back)
        assert not user.find("cure").isEnabled()
    user.look("run-stranger")
    press(user, "allow-zwtool", "cure")
    assert attempts(user)[-1].outcome == "trained"


def test_a_cure_that_made_things_worse_is_shown_as_taken_back(run, venv, server):
    publish_and_install(venv, server, "zoo", {"1.0": "scale = 1\n1 / 0", "2.0": ""}, "2.0")
    user = run({"train.py": f"import zoo\nzoo.scale\n{TRAINS}"})
    press(user, "cure", "history")
    assert said(user, "run.taken_back_worse") and said(user, "run_page.taken_back_worse")
    assert "has no attribute 'scale'" in user.state.user_log and journals.ids() == []
    assert "zoo<=1.0" not in user.text  # nor is it advised again
    user.look("run-taken-back")


def test_a_request_for_help_tells_of_the_failed_run(run, home, monkeypatch):
    user = run({"train.py": "raise ValueError('my labels are odd')"}, words="train.py")
    user.settle()
    files = user.export(home / "help.zip", monkeypatch)
    for name in ("question.en.md", "chat.en.txt"):
        assert files[name].removeprefix("### ").startswith("My code stops with an error")
        assert "python train.py" in files[name] and "ValueError: my labels are odd" in files[name]


def test_the_limit_of_rounds_is_no_dead_end(run, monkeypatch):
    monkeypatch.setattr(running, "MOST_ROUNDS", 1)
    too_big = "import sys\nif int(sys.argv[2]) > 16:\n    raise RuntimeError('CUDA out of memory. Tried to allocate')\n"
    user = run({"train.py": too_big + TRAINS}, words="train.py --batch-size 64")
    press(user, "cure")
    user.look("run-exhausted")
    press(user, "go-on", "cure")
    assert (user.find("command").toPlainText(), attempts(user)[-1].outcome) == (
        "python train.py --batch-size 16",
        "trained",
    )


def test_a_script_that_has_trained_for_long_is_not_restarted_unasked(run, project, monkeypatch):
    monkeypatch.setattr(running, "LONG_TRAINING", -1)
    user = run({"train.py": f"{TRAINS}open('out/model.pth', 'wb')"}, "zh-CN")
    press(user, "cure")
    assert (len(attempts(user)), (project / "out").is_dir(), said(user, "run.again_question")) == (1, True, True)
    user.look("run-again-question")
    press(user, "run")
    assert (project / "out/model.pth").exists()


def test_a_download_that_fails_can_be_tried_again(run, server):
    publish(server, "tqdm", "4.0", {"tqdm.py": ""})
    user = run({"train.py": f"import tqdm\n{TRAINS}"})
    user.settle()
    server.always = 404
    press(user, "cure")
    user.look("run-download-failed")
    server.always = None
    press(user, "again")
    assert attempts(user)[-1].outcome == "trained"


def test_a_bug_of_the_users_leads_to_explain_and_back(run):
    user = run({"train.py": "import torch\nright = total = 0\nprint(right / total)"}, "zh-CN")
    user.settle()
    assert "cure" not in {one.objectName() for one in user.visible(QAbstractButton)}
    printed(user, "ZeroDivisionError")
    user.look("run-own-bug")
    user.click("explain")
    user.arrive("explain")
    assert "ZeroDivisionError" in user.find("log-view").toPlainText()
    user.click(user.wizard.back_button)
    press(user, "change")
    assert user.find("words").text() == "train.py"


def test_the_card_is_named_only_once_a_step_was_seen_on_it(run, driver, server, home):
    driver()
    python = training_venv(home / "gpu", server, "2.7.1+cu126", "12.6").python
    user = run({"train.py": f"DEVICE = 'cpu'\n{FOR_EVER}"}, "zh-CN", python=python)
    user.wait(lambda: said(user, "run_page.misses_card"))
    assert "RTX" not in user.text
    user.look("run-on-cpu")
    child = child_of(user)
    user.click("stop")
    user.settle()
    assert not child.is_running() and "+ DEVICE = 'cuda'" in user.find("diff").toPlainText()
    user.look("run-cpu-cure")
    user.click("may-edit")
    user.click("cure")
    user.wait(lambda: said(user, "run.training_on_gpu", gpu="Stand-in RTX 3060"))
    first = user.text
    user.wait(lambda: user.text != first)  # the steps are counted
    user.look("run-on-card")


def test_the_cards_load_and_memory_are_those_that_were_seen():
    seen = Trained(7, "pytorch", "gpu", "Stand-in", 93, 2**31, 2**33)
    assert figures(seen, Translator("en")) == "7 steps so far. Load 93%, memory 2.0 GB of 8.0 GB."
    assert figures(Trained(7, "pytorch", "gpu"), Translator("en")) == "7 steps so far."


def test_leaving_or_closing_asks_first_while_the_script_runs(run):
    user = run({"train.py": f"DEVICE = 'cpu'\n{FOR_EVER}"}, "zh-CN")
    child = child_of(user)
    assert sys.platform != "linux" or child.nice() == os.nice(0)
    for leave in (user.wizard.back_button.click, user.wizard.next_button.click, user.frame.close):
        leave()
        user.keep(user.wizard.question, "run-question")
        user.click("stay")
        assert (user.wizard.page.name, user.frame.isVisible(), child.is_running()) == ("run_page", True, True)
    user.frame.close()
    user.click("leave")
    user.wait(lambda: not user.frame.isVisible())
    assert not child.is_running()


@both_languages
def test_stop_gives_time_to_save_until_the_second_stop(run, language):
    user = run({"train.py": SAVES}, language)
    printed(user, "training")
    user.click("stop")
    assert printed(user, "saving").count("saving") == 1 and said(user, "run_page.time_to_save")
    user.look("run-saving")
    assert user.is_above_the_fold("stop-now")
    user.click("stop-now")
    user.settle()
    assert (attempts(user)[0].outcome, attempts(user)[0].watched.text) == ("cancelled", "training\nsaving\n")


@pytest.mark.parametrize("stops_first", [True, False])
def test_the_window_closes_only_once_the_script_has_saved(run, project, stops_first):
    user = run({"train.py": SAVES}, "zh-CN")
    printed(user, "training")
    user.click("stop") if stops_first else (user.frame.close(), user.click("leave"))
    printed(user, "saving")
    user.frame.close()
    user.look("run-saving-to-leave")
    assert user.frame.isVisible() and said(user, "run_page.leaves_afterwards")
    user.click("send")
    user.wait(lambda: not user.frame.isVisible())
    assert (project / "checkpoint").exists()


def test_the_keyboard_reaches_every_control_and_only_the_blue_buttons_key_starts_the_script(run):
    user = run({"train.py": f"input()\n{TRAINS}"}, press="others")
    user.frame.activateWindow()
    user.wait(user.frame.isActiveWindow)
    user.find("words").setFocus()
    user.qtbot.keyClick(user.find("words"), Qt.Key.Key_Return)
    assert user.wizard.page.control.task.job is None
    with user.qtbot.waitSignal(user.wizard.page.settled):
        user.qtbot.keyClick(user.find("words"), Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
        user.wait(user.wizard.page.runs_users_code)
    user.find("stop").setFocus()
    user.qtbot.wait(100)
    for name in ("output", "answer"):
        user.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        assert QApplication.focusWidget() is user.find(name)
    user.qtbot.keyClick(user.find("answer"), Qt.Key.Key_Return)
    user.settle()
    assert attempts(user)[0].outcome == "trained"
