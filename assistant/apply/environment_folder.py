"""Where an environment goes, and what it may be called."""

import contextlib
import itertools
import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from assistant.core.base import BadInput, Message, OsName, Problem, format_size, say
from assistant.system import folders
from assistant.system.folders import DOWNLOADS_FOLDER, OWNER_FILE
from assistant.system.host import WINDOWS

FOLDER_NAME = "gpu-envs"
LONGEST_SAFE_PATH = 60  # frameworks' own files add up to 190 characters, and Windows stops at 260
_PROGRAM_MARK = "gpu-setup-assistant.mark"  # the Windows installer replaces the whole folder that holds it
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w([\w .-]{0,38}\w)?", name) or _RESERVED.fullmatch(name):
        raise BadInput(say("problem.bad_name", name=name))


def parse_folder(text: str) -> Path:
    cleaned = text.strip().strip('"')  # Explorer's "Copy as path" adds the quotes
    if not cleaned:
        raise BadInput(say("problem.no_folder"))
    return folders.absolute(cleaned)


def check_folder(folder: Path) -> None:
    # PATH's separator could never be put on it. On Linux, conda's Python has its path in quotes in its own code.
    forbidden = ';<>:"|?*' if WINDOWS else ":'\"\\"
    for character in str(folder).removeprefix(folder.drive):
        if character in forbidden or unicodedata.category(character) in ("Cc", "Cs"):
            raise BadInput(say("problem.bad_folder", folder=folder, character=ascii(character)[1:-1]))


def _holds_python(folder: Path) -> bool:
    return any(os.path.exists(folder / sign) for sign in (OWNER_FILE, "conda-meta/history", "pyvenv.cfg"))


def check_not_nested(prefix: Path) -> None:
    """Refuses a folder inside an environment, our program or our downloads, as it would be deleted with them."""
    real = Path(os.path.realpath(prefix))
    for outer in real.parents:
        is_in_condas_own_place = real.is_relative_to(outer / "envs") and os.path.isdir(outer / "condabin")
        is_environment = _holds_python(outer) and not is_in_condas_own_place and outer != Path.home()
        if is_environment or outer.name == DOWNLOADS_FOLDER or os.path.exists(outer / _PROGRAM_MARK):
            raise BadInput(say("problem.folder_nested", folder=prefix.parent, outer=outer))


def windows_candidates(home: PurePath, drives: Sequence[PurePath], program: PurePath) -> list[PurePath]:
    """Short ASCII folders that need no administrator: on the drive that the user chose for us, then their own."""
    plain_home = re.fullmatch(r"[A-Za-z0-9:\\._-]{1,28}", str(home))
    parents = [*([home] if plain_home else []), *sorted(drives, key=lambda drive: drive.anchor != home.anchor)]
    parents.sort(key=lambda parent: parent.anchor != program.anchor)
    return [parent / FOLDER_NAME for parent in (*parents, home.parent / "Public")]


def is_default_folder(folder: PurePath) -> bool:
    return bool(re.fullmatch(rf"{FOLDER_NAME}(-\d+)?", folder.name))


def _is_free_or_own(folder: Path) -> bool:
    if sys.platform == "win32" and os.path.lexists(folder):
        from assistant.system.windows_access import is_users_own

        return is_users_own(folder)
    return True


def _apart_from_other_accounts(folder: Path) -> Path:
    numbered = (folder.with_name(f"{folder.name}-{number}") for number in itertools.count(2))
    return next(filter(_is_free_or_own, itertools.chain([folder], numbered)))


def prepare(downloads: Path) -> None:
    """Makes a download folder, and the folder for environments that holds it, for this user alone."""
    folder = downloads.parent
    if sys.platform == "win32" and is_default_folder(folder) and folder.is_dir() and _is_free_or_own(folder):
        from assistant.system.windows_access import inherits_access, make_private

        # The first release left it open. What is made in it from now on is private even if this fails.
        with contextlib.suppress(OSError):
            if not folder.is_relative_to(Path.home()) and inherits_access(folder):
                make_private(folder)
    folders.create_private(downloads)


def default_folder(needed: int) -> Path:
    if os.environ.get("GPU_ASSISTANT_HOME"):
        return folders.data_home() / "envs"
    own = Path.home() / FOLDER_NAME
    program = Path(sys.prefix) if os.path.exists(Path(sys.prefix, _PROGRAM_MARK)) else Path.home()
    places = windows_candidates(Path.home(), folders.fixed_drives(with_permissions=True), program) if WINDOWS else []
    candidates = (_apart_from_other_accounts(Path(place)) for place in places)
    usable = [folder for folder in candidates if folders.can_create(folder)] or [own]
    return next((folder for folder in usable if folders.free_space(folder) >= needed), usable[0])


def lack_of_space(folder: Path, needed: int, free: int) -> Problem | None:
    if free >= needed:
        return None
    return Problem(say("problem.no_space", folder=folder, needed=format_size(needed), free=format_size(free)))


def cautions(prefix: PurePath, os_name: OsName) -> Iterator[Message]:
    if not str(prefix).isascii() or " " in str(prefix):
        yield say("review.caution_characters")
    if os_name == "windows" and len(str(prefix)) > LONGEST_SAFE_PATH:
        yield say("review.caution_long")
    if any(part.lower().startswith("onedrive") for part in prefix.parts):
        yield say("review.caution_onedrive")
