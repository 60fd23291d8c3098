"""Turns a stack into one for the project: its Python, the framework, the stack's CUDA and the project's packages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import msgspec
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from assistant.install.resolver import Choice, Conflict, Target, artifacts_of, best_file, resolve
from assistant.knowledge import resources
from assistant.model.base import major_minor, numbers
from assistant.model.plan import Artifact, Stack
from assistant.planning.project.needs import Limit
from assistant.planning.requirements import is_cuda_package, needs_besides_cuda
from assistant.planning.wheel_tags import for_python
from assistant.workflow.project.candidates import Candidate
from assistant.workflow.project.wants import Wants, requirement_of

CONTEMPORARY = timedelta(days=180)
TOOLS = ("pip", "setuptools<81", "wheel", "numpy", "ipykernel")
MOST_CONCESSIONS = 15


@dataclass
class Assembly:
    stack: Stack
    choices: list[Choice]
    left_out: list[str] = field(default_factory=list)


def _contemporary(day: str) -> str:
    return (date.fromisoformat(day) + CONTEMPORARY).isoformat() if day else "9999"


def _conda_part(stack: Stack, python: str) -> list[Artifact]:
    own = [artifact for artifact in stack.artifacts if artifact.registry == "conda-forge"]
    if major_minor(python) == major_minor(stack.python):
        return own
    bare = [a for row in resources.stacks("python", stack.os) if row.python == python for a in row.artifacts]
    if not bare:  # the user's own is copied
        return list(stack.unpackers)
    return [*bare, *(artifact for artifact in own if artifact.name in ("cudatoolkit", "cudnn"))]


class Assembler:
    def __init__(self, wants: Wants, candidate: Candidate, target: Target) -> None:
        self.wants, self.candidate, self.index = wants, candidate, wants.index
        stack, python = candidate.stack, candidate.python
        self.main = wants.framework.main_artifact(stack)
        self.fixed = [
            *_conda_part(stack, python),
            *(for_python(artifact, stack, python) for artifact in stack.artifacts if artifact.is_from_vendor),
        ]
        provided = {
            artifact.name: artifact.version
            for artifact in self.fixed
            if re.fullmatch(r"[\d.]+(\+\w+|\.post\d+)?", artifact.version)
        }
        self.name = self.wants.package if self.main.registry == "conda-forge" else self.main.name
        if self.main.registry == "conda-forge":
            provided[self.name] = stack.version
        published = candidate.release.date if candidate.release else ""
        # A framework's add-ons are of its time. pip and the certificates must understand today's servers.
        dates = dict.fromkeys(wants.tied, _contemporary(published)) | {"pip": "9999", "certifi": "9999"}
        self.same_as = dict.fromkeys(wants.framework.distributions, self.name) | self._one_provider_each()
        self.target = replace(
            target,
            date=_contemporary(max(published, wants.project.date or "")),
            dates=dates,
            preferred={a.name: a.version for a in stack.artifacts if a.registry == "pypi" and a.name != "pip"},
            provided={name: version for name, version in provided.items() if name not in ("tzdata", "zstd", "xz")},
            same_as=self.same_as,
        )
        self.target = replace(self.target, limits=self._caps())

    def _one_provider_each(self) -> dict[str, str]:
        """Of packages that hold the same module, the stack's is installed, or else the first that is declared."""
        usual = resources.packages().stands_for
        named = [
            *(artifact.name for artifact in self.candidate.stack.artifacts if artifact.name in usual),
            *(pin.package for pin in self.wants.pins),
        ]
        chosen = {usual.get(name, name): name for name in reversed(named)}
        return {name: chosen.get(common, name) for other, common in usual.items() for name in (other, common)}

    def _caps(self) -> dict[str, str]:
        """Those of the framework, and of any other that the project uses beside it."""
        caps = list(self.wants.framework.caps_for(self.candidate.stack.version))
        for other in resources.catalogue().frameworks:
            for name in sorted({*other.distributions} & {*self.wants.loose_packages()}):
                limits = [pin for pin in self.wants.pins if pin.package == name]
                if choice := best_file(self.index, self.target, requirement_of(name, limits)):
                    caps += other.caps_for(choice.version.base_version)
        by_name: dict[str, list[str]] = {}
        for cap in map(Requirement, caps):
            by_name.setdefault(cap.name, []).append(str(cap.specifier))
        return {name: ",".join(own) for name, own in by_name.items()}

    def _of_the_stack(self, pinned: Sequence[str]) -> Iterator[Requirement]:
        candidate, python, os = self.candidate, self.candidate.python, self.target.os
        yield from map(Requirement, TOOLS)
        if candidate.release and not self.main.is_from_vendor:
            yield Requirement(f"{self.name}=={candidate.release.version}")
        elif candidate.release and (link := self.target.wheel_of(candidate.release)):
            yield from needs_besides_cuda(self.index.contents(link).requires, os, python)
        for artifact in candidate.stack.artifacts:
            is_companion = artifact.name in self.wants.tied[1:]
            if artifact.is_from_vendor and artifact.name == "torchvision":
                yield Requirement("pillow")
            elif artifact.registry == "pypi" and is_cuda_package(artifact.name) and artifact != self.main:
                yield Requirement(f"{artifact.name}=={artifact.version}")
            elif (
                artifact.registry == "pypi"
                and is_companion
                and artifact.name in self.wants.uses
                and artifact.name not in pinned
            ):
                yield Requirement(f"{artifact.name}=={major_minor(artifact.version)}.*")

    def _limits(self) -> dict[str, list[Limit]]:
        """By package, the one to give up first coming last: a pin is often an accident of its author's machine."""
        wants = self.wants
        pins = [pin for pin in wants.pins_for(self.candidate.python) if pin.package != wants.package]
        limits = {name: wants.name_limits(name) for name in wants.loose_packages() if name in wants.uses}
        limits |= {name: [] for name in wants.tied[1:] if name in wants.uses}
        for pin in pins:
            limits.setdefault(pin.package, []).append(pin)
        for name in [name for name in limits if self.same_as.get(name, name) != name]:
            del limits[name]
            limits.setdefault(self.same_as[name], [])
        return limits

    def _can_have(self, package: str, limits: Sequence[Limit]) -> bool:
        """Not by compiling, if another release has a wheel."""
        choice = best_file(self.index, self.target, requirement_of(package, limits))
        if choice is None or choice.link is None or choice.link.filename.endswith(".whl") or not limits:
            return choice is not None
        other = best_file(self.index, self.target, Requirement(package))
        return package in resources.packages().plain_sources or not (
            other and other.link and other.link.filename.endswith(".whl")
        )

    def _concede(self, package: str, limits: dict[str, list[Limit]], outcome: Assembly) -> None:
        binding = [limit for limit in limits[package] if limit.specifier]
        if not binding:
            outcome.left_out.append(package)
            del limits[package]
            return
        given_up = max(reversed(binding), key=lambda limit: "==" in str(limit.specifier))
        limits[package].remove(given_up)
        later = (
            r
            for r in reversed(self.index.releases(package))
            if numbers(str(r.version)) >= numbers(given_up.versions[0])
        )
        usable = [release for release in later if not release.version.is_prerelease and self.target.wheel_of(release)]
        if usable:
            series = usable[0].version.release[:2]
            nearest = [release for release in usable if release.version.release[:2] == series][-1]  # with its fixes
            self.target = replace(self.target, preferred={**self.target.preferred, package: str(nearest.version)})

    def assemble(self) -> Assembly:
        """Raises Conflict only if the framework itself cannot be had."""
        outcome, limits = Assembly(self.candidate.stack, []), self._limits()
        for package in list(limits):
            while package in limits and not self._can_have(package, limits[package]):
                self._concede(package, limits, outcome)
        for tries_left in range(MOST_CONCESSIONS, -1, -1):
            pinned = [name for name, own in limits.items() if any(limit.specifier for limit in own)]
            wanted = [*self._of_the_stack(pinned), *(requirement_of(name, own) for name, own in limits.items())]
            try:
                outcome.choices = resolve(self.index, self.target, wanted, (self.name, *self.wants.tied[1:]))
                break
            except Conflict as conflict:
                involved = [parent or canonicalize_name(requirement.name) for requirement, parent in conflict.causes]
                ours = sorted((name for name in involved if name in limits), key=lambda name: name not in pinned)
                if not (ours and tries_left):
                    raise
                self._concede(ours[0], limits, outcome)
        outcome.stack = self._stack(outcome.choices)
        return outcome

    def _stack(self, choices: Sequence[Choice]) -> Stack:
        stack, artifacts = self.candidate.stack, list(self.fixed)
        artifacts += artifacts_of(self.index, choices)
        return msgspec.structs.replace(
            stack,
            id=f"{stack.id}-project",
            version=self.candidate.versions[self.wants.package],
            python=next((a.version for a in artifacts if a.name == "python"), self.candidate.python),
            artifacts=tuple(artifacts),
            proof="documented" if stack.proof == "documented" else "resolved",
            proved_under_wine=False,
        )
