"""Loads each library that a framework needs, and tries each name that a project uses."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from assistant.apply.receipts import Receipt
from assistant.core.base import BadInput, Device, Problem, numbers, say
from assistant.core.jobs import Job, Step
from assistant.diagnose.diagnosis import findings_for
from assistant.diagnose.engine import is_about_libraries
from assistant.diagnose.finding import Finding
from assistant.knowledge.resources import catalogue
from assistant.libraries.faults import Fault, fault_of
from assistant.libraries.library import Installation, Library
from assistant.libraries.loading import load_libraries
from assistant.machine.examination import take_snapshot
from assistant.machine.snapshot import Python, Snapshot
from assistant.project.description import Unresolved, Use
from assistant.system import processes
from assistant.system.interpreter import environment_for


@dataclass(frozen=True)
class Verified:
    """The machine with one Python, which holds at most the one framework under test."""

    snapshot: Snapshot
    framework: str
    device: Device
    unresolved: tuple[Unresolved, ...] | None = None  # of a project's names; None without a project
    other_frameworks: tuple["Verified", ...] = ()  # in one of our environments
    has_code: bool = True  # False: the names are those of a twin's packages, or of further ones

    @property
    def each(self) -> tuple["Verified", ...]:
        return (dataclasses.replace(self, other_frameworks=()), *self.other_frameworks)

    @property
    def title(self) -> str:
        return catalogue().framework(self.framework).title

    @property
    def python(self) -> Python:
        return self.snapshot.pythons[0]

    @property
    def installation(self) -> Installation | None:
        return next(iter(self.python.installations), None)

    @property
    def trains(self) -> bool:
        return catalogue().framework(self.framework).trains

    @property
    def uses_directml(self) -> bool:
        return self.device == "gpu" and self.installation is not None and self.installation.uses_directml

    @property
    def is_cpu_build(self) -> bool:
        """A test on the GPU is then bound to fail."""
        return self.installation is not None and self.installation.gpu_build is False and not self.uses_directml

    @property
    def libraries(self) -> tuple[Library, ...]:
        return self.installation.libraries if self.installation else ()

    def fault(self, library: Library) -> Fault | None:
        assert self.installation
        return fault_of(self.installation, library)

    @property
    def all_load(self) -> bool:
        """Tells whether every needed library loads. On the GPU, finding no needed library counts as a failure."""
        is_known = self.device == "cpu" or self.uses_directml or bool(self.libraries)
        own_load = all(library.load and not self.fault(library) for library in self.libraries)
        return is_known and own_load and all(other.all_load for other in self.other_frameworks)

    @property
    def lacks_imports(self) -> bool:
        return any(row.use.is_import for row in self.unresolved or ())

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The findings about libraries and, on the GPU, about a CPU build, which explains why none is needed."""
        on_gpu = self.device == "gpu"
        return findings_for(self.snapshot, keep=lambda r: is_about_libraries(r) or (on_gpu and r.cause == "cpu-build"))


def _examine(executable: Path, job: Job) -> Snapshot:
    job.emit(Step(say("progress.verifying")))
    snapshot = take_snapshot(job, [executable])
    if snapshot.pythons[0].version is None:
        raise Problem(say("problem.python_does_not_start", path=executable), snapshot.pythons[0].error or "")
    return snapshot


def _can_run(framework: str, device: Device) -> bool:
    return device == "gpu" or catalogue().framework(framework).has_cpu_mode


def verify(executable: Path, framework: str | None, device: Device, job: Job) -> list[Verified]:
    """Verifies the given framework, or else each one that is installed."""
    snapshot = _examine(executable, job)
    python = snapshot.pythons[0]
    installed = [found.framework for found in python.installations]
    names = [framework] if framework else installed or [catalogue().frameworks[0].name]
    usable = [name for name in names if _can_run(name, device)]
    if not usable:
        raise BadInput(say("reason.no_cpu_mode", framework=catalogue().framework(names[0]).title))
    return [verify_in(snapshot, name, device, job) for name in usable]


def verify_in(snapshot: Snapshot, framework: str, device: Device, job: Job) -> Verified:
    python = snapshot.pythons[0]
    found = tuple(_loaded(python, one, device, job) for one in python.installations if one.framework == framework)
    return Verified(replace(snapshot, pythons=(replace(python, installations=found),)), framework, device)


def _loaded(python: Python, installation: Installation, device: Device, job: Job) -> Installation:
    needed = tuple(library for library in installation.libraries if device == "gpu" or library.required)
    return load_libraries(Path(python.executable), replace(installation, libraries=needed), job)


def _other_frameworks(receipt: Receipt, python: Python) -> dict[str, Device]:
    """Returns the device for each other framework: planned ones, those the project imports, and any GPU build."""
    project, main = receipt.plan.project, receipt.plan.stack.framework
    planned = {other.framework: other for other in (project.other_frameworks if project else ())}
    imported = {use.top for use in (project.uses if project else ())}
    devices = {name: other.device for name, other in planned.items()}
    for found in python.installations:
        is_as_planned = found.framework in planned and numbers(planned[found.framework].version) == numbers(
            found.version
        )
        matters = found.gpu_build or found.framework in planned or found.traits.module in imported
        if matters and not is_as_planned and found.framework != catalogue().framework(main).gpu_through:
            devices[found.framework] = "gpu" if found.gpu_build else "cpu"
    return {name: device for name, device in devices.items() if name != main}


def verify_installed(snapshot: Snapshot, device: Device, job: Job, receipt: Receipt | None = None) -> list[Verified]:
    """Verifies each installed framework or, in an environment of ours, each that matters, on its intended device."""
    devices = {found.framework: device for python in snapshot.pythons for found in python.installations}
    if receipt and snapshot.pythons:
        others = _other_frameworks(receipt, snapshot.pythons[0])
        devices = {receipt.plan.stack.framework: device} | (
            others if device == "gpu" else dict.fromkeys(others, device)
        )
    return [verify_in(snapshot, name, own, job) for name, own in devices.items() if _can_run(name, own)]


def as_built(verified: Verified, receipt: Receipt | None) -> Verified:
    """The user's own build for the CPU is tested on the CPU. One of ours must pass on the device that it is for."""
    return dataclasses.replace(verified, device="cpu") if verified.is_cpu_build and not receipt else verified


def verify_environment(receipt: Receipt, job: Job, device: Device | None = None) -> Verified:
    framework, device = catalogue().framework(receipt.plan.stack.framework), device or receipt.plan.device
    snapshot = _examine(receipt.python, job)
    if not _can_run(framework.name, device):
        raise BadInput(say("reason.no_cpu_mode", framework=framework.title))
    main, *rest = verify_installed(snapshot, device, job, receipt)
    unresolved = None
    has_code = receipt.plan.code_folder is not None
    if receipt.plan.project and (has_code or receipt.plan.project.uses):
        job.emit(Step(say("project.checking" if has_code else "twin.checking")))
        unresolved = unresolved_names(receipt.python, receipt.plan.project.uses, job)
    return dataclasses.replace(main, unresolved=unresolved, other_frameworks=tuple(rest), has_code=has_code)


IMPORT_PATIENCE = 600.0  # seconds


def unresolved_names(python: Path, uses: Sequence[Use], job: Job) -> tuple[Unresolved, ...]:
    """Returns the used names that fail in this Python. One name stands for all that fail with the same error."""
    errors: dict[str, str | None] = {}
    while waiting := sorted({use.name for use in uses} - errors.keys()):
        with environment_for(python) as environment:
            environment.setdefault("MPLBACKEND", "Agg")  # no window is wanted
            command = processes.payload_command(python, "check_names")
            outcome = processes.run(
                command, job, timeout=IMPORT_PATIENCE, environment=environment, folder=python.parent, request=waiting
            )
        # A name in which the child died stands for its whole package, and the rest are tried again.
        done = {record["name"]: record.get("error") for record in outcome.records if "name" in record}
        fatal = next((name.partition(".")[0] for name in waiting if name not in done), None)
        errors |= {name: outcome.tail(2) for name in waiting if name.partition(".")[0] == fatal} | done
    first_with: dict[tuple[str, str], Unresolved] = {}
    for use in sorted(uses, key=lambda use: (not use.is_import, use.name)):
        if error := errors[use.name]:
            first_with.setdefault((use.top, error), Unresolved(use, error))
    return tuple(first_with.values())
