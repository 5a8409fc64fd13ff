"""Clips that caught an error, login or robot check in place of the page."""

import re

from wikid.claims import Document
from wikid.errors import HeldError
from wikid.text import languages
from wikid.text.words import count_tokens, shorten

_MAX_TOKENS = 350
_SUBSTANTIAL = 12  # tokens; shorter lines are buttons and labels
_STATUS_LINE = (
    r"(?i)((http )?error:? ?)?([45]\d\d\W*(<entries>|error)|<entries>)(\W*[45]\d\d)?(\W*$|\W+(?-i:[A-Z]))"
    r"|(http )?error:? [45]\d\d\W*$"
)
# Labels also head people's own notes, so one alone counts only in a clip from the web.
_LABEL = r"(?i)(<entries>|[45]\d\d)\W*"


def _is_notice(line: str) -> bool:
    """An error page is too short to show its language, so the phrases of all are tried."""
    patterns = (("http_statuses", _STATUS_LINE), ("junk_notices", "(?i)<entries>"))
    return any(languages.pattern_of_all(key, template).match(line) for key, template in patterns)


def suspicion(document: Document) -> HeldError | None:
    """Why to hold it: it is short, shows such a notice, and otherwise only talks to the visitor."""
    if sum(count_tokens(unit.text) for unit in document.units) > _MAX_TOKENS:
        return None
    if any(unit.data or unit.speaker or unit.kind in ("code", "math", "table") for unit in document.units):
        return None
    texts = [unit.text for unit in document.units if unit.kind != "figure"]
    title = re.split(r" [|·–—-] ", document.title) if document.url else []
    lines = list(dict.fromkeys([*title, *(unit.heading for unit in document.units), *texts]))
    notices = [line for line in lines if _is_notice(line)]
    labels = [line for line in lines if languages.pattern_of_all("junk_labels", _LABEL).fullmatch(line)]
    if not notices and len(labels) < (1 if document.url else 2):
        return None
    small_talk = languages.pattern_of_all("junk_small_talk", "(?i)<words>")
    rest = (text for text in texts if text not in notices and not small_talk.search(text))
    if any(count_tokens(text) >= _SUBSTANTIAL for text in rest):
        return None
    remedy = "Clip the page again, or run `wikid retry` to compile it as it is."
    return HeldError(f"It looks like an error or login page (“{shorten([*notices, *labels][0], 60)}”)", remedy)
