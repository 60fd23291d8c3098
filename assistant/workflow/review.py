"""What an install would do, worked out without writing anything."""

import contextlib
import dataclasses
import itertools
import os
import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

import msgspec

from assistant.apply import environment_folder, file_owners, owner_mark, receipts, shortcuts
from assistant.apply.receipts import Receipt
from assistant.core.base import BadInput, Message, Problem, format_size, major_minor, say
from assistant.download import sharing, sources
from assistant.download.addresses import Portion, Sources
from assistant.download.downloader import host_of
from assistant.knowledge.pinyin import in_latin_letters
from assistant.knowledge.stacks import Artifact
from assistant.machine.system_facts import machine_cautions
from assistant.report import kept_files
from assistant.solve.plan import Plan, ProjectPart
from assistant.system import folders
from assistant.system.host import system_locale

SPARE_SPACE = 300 * 2**20  # compiled Python files, and the slack of many small ones


@dataclass(frozen=True)
class Review:
    """`receipt` is the very one that is then installed."""

    receipt: Receipt
    sources: Sources
    portions: tuple[Portion, ...]
    to_download: int
    space_needed: int
    space_free: int
    cautions: tuple[Message, ...]

    @property
    def has_nvidia_files(self) -> bool:
        return self.receipt.plan.stack.device == "gpu" and not self.receipt.plan.stack.uses_directml

    @property
    def fine_print(self) -> tuple[Message, ...]:
        """True, and nothing that the user can act on."""
        has_hashes = all(artifact.sha256 or artifact.md5 for artifact in self.receipt.plan.stack.artifacts)
        return () if has_hashes else (say("review.caution_estimate"),)

    def promise(self) -> Message:
        return say(f"review.will_check_{self.receipt.plan.device}")

    def summary(self) -> Message:
        sizes = {"download": self.to_download, "needed": self.space_needed, "free": self.space_free}
        return say("review.summary", **{name: format_size(size) for name, size in sizes.items()})

    @property
    def lack_of_space(self) -> Problem | None:
        return environment_folder.lack_of_space(Path(self.receipt.prefix).parent, self.space_needed, self.space_free)

    def require_space(self) -> None:
        if problem := self.lack_of_space:
            raise problem


def chosen_sources(given: Sequence[str] | None, usual: str = "official") -> tuple[str, ...]:
    return tuple(given or os.environ.get("GPU_ASSISTANT_SOURCE", "").split() or [usual])


def sources_for_this_region() -> tuple[str, ...]:
    return chosen_sources(None, "china" if system_locale().startswith("zh_CN") else "official")


def project_path(project: ProjectPart, code: Path | None) -> Path:
    folder = Path(project.folder)
    return code if code and code.parent == folder and code.suffix.lower() in (".py", ".ipynb") else folder


def _name_after(code: Path) -> str:
    """In plain letters, as it becomes a folder's name, and old frameworks fail on others."""
    title = code.stem if code.suffix.lower() in (".py", ".ipynb") else code.name
    title = re.sub(r"-(main|master)$", "", title)  # which GitHub adds to a download
    return re.sub(r"[^a-z0-9]+", "-", in_latin_letters(title).lower()).strip("-")[:30].strip("-")


def suggest_name(plan: Plan, code: Path | None = None) -> str:
    """`code` is what the user chose, which may be one script in the project's folder."""
    device = "directml" if plan.stack.uses_directml else plan.device
    stem = f"{plan.stack.framework}-{major_minor(plan.stack.version)}-{device}"
    if plan.project and plan.code_folder:
        with contextlib.suppress(BadInput):  # nothing is left of it, or Windows keeps it for a device
            own = _name_after(project_path(plan.project, code))
            environment_folder.check_name(own)
            stem = own
    if plan.like and (own := _name_after(Path(plan.like))):
        stem = f"{re.sub(r'-[cg]pu$', '', own)}-{device}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    known = {receipt.name.lower(): receipt for receipt in receipts.load_all()[0]}

    def is_free(name: str) -> bool:
        """A removed environment's folder stays if it holds files of the user's."""
        return (
            known[name].state != "ready" if name in known else owner_mark.is_vacant(suggest_folder(plan, name) / name)
        )

    return next(filter(is_free, names))


def suggest_folder(plan: Plan, name: str) -> Path:
    """Suggests a folder for the environment. An unfinished install keeps its folder, as its downloads are there."""
    if earlier := receipts.find(name):
        return Path(earlier.prefix).parent
    return environment_folder.default_folder(plan.stack.download_size + plan.stack.installed_size + SPARE_SPACE)


def review(plan: Plan, name: str, folder: str | None, source_choices: Sequence[str]) -> Review:
    environment_folder.check_name(name)
    prefix = (suggest_folder(plan, name) if folder is None else environment_folder.parse_folder(folder)) / name
    environment_folder.check_folder(prefix.parent)
    environment_folder.check_not_nested(prefix)
    earlier = receipts.find(name)
    if earlier and earlier.state == "ready":
        raise BadInput(say("problem.name_taken", name=name))
    if earlier and Path(earlier.prefix) != prefix and owner_mark.is_ours(earlier):
        raise BadInput(say("problem.unfinished_elsewhere", name=name, folder=earlier.prefix))
    if not folders.can_create(prefix):
        raise BadInput(say("problem.folder_read_only", folder=prefix.parent))
    if not (owner_mark.is_vacant(prefix) or (earlier and owner_mark.is_ours(earlier))):
        raise BadInput(say("problem.folder_taken", folder=prefix))

    now = datetime.now(timezone.utc).isoformat(timespec="seconds")
    receipt = Receipt(earlier.id if earlier else uuid.uuid4().hex, name, str(prefix), plan, tuple(source_choices), now)
    own_shortcuts = earlier.shortcuts if earlier else shortcuts.choose(receipt)
    places = sources.resolve(source_choices)
    extra = (
        consent.name.rstrip("/")
        for consent in (plan.project.allowed if plan.project else ())
        if consent.risk == "index"
    )
    places = msgspec.structs.replace(places, pypi=(*places.pypi, *extra))
    if not any(artifact.address for artifact in plan.stack.artifacts):  # an earlier release's plan does not say
        places = msgspec.structs.replace(places, chosen_pypi=())
    measured = measure(msgspec.structs.replace(receipt, shortcuts=own_shortcuts), places)
    if (project := plan.project) and project.archive and not Path(project.folder).exists():
        unpacks = say("project.will_unpack", file=project.archive, folder=project.folder)
        measured = dataclasses.replace(measured, cautions=(*measured.cautions, unpacks))
    if earlier and owner_mark.is_ours(earlier) and (kept := file_owners.take(earlier).users_files):
        caution = say("review.caution_kept", folder=prefix, files=", ".join(kept_files.shortened(kept)))
        return dataclasses.replace(measured, cautions=(*measured.cautions, caution))
    return measured


def portions_of(artifacts: Sequence[Artifact], places: Sources) -> tuple[Portion, ...]:
    return tuple(
        Portion(
            registry,
            tuple(artifact for artifact in artifacts if artifact.registry == registry),
            tuple(dict.fromkeys(map(host_of, places.of(registry)))),
        )
        for registry in dict.fromkeys(artifact.registry for artifact in artifacts)
    )


def measure(receipt: Receipt, places: Sources) -> Review:
    stack, prefix = receipt.plan.stack, Path(receipt.prefix)
    cautions = list(environment_folder.cautions(prefix, stack.os))
    if receipt.plan.needs_driver:
        cautions.append(say("review.caution_driver", needed=receipt.plan.needs_driver))
    if stack.uses_directml:
        cautions.append(say("reason.directml_telemetry"))
    cautions += machine_cautions()
    files = (*stack.artifacts, *receipt.plan.tools)
    to_download = sharing.bytes_to_download(files, receipt.downloads)
    needed = sharing.bytes_to_store(files, receipt.downloads) + sum(file.unpacked for file in files) + SPARE_SPACE
    return Review(
        receipt,
        places,
        portions_of(files, places),
        to_download,
        needed,
        folders.free_space(prefix),
        tuple(cautions),
    )
