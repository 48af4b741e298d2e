"""The connection to a chat server, and what each kind of failure means for the run."""

import logging
import re
import socket
import ssl
from collections.abc import Mapping, Sequence
from dataclasses import replace
from textwrap import shorten
from typing import Any

import openai

from engines.base import EngineError, TransientError, Unavailable
from engines.llm.replies import ModelReply
from engines.llm.request import Address
from engines.llm.responses import Cause, Failure, classify
from engines.secrets import redact

logger = logging.getLogger(__name__)

CONNECT_TIMEOUT = 15  # seconds; the wait for a reply is limited by the harness alone
KEEP_ALIVE = 30  # seconds between probes; routers drop a silent connection after as little as 60

# So many boards rejected in a row show that the fault is not theirs.
MOST_REJECTED_AT_FIRST = 5
MOST_REJECTED_LATER = 20  # once the same options have brought a reply

SMALLEST_CONTEXT = 1000  # words; no server has to shorten a chat that has fewer

_NO_CONNECTION = ("ConnectError", "ConnectTimeout", "ProxyError")  # the HTTP library's exceptions
_ADVICE = {
    Cause.KEY: "Check OPENAI_API_KEY.",
    Cause.CREDIT: "Check the account's credit and quota.",
    Cause.FORBIDDEN: "Check that OPENAI_API_KEY may use this model.",
    Cause.NOT_FOUND: "Check the model's name, and the address, which usually ends in /v1.",
    Cause.NOT_CHAT: "Check the address, which usually ends in /v1.",
}


class ChatClient:
    """Asks one model. It is safe to share between threads, and leaves retries to the harness."""

    def __init__(self, address: Address, model: str, fields: Mapping[str, Any]) -> None:
        self._address, self._model, self._fields = address, model, fields
        self._client = openai.OpenAI(
            base_url=address.base_url,
            api_key="unused",  # the client wants one, but each request has a header of its own
            default_query=address.query,
            max_retries=0,
            timeout=openai.Timeout(None, connect=CONNECT_TIMEOUT),
            http_client=openai.DefaultHttpxClient(
                # A proxy cannot reach this machine's server, and must not be sent its key.
                trust_env=not address.is_local,
                verify=ssl.create_default_context() if address.is_local else True,  # SSL_CERT_FILE
                event_hooks={"request": [_watch_for_connection]},
            ),
        )
        # The raw response, since servers depart from the schema in ways that the client lets by.
        self._create = self._client.chat.completions.with_raw_response.create
        self._was_reached = False
        self._has_replied = False
        self._rejected: set[str] = set()  # prompts, since the last reply

    def ask(self, messages: Sequence[Any]) -> ModelReply:
        """Raises `TransientError` if the run can go on, and `Unavailable` if it cannot."""
        try:
            response = self._create(
                model=self._model,
                messages=messages,
                extra_headers={"Authorization": self._address.authorization or openai.Omit()},
                extra_body=self._fields,
            ).http_response
        except openai.APIConnectionError as error:
            raise self._connection_error(error.__cause__ or error) from None
        except openai.APIStatusError as error:
            response = error.response
        self._was_reached = True
        result = classify(response.status_code, response.headers, response.text)
        if isinstance(result, Failure):
            raise self._error(result, prompt=messages[-1]["content"])
        self._require_whole_chat(messages, result)
        self._has_replied = True
        self._rejected.clear()
        self._warn_about(result)
        return replace(result, error=_quoted(result.error))

    def close(self) -> None:
        self._client.close()

    def _connection_error(self, cause: BaseException) -> EngineError:
        origin, reason = self._address.origin, _quoted(str(cause) or type(cause).__name__)
        if type(cause).__name__ in _NO_CONNECTION and not self._was_reached:
            return Unavailable(f"Cannot connect to {origin}: {reason}. Is the server running?")
        self._was_reached = True
        return TransientError(f"The connection to {origin} failed: {reason}.")

    def _error(self, failure: Failure, prompt: str) -> EngineError:
        cause, reason = failure.cause, _quoted(failure.reason)
        said = f"{self._address.origin} answered with status {failure.status}: {reason}."
        # Once there has been a reply, the address and the options are known to be right.
        if cause is Cause.TRANSIENT or (cause is Cause.NOT_CHAT and self._has_replied):
            return TransientError(said, failure.retry_after)
        if cause in _ADVICE:
            return Unavailable(f"{said} {_ADVICE[cause]}")
        advice = f"The request set {', '.join(['model', *self._fields])}."
        if cause is Cause.BAD_OPTION and not self._has_replied:
            return Unavailable(f"{said} {advice}")
        self._rejected.add(prompt)
        most = MOST_REJECTED_LATER if self._has_replied else MOST_REJECTED_AT_FIRST
        if len(self._rejected) >= most:
            return Unavailable(f"{said} It has rejected {most} boards in a row. {advice}")
        error = TransientError(said)
        error.board_rejected = True
        return error

    def _require_whole_chat(self, messages: Sequence[Any], reply: ModelReply) -> None:
        """Ollama drops the oldest turns to fit its context, and only its count of tokens tells."""
        words = sum(len(re.findall(r"\w+", message["content"])) for message in messages)
        tokens = reply.usage.get("input_tokens", 0)
        if words >= SMALLEST_CONTEXT and 0 < tokens < words:  # a word takes at least one token
            raise Unavailable(
                f"{self._address.origin} read only {tokens:,.0f} tokens of a chat of {words:,} "
                "words, so the model did not see all of it. Raise the server's context length "
                "(on Ollama, OLLAMA_CONTEXT_LENGTH), or give fewer examples."
            )

    def _warn_about(self, reply: ModelReply) -> None:
        # A server with one model, such as llama.cpp's, replies to any name.
        if reply.model and self._model.lower() not in reply.model.lower():
            logger.warning(
                f'the server says that the model "{_quoted(reply.model)}" replied, '
                f'though "{self._model}" was asked for.'
            )
        for name in ("max_tokens", "max_completion_tokens"):
            limit = self._fields.get(name)
            if isinstance(limit, int) and 0 < limit < reply.usage.get("output_tokens", 0):
                logger.warning(
                    f"a reply has more tokens than {name}={limit}. The server leaves thinking out "
                    "of the limit, or knows it by only one of max_tokens and max_completion_tokens."
                )
        if reply.is_malformed:
            logger.warning(
                "the server could not parse the model's output, which is scored as unreadable. "
                "If that is frequent, check the server's version and its chat template."
            )


def _quoted(text: str) -> str:
    """The server's words as one short line, with no secret and no control character."""
    masked = redact(text)[:1000]
    printable = "".join(c if c.isprintable() else " " for c in masked)
    return shorten(printable, 300, placeholder=" …").rstrip(".")


def _watch_for_connection(request: Any) -> None:
    """A transport of our own could set socket options, but would lose the user's proxies."""
    request.extensions["trace"] = _keep_alive


def _keep_alive(event: str, details: Mapping[str, Any]) -> None:
    """Probe a new connection while the model thinks, so that no gateway drops it as idle."""
    if event.endswith("connect_tcp.complete"):
        connection = details["return_value"].get_extra_info("socket")
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"):  # the second is macOS's
            if hasattr(socket, name):
                connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), KEEP_ALIVE)
