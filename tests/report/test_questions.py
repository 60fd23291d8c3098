"""A question is about what the user was doing."""

from pathlib import Path

import pytest

from assistant.core.base import Problem, say
from assistant.knowledge.translation import Translator
from assistant.report import activities, questions
from assistant.report.contents import USER_LOG, Report
from assistant.run.watched import Script
from assistant.workflow import export
from assistant.workflow.open_reports import open_report
from tests.support.machines import machine

NO_CARD = machine("none", state="missing")
UNRELATED = "No NVIDIA graphics card was found"


def entries(report):
    return export.prepare(report, Translator("en")).entries


@pytest.mark.parametrize(
    ("log", "title"),
    [
        (None, UNRELATED),
        ("ModuleNotFoundError: No module named 'cv2'", "cv2"),
        ("PeculiarError: the moon is wrong\nbye", "What causes this error? PeculiarError: the moon is wrong"),
    ],
)
def test_the_computers_fault_is_the_title_only_where_there_is_no_error(log, title):
    files = entries(Report(NO_CARD, logs={USER_LOG: log} if log else {}))
    for name in ("question.en.md", "chat.en.txt"):
        first = files[name].partition("\n")[0]
        assert title in first and (UNRELATED in first) == (log is None)
    assert UNRELATED in files["question.en.md"]


def test_what_the_user_was_doing_is_redacted_and_reaches_whoever_opens_the_report(tmp_path):
    folder = Path(r"C:\Users\wangxiaoming\2021012345_王小明\code")
    problem = Problem(say("problem.cannot_read", file=folder / "a.py"), "api_key=Zq81kLmw03Xy77pQ")
    diagnostics = export.prepare(
        export.gather_for(activities.planning(folder, None, problem), NO_CARD), Translator("en")
    )
    for name, text in diagnostics.entries.items():
        assert not any(word in text for word in ("wangxiaoming", "王小明", "2021012345", "Zq81kLmw")), name
    for name in ("summary.txt", "report.html", "question.en.md", "chat.en.txt"):
        assert "I cannot work out an environment for my code" in diagnostics.entries[name]
    export.save(tmp_path / "r.zip", diagnostics)
    title, where, *_ = open_report(tmp_path / "r.zip").report.account.lines("zh-CN")
    assert title == "我的代码配不出合适的环境" and where.endswith(r"\code”")


@pytest.mark.parametrize("folder", [r"D:\thesis of kowalski", "/data/my old work/notes for kowalski"])
def test_a_space_does_not_end_the_folder_of_the_code(folder):
    files = entries(export.gather_for(activities.about_to_run(Path(folder), None), NO_CARD))
    assert [name for name, text in files.items() if "kowalski" in text] == []


@pytest.mark.parametrize("words", [["--db-password=my9 w0rd!"], ["--password", "it's9 w0rd!"]])
def test_a_secret_in_the_command_is_hidden_to_the_end_of_its_argument(words):
    script = Script(Path("python"), Path("code"), ("train.py", *words, "--epochs", "3"))
    text = "".join(entries(export.gather_for(activities.about_to_run(Path("code"), script), NO_CARD)).values())
    assert "w0rd" not in text and "--epochs 3" in text


@pytest.mark.parametrize("word", ["runs/wangxiaoming", "--name=王小明", "王小明的数据", "wangxiaoming.yaml"])
def test_a_name_in_the_commands_arguments_is_hidden(word):
    script = Script(Path("python"), Path("code"), ("train.py", word, "--backbone", "resnet50", "--seed", "12345"))
    text = "".join(entries(export.gather_for(activities.about_to_run(Path("code"), script), NO_CARD)).values())
    assert "xiaoming" not in text and "王小明" not in text and "--backbone resnet50 --seed 12345" in text


def test_the_error_alone_hides_a_secret_that_an_earlier_coloured_line_shows():
    log = "\x1b[32mpassword\x1b[0m=Hunter2Secret99\n" + "working\n" * 30 + "login failed for Hunter2Secret99"
    text = export.without_examination(None, "ValueError", log).message("en")
    assert "login failed" in text and "Hunter2Secret99" not in text


def test_a_chat_gets_a_short_text_without_markdown_that_ends_with_the_error():
    log = "\n".join([*(f"line {number} " + "word " * 90 for number in range(60)), "KeyError: 'my_key'"])
    text = entries(Report(machine(torch="2.7.1+cu126"), logs={USER_LOG: log}))["chat.zh-CN.txt"]
    assert len(text) <= questions.LONGEST_CHAT and "\nKeyError: 'my_key'\n" in text and "RTX 3060" in text
    assert not any(sign in text for sign in ("```", "**", "###", "\\_"))
