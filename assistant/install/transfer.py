"""Moves one file from one address into a partial file, continuing where an earlier try stopped."""

import re
from collections.abc import Callable

import requests

from assistant.install.partial import Partial
from assistant.system import http


class SourceFailed(Exception):
    """This source cannot give this file."""


class NotThere(SourceFailed):
    """The source works and lacks this file, as a mirror may. That is not worth telling the user."""


class CannotResume(SourceFailed):
    """The source may still give the whole file."""


class Interrupted(SourceFailed):
    """Trying the same source again may work."""

    def __init__(self, reason: str, wait: float = 0.0) -> None:
        super().__init__(reason)
        self.wait = wait


def failure_of(error: Exception) -> SourceFailed:
    """An untrusted certificate does not get better by waiting."""
    if isinstance(error, requests.exceptions.SSLError | http.WebPage):
        return SourceFailed(str(error))
    return Interrupted(str(error), http.wait_asked_by(getattr(error, "response", None)))


def transfer(
    session: requests.Session, url: str, partial: Partial, size: int, go_on: Callable[[], bool], resume: bool = True
) -> None:
    """Returns when the file has `size` bytes, or as soon as `go_on` says no."""
    start = {"Range": f"bytes={partial.size}-"} if partial.size and resume else {}
    try:
        with session.get(
            url, headers={"Accept-Encoding": "identity"} | start, stream=True, timeout=http.TIMEOUT
        ) as response:
            if not go_on():  # the answer may come long after a cancel, when the file belongs to a new download
                return
            _accept(response, partial, size)
            with partial.appending() as append:
                for chunk in http.chunks(response):
                    if not go_on():
                        return
                    append(chunk[: size - partial.size])
                    if partial.size == size:
                        return
    except http.ERRORS as error:
        raise failure_of(error) from error
    raise Interrupted("the connection closed early")


def _accept(response: requests.Response, partial: Partial, size: int) -> None:
    """Decides whether the body continues the file, before any byte that we hold is given up."""
    status, headers = response.status_code, response.headers
    if status == 511 or (status in (200, 206) and "text/html" in headers.get("Content-Type", "")):
        raise http.WebPage
    if status == 429 or status >= 500:
        raise Interrupted(f"HTTP {status}", http.wait_asked_by(response))
    if status not in (200, 206):
        raise {404: NotThere, 416: CannotResume}.get(status, SourceFailed)(f"HTTP {status}")
    if status == 206:
        if not re.fullmatch(rf"bytes {partial.size}-\d+/({size}|\*)", headers.get("Content-Range", "")):
            raise CannotResume(f"unexpected Content-Range: {headers.get('Content-Range')}")
    elif headers.get("Content-Length", str(size)) != str(size):
        raise SourceFailed(f"expected {size} bytes, offered {headers['Content-Length']}")
    else:
        partial.discard()  # the server ignored the range and starts over
