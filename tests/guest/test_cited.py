"""A source that the owner's pages cite is not summarised again."""

import pytest
from desk import ADA, ADA_PAGE, ENGINE, ENGINE_PAGE

URL = "https://www.example.org/people/ada/"
SUMMARY = "wiki/summaries/On Ada.md"
CLAIMS = "wiki/sources/Ada's life (claims).md"


def with_a_summary(desk, properties='type: summary\nraw: "raw/Ada\'s life.md"'):
    desk.clip("Ada's life", ADA, source=URL).write(SUMMARY, f"---\n{properties}\n---\nShe wrote notes.\n")
    return desk.run()


def test_every_way_of_citing_counts_and_a_likeness_of_names_does_not(offline):
    ways = {
        "wikilink": "See [[wikilink]].",
        "two words": "See [it](../../raw/two%20words.md).",
        "plain": '---\nraw: "raw/plain.md"\n---\n',
        "bare": "---\nsources: [bare]\n---\n",
        "unquoted": "---\norigin: [[unquoted]]\n---\n",
        "nested": "---\nevidence:\n  - file: ../raw/nested.md\n---\n",
        "second": "---\nfrom: raw/plain.md, raw/second.md\n---\n",
        "windows": "\ufeff---\r\nfile: raw\\windows.md\r\n---\r\n",
        "broken": "---\ntitle: a: b: [\nraw: raw/broken.md\n---\n",
        "as code": "From `raw/as code.md`.",
        "in-text": "(Source: raw/in-text.md)",
        "url": "---\nlink: http://example.org/url/?utm_source=x\n---\n",
        "address": "As [they say](https://example.org/address).",
    }
    others = {"titled": "---\ntitle: titled\ntags: [titled]\n---\n", "twin": "---\nrelated: [./twin.md]\n---\n"}
    for number, (name, text) in enumerate((ways | others).items()):
        offline.clip(name, f"{ADA} It is part {number}.", source=f"https://www.example.org/{name}")
        offline.write(f"wiki/notes/{'twin' if name == 'twin' else number}.md", text)
    states = {f"raw/{name}.md": "indexed" if name in ways else "compiled" for name in ways | others}
    offline.run().tick("wiki/status.md", "only indexed")
    assert offline.run().states() == states


def test_a_source_folder_that_is_named_late_is_not_compiled_again(online):
    online.write("sources/Analytical Engine.md", ADA)
    online.write("wiki/people/ada.md", "[[sources/Analytical Engine]], and https://example.org/engine")
    online.run().configure('sources = ["sources", "raw"]')
    assert online.run().states() == {"sources/Analytical Engine.md": "indexed"} and not online.calls()
    online.clip("Engine", ENGINE, source="https://example.org/engine")
    assert online.run().states()["raw/Engine.md"] == "compiled"
    assert online.exists(ENGINE_PAGE)  # a source of that name is not its page
    online.edit("wiki/decisions.md", online.line("wiki/decisions.md", "- adopted"), "")
    assert online.run().states()["sources/Analytical Engine.md"] == "compiled"


@pytest.mark.parametrize("properties", ['raw: "raw/Ada\'s life.md"', "url: https://example.org/people/ada"])
def test_the_owners_summary_is_the_source_page(online, properties):
    with_a_summary(online, properties).do("compile")
    assert not any("A summary of the source" in call.prompt for call in online.calls())
    assert [path for path in online.snapshot() if path.startswith("wiki/sources/")] == [CLAIMS]
    assert "Summary: [[wiki/summaries/On Ada|On Ada]]" in online.read(CLAIMS)
    assert "- **1** [[wiki/summaries/On Ada|" in online.read(ADA_PAGE)
    before = online.snapshot("wiki/status.md")
    online.drop_state()
    assert online.run().snapshot("wiki/status.md") == before


def test_the_summary_is_followed_when_it_moves_goes_and_returns(offline):
    with_a_summary(offline).do("compile")
    before, text = offline.read(ADA_PAGE), offline.read(SUMMARY)
    offline.remove(SUMMARY)
    assert "On Ada" not in offline.run().read(ADA_PAGE) + offline.shown(CLAIMS)
    offline.write(SUMMARY, text)
    assert offline.run().read(ADA_PAGE) == before
    offline.move(SUMMARY, "wiki/summaries/Lovelace.md")
    assert "[[wiki/summaries/Lovelace|" in offline.run().read(ADA_PAGE)
    assert offline.broken() == []


def test_a_vault_that_was_put_back_to_before_wikid_is_not_compiled_whole(online):
    online.write("wiki/ada.md", "[[raw/0]]")
    for number in range(22):
        online.clip(str(number), f"{ADA} It is part {number}.")
    before = online.snapshot()
    for path in online.run().snapshot().keys() - before.keys():
        online.remove(path)
    assert set(online.run().states().values()) == {"indexed"} and not online.calls()
