"""Clips that caught an error, login or robot check in place of the page, or whatever was on the clipboard."""

import re

from wikid.claims import ASSISTANT, Document
from wikid.errors import HeldError
from wikid.text import languages
from wikid.text.words import count_tokens, shorten

_MAX_TOKENS = 350
_SUBSTANTIAL = 12  # tokens; shorter lines are buttons and labels
_TALK_FOR_EACH = 3  # lines of it, for each substantial one
_WALL_TOKENS = 90
_WALL_TOPICS = 3
_REMEDY = "Clip the page again, or run `wikid retry` to compile it as it is."
_PATH = re.compile(
    r"""["'`]?(?:file://|~?/|\.\.?/|[A-Za-z]:[\\/]|\\\\?)[^\s\\/](?>(?:[^\\/]*[\\/])*)"""
    r"""(?:[^.!?]{0,80}|.{0,80}\.\w{1,6})["'`]?"""
)
# One word that is none of any language, such as an address, a key or a file's name. Or figures alone.
_STRAY = re.compile(
    r"(?=\S*[\d@/_=]|\S+\.\w)[!-~]{6,}|[\d\s()+.-]{6,}|[\w ()-]{1,80}\.(pdf|docx?|xlsx?|pptx?|png|jpe?g|zip)"
)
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


def _is_a_wall(texts: list[str]) -> bool:
    text = " ".join(texts).casefold()
    topics = {found[0] for found in languages.pattern_of_all("junk_topics").finditer(text)}
    talks_to_the_visitor = re.search(r"\b(your?|please)\b", text) is not None
    return count_tokens(text) <= _WALL_TOKENS and len(topics) >= _WALL_TOPICS and talks_to_the_visitor


def suspicion(document: Document) -> HeldError | None:
    """Why to hold it: it is short, and either is no text at all, or shows a notice and says little else."""
    if sum(count_tokens(unit.text) for unit in document.units) > _MAX_TOKENS or _is_no_page(document):
        return None
    texts = [unit.text for unit in document.units if unit.kind != "figure"]
    if notice := _notice_in(document, texts):
        return HeldError(f"It looks like an error or login page (“{shorten(notice, 60)}”)", _REMEDY)
    is_prose = all(unit.kind in ("sentence", "figure") for unit in document.units)
    if texts and is_prose and (_STRAY.fullmatch(" ".join(texts)) or all(map(_PATH.fullmatch, texts))):
        # It may be a password, so it is not repeated.
        return HeldError("It holds only a path, an address or a code, perhaps from the clipboard", _REMEDY)
    return None


def _is_no_page(document: Document) -> bool:
    """Data, speech, highlights, or a person's own code. A chatbot's page shows errors too, which pass for its words."""
    voices = {unit.speaker for unit in document.units} - {"", ASSISTANT if document.url else ""}
    is_placed = any(unit.locator.startswith(("t=", "url=", "location=")) for unit in document.units)
    has_exhibits = not document.url and any(unit.kind in ("code", "math", "table") for unit in document.units)
    return bool(voices) or is_placed or has_exhibits or any(unit.data for unit in document.units)


def _notice_in(document: Document, texts: list[str]) -> str:
    title = re.split(r" [|·–—-] ", document.title) if document.url else []
    lines = list(dict.fromkeys([*title, *(unit.heading for unit in document.units), *texts]))
    notices = [line for line in lines if _is_notice(line)]
    labels = [line for line in lines if languages.pattern_of_all("junk_labels", _LABEL).fullmatch(line)]
    if not notices and len(labels) < (1 if document.url else 2) and not (document.url and _is_a_wall(texts)):
        return ""
    small_talk = languages.pattern_of_all("junk_small_talk", "(?i)<words>")
    talk = {*notices, *labels, *filter(small_talk.search, texts)}
    exhibits = {unit.text for unit in document.units if unit.kind in ("code", "math", "table")}
    substance = [
        text for text in texts if text not in talk and (text in exhibits or count_tokens(text) >= _SUBSTANTIAL)
    ]
    # A site's error page may explain itself in a line or two. With no notice, nothing may be of substance.
    allowed = len(talk) // _TALK_FOR_EACH if notices and document.url else 0
    return [*notices, *labels, *texts][0] if len(substance) <= allowed else ""
