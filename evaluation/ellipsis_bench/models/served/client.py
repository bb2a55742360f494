"""One request to a server, with the cause of any failure named and the key kept out of it."""

import json
import os
import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ellipsis_bench.errors import BenchError, TooLong

RETRIES = 6  # the client waits longer each time, or as long as Retry-After says
SHORTEST_SECRET = 6  # a shorter key is a placeholder, and could be part of any word
TOO_LONG = re.compile(r"context (?:length|size|window)|context_length|too many tokens", re.I)
URL = re.compile(r"https?://(?:[^/\s]*@)?(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?(?:[/?]\S*)?")
RESUME = "Replies so far are kept, so the same command carries on."


class Refused(BenchError):
    """The server is there, but does not take this request."""


class Client:
    def __init__(self, base_url: str, timeout: float) -> None:
        import openai  # noqa: PLC0415 (GPU hosts lack it)

        from ellipsis_bench.models.served import transport  # noqa: PLC0415

        if not URL.fullmatch(base_url):
            raise BenchError("The base URL must look like http://localhost:8080/v1.")
        parts = urlsplit(base_url)
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise BenchError("OPENAI_API_KEY has a character that no key has. Set it again.")
        path = re.sub(r"(?:/chat)?(?:/completions)?/*$", "", parts.path) or "/v1"
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"  # fit to be shown
        self.root = parts._replace(path=path.removesuffix("/v1"), query="").geturl()
        self._openai, self._timeout = openai, timeout
        self._timeouts = openai.APITimeoutError, transport.TimedOut
        self._client = openai.OpenAI(
            base_url=parts._replace(path=path, query="").geturl(),
            default_query=dict(parse_qsl(parts.query)),
            http_client=transport.HttpClient(),
            api_key=self._key or "none",
            timeout=timeout,
        )

    def ask(self, path: str, body: dict[str, Any] | None = None, retries: int = RETRIES) -> Any:
        """The JSON object that the server replies with. With no body, it is a GET."""
        options: Any = {"max_retries": retries}
        try:
            if body is None:
                text = self._client.get(path, cast_to=str, options=options)
            else:
                text = self._client.post(path, cast_to=str, body=body, options=options)
            return dict(json.loads(text))
        except self._openai.APIStatusError as error:
            failure = self._of_status(error)
        except self._timeouts:
            failure = BenchError(
                f"The request to {self.url} timed out after {self._timeout:g} s. "
                f"Raise --timeout, or lower --concurrency. {RESUME}"
            )
        except self._openai.APIConnectionError:
            failure = BenchError(
                f"The connection to {self.url} failed or was cut off. Is the server up? {RESUME}"
            )
        except (ValueError, TypeError):
            failure = Refused(f"The reply of {self.url} is empty or not JSON. Check the URL.")
        raise failure  # out here, since the client's own error holds the request, and so the key

    def without_key(self, text: str) -> str:
        return text.replace(self._key, "***") if len(self._key) >= SHORTEST_SECRET else text

    def _of_status(self, error: Any) -> BenchError:
        status, body = error.status_code, error.body
        message = body.get("message") or body if isinstance(body, dict) else body or ""
        said = " ".join(self.without_key(str(message)).split())[:300].rstrip(".")
        where = f"{self.url} answered {status}"
        if status in (401, 403):  # its message may quote a part of the key
            fault = "does not accept the key for this" if self._key else "wants a key"
            kind = Refused if status == 403 else BenchError
            return kind(f"{where}: it {fault}. Set OPENAI_API_KEY to one that it takes.")
        if status == 404:
            return Refused(f"{where}, not found ({said}). Check the model's name and the URL.")
        if status == 429:
            wait = error.response.headers.get("retry-after")
            return BenchError(
                f"{where}, a rate limit or a spent quota ({said}). "
                f"Wait{f' (Retry-After: {wait})' * bool(wait)}, or lower --concurrency. {RESUME}"
            )
        if status < 500 and TOO_LONG.search(said):
            return TooLong(f"{where}: {said}. Give the model a longer context.")
        if status < 500 or status == 501 or "support" in said:  # older llama.cpp refuses with 500
            return Refused(f"{where}: {said}.")
        return BenchError(f"{where}: {said}. {RESUME}")
