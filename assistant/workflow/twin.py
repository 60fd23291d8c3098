"""Plans an environment's twin: its Python and its packages, on a build of its framework that fits the card.

The original is only read. Its packages become the pins of a project without code, for the one solver.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from msgspec.structs import replace
from packaging.version import Version

from assistant.apply.in_place.inventory import Held, Inventory, take_inventory
from assistant.core.base import BadInput, Message, Problem, major_minor, numbers, say
from assistant.core.jobs import Job, Step
from assistant.core.needs import Place
from assistant.core.packaging_rules import is_cuda_package, is_version
from assistant.index.name_lookup import contents_of
from assistant.index.package_index import PackageIndex, Release
from assistant.knowledge import resources
from assistant.knowledge.add_ons import add_on_named
from assistant.knowledge.frameworks import Framework
from assistant.knowledge.rules import AddLibraries, Rebuild, Require
from assistant.machine.examination import examine_python
from assistant.machine.snapshot import Python, Snapshot
from assistant.project.asked_packages import is_framework, name_of
from assistant.project.description import Consent, Pin, Project, PythonSign, Use
from assistant.repair.repair_plan import RepairPlan
from assistant.solve import reasons
from assistant.solve.plan import Plan
from assistant.solve.project_plan import ProjectOptions, ProjectPlan
from assistant.solve.question import Needs
from assistant.solve.resolver import Preferences
from assistant.solve.selection import Selection
from assistant.workflow import added_packages
from assistant.workflow.plan import plan_needs, target_for


@dataclass(frozen=True)
class TwinRequest:
    python: Path
    added: Sequence[str] = ()
    why: Message | None = None  # the original cannot be repaired
    cpu: bool = False
    selection: Selection | None = None  # where an error calls for another version of the framework


class Kept(NamedTuple):
    name: str
    version: str


class Moved(NamedTuple):
    name: str
    before: str
    after: str


class LeftOut(NamedTuple):
    name: str
    version: str | None
    why: Message


@dataclass(frozen=True)
class Twin:
    original: Python
    planned: ProjectPlan
    kept: Sequence[Kept] = ()
    moved: Sequence[Moved] = ()
    left_out: Sequence[LeftOut] = ()


def instead_of(repair: RepairPlan) -> TwinRequest | None:
    """The twin that has what a refused repair was to install."""
    python, refusal = repair.python, repair.refusal
    if not (repair.obstacle and python and python.installations) or repair.project:
        return None
    findings = [
        one for one in repair.to_cure if any(isinstance(c.cure, Require | Rebuild | AddLibraries) for c in one.cures)
    ]
    added, selection = list[str](), None
    # The faults that a check finds do not arise in a new environment.
    for finding in (one for one in findings if one.is_from_log):
        for cure in finding.cures_of(Require)[:1]:
            if not is_framework(cure.requirement):
                added += [cure.requirement] if cure.adds or name_of(cure.requirement) in python.packages else []
            elif finding.offer and not finding.offer.selection.cuda:
                selection = finding.offer.selection
            else:
                return None
    why = say("twin.why_conda", package=refusal.package) if refusal and refusal.package else say("twin.why_not_ours")
    return TwinRequest(Path(python.executable), added, why, repair.cpu, selection) if findings else None


def examine_original(executable: Path, job: Job) -> Python:
    job.emit(Step(say("twin.reading")))
    python = examine_python(executable, job)
    if python.version is None:
        raise Problem(say("problem.python_does_not_start", path=executable), python.error or "")
    return python


def _main_framework(original: Python, options: ProjectOptions) -> Framework:
    if options.selection:
        return resources.catalogue().framework(options.selection.framework)
    if not original.installations:
        raise BadInput(say("twin.no_framework", name=original.name))
    return max((found.traits for found in original.installations), key=lambda row: row.trains and row.has_cpu_mode)


def _public(version: str) -> str:
    return Version(version).public if is_version(version) else ".".join(map(str, numbers(version)))


def _is_same(before: str, after: str) -> bool:
    """conda's OpenCV 4.6.0 is PyPI's 4.6.0.66, and its PyTorch 1.12.1.post200 is 1.12.1."""
    old, new = numbers(before), numbers(after)
    return old == new or (*new, 0, 0)[: max(3, before.count(".") + 1)] == (*old, 0, 0)[: max(3, len(old))]


def _has_same_code(held: Held, release: Release, index: PackageIndex) -> bool:
    """A private index's package has no mark of its origin, and anybody may publish its name and version."""
    if not held.samples:  # conda's, or an old install with no list of its files
        return True
    contents = contents_of(index, release)
    # By their names alone, as a source archive may keep them in other folders.
    pairs = (
        (path, text) for own, text in held.samples.items() for path in contents.paths if basename(path) == basename(own)
    )
    return any(contents.read(path).split() == text.split() for path, text in pairs)


def _requirement(held: Held, index: PackageIndex) -> str | None:
    """None where the index's package of that name may be another one: a stranger's, beside a private one or conda's."""
    version, published = _public(held.version), {str(one.version): one for one in index.releases(held.name)}
    same = next((one for one in sorted(published, key=lambda one: one != version) if _is_same(version, one)), None)
    if same and not _has_same_code(held, published[same], index):
        return None
    if same or add_on_named(held.name) or (published and resources.packages().is_known(held.name)):
        return f"{held.name}=={same or version}" if version else held.name
    return None


def _carried(inventory: Inventory, original: Python) -> list[Held]:
    """Without the frameworks and their CUDA, and with one of those that hold the same module."""
    frameworks = {name for found in original.installations for name in found.traits.distributions}
    usual = resources.packages().stands_for
    own = (one for one in inventory.packages if one.name not in frameworks and not is_cuda_package(one.name))
    # The fuller OpenCV sorts first.
    by_module = {usual.get(one.name, one.name): one for one in sorted(own, key=lambda one: one.name, reverse=True)}
    return sorted(by_module.values(), key=lambda one: one.name)


def _needs(original: Python, carried: Sequence[Held], main: Framework, index: PackageIndex) -> Needs:
    place = Place(original.name, 0)
    usual = [one for one in carried if not (one.repository or one.folder)]
    asked = index.each(lambda one: _requirement(one, index), usual)
    only_condas = {
        one.conda_name: _public(one.version)
        for one, requirement in zip(usual, asked, strict=True)
        if not requirement and one.conda_name and one.is_leaf and name_of(one.conda_name) == one.conda_name
    }
    lines = [*filter(None, asked), *(f"{name}=={version}" for name, version in only_condas.items() if version)]
    for found in original.installations:
        lines.append(f"{found.distribution}=={Version(_public(found.version) or '0').base_version}")
    # As an import, a companion comes along even where its pin gives way with the framework's.
    modules = [main.module, *(name for name in main.tied[1:] if name in original.packages)]
    project = Project(
        "",
        0,
        tuple(Use(module, place) for module in modules),
        {main.module: 1},
        tuple(Pin(line, place) for line in lines),
        pythons=(PythonSign(f"=={major_minor(original.version or '')}.*", place, is_stated=True),),
        consents=tuple(Consent("url", one.repository, place) for one in carried if one.repository),
        own_packages=tuple(row for one in carried for row in one.homes.items()),
    )
    # These too, should PyPI have only their source. An add-on has its own way there.
    alike = (one.name for one in usual if one.conda_name == one.name and not add_on_named(one.name))
    from_conda = {*only_condas, *alike} - {name for row in resources.catalogue().frameworks for name in row.tied}
    unpublished = Preferences(releases=dict.fromkeys(only_condas, ()))
    return Needs(project=project, from_conda=from_conda, preferences=unpublished)


def _why_not(held: Held, planned: ProjectPlan) -> Message:
    if held.folder:
        return say("twin.from_folder", folder=held.folder)
    if any(one.name in (held.name, held.repository) for one in planned.consents):
        return say("twin.needs_consent")
    return say("twin.not_on_offer" if held.conda_name else "twin.not_on_index")


def _outcomes(carried: Sequence[Held], plan: Plan, planned: ProjectPlan) -> Iterator[Kept | Moved | LeftOut]:
    versions, usual = added_packages.versions_in(plan), resources.packages().stands_for
    allowed = {one.name for one in (plan.project.allowed if plan.project else ())}
    for held in carried:
        names = (held.name, usual.get(held.name), held.conda_name)
        after = None if held.repository or held.folder else next((versions[n] for n in names if n in versions), None)
        if held.homes or held.repository in allowed or (after and _is_same(_public(held.version), after)):
            yield Kept(held.name, held.version)
        elif after:
            yield Moved(held.name, held.version, after)
        else:
            yield LeftOut(held.name, held.version, _why_not(held, planned))


def _compared(original: Python, inventory: Inventory, plan: Plan, planned: ProjectPlan) -> Twin:
    frameworks = [Held(found.traits.package, found.version.partition("+")[0]) for found in original.installations]
    outcomes = list(_outcomes([*frameworks, *_carried(inventory, original)], plan, planned))
    moved = [one for one in outcomes if isinstance(one, Moved)]
    if major_minor(original.version or "") != major_minor(plan.stack.python):
        moved.insert(0, Moved("Python", original.version or "", plan.stack.python))
    left_out = [one for one in outcomes if isinstance(one, LeftOut)]
    left_out += (LeftOut(name, None, say("twin.is_a_program")) for name in inventory.programs)
    return Twin(original, planned, [one for one in outcomes if isinstance(one, Kept)], moved, left_out)


def plan_twin(original: Python, added: Sequence[str], snapshot: Snapshot, options: ProjectOptions, job: Job) -> Twin:
    job.emit(Step(say("twin.looking_up", name=original.name)))
    main, inventory = _main_framework(original, options), take_inventory(original)
    carried, target = _carried(inventory, original), target_for(snapshot, options, job)
    needs = added_packages.with_asked(_needs(original, carried, main, target.index), added, target)
    planned = added_packages.holding_asked(plan_needs(needs, target, options), added)
    plan, said = planned.decision.plan, list(planned.decision.reasons)
    if not (plan and plan.project):
        return Twin(original, planned)
    # What only other packages need is tried through them.
    known = resources.packages()
    tried = (one.name for one in carried if one.is_leaf or one.name in known.shown)
    uses = added_packages.imports_of(tried, planned, Place(original.name, 0))
    part = replace(plan.project, uses=tuple(dict.fromkeys((*plan.project.uses, *uses))))
    if linked := [f"{one.name} ({one.folder})" for one in carried if one.homes]:
        said.append(say("twin.linked", packages=reasons.listed(linked)))
    plan = replace(plan, project=part, like=original.prefix)
    decision = replace(planned.decision, plan=plan, reasons=tuple(said))
    return _compared(original, inventory, plan, dataclasses.replace(planned, decision=decision))


def moved_lines(twin: Twin) -> list[str]:
    return [f"{one.name} {one.before} → {one.after}" for one in twin.moved]


def left_out_lines(twin: Twin) -> list[Message]:
    return [
        say("twin.left_out_line", package=f"{name} {own or ''}".strip(), why=why) for name, own, why in twin.left_out
    ]


def summary(twin: Twin) -> Iterator[Message]:
    """For a terminal. Nothing that moved or is missing is cut from it."""
    if twin.planned.decision.plan:
        yield say("twin.summary", name=twin.original.name, kept=say("twin.kept", count=len(twin.kept)))
        yield from (say("twin.moved_line", change=line) for line in moved_lines(twin))
        yield from (say("twin.cannot_come", line=line) for line in left_out_lines(twin))
