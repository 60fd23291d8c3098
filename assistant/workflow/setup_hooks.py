"""What the Windows installer asks of us. NSIS cuts text at 1024 characters, so it must not touch PATH itself."""

import os
import sys

from assistant.apply import environment_folder, receipts
from assistant.apply.in_place import journals, transaction
from assistant.download import cleanup, sharing
from assistant.index.conda_channel import CACHE_FOLDER
from assistant.system import folders
from assistant.workflow import last_runs, undo
from assistant.workflow.install import remove

HAS_ENVIRONMENTS = 10
_OWN_DATA = (
    "logs/[0-9]*-[0-9]*-[0-9]*.log",
    "name-cache/*.json",
    "runs/[0-9]*-[0-9]*-*.log",
    last_runs.FILE,
    "settings.json",
    "download-folders.json",
    "install.lock",
)


def without_entry(path: str, folder: str) -> str:
    return ";".join(entry for entry in path.split(";") if entry.lower() != folder.lower())


def with_entry(path: str, folder: str) -> str:
    """Appends a folder to PATH in such a way that `without_entry` gives back exactly what was there."""
    if without_entry(path, folder) != path:
        return path
    return f"{path}{folder};" if path.endswith(";") else f"{path};{folder}" if path else folder


def remove_all_data() -> None:
    """Deletes our environments, downloads and records. Other files stay, and so do the folders that hold them."""
    undo.finish_interrupted()
    for journal in journals.load_all()[0]:  # the repairs themselves stay
        if not transaction.is_half_made(journal):
            undo.keep(journal.id)
    for receipt in receipts.load_all()[0]:
        remove(receipt)
    for downloads in sharing.download_folders():
        cleanup.clear(downloads)
        if environment_folder.is_default_folder(downloads.parent):
            folders.remove_if_empty(downloads.parent)
    home = folders.data_home()
    for file in [file for pattern in _OWN_DATA for file in home.glob(pattern)]:
        folders.remove_file(file)
    folders.discard(home / CACHE_FOLDER)
    folders.remove_if_empty(
        *(home / name for name in ("logs", "runs", "name-cache", "receipts", "envs")), journals.folder(), home
    )


def main(action: str) -> int:
    if action == "has-environments":
        return HAS_ENVIRONMENTS if any(receipts.load_all()) or journals.ids() else 0
    if action == "remove-data":
        remove_all_data()
    elif sys.platform == "win32":
        from assistant.system.windows import edit_user_path

        edit = {"add-to-path": with_entry, "remove-from-path": without_entry}[action]
        edit_user_path(lambda path: edit(path, os.path.join(sys.prefix, "command")))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
