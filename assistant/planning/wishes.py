"""Reads what the user asks for, and the machine that they describe."""

import re
import unicodedata

from assistant.model.base import BadInput, OsName, say
from assistant.model.catalogue import Catalogue, cuda_in_name
from assistant.model.plan import Wish
from assistant.model.snapshot import Driver, Gpu

_VERSION = r"([0-9]{1,9}(?:\.[0-9]{1,9}){0,3})(?:\.[*x]|\.post[0-9]{1,3}|\+cu[0-9]{2,3}|\+cpu)?"


def parse_wish(catalogue: Catalogue, text: str, cpu: bool = False, gpu_index: int | None = None) -> Wish:
    """NAME or NAME==VERSION. Either may name a build: mxnet-cu101, 2.1.2+cu118, 2.4.2.post117, jax[cuda12]."""
    name, equals, asked = (part.strip() for part in unicodedata.normalize("NFKC", text).lower().partition("=="))
    version = re.fullmatch(_VERSION, asked)
    if (equals and not version) or re.search(r"[<>=~!]", name):
        raise BadInput(say("problem.bad_version", text=text))
    spelled, _, extra = name.replace("_", "-").rstrip("]").partition("[")
    for framework in catalogue.frameworks:
        if spelled in (framework.name, *framework.aliases, *framework.distributions, *framework.comes_with):
            on_cpu = cpu or asked.endswith("+cpu") or extra == "cpu" or spelled.endswith("-cpu")
            cuda = cuda_in_name(f"{spelled}-{extra}", asked)
            version_of = spelled if version and spelled in framework.comes_with else None
            return Wish(framework.name, version[1] if version else None, on_cpu, gpu_index, cuda, version_of)
    known = ", ".join(framework.name for framework in catalogue.frameworks)
    raise BadInput(say("problem.unknown_framework", name=name, known=known))


def describe_gpus(catalogue: Catalogue, name: str) -> tuple[Gpu, ...]:
    """A card's name, its compute capability, or `none`."""
    text = unicodedata.normalize("NFKC", name).strip().lower()
    if text == "none":
        return ()
    given = re.fullmatch(r"(1?[0-9])[.。]([0-9])", text) or re.fullmatch(r"sm[_ ]?(1?[0-9])([0-9])[af]?", text)
    capability = f"{given[1]}.{given[2]}" if given else catalogue.capability_of(name)
    gpu = catalogue.identify(name.strip(), capability, catalogue.is_newer_name(name))
    if gpu.architecture or gpu.is_guess:
        return (gpu,)
    raise BadInput(say("problem.unknown_card", name=name))


def describe_driver(version: str, os: OsName) -> Driver:
    text = version.strip().lower()
    if text == "none":
        return Driver("missing")
    # Device Manager shows 560.94 as 32.0.15.6094.
    if os == "windows" and (long_form := re.fullmatch(r"\d+\.\d+\.1(\d)\.(\d{1,4})", text)):
        digits = long_form[1] + long_form[2].zfill(4)
        text = f"{digits[:3]}.{digits[3:]}"
    if not re.fullmatch(r"[0-9]{3}(\.[0-9]{1,3}){0,2}", text):
        raise BadInput(say("problem.bad_driver", text=version))
    return Driver("ok", text)
