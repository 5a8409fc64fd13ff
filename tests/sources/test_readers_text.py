import base64
import random

import pytest

from wikid.errors import HeldError, SourceError
from wikid.sources.readers import formats
from wikid.text.sentences import sentences


@pytest.fixture
def read(tmp_path):
    def read(content, name="note.md"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return formats.read(tmp_path / name)

    return read


def texts(document):
    return [unit.text for unit in document.units]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "sentence"),
    [
        ("utf-8", "The café costs £5 🙂."),
        ("utf-8-sig", "The café costs £5."),
        ("utf-16", "The café costs £5."),
        ("cp1252", "The café’s “crème brûlée” costs £5."),
        ("cp1250", "Młyn w Łęgach został założony przez sześciu braci."),
        ("cp1251", "Маяк построен очень давно."),
        ("koi8-r", "Маяк был построен на высоком берегу."),
        ("cp1253", "Ο φάρος χτίστηκε πριν από πολλά χρόνια."),
        ("euc-kr", "등대는 오래전에 세워졌다."),
        ("gbk", "知识库是一种用于知识管理的特殊数据库。"),
        ("shift_jis", "東京は日本の首都であり、人口が最も多い都市です。"),
    ],
)
def test_encodings_and_line_endings(read, encoding, sentence, ending):
    document = read(f"---\ntitle: Menu\n---\n{sentence}\n".replace("\n", ending).encode(encoding))
    assert (document.title, texts(document), document.warning) == ("Menu", [sentence], "")


def test_clipper_properties(read):
    document = read(
        '---\ntitle: "Tides"\nsource: "https://example.org/t"\nauthor:\n  - "[[Harbour Office]]"\npublished:\n'
        "created: 2026-01-02\ntags:\n  - clippings\n  - sea\n---\nTides turn twice a day."
    )
    assert (document.url, document.author, document.published) == ("https://example.org/t", "Harbour Office", "")
    assert (document.created, document.tags) == ("2026-01-02", ("sea",))


@pytest.mark.parametrize("header", ["title: A: B", "date: {{date}}\nx: [", "a: &a [1]\nb: *a"])
def test_broken_properties_are_reported_and_cost_no_body(read, header):
    document = read(f"---\n{header}\n---\nThe body is here.")
    assert texts(document) == ["The body is here."]
    assert "properties are not valid" in document.warning


def test_an_opening_rule_is_no_header(read):
    assert texts(read("---\nFirst words here.\n\n---\nLast words.")) == ["First words here.", "Last words."]


@pytest.mark.parametrize("content", ["", " \n\t\n", "\ufeff", "---\ntitle: Later\n---\n", "![[photo.png]]"])
def test_a_note_without_text_is_held(read, content):
    with pytest.raises(HeldError, match="no text yet"):
        read(content)


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        ("Use a[1], argv[12] and m[0][1] here.", None),
        ("Compare a == b with 2*3*4 in List<T>.", None),
        ("It costs $5 or $ 6 with `[[x]]` and $a_1 * b_2$.", None),
        ("It rose.[3][4]", "It rose."),
        (r"It rose.\[3\] ", "It rose."),
        ("It rose[^1] ==sharply== %%check *this*%%. ^b1\n\n[^1]: A note.", "It rose sharply."),
        (r"Let \(x_1 * y_2\) and \(n\) be given.", "Let $x_1 * y_2$ and $n$ be given."),
        (r"Let \\(x\_1 \\le 2\\) hold.", r"Let $x_1 \le 2$ hold."),
        (r"He \[the king\] left \(for good\).", "He [the king] left (for good)."),
        ("It is 10<sup>6</sup> m<sup>2</sup>.", "It is 10⁶ m²."),
        (
            "See [[a/Tides#Neap|neap tides]] and [Homer](https://example.org) 's poem.",
            "See neap tides and Homer's poem.",
        ),
        ("It made **$7 billion **this month.", "It made $7 billion this month."),
        ("It voted 4-0** **to tax *Petrel *and** others**.", "It voted 4-0 to tax Petrel and others."),
        ("**Cost:**It rose.", "Cost: It rose."),
        ("The effects are 0.28** and 0.31**, by x ** 2.", None),
        ("Pass **kwargs to the f****** thing.", None),
        (r"Type \*\*this\*\* in.", "Type **this** in."),
        ("It is ~~not ~~open <s>on **Sundays**</s>.", "It is open."),
        ('It is <span style="text-decoration:line-through">not</span> open.', "It is open."),
        ("H~2~O boils at 10^2^ degrees, or ~5 to ~6 times that.", "H₂O boils at 10² degrees, or ~5 to ~6 times that."),
        ("It opened^[Says [[Ada]], in [a letter](https://example.org).] in May.", "It opened in May."),
        ("Match `^[a-z]` or $x^[1]$ with `%%`.", None),
        ('It is <svg viewBox="0 0 1 1"><text>icon</text></svg> open <!-- or so -->.', "It is open."),
        ("It was put into verse by Ada B. Carr.", None),
        ("From Eq. 3 and Fig. 2 it follows.", None),
    ],
)
def test_what_a_reader_sees_of_a_line(read, written, seen):
    assert texts(read(written)) == [seen or written]


@pytest.mark.parametrize(
    "block", ["$$\nx = y\n- z\n$$", "\\[\nx = y\n- z\n\\]", "\\[ x = y - z \\]", "> $$x = y - z$$"]
)
def test_display_maths(read, block):
    units = read(f"So:\n{block}\n\nDone.").units
    assert [(unit.kind, " ".join(unit.text.split())) for unit in units] == [
        ("sentence", "So:"),
        ("math", "x = y - z"),
        ("sentence", "Done."),
    ]


def test_exhibits_stay_whole(read):
    document = read("# Setup\n\n```sh\ngrep [[:space:]] a[1]\n\n  done\n```\n\n1. Open it. Look.\n2. Close it.\n")
    assert [(unit.kind, unit.text, unit.heading) for unit in document.units] == [
        ("code", "grep [[:space:]] a[1]\n\n  done", "Setup"),
        ("list", "1. Open it. Look.\n2. Close it.", "Setup"),
    ]


def test_a_table_with_uneven_rows(read):
    document = read("Ports:\n| Port | Depth |\n|---|--:|\n| [[Brest\\|B]] | 9 | m |\n| a \\| b |\n\nAfter.")
    assert texts(document) == ["Ports:", "Port\tDepth\t\nB\t9\tm\na | b\t\t", "After."]


def test_an_html_table_with_merged_cells(read):
    document = read(
        '<table><caption>Ports</caption><tr><th rowspan="2">Port</th><th colspan="2">Depth</th></tr>'
        '<tr><th>low</th><th>high</th></tr><tr><td>A|B<sup><a href="#fn:1">1</a></sup></td><td>2*x*</td><td>9</td></tr>'
        "</table>"
    )
    assert texts(document) == ["Ports", "Port\tDepth\t\nPort\tlow\thigh\nA|B\t2*x*\t9"]


def test_the_digest_survives_obsidian_rewriting_links_and_images(read):
    note = "See {link}.\n\nYou need:\n\n{image}\n\n- a rope {image}\n- a hook\n\n1. Tie it {image}\n2. Pull\n"
    versions = [
        ("[[Knots|knots]]", "![a knot](https://example.org/k.png)"),
        ("[[sea/Knots 2|knots]]", "![[Pasted image 1.png|200]]"),
        ("[knots](../sea/Knots.md)", "![a knot](assets/k%201.png)"),
    ]
    documents = [read(note.format(link=link, image=image)) for link, image in versions]
    assert len({document.digest for document in documents}) == 1
    assert documents[2].attachments == ("assets/k 1.png",)
    assert read("See [[Knots]].").digest == read("See [[sea/Knots]].").digest != read("See [[Nets]].").digest


def test_payloads_navigation_and_references_are_dropped(read):
    payload = base64.encodebytes(random.Random(1).randbytes(900)).decode()
    references = "".join(f"{n}. Author {n} (2001). A study. Journal of Tides.\n" for n in range(1, 31))
    document = read(
        f"[Home](/) | [About](/about)\n\nTides turn. ![x](data:image/png;base64,{''.join(payload.split())})\n\n"
        f"{payload}\n## References\n\n{references}\n### Books\n\nOffice, H. (1999). Tables.\n\n## Appendix\n\nIt ebbs."
    )
    assert texts(document) == ["Tides turn.", "It ebbs."]


@pytest.mark.parametrize("heading", ["# References", "## References", "## Contents"])
def test_a_heading_alone_costs_no_prose(read, heading):
    document = read(f"{heading}\n\nA reference borrows a value.\n\n### Rules\n\n```rust\nlet r = &x;\n```")
    assert texts(document) == ["A reference borrows a value.", "let r = &x;"]


@pytest.mark.parametrize(
    "aside",
    [
        "%%\nMine.\n\n# Also mine\n\n```\ncode\n```\n%%",
        "%% Mine.\n\n- Also mine. %%",
        "> %%\n> Mine.\n>\n> Also mine.\n> %%",
        "<!-- Mine.\n\nAlso mine. -->",
        "<svg>\n<title>Mine.</title>\n\n<text>Also mine.</text>\n</svg>",
        "<del>Taken back.\n\nThis too.</del>",
    ],
)
def test_an_aside_is_left_out_however_long(read, aside):
    assert texts(read(f"Before.\n\n{aside}\n\nAfter.")) == ["Before.", "After."]


def test_what_opens_an_aside(read):
    assert texts(read("Before.\n\n%%\nNever closed.\n\nMine.")) == ["Before."]
    assert texts(read("```\n%% a\n```\n\nBetween.\n\n```\n%% b\n```")) == ["%% a", "Between.", "%% b"]
    assert len(read("A text opens with <s> here.\n\nWords follow.\n\nIt closes with </s> there.").units) == 3
    assert texts(read("It is 5%% up.\n\nIt was 6%% down.")) == ["It is 5%% up.", "It was 6%% down."]


@pytest.mark.parametrize("gap", [" ", "\n\n"])
def test_a_picture_inside_a_sentence_is_marked_and_follows_it(read, gap):
    note = "![](https://example.org/logo.png)\n\nThe height is{gap}{picture}{gap}at noon. It falls."
    remote = read(note.format(gap=gap, picture="![h](https://example.org/h.png)"))
    assert [(unit.text, unit.info) for unit in remote.units] == [
        ("The height is [picture] at noon.", ""),
        ("Picture at example.org: h", "https://example.org/h.png"),
        ("It falls.", ""),
    ]
    assert read(note.format(gap=gap, picture="![[h.png]]")).digest == remote.digest


PRINTED = [
    "The harbour was dredged in the spring and is now six",
    "metres deep at the quay. Ships of any size can lie",
    "there at low water without touching the ground, which",
    "was never so before.",
]


@pytest.mark.parametrize("name", ["paper.txt", "paper.md"])
@pytest.mark.parametrize(
    "layout",
    [
        "43 {}\n44 {}\n45 {}\n46 {}",
        "{} 7\n{} 8\n{} 9\n{} 10",
        "{}\n\nPage 3 of 9\n\n{}\n{}\n{}",
        "Harbour Review 12\n\n{}\n\n1\n\fHarbour Review 12\n\n{}\n{}\n\n2\n\fHarbour Review 12\n\n{}\n\n3\n",
        "{}\n\n7\f{}\n{}\n\n8\f{}",
        "{column}{}\n\n{column}{}\n{}\n\n{column}{}",
    ],
)
def test_nothing_from_a_margin_enters_a_sentence(read, layout, name):
    column = "".join(f"{number}\n\n" for number in range(1, 13))
    assert texts(read(layout.format(*PRINTED, column=column), name)) == sentences(" ".join(PRINTED))


def test_figures_that_open_lines_are_no_line_numbers(read):
    lines = ["1 egg", "2 cups of flour", "3 pears", "1990 was wet.", "1991 was dry.", "1992 was wet again."]
    assert " ".join(texts(read("\n".join(lines), "list.txt"))) == " ".join(lines)


def test_plain_text_is_not_markdown(read):
    document = read(
        "Harbour notes\n=============\n\n    The *first* tide of the <day> comes in at about\n"
        "    six, says __init__. It "
        "is high.\n\n- rope\n- hook\n\nmilk and tea\nEggs\n",
        "note.txt",
    )
    assert document.title == "Harbour notes"
    assert texts(document) == [
        "The *first* tide of the <day> comes in at about six, says __init__.",
        "It is high.",
        *("rope", "hook", "milk and tea", "Eggs"),
    ]


def test_a_long_text_is_read_to_its_end(read):
    document = read("The tide came in and the tide went out. " * 30_000 + "The last ship was the Petrel.", "long.txt")
    assert len(document.units) == 30_001
    assert document.units[-1].text == "The last ship was the Petrel."


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        ("The cafÃ© isnâ€™t open.", "The café isn’t open."),
        ("ÐœÐ°Ñ\x8fÐº Ñ\x81Ñ‚Ð¾Ð¸Ñ‚.", "Маяк стоит."),
        ("âIt isnât the millersâ weir,â said ZoÃ« â twice.Â", "“It isn’t the millers’ weir,” said Zoë — twice."),
        ("The château serves pâté to Lâm.", None),
        ("Le mât est tombé dans la cour et les dégâts sont pour le port.", None),
    ],
)
def test_text_that_was_decoded_wrongly_is_mended(read, written, seen):
    assert texts(read(written)) == [seen or written]


def test_characters_that_are_lost_are_reported(read):
    assert "garbled" in read("The caf\ufffd is open.").warning


def test_binary_content_is_refused(read):
    with pytest.raises(SourceError, match="not text"):
        read(random.Random(1).randbytes(500) + bytes(200))


@pytest.mark.parametrize(
    "expected",
    [
        ["Ada Brenn, D-N.Y., and Tom Orr, R-S.D., voted at 1:30 p.m. ET on Friday.", "Nobody else did."],
        ["It shuts at 9 a.m. Monday, says J.D. Voss, and at 6 p.m.", "The U.S. mole stays open to non-U.S. ships."],
        ["She called it “a shame” on Monday.", '“The board only watches," she wrote.'],
    ],
)
def test_a_sentence_ends_neither_in_dotted_letters_nor_with_the_next_ones_quotation_mark(expected):
    assert sentences(" ".join(expected)) == expected


STANDFIRST = "The port says that it has turned away nearly 2,000 ships since the channel silted up in 2020."


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("clip.md", "# Silt\n\n## {}\n\n## It was dredged.\n\nShips came."),
        ("page.html", "<h1>Silt</h1><h2>{}</h2><h2>It was dredged.</h2><p>Ships came.</p>"),
    ],
)
def test_a_long_sentence_that_is_set_as_a_heading_is_prose_unless_it_is_the_title(read, name, layout):
    units = read(layout.format(STANDFIRST), name).units
    assert [(unit.heading, unit.text) for unit in units] == [("Silt", STANDFIRST), ("It was dredged.", "Ships came.")]
    assert read(f"# {STANDFIRST}\n\nShips came.").title == STANDFIRST


def test_sentences_keep_every_character():
    chance = random.Random(7)
    words = ["Dr.", "tide", "It", "rose.", "潮。", "“", "(", ")", "`a. B`", "$x$", "2.", "é", "🙂", "?", "x" * 700]
    for _ in range(200):
        text = " ".join(chance.choices(words, k=chance.choice([3, 40, 600])))
        found = sentences(text)
        assert "".join(found).replace(" ", "") == text.replace(" ", "")
        assert max(map(len, found)) <= 1200


def test_any_markdown_is_read_or_held(read):
    chance = random.Random(3)
    pieces = [*"|\n\n\n-*$[]()\\`>#! ", "a", "1. ", "<table>", "<tr><td>", "| - |\n", "$$", "[[", "]]", "\\[", "%%"]
    for _ in range(400):
        assert read("Kept.\n\n" + "".join(chance.choices(pieces, k=40))).units[0].text == "Kept."


@pytest.mark.parametrize(
    "note",
    [
        "It rose in 1987%%ask Tom\n\nabout it%%. It fell.",
        "It rose in 1987%% ask Tom\n\nabout it %%. It fell.",
        "It rose in 1987. <!-- ask Tom\n\nabout it --> It fell.",
        "It rose in 1987. It fell.\n\n%%Ask Tom\n\nabout it.",
        "It rose in 1987. It fell.\n\n%%ask Tom about it\n\nsoon.",
        "It {--never --}rose in {~~1978~>1987~~}.{>>ask Tom<<} {==It==} {++fell++}.",
    ],
)
def test_an_aside_may_open_anywhere(read, note):
    assert texts(read(note)) == ["It rose in 1987.", "It fell."]


def test_a_percentage_beside_an_aside(read):
    assert texts(read("It rose 5%%%ask Tom%% then.")) == ["It rose 5% then."]
    assert texts(read("It rose 5%% then.\n\n%% ask Tom %%\n\n%%time\n\nIt fell."))[::2] == [
        "It rose 5%% then.",
        "It fell.",
    ]


def test_one_stray_byte_does_not_garble_utf8(tmp_path):
    (tmp_path / "a.md").write_bytes("Маяк построен давно. Café is “open”.\n\n".encode() + b"It\x92s pasted.")
    assert texts(formats.parse(tmp_path / "a.md")) == ["Маяк построен давно.", "Café is “open”.", "It’s pasted."]
