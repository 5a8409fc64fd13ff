"""Reference lists and tables of contents. A heading alone never costs prose: "References" may be about C++."""

import re

_REFERENCES = re.compile(
    r"(\d+\.? )?(references?|bibliography|works cited|citations|footnotes|endnotes|external links|see also"
    r"|further reading|参考文献|參考文獻|参考资料|參考資料|參考來源"
    r"|外部链接|外部連結|参见|參見|相關條目|脚注|腳註|注釈|註釋"
    r"|出典|関連項目|外部リンク|bibliografia|collegamenti esterni|voci correlate|referências|ligações externas"
    r"|ver também)[:：]?",
    re.IGNORECASE,
)
_NAVIGATION = re.compile(
    r"(related (articles|posts|content)|(table of )?contents|navigation menu|share this|目次|目录|目錄)[:：]?",
    re.IGNORECASE,
)
_CITATION = re.compile(
    r"^\[?\d+[\].)]|^[↑^]|https?://|\b(doi|isbn|arxiv|et al|pp?\. ?\d|vol\.)|[(（.,，] ?(1[5-9]|20)\d\d[a-z]?[)）.,;:]",
    re.IGNORECASE,
)
_ENDS_SENTENCE = re.compile(r"[.!?:。！？：][\"'”’)）」]*$")
_ARTICLE_RESUMES = 300  # characters of prose that cite nothing


def names_back_matter(heading: str) -> bool:
    return bool(_REFERENCES.fullmatch(heading) or _NAVIGATION.fullmatch(heading))


class BackMatter:
    """Follows a document's headings, and is true while under one that announces back matter."""

    def __init__(self) -> None:
        self._references_level = 0
        self._in_navigation = False

    def __bool__(self) -> bool:
        return bool(self._references_level or self._in_navigation)

    def see_heading(self, text: str, level: int) -> None:
        self._in_navigation = bool(_NAVIGATION.fullmatch(text))
        if not 0 < self._references_level < level:
            self._references_level = level if _REFERENCES.fullmatch(text) else 0

    def drops(self, paragraph: str) -> bool:
        if not self:
            return False
        if not _ENDS_SENTENCE.search(paragraph) or (self._references_level and _CITATION.search(paragraph)):
            return True
        if len(paragraph) >= _ARTICLE_RESUMES:
            self._references_level, self._in_navigation = 0, False
        return False
