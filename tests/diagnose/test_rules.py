from typing import get_args

import pytest

from assistant.core.base import LANGUAGES
from assistant.diagnose.diagnosis import findings_for
from assistant.diagnose.engine import Failure
from assistant.diagnose.training_result import STAGES
from assistant.knowledge.resources import rules
from assistant.knowledge.rules import Cause
from assistant.knowledge.translation import Translator
from assistant.report.public_json import findings_json
from tests.support.machines import machine


def examples(kind):
    return [pytest.param(r, e, id=f"{r.id}-{n}") for r in rules() for n, e in enumerate(getattr(r, kind))]


def run(example):
    return findings_for(machine(**example))


def fired(findings):
    return [finding.rule for finding in findings]


@pytest.mark.parametrize(("rule", "example"), examples("matches"))
def test_a_rule_fires_on_its_examples_and_speaks_both_languages(rule, example):
    findings = run(example)
    assert rule.id in fired(findings)
    for language in LANGUAGES:
        assert all(f["title"] and f["evidence"] and f["fixes"] for f in findings_json(findings, Translator(language)))


@pytest.mark.parametrize(("rule", "example"), examples("ignores"))
def test_a_rule_stays_quiet_on_its_counter_examples(rule, example):
    assert rule.id not in fired(run(example))


def test_every_rule_has_one_trigger_and_examples_of_both_kinds():
    ids = [rule.id for rule in rules()]
    assert len(set(ids)) == len(ids)
    for rule in rules():
        assert sum(map(bool, (rule.check, rule.stage))) == 1, rule.id
        assert rule.stage or (rule.matches and rule.ignores), rule.id
        assert set(rule.silences) <= set(ids), rule.id


def test_every_cause_but_the_users_own_code_and_files_can_be_found_in_a_snapshot():
    assert {rule.cause for rule in rules() if rule.check} == set(get_args(Cause)) - {
        "user-code",
        "missing-file",
        "damaged-file",
        "code-portability",
    }


@pytest.mark.parametrize("stage", STAGES)
def test_an_unknown_failure_still_gets_its_stage_and_a_next_step(stage):
    (finding,) = findings_for(machine(), Failure(stage, "something new", ""))
    assert (finding.rule, finding.evidence) == (f"test-stopped-at-{stage}", ("something new",))
    assert all(findings_json([finding], Translator(language))[0]["fixes"] for language in LANGUAGES)


def test_a_healthy_machine_has_no_findings():
    assert findings_for(machine(torch="2.7.1+cu126", packages={"numpy": "2.2.0"})) == ()


def test_a_known_cause_replaces_the_general_finding():
    snapshot = machine("RTX 5090", torch="2.6.0+cu126")
    python = snapshot.pythons[0]
    failure = Failure("operation", "CUDA error: no kernel image is available", "", python, python.installations[0])
    assert fired(findings_for(snapshot, failure)) == ["build-predates-card"]


@pytest.mark.parametrize(
    "error",
    [
        "UserWarning: You are using GPU version Paddle, but your CUDA device is not set properly.",
        "RuntimeError: Unknown backend: 'gpu' requested, but no platforms that are instances of gpu are present.",
    ],
)
def test_a_failed_test_is_not_blamed_on_a_driver_or_a_build_that_was_seen_to_be_there(error):
    snapshot = machine(os="linux", torch="2.7.1+cu126")
    python = snapshot.pythons[0]
    failure = Failure("device", error, "", python, python.installations[0])
    assert fired(findings_for(snapshot, failure)) == ["test-stopped-at-device"]


def test_a_fault_that_cannot_be_the_reason_does_not_hide_where_the_test_stopped():
    snapshot = machine(torch="2.1.2+cu121", packages={"numpy": "2.2.0"})
    failure = Failure("driver", "cuInit failed with CUDA error 1", "")
    assert fired(findings_for(snapshot, failure)) == ["test-stopped-at-driver", "package-does-not-fit"]


def test_our_own_failing_environment_is_not_told_to_install_itself_again():
    snapshot = machine(torch="2.14.1+cu130", python={"kind": "managed"})
    python = snapshot.pythons[0]
    (finding,) = findings_for(snapshot, Failure("training", "odd", "", python, python.installations[0]))
    assert finding.fixes[0].key == "fix.install_again_or_other"
    assert finding.offer.selection.version == "2.13"


def test_a_cpu_environment_that_the_user_asked_us_for_is_no_fault():
    assert findings_for(machine(torch="2.14.1+cpu", python={"kind": "managed"})) == ()


def test_one_framework_does_not_silence_another():
    snapshot = machine("RTX 5090", torch="2.6.0+cu126", tensorflow="2.15.0+cpu")
    python = snapshot.pythons[0]
    failure = Failure("operation", "no kernel image is available", "", python, python.installations[1])
    assert "recent-card-lacks-kernel" in fired(findings_for(snapshot, failure))


def test_errors_come_before_warnings_and_notes():
    findings = findings_for(machine(torch="2.14.1+cpu", memory_used=0.99, empty_default=True))
    assert [finding.severity for finding in findings] == ["error", "warning", "info"]


@pytest.mark.parametrize(
    ("described", "advice"),
    [
        ({"gpu": "GTX 1080", "torch": "2.9.1+cu130"}, "PyTorch 2.9.1 with CUDA 12.6"),
        ({"gpu": "RTX 5090", "torch": "2.6.0+cu126"}, "PyTorch 2.15.0 with CUDA 13.2"),
        ({"tensorflow": "2.15.0+cpu"}, "TensorFlow 2.10.1 with CUDA 11.8"),
        ({"gpu": "GTX 1060", "state": "missing"}, "580 series Windows driver, the last for GTX 1060"),
    ],
)
def test_the_advice_fits_the_machine(described, advice):
    assert advice in Translator("en")(findings_for(machine(**described))[0].fixes[0])


def test_a_failed_training_test_goes_through_the_log_rules_without_blaming_the_users_code():
    snapshot = machine(torch="2.14.1+cu130")
    (finding,) = findings_for(snapshot, Failure("training", "RuntimeError: CUDA out of memory", ""))
    assert (finding.rule, [fix.key for fix in finding.fixes]) == ("gpu-out-of-memory", ["fix.free_gpu"])
    failure = Failure("training", "RuntimeError: CUDA error: device-side assert triggered", "")
    assert fired(findings_for(snapshot, failure)) == ["test-stopped-at-training"]


@pytest.mark.parametrize(("order", "blamed"), [({}, False), ({"CUDA_DEVICE_ORDER": "PCI_BUS_ID"}, True)])
def test_card_0_is_the_fastest_unless_the_bus_order_is_asked_for(order, blamed):
    snapshot = machine(["GT 1030", "RTX 3060"], torch="2.9.1+cu128", variables={"CUDA_VISIBLE_DEVICES": "0"} | order)
    assert ("build-dropped-card" in fired(findings_for(snapshot))) == blamed
