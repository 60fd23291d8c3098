"""One plan for a project, from its code, the card, the driver and the OS together."""

import dataclasses
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from assistant.install import sources
from assistant.install.package_index import PackageIndex
from assistant.install.resolver import Conflict
from assistant.knowledge import resources
from assistant.model.base import Message, OsName, major_minor, numbers, say
from assistant.model.events import Job, Step
from assistant.model.plan import Decision, Wish
from assistant.model.project import Consent, Project, ProjectPart, Risk
from assistant.model.snapshot import Snapshot
from assistant.planning.compatibility import driver_os
from assistant.planning.project import needs
from assistant.system.host import OS
from assistant.workflow.examine import examine
from assistant.workflow.project import reasons
from assistant.workflow.project.assembly import Assembler, Assembly
from assistant.workflow.project.candidates import Candidate, Candidates
from assistant.workflow.project.wants import Wants, top_modules

MOST_ROUNDS = 8  # of choosing, looking into what was chosen, and choosing again


@dataclass(frozen=True)
class Asked:
    sources: Sequence[str]
    cpu: bool = False
    gpu_index: int | None = None
    named: Collection[str] = ()  # by --allow, for whatever risk goes by that name
    agreed: frozenset[tuple[Risk, str]] = frozenset()  # each to the one question that was put

    def allowed(self, risk: Risk) -> set[str]:
        return {*self.named, *(name for own, name in self.agreed if own == risk)}

    def allows(self, consent: Consent) -> bool:
        return consent.name in self.allowed(consent.risk)

    def toggled(self, consent: Consent) -> "Asked":
        return dataclasses.replace(self, agreed=self.agreed ^ {(consent.risk, consent.name)})


@dataclass(frozen=True)
class ProjectPlan:
    decision: Decision
    consents: tuple[Consent, ...] = ()  # given or not
    works_on_cpu: bool = False  # where there is no plan
    driver_os: OsName = OS


def plan_project(project: Project, snapshot: Snapshot, asked: Asked, job: Job) -> ProjectPlan:
    notes = [say("project.unreadable", files=reasons.listed(project.unreadable))] if project.unreadable else []
    framework = needs.framework_of(project, resources.catalogue())
    if framework is None:
        return ProjectPlan(Decision(None, (say("project.no_framework", files=project.files), *notes)))
    pins = needs.pins_of(project, framework, resources.packages(), snapshot.system.os, "3.10.0")
    if pairs := list(needs.contradictions(pins)):
        said = (say("project.contradiction", one=a, here=a.place, other=b, there=b.place) for a, b in pairs)
        return ProjectPlan(Decision(None, (*said, *notes)))

    job.emit(Step(say("project.looking_up")))
    extra = [consent.name for consent in project.consents if consent.risk == "index" and asked.allows(consent)]
    index = PackageIndex(sources.resolve(asked.sources).pypi, job, extra)
    wants = Wants(project, framework, snapshot.system.os, index, asked.allowed("guess"))
    planned = _Planning(wants, snapshot, asked, job).plan()
    decision = Decision(planned.decision.plan, (*planned.decision.reasons, *notes))
    return ProjectPlan(decision, planned.consents, planned.works_on_cpu, driver_os(snapshot))


class _Planning:
    def __init__(self, wants: Wants, snapshot: Snapshot, asked: Asked, job: Job) -> None:
        self.wants, self.snapshot, self.asked, self.job = wants, snapshot, asked, job
        self.candidates = Candidates(wants, snapshot, Wish(wants.framework.name, None, asked.cpu, asked.gpu_index))

    def _settled_ranking(self) -> list[Candidate]:
        ranked = self.candidates.ranked()
        for _ in range(MOST_ROUNDS):
            if not self.wants.learn(ranked[0].versions):
                break
            ranked = self.candidates.ranked()
        return ranked

    def plan(self) -> ProjectPlan:
        for rounds_left in range(MOST_ROUNDS, -1, -1):
            ranked = self._settled_ranking()
            best = ranked[0]
            if best.decision.plan is None:
                return self._not_on_this_machine(ranked)
            self.job.emit(Step(say("project.resolving")))
            try:
                assembly = Assembler(self.wants, best, self.candidates.target(best.python)).assemble()
            except Conflict as conflict:
                stuck = say("project.conflict", needs=str(conflict).replace("\n", "; "))
                return ProjectPlan(Decision(None, (stuck, *reasons.for_framework(self.wants, best))))
            chosen = {choice.name: choice.version.base_version for choice in assembly.choices}
            if not (rounds_left and self.wants.learn(chosen)):
                break
        return self._finished(best, assembly)

    def _not_on_this_machine(self, ranked: Sequence[Candidate]) -> ProjectPlan:
        wants, best = self.wants, ranked[0]
        fitting = sorted((major_minor(c.stack.version) for c in ranked if c.misfit == best.misfit), key=numbers)
        span = " – ".join(dict.fromkeys([fitting[0], fitting[-1]]))
        said = [say("project.cannot_run", framework=wants.framework.title, versions=span), best.decision.reasons[0]]
        said += reasons.for_framework(wants, best)
        running = [candidate for candidate in ranked if candidate.decision.plan]
        if running:
            other = min(running, key=lambda candidate: (len(candidate.missing), numbers(candidate.stack.version)))
            wants.learn(other.versions)
            lines = [use for name, version in other.versions.items() for use in wants.missing(name, version)]
            places = [
                f"{pin} ({pin.place})"
                for pin in wants.pins
                if needs.distance([pin], other.versions.get(pin.package, "")) and pin.package in other.versions
            ]
            places += [str(sign.place) for sign in wants.python_signs if not needs.allows(sign, other.python)]
            changes = ", ".join(filter(None, [reasons.at_lines(lines), reasons.listed(places)]))
            if changes:
                version = major_minor(other.stack.version)
                said.append(
                    say("project.change_lines", framework=wants.framework.title, version=version, lines=changes)
                )
        offers = [
            reason for reason in best.decision.reasons[1:] if reason.key in ("reason.use_wsl", "reason.offer_cpu")
        ]
        return ProjectPlan(
            Decision(None, (*said, *offers)), works_on_cpu=any(o.key == "reason.offer_cpu" for o in offers)
        )

    def _own_python_2(self) -> str | None:
        pythons = examine(self.job).pythons if self.snapshot.system.os == OS else ()
        usable = (
            p
            for p in pythons
            if (p.version or "").startswith("2.7") and p.bits == 64 and Path(p.prefix, "DLLs").is_dir()
        )
        return next((python.prefix for python in usable), None)

    def _consents(self, assembly: Assembly, provided: Collection[str]) -> Iterator[Consent]:
        wants, packages = self.wants, resources.packages()
        yield from wants.project.consents
        declared = {pin.package for pin in wants.pins}
        for name, uses in wants.uses.items():
            if (
                uses[0].top in self.asked.allowed("guess")
                and name not in declared
                and not packages.distribution_of(uses[0].name)
            ):
                yield Consent("guess", uses[0].top, uses[0].place)
        for top, use in wants.strangers.items():
            if top not in provided and top != "cupy" and wants.index.releases(canonicalize_name(top)):
                yield Consent("guess", top, use.place)
        for artifact in assembly.stack.artifacts:
            if (
                artifact.registry == "pypi"
                and not artifact.filename.endswith(".whl")
                and artifact.name not in packages.plain_sources
            ):
                yield Consent("source", artifact.name)

    def _finished(self, best: Candidate, assembly: Assembly) -> ProjectPlan:
        wants, plan, stack = self.wants, best.decision.plan, assembly.stack
        assert plan
        said = list(reasons.for_framework(wants, best))
        base = None
        if not any(artifact.name == "python" for artifact in stack.artifacts):
            if (base := self._own_python_2()) is None:
                return ProjectPlan(Decision(None, (say("project.needs_own_python_2"), *said)))
            said.append(say("project.copies_python_2", folder=base))
        paths = [path for choice in assembly.choices if choice.link for path in wants.index.contents(choice.link).paths]
        provided = sorted(top_modules(paths) | {wants.framework.module})
        consents = tuple(dict.fromkeys(self._consents(assembly, provided)))
        allowed = tuple(consent for consent in consents if self.asked.allows(consent))
        withheld = {consent.name for consent in consents if consent.risk == "source"} - self.asked.allowed("source")
        stack = replace(
            stack, artifacts=tuple(artifact for artifact in stack.artifacts if artifact.name not in withheld)
        )

        said += reasons.for_packages(wants, best, assembly, provided)
        guessed = {consent.name for consent in consents}
        if unknown := [use for top, use in wants.strangers.items() if top not in (*provided, *guessed)]:
            said.append(say("project.unknown", modules=reasons.listed(f"{use.top} ({use.place})" for use in unknown)))
        said += [say("project.withheld", what=describe(consent)) for consent in consents if consent not in allowed]
        said += [_as_assembled(reason, stack.version, stack.python) for reason in best.decision.reasons]
        uses = tuple(use for use in wants.project.uses if use.need != "optional")
        part = ProjectPart(wants.project.folder, uses, allowed, base)
        return ProjectPlan(Decision(replace(plan, stack=stack, project=part), tuple(said)), consents)


def _as_assembled(reason: Message, version: str, python: str) -> Message:
    """The stack's own reasons name its own patch release and Python."""
    changed = {"version": version, "python": major_minor(python)}
    return Message(reason.key, {name: changed.get(name, value) for name, value in reason.args.items()})


def describe(consent: Consent) -> Message:
    return say(f"project.risk_{consent.risk}", name=consent.name, place=consent.place or "")
