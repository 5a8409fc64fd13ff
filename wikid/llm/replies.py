"""From the text that a model sent to a typed reply."""

import json
import re
from typing import TypeVar

import msgspec
from msgspec import Struct, inspect

from wikid.errors import ReplyError
from wikid.llm.shapes import conform

_Reply = TypeVar("_Reply", bound=Struct)
_REMEDY = "Run `wikid retry`. If it keeps happening, check the model with `wikid doctor`, or choose a larger one."
_OPENS_REASONING = re.compile(
    r"\s*(<(think|thinking|thought|reasoning)>|\[THINK\]|(<\|start\|>\w+)?<\|channel\|?>\s*(analysis|thought))", re.I
)
_CLOSES_REASONING = re.compile(
    r"</(think|thinking|thought|reasoning)>|\[/THINK\]|<\|channel\|>\s*final|<channel\|>", re.I
)
_OPENS_ANSWER = re.compile(r"\s*(```\w*\s*)?\{")
_OBJECT = re.compile(r'\{\s*["}]')
# LaTeX commands that JSON would read as a control character and some letters. Prose has no backspace or form feed.
_COMMAND = (
    r"[bf][A-Za-z]|(?:n(?:abla|atural|eg|eq|ewline|geq|leq|mid|olimits|onumber|orm|ot|otin|u)"
    r"|r(?:angle|brace|brack|ceil|ef|floor|ho|ight[a-z]*|m|[vV]ert)"
    r"|t(?:ag|anh?|au|ext[a-z]*|frac|herefore|heta|ilde|imes|o|op|riangle[a-z]*))(?![A-Za-z])"
)
_ESCAPE = re.compile(rf'\\(?!{_COMMAND})(["\\/bfnrt]|u[0-9a-fA-F]{{4}})|\\(\')?')


def without_reasoning(text: str) -> str | None:
    """None if the reasoning never ended."""
    if _OPENS_ANSWER.match(text):
        return text
    # Some chat templates open the block themselves, so only its end is in the reply.
    if end := _CLOSES_REASONING.search(text):
        return without_reasoning(text[end.end() :]) if _OPENS_REASONING.match(text, end.end()) else text[end.end() :]
    return None if _OPENS_REASONING.match(text) else text


def answer_in(text: str) -> str:
    answer = without_reasoning(text)
    if answer is None:
        raise ReplyError("The model's reasoning never ended, so it gave no answer", _REMEDY)
    if not answer.strip():
        raise ReplyError("The model's reply was empty", _REMEDY)
    return answer.encode(errors="ignore").decode()


def parse(text: str, reply_type: type[_Reply]) -> _Reply:
    answer = answer_in(text)
    start = _OBJECT.search(answer)
    if start is None:
        raise ReplyError("The model's reply was not JSON", _REMEDY)
    escaped = _ESCAPE.sub(lambda match: match[0] if match[1] else match[2] or "\\\\", answer[start.start() :])
    try:
        found, _ = json.JSONDecoder(strict=False).raw_decode(escaped)
    except (ValueError, RecursionError) as error:
        raise ReplyError("The model's reply was not valid JSON", _REMEDY) from error
    # With defaults for every field, any object at all would pass as an empty reply.
    if found and not found.keys() & set(reply_type.__struct_encode_fields__):
        raise ReplyError("The model's reply had none of the fields that were asked for", _REMEDY)
    try:
        return msgspec.convert(conform(found, inspect.type_info(reply_type)), reply_type, strict=False)
    except msgspec.ValidationError as error:
        raise ReplyError(f"The model's reply had the wrong shape ({error})", _REMEDY) from error
