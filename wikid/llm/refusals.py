"""What a server means when it says no."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from wikid.errors import OutageError, ReplyError, TooLongError, WikidError
from wikid.llm.suspects import BreakdownError
from wikid.text.words import shorten

_NO_CREDIT = re.compile(r"insufficient.(quota|credit|balance|funds)|credit.balance|(spend|usage)_limit_exceeded", re.I)
_BAD_KEY = re.compile(r"api.?key", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such|not a valid) model|no models? (is |are )?loaded|failed to load model"
    r"|model\b.{0,80}\b(not found|not exist)",
    re.I,
)
_OVERFLOW = re.compile(
    r"context.(length|size|window)|(prompt|input) is too long|input token count.*exceeds|request too large", re.I
)
_WINDOW = re.compile(
    r"(?:n_ctx\W+|context (?:length|size|window)(?: is| of)?(?: only)? \(?|tokens > |tokens allowed \()(\d{3,})", re.I
)
_BUSY = (408, 503, 504, 529)
_ABOUT_FORMAT = re.compile(r"response.format|json.(schema|object|mode)|requested parameters", re.I)


class OverflowedError(TooLongError):
    """The prompt was larger than the server's window."""

    def __init__(self, window: int) -> None:
        size = f" of {window:,} tokens" if window else ""
        super().__init__(
            f"The prompt did not fit the model's context window{size}",
            "Give the model a larger window (for Ollama, OLLAMA_CONTEXT_LENGTH), or lower `context_tokens`.",
        )
        self.window = window  # 0 if the server did not say


class RejectedError(ReplyError):
    """The server would not take the request as it was put. Other parameters may do."""

    def __init__(self, host: str, complaint: str) -> None:
        super().__init__(f"{host} rejected the request: {complaint}", "Check the model with `wikid doctor`.")
        self.complaint = complaint


def explain(host: str, status: int, body: object, headers: Mapping[str, str], key: str) -> WikidError:
    """An outage's cause holds none of the server's words: they vary, and the user is told once for each cause."""
    whole = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
    if status == 402 or _NO_CREDIT.search(whole):
        return OutageError(f"The account at {host} has no credit left", "Add credit; work then resumes by itself.")
    if (status in (401, 403) and "moderation" not in whole) or (status == 400 and _BAD_KEY.search(whole)):
        remedy = "Check the key, and that `api_key_env` or `api_key_file` in the settings says where it is."
        cause = f"{host} {'refused the API key' if key else 'wants an API key'} (HTTP {status})"
        # A firewall answers 403 to a text that it takes for an attack.
        return BreakdownError(cause, remedy, symptom="HTTP 403") if status == 403 else OutageError(cause, remedy)
    if status == 413 or (_OVERFLOW.search(whole) and (status != 429 or "too large" in whole)):
        window = _WINDOW.search(whole)
        return OverflowedError(int(window[1]) if window else 0)
    complaint = shorten(_message(body).replace(key, "[key]") if key else _message(body), 300)
    if status in (404, 500, 501) and _ABOUT_FORMAT.search(whole):
        return RejectedError(host, complaint)
    if status in (404, 405) or 300 <= status < 400 or (status < 429 and _NO_MODEL.search(whole)):
        return OutageError(
            f"{host} does not have that model, or has no API at that address (HTTP {status})",
            "Check `name` and `base_url` in the settings (it usually ends in /v1), and that the model is installed.",
        )
    if status in (400, 403, 415, 422):
        return RejectedError(host, complaint)
    remedy, wait = "wikid will try again by itself.", _retry_after(headers)
    if status == 429:
        return OutageError(f"{host} is limiting the rate of calls (HTTP 429)", remedy, wait)
    is_busy = status in _BUSY or wait is not None
    return BreakdownError(
        f"{host} is not working (HTTP {status})", remedy, wait, symptom=f"HTTP {status}", is_busy=is_busy
    )


def _message(body: object) -> str:
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict) and (inner := body.get("error") or body.get("message") or body.get("detail")):
        return _message(inner)
    return str(body)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "").strip()
    with suppress(ValueError):
        is_seconds = re.fullmatch(r"[\d.]+", value)
        seconds = float(value) if is_seconds else parsedate_to_datetime(value).timestamp() - time.time()
        return min(max(seconds, 0), 24 * 3600)
    return None
