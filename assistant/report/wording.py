"""Facts put into words, once for the terminal, the window and the report."""

from collections.abc import Iterable, Iterator, Sequence

from assistant.apply.receipts import Receipt
from assistant.core.base import format_size, major_minor
from assistant.core.jobs import Transfer, Unpacked
from assistant.diagnose.finding import Finding
from assistant.diagnose.training_result import Rung, TrainingResult
from assistant.download.addresses import Portion
from assistant.knowledge.cards import Gpu
from assistant.knowledge.resources import catalogue
from assistant.knowledge.stacks import MAKERS, Stack
from assistant.knowledge.translation import Translator
from assistant.libraries.faults import Fault
from assistant.libraries.library import Installation, Library
from assistant.machine.snapshot import Python, Snapshot
from assistant.project.description import Unresolved
from assistant.report import guides
from assistant.solve.plan import Decision, Plan

SEPARATOR = " · "


def gpu_details(gpu: Gpu, tr: Translator) -> str:
    parts = [
        gpu.architecture,
        gpu.capability and tr("machine.capability", capability=gpu.capability),
        tr("machine.gpu_memory", size=format_size(gpu.memory_total)) if gpu.memory_total else None,
        None if gpu.has_driver else tr("machine.seen_on_bus", id=gpu.pci_id),
    ]
    return SEPARATOR.join(filter(None, parts))


def machine_facts(snapshot: Snapshot, tr: Translator) -> list[tuple[str, str, str]]:
    """Returns the facts about the machine, each as its kind, its label and its value."""
    system, driver = snapshot.system, snapshot.driver
    cards = [SEPARATOR.join(filter(None, [gpu.name, gpu_details(gpu, tr)])) for gpu in snapshot.gpus]
    absent = tr("machine.no_gpu" if snapshot.has_no_gpu else "machine.unknown")
    if snapshot.has_no_gpu and snapshot.other_cards:
        absent = tr("machine.other_card", card=", ".join(snapshot.other_cards))
    facts = [("gpu", card) for card in cards or [absent]]
    state = tr(f"machine.driver_{driver.state}")
    if not (snapshot.has_no_gpu and driver.state == "missing"):  # it would be taken for the fault
        facts.append(("driver", (driver.state == "ok" and driver.version) or state))
    facts.append(("system", system.release or system.os))
    if system.ram_total and system.ram_available is not None:
        free, total = format_size(system.ram_available), format_size(system.ram_total)
        facts.append(("ram", tr("machine.free_of", free=free, total=total)))
    for disk in system.disks:
        space = tr("machine.free_of", free=format_size(disk.free), total=format_size(disk.total))
        facts.append(("disk", f"{disk.path}  {space}"))
    return [(kind, tr(f"machine.{kind}"), value) for kind, value in facts]


def installation_title(found: Installation, tr: Translator) -> str:
    build = f"CUDA {found.cuda}" if found.cuda else tr("machine.cpu_build") if found.gpu_build is False else ""
    build = "DirectML" if found.uses_directml else build
    title = f"{found.traits.title} {found.version}"
    return f"{title} ({build})" if build else title


def python_title(python: Python, tr: Translator) -> str:
    parts = [python.name, python.version and f"Python {python.version}", tr(f"machine.kind_{python.kind}")]
    return SEPARATOR.join(filter(None, [*parts, tr("machine.default") if python.is_default else None]))


def python_contents(python: Python, tr: Translator) -> str:
    if python.error:
        return tr("machine.unknown")
    return ", ".join(installation_title(found, tr) for found in python.installations) or tr("machine.no_framework")


def plan_title(plan: Plan, tr: Translator) -> str:
    stack = plan.stack
    title = catalogue().framework(stack.framework).title
    return tr(
        f"plan.title_{'directml' if stack.uses_directml else plan.device}", framework=title, version=stack.version
    )


def plan_parts(plan: Plan) -> str:
    stack = plan.stack
    gpu_parts = (
        [f"CUDA {stack.cuda}", *([f"cuDNN {stack.cudnn}"] if stack.cudnn else [])] if plan.device == "gpu" else []
    )
    gpu_parts = ["DirectML"] if stack.uses_directml else gpu_parts
    others = [
        f"{catalogue().framework(other.framework).title} {other.version} ({other.device.upper()})"
        for other in (plan.project.other_frameworks if plan.project else ())
    ]
    return SEPARATOR.join([f"Python {major_minor(stack.python)}", *gpu_parts, *others])


def transfer_status(transfer: Transfer, tr: Translator) -> str:
    parts = [f"{format_size(transfer.done)} / {format_size(transfer.total)}"]
    if transfer.speed is not None:
        megabytes = transfer.speed / 2**20
        parts.append(f"{megabytes:.1f} MB/s" if megabytes >= 1 else f"{format_size(transfer.speed)}/s")
    if transfer.seconds_left is not None:
        minutes, seconds = divmod(round(transfer.seconds_left), 60)
        hours, minutes = divmod(minutes, 60)
        unit = "hours" if hours else "minutes" if minutes else "seconds"
        parts.append(tr(f"progress.{unit}_left", hours=hours, minutes=minutes, seconds=seconds))
    return SEPARATOR.join(parts)


def unpacking_status(unpacked: Unpacked, tr: Translator) -> str:
    return tr("progress.unpacked", done=format_size(unpacked.done), total=format_size(unpacked.total))


def library_status(library: Library, fault: Fault | None, tr: Translator) -> str:
    if fault or library.load is None:
        return tr(f"verify.{fault or 'untried'}")
    version = library.winner and library.winner.version
    return tr("verify.loads_version", version=version) if version else tr("verify.loads")


def library_lines(library: Library, tr: Translator) -> Iterator[str]:
    yield from filter(None, [library.winner and library.winner.path, library.load and library.load.error])
    yield from (tr("verify.other_copy", path=copy.path) for copy in library.copies if copy != library.winner)
    strays = [*(copy.path for copy in library.elsewhere), *library.other_versions[:1]]
    yield from (tr("verify.stray", path=path) for path in strays)


def rung_title(rung: Rung, device: str, tr: Translator, trains: bool = True) -> str:
    if rung.stage == "training" and not trains:
        return tr("test.stage_convolution")
    return tr(f"test.stage_device_{device}" if rung.stage == "device" else f"test.stage_{rung.stage}")


def verdict(result: TrainingResult, tr: Translator) -> str:
    passed = "passed" if catalogue().framework(result.framework).trains else "computed"
    return tr(f"test.{passed if result.passed else 'failed'}_{result.device}")


def verdicts(results: Sequence[TrainingResult], tr: Translator) -> list[str]:
    """Returns each result's verdict, with its framework's name if there are several."""
    if len(results) == 1:
        return [verdict(results[0], tr)]
    titles = (catalogue().framework(result.framework).title for result in results)
    return [
        tr("test.of", framework=title, verdict=verdict(one, tr)) for title, one in zip(titles, results, strict=True)
    ]


def proof_level(stack: Stack, tr: Translator) -> str:
    return tr(f"review.proof_{stack.proof}" + ("_wine" if stack.proved_under_wine else ""))


def last_result(receipt: Receipt, tr: Translator) -> str:
    if not receipt.python.exists():
        return tr("done.gone")
    return tr({True: "done.test_passed", False: "done.test_failed", None: "done.untested"}[receipt.test_passed])


def shortcut_lines(receipt: Receipt, tr: Translator) -> dict[str, str]:
    """Returns a line about each shortcut that was made, keyed by the shortcut's kind."""
    lines = {
        "shortcut": tr(f"done.shortcut_{receipt.plan.stack.os}", name=receipt.name),
        "kernel": tr("done.kernel", name=receipt.name),
        "conda_list": tr("done.conda", folder=receipt.prefix),
    }
    return {name: line for name, line in lines.items() if getattr(receipt.shortcuts, name)}


def portion_line(portion: Portion, tr: Translator) -> str:
    size = format_size(sum(artifact.size for artifact in portion.artifacts))
    key = "add_on.portion" if portion.registry in MAKERS else f"review.portion_{portion.registry}"
    what = tr(key, count=len(portion.artifacts), size=size, names=", ".join(one.name for one in portion.artifacts))
    return what + SEPARATOR + tr("review.from", hosts=", ".join(portion.hosts))


def licence_lines(tr: Translator) -> list[str]:
    return [tr("review.licences"), f"  {tr('link.cuda_licence')}", f"  {tr('link.cudnn_licence')}"]


def snapshot_lines(snapshot: Snapshot, tr: Translator) -> Iterator[str]:
    yield from (tr("machine.fact", label=label, value=value) for _, label, value in machine_facts(snapshot, tr))
    for python in snapshot.pythons:
        yield from ("", python_title(python, tr), f"  {python.executable}", f"  {python_contents(python, tr)}")


def finding_lines(findings: Iterable[Finding], tr: Translator) -> Iterator[str]:
    for finding in findings:
        yield ""
        yield f"[{tr(f'finding.{finding.severity}')}] {tr(finding.title)}"
        if finding.python:
            yield f"  {finding.python}"
        yield f"  {tr(finding.explanation)}"
        yield from (f"  | {line}" for evidence in finding.evidence for line in evidence.splitlines())
        yield from (f"  -> {tr(fix)} {tr.link(fix) or ''}".rstrip() for fix in finding.fixes)
        steps = guides.steps_of(guides.guide_for(finding), tr)
        yield from (f"     {number}. {step.text}" for number, step in enumerate(steps, 1))


def unresolved_lines(rows: Sequence[Unresolved], tr: Translator, has_code: bool = True) -> list[str]:
    """A heading, then each name with the last line of its error."""
    names = [f"{row.use.place}  {row.use.name}: {row.error.splitlines()[-1]}" for row in rows]
    if not has_code:
        return [tr("twin.import_fails" if rows else "twin.imports"), *names]
    return [tr("project.unresolved" if rows else "project.resolved"), *names]


def decision_lines(decision: Decision, tr: Translator) -> Iterator[str]:
    if decision.plan:
        yield from (plan_title(decision.plan, tr), plan_parts(decision.plan))
    else:
        yield tr("plan.none")
    yield from reason_lines(decision, tr)


def reason_lines(decision: Decision, tr: Translator) -> Iterator[str]:
    """The reasons, and after them each way on under a heading of its own."""
    of_ways = [message for way in decision.ways for message in way.said]
    yield from (f"- {tr(reason)}" for reason in decision.reasons if reason not in of_ways)
    for way in decision.ways:
        yield from ("", tr(f"plan.way_{way.kind}"), *(f"  {tr(message)}" for message in way.said))
        steps = guides.steps_of(way.guide, tr)
        for number, step in enumerate(steps, 1):
            words, *commands = step.text.splitlines()
            yield from (f"  {number}. {words}", *(f"       {command}" for command in commands))
