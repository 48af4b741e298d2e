"""What a server's response amounts to: the model's reply, to be scored, or a failure, never scored.

Servers depart from OpenAI's schema in many ways, so any field may be missing or of another type.
"""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from time import time
from typing import Any

from engines.llm.replies import ModelReply, text_of


class Cause(Enum):
    """Why a response holds no reply."""

    TRANSIENT = auto()  # the server's trouble, for the moment
    BAD_REQUEST = auto()  # it will not take this request, and does not say that it takes none
    BAD_OPTION = auto()  # it names a field of the request, other than the messages
    NOT_CHAT = auto()  # something other than a chat server has answered
    KEY = auto()
    CREDIT = auto()
    FORBIDDEN = auto()
    NOT_FOUND = auto()


@dataclass(frozen=True, slots=True)
class Failure:
    """A response that says nothing of the model's skill."""

    cause: Cause
    status: int
    reason: str  # in the server's words, if it gave any
    retry_after: float | None = None  # seconds


# Values of `finish_reason`, up to any colon, as in "content_filter: RECITATION".
_REFUSED = ("content_filter", "refusal")
_CUT_OFF = ("length", "model_length", "max_tokens", "model_context_window_exceeded", "repetition")
_BROKEN_OFF = re.compile(r"error|abort|fail|cancel|time_?out|insufficient")  # anywhere in it

# What an error says, anywhere in it. Its status does not tell these apart.
_LOOPED = re.compile(r"token repeat limit")
_AT_LIMIT = re.compile(r"(?i)(max_tokens|output( token)? limit) (was |has been )?reached")
_TOO_LARGE = re.compile(r"(?i)request too large")  # for a limit on the rate, however long one waits
_BAD_KEY = re.compile(r"(?i)api[ _-]?key|authorization header")
_MALFORMED = re.compile(r"model produced output that|parse input at pos|error parsing tool call")
_MODERATED = re.compile(
    r'"(content_filter|content_policy_violation|invalid_prompt|flagged_input)"|requires moderation'
)
_NO_CREDIT = re.compile(r"(?i)credit balance|insufficient[ _](quota|credit|balance|funds)|PerDay")
_BAD_OPTION = re.compile(
    r"(?i)(unsupported|unknown|unrecognized) (model|param|value|request arg)"
    r"|(invalid|not a valid) model|model_not_found"
)
_RETRY_DELAY = re.compile(r'retryDelay[\\": ]+([0-9]{1,9}(?:\.[0-9]+)?)s')

_CAUSES = {401: Cause.KEY, 402: Cause.CREDIT, 403: Cause.FORBIDDEN, 404: Cause.NOT_FOUND}


def classify(status: int, headers: Mapping[str, str], text: str) -> ModelReply | Failure:
    """The one place that decides whether the model or its server has failed."""
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = text.strip()
    body = _first(body) if isinstance(body, list) else body
    error = _mapping(body).get("error")
    wait = _retry_after(headers, text)
    if status != 200:
        return _from_error(status, error or body, wait)
    if isinstance(error, dict) and error:  # a gateway sends its 200 before the model has begun
        return _from_error(_status_in(error), error, wait)
    if isinstance(body, dict) and "choices" in body and not error:
        return _from_completion(body)
    if not body or (isinstance(body, str) and body.startswith("{")):
        return Failure(Cause.TRANSIENT, status, "the body is blank or incomplete")
    return Failure(Cause.NOT_CHAT, status, f"no chat completion: {_reason(error or body)}")


def _from_completion(body: Mapping[str, Any]) -> ModelReply | Failure:
    choice = _mapping(_first(body["choices"]))
    if error := choice.get("error"):  # the request was accepted, so it is not at fault
        result = _from_error(_status_in(error), error, None)
        return replace(result, cause=Cause.TRANSIENT) if isinstance(result, Failure) else result
    ending = str(choice.get("finish_reason") or "").partition(":")[0].lower()
    if _BROKEN_OFF.search(ending):
        return Failure(Cause.TRANSIENT, 200, f'the reply broke off with "{ending}"')

    message, usage = _mapping(choice.get("message")), _usage(_mapping(body.get("usage")))
    content = message.get("refusal") or message.get("content")
    apart = message.get("reasoning_content") or message.get("reasoning")
    text, thinking = text_of(content), text_of(apart) or _thinking(content)
    is_unfinished = not ending and not usage.get("output_tokens")
    if not choice or (is_unfinished and not (text + thinking).strip()):
        return Failure(Cause.TRANSIENT, 200, "the completion is empty, and has no finish_reason")
    # A server that never sends a finish_reason has not thereby cut anything off.
    was_stopped = is_unfinished and "finish_reason" in choice
    return ModelReply(
        text,
        thinking,
        is_refused=bool(message.get("refusal")) or ending in _REFUSED,
        is_cut_off=was_stopped or ending in _CUT_OFF,
        usage={} if is_unfinished else usage,  # zeros would be no count of the text
        model=text_of(body.get("model")),
    )


def _from_error(status: int, error: object, wait: float | None) -> ModelReply | Failure:
    words, reason = json.dumps(error), _reason(error)
    if (status >= 500 and _LOOPED.search(words)) or (status == 400 and _AT_LIMIT.search(words)):
        return ModelReply(is_cut_off=True, error=reason)
    if status >= 500 and _MALFORMED.search(words):
        return ModelReply(is_malformed=True, error=reason)
    if _MODERATED.search(words):
        return ModelReply(is_refused=True, error=reason)

    if _NO_CREDIT.search(words):
        cause = Cause.CREDIT
    elif status == 429 and _TOO_LARGE.search(words):
        cause = Cause.BAD_REQUEST
    elif status == 400 and _BAD_KEY.search(words):
        cause = Cause.KEY
    elif status >= 500 or status in (408, 409, 429) or (status == 402 and wait is not None):
        cause = Cause.TRANSIENT
    elif status in _CAUSES:
        cause = _CAUSES[status]
    elif _BAD_OPTION.search(words) or _names_an_option(error):
        cause = Cause.BAD_OPTION
    else:
        cause = Cause.BAD_REQUEST
    return Failure(cause, status, reason, wait)


def _status_in(error: object) -> int:
    """The status that a gateway passes on, or else Bad Gateway."""
    code = str(_mapping(error).get("code"))
    return int(code) if re.fullmatch(r"[45][0-9][0-9]", code) else 502


def _names_an_option(error: object) -> bool:
    field = text_of(_mapping(error).get("param"))
    return bool(field) and not field.startswith(("messages", "prompt", "input"))


def _reason(error: object) -> str:
    """A gateway's own message says little, so that of the server behind it is added."""
    fields = _mapping(error)
    message = fields.get("message") or fields.get("detail") or error or "no reason given"
    behind = _mapping(fields.get("metadata")).get("raw")
    return f"{message}: {behind}" if behind else str(message)


def _thinking(content: object) -> str:
    """The parts of a reply's content that are typed as thinking."""
    parts = map(_mapping, content if isinstance(content, list) else [])
    thoughts = [part for part in parts if part.get("type") in ("thinking", "reasoning")]
    return "\n".join(text_of(part.get(part["type"]) or part.get("text")) for part in thoughts)


def _usage(usage: Mapping[str, Any]) -> dict[str, float]:
    """By the names of our counters."""
    output_details = _mapping(usage.get("completion_tokens_details"))
    reported = {
        "input_tokens": usage.get("prompt_tokens"),
        "output_tokens": usage.get("completion_tokens"),
        "reasoning_tokens": output_details.get("reasoning_tokens"),
        "cost_usd": usage.get("cost"),  # OpenRouter's credits, which are US dollars
        "upstream": _mapping(usage.get("cost_details")).get("upstream_inference_cost"),
        "cached": _mapping(usage.get("prompt_tokens_details")).get("cached_tokens"),
        "total": usage.get("total_tokens"),
    }
    counts: dict[str, Any] = {
        name: count
        for name, count in reported.items()
        if isinstance(count, int | float) and 0 <= count < math.inf
    }
    upstream, cached, total = (counts.pop(name, 0) for name in ("upstream", "cached", "total"))
    # With the user's own key, a gateway's cost is only its fee. Otherwise it includes the rest.
    if upstream and usage.get("is_byok", upstream > counts.get("cost_usd", 0)):
        counts["cost_usd"] = counts.get("cost_usd", 0) + upstream
    if cached > counts.get("input_tokens", math.inf):  # some servers count these apart
        counts["input_tokens"] += cached
    if total and "input_tokens" in counts:  # some servers count the thinking in the total alone
        counts["output_tokens"] = max(
            counts.get("output_tokens", 0), total - counts["input_tokens"]
        )
    return counts


def _retry_after(headers: Mapping[str, str], text: str) -> float | None:
    """Seconds, from a header that gives milliseconds, seconds or a date, or from the body."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            seconds = float(headers[name]) / per_second
            if 0 <= seconds < math.inf:
                return seconds
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time())
    delay = _RETRY_DELAY.search(text)
    return float(delay[1]) if delay else None


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _first(value: object) -> object:
    return value[0] if isinstance(value, list) and value else None
