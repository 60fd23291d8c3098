"""Reads inside a package's file on an index without running it, and inside a wheel without downloading it."""

import io
import re
import tarfile
import tempfile
import threading
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import requests

from assistant.download.file_address import ask_size
from assistant.download.link_pages import Link
from assistant.system import http

LARGEST_WHOLE = 64 * 2**20  # of a source archive, or of a wheel from a server that serves no ranges


class _RemoteFile(io.RawIOBase):
    def __init__(self, session: requests.Session, url: str, size: int, check: Callable[[], None]) -> None:
        self._check = check
        self._session, self._url, self._size, self._position = session, url, size, 0
        self._whole: bytes | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = max(0, (0, self._position, self._size)[whence] + offset)
        return self._position

    def _fetch(self, first: int, last: int) -> bytes:
        if self._whole is None:
            self._check()
            headers = {"Range": f"bytes={first}-{last}", "Accept-Encoding": "identity"}
            with self._session.get(self._url, headers=headers, timeout=http.TIMEOUT, stream=True) as response:
                response.raise_for_status()
                if "text/html" in response.headers.get("Content-Type", ""):
                    raise http.WebPage
                if response.status_code == 206:
                    return http.body_of(response, self._check)[: last + 1 - first]
                if self._size > LARGEST_WHOLE:
                    raise requests.RequestException(f"{self._url}: the server serves no ranges")
                self._whole = http.body_of(response, self._check)
        return self._whole[first : last + 1]

    def readinto(self, buffer: Any) -> int:
        last = min(self._size, self._position + len(buffer)) - 1
        data = self._fetch(self._position, last) if last >= self._position else b""
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@dataclass(frozen=True)
class Contents:
    size: int
    unpacked: int
    paths: tuple[str, ...]  # as they will lie in site-packages
    read: Callable[[str], str]
    requires: tuple[str, ...]

    @cached_property
    def top_modules(self) -> set[str]:
        inner = (re.sub(r"^[^/]+\.data/\w+lib/", "", path) if ".data/" in path else path for path in self.paths)
        tops = {path.partition("/")[0] for path in inner}
        # scikit_learn.libs and pywin32.pth are no modules.
        return {top.partition(".")[0] for top in tops if "." not in top or top.endswith((".py", ".so", ".pyd"))}


def open_contents(session: requests.Session, link: Link, check: Callable[[], None] = lambda: None) -> Contents:
    """`check` raises to end the opening. It has no say over later reads."""
    is_open = False
    size = link.size or ask_size(session, link.url)
    file = io.BufferedReader(_RemoteFile(session, link.url, size, lambda: None if is_open else check()), 2**16)
    try:
        if link.filename.endswith(".whl"):
            file.seek(-min(size, 2**16), io.SEEK_END)
            file.peek()  # zipfile would take a failure to fetch the end for a damaged file
            return _of_wheel(zipfile.ZipFile(file), size)
        if size > LARGEST_WHOLE:
            return Contents(size, 4 * size, (), str, ())
        return _of_source(io.BytesIO(file.read(size)), size)
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, StopIteration, zlib.error) as error:
        raise requests.RequestException(f"{link.filename} is damaged: {error!r}") from error
    finally:
        is_open = True


def _of_wheel(wheel: zipfile.ZipFile, size: int) -> Contents:
    from packaging.metadata import parse_email  # slow to import

    lock = threading.Lock()

    def read(path: str) -> str:
        with lock:
            try:
                return wheel.read(path).decode(errors="replace")
            except (zipfile.BadZipFile, EOFError, zlib.error) as error:
                raise requests.RequestException(f"{path} is damaged: {error!r}") from error

    paths = tuple(wheel.namelist())
    metadata, _ = parse_email(read(next(p for p in paths if p.endswith(".dist-info/METADATA") and p.count("/") == 1)))
    unpacked = sum(row.file_size for row in wheel.infolist())
    return Contents(size, unpacked, paths, read, tuple(metadata.get("requires_dist", ())))


def _source_files(data: io.BytesIO) -> dict[str, bytes]:
    """Its code and its records, by their paths below its top folder."""
    kinds = (".py", "/pyproject.toml", "/requires.txt", "/PKG-INFO")
    if data.getvalue().startswith(b"PK"):
        with zipfile.ZipFile(data) as packed:
            return {name.partition("/")[2]: packed.read(name) for name in packed.namelist() if name.endswith(kinds)}
    with tarfile.open(fileobj=data) as archive:
        members = (member for member in archive if member.isfile() and member.name.endswith(kinds))
        return {one.name.partition("/")[2]: file.read() for one in members if (file := archive.extractfile(one))}


def _of_source(data: io.BytesIO, size: int) -> Contents:
    """Reads a source archive. Only recorded requirements count, as learning more would mean running setup.py."""
    from importlib.metadata import PathDistribution  # slow to import

    found = _source_files(data)
    # setuptools writes its records beside the modules, in whichever folder holds them.
    homes = [record[1] for path in found if (record := re.fullmatch(r"([^/]+)/[^/]+\.egg-info/PKG-INFO", path))]
    is_usual = any(re.fullmatch(r"(src/|lib/)?[^/]+\.egg-info/PKG-INFO", path) for path in found)
    home = "|".join(map(re.escape, ["src", "lib", *([] if is_usual else homes[:1])]))
    wanted = re.compile(rf"(?:(?:{home})/)?(.+\.py|pyproject\.toml|(?:[^/]+\.egg-info/)?(?:requires\.txt|PKG-INFO))")
    files = {inner[1]: content for path, content in found.items() if (inner := wanted.fullmatch(path))}
    with tempfile.TemporaryDirectory() as folder:
        for path in (path for path in files if not path.endswith(".py")):
            Path(folder, path.rpartition("/")[2]).write_text(files[path].decode(errors="replace"), encoding="utf-8")
        requires = tuple(PathDistribution(Path(folder)).requires or ()) if any(Path(folder).glob("PKG-INFO")) else ()
    return Contents(size, 4 * size, tuple(files), lambda path: files[path].decode(errors="replace"), requires)
