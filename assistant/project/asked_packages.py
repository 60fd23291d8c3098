"""Reads the packages that a user asks for: by their own names or their import names, or as a pasted command."""

import re
import sys
import unicodedata
from collections.abc import Iterable

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from assistant.core.base import BadInput, say
from assistant.core.needs import Place
from assistant.core.packaging_rules import is_cuda_package
from assistant.knowledge import resources
from assistant.project.requirement_lines import INSTALL, Declared

ASKED = Place("--with", 0)


def _package_for(word: str) -> str:
    """On PyPI an import name such as cv2 or sklearn is nothing, or a stranger's."""
    packages, name = resources.packages(), canonicalize_name(word)
    for framework in resources.catalogue().frameworks:
        if name in framework.distributions:
            return name
        if name in (framework.name, framework.module):
            return framework.package
    if name in packages.conda_names or packages.is_known(name):
        return packages.conda_names.get(name, name)
    if word.partition(".")[0] in sys.stdlib_module_names:
        raise BadInput(say("adding.part_of_python", name=word))
    in_any_case = (package for module, package in packages.by_module.items() if module.lower() == word.lower())
    # A dot may belong to a package's name, as in zope.interface.
    known = packages.by_module.get(word) if "." in word else packages.distribution_of(word)
    return known or next(in_any_case, name)


def _read(text: str) -> Iterable[Requirement]:
    line = unicodedata.normalize("NFKC", text).replace("、", " ").strip().lstrip("!%")
    line, declared = re.sub(r"^import\s+|\s+as\s+\w+$", "", line), Declared()
    declared.add(line if INSTALL.match(line) else f"pip install {line}", ASKED)
    if declared.consents or declared.included or declared.pythons or declared.not_understood or not declared.pins:
        raise BadInput(say("adding.not_understood", text=text))
    return (Requirement(pin.requirement) for pin in declared.pins)


def asked_packages(texts: Iterable[str]) -> tuple[str, ...]:
    """As pip takes them. Each text may name several."""
    asked = [requirement for text in texts for requirement in _read(text)]
    builds = {name for framework in resources.catalogue().frameworks for name in framework.distributions}
    for requirement in asked:
        top = requirement.name.partition(".")[0].lower()
        if top in resources.packages().own_folders and not requirement.specifier:
            raise BadInput(say("adding.own_folder", name=top))
        requirement.name = _package_for(requirement.name)
        if is_cuda_package(requirement.name) and requirement.name not in builds:
            raise BadInput(say("adding.with_framework", name=requirement.name))
    return tuple(dict.fromkeys(map(str, asked)))


def name_of(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def is_framework(requirement: str) -> bool:
    """One that trains, and so needs a build for the card."""
    return any(row.trains and name_of(requirement) in row.distributions for row in resources.catalogue().frameworks)
