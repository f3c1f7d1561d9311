"""The HTTP client for all but the model's endpoint. It is the one that `openai` is built on."""

from __future__ import annotations

from typing import Any


class HttpError(Exception):
    """`status` is None if no answer came."""

    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.status = status


def fetch(
    method: str,
    url: str,
    *,
    seconds: float,
    most_bytes: int,
    redirects: bool = True,
    proxy: str | None = None,
    **request: Any,
) -> bytes:
    """The start of the answer's body. Turn `redirects` off when a header of the request holds a key."""
    import httpx2  # slow to import, and most runs never need it

    if proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    try:
        with httpx2.stream(
            method, url, timeout=seconds, follow_redirects=redirects, proxy=proxy, **request
        ) as response:
            if not response.is_success:
                raise HttpError(f"HTTP {response.status_code} {response.reason_phrase}", response.status_code)
            return next(response.iter_bytes(most_bytes), b"")
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        # The message for a malformed header quotes its value, which may be a key.
        malformed = isinstance(error, httpx2.LocalProtocolError | UnicodeError)
        raise HttpError("the request is malformed" if malformed else str(error) or type(error).__name__) from None
    except (OSError, ImportError, ValueError) as error:
        raise HttpError(f"the proxy or certificate settings cannot be used ({type(error).__name__})") from None
