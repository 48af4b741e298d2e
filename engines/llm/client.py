"""One request to a chat server, and what each kind of failure means for the run."""

import logging
import math
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from textwrap import shorten
from time import time
from typing import Any

import openai

from engines.base import EngineError, TransientError, Unavailable
from engines.llm.address import Address
from engines.llm.replies import ModelReply

logger = logging.getLogger(__name__)

CONNECT_TIMEOUT = 15  # seconds; the wait for a reply is limited by the harness alone

_NO_CONNECTION = ("ConnectError", "ConnectTimeout", "ProxyError")  # the HTTP library's exceptions
_FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")  # codes of errors
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")  # values of finish_reason
_ADVICE = {
    401: "Check OPENAI_API_KEY.",
    402: "Check the account's credit.",
    403: "Check that OPENAI_API_KEY may use this model.",
    404: "Check the model's name, and the address, which usually ends in /v1.",
}


class ChatClient:
    """Asks one model. It is safe to share between threads, and leaves retries to the harness."""

    def __init__(self, address: Address, model: str, settings: Mapping[str, Any]) -> None:
        self._address, self._model, self._settings = address, model, settings
        self._client = openai.OpenAI(
            base_url=address.base_url,
            api_key="unused",  # the client wants one, but each request has a header of its own
            default_query=address.query,
            max_retries=0,
            timeout=openai.Timeout(None, connect=CONNECT_TIMEOUT),
        )
        # The raw response, since servers depart from the schema in ways that the client lets by.
        self._create = self._client.chat.completions.with_raw_response.create
        self._was_reached = False
        self._has_replied = False

    def ask(self, prompt: str) -> ModelReply:
        """Raises `TransientError` if asking again may help, and `Unavailable` if it cannot."""
        try:
            response = self._create(
                model=self._model,
                messages=[{"role": "user", "content": prompt}],
                extra_headers={"Authorization": self._address.authorization or openai.Omit()},
                **self._settings,
            ).http_response
        except openai.APIConnectionError as error:
            raise self._connection_failure(error.__cause__ or error) from None
        except openai.APIStatusError as error:
            response = error.response
        self._was_reached = True
        try:
            body = response.json()
        except ValueError:
            body = response.text
        if response.status_code == 200 and _is_completion(body):
            return self._reply(body)
        fault = _fault(body)
        if fault.get("code") in _FILTERED:
            return ModelReply(str(fault.get("message", "")), is_refused=True)
        raise self._failure(response.status_code, fault, _retry_after(response.headers))

    def close(self) -> None:
        self._client.close()

    def _reply(self, body: dict[str, Any]) -> ModelReply:
        choice = _mapping(body["choices"][0]) if body["choices"] else {}
        message, ending = _mapping(choice.get("message")), choice.get("finish_reason")
        if ending in _BROKEN_OFF:
            raise TransientError(f'{self._address.origin} broke off its reply with "{ending}".')
        if not self._has_replied:
            self._has_replied = True
            self._warn_of_another_model(body.get("model"))
        return ModelReply(
            text=_text(message.get("refusal") or message.get("content")),
            thinking=_text(message.get("reasoning_content") or message.get("reasoning")),
            is_refused=bool(message.get("refusal")) or ending == "content_filter",
            is_cut_off=ending in ("length", "model_length"),
            tokens=_tokens(_mapping(body.get("usage"))),
        )

    def _warn_of_another_model(self, served: object) -> None:
        """A server with one model, such as llama.cpp's, replies to any name."""
        if isinstance(served, str) and served and self._model.lower() not in served.lower():
            logger.warning(
                'the server says that the model "%s" replied, though "%s" was asked for.',
                self._quoted(served),
                self._model,
            )

    def _connection_failure(self, cause: BaseException) -> EngineError:
        origin, reason = self._address.origin, self._quoted(str(cause) or type(cause).__name__)
        if type(cause).__name__ in _NO_CONNECTION and not self._was_reached:
            return Unavailable(f"Cannot connect to {origin}: {reason}. Is the server running?")
        self._was_reached = True
        return TransientError(f"The connection to {origin} failed: {reason}.")

    def _failure(self, status: int, fault: Mapping[str, Any], wait: float | None) -> EngineError:
        if status == 200 and isinstance(fault.get("code"), int):  # a gateway passes on an error
            status = fault["code"]
        reason = self._quoted(str(fault.get("message") or "no reason given"))
        if status == 200:
            said = f"{self._address.origin} answered with no chat completion: {reason}."
        else:
            said = f"{self._address.origin} answered with status {status}: {reason}."
        if "insufficient_quota" in (fault.get("code"), fault.get("type")):
            return Unavailable(f"{said} {_ADVICE[402]}")
        if status in _ADVICE:
            return Unavailable(f"{said} {_ADVICE[status]}")
        # Once the same options have brought a reply, a refusal can only be about this one request.
        if status in (408, 409, 429) or status >= 500 or self._has_replied:
            return TransientError(said, wait)
        if status == 200:
            return Unavailable(f"{said} Check the address, which usually ends in /v1.")
        return Unavailable(f"{said} The request set {', '.join(['model', *self._settings])}.")

    def _quoted(self, text: str) -> str:
        """The server's words as one short line, with no secret and no control character."""
        masked = self._address.redact(text)[:1000]
        printable = "".join(c if c.isprintable() else " " for c in masked)
        return shorten(printable, 300, placeholder=" …").rstrip(".")


def _is_completion(body: object) -> bool:
    return (
        isinstance(body, dict) and isinstance(body.get("choices"), list) and not body.get("error")
    )


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _fault(body: object) -> dict[str, Any]:
    """An error's fields, from any of the forms that servers give it in."""
    fault = _mapping(body).get("error") or body
    if isinstance(fault, dict) and "message" in fault:
        return fault
    return {**_mapping(fault), "message": _mapping(fault).get("detail", fault)}


def _text(content: object) -> str:
    """Content is a string, or a list of typed parts."""
    if isinstance(content, list):
        parts = [_mapping(part) for part in content]
        return "".join(_text(part.get("text")) for part in parts if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _tokens(usage: Mapping[str, Any]) -> dict[str, int]:
    details = _mapping(usage.get("completion_tokens_details"))
    counts = {
        "input_tokens": usage.get("prompt_tokens"),
        "output_tokens": usage.get("completion_tokens"),
        "reasoning_tokens": details.get("reasoning_tokens"),
    }
    return {name: count for name, count in counts.items() if isinstance(count, int) and count >= 0}


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds, from a header that gives milliseconds, seconds or a date."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            seconds = float(headers[name]) / per_second
            if 0 <= seconds < math.inf:
                return seconds
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time())
    return None
