import json
import shutil
import sys
from datetime import datetime

import openpyxl
import pytest
import reader_samples as samples

from wikid.claims import ASSISTANT
from wikid.errors import HeldError, SourceError
from wikid.sources.readers import formats, limits

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="tesseract is not installed")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def seen(document, *fields):
    return [
        tuple(getattr(unit, name) for name in ("text", *fields)) if fields else unit.text for unit in document.units
    ]


def test_pdf_sentences_know_their_page_and_heading(write):
    filler = ["The harbour keeps a record of every tide that", "comes in, and of every ship that leaves on it."]
    pages = [
        [
            ("Tide Tables", 22),
            *filler,
            "The highest tide in the record came in the win-",
            "ter of a very stormy year and",
        ],
        ["flooded the quay. It was rebuilt.", ("Ships", 15), *filler],
        [*filler, ("References", 15), "[1] Office, H. (1999). Tables."],
    ]
    pages = [[f"Harbour report {number}", *lines, str(number)] for number, lines in enumerate(pages, 1)]
    document = formats.read(write("tides.pdf", samples.pdf(pages)))
    record = " ".join(filler)
    assert document.title == "Tide Tables"
    assert seen(document, "locator", "heading") == [
        (record, "page=1", "Tide Tables"),
        (
            "The highest tide in the record came in the winter of a very stormy year and flooded the quay.",
            "page=1",
            "Tide Tables",
        ),
        ("It was rebuilt.", "page=2", "Tide Tables"),
        (record, "page=2", "Ships"),
        (record, "page=3", "Ships"),
    ]


def test_a_book_of_a_thousand_pages(write):
    pages = [[f"Fact number {number} is on this page."] for number in range(1, 1001)]
    document = formats.parse(write("book.pdf", samples.pdf(pages)))
    assert seen(document, "locator") == [(page[0], f"page={number}") for number, page in enumerate(pages, 1)]


@needs_tesseract
@pytest.mark.parametrize(("name", "make"), [("scan.pdf", samples.scanned_pdf), ("scan.png", samples.png)])
def test_ocr(write, name, make):
    document = formats.parse(write(name, make("The harbour opened in 1886.")))
    assert seen(document) == ["The harbour opened in 1886."]
    assert "OCR" in document.warning


@pytest.mark.parametrize(("name", "make"), [("scan.pdf", samples.scanned_pdf), ("scan.png", samples.png)])
def test_a_scan_is_held_without_tesseract(write, monkeypatch, name, make):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(HeldError, match="Install tesseract"):
        formats.parse(write(name, make("The harbour opened in 1886.")))


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for tesseract is a shell script")
@pytest.mark.parametrize(("script", "cause"), [("/bin/sleep 4", "no progress"), ("kill -9 $PPID", "crashed")])
def test_a_parser_that_hangs_or_crashes_is_that_source_s_failure(write, tmp_path, monkeypatch, script, cause):
    write("tesseract", f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    if cause == "no progress":
        monkeypatch.setattr(limits, "STALL_SECONDS", 1)
    with pytest.raises(SourceError, match=cause):
        formats.read(write("scan.png", samples.png("Anything.")))


def test_docx(tmp_path):
    def run(text, space="w"):
        return f"<{space}:r><{space}:t>{text}</{space}:t></{space}:r>"

    def cell(text):
        return f"<w:tc><w:p>{run(text)}</w:p></w:tc>"

    rows = "".join(f"<w:tr>{cell(a)}{cell(b)}</w:tr>" for a, b in ("ab", "12"))
    power = f"<m:sSup><m:e>{run('t', 'm')}</m:e><m:sup>{run('2', 'm')}</m:sup></m:sSup>"
    body = (
        f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{run("Tides")}</w:p><w:p>{run("# 1 is *not* [a](b).")}</w:p>'
        f"<w:tbl>{rows}</w:tbl><w:p><m:oMathPara><m:oMath><m:f><m:num>{run('h', 'm')}</m:num>"
        f"<m:den>{power}</m:den></m:f></m:oMath></m:oMathPara></w:p>"
    )
    document = formats.parse(samples.docx(tmp_path / "a.docx", body))
    assert document.title == "Tides"
    assert seen(document, "kind") == [
        ("# 1 is *not* [a](b).", "sentence"),
        ("a\tb\n1\t2", "table"),
        (r"\frac{h}{{t}^{2}}", "math"),
    ]


def test_pptx(tmp_path):
    file = samples.pptx(tmp_path / "a.pptx", [("Tides", "They turn."), ("Ships", "They wait.")], notes="Say it slowly.")
    assert seen(formats.parse(file), "locator", "heading") == [
        ("They turn.", "slide=1", "Tides"),
        ("Say it slowly.", "slide=1", "Tides"),
        ("They wait.", "slide=2", "Ships"),
    ]


def test_epub(tmp_path):
    document = formats.parse(samples.epub(tmp_path / "a.epub", ["<h1>Ebb</h1><p>Out.</p>", "<h1>Flood</h1><p>In.</p>"]))
    assert (document.title, document.author) == ("Tides", "Harbour Office")
    assert seen(document, "heading") == [("Out.", "Ebb"), ("In.", "Flood")]


def test_a_saved_page_is_its_article(write):
    page = """<!-- saved from url=(0025)https://example.org/tides -->
    <meta charset=windows-1251><title>Tides</title>
    <script>var hidden = "Never shown.";</script><header>The best site of all.</header><nav>Go somewhere.</nav>
    <form><div class="has-sidebar"><h2 id="social-history">Ebb</h2><p>The tide, прилив, goes out twice a day.
    <p>It follows <span class=katex><math><annotation encoding="application/x-tex">h_0 * t</annotation></math>h0</span>
    and \\(a_1 * b_1\\).<pre><code class="language-py">if a:\n    b[1] = "```"</code></pre>
    <div class="share-buttons">Tell a friend.</div><p hidden>Unseen.</div></form><footer>All rights kept.</footer>"""
    document = formats.parse(write("a.html", page.encode("cp1251")))
    assert (document.title, document.url) == ("Tides", "https://example.org/tides")
    assert seen(document, "heading", "info") == [
        ("The tide, прилив, goes out twice a day.", "Ebb", ""),
        ("It follows $h_0 * t$ and $a_1 * b_1$.", "Ebb", ""),
        ('if a:\n    b[1] = "```"', "Ebb", "py"),
    ]


def test_captions_are_joined_into_timed_sentences(write):
    captions = (
        "1\n00:01:05,200 --> 00:01:07,000\n{\\an8}<i>The tide comes</i>\n\n"
        "2\n00:01:07,000 --> 00:01:09,000\nin at six. Ships\nwait &amp; see.\n"
    )
    assert seen(formats.read(write("a.srt", captions)), "locator") == [
        ("The tide comes in at six.", "t=00:01:05"),
        ("Ships wait & see.", "t=00:01:07"),
    ]


def test_rolling_captions_say_each_word_once(write):
    lines = [f"these are the words of line {number}" for number in range(40)]
    cues = (f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{lines[n - 1] if n else ''} \n{lines[n]}" for n in range(40))
    document = formats.read(write("a.vtt", "WEBVTT\n\n" + "\n\n".join(cues)))
    assert " ".join(seen(document)) == " ".join(lines)
    assert len({unit.locator for unit in document.units}) > 3


def test_caption_voices(write):
    captions = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Pilot>Is it in?\n\n00:02.000 --> 00:03.000\n<v Mate>It is.\n"
    assert seen(formats.read(write("a.vtt", captions)), "speaker") == [("Is it in?", "Pilot"), ("It is.", "Mate")]


@pytest.mark.parametrize(
    "content",
    [
        'port,depth\nBrest,"9,5"\nCork,12\n',
        "port;depth\r\nBrest;9,5\r\n;\r\nCork;12",
        '```csv\nport,depth\nBrest,"9,5"\n\x1b[32mCork\x1b[0m,12\n```\n',
        "sep=|\nport|depth\nBrest|9,5\nCork|12\n",
        "\nport\tdepth\t\nBrest\t9,5\t\n\nCork\t12\t\n",
    ],
)
def test_a_table_is_described_and_its_rows_are_data(write, content):
    assert seen(formats.read(write("a.csv", content)), "data") == [
        ("The table has 2 rows, with the columns port, depth.", False),
        ("port: Brest; depth: 9,5", True),
        ("port: Cork; depth: 12", True),
    ]


def test_xlsx(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.title = "Ports"
    for row in (["Survey of ports"], [], ["port", "day", "full"], ["Cork", datetime(2026, 1, 2), 0.07]):
        workbook.active.append(row)
    workbook.active["C4"].number_format = "0%"
    workbook.create_sheet("Blank")
    workbook.save(tmp_path / "a.xlsx")
    assert seen(formats.parse(tmp_path / "a.xlsx"), "heading", "data") == [
        ("Survey of ports", "Ports", False),
        ("The table has 1 row, with the columns port, day, full.", "Ports", False),
        ("port: Cork; day: 2026-01-02; full: 7%", "Ports", True),
    ]


@pytest.mark.parametrize("form", ["[{},\n{}]", "{}\n{}\n"])
def test_json_records(write, form):
    content = form.format('{"port": "Cork", "depth": {"low": 1.10}}', '{"port": "Brest", "open": false}')
    assert seen(formats.read(write("a.json", content)), "data") == [
        ("The file has 2 records, with the fields port, depth, open.", False),
        ("port: Cork; depth.low: 1.10", True),
        ("port: Brest; open: false", True),
    ]


def chatgpt_export():
    def node(parent, role, text):
        return {"parent": parent, "message": {"author": {"role": role}, "content": {"parts": [text]}}}

    mapping = {
        "root": {"parent": None, "message": None},
        "s": node("root", "system", "Be brief."),
        "q": node("s", "user", "When is high tide?"),
        "kept": node("q", "assistant", "At **six**.\ue200cite\ue202turn0\ue201"),
        "regenerated": node("q", "assistant", "At nine."),
    }
    return [{"title": "Tides", "create_time": 1767312000.5, "current_node": "kept", "mapping": mapping}]


def claude_export():
    answer = [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "At **six**."}]
    messages = [{"sender": "human", "text": "When is high tide?"}, {"sender": "assistant", "content": answer}]
    return [{"name": "Tides", "created_at": "2026-01-02T10:00:00Z", "chat_messages": messages}]


@pytest.mark.parametrize("export", [chatgpt_export, claude_export])
def test_chat_exports_keep_who_said_it(write, export):
    document = formats.read(write("conversations.json", json.dumps(export())))
    assert (document.title, document.published) == ("Tides", "2026-01-02")
    assert seen(document, "speaker", "data") == [("When is high tide?", "User", False), ("At six.", ASSISTANT, False)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", samples.locked_pdf(), "encrypted"),
        ("a.pdf", samples.pdf([["Cut."]])[:200], "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0 and so on", "encrypted"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.png", b"notes.txt\n", "no .png file"),
        ("a.srt", b"No cues here.", "no .srt file"),
        ("a.json", b'{"a": 1,\n"b": }', "line 2"),
        ("a.json", b"[" * 200 + b"1" + b"]" * 200, "nested"),
        ("a.json", b"[" * 50_000, "nested"),
        ("a.json", b'[{"chat_messages": [1]}]', "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(write, name, content, cause):
    with pytest.raises(SourceError, match=cause) as refusal:
        formats.parse(write(name, content))
    assert not isinstance(refusal.value, HeldError)


def test_a_refusal_crosses_from_the_reading_process(write):
    with pytest.raises(SourceError, match=r"It is encrypted\. Save a copy"):
        formats.read(write("a.pdf", samples.locked_pdf()))


@pytest.mark.parametrize(("name", "remedy"), [("a.doc", "DOCX"), ("a.mp3", "transcript"), ("a.xyz", "exclude")])
def test_unknown_formats(write, name, remedy):
    with pytest.raises(SourceError, match=f"does not read.*{remedy}"):
        formats.read(write(name, "content"))


def test_a_copy_protected_book(tmp_path):
    lock = {"META-INF/encryption.xml": '<encryption><CipherReference URI="book/part%209.xhtml"/></encryption>'}
    with pytest.raises(SourceError, match="encrypted"):
        formats.parse(samples.epub(tmp_path / "a.epub", ["noise"], lock))


def test_limits(write, tmp_path, monkeypatch):
    for name, value in {"PAGES": 2, "ROWS": 2, "UNPACKED_BYTES": limits.MIB, "TEXT_BYTES": limits.MIB}.items():
        monkeypatch.setattr(limits, name, value)
    for read, file, cause in [
        (formats.parse, write("a.pdf", samples.pdf([["One."]] * 3)), "2 pages"),
        (formats.parse, samples.docx(tmp_path / "a.docx", " " * 2 * limits.MIB), "1 MiB when unpacked"),
        (formats.read, write("a.csv", "n\n1\n2\n3\n"), "2 rows"),
        (formats.read, write("a.md", "word " * limits.MIB), "1 MiB"),
    ]:
        with pytest.raises(SourceError, match=f"over the limit of {cause}"):
            read(file)
