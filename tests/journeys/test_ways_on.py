"""The blue button, the way home, and what stands above the fold."""

import pytest
from PySide6.QtWidgets import QProgressBar

from assistant.apply import receipts
from assistant.core.base import LANGUAGES, say
from assistant.core.jobs import Step, Unpacked
from assistant.download import downloader
from assistant.system import other_cards
from assistant.ui.pages import install
from assistant.ui.sidebar import steps_left_behind
from tests.support.standin import Venv

both_languages = pytest.mark.parametrize("language", LANGUAGES)


@both_languages
def test_a_fault_makes_its_cure_blue_and_a_cpu_build_is_tested_on_the_cpu(open_wizard, language, driver, home):
    Venv(home / "venv").add_torch("2.7.1+cpu", None)
    user = open_wizard(language)
    user.next("machine")
    user.look("blue-fault")
    assert user.blue.objectName() in ("fix", "twin") and user.is_above_the_fold(user.blue)
    user.click("verify")
    user.arrive("verify")
    user.look("blue-verify")
    assert user.blue.objectName() in ("fix", "twin") and user.is_above_the_fold(user.blue)
    assert user.wizard.next_button.text() == user.state.tr("verify.next_on_cpu")
    user.next("test")
    assert user.state.proof.result.device == "cpu"


@both_languages
def test_a_sound_card_is_said_to_be_so_and_the_review_keeps_its_small_print_one_click_away(
    open_wizard, language, driver, monkeypatch
):
    monkeypatch.setattr(other_cards, "find", lambda: ("Intel UHD Graphics",))
    user = open_wizard(language)
    user.next("machine")
    tr = user.state.tr
    assert tr("machine.sound", gpu="Stand-in RTX 3060", driver="580.88") in user.text
    assert tr("chain.unknown") not in user.text and "Intel" not in user.text
    assert user.blue is user.wizard.next_button
    user.look("sound-card")
    user.next("plan")
    user.click("tensorflow")
    user.click("options")
    user.find("version").setCurrentText("2.10")
    user.next("review")
    user.look("review-calm")
    proof = tr(f"review.proof_{user.state.plan.stack.proof}")
    assert tr("review.will_check_gpu") in user.text and proof not in user.text
    assert user.is_above_the_fold("proof")
    user.click("proof")
    assert proof in user.text

    user.click("step-machine")
    assert user.wizard.page.name == "machine"
    assert [step.objectName() for step in user.wizard.sidebar.steps if step.isEnabled()] == ["step-window"]
    user.click("home")
    assert user.wizard.page.name == "window" and not user.wizard.home_button.isVisible()


@both_languages
def test_another_makers_card_is_named_and_the_cpu_is_the_way_on(open_wizard, language, no_gpu, monkeypatch):
    monkeypatch.setattr(other_cards, "find", lambda: ("AMD Radeon RX 6600",))
    user = open_wizard(language)
    user.next("machine")
    user.look("amd-card")
    assert user.state.tr("machine.has_other_cards", cards="AMD Radeon RX 6600") in user.text
    assert user.blue.text() == user.state.tr("plan.use_cpu")
    user.click(user.blue)
    user.arrive("plan")
    assert user.state.plan.device == "cpu"


def test_unpacking_fills_the_bar_and_going_home_stops_the_install(open_wizard, no_gpu, monkeypatch):
    def unpack_for_ever(review, job, files):
        job.emit(Step(say("progress.packages")))
        job.emit(Unpacked(2**28, 2**30))
        job.sleep(60)

    monkeypatch.setattr(install, "install", unpack_for_ever)
    user = open_wizard("zh-CN")
    for page in ("machine", "plan", "review", "install"):
        user.next(page)
    user.wait(lambda: "已解压 256 MB，共约 1.0 GB" in user.text)
    (bar,) = user.visible(QProgressBar)
    assert 4 * bar.value() == bar.maximum() > 0 and "已用时 0:0" in user.text
    user.look("unpacking")
    job = user.wizard.page.task.job
    user.click("home")
    assert (user.wizard.page.name, job.cancelled) == ("window", True)


def test_a_failed_install_is_what_the_question_is_about(open_wizard, no_gpu, home, monkeypatch):
    monkeypatch.setattr(downloader, "RETRY_WAITS", ())
    user = open_wizard("zh-CN")
    user.state.user_log = "ModuleNotFoundError: No module named 'earlier'"
    for page in ("machine", "plan", "review", "install"):
        user.next(page)
    user.settle()
    assert user.blue.objectName() == "again" and receipts.load_all()[0]
    files = user.export(home / "help.zip", monkeypatch)
    for name in ("question.zh-CN.md", "chat.zh-CN.txt"):
        title, body = files[name].split("\n", 1)
        assert title.removeprefix("### ").startswith("没能装好 PyTorch")
        assert "都没能下载" in body and "earlier" not in body
    user.look("install-failed")
    user.click("other-source")
    user.arrive("review")


@pytest.mark.parametrize(
    ("leaving", "arriving", "finished"),
    [
        ("verify", "test", {"window", "machine", "plan", "review", "verify"}),
        ("review", "machine", {"window"}),
        ("run_page", "project", {"window", "machine"}),
        ("verify", "repair", {"window", "machine", "plan", "review", "verify"}),
        ("verify", "owned", {"window"}),
        ("review", "window", set()),
    ],
)
def test_only_steps_that_still_hold_count_as_finished(leaving, arriving, finished):
    assert steps_left_behind({"window", "machine", "plan", "review"}, leaving, arriving) == finished
