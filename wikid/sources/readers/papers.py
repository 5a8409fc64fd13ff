"""The title of a paper whose file has a number or a nickname for a name."""

import re

from wikid.text import languages
from wikid.text.words import stop_words

_FRONT_LINES = 80  # the abstract starts within so many
_TITLE_STARTS_WITHIN = 5  # lines
_MAX_TITLE = 200
_PREPRINT_NUMBER = re.compile(r"\d{4}\.\d{4,5}(v\d+)?")
# Text taken from small capitals has a gap after each word's first letter: `A BSTRACT`.
_SMALL_CAPITALS_GAP = re.compile(r"(?<=\b[A-Z]) (?=[A-Z]{2})")
_ADDRESS_OR_FOOTNOTE = re.compile(r"@|://|[*∗†]|[a-z]\d\b")


def title_of(text: str, file_stem: str) -> str:
    """From its first lines. Empty if the text is no paper, or does not open with a title."""
    lines = [" ".join(line.split()) for line in text.lstrip().split("\n", _FRONT_LINES)[:_FRONT_LINES]]
    if not _PREPRINT_NUMBER.fullmatch(file_stem) and not any(map(_opens_an_abstract, lines[1:])):
        return ""
    filled = [at for at, line in enumerate(lines) if line][:_TITLE_STARTS_WITHIN]
    start = next((at for at in filled if not _is_an_imprint(lines[at])), None)
    if start is None or not _may_be_a_title(lines[start]):
        return ""
    title = lines[start]
    for line in lines[start + 1 : start + 3]:
        if not _may_be_a_title(line) or not _runs_on(title, line):
            break
        title += f" {line}"
    return _in_title_case(title) if title.isupper() else title


def _opens_an_abstract(line: str) -> bool:
    heading = languages.pattern_of_all("abstract_headings", r"(?i)[#* ]*<entries>\**($|[.:：—–-])")
    return heading.match(_SMALL_CAPITALS_GAP.sub("", line)) is not None


def _is_an_imprint(line: str) -> bool:
    return languages.pattern_of_all("imprints", "(?i)<words>").search(line) is not None or line.isdigit()


def _may_be_a_title(line: str) -> bool:
    is_prose = line.endswith((".", "。")) or len(line) > _MAX_TITLE
    is_other_front_matter = _ADDRESS_OR_FOOTNOTE.search(line) is not None or _opens_an_abstract(line)
    return line[:1].isalnum() and not is_prose and not is_other_front_matter


def _runs_on(title: str, line: str) -> bool:
    """Authors' names look like the rest of a title, so only a broken phrase shows that there is more."""
    joints = {title.split()[-1].lower(), line.split()[0].lower()}
    is_broken = title.endswith((":", "-", ",")) or line[0].islower() or not joints.isdisjoint(stop_words("en"))
    return is_broken or (title.isupper() and line.isupper())


def _in_title_case(title: str) -> str:
    if len(_SMALL_CAPITALS_GAP.findall(title)) > 2:
        title = _SMALL_CAPITALS_GAP.sub("", title)
    first, *rest = title.title().split()
    return " ".join([first, *(word.lower() if word.lower() in stop_words("en") else word for word in rest)])
