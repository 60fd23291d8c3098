"""The forward edits as the cure of a failed run, in the user's code and in an old package."""

import os
from pathlib import Path

from assistant.apply.in_place import journals
from tests.support.projects import publish, write_project
from tests.support.scripts import TRAINS, install

PYTHON_2 = {
    "train.py": f"import torch, sizes\nprint 'half:', sizes.half(7)\n{TRAINS}".replace("\n", "\r\n"),
    "sizes.py": "def half(n):\n    return len(range(n)) / 2\n",
    "show.py": "print 'later'\n",
}
OLD_PACKAGE = {"oldlib/__init__.py": "from collections import Mapping\nfrom . import more\n"}
OLD_PACKAGE["oldlib/more.py"] = "import time\ntime.clock()\n"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.py")}


def test_python_2_comes_forward_in_one_round_keeps_its_meaning_and_is_undone_to_the_byte(run, project, cli):
    before = files_in(write_project(project, PYTHON_2))
    ran = run({})
    printed = Path(ran.json["attempts"][-1]["log"]).read_text()  # on the terminal our own line may come between
    assert (ran.json["outcome"], len(ran.json["attempts"]), "half: 3\n" in printed) == ("trained", 2, True)
    assert {change["name"] for change in ran.json["attempts"][0]["changes"]} == set(PYTHON_2)
    edited = files_in(project)
    assert (len(run({}).json["attempts"]), files_in(project)) == (1, edited)
    cli("undo", "--yes")
    assert (files_in(project), journals.ids()) == (before, [])


def test_yes_alone_brings_nothing_forward(run, project):
    before = files_in(write_project(project, PYTHON_2))
    ran = run({}, options=("--yes",))
    assert (ran.json["outcome"], "--edit accepts" in ran.err, files_in(project)) == ("failed", True, before)


def test_an_old_package_is_edited_in_this_environment_alone(run, trainer, server, tmp_path, cli):
    publish(server, "oldlib", "1.0", OLD_PACKAGE)
    install(trainer, "oldlib", "1.0", OLD_PACKAGE)
    (file,) = trainer.prefix.glob("**/oldlib/__init__.py")
    os.link(file, shared := tmp_path / "in-a-cache.py")
    before = files_in(file.parent)
    ran = run({"train.py": f"import oldlib\n{TRAINS}"}, options=("--yes",))
    assert (ran.json["outcome"], len(ran.json["attempts"])) == ("trained", 2)
    assert b"collections.abc" in file.read_bytes()
    assert shared.read_bytes() == before["__init__.py"]
    cli("undo", "--yes")
    assert files_in(file.parent) == before
