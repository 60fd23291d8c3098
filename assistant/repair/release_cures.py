"""Cures that come from a package's own releases, for packages that no rule names."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from packaging.utils import canonicalize_name

from assistant.core.base import numbers, say
from assistant.diagnose.finding import Finding
from assistant.index.name_lookup import contents_of, final_releases
from assistant.index.release_members import has_argument, has_member, nearest_with
from assistant.index.release_names import ReleaseNames
from assistant.index.remote_archives import Contents
from assistant.knowledge import resources
from assistant.knowledge.add_ons import add_on_named
from assistant.knowledge.rules import Require
from assistant.repair.existing_environment import ExistingEnvironment
from assistant.repair.general_findings import evidence_of, general_finding
from assistant.repair.scene import Scene
from assistant.solve.question import contemporary

GUESS = "unknown-module"  # the finding whose package is only guessed from the module's name

_MISSING_NAME = re.compile(
    r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'"
    r"|cannot import name '?(?P<imported>\w+)'?(?: from '(?P<source>[\w.]+)')?"
    r"|'module' object has no attribute '(?P<bare>\w+)'"
)
_INSTALLED = re.compile(r"(?:site|dist)-packages[\\/](\w+)")


@dataclass(frozen=True)
class _Sought:
    shown: str
    top: str
    is_in: Callable[[Contents], bool]


def _missing_name(scene: Scene) -> str | None:
    """Old Pythons leave the module out of the message. The line of code has it."""
    assert scene.crash
    message, code = scene.crash.message, "".join(frame.code for frame in scene.crash.frames[-1:])
    if scene.missing_module:
        return scene.missing_module
    if not (found := _MISSING_NAME.search(message)):
        return None
    name = found["name"] or found["imported"] or found["bare"]
    in_code = re.search(rf"from ([a-z][\w.]*) import|([\w.]+)\.{name}\b", code)
    owner = found["module"] or found["source"] or (in_code and (in_code[1] or in_code[2]))
    return f"{owner}.{name}" if owner else None


def _sought(scene: Scene) -> _Sought | None:
    if (lack := scene.lack) and lack.owners:
        owners, has = (*lack.owners, *lack.bases), has_member if lack.kind == "member" else has_argument
        shown = f"{owners[0]}.{lack.name}" if lack.kind == "member" else f"{owners[0]}({lack.name}=…)"
        return _Sought(shown, lack.owners[-1].partition(".")[0], lambda contents: has(contents, owners, lack.name))
    if not (dotted := _missing_name(scene)):
        return None
    return _Sought(
        dotted, dotted.partition(".")[0], lambda one: ReleaseNames(one).presence(dotted) in ("module", "name")
    )


def _installed(top: str, environment: ExistingEnvironment) -> tuple[str, str] | None:
    """The package that provides a module here, under the name that has all its releases, and its version."""
    for found in environment.python.installations:
        if top.removesuffix("_core") == found.traits.module:
            return found.traits.package, found.version
    packages = environment.python.packages
    providers = environment.contents.providers(top) or [resources.packages().distribution_of(top) or ""]
    own = (name for name in providers if name in packages)
    return next(((name, packages[name]) for name in own if not environment.contents.is_users_own(name)), None)


def release_with_name(scene: Scene, environment: ExistingEnvironment) -> Finding | None:
    sought = _sought(scene) if scene.crash else None
    if not (sought and (installed := _installed(sought.top, environment))):
        return None
    (package, version), index = installed, environment.target.index
    is_held = environment.held and any(package in found.traits.tied for found in environment.python.installations)
    if is_held:  # no earlier release would run the card
        return None
    releases = final_releases(index, package)

    @cache
    def has(version: str) -> bool:
        return sought.is_in(contents_of(index, releases[version]))

    present = next((one for one in releases if numbers(one) == numbers(version)), None)
    if present and has(present):  # then its files do not tell what is there when it runs
        return None
    older = [one for one in reversed(releases) if numbers(one) < numbers(version)]
    newer = [one for one in releases if numbers(one) > numbers(version)]
    of_its_time = max(
        (one for one in releases if "" < releases[one].date <= (scene.date or "")), key=numbers, default=""
    )
    for outward in (newer, older) if of_its_time in newer else (older, newer):
        if near := nearest_with(outward, has, of_its_time):
            requirement = f"{package}{'<=' if outward is older else '>='}{near}"
            args: dict[str, object] = {"name": sought.shown, "package": package, "version": version, "near": near}
            cure = (Require(requirement), say("cure.require", requirement=requirement))
            return general_finding("other_release", "package-version", evidence_of(scene), [cure], args)
    return None


def _day_of_the_set_up(scene: Scene, environment: ExistingEnvironment) -> str:
    """That of the code, or of its framework if that is older, as a repository is touched long after it was written."""
    return min(filter(None, [scene.date, *environment.framework_dates]), default="")


def releases_of_its_time(scene: Scene, environment: ExistingEnvironment) -> Iterator[Finding]:
    """A last resort: a package in which the error arose, and which is younger than the code."""
    frames = reversed(scene.crash.frames if scene.crash else ())
    for top in list(dict.fromkeys(found[1] for frame in frames if (found := _INSTALLED.search(frame.file))))[:2]:
        if not (installed := _installed(top, environment)):
            continue
        day = _day_of_the_set_up(scene, environment)
        (package, version), last_day = installed, contemporary(day)
        in_time = [
            v for v, one in final_releases(environment.target.index, package).items() if "" < one.date <= last_day
        ]
        is_framework = any(package == found.traits.package for found in environment.python.installations)
        if in_time and numbers(in_time[-1])[:2] < numbers(version)[:2] and not is_framework:
            requirement = f"{package}<={in_time[-1]}"
            args: dict[str, object] = {"package": package, "version": version, "date": day}
            cure = (Require(requirement), say("cure.require", requirement=requirement))
            yield general_finding("younger_package", "package-version", evidence_of(scene), [cure], args)


def is_of_a_known_package(scene: Scene, environment: ExistingEnvironment) -> bool:
    """Whether the missing module is only waiting to be installed. This needs no network."""
    packages, top = resources.packages(), scene.missing_module.partition(".")[0]
    return bool(packages.distribution_of(top)) and top not in packages.linux_only and not _installed(top, environment)


def package_for_module(scene: Scene, environment: ExistingEnvironment) -> Finding | None:
    packages, top = resources.packages(), scene.missing_module.partition(".")[0]
    if not scene.missing_module or top.startswith("_") or _installed(top, environment):
        return None
    frameworks = {name for row in resources.catalogue().frameworks for name in (row.module, *row.comes_with)}
    if top in {*frameworks, *packages.standard, *packages.python_2_only, *packages.linux_only} or not top.isascii():
        return None
    known, index = packages.distribution_of(scene.missing_module), environment.target.index
    package = known or canonicalize_name(top)
    if package in environment.python.packages:
        return None
    if not add_on_named(package) and not (releases := list(final_releases(index, package).values())):
        return None
    if not known and top not in contents_of(index, releases[-1]).top_modules:
        return None
    cure = (Require(package, adds=True), say("cure.add", package=package))
    name = "missing_package" if known else GUESS.replace("-", "_")
    return general_finding(name, "wrong-environment", evidence_of(scene), [cure], {"module": top, "package": package})
