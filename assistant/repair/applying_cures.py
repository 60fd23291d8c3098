"""Turns the cures of findings, and a project, into the changes of one environment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
from packaging.utils import canonicalize_name

from assistant.apply.in_place.changes import Changes, PackageChange
from assistant.apply.in_place.staging import OLDEST_FOR_UV, Materials
from assistant.core.base import Message, major_minor, numbers, say
from assistant.core.needs import Need
from assistant.core.packaging_rules import within
from assistant.diagnose.finding import Finding
from assistant.knowledge import resources
from assistant.knowledge.rules import AddLibraries, Rebuild, Require
from assistant.knowledge.stacks import Artifact
from assistant.libraries.faults import better_copy
from assistant.libraries.library import Installation
from assistant.project.description import Project
from assistant.project.forward.project_edits import reasons_of
from assistant.repair.existing_environment import ExistingEnvironment, NotOurs, Obstacle
from assistant.repair.library_changes import Libraries, choose_libraries, faulty_libraries
from assistant.solve import add_on_reasons, reasons
from assistant.solve.forward import Forward, solve_project
from assistant.solve.question import Base, Needs, Target, contemporary
from assistant.solve.resolver import ANY_DATE, Preferences
from assistant.solve.solver import Solution, solve


def _asks_for_libraries(findings: Sequence[Finding], found: Installation) -> Finding | None:
    own = (finding for finding in findings if finding.framework == found.framework)
    return next((one for one in own if any(not cure.only_startup for cure in one.cures_of(AddLibraries))), None)


def _needs_of(environment: ExistingEnvironment, findings: Sequence[Finding], project: Project | None) -> Needs:
    installed, needs, reinstall = environment.python.packages, list[Need](), set[str]()
    for found in environment.python.installations:
        framework = found.traits
        own = (finding for finding in findings if finding.framework == found.framework)
        rebuilds = {cure.same_version: finding for finding in own for cure in finding.cures_of(Rebuild)}
        lacks_own = any(not better_copy(found, library) for library in faulty_libraries(found))
        if framework.finds_nvidia_wheels and lacks_own and (asking := _asks_for_libraries(findings, found)):
            rebuilds[True] = asking  # its libraries are its own packages
            reinstall |= {name for name in installed if name.startswith("nvidia-") and name != "nvidia-ml-py"}
        required = [(f, Need.of(cure.requirement, "cure", f.rule)) for f in findings for cure in f.cures_of(Require)]
        if limits := [need for _, need in required if need.package in framework.distributions]:
            needs += limits
        elif rebuilds:
            limit = f"=={major_minor(found.version)}.*" if min(rebuilds) else ""
            needs.append(Need.of(framework.package + limit, "cure", rebuilds[min(rebuilds)].rule))
    for finding in findings:
        for cure in finding.cures_of(Require):
            need = Need.of(cure.requirement, "cure", finding.rule)
            if (need.package in installed or cure.adds) and need not in needs:
                needs.append(replace(need, lapses_with=finding.framework if finding.python else None))
    # Under an upper limit the newest release is the nearest. Otherwise that of the code's time is, or of
    # a later framework's, beside whose NumPy an older build may not load.
    is_capped = any("<" in str(need.specifier) for need in needs)
    day = max([environment.date, *environment.framework_dates]) if environment.date else ""
    preferences = Preferences(ANY_DATE if is_capped else contemporary(day))
    return Needs(project=project, packages=needs, reinstall=reinstall, preferences=preferences)


def strangers_sources(artifacts: Sequence[Artifact]) -> list[str]:
    """The packages whose own build script would have to run."""
    plain = resources.packages().plain_sources
    return [one.name for one in artifacts if not one.filename.endswith(".whl") and one.name not in plain]


def _package_changes(environment: ExistingEnvironment, solution: Solution) -> list[PackageChange]:
    installed, contents = environment.python.packages, environment.contents
    changes = [PackageChange(a.name, installed.get(a.name), a.version) for a in solution.artifacts]
    changes += [PackageChange(name, installed[name], None) for name in solution.removed]
    for name in (change.name for change in changes if change.before):
        environment.require_not_condas(name)
        if contents.is_users_own(name):
            raise Obstacle(say("repair.users_own", package=name))
        if contents.files_of(name) is None:
            raise Obstacle(say("repair.elsewhere", package=name))
    if not environment.may_build and (names := strangers_sources(solution.artifacts)):
        raise Obstacle(say("repair.needs_consent", names=", ".join(names)))
    return changes


def _libraries(environment: ExistingEnvironment, findings: Sequence[Finding], solution: Solution) -> Libraries:
    libraries, base, rebuilt = Libraries(), environment.base, {build.framework.name for build in solution.builds}
    for build in solution.builds:
        stack, found = build.stack, base.installation(build.framework.name)
        if stack.device == "gpu" and not environment.target.cpu and not build.framework.finds_nvidia_wheels:
            if found and found.gpu_build and found.cuda == stack.built_for and found.cudnn:
                choose_libraries(environment, found, libraries)  # the same ones serve
            elif build.libraries:
                libraries.take(environment, msgspec.structs.replace(stack, artifacts=build.libraries))
    for found in base.frameworks:
        if found.framework not in rebuilt and _asks_for_libraries(findings, found):
            choose_libraries(environment, found, libraries)
    return libraries


def _installers_for(environment: ExistingEnvironment, artifacts: Sequence[Artifact]) -> Sequence[Artifact]:
    has_sources = any(not artifact.filename.endswith(".whl") for artifact in artifacts)
    needs_pip = has_sources or (artifacts and numbers(environment.version) < OLDEST_FOR_UV)
    names = [*(["pip"] if needs_pip else []), *(["setuptools<81", "wheel"] if has_sources else [])]
    needs = Needs(packages=[Need.of(name, "cure", "installer") for name in names])
    return _solved(solve(needs, environment.target, Base(environment.version))).artifacts


def _solved(solution: Solution) -> Solution:
    if not solution.is_solved:
        raise Obstacle(solution.decision.reasons[0])
    return solution


def _forward(needs: Needs, environment: ExistingEnvironment) -> Forward:
    question = (needs, environment.target, environment.base)
    forward = solve_project(*question) if needs.project else Forward(solve(*question))
    for build in _solved(forward.solution).builds[:1]:
        if (
            (held := environment.held)
            and build.host is None
            and numbers(major_minor(build.version)) < numbers(held.version)
        ):
            raise Obstacle(say("forward.held", framework=build.framework.title, version=held.version))
    return forward


def _notes(installed: dict[str, str], needs: Needs, solution: Solution, target: Target) -> Iterator[Message]:
    changed = {artifact.name for artifact in solution.artifacts}
    for need in needs.packages:
        if need.package not in changed and within(installed.get(need.package, ""), str(need.specifier)):
            yield say("repair.already_met", name=need.package, version=installed[need.package])
    yield from add_on_reasons.explained(solution.add_ons, solution.versions, target)
    for supply in (one for one in solution.add_ons if one.kind == "none"):
        yield add_on_reasons.why_not(supply, target)
        yield from [say("add_on.left_behind")] if supply.want.installed and supply.distribution not in changed else ()
    if solution.frameworks and (code := solution.frameworks.code):
        yield from reasons.for_framework(code, solution.frameworks.weighed) if solution.frameworks.weighed else ()
        given_up = (need for need in solution.given_up if need.kind == "pin" and need.package in solution.versions)
        yield from (reasons.pin_given_up(pin, solution.versions) for pin in given_up)
        yield from (say("project.left_out", packages=package) for package in solution.left_out)
        if unknown := [use for top, use in code.guessable().items() if canonicalize_name(top) not in installed]:
            yield say("repair.needs_consent", names=reasons.listed(f"{use.top} ({use.place})" for use in unknown))


def _refuse_at_once(environment: ExistingEnvironment, needs: Needs) -> None:
    """What is known without asking any index."""
    asked = {need.package for need in needs.packages}
    for found in environment.python.installations:
        if asked & set(found.traits.distributions):
            environment.require_not_condas(found.distribution)
        elif "+cu" in found.version:
            for name in sorted(asked & set(found.traits.companions) - environment.python.packages.keys()):
                raise NotOurs(say("adding.needs_same_build", package=name, framework=found.traits.title))


def environment_changes(
    environment: ExistingEnvironment, findings: Sequence[Finding], project: Project | None
) -> tuple[Changes, Materials, list[Message]]:
    needs = _needs_of(environment, findings, project)
    _refuse_at_once(environment, needs)
    forward = _forward(replace(needs, held=environment.held) if project else needs, environment)
    solution = forward.solution
    changes, libraries = _package_changes(environment, solution), _libraries(environment, findings, solution)
    tools = (*_installers_for(environment, solution.artifacts), *libraries.tools)
    # Any change is a reason for a new start-up module, as it may bring libraries that the old one would mix up.
    is_asked = any(cure.only_startup for finding in findings for cure in finding.cures_of(AddLibraries))
    has_reason = bool(changes or libraries.artifacts or libraries.folders or is_asked)
    startup = environment.python.old_startup is not None and has_reason
    return (
        Changes(
            tuple(changes),
            tuple(libraries.artifacts),
            tuple(dict.fromkeys(libraries.folders)),
            startup=startup,
            edits=tuple(one.change for one in forward.edits),
        ),
        Materials(environment.version, tuple(solution.artifacts), tools, libraries.needs_links),
        [
            *forward.reasons,
            *_notes(environment.python.packages, needs, solution, environment.target),
            *reasons_of([hunk for one in forward.edits for hunk in one.hunks]),
        ],
    )
