"""The Python that is being repaired, and whether it may be touched."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from assistant.apply import installers, receipts
from assistant.apply.in_place import journals
from assistant.apply.in_place.installed_packages import InstalledPackages
from assistant.apply.old_mode import mode_in
from assistant.core.base import Message, Problem, major_minor, numbers, say
from assistant.core.jobs import Job
from assistant.index.name_lookup import final_releases
from assistant.machine.snapshot import Python
from assistant.solve.question import Base, HeldVersion, Target
from assistant.system import folders
from assistant.system.running_programs import running_on


class Obstacle(Problem):
    """Why this environment cannot be repaired in place."""


class NotOurs(Obstacle):
    """conda or the system owns what would change, so no repair of this kind can ever be made here."""

    def __init__(self, message: Message, package: str | None = None) -> None:
        super().__init__(message)
        self.package = package  # that conda owns


@dataclass
class ExistingEnvironment:
    python: Python
    target: Target
    job: Job
    date: str | None = None  # of the user's code
    may_build: bool = False  # from a stranger's source: the user is asked afterwards

    @property
    def version(self) -> str:
        return self.python.version or ""

    @property
    def base(self) -> Base:
        python, contents = self.python, self.contents
        known = (contents.requires, contents.is_users_own, contents.is_condas)
        return Base(self.version, python.packages, python.installations, *known)

    @cached_property
    def held(self) -> HeldVersion | None:
        """The version of its framework, if it was built to run older code on that one."""
        plan = receipt.plan if (receipt := receipts.of_python(Path(self.python.executable))) else None
        if not (plan and plan.project and plan.project.is_held):
            return None
        mode = mode_in(Path(self.python.prefix, self.contents.site))
        return HeldVersion(major_minor(plan.stack.version), mode, plan.stack.uses_directml)

    @cached_property
    def contents(self) -> InstalledPackages:
        return InstalledPackages(Path(self.python.prefix), installers.site_folder(self.version))

    @cached_property
    def framework_dates(self) -> list[str]:
        """When its frameworks were released, as far as the index says."""
        return [
            release.date
            for found in self.python.installations
            for version, release in final_releases(self.target.index, found.traits.package).items()
            if numbers(version) == numbers(found.version) and release.date
        ]

    def require_changeable(self) -> None:
        prefix = Path(self.python.prefix)
        site = prefix / self.contents.site
        if os.path.isdir(prefix / "condabin"):
            raise NotOurs(say("repair.base"))
        is_the_systems = prefix in (Path("/usr"), Path("/")) or (site.parent / "EXTERNALLY-MANAGED").exists()
        if is_the_systems or not (site.is_dir() and folders.can_create(site) and folders.can_create(prefix)):
            raise NotOurs(say("repair.system", folder=prefix))
        require_idle(prefix)
        if any(j.state == "changing" and j.swaps and Path(j.prefix) == prefix for j in journals.load_all()[0]):
            raise Obstacle(say("repair.undo_first"))

    def require_not_condas(self, package: str) -> None:
        if self.contents.is_condas(package):
            raise NotOurs(say("repair.conda_owns", package=package), package)


def require_idle(prefix: Path) -> None:
    if user := running_on(prefix):
        raise Obstacle(say("repair.running", program=user[0], pid=user[1]))
