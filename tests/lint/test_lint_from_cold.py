"""With an empty state folder, lint finds what it finds with a full one, and parses only the sources that it must."""

import pytest
from desk import ADA, BABBAGE, ENGINE

from wikid import Wiki
from wikid.sources.readers import formats

HARBOUR = "The Varna Lighthouse was built in 1884. The Varna Lighthouse is white. It stands on a granite shelf."


def cold_lint(desk, monkeypatch, **options):
    """The findings, which must be those that follow a full reading, and the sources that were parsed for them."""
    parsed, read = [], formats.read
    desk.drop_state()
    with monkeypatch.context() as patch:
        patch.setattr(formats, "read", lambda file, *more: parsed.append(file.stem) or read(file, *more))
        findings = desk.do("lint", **{"report": False} | options).findings
    desk.drop_state()
    desk.do("status")
    assert findings == desk.do("lint", report=False).findings
    return {(each.rule, each.path) for each in findings if each.rule in ("not-ingested", "stale")}, sorted(parsed)


@pytest.fixture
def backlog(offline, monkeypatch):
    """Two sources that wait and five that are compiled."""
    monkeypatch.setattr("wikid.passes.backlog.FEW", 5)
    for number in range(7):
        offline.clip(f"Log {number:02}", f"{HARBOUR} It had {number} keepers.", created=f"2020-01-{number + 1:02}")
    assert list(offline.run().states().values()) == ["indexed"] * 2 + ["compiled"] * 5
    return offline


@pytest.mark.parametrize("report", [False, True])
def test_no_source_that_is_compiled_or_waits_is_parsed(backlog, monkeypatch, report):
    backlog.move("raw/Log 01.md", "raw/Renamed.md")
    assert cold_lint(backlog, monkeypatch, report=report) == (set(), [])


def test_what_is_new_edited_or_damaged_is_still_found(backlog, monkeypatch):
    backlog.clip("New", ADA).clip("Log 00", ENGINE).clip("Log 06", BABBAGE).write("raw/Empty.md", "")
    backlog.edit("raw/Log 05.md", "---\ncreated", "---\nfocus: the keepers\ncreated")
    found, parsed = cold_lint(backlog, monkeypatch)
    queued = {("not-ingested", f"raw/{name}.md") for name in ("New", "Log 00", "Log 05", "Log 06", "Empty")}
    assert found == {*queued, ("stale", "wiki/sources/Log 06 (source).md")}
    assert parsed == ["Empty", "Log 00", "Log 06", "New"]


def test_an_older_clip_and_an_attachment_are_no_sources_that_wait(offline, monkeypatch):
    offline.clip("Old", HARBOUR, source="https://example.org/a", created="2020-01-01")
    offline.clip("New", f"{HARBOUR} It is lit.", source="https://example.org/a", created="2021-01-01")
    offline.clip("Ada", f"{ADA}\n\n![[portrait.png]]").write("raw/portrait.png", "not read")
    offline.clip("Engine", f"{ENGINE}\n\n![](https://example.org/engine.png)").run()
    assert cold_lint(offline, monkeypatch) == (set(), ["Ada", "New", "Old"])


def test_a_pass_after_such_a_lint_searches_every_source_and_changes_nothing(backlog):
    before = backlog.snapshot()
    backlog.drop_state()
    backlog.do("lint", report=False)
    assert backlog.run().snapshot() == before
    assert len(backlog.do("search", "keepers", limit=50, scope="sources")) == 7


def test_beside_a_wiki_whose_owner_has_yet_to_answer_no_cited_source_is_called_queued(offline, monkeypatch):
    for number in range(6):
        offline.clip(f"Log {number}", f"{HARBOUR} It had {number} keepers.")
        offline.write(f"wiki/Page {number}.md", f"From [[Log {number}]]. {HARBOUR}\n")
    assert not offline.run().exists("wiki/log.md")
    offline.drop_state()
    monkeypatch.delattr(formats, "read")
    assert "not-ingested" not in {each.rule for each in offline.do("lint", report=False).findings}


def test_new_readers_trust_no_fingerprint_until_a_pass_has_seen_the_vault(offline, monkeypatch):
    offline.clip("Ada", ADA).clip("Engine", ENGINE).run().remove("raw/Engine.md")
    offline.run()
    monkeypatch.setattr(formats, "EDITION", formats.EDITION + 1)
    assert cold_lint(offline, monkeypatch) == (set(), ["Ada"])
    assert cold_lint(offline.run(), monkeypatch) == (set(), [])


def test_who_links_to_a_note_is_known_after_such_a_lint_and_later_edits(offline):
    offline.write("A.md", "[[C]]")
    offline.write("B.md", "[[C]]")
    offline.write("D.md", "")
    offline.do("lint", report=False)
    offline.write("B.md", "")
    offline.write("D.md", "[[C]]")
    with Wiki(offline.root) as wiki:
        wiki.status()
        assert wiki._editor.catalog.may_link_to("C.md") == ["A.md", "D.md"]
