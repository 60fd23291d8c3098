"""Turns verified downloads into an environment. Nothing here uses the network."""

import os
from pathlib import Path

from assistant.install import library_links, pip_limits, project_steps, tools
from assistant.model.base import Problem, major, say
from assistant.model.events import Job, Step
from assistant.model.receipt import OWNER_FILE, Receipt
from assistant.system import folders
from assistant.system.host import WINDOWS


def _mark_on(prefix: Path) -> bytes | None:
    try:
        return (prefix / OWNER_FILE).read_bytes().strip()
    except OSError:
        return None


def is_ours(receipt: Receipt) -> bool:
    return _mark_on(Path(receipt.prefix)) == receipt.id.encode()


def is_vacant(prefix: Path) -> bool:
    """An empty mark is one whose writing was cut short."""
    if not os.path.lexists(prefix):
        return True
    return prefix.is_dir() and os.listdir(prefix) in ([], [OWNER_FILE]) and not _mark_on(prefix)


def site_packages(receipt: Receipt) -> Path:
    return Path(receipt.prefix, tools.site_folder(receipt.plan.stack.python))


def build(receipt: Receipt, job: Job) -> None:
    """Starts from an empty folder every time, so that an interrupted build leaves no trace in the next."""
    prefix, stack, project = Path(receipt.prefix), receipt.plan.stack, receipt.plan.project
    _claim(receipt)
    # On the same drive, so that files are linked into place rather than copied.
    staging = prefix / ".staging"

    def files(*registries: str) -> dict[str, Path]:
        return {a.name: receipt.downloads / a.filename for a in stack.artifacts if a.registry in registries}

    allowed = project.allowed if project else ()
    packages = files("pypi", "pytorch", "paddle")
    risky = [str(packages.pop(consent.name)) for consent in allowed if consent.risk == "source"]

    job.emit(Step(say("progress.python", version=stack.python)))
    conda_root = staging / "helpers" if project and project.base_python else prefix
    tools.link_conda(list(files("conda-forge").values()), conda_root, staging / "conda", job)
    if project and project.base_python:
        project_steps.copy_python(Path(project.base_python), prefix, job)
    else:
        (prefix / "conda-meta" / "history").touch()  # conda knows an environment by this file

    job.checkpoint()
    job.emit(Step(say("progress.packages")))
    wheels, bare = [file for file in packages.values() if file.suffix == ".whl"], tools.bare_environment(prefix)
    if major(stack.python) == 2:  # which uv refuses. pip can run from its own wheel
        tools.install_with_pip(receipt.python, wheels, bare, job, [str(Path(packages["pip"].name, "pip"))])
    else:
        tools.install_with_uv(receipt.python, wheels, staging, bare, job)
    tools.install_with_pip(receipt.python, [file for file in packages.values() if file not in wheels], bare, job)
    tools.forget_origins(site_packages(receipt))
    tools.unpack_archives(list(files("nvidia").values()), prefix, conda_root, staging, job)

    job.emit(Step(say("progress.finishing")))
    if stack.framework == "paddle" and not WINDOWS:
        library_links.link_unversioned(prefix / "lib", prefix, site_packages(receipt))
    folders.remove_path(staging)
    _install_startup(receipt)
    pip_limits.write(receipt, site_packages(receipt))
    with_users_tools = bare | {
        "PATH": bare["PATH"] + os.pathsep + tools.without_uv_settings().get("PATH", "")
    }  # as git
    addresses = [consent.name for consent in allowed if consent.risk == "url"]
    project_steps.install_allowed(receipt, [*risky, *addresses], with_users_tools, job)


def _claim(receipt: Receipt) -> None:
    prefix = Path(receipt.prefix)
    if is_ours(receipt):
        _empty(prefix)
    elif is_vacant(prefix):
        prefix.mkdir(parents=True, exist_ok=True)
        (prefix / OWNER_FILE).write_text(receipt.id)
    else:
        raise Problem(say("problem.folder_taken", folder=prefix))


def _empty(prefix: Path) -> None:
    for child in prefix.iterdir():
        if child.name != OWNER_FILE:
            folders.remove_path(child)


def delete(receipt: Receipt) -> None:
    """The owner's mark goes last, so that a removal that is cut short can be finished."""
    prefix = Path(receipt.prefix)
    if is_ours(receipt):
        _empty(prefix)
        folders.remove_path(prefix)
    elif is_vacant(prefix):
        folders.remove_path(prefix)


def _install_startup(receipt: Receipt) -> None:
    folder, plan, module = site_packages(receipt), receipt.plan, tools.STARTUP_MODULE
    gpu = plan.gpu.uuid if plan.gpu and plan.only_this_gpu else None
    tools.copy_startup_module(folder)
    (folder / f"{module}.pth").write_text(f"import {module}; {module}.activate({gpu!a})\n", encoding="ascii")
