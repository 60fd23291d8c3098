"""Which package provides a module, and in which releases a name exists."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property

import msgspec

from assistant.core.base import Row, Value, major_minor, numbers
from assistant.knowledge import ROOT
from assistant.knowledge.add_ons import add_on_named, add_ons_of

WELL_KNOWN = ROOT / "catalogue" / "well_known.json"


class Span(Value, frozen=True, array_like=True):
    """The releases that have a name. An empty bound is open."""

    added: str = ""
    last: str = ""
    removed: str = ""
    gap: tuple[str, ...] = ()  # the minor versions that lack a name which came back


class Reading(Row, frozen=True):
    """What PyPI showed of a distribution."""

    version: str
    modules: tuple[str, ...] = ()
    is_plain: bool = False  # its source builds without a compiler


class WellKnown(Row, frozen=True):
    """The contents of resources/catalogue/well_known.json."""

    by_module: dict[str, str]
    readings: dict[str, Reading]


@cache
def well_known() -> WellKnown:
    return msgspec.json.decode(WELL_KNOWN.read_bytes(), type=WellKnown)


class Breakage(Row, frozen=True):
    """Releases that need limits which their metadata lacks."""

    releases: str
    requires: tuple[str, ...]


class Packages(Row, frozen=True, dict=True, rename={"listed_plain_sources": "plain_sources"}):
    """The contents of resources/catalogue/packages.toml. The well-known table is loaded only when it is asked."""

    by_module: dict[str, str]
    same_name: frozenset[str]
    listed_plain_sources: frozenset[str]
    shown: tuple[str, ...]
    often_added: tuple[str, ...]
    own_folders: frozenset[str]
    fragile: tuple[str, ...]
    standard: frozenset[str]
    linux_only: frozenset[str]
    python_2_only: frozenset[str]
    since_python: dict[str, str]
    conda_names: dict[str, str]
    implied: dict[str, str]
    stands_for: dict[str, str]
    fetched_from_maker: frozenset[str]
    breakages: tuple[Breakage, ...]
    gaps: dict[str, tuple[str, ...]]

    @cached_property
    def plain_sources(self) -> frozenset[str]:
        return self.listed_plain_sources | {name for name, one in well_known().readings.items() if one.is_plain}

    @cached_property
    def distributions(self) -> frozenset[str]:
        modules = (name.lower().replace("_", "-") for name in self.same_name)
        return frozenset((*self.by_module.values(), *self.stands_for, *modules, *well_known().by_module.values()))

    def with_gap(self, name: str, span: Span) -> Span:
        """A table of spans knows only when a name went. If it came back, the span goes on."""
        return Span(span.added, gap=self.gaps[name]) if name in self.gaps else span

    def is_known(self, distribution: str) -> bool:
        """Takes a normalised name."""
        return distribution in self.distributions or add_on_named(distribution) is not None

    def distribution_of(self, name: str) -> str | None:
        """Returns the distribution that provides a name."""
        top = name.partition(".")[0]
        known = self.common_distribution_of(name) or well_known().by_module.get(top)
        return known or next((add_on.distribution for add_on in add_ons_of(top)), None)

    def common_distribution_of(self, name: str) -> str | None:
        """Knows only packages.toml, whose modules are so common that a project's own folder hardly shares a name.

        The most specific part decides, as for google.protobuf.
        """
        parts = name.split(".")
        listed = self.by_module.get(".".join(parts[:2])) or self.by_module.get(parts[0])
        return listed or (parts[0].lower().replace("_", "-") if parts[0] in self.same_name else None)


def has(span: Span, version: str) -> bool:
    is_gone = span.removed and numbers(version) >= numbers(span.removed)
    return numbers(version) >= numbers(span.added) and not (is_gone or major_minor(version) in span.gap)


def specifier_of(span: Span) -> str:
    bounds = (sign + bound for sign, bound in ((">=", span.added), ("<", span.removed)) if bound)
    return ",".join([*bounds, *(f"!={minor}.*" for minor in span.gap)])


def spans_over(name: str, spans: Mapping[str, Span]) -> Iterator[tuple[str, Span]]:
    """Yields the spans of the name itself and of each module above it, outermost first."""
    parts = name.split(".")
    prefixes = (".".join(parts[:count]) for count in range(1, len(parts) + 1))
    return ((prefix, spans[prefix]) for prefix in prefixes if prefix in spans)
