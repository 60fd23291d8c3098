"""HTTP with the system's proxy and certificates."""

import ssl
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from typing import Any

import requests
import truststore
import urllib3
from requests.adapters import HTTPAdapter

from assistant import __version__

TIMEOUT = (10, 30)  # seconds to connect, and seconds of silence that count as a stall
SLOWEST = (240_000, 30.0)  # fewer bytes than this in so many seconds count as a trickle
LONGEST_WAIT = 60.0
CHUNK = 2**20
ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError)


class WebPage(requests.RequestException):
    """As from a network that wants its user to sign in."""

    def __init__(self) -> None:
        super().__init__("a web page came instead of the file")


class _SystemTrust(HTTPAdapter):
    """Campus and company networks install their own root certificate in the system's store."""

    def init_poolmanager(self, *args: Any, **kwargs: Any) -> None:
        super().init_poolmanager(*args, ssl_context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), **kwargs)

    def proxy_manager_for(self, proxy: str, **kwargs: Any) -> Any:
        return super().proxy_manager_for(proxy, ssl_context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), **kwargs)


def new_session() -> requests.Session:
    session = requests.Session()
    session.mount("https://", _SystemTrust())
    session.headers["User-Agent"] = f"gpu-setup-assistant/{__version__}"
    return session


def chunks(response: requests.Response, decoded: bool = False) -> Iterator[bytes]:
    """A streamed body as it arrives. A trickle fails, as it would otherwise keep a faster source from its turn."""
    since, count = time.monotonic(), 0
    try:
        while chunk := response.raw.read1(CHUNK, decode_content=decoded):
            yield chunk
            count += len(chunk)
            if count >= SLOWEST[0]:
                since, count = time.monotonic(), 0
            elif time.monotonic() - since > SLOWEST[1]:
                raise requests.ConnectionError("the server sends almost nothing")
    except (urllib3.exceptions.HTTPError, OSError) as error:
        raise requests.ConnectionError(str(error)) from error


def wait_asked_by(response: requests.Response | None) -> float:
    """Retry-After, in seconds or as a date."""
    text = "" if response is None else response.headers.get("Retry-After", "")
    try:
        wait = float(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return 0.0
    return min(max(wait, 0.0), LONGEST_WAIT)
