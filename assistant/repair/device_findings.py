"""Why a script trains on the CPU beside a card, and where its code or its command says so."""

import re
from collections.abc import Iterator

from assistant.core.base import say
from assistant.diagnose.finding import Finding
from assistant.knowledge.rules import Cause, Edit, Manual, Severity
from assistant.project.rewriting import rewritten
from assistant.project.switches import constants
from assistant.repair.general_findings import general_finding
from assistant.repair.path_cures import started
from assistant.repair.scene import Scene
from assistant.run.watched import Watched

_SWITCH = re.compile(r"--(?:no[-_]?(?:cuda|gpu)|(?:use[-_]|only[-_])?cpu(?:[-_]only)?|disable[-_](?:cuda|gpu))")
_OPTION = re.compile(r"--?(?:devices?|g|gpus?(?:[-_]?ids?)?|(?:use[-_]?)?(?:cuda|gpu))")
_TO_THE_CARD = {"cpu": "cuda", "-1": "0", "False": "True", "false": "true"}
_OPT_IN = re.compile(r"""add_argument\(\s*["'](--(?:use[-_]?)?(?:cuda|gpu))["'][^)]*store_true""")
_HIDDEN = Edit(
    'os.environ["CUDA_VISIBLE_DEVICES"] = "1"',
    'os.environ["CUDA_VISIBLE_DEVICES"] = "0"',
    find=r"""(environ\[["']CUDA_VISIBLE_DEVICES["']\]\s*=\s*)(["'])(?!0["',])[^"'\n]*\2""",
    put=r"\g<1>\g<2>0\g<2>",
    everywhere=True,
)
# Only at the top of a file or a function: deeper down it is mostly the branch for a computer without a card.
_CPU_IN_CODE = Edit(
    'device = "cpu"',
    'device = "cuda"',
    find=r"""((?:(?<!else:\n)^(?: {4}|\t)?(?:\w+\.)?(?:device|DEVICE) ?= ?(?:torch\.device\()?"""
    r"""|add_argument\(\s*["']--device["'][^)\n]*default ?= ?)["'])cpu(?=["'])""",
    put=r"\1cuda",
    everywhere=True,
)
_USES_CARD = re.compile(r"(?im)^[ \t]*((?:use|with|enable)_?(?:cuda|gpu)) *= *False\b")


def _switches_turned_on(scene: Scene) -> Iterator[Edit]:
    """Only constants. One that is set twice, or under a condition, is the way out for a computer without a card."""
    setting = [(name, source) for source in scene.sources.values() for name in _USES_CARD.findall(source)]
    doubtful = {name for name, source in setting if name not in constants(source.encode(errors="replace"))}
    for name in dict.fromkeys(name for name, _ in setting if name not in doubtful):
        find = rf"^([ \t]*{name} *= *)False\b"
        yield Edit(f"{name} = False", f"{name} = True", find=find, put=r"\1True", everywhere=True)


def _first_change(edit: Edit, scene: Scene) -> tuple[str, str, str] | None:
    """The place, and the line before and after."""
    for file, source in scene.sources.items():
        pairs = zip(source.split("\n"), rewritten(source, edit).split("\n"), strict=False)
        for number, (before, after) in enumerate(pairs, 1):
            if before != after:
                return f"{file}:{number}", before.strip(), after.strip()
    return None


def _words_for_the_card(scene: Scene) -> Iterator[tuple[str, list[str]]]:
    """What in the command keeps it off the card, and the command without that."""
    words = list(scene.words)
    for index, word in enumerate(words):
        option, equals, value = word.partition("=")
        if _SWITCH.fullmatch(word):
            yield word, [*words[:index], *words[index + 1 :]]
        elif equals and _OPTION.fullmatch(option) and value in _TO_THE_CARD:
            yield word, [*words[:index], f"{option}={_TO_THE_CARD[value]}", *words[index + 1 :]]
        elif index and _OPTION.fullmatch(words[index - 1]) and word in _TO_THE_CARD:
            yield f"{words[index - 1]} {word}", [*words[:index], _TO_THE_CARD[word], *words[index + 1 :]]


def _by_command(scene: Scene, gpu: str) -> Finding | None:
    for said, words in _words_for_the_card(scene):
        cures = [started(scene.start, words)]
        return general_finding("cpu_by_command", "user-code", [said], cures, {"gpu": gpu, "words": said}, "warning")
    return None


def why_not_through_directml(watched: Watched, scene: Scene, gpu: str) -> Finding:
    """No check can tell whether DirectML takes the card, so the code is not blamed before the GPU test has passed."""
    adapter = watched.trained and watched.trained.gpu
    manual = [(Manual("test_directml"), say("cure.test_directml"))]
    args: dict[str, object] = {"gpu": gpu, "place": adapter or say("run.the_cpu")}
    unused = general_finding("directml_unused", "platform-unsupported", [adapter or "CPU"], manual, args, "warning")
    return unused if adapter else _by_command(scene, gpu) or unused


def made_for_the_cpu(gpu: str, severity: Severity) -> Finding:
    manual = [(Manual("cpu_environment"), say("cure.cpu_environment"))]
    return general_finding("cpu_environment", "gpu-hidden", [], manual, {"gpu": gpu}, severity)


def why_on_cpu(watched: Watched, scene: Scene, gpu: str, cards: int) -> Finding | None:
    """Where the command or the code says so."""
    if by_command := _by_command(scene, gpu):
        return by_command
    first = (watched.visible_devices or "").partition(",")[0].strip()
    is_hidden = watched.visible_devices is not None and not (first.isdecimal() and int(first) < cards)
    in_code = [("cpu_by_code", edit) for edit in (_CPU_IN_CODE, *_switches_turned_on(scene))]
    for name, edit in (*([("cpu_by_variable", _HIDDEN)] if is_hidden else []), *in_code):
        if change := _first_change(edit, scene):
            place, before, after = change
            cure = Edit(before, after, find=edit.find, put=edit.put, everywhere=True)
            text = say("cure.change_line", place=place, before=before, after=after)
            args: dict[str, object] = {"gpu": gpu, "place": place, "line": before}
            cause: Cause = "gpu-hidden" if edit is _HIDDEN else "user-code"
            return general_finding(name, cause, [f"{place}  {before}"], [(cure, text)], args, "warning")
    if is_hidden and not first.startswith("GPU-"):
        said, search = f"CUDA_VISIBLE_DEVICES={watched.visible_devices}", say("fix.code_visible_devices")
        manual = [(Manual("code_visible_devices"), search)]
        return general_finding("cpu_by_setting", "gpu-hidden", [said], manual, {"gpu": gpu, "words": said}, "warning")
    options = (found[1] for source in scene.sources.values() for found in _OPT_IN.finditer(source))
    if option := next((one for one in options if one not in scene.words), None):
        cures = [started(scene.start, [*scene.words, option])]
        return general_finding("cpu_by_default", "user-code", [option], cures, {"gpu": gpu, "words": option}, "warning")
    return None


def left_on_the_cpu(gpu: str, is_card_proved: bool) -> Finding:
    why = say("cure.card_proved" if is_card_proved else "cure.card_not_tested")
    manual = [(Manual("move_to_card"), say("cure.move_to_card"))]
    return general_finding("cpu_unexplained", "user-code", [], manual, {"gpu": gpu, "why": why}, "warning")
