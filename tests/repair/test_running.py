"""`run` with real interpreters and made-up packages: the outcome, the consents, and the rounds of cures."""

import io
import itertools
import json
import os
import subprocess
import sys

import pytest

from assistant.apply import new_environment
from assistant.apply.in_place import journals
from assistant.cli.terminal import Terminal
from assistant.core.jobs import Job
from assistant.diagnose.logs.frames import error_lines
from assistant.run import proving
from assistant.run.watched import Script
from assistant.system import folders
from assistant.workflow import running, undo
from assistant.workflow.repairing import make_repair
from tests.support.broken_environments import fingerprint, passed_test, says
from tests.support.interruptions import interrupt, needs_fork
from tests.support.isolation import closed_port
from tests.support.projects import publish, write_project
from tests.support.scripts import TRAINS, publish_and_install, training_venv

AUTHORS_PATH = {"train.py": f"open('/home/li/work/data/a.csv')\n{TRAINS}", "data/a.csv": ""}
TOO_BIG = """import sys
if int(sys.argv[2]) > 16:
    raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
"""


def changes(ran):
    return [(row["kind"], row["after"]) for attempt in ran.json["attempts"] for row in attempt["changes"]]


def contents(folder):
    return {path: path.is_dir() or path.read_bytes() for path in folder.rglob("*") if "__pycache__" not in path.parts}


@pytest.mark.parametrize(
    ("code", "options", "expected"),
    [
        (TRAINS, (), (0, "trained", 5, "cpu")),
        ("import torch\ntorch.train(10**9)", ("--steps", "3"), (0, "trained", 3, "cpu")),
        ("import sys\nprint('loss 0.5')", (), (0, "finished", 0, None)),
        (f"{TRAINS}raise SystemExit('no luck')", (), (1, "failed", 5, "cpu")),
    ],
)
def test_the_outcome_is_what_was_seen(run, code, options, expected):
    ran = run({"train.py": code}, options=options)
    assert (ran.code, ran.json["outcome"], ran.json["steps"], ran.json["device"]) == expected


def test_the_scripts_words_are_its_own_and_its_output_stays_off_the_json(run):
    ran = run(
        {"train.py": "import sys\nprint('参数', sys.argv[1:])"}, "train.py", "--json", "--lang=zh-CN", "a & b", "--"
    )
    assert "参数 ['--json', '--lang=zh-CN', 'a & b', '--']" in ran.err
    assert "Your code ended well" in ran.err


def test_nothing_runs_without_a_command(cli, trainer, project):
    write_project(project, {"train.py": "import os\nos.mkdir('ran')", "README.md": "python train.py --epochs 2"})
    for words, said in (((), "1. python train.py --epochs 2"), (("--", "trian.py"), "There is no trian.py")):
        ran = cli("run", "--python", trainer.python, "--project", project, "--yes", *words)
        assert (ran.code, said in ran.err, (project / "ran").exists()) == (2, True, False)


def test_an_error_that_is_not_known_is_given_no_cause(run):
    ran = run({"train.py": "import sys\nsys.exit(7)"})
    assert (ran.code, ran.json["findings"], ran.json["attempts"][0]["exit"]) == (1, [], 7)


def test_a_bug_of_the_users_is_named_and_left_alone(run):
    ran = run({"train.py": "import torch\nright = total = 0\nprint(right / total)"})
    first = ran.json["findings"][0]
    assert (ran.code, first["cause"], first["repairable"], changes(ran)) == (1, "user-code", False, [])
    assert "train.py" in str(first) and "3" in first["title"] + first["explanation"]


def test_several_cures_last_outside_the_run_and_are_undone_together(run, trainer, server, project, cli):
    publish(server, "tqdm", "4.0", {"tqdm.py": ""})
    files = AUTHORS_PATH | {"lib/helper.py": "import other", "lib/other.py": ""}
    files["train.py"] = f"import tqdm, helper\nopen('out/logs/a.txt', 'w')\n{files['train.py']}"
    before = (fingerprint(trainer.prefix), contents(write_project(project, files)))
    ran = run({})
    assert [kind for kind, _ in changes(ran)] == ["package", "import", "new-folder", "edit"]
    assert (ran.code, ran.json["outcome"]) == (0, "trained")
    assert subprocess.run([trainer.python, "-B", "train.py"], cwd=project).returncode == 0

    (project / "out/logs/a.txt").unlink()
    assert len(cli("undo", "--yes", "--json").json["changes"]) == 4
    ours = {name: row for name, row in fingerprint(trainer.prefix).items() if "__pycache__" not in name}
    assert (ours, contents(project), journals.ids()) == (*before, [])


@pytest.mark.parametrize("options", [("--yes",), ()])
def test_an_edit_is_shown_but_needs_its_own_consent(run, project, options):
    ran = run(AUTHORS_PATH, options=options)
    assert "+open('data/a.csv')" in ran.err and "--edit accepts" in ran.err
    assert (ran.code, (project / "train.py").read_text()) == (1, AUTHORS_PATH["train.py"])


@pytest.mark.parametrize(("answer", "outcome"), [("y\n", "trained"), ("n\n", "failed")])
def test_a_person_is_asked(run, monkeypatch, answer, outcome):
    monkeypatch.setattr(Terminal, "has_keyboard", True)
    monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
    assert run(AUTHORS_PATH, options=()).json["outcome"] == outcome


def test_a_strangers_package_needs_consent_by_name(run, server):
    publish(server, "zwtool", "1.0", {"zwtool.py": ""})
    ran = run({"train.py": f"import zwtool\nprint(zwtool)\n{TRAINS}"})
    assert (changes(ran), "--allow zwtool" in ran.err) == ([], True)
    assert changes(run({}, options=("--yes", "--allow", "zwtool"))) == [("package", "1.0")]


@pytest.mark.parametrize(
    ("old", "use"),
    [
        ("def scale(): pass", "zoo.scale()"),
        ("def scale(): pass", "from zoo import scale"),
        ("class Table:\n    def append(self): pass", "zoo.Table().append()"),
        ("def load(path, fast=False): pass", "zoo.load('a', fast=True)"),
    ],
)
def test_what_a_package_lacks_becomes_the_nearest_release_that_has_it(run, trainer, server, old, use):
    new = "class Table: pass\ndef load(path): pass\n"
    releases = {f"1.{minor}": new + (old if 1 < minor < 5 else "") for minor in range(9)}
    publish_and_install(trainer, server, "zoo", releases, "1.8")
    ran = run({"train.py": f"import zoo\n{use}\n{TRAINS}"})
    assert (changes(ran), ran.json["outcome"]) == ([("package", "1.4")], "trained")


def test_a_module_that_its_package_has_renamed_brings_the_earlier_release(run, trainer, server):
    publish(server, "pydoe", "0.9", {"pyDOE/__init__.py": ""})
    publish_and_install(trainer, server, "pydoe", {"1.0": ""}, "1.0")
    assert changes(run({"train.py": f"import pyDOE\nprint(pyDOE)\n{TRAINS}"})) == [("package", "0.9")]


def test_a_cure_that_makes_things_worse_is_taken_back_and_not_tried_again(run, trainer, server):
    publish_and_install(trainer, server, "zoo", {"1.0": "scale = 1\n1 / 0", "2.0": ""}, "2.0")
    ran = run({"train.py": f"import zoo\nzoo.scale\n{TRAINS}"})
    assert [attempt["taken_back"] for attempt in ran.json["attempts"]] == [True, False]
    assert (ran.rules[0], journals.ids(), says(trainer.python, "import zoo")) == ("other-release", [], "")


def test_without_an_index_a_known_package_is_not_switched_off(run, server, monkeypatch):
    monkeypatch.setattr(server, "url", closed_port())
    ran = run({"train.py": f"import tqdm\n{TRAINS}"})
    assert (changes(ran), ran.json["outcome"], "error" in ran.json) == ([], "failed", False)


def test_a_workers_new_error_is_progress_though_the_last_line_is_the_same():
    death = "RuntimeError: DataLoader worker (pid(s) 7) exited unexpectedly"
    assert error_lines(f"RuntimeError: no guard\n{death}") != error_lines(f"MemoryError\n{death}")


def test_a_data_file_brings_the_right_starting_folder(run, project):
    files = {"src/train.py": f"import sys\nopen('../data/a.csv'), open(sys.argv[1])\n{TRAINS}", "data/a.csv": ""}
    last = run(files | {"my.yaml": ""}, "src/train.py", "my.yaml").json["attempts"][-1]
    assert (last["folder"], last["words"], last["steps"]) == (str(project / "src"), ["train.py", "../my.yaml"], 5)


@pytest.mark.parametrize(
    ("code", "words", "there"),
    [
        ("open('data/citeseer/train.txt')", (), "data/cora/train.txt"),
        ("open('data/cifar100/train.csv')", (), "data/train.csv"),
        ("open('train.csv')", (), "examples/toy/train.csv"),
        ("open(sys.argv[2] + '/train/a.csv')", ("--data", "data/imagenet"), "data/cifar10/train/a.csv"),
        ("PATH = '/home/li/net.pth'\nopen(PATH)\nopen(PATH, 'wb')", (), "net.pth"),
        ("os.listdir(sys.argv[2])\nshutil.rmtree(sys.argv[2])", ("--dir", "/home/li/images"), "data/images/a.jpg"),
        ("shutil.rmtree('/home/li/images')", (), "data/images/a.jpg"),
        ("open('D:/li/out/a.txt', 'w')", (), "out/a.txt"),
    ],
)
def test_a_path_never_leads_to_other_data_or_to_their_loss(run, project, code, words, there):
    ran = run({"train.py": f"import os, shutil, sys\n{code}\n{TRAINS}", there: "mine"}, "train.py", *words)
    assert (len(ran.json["attempts"]), ran.json["outcome"], (project / there).read_text()) == (1, "failed", "mine")


@pytest.mark.parametrize("code", ["shutil.rmtree('out/images')", "shutil.copyfile('train.py', 'out/images/a.jpg')"])
def test_a_folder_for_results_is_made_and_not_found_elsewhere(run, project, code):
    ran = run({"train.py": f"import shutil\n{code}\n{TRAINS}", "data/out/images/a.jpg": "mine"})
    assert ([kind for kind, _ in changes(ran)], (project / "data/out/images/a.jpg").read_text()) == (
        ["new-folder"],
        "mine",
    )


def test_a_projects_modules_serve_no_other_project(run, trainer, tmp_path):
    files = {
        "train.py": f"from datasets import Mine\n{TRAINS}",
        "lib/datasets.py": "class Mine: pass",
        "lib/utils.py": "",
    }
    assert (changes(run(files)), run({}).code) == ([("import", None)], 0)
    other = write_project(tmp_path / "other", {"a.py": "import utils"}) / "a.py"
    assert b"No module named 'utils'" in subprocess.run([trainer.python, other], capture_output=True).stderr


@pytest.mark.parametrize(
    "files",
    [
        {"train.py": "from common import *\nplot()", "common.py": "from myplots import plot"},
        {"train.py": "import traceback\ntry:\n    import x\nexcept ImportError:\n    traceback.print_exc()\nexit(1)"},
    ],
)
def test_an_import_that_has_its_reasons_stays(run, files):
    assert len(run(files).json["attempts"]) == 1


def test_a_script_in_gbk_is_told_its_encoding(run, project):
    source = f"print('训练')\r\n{TRAINS}".encode("gbk")
    assert (run({"train.py": source}).code, (project / "train.py").read_bytes()) == (
        0,
        b"# coding: gb18030\r\n" + source,
    )


def test_a_notebooks_path_is_corrected(run):
    cell = {"cell_type": "code", "source": ['open("/home/li/data/a.csv")\n', TRAINS]}
    assert (
        run({"a.ipynb": json.dumps({"cells": [cell]}, indent=1), "data/a.csv": ""}, "a.ipynb").json["outcome"]
        == "trained"
    )


def test_halvings_that_did_not_help_are_taken_back(run, project):
    code = "batch_size = 4\nraise RuntimeError('CUDA out of memory. Tried to allocate 2.00 GiB')\n"
    assert (len(run({"train.py": code}).json["attempts"]) > 2, (project / "train.py").read_text()) == (True, code)


def test_a_relative_import_is_started_as_a_module(run):
    ran = run({"pkg/__init__.py": "", "pkg/a.py": "", "pkg/train.py": f"from . import a\n{TRAINS}"}, "pkg/train.py")
    assert (ran.json["attempts"][-1]["words"], ran.code) == (["-m", "pkg.train"], 0)


@pytest.mark.parametrize(
    ("use", "expected"), [("# charts.draw()", [("edit", "# from viz import charts")]), ("charts.draw()", [])]
)
def test_a_missing_module_is_dropped_only_if_nothing_uses_it(run, use, expected):
    assert changes(run({"train.py": f"from viz import charts\n{TRAINS}{use}\n"})) == expected


def test_code_that_insists_on_a_card_is_moved_to_the_cpu_where_there_is_none(run):
    net = "class Net:\n    def cpu(self): pass\n    def cuda(self): assert 0, 'Torch not compiled with CUDA enabled'"
    ran = run({"train.py": f"{net}\nNet().cuda()\n{TRAINS}"})
    assert (changes(ran), ran.code) == ([("edit", "Net().cpu()")], 0)


def test_the_batch_is_halved_until_it_fits_but_not_for_ever(run, monkeypatch):
    ran = run({"train.py": TOO_BIG + TRAINS}, "train.py", "--batch-size", "64")
    assert [attempt["words"][2] for attempt in ran.json["attempts"]] == ["64", "32", "16"]
    monkeypatch.setattr(running, "MOST_ROUNDS", 1)
    ran = run({}, "train.py", "--batch-size", "64")
    assert (len(ran.json["attempts"]), ran.code) == (2, 1)


def test_a_package_for_old_code_is_no_older_than_the_environments_framework(run, server, project):
    for name, version, day in (("torch", "2.7.1", 2025), *(("tqdm", f"{year}.0", year) for year in (2019, 2025, 2999))):
        publish(server, name, version, {f"{name}.py": ""})
        page = server.pages[f"/simple/{name}/"]
        server.pages[f"/simple/{name}/"] = page.replace("<a href", f'<a data-upload-time="{day}-01-01" href')
    os.utime(write_project(project, {"train.py": f"import tqdm\n{TRAINS}"}) / "train.py", (1.56e9, 1.56e9))
    assert changes(run({})) == [("package", "2025.0")]


def test_a_script_that_has_trained_for_long_is_not_restarted_unasked(run, project, monkeypatch):
    monkeypatch.setattr(running, "LONG_TRAINING", -1)
    ran = run({"train.py": f"{TRAINS}open('out/model.pth', 'wb')"})
    assert (len(ran.json["attempts"]), (project / "out").is_dir(), "not started again" in ran.err) == (1, True, True)


@pytest.mark.parametrize(
    ("code", "words", "rule"),
    [
        ("device = 'cpu'\ntorch.train(device=device)", (), "cpu-by-code"),
        ("class C:\n    use_cuda = False\ntorch.train(device='cuda' if C.use_cuda else 'cpu')", (), "cpu-by-code"),
        ("os.environ['CUDA_VISIBLE_DEVICES'] = '1'\ntorch.train(device='cuda')", (), "cpu-by-variable"),
        ("torch.train(device='cpu' if sys.argv[1:] else 'cuda')", ("--no-cuda",), "cpu-by-command"),
    ],
)
def test_training_on_the_cpu_beside_a_stand_in_card_is_explained(
    cli, server, driver, project, tmp_path, code, words, rule
):
    python = training_venv(tmp_path / "env", server, "2.7.1+cu126", "12.6").python
    write_project(project, {"train.py": f"import os, sys, torch\n{code}\n"})
    command = ("run", "--python", python, "--in", project, "--source", server.url, "--json")
    ran = cli(*command, "--", "train.py", *words)
    assert (ran.code, ran.json["device"], ran.rules, "training on Stand-in" in ran.err) == (1, "cpu", [rule], False)
    ran = cli(*command, "--yes", "--edit", "--", "train.py", *words)
    assert (ran.code, ran.json["device"], "training on Stand-in RTX 3060" in ran.err) == (0, "gpu", True)


def test_the_code_is_blamed_for_the_cpu_only_once_the_gpu_test_has_passed(
    cli, server, driver, project, tmp_path, monkeypatch
):
    python = training_venv(tmp_path / "env", server, "2.7.1+cu126", "12.6").python
    write_project(project, {"train.py": TRAINS})
    command = ("run", "--python", python, "--in", project, "--source", server.url, "--json", "--", "train.py")
    ran = cli(*command)
    assert ran.code == 1 and ran.rules and "cpu-unexplained" not in ran.rules
    monkeypatch.setattr(proving, "run_training", passed_test)
    assert cli(*command).rules == ["cpu-unexplained"]


@pytest.mark.parametrize(
    "code",
    [
        "def export():\n    device = 'cpu'\ntorch.train()",
        "torch.train(1, 'cuda')\ntorch.train(500)",
        "use_cuda = True\nif torch:\n    use_cuda = False\ntorch.train(5, 'cuda' if use_cuda else 'cpu')",
    ],
)
def test_steps_that_stay_on_the_cpu_are_never_put_down_to_the_stand_in_card(
    cli, server, driver, project, tmp_path, code
):
    python = training_venv(tmp_path / "env", server, "2.7.1+cu126", "12.6").python
    before = contents(write_project(project, {"train.py": f"import torch\n{code}\n"}))
    options = ("--source", server.url, "--json", "--yes", "--edit")
    ran = cli("run", "--python", python, "--in", project, *options, "--", "train.py")
    assert (ran.code, ran.json["device"], contents(project)) == (1, "cpu", before)


def test_an_undo_that_is_refused_has_changed_nothing(run, project, cli):
    run(
        {
            "train.py": f"import more\nopen('/li/b.csv')\n{TRAINS}",
            "more.py": "open('/li/a.csv')",
            "a.csv": "",
            "b.csv": "",
        }
    )
    (project / "more.py").write_text("mine")
    before = contents(project)
    assert (cli("undo", "--yes").code, contents(project), len(journals.ids())) == (1, before, 2)
    project.rename(project.with_name("moved"))
    assert ("no longer there" in cli("undo", "--yes", "--force").err, len(journals.ids())) == (True, 2)


def test_repair_makes_a_logs_edit_only_with_edit(repair, trainer, project, tmp_path):
    script = write_project(project, {"train.py": "rows = iter([1])\nrows.next()\n"}) / "train.py"
    error = "AttributeError: '_SingleProcessDataLoaderIter' object has no attribute 'next'"
    (log := tmp_path / "log.txt").write_text(
        f'  File "{script}", line 2, in <module>\n    rows.next()\n{error}\n', "utf-8"
    )
    assert repair(trainer.python, "--log", log).json["changes"] == []
    assert [row["after"] for row in repair(trainer.python, "--log", log, "--edit").json["changes"]] == ["next(rows)"]
    assert says(trainer.python, script.read_text()) == ""


def test_an_undo_keeps_what_the_user_has_written_since(run, project, cli):
    run(AUTHORS_PATH)
    (project / "train.py").write_text("my later work")
    assert (cli("undo", "--yes").code, (project / "train.py").read_text()) == (1, "my later work")
    assert cli("undo", "--yes", "--force").code == 0
    texts = [(project / name).read_text() for name in ("train.py", "train.py.before-undo")]
    assert texts == [AUTHORS_PATH["train.py"], "my later work"]


@needs_fork
@pytest.mark.parametrize("how", ["kill", "full"])
def test_an_edit_stopped_at_any_point_loses_nothing(trainer, project, server, how):
    use = "open('/home/li/data/a.csv')\n"
    write_project(project, {"train.py": f"import more\n{use}", "more.py": use, "data/a.csv": ""})
    series = running.Series(running.RunRequest(Script(trainer.python, project, ("train.py",)), project, [server.url]))
    series.run(Job())
    plan, before = series.next_cure(Job()).plan, contents(project)
    assert len(plan.changes.edits) == 2
    for point in itertools.count():
        folders.remove_path(folders.data_home())
        if not interrupt(lambda job: undo.undo(make_repair(plan, job).id), point, how):
            break
        assert all((project / edit.name).read_bytes() in (edit.before, edit.after) for edit in plan.changes.edits)
        for id in journals.ids():
            undo.undo(id)
        assert contents(project) == before, point
    assert point > 20


@pytest.mark.parametrize("code", ["torch.train()", "raise RuntimeError('No CUDA GPUs are available')"])
def test_an_environment_that_hides_the_cards_is_said_to_be_for_the_cpu(cli, server, driver, project, tmp_path, code):
    venv = training_venv(tmp_path / "env", server, "2.7.1+cu126", "12.6")
    (venv.site / new_environment._CPU_FILE).write_text("import os; os.environ['CUDA_VISIBLE_DEVICES'] = '-1'\n")
    write_project(project, {"train.py": f"import torch\n{code}\n"})
    ran = cli("run", "--python", venv.python, "--in", project, "--source", server.url, "--json", "--", "train.py")
    assert (ran.code, ran.rules) == (1, ["cpu-environment"])
    assert "made for the CPU" in str(ran.json)
    assert "Search the code" not in str(ran.json)
