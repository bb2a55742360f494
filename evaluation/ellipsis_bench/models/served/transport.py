"""Two corrections to what the openai client tries again."""

import json
from contextlib import suppress
from typing import Any

import httpx2
import openai


class TimedOut(openai.OpenAIError):
    """The client passes its own kind of error on, where it would send the request again."""


class HttpClient(openai.DefaultHttpxClient):
    def send(self, *args: Any, **options: Any) -> httpx2.Response:
        try:
            response = super().send(*args, **options)
            body = response.read()
        except httpx2.ReadTimeout:  # the server may have done the work, and charged for it
            raise TimedOut from None
        # OpenRouter and others report a failure inside a reply with status 200.
        if response.status_code == 200 and b'"error"' in body[:200]:
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                reply = json.loads(body)
                if reply["error"] and not reply.get("choices"):
                    response.status_code = 502
                    if (code := int(reply["error"]["code"])) in range(400, 600):
                        response.status_code = code
        return response
