"""Turns findings, a log and a project into the exact changes of a repair. Nothing is changed here."""

import contextlib
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from assistant.apply import environment_folder, receipts
from assistant.apply.in_place.changes import Changes, SettingChange
from assistant.apply.in_place.staging import Materials
from assistant.core.base import Message, Problem, say
from assistant.core.jobs import Job, Step
from assistant.diagnose.diagnosis import findings_for
from assistant.diagnose.finding import CPU_CAUSES, Finding
from assistant.diagnose.logs.cases import open_case
from assistant.diagnose.logs.frames import last_crash
from assistant.download import sharing, sources
from assistant.download.addresses import Sources
from assistant.index.package_index import PackageIndex
from assistant.knowledge.rules import AddLibraries, Rebuild, Require, SetVariable
from assistant.knowledge.stacks import MAKERS, Artifact
from assistant.machine.examination import take_snapshot
from assistant.machine.snapshot import Python, Snapshot
from assistant.machine.system_facts import machine_cautions
from assistant.project.description import Project
from assistant.project.read_folder import read_project
from assistant.repair import adding, cure_choice, log_outcome, scene_findings, variable_changes
from assistant.repair.applying_cures import environment_changes
from assistant.repair.existing_environment import ExistingEnvironment, NotOurs, Obstacle
from assistant.repair.library_changes import faulty_libraries
from assistant.repair.release_cures import GUESS
from assistant.repair.scene import Scene, script_of
from assistant.solve.question import Target, computer_of
from assistant.system.folders import DOWNLOADS_FOLDER

_ON_ANY_DEVICE = (*CPU_CAUSES, "user-code", "harmless", "network")


@dataclass(frozen=True)
class RepairRequest:
    python: Path | None  # None: only the user's settings
    sources: Sequence[str]
    log: str | None = None
    project: Path | None = None
    cpu: bool = False
    rule: str | None = None  # the finding whose button was pressed
    only_settings: bool = False  # the Python is then only tested
    may_edit: bool = True  # the user's own files. The plan's edits then need a consent of their own
    added: Sequence[str] = ()  # packages that the user asks for. Without a log or a project, nothing else is changed
    only_the_error: bool = False  # of the log, and not the other faults of that Python

    def for_finding(self, finding: Finding) -> "RepairRequest":
        python, only_settings = (
            Path(finding.python) if finding.python else self.python,
            any(cure_choice.is_users_setting(worded.cure) for worded in finding.cures),
        )
        anew = dataclasses.replace(self, added=(), only_the_error=False)
        return dataclasses.replace(anew, python=python, rule=finding.rule, only_settings=only_settings)


@dataclass(frozen=True)
class RepairPlan:
    snapshot: Snapshot
    findings: tuple[Finding, ...]
    changes: Changes
    materials: Materials
    sources: Sources
    cpu: bool
    project: Project | None = None
    notes: tuple[Message, ...] = ()
    obstacle: Message | None = None  # to changing the environment
    of_log: tuple[Finding, ...] | None = None  # what the user's own error means; None without one
    log_ends_unknown: bool = False
    refusal: NotOurs | None = None  # the obstacle, if it is there for good
    to_cure: tuple[Finding, ...] = ()

    @property
    def python(self) -> Python | None:
        return next(iter(self.snapshot.pythons), None)

    @property
    def artifacts(self) -> list[Artifact]:
        return list(dict.fromkeys([*self.materials.packages, *self.changes.libraries, *self.materials.tools]))

    @property
    def has_nvidia_files(self) -> bool:
        return (
            bool(self.changes.libraries)
            or any("nvidia" in a.name for a in self.artifacts)
            or any(a.is_from_vendor and a.registry not in MAKERS for a in self.artifacts)
        )

    @property
    def downloads(self) -> Path:
        return environment_folder.default_folder(sum(artifact.size for artifact in self.artifacts)) / DOWNLOADS_FOLDER

    @property
    def to_download(self) -> int:
        return sharing.bytes_to_download(self.artifacts, self.downloads)


def _setting_changes(snapshot: Snapshot, findings: Sequence[Finding]) -> tuple[list[SettingChange], list[Message]]:
    changes, notes = list[SettingChange](), []
    asked = {cure.name for finding in findings for cure in finding.cures_of(SetVariable) if cure.value is None}
    for variable in sorted(asked, reverse=True):
        find = variable_changes.path_changes if variable == "PATH" else variable_changes.visible_devices_changes
        changes += (own := list(find(snapshot)))
        notes += [] if own else [say("repair.not_stored", variable=variable)]
    return changes, notes


def _with_packages(
    findings: Sequence[Finding], small: Changes, environment: ExistingEnvironment, project: Project | None
) -> tuple[Changes, Materials, list[Message]]:
    for_solver = [f for f in findings if any(isinstance(one.cure, Require | Rebuild | AddLibraries) for one in f.cures)]
    if project or for_solver or small.touch_environment:
        environment.require_changeable()
    if not (project or for_solver):
        return small, Materials(environment.version), []
    changes, materials, notes = environment_changes(environment, findings, project)
    notes += machine_cautions() if materials.packages or changes.libraries else ()
    return cure_choice.joined(changes, small), materials, notes


def changes_of_one_cure(
    finding: Finding, environment: ExistingEnvironment, scene: Scene
) -> tuple[Changes, Materials, list[Message]]:
    """Of a finding's only cure. They are empty if it cannot help here."""
    cure = finding.cures[0].cure
    if cure_choice.is_users_setting(cure):
        return Changes(settings=tuple(_setting_changes(environment.target.snapshot, [finding])[0])), Materials(""), []
    for_solver = [finding] if cure_choice.changes_packages(cure, finding, environment) else []
    return _with_packages(for_solver, cure_choice.small_changes(cure, environment, scene), environment, None)


def _scene_of(request: RepairRequest, project: Project | None, job: Job) -> Scene | None:
    crash = last_crash(request.log or "")
    root = Path(project.folder) if project else (script := script_of(crash)) and script.parent
    return Scene(root, root, job, crash) if root and request.log else None


def plan_repair(request: RepairRequest, job: Job) -> RepairPlan:
    job.emit(Step(say("repair.looking")))
    places, case = sources.resolve(request.sources), open_case(request.log) if request.log is not None else None
    snapshot = take_snapshot(job, [request.python] if request.python else [])
    project = read_project(request.project, job, computer_of(snapshot, request.cpu)) if request.project else None
    python, cpu = next(iter(snapshot.pythons), None), request.cpu or snapshot.has_no_gpu
    if python and (request.added or request.only_the_error):  # no reason to judge one for the CPU by the card
        cpu = cpu or any(one.prefix == python.prefix and one.plan.device == "cpu" for one in receipts.load_all()[0])
    if python and python.version is None:
        raise Problem(say("problem.python_does_not_start", path=request.python), python.error or "")
    scene = _scene_of(request, project, job)
    target = Target(snapshot, PackageIndex(places.pypi, job, makers=places), cpu)
    is_asked = python and not request.only_settings
    environment = (
        ExistingEnvironment(python, target, job, scene.date if scene else None) if python and is_asked else None
    )

    from_log = log_outcome.findings_of(case, snapshot) if case else ()
    if scene and environment:  # a package that is only guessed needs a consent, which only a run asks for
        from_log = tuple(one for one in scene_findings.completed(from_log, scene, environment) if one.rule != GUESS)
    told = {finding.rule for finding in from_log}
    found = [*from_log, *(finding for finding in findings_for(snapshot) if finding.rule not in told)]
    findings = tuple(finding for finding in found if not cpu or matters_on_cpu(finding, snapshot))
    to_repair = [finding for finding in findings if finding.severity != "info" or finding.rule == request.rule]
    of_error = [finding for finding in to_repair if finding.rule in told]
    if request.only_the_error and any(finding.is_repairable for finding in of_error):
        to_repair = of_error
    if python and request.added:
        asked = adding.findings_to_add(request.added, python, target.index)
        to_repair = [*asked, *(to_repair if case or project else ())]
    settings, notes = _setting_changes(snapshot, to_repair)

    changes, materials, refused = Changes(), Materials(""), None
    if environment:
        # What cannot be done for one fault must not hold up the other cures.
        tries = [(to_repair, reach) for reach in cure_choice.REACHES]
        tries[1:1] = [(of_error, "packages")] if of_error and of_error != to_repair and not project else []
        for some, reach in tries:
            try:
                cures = cure_choice.first_cures(some, environment, scene, request.may_edit, reach)
                changes, materials, said = _with_packages(*cures, environment, project)
                if some is not to_repair and not changes:
                    continue
                notes += said
                break
            except Obstacle as met:
                refused = refused or met
        if refused and changes:
            notes, refused = [*notes, refused.message], None
        if changes.own_edits and not request.may_edit:  # the project's forward edits
            changes, notes = replace(changes, edits=()), [*notes, say("forward.not_made")]
        with contextlib.suppress(Obstacle):
            may_wait = not (request.may_edit or changes)
            if may_wait and cure_choice.first_cures(to_repair, environment, scene, True, "files")[1].edits:
                notes.append(say("run.needs_edit"))
    changes = replace(changes, settings=tuple(settings))
    of_log = from_log if case and not request.rule else None  # a pressed button's log is of a test that is run again
    ends_unknown = case is not None and log_outcome.ends_in_unknown_error(case, from_log)
    obstacle, refusal = refused.message if refused else None, refused if isinstance(refused, NotOurs) else None
    about = (tuple(notes), obstacle, of_log, ends_unknown, refusal, tuple(to_repair))
    return RepairPlan(snapshot, findings, changes, materials, places, cpu, project, *about)


def matters_on_cpu(finding: Finding, snapshot: Snapshot) -> bool:
    if any(not cure.only_startup for cure in finding.cures_of(AddLibraries)):
        own = (
            found
            for python in snapshot.pythons
            for found in python.installations
            if found.framework == finding.framework
        )
        return any(library.required for found in own for library in faulty_libraries(found))
    return finding.cause in _ON_ANY_DEVICE or any(cure.value for cure in finding.cures_of(SetVariable))
