"""What is wrong with a script that was watched: why it failed, or why it missed the card."""

from pathlib import Path

from msgspec.structs import replace

from assistant.apply import receipts
from assistant.apply.new_environment import hides_cards
from assistant.apply.receipts import Receipt
from assistant.core.base import say
from assistant.core.jobs import Step
from assistant.diagnose.diagnosis import findings_for
from assistant.diagnose.finding import CPU_CAUSES, Finding
from assistant.diagnose.logs.cases import open_case
from assistant.knowledge.rules import AddLibraries, Manual, Rebuild
from assistant.repair import log_outcome, scene_findings
from assistant.repair.device_findings import left_on_the_cpu, made_for_the_cpu, why_not_through_directml, why_on_cpu
from assistant.repair.existing_environment import ExistingEnvironment
from assistant.repair.general_findings import evidence_of, general_finding
from assistant.repair.repair_plan import matters_on_cpu
from assistant.repair.scene import Scene
from assistant.run import proving, verifying
from assistant.run.watched import Watched

UNKNOWN = "unknown-error"  # only says that the cause is not known, so the JSON leaves it out


def _for_the_cpu(finding: Finding) -> Finding:
    """Code that insists on a card still needs its explanation, but no build for one."""
    cures = tuple(worded for worded in finding.cures if not isinstance(worded.cure, Rebuild | AddLibraries))
    return replace(finding, cures=cures)


def _hides_cards(environment: ExistingEnvironment) -> bool:
    return hides_cards(Path(environment.python.prefix, environment.contents.site))


def of_failure(watched: Watched, scene: Scene, environment: ExistingEnvironment) -> tuple[Finding, ...]:
    """Never empty."""
    snapshot = environment.target.snapshot
    found = log_outcome.findings_of(open_case(watched.text), snapshot) if watched.text.strip() else ()
    found = tuple(finding for finding in found if finding.cause != "harmless")
    if environment.target.cpu:
        matter = tuple(finding for finding in found if matters_on_cpu(finding, snapshot))
        found = (*matter, *(_for_the_cpu(one) for one in found if one not in matter and one.severity == "error"))
    elif snapshot.gpus and _hides_cards(environment):
        gpu = snapshot.gpus[0].name
        told = (made_for_the_cpu(gpu, one.severity) if one.cause == "gpu-hidden" else one for one in found)
        found = tuple({one.rule: one for one in told}.values())
    found = scene_findings.completed(found, scene, environment)
    if any(finding.severity == "error" for finding in found):
        return found
    evidence = evidence_of(scene) or watched.text.strip().splitlines()[-3:]
    manual = [(Manual("ask_for_help"), say("fix.ask_for_help"))]
    return (
        *found,
        general_finding(UNKNOWN.replace("-", "_"), "user-code", evidence, manual, {"code": watched.exit_code}),
    )


def of_training_on_cpu(watched: Watched, scene: Scene, environment: ExistingEnvironment) -> tuple[Finding, ...]:
    """Empty on a computer without a card. A fault of the set-up comes before anything in the code."""
    snapshot = environment.target.snapshot
    if not snapshot.gpus:
        return ()
    if _hides_cards(environment):  # no cure of the code or of the set-up would bring it to the card
        return (made_for_the_cpu(snapshot.gpus[0].name, "warning"),)
    framework = watched.trained and watched.trained.framework
    about_it = (one for one in findings_for(snapshot) if one.framework in (None, framework))
    faults = tuple(finding for finding in about_it if finding.cause not in CPU_CAUSES and finding.severity == "error")
    gpu = snapshot.gpus[0].name
    if not faults and any(found.uses_directml for found in environment.python.installations):
        return (why_not_through_directml(watched, scene, gpu),)
    if faults:
        return faults
    told_by_code = why_on_cpu(watched, scene, gpu, len(snapshot.gpus))
    receipt = receipts.of_python(Path(environment.python.executable))
    if told_by_code and not (receipt and receipt.test_passed is False):
        return (told_by_code,)
    # Most code falls back on the CPU without a word, so it is blamed only once the card has been seen to work.
    proofs = [] if watched.ended_by == "user" else _gpu_tests(environment, framework or "", receipt)
    failed = next((proof.findings for proof in proofs if not proof.result.passed), ())
    return failed or (told_by_code or left_on_the_cpu(gpu, bool(proofs) and all(one.result.passed for one in proofs)),)


def _gpu_tests(environment: ExistingEnvironment, framework: str, receipt: Receipt | None) -> list[proving.Proof]:
    environment.job.emit(Step(say("run.testing_card")))
    installed = verifying.verify_installed(environment.target.snapshot, "gpu", environment.job)
    own = [one for one in installed if one.framework == framework] or installed
    return [proving.run_test(one, environment.job, receipt) for one in own]
