import random
import unicodedata

import mistune
import pytest

from wikid.vault import graph, links
from wikid.vault.notes import parse_note
from wikid.vault.resolver import Resolver


def targets(text):
    return [link.target for link in links.scan(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[A]] [[b/B.md|shown]] ![[c.png|100]] [[D#H#I]] [[E#^b1]] [[#Own]]", ["A", "b/B.md", "c.png", "D", "E", ""]),
        ("| [[A\\|text]] | ![[a.png\\|200]] |", ["A", "a.png"]),
        ("[[outer [[inner]] rest]] [[two\nlines]] [[a]b]] [[ ]] [[Trailing ]]", ["inner", "a]b", "Trailing"]),
        ("[[https://x]] [web](https://x.org) [mail](mailto:a@b.c) [app](obsidian://open)", ["https://x"]),
        (
            '[a](My%20Note.md#H) [b](<My Note>) [c](bare space.md) [d](f(1).md "t")',
            ["My Note.md", "My Note", "f(1).md"],
        ),
        (
            "[a][One  Two] [b][] [B] ![c][p]\n\n[one two]: A.md#H 't'\n[b]: <B b>\n[p]: c%20.png",
            ["A.md", "B b", "B b", "c .png"],
        ),
        ("[a][x] [b][web] `[c][d]` [^1] [d](E.md) [[d]]\n\n[web]: https://x.org\n[d]: D.md\n[^1]: F.md", ["E.md", "d"]),
        ("[a][x] [b]\n\n[x]: A.md\n[x]: B.md\n[b]: not an address\n```\n[b]: C.md\n```", ["A.md"]),
        ("[![badge](b.png)](Note.md) [![badge](c.png)](https://x.org)", ["Note.md", "b.png", "c.png"]),
        ("`[[x]]` ``a ` [[y]]`` $[[1]]$ $$\n[[2]]\n$$ \\[[z]] [[A]]", ["A"]),
        ("It cost $5 for [[A]] and $6 for [[B]].\n[[US$]] or [[CA$]]", ["A", "B", "US$", "CA$"]),
        ("```sh\n[[:space:]]\n```\n[[A]]\n~~~\n```\n[[x]]\n~~~\n\n    [[indented]]\n", ["A"]),
        ("````\n```\n[[x]]\n```\n````\n> ```\n> [[y]]\n\n[[A]]", ["A"]),
        ("- one\n\n    [[A]]\n\t- [[B]]\n  ```\n  [[x]]\n  ```\n", ["A", "B"]),
        ("- a stray ` and [[A]]\n- another ` and [[B]]", ["A", "B"]),
        ("%% [[A]] %% <!-- [[x]] --> an arrow <!-- [[B]]\n\n[^1]: [[C]]", ["A", "B", "C"]),
        ("<div>\n[[x]]\n</div>\n\n[[A]]\n<pre>\n\n[[y]]\n</pre>\n[[B]]", ["A", "B"]),
        (
            '---\nup: "[[A]]"\nl:\n  - \'[[B\'\'s]]\'\n  - "[c](C.md)"\nm: [[1]]\nt: "see [[x]]"\n---\n',
            ["A", "B's", "C.md"],
        ),
    ],
)
def test_what_counts_as_a_link(text, expected):
    assert targets(text) == expected


def test_links_know_their_place():
    text = '---\r\nup: "[[A]]"\r\n---\r\n```\r\n[[x]]\r\n```\r\né ![[b.png|9]]\r\n[c](C%23.md#Two%20words)'
    found = links.scan(text)
    assert [(link.line, text[link.start : link.end]) for link in found] == [
        (2, "[[A]]"),
        (7, "![[b.png|9]]"),
        (8, "[c](C%23.md#Two%20words)"),
    ]
    assert (found[0].in_properties, found[1].embed) == (True, True)
    assert (found[2].target, found[2].subpath) == ("C#.md", "Two words")


def test_headings_and_blocks():
    text = "# One #\n#tag\nTwo\n===\n```\n# code ^no\n```\n## C# `x`\ntext ^b-1\n\n^own\n2^8\nbad ^a_b\n"
    note = parse_note("n.md", text)
    assert note.headings == ["One", "Two", "C# `x`"]
    assert note.blocks == ["b-1", "own"]


def test_labels_only():
    assert links.labels_only("[[a/B]], [[c|d]]![[e.png]] [![f](f.png) g](G.md) `[[h]]`") == "B, d  g `[[h]]`"


@pytest.mark.parametrize("piece", ["[", "[[", "[a](", "`", "$a ", "<!--", "[[a]", "[a]((b)"])
def test_unclosed_markup_yields_no_link(piece):
    assert targets(piece * 3000) == []


def parsed_by_mistune(tokens):
    for token in tokens:
        if token["type"] in ("link", "image"):
            yield token["attrs"]["url"]
        yield from parsed_by_mistune(token.get("children", ()))


def test_the_scanner_agrees_with_mistune_on_generated_notes():
    parse = mistune.create_markdown(renderer=None, plugins=["table", "math"])
    inline = ["word", "[a](@)", "![a](@)", "`[a](@)`", "``x ` [a](@)``", "$[a](@)$", "\\[a](@)", "**[a](@)**"]
    inline += ['[a [b] c](@ "t")', "[a](<@>)", "[![i](@)](@)", "<!-- [a](@) -->", "[`a`](@)", "[a] (@)", "[a\\]](@)"]
    blocks = ["x {}", "## {}", "> x {}", "- x {}\n  - x {}", "1. x {}\n\n   x {}", "| a |\n| - |\n| x {} |"]
    blocks += ["```py\n{}\n\n{}\n```", "~~~~\n~~~\n{}\n~~~~", "x\n\n    {}", "> ```\n> {}\n> ```", "$$\n{}\n$$"]
    blocks += [
        "- x\n  ```\n  {}\n  ```",
        "<div>\n{}\n</div>",
        "```\n    ```\n{}\n```",
        "x\n    x {}",
        "<!--\n\n[a](@)\n-->",
    ]
    rng = random.Random(1)
    for _ in range(300):
        text = "\n\n".join(rng.choices(blocks, k=5)) + "\n"
        while "{}" in text:
            text = text.replace("{}", " x ".join(rng.choices(inline, k=3)), 1)
        for number in range(text.count("@")):
            text = text.replace("@", f"n{number}.md", 1)
        assert targets(text) == list(parsed_by_mistune(parse(text))), text


FILES = ["Note.md", "a/Note.md", "a/Twin.md", "long/Twin.md", "a/b/Deep.md", "img/p.png", "LICENSE", "v1.2.md"]


@pytest.mark.parametrize(
    ("target", "origin", "expected"),
    [
        ("Note", "a/x.md", ["Note.md"]),
        ("Twin", "long/x.md", ["long/Twin.md"]),
        ("Twin", "long/sub/x.md", ["a/Twin.md", "long/Twin.md"]),
        ("b/deep.MD", "x.md", ["a/b/Deep.md"]),
        ("/a/Note", "x.md", ["a/Note.md"]),
        ("../Note", "a/b/x.md", ["a/Note.md"]),
        ("./Deep", "a/x.md", []),
        ("ng/Twin", "x.md", []),
        ("p.png", "x.md", ["img/p.png"]),
        ("p", "x.md", []),
        ("LICENSE", "x.md", []),
        ("v1.2", "x.md", ["v1.2.md"]),
        ("", "x.md", ["x.md"]),
    ],
)
def test_which_file_a_link_means(target, origin, expected):
    assert Resolver(FILES).candidates(target, origin) == expected


def test_a_composed_link_finds_a_decomposed_name():
    path = unicodedata.normalize("NFD", "été/Café.md")
    assert Resolver([path]).resolve("Été/café", "x.md") == path


def test_where_links_are_too_many_to_cluster_those_to_hubs_are_left_out(monkeypatch):
    monkeypatch.setattr(graph, "_MOST_CLUSTERED_LINKS", 50)
    groups = [[f"{letter}{number}" for number in range(4)] for letter in "abcd"]
    hubs = [f"hub{number}" for number in range(6)]
    texts = dict.fromkeys(hubs, "") | {
        name: " ".join(f"[[{other}]]" for other in hubs + group) for group in groups for name in group
    }
    linked = graph.LinkGraph(Resolver(f"{name}.md" for name in texts))
    for name, text in texts.items():
        linked.add(parse_note(f"{name}.md", text))
    assert linked.clusters(linked.outgoing)[:4] == [[f"{name}.md" for name in group] for group in groups]
