"""GitHub's REST API: paging, rate limits and retries as its documentation asks, one request at a time."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

import httpx

from autodream.errors import AutodreamError
from autodream.times import show_time

PUBLIC_API = "https://api.github.com"
ATTEMPTS = 4
LONGEST_WAIT = 900  # seconds; a scheduled run is better ended and resumed than left asleep
_GET_A_TOKEN = "Set GITHUB_TOKEN to a token that can read it, or run `gh auth login`."


class Unavailable(AutodreamError):
    """GitHub cannot answer now. A later run may succeed."""


class Missing(AutodreamError):
    """There is no such thing, or the token may not see it."""


def api_url() -> httpx.URL:
    value = os.environ.get("GITHUB_API_URL", "").strip() or PUBLIC_API
    try:
        url = httpx.URL(value)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise AutodreamError(f"GITHUB_API_URL is not a URL such as {PUBLIC_API}. Correct or unset it.")
    return url


def find_token(url: httpx.URL) -> str:
    token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or _ask_gh(url)).strip()
    if not (token.isascii() and token.isprintable()):
        raise AutodreamError("The GitHub token holds characters that no token has. Set GITHUB_TOKEN again.")
    return token


def _ask_gh(url: httpx.URL) -> str:
    command = ["gh", "auth", "token", "--hostname", url.host.removeprefix("api.")]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=10, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return ""


class Api:
    def __init__(self, url: httpx.URL, token: str, progress: Callable[[str], None]) -> None:
        headers = {"Accept": "application/vnd.github+json", "User-Agent": "autodream"}
        headers["X-GitHub-Api-Version"] = "2022-11-28"
        if token:
            headers["Authorization"] = f"Bearer {token}"
        # A renamed repository redirects. httpx drops the token when a redirect leaves the origin.
        self._client = httpx.Client(base_url=url, headers=headers, timeout=30, follow_redirects=True)
        self._progress = progress
        self._resume_at = 0.0

    def close(self) -> None:
        self._client.close()

    def get(self, path: str) -> dict[str, Any]:
        found: dict[str, Any] = _json(self._request(path), dict)
        return found

    def items(self, path: str, **query: str) -> Iterator[dict[str, Any]]:
        """Every item of a list, by following each page's link to the next."""
        url = str(httpx.URL(path, params={**query, "per_page": 100}))
        while url:
            response = self._request(url)
            yield from _json(response, list)
            url = response.links.get("next", {}).get("url", "")
            if url and not url.startswith(str(self._client.base_url)):
                raise AutodreamError(
                    f"The next page of {path} lies outside {self._client.base_url}. Check GITHUB_API_URL."
                )

    def _request(self, url: str) -> httpx.Response:
        for attempt in range(ATTEMPTS):
            self._wait()
            try:
                response = self._client.get(url)
            except httpx.RequestError as error:
                cause, self._resume_at = type(error).__name__, time.time() + 2**attempt
                continue
            # Also after a success: the last request of the hour must not be followed by another.
            self._resume_at = _limit_ends(response)
            if response.is_success:
                return response
            cause = f"HTTP {response.status_code}"
            if _is_rate_limit(response):
                self._resume_at = self._resume_at or time.time() + 60 * 2**attempt
            elif response.is_server_error:
                self._resume_at = self._resume_at or time.time() + 2**attempt
            else:
                raise _refusal(response)
        raise Unavailable(f"{self._client.base_url.host} failed {ATTEMPTS} times in a row ({cause}).")

    def _wait(self) -> None:
        seconds = self._resume_at - time.time()
        if seconds > LONGEST_WAIT:
            until = show_time(datetime.fromtimestamp(self._resume_at, UTC))
            advice = "" if "Authorization" in self._client.headers else " GITHUB_TOKEN raises the limit."
            raise Unavailable(f"GitHub's rate limit is used up until {until}.{advice}")
        if seconds > 0:
            self._progress(f"Waiting {seconds:.0f} s before asking GitHub again")
            time.sleep(seconds)


def _limit_ends(response: httpx.Response) -> float:
    """When the headers allow the next request, or 0 if they do not say."""
    headers = response.headers
    if headers.get("retry-after", "").isdecimal():
        return time.time() + int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(int(headers["x-ratelimit-reset"]), time.time()) + 1  # our clock may be ahead
    return 0


def _is_rate_limit(response: httpx.Response) -> bool:
    if response.status_code == 403:  # also the answer to a token that lacks a permission
        return bool(_limit_ends(response)) or "rate limit" in response.text.lower()
    return response.status_code == 429


def _refusal(response: httpx.Response) -> AutodreamError:
    kind = Missing if response.status_code in (404, 410) else AutodreamError
    status = f"{response.status_code} {response.reason_phrase}"
    return kind(f"GitHub answered {status} for {response.url.path}. Check the name. {_GET_A_TOKEN}")


def _json(response: httpx.Response, shape: type) -> Any:
    try:
        body = response.json()
    except ValueError:
        body = None
    if not isinstance(body, shape):
        raise Unavailable(f"{response.url.host} did not answer as GitHub's API does. Check GITHUB_API_URL.")
    return body
