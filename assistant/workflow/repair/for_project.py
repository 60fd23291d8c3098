"""What an existing environment lacks for a project's code."""

from collections.abc import Iterator

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from assistant.knowledge import resources
from assistant.model.base import Message, major, major_minor, say
from assistant.model.catalogue import within
from assistant.model.plan import Stack, Wish
from assistant.model.project import Project
from assistant.planning.project import needs
from assistant.workflow.project import reasons
from assistant.workflow.project.candidates import Candidates
from assistant.workflow.project.wants import Wants, requirement_of
from assistant.workflow.repair import builds
from assistant.workflow.repair.packages import Wanted
from assistant.workflow.repair.patient import Obstacle, Patient

MOST_ROUNDS = 8


class ProjectNeeds:
    def __init__(self, patient: Patient, project: Project) -> None:
        framework = needs.framework_of(project, resources.catalogue())
        if framework is None:
            raise Obstacle(say("project.no_framework", files=project.files))
        self._patient, self.notes, self.left_out = patient, list[Message](), list[Message]()
        self.wants = Wants(project, framework, patient.snapshot.system.os, patient.index, ())
        self._pins = self.wants.pins_for(patient.version)
        for one, other in needs.contradictions(self._pins):
            raise Obstacle(say("project.contradiction", one=one, here=one.place, other=other, there=other.place))
        for sign in self.wants.python_signs:
            if not needs.allows(sign, patient.version) and (
                not sign.is_stated or self.wants.is_python_2 != (major(patient.version) == 2)
            ):
                raise Obstacle(
                    say(
                        "repair.other_python",
                        place=sign.place,
                        limit=sign.specifier,
                        python=major_minor(patient.version),
                    )
                )
        self._installed = {name: version.partition("+")[0] for name, version in patient.python.packages.items()}
        for found in (found for found in patient.python.installations if found.framework == framework.name):
            self._installed[self.wants.package] = found.version.partition("+")[0].partition(".post")[0]
        self.wants.learn(self._installed)

    def _suits(self, package: str) -> bool:
        version = self._installed.get(package)
        pins = (pin for pin in self._pins if pin.package == package)
        return (
            version is not None
            and not self.wants.missing(package, version)
            and all(within(version, str(pin.specifier)) for pin in pins)
        )

    def want_framework(self, wanted: Wanted) -> Stack | None:
        """The stack, if the framework has to change."""
        wants, patient = self.wants, self._patient
        if all(
            self._suits(name)
            for name in wants.tied
            if name == wants.package or (name in self._installed and name in wants.uses)
        ):
            return None
        candidates = Candidates(wants, patient.snapshot, Wish(wants.framework.name, None, patient.cpu), patient.version)
        for _ in range(MOST_ROUNDS):
            best = candidates.ranked()[0]
            if not wants.learn(best.versions):
                break
        if best.decision.plan is None:
            raise Obstacle(best.decision.reasons[0])
        self.notes += reasons.for_framework(wants, best)
        if best.versions[wants.package] == self._installed.get(wants.package):  # no other is better
            return None
        limit = f"=={major_minor(best.stack.version)}.*"
        stack, release = (
            (best.stack, best.release)
            if best.release
            else builds.nearest_build(patient, wants.framework, best.stack.version, limit)
        )
        builds.want_build(patient, wanted, stack, release)
        return stack

    def _can_be_met(self, need: Requirement) -> bool:
        if within(self._installed.get(need.name, ""), str(need.specifier)):
            return True
        releases = self._patient.index.releases(need.name)
        return any(need.specifier.contains(r.version) and self._patient.target.can_install(r) for r in releases)

    def requirements(self) -> Iterator[Requirement]:
        """For the other packages. Those that suit are named too, so that no other change spoils them."""
        wants, self.left_out = self.wants, []
        absent_companions = (name for name in wants.tied[1:] if name in wants.uses and name not in self._installed)
        usual = resources.packages().stands_for
        for package in (*wants.loose_packages(), *absent_companions):
            if package not in self._installed and usual.get(package, package) in {
                usual.get(n, n) for n in self._installed
            }:
                continue
            by_names, pins = wants.name_limits(package), [pin for pin in self._pins if pin.package == package]
            tried = (requirement_of(package, limits) for limits in ([*by_names, *pins], by_names))
            if requirement := next(filter(self._can_be_met, tried), None):
                yield requirement
            else:
                self.left_out.append(say("project.left_out", packages=package))
        if strangers := [
            use
            for top, use in wants.strangers.items()
            if top != "cupy" and canonicalize_name(top) not in self._installed
        ]:
            self.left_out.append(
                say("repair.needs_consent", names=reasons.listed(f"{use.top} ({use.place})" for use in strangers))
            )
