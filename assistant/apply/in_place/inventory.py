"""Lists what an environment holds and where each package came from, so that its twin can be built. It only reads."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import msgspec
from packaging.utils import canonicalize_name

from assistant.apply.in_place.installed_packages import InstalledPackages
from assistant.apply.installers import site_folder
from assistant.core.base import without_credentials
from assistant.core.packaging_rules import active_requirements
from assistant.knowledge import resources
from assistant.machine.snapshot import Python
from assistant.system.host import OS
from assistant.system.text import decode

_SAMPLES = 3  # several, as users edit installed files
_NOT_MODULES = ("setup", "test", "tests", "docs", "examples")
# conda and what serves only it, and what every new environment gets afresh.
_MACHINERY = re.compile(
    r"_.*|(ana)?conda([-_].*)?|(lib|micro)?mamba(py)?|menuinst|navigator-updater|pycosat|mkl([-_].*)?|nomkl|(lib|open)*blas"
    r"|cudatoolkit.*|cudnn|cuda([-_].*)?|cpuonly|pytorch-(cuda|mutex)|python(_abi)?|pip|setuptools|wheel|certifi"
    r"|pkg-resources|wincertstore|ca-certificates|openssl"
)


class _Repository(msgspec.Struct):
    vcs: str
    commit_id: str


class _Origin(msgspec.Struct):
    """direct_url.json."""

    url: str
    vcs_info: _Repository | None = None
    dir_info: dict[str, object] | None = None
    subdirectory: str = ""


@dataclass(frozen=True)
class Held:
    name: str  # as PyPI writes it
    version: str
    conda_name: str | None = None  # if conda installed it
    is_leaf: bool = True  # no other package needs it
    repository: str | None = None  # its address and commit, as pip takes them
    folder: str | None = None  # the user's own, or the archive, from which it was installed
    homes: dict[str, str] = field(default_factory=dict)  # of an editable one: the folder that holds each module
    samples: dict[str, str] = field(default_factory=dict)  # of a little-known one from an index: texts by their paths


@dataclass(frozen=True)
class Inventory:
    packages: tuple[Held, ...]
    programs: tuple[str, ...]  # what the user asked conda for, and is no Python package


def _origin(contents: InstalledPackages, name: str) -> _Origin | None:
    for record in contents.records.get(name, ()):
        with contextlib.suppress(OSError, ValueError):
            return msgspec.json.decode((record / "direct_url.json").read_bytes(), type=_Origin)
    return None


def _homes(folder: Path, name: str) -> dict[str, str]:
    packages = (file.parent for home in (folder, folder / "src") for file in home.glob("*/__init__.py"))
    single = (home / f"{name.replace('-', '_')}.py" for home in (folder, folder / "src"))
    found = (*packages, *(file for file in single if file.is_file()))
    return {one.stem: str(one.parent) for one in found if one.stem.isidentifier() and one.stem not in _NOT_MODULES}


def _linked_folders(contents: InstalledPackages) -> dict[str, Path]:
    """Older editable installs keep their metadata in their own folder."""
    links = (contents.prefix / contents.site).glob("*.egg-link")
    return {canonicalize_name(one.stem): Path(decode(one.read_bytes()).partition("\n")[0].strip()) for one in links}


def _samples(contents: InstalledPackages, name: str) -> dict[str, str]:
    """Its largest Python files, or else its metadata. They tell it from a namesake."""
    site = contents.prefix / contents.site
    files = [file for path in contents.files_of(name) or () if (file := contents.prefix / path).is_relative_to(site)]
    sizes = {file: file.stat().st_size for file in sorted(files) if file.suffix == ".py" and file.is_file()}
    largest = sorted(filter(sizes.get, sizes), key=sizes.__getitem__, reverse=True)[:_SAMPLES]
    metadata = (file for record in contents.records.get(name, ()) if (file := record / "METADATA").is_file())
    return {file.relative_to(site).as_posix(): file.read_text("utf-8", "replace") for file in largest or metadata}


def _held(contents: InstalledPackages, name: str, version: str, is_leaf: bool, linked: Path | None) -> Held:
    if conda_name := contents.conda_name(name):  # its direct_url.json names the folder where conda built it
        return Held(name, version, conda_name, is_leaf)
    origin, is_known = _origin(contents, name), resources.packages().is_known(name)
    if origin and (repository := origin.vcs_info):
        part = f"#subdirectory={origin.subdirectory}" if origin.subdirectory else ""
        url = origin.url if origin.url.startswith("ssh:") else without_credentials(origin.url)
        return Held(name, version, None, is_leaf, f"{repository.vcs}+{url}@{repository.commit_id}{part}")
    if origin and origin.dir_info is not None:
        folder = Path(url2pathname(urlsplit(origin.url).path))
        homes = _homes(folder, name) if origin.dir_info.get("editable") else {}
        return Held(name, version, None, is_leaf, folder=str(folder), homes=homes)
    if origin and not is_known:  # from an archive: PyPI's namesake may be a stranger's
        parts = urlsplit(origin.url)
        archive = url2pathname(parts.path) if parts.scheme == "file" else without_credentials(origin.url)
        return Held(name, version, None, is_leaf, folder=archive)
    if linked:
        return Held(name, version, None, is_leaf, folder=str(linked), homes=_homes(linked, name))
    return Held(name, version, None, is_leaf, samples={} if is_known else _samples(contents, name))


def _asked_of_conda(prefix: Path) -> Iterator[str]:
    with contextlib.suppress(OSError):
        history = decode((prefix / "conda-meta" / "history").read_bytes())
        for specs in re.findall(r"^# (?:update|install|create) specs: (.*)", history, re.MULTILINE):
            yield from re.findall(r"""(?:^\[|, ?)u?['"](?:[^'"]*::)?([\w.-]+)""", specs)


def take_inventory(python: Python) -> Inventory:
    version, packages = python.version or "", resources.packages()
    contents = InstalledPackages(Path(python.prefix), site_folder(version))
    if not (contents.prefix / contents.site).is_dir():  # as the system's Python of some Linux distributions
        return Inventory(tuple(Held(*row) for row in python.packages.items() if not _MACHINERY.fullmatch(row[0])), ())
    lines = (line for name in python.packages for line in contents.requires(name))
    needed = {canonicalize_name(need.name) for need in active_requirements(lines, OS, version)}
    linked, of_conda = _linked_folders(contents), contents.conda_versions
    held = [_held(contents, name, own, name not in needed, linked.get(name)) for name, own in python.packages.items()]
    for conda_name, own in of_conda.items():  # conda's OpenCV leaves no record for pip
        name = packages.conda_names.get(conda_name)
        if name and own and name not in {packages.stands_for.get(one.name, one.name) for one in held}:
            held.append(Held(name, own, conda_name))
    told = {*packages.conda_names, *(name for one in held for name in (one.name, one.conda_name))}
    asked = (name for name in dict.fromkeys(_asked_of_conda(contents.prefix)) if name in of_conda)
    programs = [name for name in asked if canonicalize_name(name) not in told and name not in told]
    return Inventory(
        tuple(one for one in held if not _MACHINERY.fullmatch(one.name)),
        tuple(name for name in programs if not _MACHINERY.fullmatch(name)),
    )
