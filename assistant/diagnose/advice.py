"""Words a rule's cures so that they fit the computer."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from msgspec.structs import replace

from assistant.core.base import Message, major_minor, numbers, say
from assistant.diagnose.context import Context, Hit
from assistant.diagnose.finding import Offer, WordedCure
from assistant.knowledge import resources
from assistant.knowledge.resources import catalogue
from assistant.knowledge.rules import AddLibraries, Cure, Edit, LogRule, Manual, Rebuild, Require, Rule, SetVariable
from assistant.libraries.library import Installation
from assistant.machine.snapshot import Snapshot
from assistant.solve.plan import Plan
from assistant.solve.selection import Selection
from assistant.solve.stack_choice import choose_stack

_Step = tuple[Message | None, Selection | None]


_NEED_AN_ADMINISTRATOR = ("driver-missing", "vc-runtime")
_GUIDES = ("driver", "vc_runtime", "page_file", "long_paths", "enable_card", "app_control")


def cures_for(rule: Rule, hit: Hit, context: Context, has_own_libraries: bool) -> list[Cure]:
    """Returns the rule's cures that apply here. `has_own_libraries` means that we installed the libraries at fault."""
    written = rule.cures if hit.cures is None else [fitted.cure for fitted in hit.cures]
    cures = [Manual(cure) if isinstance(cure, str) else cure for cure in written]
    if context.test_failed and hit.cures is not None:
        cures = _for_our_own_code(cures)
    if (hit.cause or rule.cause) in _NEED_AN_ADMINISTRATOR and hit.cures is None:
        cures = [Manual(cure.advice) for cure in cures]
    if has_own_libraries and any(cure.advice == "install" for cure in cures):  # fetching more by hand is no cure
        automatic = (cure for cure in cures if isinstance(cure, AddLibraries | Rebuild))
        return [
            *(AddLibraries() if isinstance(c, AddLibraries) else replace(c, advice="rebuild") for c in automatic),
            Manual("install"),
        ]
    if isinstance(rule, LogRule) and rule.step:
        buttons = takewhile(lambda cure: not isinstance(cure, Manual) or cure.advice in _OFFERS, cures)
        cures.insert(len(list(buttons)), Manual("step"))
    return cures


def _for_our_own_code(cures: Sequence[Cure]) -> list[Cure]:
    """Nobody edits our code, and the checks of the machine decide on its framework and libraries."""
    kept = (cure for cure in cures if not (isinstance(cure, Edit | AddLibraries) or cure.advice.startswith("code_")))
    return [Manual(cure.advice) if isinstance(cure, Rebuild) else cure for cure in kept]


def advise(
    rule: Rule, cures: Sequence[Cure], context: Context, hit: Hit, args: dict[str, object]
) -> tuple[list[WordedCure], Offer | None]:
    """Words each cure for this computer. Also gives the new environment that one of them offers."""
    worded, offer, system = [], None, context.snapshot.system
    for cure in cures:
        name, _, os = cure.advice.partition("@")
        if os and context.os_is_known and os != system.os:
            continue
        if isinstance(cure, Require):
            cure = replace(cure, requirement=cure.requirement.format(**args))
        if name in _OFFERS:
            text, selection = _OFFERS[name](context, hit)
            offer = offer or (Offer(text, selection) if text and selection else None)
            text = text or (say("fix.rebuild") if isinstance(cure, Rebuild) else None)
        elif name in _TAILORED:
            text = _TAILORED[name](context, hit)
        else:
            text = say(f"log.{rule.id}.step" if name == "step" else f"fix.{name}", **args | _arguments(cure, hit))
        guide = name.removesuffix("_wsl") if name == "driver_wsl" or name in _GUIDES else None
        is_for_windows = name != "driver" or system.wsl or (context.os_is_known and system.os == "windows")
        worded += [WordedCure(cure, text, guide if is_for_windows else None)] if text else []
    return worded or [WordedCure(Manual("ask_for_help"), say("fix.ask_for_help"))], offer


def _arguments(cure: Cure, hit: Hit) -> dict[str, object]:
    if isinstance(cure, Require):
        return {"requirement": cure.requirement, "required": re.split("[<>=!~]", cure.requirement)[0]}
    if isinstance(cure, SetVariable) and cure.value is not None:
        return {"setting": say("fix.setting", name=cure.name, value=cure.value)}
    return {"change": dict(hit.cures or ()).get(cure) or ""}


def _install(context: Context, hit: Hit) -> _Step:
    """Names a set-up that fits this machine, keeping the user's version if it can."""
    found, snapshot = hit.installation, context.snapshot
    if found is None:  # beside a log, no button leads to a set-up without a framework
        return (None if hit.lines else say("fix.install_any")), None
    if not catalogue().find_framework(found.framework):
        return None, None
    framework = found.traits
    same = [major_minor(found.version)] if numbers(found.version) else []
    selections = [Selection(framework.name, version, or_older=hit.or_older) for version in same]
    selections += [] if hit.only_version else [Selection(framework.name)]
    if not snapshot.gpus and not snapshot.has_no_gpu:
        return _install_for_any_card(context, found, selections)
    plans = [(plan, selection) for selection in selections if (plan := choose_stack(snapshot, selection).plan)]
    if not plans:
        return (None, None) if hit.only_version else _nothing_fits(context, hit)
    plan, selection = min(plans, key=lambda pair: pair[0].needs_driver is not None)
    had = [(hit.python, found)] if hit.python else list(context.installations()) if hit.lines else []
    offered = (framework.name, numbers(plan.stack.version), plan.stack.built_for)
    if any(
        python.kind == "managed" and (one.framework, numbers(one.version), one.cuda) == offered for python, one in had
    ):
        return _install_neighbour(snapshot, plan)
    if plan.device == "cpu":
        return say("fix.install_cpu", framework=framework.title, version=plan.stack.version), selection
    key = "fix.install_gpu" if same in ([], [major_minor(plan.stack.version)]) else "fix.install_other_version"
    return say(key, framework=framework.title, version=plan.stack.version, cuda=plan.stack.cuda), selection


def _install_neighbour(snapshot: Snapshot, had: Plan) -> _Step:
    """For one of our own environments, which is already what we would offer: the nearest earlier version, or later."""
    framework = catalogue().framework(had.stack.framework)
    versions = {major_minor(stack.version) for stack in resources.stacks(framework.name, had.stack.os)}
    ordered = sorted(versions, key=numbers)
    position = ordered.index(major_minor(had.stack.version))
    for selection in (
        Selection(framework.name, one) for one in (*reversed(ordered[:position]), *ordered[position + 1 :])
    ):
        if (plan := choose_stack(snapshot, selection).plan) and plan.device == had.device and not plan.needs_driver:
            return say("fix.install_again_or_other", framework=framework.title, version=plan.stack.version), selection
    return say("fix.install_again"), Selection(framework.name, major_minor(had.stack.version))


def _install_for_any_card(context: Context, found: Installation, selections: Sequence[Selection]) -> _Step:
    title = found.traits.title
    stacks = resources.stacks(found.framework, context.snapshot.system.os)
    on_gpu = {major_minor(stack.version) for stack in stacks if stack.device == "gpu"}
    for selection in selections:
        if selection.version in on_gpu:
            key = "fix.install_fitting_or_older" if selection.or_older else "fix.install_fitting"
            return say(key, build=f"{title} {selection.version}"), selection
        if selection.version is None:
            return say(
                "fix.install_fitting_other" if len(selections) > 1 else "fix.install_fitting", build=title
            ), selection
    return None, None


def _nothing_fits(context: Context, hit: Hit) -> _Step:
    assert hit.installation
    framework = hit.installation.traits
    return say("fix.nothing_fits", framework=framework.title), _use_cpu(context, hit)[1]


def _use_cpu(context: Context, hit: Hit) -> _Step:
    name = hit.installation.framework if hit.installation else None
    if name and not (catalogue().find_framework(name) and catalogue().framework(name).has_cpu_mode):
        return None, None
    found = hit.installation
    version = major_minor(found.version) if found and found.uses_directml else None  # it was chosen for old code
    return say("fix.use_cpu"), Selection(name, version, cpu=True) if name else None


def _driver(context: Context, hit: Hit) -> Message:
    system = context.snapshot.system
    gpu = hit.gpu or next(iter(context.snapshot.gpus), None)
    if system.wsl:
        return say("fix.driver_wsl")
    architecture = catalogue().architecture((gpu and gpu.capability) or "")
    name = gpu.name if gpu and gpu.name else say("explain.your_card")
    if not context.os_is_known:
        return say("fix.driver_any", gpu=name)
    if architecture and architecture.last_branch:
        return say(f"fix.driver_legacy_{system.os}", gpu=name, branch=architecture.last_branch)
    return say(f"fix.driver_{system.os}", gpu=name)


def _unset(context: Context, hit: Hit) -> Message:
    return say(f"fix.unset_{context.snapshot.system.os}", variable=hit.args.get("variable", "CUDA_VISIBLE_DEVICES"))


_OFFERS: dict[str, Callable[[Context, Hit], _Step]] = {"install": _install, "use_cpu": _use_cpu}
_TAILORED: dict[str, Callable[[Context, Hit], Message]] = {"driver": _driver, "unset": _unset}
