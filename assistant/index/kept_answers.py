"""What is kept of an index's answers between runs. No address is, as one may carry a login or a signature."""

from collections.abc import Callable
from urllib.parse import urlsplit

from assistant.core.base import Value
from assistant.download.link_pages import Link
from assistant.index.disk_cache import DiskCache
from assistant.index.remote_archives import Contents

LISTING_LIFE = 600.0  # seconds, for which PyPI lets its own pages be kept
THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")  # an index here answers at once, and its owner may be changing it
_File = tuple[str, str | None, int | None, str | None, str | None, bool]


class _Inside(Value, frozen=True):
    size: int
    unpacked: int
    paths: tuple[str, ...]
    requires: tuple[str, ...]


def may_keep_listings(index: str) -> bool:
    """Two logins may see different packages, and telling them apart would mean keeping something of each."""
    parts = urlsplit(index)
    return not ("@" in parts.netloc or parts.query or parts.hostname in THIS_COMPUTER)


class KeptAnswers:
    def __init__(self) -> None:
        self._cache = DiskCache()

    def listing(self, index: str, package: str) -> list[Link] | None:
        """Each link leads only to the index, which is asked again if the file has to be opened."""
        rows = self._cache.get(("listing", index, package), list[_File], LISTING_LIFE)
        return None if rows is None else [Link(row[0], index, *row[1:]) for row in rows]

    def keep_listing(self, index: str, package: str, links: list[Link]) -> None:
        if may_keep_listings(index):
            rows = [(a.filename, a.sha256, a.size, a.uploaded, a.requires_python, a.is_yanked) for a in links]
            self._cache.put(("listing", index, package), rows)

    def contents(self, link: Link, opened: Callable[[], Contents]) -> Contents:
        """Calls `opened` only for what is not kept. Without a hash, nothing says that a file has stayed the same."""
        if not link.sha256:
            return opened()
        cache, key = self._cache, ("archive", link.sha256, link.filename)

        def read(path: str) -> str:
            if (text := cache.get((*key, path), str)) is None:
                cache.put((*key, path), text := opened().read(path))
            return text

        if (inside := cache.get(key, _Inside)) is None:
            found = opened()
            cache.put(key, inside := _Inside(found.size, found.unpacked, found.paths, found.requires))
        return Contents(inside.size, inside.unpacked, inside.paths, read, inside.requires)
