"""Read a server's complaint: is it worth another try, and what should the user change?"""

import logging
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from ..errors import ContextOverflowError, LLMError
from ..keys import hide_keys
from ..messages import Json, mend

log = logging.getLogger(__name__)

# Providers disagree on status codes and on the shape of the body, so we search its whole text.
OVERFLOW = re.compile(
    r"context.(length|size|window|limit)|range of input length|exceeded model token limit"
    r"|input token count|exceeds the (available )?context|(prompt|input) (is )?too long"
    r"|\"code\": ?\"?1261\b"
)
NO_BALANCE = re.compile(
    r"insufficient_quota|insufficient.balance|credit_balance_exhausted|spend_limit|arrearage"
    r"|exceeded_current_quota|\"code\": ?\"?1113\b"
)
BAD_KEY = re.compile(r"(invalid|incorrect).api.?key|api.key.(not.valid|invalid)")
UNKNOWN_MODEL = re.compile(
    r"model.{0,80}(not.found|not.exist)|模型不存在|(unknown|invalid|no such|not a valid).model"
)
ADVICE = {
    "reasoning_effort": 'Set LLM_EXTRA_BODY={"reasoning_effort": "none"} in .env.',
    "enable_thinking": 'Set LLM_EXTRA_BODY={"enable_thinking": false} in .env.',
    "responses api|v1/responses": "Set LLM_MODEL_ID to a model with tools in Chat Completions.",
    "not support tools|tool-call-parser|--jinja": (
        "Set LLM_MODEL_ID to a model that can call tools, or turn tools on in its server."
    ),
}
WAIT = re.compile(r"(?:retry|try again)[a-z_ \":]{,10}(\d+(?:\.\d+)?) ?(ms|s)")
UNSUPPORTED = re.compile(r"support|unknown|unrecogni|only|not (allowed|permitted)|deprecated")
# We can do without these when a server refuses them. The last four are one provider's own
# fields, which another may refuse when a conversation moves there.
OPTIONAL_FIELDS = (
    *("stream_options", "stop"),
    *("reasoning_content", "reasoning_details", "reasoning", "extra_content"),
)
SAMPLING_FIELDS = ("temperature", "top_p", "seed")
CHECK_URL = "Check LLM_BASE_URL: it is the API's address, and often ends in /v1."


class TemporaryError(LLMError):
    """A failure that may pass. `wait` is how many seconds the server asked us to wait."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class RejectedError(LLMError):
    """The server objects to something in the request. `body` is its whole complaint."""

    def __init__(self, message: str, body: str = "") -> None:
        super().__init__(message)
        self.body = body


def explain(status: int, body: str, headers: Mapping[str, str]) -> LLMError:
    """Choose the error for a failed request."""
    body = hide_keys(mend(body))
    text = body.lower()
    wait = retry_after(headers, text)
    said = f"The server said (HTTP {status}): {' '.join(body.split()):.600}"
    if OVERFLOW.search(text) and status != 429:
        return ContextOverflowError(
            f"The request does not fit the context window. Send less. {said}"
        )
    # Two providers use their no-balance error for a limit that passes in a moment.
    passes = "token-limit" in text or (status == 402 and wait is not None)
    if (status == 402 or NO_BALANCE.search(text)) and not passes:
        return LLMError(f"The account has no balance. Top it up, or change LLM_API_KEY. {said}")
    busy = TemporaryError(f"The server is busy or failing. Try again later. {said}", wait)
    if passes or status in (408, 409, 429) or status >= 500:
        return busy
    if status in (401, 403) or BAD_KEY.search(text):
        return LLMError(f"The key was refused. Check LLM_API_KEY against LLM_BASE_URL. {said}")
    if UNKNOWN_MODEL.search(text):
        return LLMError(f"The server has no such model. Check LLM_MODEL_ID. {said}")
    if status in (404, 405) or text.lstrip().startswith("<"):
        return LLMError(f"There is no such API at this address. {CHECK_URL} {said}")
    if status == 200:  # an error inside a reply, with no code that says whose fault it is
        return busy
    fix = next((f" {fix}" for sign, fix in ADVICE.items() if re.search(sign, text)), "")
    return RejectedError(f"The request was refused.{fix} {said}", body)


def retry_after(headers: Mapping[str, str], text: str) -> float | None:
    """The wait that the server asks for, in a header or in the words of its complaint."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    said = WAIT.search(text)
    return float(said[1]) / (1000 if said[2] == "ms" else 1) if said else None


def without_refused(body: Json, error: RejectedError) -> Json:
    """Return the request without an optional field that the error names, or raise the error."""
    if "max_tokens" in body and "max_completion_tokens" in error.body:
        return without_fields(body, ["max_tokens"]) | {"max_completion_tokens": body["max_tokens"]}
    named = [name for name in OPTIONAL_FIELDS if name in error.body]
    for name in SAMPLING_FIELDS:  # A value that is merely out of range stays an error.
        if name in body and name in error.body and UNSUPPORTED.search(error.body.lower()):
            log.warning("The model does not take this %s, so it uses its own.", name)
            named.append(name)
    if (lighter := without_fields(body, named)) == body:
        raise error
    return lighter


def without_fields(data: Json, names: list[str]) -> Json:
    kept = {name: value for name, value in data.items() if name not in names}
    for part in ("messages", "tool_calls"):
        if kept.get(part):
            kept[part] = [without_fields(item, names) for item in kept[part]]
    return kept
