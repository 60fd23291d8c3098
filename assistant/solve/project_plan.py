"""The plan for a project's new environment: the solver's answer, with its reasons and what needs consent."""

import dataclasses
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from assistant.core.base import Message, OsName, major_minor, say
from assistant.knowledge import resources
from assistant.knowledge.add_ons import add_ons
from assistant.knowledge.stacks import MAKERS, Stack
from assistant.project.description import Command, Consent, Risk, Use
from assistant.project.forward.project_edits import EditedFile
from assistant.solve import add_on_reasons, declared_reasons, other_frameworks, reasons
from assistant.solve.add_on_reasons import AddOnWay, Lack
from assistant.solve.add_on_sources import makers_sources
from assistant.solve.code_needs import CodeNeeds
from assistant.solve.plan import Decision, OtherFramework, ProjectPart
from assistant.solve.selection import Selection
from assistant.solve.solver import Solution
from assistant.system.host import OS


@dataclass(frozen=True)
class ProjectOptions:
    sources: Sequence[str]
    cpu: bool = False
    gpu_index: int | None = None
    named: Collection[str] = ()  # by --allow, for whatever risk goes by that name
    selection: Selection | None = None  # the framework that the user wants the code to run on
    agreed: frozenset[tuple[Risk, str]] = frozenset()  # each to the one question that was put

    def allowed(self, risk: Risk) -> set[str]:
        return {*self.named, *(name for own, name in self.agreed if own == risk)}

    def allows(self, consent: Consent) -> bool:
        return consent.name in self.allowed(consent.risk)

    def toggled(self, consent: Consent) -> "ProjectOptions":
        return dataclasses.replace(self, agreed=self.agreed ^ {(consent.risk, consent.name)})


@dataclass(frozen=True)
class ProjectPlan:
    decision: Decision
    consents: tuple[Consent, ...] = ()  # given or not
    withheld: Sequence[Message] = ()  # those of the decision's reasons that name a consent or an extra not given
    driver_os: OsName = OS
    extras: tuple[Consent, ...] = ()  # ticked or not
    commands: tuple[Command, ...] = ()
    warnings: Sequence[Message] = ()  # those of the reasons that say why the project will not run as it is
    provided: Collection[str] = ()  # the top-level modules of its packages
    linux_only: Sequence[Use] = ()  # imports of packages that are published for Linux and not for Windows
    edits: Sequence[EditedFile] = ()
    guide: str | None = None  # the illustrated steps to the compiler that a warning misses
    lacks: Sequence[Lack] = ()  # the add-ons that it does not install. What they say is among the reasons too


def describe(consent: Consent) -> Message:
    return say(f"project.risk_{consent.risk}", name=consent.name, place=consent.place or "")


def _consents(code: CodeNeeds, solution: Solution, provided: Collection[str], guesses: set[str]) -> Iterator[Consent]:
    packages, declared = resources.packages(), {pin.package for pin in code.pins}
    yield from code.project.consents
    for name, (use, *_) in code.uses.items():
        if use.top in guesses and name not in declared and not packages.distribution_of(use.name):
            yield Consent("guess", use.top, use.place)
    for top, use in code.guessable().items():
        if top not in provided and code.index.releases(canonicalize_name(top)):
            yield Consent("guess", top, use.place)
    for choice in solution.choices:
        if choice.link and not choice.is_wheel and choice.name not in packages.plain_sources:
            yield Consent("source", choice.name)
    yield from (offered.consent for offered in makers_sources(solution))


def _only_for_linux(code: CodeNeeds, left_out: Collection[str]) -> Iterator[Use]:
    for package, use in code.always_imported().items():
        newest = code.index.releases(package)[:1] if package in left_out else ()
        files = [link.filename for release in newest for link in release.links]
        if any("linux" in file for file in files) and all("linux" in file or "macosx" in file for file in files):
            yield use


def _stack(solution: Solution, without: Collection[str]) -> Stack:
    main, artifacts = solution.builds[0], solution.artifacts
    return replace(
        main.stack,
        id=f"{main.stack.id}-project",
        version=main.version,
        python=next((artifact.version for artifact in artifacts if artifact.name == "python"), main.candidate.python),
        artifacts=tuple(artifact for artifact in artifacts if artifact.name not in without),
        proof="documented"
        if any(one.is_from_vendor and one.registry not in MAKERS for one in artifacts)
        else "resolved",
        proved_under_wine=False,
    )


def _about_guests(solution: Solution) -> Iterator[Message]:
    (main, *joined), plan, frameworks = solution.builds, solution.decision.plan, solution.frameworks
    assert plan and frameworks
    chosen = {build.framework.name: build.candidate for build in joined}
    for guest in frameworks.guests:
        yield from other_frameworks.explained(guest, chosen.get(guest.framework.name), plan, main.candidate.python)
    helped = [build.framework.title for build in joined if build.stack.device == "gpu"]
    if helped and frameworks.suits_guests_better:
        yield say("project.other_build", main=main.framework.title, frameworks=reasons.listed(helped))


def plan_of(solution: Solution, options: ProjectOptions, find_python_2: Callable[[], str | None]) -> ProjectPlan:
    plan, frameworks = solution.decision.plan, solution.frameworks
    if not (plan and frameworks):
        return ProjectPlan(solution.decision)
    main, *joined = solution.builds
    code, project, python_2 = main.code, main.code.project, None
    said = [*reasons.for_framework(code, main.candidate), *_about_guests(solution)]
    if "python" not in solution.versions:
        if (python_2 := find_python_2()) is None:
            return ProjectPlan(Decision(None, (say("project.needs_own_python_2"), *said)))
        said.append(say("project.copies_python_2", folder=python_2))
    provided = {top for one in solution.choices if one.link for top in code.index.contents(one.link).top_modules}
    provided |= {code.framework.module, *(guest.framework.module for guest in frameworks.guests)}
    provided |= {one.module for one in add_ons() if one.distribution in solution.versions}
    provided |= {module.partition(".")[0] for script in project.build_scripts for module in script.modules}
    provided |= {one.supply.want.add_on.module for one in makers_sources(solution) if options.allows(one.consent)}
    consents = tuple(dict.fromkeys(_consents(code, solution, provided, options.allowed("guess"))))
    allowed = tuple(filter(options.allows, consents))
    stack = _stack(solution, {one.name for one in consents if one.risk == "source" and one not in allowed})

    told = {name for build in joined for name in build.framework.distributions}  # with their framework
    versions = {name: version for name, version in solution.versions.items() if name not in told}
    said += add_on_reasons.explained(solution.add_ons, versions, main.target)
    lacking = {need.package for one in solution.add_ons if one.kind == "none" for need in one.want.needs}
    lacking |= {one.distribution for one in solution.add_ons if one.kind == "none"}  # these have their own reasons
    left_out = [name for name in solution.left_out if name not in lacking]
    versions = {name: v for name, v in versions.items() if name not in lacking - {one.name for one in stack.artifacts}}
    aliases = add_on_reasons.other_names(solution.add_ons, versions)
    of_packages = reasons.for_packages(code, main.candidate, aliases | versions, left_out, provided)
    said += [reason for reason in of_packages if reason not in said]  # a second framework's may have been given
    said += declared_reasons.explained(code, main.candidate.python, aliases | solution.versions, {*left_out, *lacking})
    guessed = {consent.name for consent in consents}
    if unknown := [use for top, use in code.unknown.items() if top not in (*provided, *guessed)]:
        said.append(say("project.unknown", modules=reasons.listed(f"{use.top} ({use.place})" for use in unknown)))
    withheld = [say("project.withheld", what=describe(consent)) for consent in consents if consent not in allowed]
    # The locked stack's reasons name its own patch release and Python.
    actual = {"version": stack.version, "python": major_minor(stack.python)}
    of_stack = (replace(r, args={k: actual.get(k, v) for k, v in r.args.items()}) for r in solution.decision.reasons)
    uses = tuple(use for use in project.uses if use.need != "optional")
    guests = tuple(OtherFramework(build.framework.name, build.version, build.stack.device) for build in joined)
    part = ProjectPart(project.folder, uses, allowed, python_2, guests, project.own_packages, project.archive)
    part = replace(part, is_held=code.held is not None, old_mode=code.mode.name if code.mode else None)
    decision = Decision(replace(plan, stack=stack, project=part), (*said, *withheld, *of_stack))
    return ProjectPlan(decision, consents, withheld, provided=provided, linux_only=[*_only_for_linux(code, left_out)])


def with_lacks(planned: ProjectPlan, solution: Solution) -> ProjectPlan:
    """Puts first why an add-on has no wheel. One that is to be built is no longer a lack."""
    if not (plan := planned.decision.plan):
        return planned
    main = solution.builds[0]
    pins = [pin for pin in main.code.pins if pin.package == main.code.package and pin.specifier]
    lacks, said = list[Lack](), list[Message]()
    sources = {one.supply.distribution: one for one in makers_sources(solution) if one.consent in planned.consents}
    for lack in add_on_reasons.lacks(solution.add_ons, main.target, pins):
        if any(artifact.name == lack.distribution for artifact in plan.stack.artifacts):
            said.append(lack.why)
            continue
        source = sources.get(lack.distribution)
        if source and plan.project and source.consent in plan.project.allowed:
            said += (lack.why, source.said(is_allowed=True))
            continue
        can_be_built = Consent("source", lack.distribution) in planned.consents
        build = [AddOnWay("build", say("add_on.way_build", name=lack.distribution))] if can_be_built else []
        build += [AddOnWay("build", source.said(is_allowed=False))] if source else []
        lacks.append(dataclasses.replace(lack, ways=[*lack.ways, *build]))
    first = (message for lack in lacks for message in lack.said)
    decision = replace(planned.decision, reasons=(*first, *said, *planned.decision.reasons))
    return dataclasses.replace(planned, decision=decision, lacks=lacks)
