"""Points VS Code at an environment through a project's own settings, so that it can be undone.

PyCharm has no such setting: a project only names an interpreter from a private list of PyCharm's own.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from assistant.apply.in_place import journals
from assistant.apply.in_place.changes import Changes, Journal
from assistant.core.base import Problem, say
from assistant.core.jobs import Job
from assistant.project import commented_json
from assistant.project.description import FileEdit
from assistant.workflow.forward_edits import change_files

FILE, KEY = ".vscode/settings.json", "python.defaultInterpreterPath"


@dataclass(frozen=True)
class EditorSetting:
    changes: Changes  # empty: the project has the setting
    journal: Journal | None = None  # of our writing it


def look_at(project: Path, python: Path) -> EditorSetting:
    """Writes nothing."""
    path = Path(os.path.realpath(project / FILE))  # a link stays a link
    if not path.is_relative_to(os.path.realpath(project)):  # other projects may read it, or it is no setting at all
        raise Problem(say("editor.elsewhere", file=project / FILE))
    try:
        is_new = not os.path.lexists(path)
        before = b"" if is_new else path.read_bytes()
        text = before.decode("utf-8", "surrogateescape")  # comments in another encoding keep their bytes
        if commented_json.parsed(text).get(KEY) == str(python):
            ours = (one for one in reversed(journals.load_all()[0]) if one.state == "done")
            journal = next((one for one in ours if [edit.path for edit in one.changes.edits] == [str(path)]), None)
            return EditorSetting(Changes(), journal)
        after = commented_json.with_value(text, KEY, str(python)).encode("utf-8", "surrogateescape")
    except (OSError, ValueError) as error:
        raise Problem(say("editor.unreadable", file=path), str(error)) from error
    edit = FileEdit(str(path), FILE, "utf-8", before, after, is_new=is_new)
    return EditorSetting(Changes(new_folders=() if path.parent.is_dir() else (str(path.parent),), edits=(edit,)))


def write(setting: EditorSetting, python: Path, job: Job) -> Journal:
    try:
        return change_files(setting.changes, python, job)
    except OSError as error:
        raise Problem(say("problem.cannot_write", file=setting.changes.edits[0].path), str(error)) from error
