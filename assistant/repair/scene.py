"""Where the user's code failed: its folder, its command, and the frames that lie in its own files."""

import contextlib
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from assistant.core.base import BadInput
from assistant.core.jobs import Job
from assistant.diagnose.logs.frames import Crash, Frame
from assistant.project.date import date_of
from assistant.project.declaration_formats import notebook_code
from assistant.project.description import Project
from assistant.project.files import MALFORMED, content_of, is_source, list_project, text_of
from assistant.project.read_folder import read_project
from assistant.project.requirements import is_python_2
from assistant.project.sources import Sources
from assistant.run.watched import Lack
from assistant.system.folders import is_on_network

_MISSING_MODULE = re.compile(r"No module named '?([\w.]+)")
_INSTALLED = {"site-packages", "dist-packages"}


def _is_users(file: Path) -> bool:
    """Python's own library is known by its os.py."""
    return not _INSTALLED & set(file.parts) and not any((one / "os.py").is_file() for one in file.parents[:3])


def script_of(crash: Crash | None) -> Path | None:
    """For a log that comes without its project."""
    files = (Path(frame.file) for frame in (crash.frames if crash else ()) if not is_on_network(frame.file))
    return next((file for file in files if file.is_absolute() and os.path.isfile(file) and _is_users(file)), None)


@dataclass
class Scene:
    root: Path  # nothing outside it is changed
    start: Path  # the folder that the script started in
    job: Job
    crash: Crash | None = None
    words: tuple[str, ...] = ()  # empty where only a log is known
    lack: Lack | None = None

    def name_of(self, path: Path | str) -> str | None:
        """Relative to the root, or None for a path that leads outside it."""
        real, root = Path(os.path.realpath(self.start / path)), Path(os.path.realpath(self.root))
        return real.relative_to(root).as_posix() if real.is_relative_to(root) else None

    @property
    def missing_module(self) -> str:
        """The dotted name that could not be imported. Empty after another error."""
        found = _MISSING_MODULE.search(self.crash.message) if self.crash else None
        return found[1] if found else ""

    @cached_property
    def own_frames(self) -> list[Frame]:
        """The outermost first, each with its file's name relative to the root."""
        frames = (frame for frame in (self.crash.frames if self.crash else ()) if not is_on_network(frame.file))
        named = (frame._replace(file=name) for frame in frames if (name := self.name_of(frame.file)))
        return [
            frame for frame in named if os.path.isfile(self.root / frame.file) and _is_users(self.root / frame.file)
        ]

    @cached_property
    def script(self) -> str | None:
        """The file that the command runs, relative to the root."""
        paths = [word for word in self.words if is_source(word)][:1]
        if self.words[:1] == ("-m",):
            paths = [
                f"{module.replace('.', '/')}{end}" for module in self.words[1:2] for end in (".py", "/__main__.py")
            ]
        return next((self.name_of(path) for path in paths if os.path.isfile(self.start / path)), None)

    @cached_property
    def files(self) -> list[str]:
        """The project's code. A script that lies in the home folder has no project."""
        try:
            return list_project(self.root, self.job).files
        except BadInput:
            return self._known_files

    @property
    def _known_files(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.script, *(frame.file for frame in self.own_frames)])))

    @cached_property
    def reached(self) -> list[str]:
        """The files of the command and of the traceback, and those that they import."""
        imports, found = Sources(self.root, self.files, self.job).own_imports, self._known_files
        for file in found:  # which grows meanwhile
            found += [other for other in imports.get(file, ()) if other not in found]
        return found

    @cached_property
    def project(self) -> Project:
        """Its code is that of the command and the traceback, or all of it if that is in Python 2."""
        try:
            project = read_project(self.root, self.job)
        except BadInput:
            project = Project(str(self.root), len(self.reached), date=self.date)
        code = dict(project.code) if is_python_2(project) else {}
        for file in self.reached:
            with contextlib.suppress(OSError):
                code[file] = content_of(str(self.root / file))
        return replace(project, code=code)

    @cached_property
    def date(self) -> str | None:
        return date_of(self.root, filter(is_source, self.files))

    @cached_property
    def sources(self) -> dict[str, str]:
        """The code of the reached files, with \\n between its lines."""
        found = {}
        for file in self.reached:
            with contextlib.suppress(OSError, *MALFORMED):
                text = text_of(self.root / file)
                found[file] = re.sub(r"\r\n?", "\n", notebook_code(text) if file.lower().endswith(".ipynb") else text)
        return found
