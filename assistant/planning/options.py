"""The stacks that can run on one card, each with the driver that it takes, and which of them is best."""

from collections.abc import Iterable
from dataclasses import dataclass

from assistant.model.base import numbers
from assistant.model.catalogue import Build, Catalogue
from assistant.model.plan import Stack
from assistant.model.snapshot import Gpu, Snapshot
from assistant.planning import compatibility
from assistant.planning.compatibility import Fit


@dataclass(frozen=True)
class Option:
    stack: Stack
    fit: Fit
    driver: str  # the oldest that runs it on this card
    runs_today: bool
    has_own_driver: bool


def _build(catalogue: Catalogue, stack: Stack) -> Build:
    build = catalogue.framework(stack.framework).build(stack.version, stack.os, stack.built_for)
    assert build
    return build


def fit_of(catalogue: Catalogue, stack: Stack, capability: str) -> Fit:
    assert stack.cuda
    build = _build(catalogue, stack)
    return compatibility.card_fit(catalogue, capability, stack.cuda, stack.cudnn, build.kernels, build)


def options_for(catalogue: Catalogue, snapshot: Snapshot, gpu: Gpu, stacks: Iterable[Stack]) -> list[Option]:
    os, capability = compatibility.driver_os(snapshot), gpu.capability
    today = numbers(compatibility.working_driver(catalogue, snapshot, gpu) or "")
    options = []
    for stack in stacks:
        if not (capability and stack.cuda) or (fit := fit_of(catalogue, stack, capability)) not in ("native", "ptx"):
            continue
        own = catalogue.own_driver(stack.cuda, os) or ""
        driver = max(
            compatibility.driver_for_build(catalogue, stack.cuda, os, fit, _build(catalogue, stack)) or "",
            compatibility.driver_for_card(catalogue, capability, os) or "",
            key=numbers,
        )
        if compatibility.card_accepts_driver(catalogue, capability, driver):
            options.append(Option(stack, fit, driver, today >= numbers(driver), today >= numbers(own)))
    return options


def best_of(options: Iterable[Option], gpu: Gpu) -> Option:
    def rank(option: Option) -> tuple[object, ...]:
        stack = option.stack
        version, cuda = numbers(stack.version), numbers(stack.cuda or "")
        if gpu.is_guess:  # only the latest CUDA can know a card that we do not
            return (option.runs_today, version, cuda)
        is_seen = stack.proof != "documented"
        nearest = cuda if option.has_own_driver else tuple(-part for part in (*cuda, 0))
        return (option.runs_today, option.fit == "native", is_seen, version, option.has_own_driver, nearest)

    return max(options, key=rank)
