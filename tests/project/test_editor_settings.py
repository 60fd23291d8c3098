import json
import os
from pathlib import Path

import pytest

from assistant.apply.in_place import journals
from assistant.apply.in_place.transaction import ChangedSince
from assistant.core.base import Problem
from assistant.core.jobs import Job
from assistant.project.commented_json import parsed, with_value
from assistant.workflow import editor_settings, undo
from assistant.workflow.editor_settings import FILE, KEY

PYTHON = Path("D:\\环境\\tf & co\\python.exe")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", '{\n    "k": "v"\n}\n'),
        ("// mine", '// mine\n{\n    "k": "v"\n}\n'),
        ('{"a": 1}', '{\n    "k": "v",\n"a": 1}'),
        ('\ufeff{ // why\r\n\t"a": [1,], /* b */\r\n}', '\ufeff{ // why\r\n\t"k": "v",\r\n\t"a": [1,], /* b */\r\n}'),
        ('{\n  // "k": "old",\n  "u": "http://x/*"\n}', '{\n  "k": "v",\n  // "k": "old",\n  "u": "http://x/*"\n}'),
        ('{"[py]": {"k": 1}, "k" : /* c */ "old" // d\n}', '{"[py]": {"k": 1}, "k" : /* c */ "v" // d\n}'),
        ('{"k": [1, {"k": 2}], "k": null,}', '{"k": "v", "k": "v",}'),
    ],
)
def test_only_the_one_value_changes(before, after):
    assert with_value(before, "k", "v") == after


@pytest.mark.parametrize("text", ["[]", '{"a": 1 "b": 2}', '{"a": /* 1}', "{", '{"a": "b}', "[" * 5000])
def test_a_damaged_file_is_left_alone(tmp_path, text):
    (tmp_path / FILE).parent.mkdir()
    (tmp_path / FILE).write_text(text)
    with pytest.raises(Problem, match="unreadable"):
        editor_settings.look_at(tmp_path, PYTHON)


def written(project):
    journal = editor_settings.write(editor_settings.look_at(project, PYTHON), PYTHON, Job())
    now = editor_settings.look_at(project, PYTHON)
    assert (bool(now.changes), now.journal) == (False, journal)
    return journal


def test_a_new_file_goes_again_with_its_folder(tmp_path):
    (project := tmp_path / "code").mkdir()
    journal = written(project)
    assert json.loads((project / FILE).read_bytes()) == {KEY: str(PYTHON)}
    undo.undo(journal.id)
    assert (os.listdir(project), journals.ids()) == ([], [])


def test_the_users_file_comes_back_to_the_byte(tmp_path):
    (tmp_path / FILE).parent.mkdir()
    own = '{\r\n  // 我的字号\r\n  "editor.fontSize": 18,\r\n}'.encode("gbk")
    (tmp_path / FILE).write_bytes(own)
    journal = written(tmp_path)
    now = (tmp_path / FILE).read_bytes()
    assert now.endswith(own[1:]) and parsed(now.decode("utf-8", "replace"))[KEY] == str(PYTHON)
    undo.undo(journal.id)
    assert (tmp_path / FILE).read_bytes() == own


def test_what_the_user_added_to_a_new_file_outlives_a_forced_undo(tmp_path):
    journal = written(tmp_path)
    (tmp_path / FILE).write_text('{"mine": 1}')
    with pytest.raises(ChangedSince):
        undo.undo(journal.id)
    undo.undo(journal.id, force=True)
    assert [file.read_text() for file in (tmp_path / FILE).parent.iterdir()] == ['{"mine": 1}']


def test_a_file_that_appeared_since_the_offer_is_not_overwritten(tmp_path):
    offer = editor_settings.look_at(tmp_path, PYTHON)
    (tmp_path / FILE).parent.mkdir()
    (tmp_path / FILE).write_text("{}")
    with pytest.raises(Problem, match="outdated"):
        editor_settings.write(offer, PYTHON, Job())
    assert (tmp_path / FILE).read_text() == "{}"


@pytest.mark.parametrize("linked", [".vscode", FILE])
def test_settings_that_link_out_of_the_project_are_left_alone(tmp_path, linked):
    (tmp_path / "shared/.vscode").mkdir(parents=True)
    (tmp_path / "shared" / FILE).write_text("{}")
    (tmp_path / "code" / linked).parent.mkdir(parents=True)
    (tmp_path / "code" / linked).symlink_to(tmp_path / "shared" / linked)
    with pytest.raises(Problem) as refusal:
        editor_settings.look_at(tmp_path / "code", PYTHON)
    assert refusal.value.message.key == "editor.elsewhere"
