import subprocess

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

from assistant.apply.in_place import journals
from assistant.core.base import LANGUAGES
from assistant.download import sources
from assistant.repair.repair_plan import RepairRequest
from assistant.system import folders
from assistant.ui.guide_view import Sketch
from assistant.ui.pages import computer
from assistant.ui.pages.computer import ComputerPage
from assistant.workflow import export, review
from assistant.workflow.review import sources_for_this_region
from tests.support.broken_environments import fingerprint, numpy_of, says, under_numpy_2
from tests.support.conda_channel import publish_pytorch
from tests.support.isolation import closed_port
from tests.support.projects import publish_tools, write_project
from tests.support.scripts import training_venv

both_languages = pytest.mark.parametrize("language", LANGUAGES)


@pytest.fixture
def venv(server, no_gpu, home, monkeypatch):
    monkeypatch.setenv("GPU_ASSISTANT_SOURCE", server.url)
    return under_numpy_2(home / "venv", server)


def go_to_repair(user):
    user.next("machine")
    user.click("fix")
    user.arrive("repair")


@both_languages
def test_a_finding_is_fixed_and_the_repair_is_undone_later(open_wizard, language, venv):
    before, user = fingerprint(venv.prefix), open_wizard(language)
    go_to_repair(user)
    assert "1.26.4" in user.text
    user.look("repair")
    assert fingerprint(venv.prefix) == before
    user.next("repair")
    assert (numpy_of(venv.python), user.state.proof.result.rungs[1].state) == ("1.26.4", "passed")
    user.look("repair-made")

    user.next("owned")
    user.wait(lambda: user.wizard.page.sizes.result and user.wizard.page.cards.task.job is None)
    user.click("clear")
    user.settle()
    assert list((folders.data_home() / "envs").iterdir()) == []
    (venv.site / "numpy/core.py").write_text("mine")
    user.click("undo")
    user.settle()
    user.look("owned-changed-since")
    user.click("force")
    user.settle()
    assert (fingerprint(venv.prefix), journals.ids()) == (before, [])


def test_an_undo_on_the_repair_page_can_be_forced(open_wizard, venv):
    before, user = fingerprint(venv.prefix), open_wizard("en")
    go_to_repair(user)
    user.next("repair")
    (venv.site / "numpy/core.py").write_text("mine")
    for name in ("undo", "force"):
        user.click(name)
        user.settle()
    assert (fingerprint(venv.prefix), "Replace numpy" in user.text) == (before, True)


def test_a_test_that_a_repair_has_outdated_is_run_again_on_going_back(open_wizard, venv):
    user = open_wizard("en")
    user.next("machine")
    user.click("verify")
    user.arrive("verify")
    user.next("test")
    user.state.to_repair = RepairRequest(venv.python, sources_for_this_region())
    user.wizard.go_to("repair")
    user.settle()
    user.next("repair")
    user.click("undo")
    user.settle()
    user.click(user.wizard.back_button)
    user.arrive("test")
    assert user.state.proof.verified.python.packages["numpy"] == "2.2.0"


def test_a_damaged_record_can_be_set_aside(open_wizard):
    folders.write_atomically(journals.folder() / "7.json", b"?")
    user = open_wizard("zh-CN")
    user.click("owned")
    user.arrive("owned")
    user.look("owned-damaged")
    user.click("set-aside")
    user.settle()
    assert [path.name for path in journals.folder().iterdir()] == ["7.json.damaged"]


def test_the_base_environment_leads_to_its_twin(open_wizard, venv, server):
    (venv.prefix / "condabin").mkdir()
    publish_tools(server)
    publish_pytorch(server)
    user = open_wizard("en")
    user.next("machine")
    user.click("fix")
    user.arrive("twin")
    assert "cannot be changed safely" in user.text and "numpy 2.2.0 → 1.2" in user.text
    user.look("twin")
    user.next("review")
    assert (user.state.plan.stack.version, user.state.plan.like) == ("2.1.2", str(venv.prefix))


def test_closing_the_window_during_a_repair_changes_nothing(open_wizard, venv, server):
    before, user = fingerprint(venv.prefix), open_wizard("en")
    go_to_repair(user)
    server.requests.clear()
    server.faults = ["hold"]
    user.click(user.wizard.next_button)
    user.wait(lambda: server.requests)
    user.close()
    assert (fingerprint(venv.prefix), journals.ids()) == (before, [])


def test_an_explained_error_offers_the_repair_of_its_python(open_wizard, venv):
    user = open_wizard("en")
    user.click("explain")
    QApplication.clipboard().setText(
        f'  File "{venv.site}/torch/__init__.py", line 1, in <module>\nRuntimeError: Numpy is not available'
    )
    user.click("paste")
    user.settle()
    user.look("explain-repair")
    user.click("fix")
    user.arrive("repair")
    assert "Replace numpy 2.2.0 with 1.26.4" in user.text


@both_languages
def test_what_needs_an_administrator_is_illustrated(open_wizard, language):
    user = open_wizard(language)
    user.click("other_computer")
    user.click("paddle")
    user.arrive("machine")
    user.click("guide")
    assert len(user.visible(Sketch)) == 3
    user.look("guide")


@both_languages
def test_somebody_elses_report_shows_their_findings_and_plan_and_changes_nothing(
    open_wizard, language, venv, cli, home, driver, monkeypatch
):
    driver("Stand-in GTX 1080:6.1")
    cli("export", "theirs.zip", "--python", venv.python)
    driver("Stand-in RTX 4090:8.9")
    (home / "broken.zip").write_bytes((home / "theirs.zip").read_bytes()[:900])
    user = open_wizard(language)
    user.click("other_computer")
    for name in ("broken.zip", "theirs.zip"):
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *arguments, name=name: (str(home / name), ""))
        user.click(user.wizard.next_button)
        user.settle()
        assert name in user.text
        user.look(f"report-{name[:-4]}")
    assert "GTX 1080" in user.text
    assert not {"fix", "verify"} & {control.objectName() for control in user.wizard.page.controls()}
    user.next("plan")
    assert user.state.plan.gpu.name == "Stand-in GTX 1080"
    user.next("machine")  # of this computer: their plan is never installed here
    assert ("RTX 4090" in user.text, "GTX 1080" in user.text, user.state.plan) == (True, False, None)


@both_languages
def test_an_unexpected_error_gets_a_calm_page(open_wizard, language, no_gpu, home, monkeypatch):
    monkeypatch.setattr(ComputerPage, "content", lambda page: 1 / 0)
    user = open_wizard(language)
    user.next("crash")
    assert "Traceback" not in user.text
    user.look("crash")
    assert any("ZeroDivisionError" in text for text in user.export(home / "r.zip", monkeypatch, "export").values())
    user.next("window")


def test_help_can_be_asked_for_when_the_assistants_own_files_are_damaged(open_wizard, no_gpu, home, monkeypatch):
    def damaged(*_):
        raise ValueError(f"{home}/tables.json is damaged")

    monkeypatch.setattr(computer, "findings_for", damaged)
    monkeypatch.setattr(export, "own_findings", damaged)
    user = open_wizard("zh-CN")
    user.next("machine")
    user.click(user.wizard.export_button)
    user.wait(lambda: user.wizard.export_dialog.task.result)
    user.click("chat-text")
    user.keep(user.wizard.export_dialog, "export-only-the-error")
    assert "tables.json is damaged" in (copied := QApplication.clipboard().text()) and str(home) not in copied
    user.click("close")
    user.next("plan")
    assert user.find("step-machine").text().startswith("×")


@pytest.mark.heavy
def test_chainer_3_on_python_2_is_taken_back_to_what_the_code_needs(cli, no_gpu, tmp_path):
    newer = write_project(
        tmp_path / "newer", {"a.py": "import chainer\nprint 'x'", "requirements.txt": "chainer==3.5.0"}
    )
    python = cli("install", "--project", newer, "--name", "old", "--source", "official", "--yes", "--json").json[
        "python"
    ]
    code = "import scipy.ndimage\nfrom chainer.links import batch_normalization\nprint 'ready'\n"
    project, prefix = write_project(tmp_path / "old", {"net.py": code}), folders.data_home() / "envs/old"
    before = fingerprint(prefix)
    ran = cli("repair", "--python", python, "--project", project, "--source", "official", "--yes", "--json")
    assert ran.code == 0, ran.err
    assert ("chainer", "3.5.0", "1.24.0") in [(row["name"], row["before"], row["after"]) for row in ran.json["changes"]]
    assert subprocess.check_output([python, "-B", project / "net.py"]).strip() == b"ready"
    assert cli("list", "--json").json["environments"][0]["version"] == "1.24.0"
    assert cli("undo", "--yes").code == 0
    assert fingerprint(prefix) == before
    assert says(python, "import chainer; print(chainer.__version__)", "-B").endswith("3.5.0")


def test_an_outdated_repair_is_worked_out_afresh(open_wizard, venv):
    user = open_wizard("en")
    go_to_repair(user)
    record = next(venv.site.glob("numpy-*.dist-info"))
    record.rename(venv.site / "away")
    user.next("repair")
    assert "has changed since" in user.text
    (venv.site / "away").rename(record)
    user.click("again")
    user.settle()
    assert ("Replace numpy" in user.text, numpy_of(venv.python)) == (True, "2.2.0")  # shown before it is made


def test_the_planning_after_an_undo_can_be_cancelled(open_wizard, venv, server):
    before, user = fingerprint(venv.prefix), open_wizard("en")
    go_to_repair(user)
    user.next("repair")
    server.page_faults = ["hold"]
    user.click("undo")
    user.click("cancel")
    server.release.set()
    user.wait(lambda: user.wizard.page.task.job is None)
    assert fingerprint(venv.prefix) == before


def test_a_cancelled_plan_can_be_taken_up_again(open_wizard, venv, server):
    user = open_wizard("zh-CN")
    user.next("machine")
    server.page_faults = ["hold"]
    user.click("fix")
    user.click("cancel")
    server.release.set()
    user.wait(lambda: user.wizard.page.task.job is None)
    user.look("repair-cancelled")
    user.click("again")
    user.settle()
    assert "1.26.4" in user.text


def test_where_the_official_sources_fail_the_mirrors_are_offered_and_kept(open_wizard, venv, server, monkeypatch):
    monkeypatch.delenv("GPU_ASSISTANT_SOURCE")
    monkeypatch.setattr(review, "system_locale", lambda: "en_US")
    places, resolve = {"official": closed_port(), "china": server.url}, sources.resolve
    monkeypatch.setattr(sources, "resolve", lambda choices: resolve([places[choice] for choice in choices]))
    user = open_wizard("zh-CN")
    go_to_repair(user)
    user.look("repair-offline")
    user.click("mirrors")
    user.settle()
    assert ("1.26.4" in user.text, user.state.sources) == (True, ("china",))


@both_languages
def test_an_error_that_names_no_python_asks_for_one_and_its_edit_waits_for_a_tick(
    open_wizard, language, server, no_gpu, home, monkeypatch
):
    monkeypatch.setenv("GPU_ASSISTANT_SOURCE", server.url)
    own = training_venv(home / "venv", server)
    script = write_project(home / "code", {"train.py": "rows = iter([1])\nrows.next()\n"}) / "train.py"
    error = "AttributeError: '_SingleProcessDataLoaderIter' object has no attribute 'next'"
    user = open_wizard(language)
    user.click("explain")
    QApplication.clipboard().setText(f'  File "{script}", line 2, in <module>\n    rows.next()\n{error}\n')
    user.click("paste")
    user.settle()
    user.look("explain-edit")
    advice = next(one for one in user.visible(QLabel) if one.text().startswith("→"))
    assert user.find("fix").mapToGlobal(QPoint()).y() < advice.mapToGlobal(QPoint()).y()
    user.click("fix")
    user.wait(lambda: user.wizard.page.picker.chosen == own.python)
    user.look("explain-which-python")
    user.click("this-python")
    user.arrive("repair")
    assert "+ next(rows)" in user.find("diff").toPlainText() and not user.wizard.next_button.isEnabled()
    user.click("may-edit")
    user.look("repair-edit")
    user.next("repair")
    assert "next(rows)" in script.read_text()


def test_without_its_tick_a_repair_leaves_the_users_file_alone(open_wizard, venv, home):
    script = write_project(home / "code", {"train.py": "rows = iter([1])\nrows.next()\n"}) / "train.py"
    error = "AttributeError: '_SingleProcessDataLoaderIter' object has no attribute 'next'"
    user = open_wizard("en")
    log = f'  File "{script}", line 2, in <module>\n    rows.next()\n{error}\n'
    user.state.to_repair = RepairRequest(venv.python, user.state.sources, log)
    user.wizard.go_to("repair")
    user.settle()
    assert user.find("diff").isVisible()
    user.next("repair")
    assert (numpy_of(venv.python), "rows.next()" in script.read_text()) == ("1.26.4", True)
    assert "Edit train.py" not in user.text
