import json

import pytest

from wikid.claims import READER
from wikid.sources.readers import formats

ONE, TWO, NOTE = "The tide turns twice a day.", "Spring tides follow the full moon.", "I doubt this."


def clippings(*entries):
    return "".join(
        f"\ufeff{book}\r\n- {label} | Added on Monday\r\n\r\n{text}\r\n==========\r\n" for book, label, text in entries
    )


def test_a_kindle_keeps_each_passage_once_and_in_its_order(heard, tmp_path):
    book = "Tides (2nd ed.) (Brenn, Ada)"
    text = clippings(
        (book, "Your Highlight on page 40 | Location 512-513", TWO),
        (book, "Your Highlight on page 9 | Location 170-170", "The tide"),
        (book, "Your Bookmark on page 9 | Location 171", ""),
        (book, "Your Highlight on page 9 | Location 170-172", ONE),
        (book, "Your Note on page 9 | Location 172", "I doubt"),
        (book, "Your Note on page 9 | Location 172", NOTE),
        (book, "Your Highlight at location 900-901", "<You have reached the clipping limit for this item>"),
    )
    assert heard(text, "My Clippings.txt") == [f"@page=9| {ONE}", f"{READER} @page=9| {NOTE}", f"@page=40| {TWO}"]
    document = formats.parse(tmp_path / "My Clippings.txt")
    assert (document.title, document.author) == ("Tides (2nd ed.)", "Ada Brenn")


@pytest.mark.parametrize(
    ("highlight", "note"),
    [
        ("Ihre Markierung bei Position 17-18", "Ihre Notiz bei Position 18"),
        ("您在位置 #17-18的标注", "您在位置 #18 的笔记"),
        ("Highlight Loc. 17-18", "Note Loc. 18"),
    ],
)
def test_a_kindle_with_several_books_in_any_language(heard, highlight, note):
    text = clippings(("Tides (Ada)", highlight, ONE), ("Moons (Bo)", highlight, TWO), ("Tides (Ada)", note, NOTE))
    assert heard(text, "a.txt") == [
        f"Ada @location=17| {ONE}",
        f"{READER} @location=18| {NOTE}",
        f"Bo @location=17| {TWO}",
    ]


def kindle_notebook(*entries):
    notes = "".join(
        f"<h3 class='noteHeading'>{label}</div><div class='noteText'>{text}</h3>" for label, text in entries
    )
    return f"<div class='bookTitle'>Tides</div><div class='authors'>Brenn, Ada</div>{notes}"


FIELDS = "# Tides\n\n## Metadata\n- Author: [[Ada Brenn]]\n- Full Title: Tides\n- Category: #books\n\n## Highlights\n"
EXPORTS = {
    "readwise.md": f"{FIELDS}- # PART ONE ([Page 1](https://example.org/1))\n    - Note: .h1\n"
    f"- {ONE} ([Page 9](https://example.org/9)) ^rw1\n    - Note: {NOTE}\n    - Tags: [[sea]]\n"
    f"## New highlights added May 4, 2026\n- {TWO} ([Page 40](https://example.org/40))\n- {ONE}",
    "logseq.md": f"title:: Tides\nauthor:: [[Ada Brenn]]\n\n- Highlights first synced by [[Readwise]]\n"
    f"\t- {ONE} ([Page 9](https://readwise.io/open/9))\n\t\t- **Note**: {NOTE}\n"
    f"\t- {TWO} ([Page 40](https://readwise.io/open/40))",
    "kindle-plugin.md": f"{FIELDS}{ONE} — page: [9](kindle://book?location=9) ^ref-1\n\n{NOTE}\n\n---\n"
    f"{TWO} — page: [40]() ^ref-2\n\n---\n",
    "zotero.md": f"---\ntitle: Tides\nauthor: Ada Brenn\n---\n# Annotations\n(5/4/2026, 3:04:12 PM)\n\n"
    f"“{ONE}” ([Brenn, 2020, p. 9](zotero://select/a)) ([pdf](zotero://open-pdf/b?page=11)) {NOTE}\n\n"
    f"“{TWO}” ([Brenn, 2020, p. 40](zotero://select/a)) ([pdf](zotero://open-pdf/b?page=42))",
    "quotes.md": f"# Tides\nAuthor: Ada Brenn\n\n## Highlights\n\n> {ONE}\n\nPage 9\n\n{NOTE}\n\n> {TWO}\n> — Page 40",
    "callouts.md": f"{FIELDS}> [!quote] Page 9\n> {ONE}\n\n> [!note]\n> {NOTE}\n\n> [!quote] Page 40\n> {TWO}\n",
    "labelled.txt": f"{FIELDS}- 📖 Chapter:: One\n- Page: 9\n- 🎯 Highlight:: {ONE}\n- 📝 Note:: {NOTE}\n\n"
    f"- Page: 40\n- 🎯 Highlight:: {TWO}\n- 📙 Highlight Link:: [Open](ibooks://1)",
    "no-heading.md": f"# Tides\nAuthor: Ada Brenn\n\n### Page 9 @ 05 May 2026 10:00:00 AM\n*{ONE}*\n\n---\n{NOTE}\n\n"
    f"### Page 40 @ 05 May 2026 10:05:00 AM\n*{TWO}*",
    "readwise.csv": "Highlight,Book Title,Book Author,Note,Location Type,Location\n"
    f"{ONE},Tides,Ada Brenn,{NOTE},page,9\n{TWO},Tides,Ada Brenn,,page,40\n",
    "kindle.csv": "Your Kindle Notes For:,,,\nTides,,,\nby Ada Brenn,,,\nAnnotation Type,Location,Starred,Annotation\n"
    f"Highlight (Yellow),Page 9,,{ONE}\nNote,Page 9,,{NOTE}\nHighlight (Blue),Page 40,,{TWO}\n",
    "koreader.json": json.dumps(
        {
            "title": "Tides",
            "author": "Ada Brenn",
            "entries": [{"text": ONE, "page": 9, "note": NOTE}, {"text": TWO, "page": 40}],
        }
    ),
    "kindle.html": kindle_notebook(
        ("Highlight (<span>blue</span>) - Notes on tides &gt; Page 9 · Location 170", ONE),
        ("Note - Page 9 · Location 171", NOTE),
        ("Highlight (<span>blue</span>) - Page 40 · Location 512", TWO),
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same(heard, tmp_path, name):
    assert heard(EXPORTS[name], name) == [f"@page=9| {ONE}", f"{READER} @page=9| {NOTE}", f"@page=40| {TWO}"]
    document = formats.parse(tmp_path / name)
    assert (document.title, document.author) == ("Tides", "Ada Brenn")


def test_a_passage_of_a_web_page_is_placed_by_its_link(heard):
    text = f"{FIELDS}- {ONE} — [Updated on 2026-05-04](https://hyp.is/1) — Group: #Public\n    - Annotation: {NOTE}"
    assert heard(text) == [f"@url=https://hyp.is/1| {ONE}", f"{READER} @url=https://hyp.is/1| {NOTE}"]


def test_an_article_with_a_section_of_highlights_is_an_article(heard):
    text = f"## Highlights\n\n> {ONE}\n\nSo the pilot said.\n\n## The season\n\n" + "It was a long one. " * 20
    assert heard(text)[:2] == [ONE, "So the pilot said."]
    manual = "# Annotations\n\nThey hold data.\n\n> Keys are short.\n\nNote: They are text.\n\nTools read them."
    assert not any("| " in line for line in heard(manual))
    assert heard("> **ada** · 2026-01-05\n>\n> Note: It is deep.") == ["ada| Note: It is deep."]


def test_a_note_is_the_readers_and_confirms_nothing(either):
    facts = "Ada Lovelace was an English mathematician. Ada Lovelace wrote notes in 1843. Ada Lovelace died in 1852."
    either.clip("Life", facts).clip("Tides", f"{FIELDS}- {ONE} ([Location 9](https://example.org))\n  - Note: {facts}")
    either.run()
    assert "confidence: low" in either.read("wiki/entities/Ada Lovelace.md")
    assert "*(Your note; location 9)*" in either.claim_line("wiki/sources/Tides (source).md", "died")


def test_lists_name_the_reader_in_the_vaults_language(offline):
    offline.configure('language = "it"')
    fact = "Ada Lovelace was a mathematician. Ada Lovelace wrote {} notes on the engine."
    offline.clip("Life", fact.format(7))
    offline.clip("Tides", f"{FIELDS}- {ONE} ([Location 9](https://example.org))\n  - Note: {fact.format(8)}").run()
    assert "La tua nota: Ada Lovelace wrote 8" in offline.read("wiki/overview.md")


def test_a_model_cannot_cite_a_note_together_with_its_passage(online):
    claim = {"evidence": [1, 2], "text": "The tide turns twice a day, which is doubtful."}
    online.model.handlers["extract"] = lambda prompt: {"claims": [claim]}
    online.clip("Tides", f"{FIELDS}- {ONE} ([Location 9](https://example.org))\n  - Note: {NOTE}").run()
    page = online.read("wiki/sources/Tides (source).md")
    assert f"- {ONE} *(location 9)*" in page and f"- {NOTE} *(Your note; location 9)*" in page
