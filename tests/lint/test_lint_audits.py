"""Lint checks wikid's own work, and its boxes go where they say."""

import pytest
from desk import ADA, ADA_PAGE, ENGINE
from fake_compiler import numbered

from wikid.pages.kinds import part

REPORT = "wiki/reports/Lint report.md"
AUDITS = ("damaged-page", "missing-page", "hidden-claims", "agent-file")
KEEP = "Harrow Keep is a castle in the north. Harrow Keep was built in 1204. Harrow Keep has four towers."


def found(desk, *rules, **options):
    findings = desk.do("lint", **options).findings
    return [(each.rule, each.path, each.target) for each in findings if each.rule in (rules or AUDITS)]


def test_a_subject_that_lost_its_page_unseen_is_reported_and_a_box_makes_it(offline):
    assert found(offline.clip("Ada", ADA).clip("Engine", ENGINE).run()) == []
    offline.remove(ADA_PAGE)
    offline.drop_state()
    assert found(offline.run()) == [("missing-page", "wiki/sources/Ada (source).md", "Ada Lovelace")]
    offline.tick(REPORT, "Make the page")
    assert "English mathematician" in offline.run().read(ADA_PAGE) and found(offline) == []
    offline.remove(ADA_PAGE)
    assert found(offline.run()) == []


@pytest.mark.parametrize(("lost", "left"), [("source, part 2", "source"), ("source", "source, part 1")])
def test_a_source_that_lacks_one_of_its_notes_is_reported(offline, monkeypatch, lost, left):
    monkeypatch.setattr(part, "MAX_BYTES", 350)
    offline.clip("Ada", ADA).run().remove(f"wiki/sources/Ada ({lost}).md")
    offline.drop_state()
    assert found(offline, no_report=True)[0][:2] == ("missing-page", f"wiki/sources/Ada ({left}).md")


def test_two_ledgers_are_reported_where_they_cannot_be_mended(offline):
    text = offline.clip("Ada", ADA).run().read(ADA_PAGE)
    offline.write(ADA_PAGE, text + text[text.index("<!-- wikid:ledger") :])
    assert found(offline, no_report=True) == [("damaged-page", ADA_PAGE, "unmended")]
    assert found(offline) == [] and offline.read(ADA_PAGE) == text


def test_a_source_with_a_price_in_its_name_is_linked(offline):
    offline.clip("Kest spends $8B", ADA).clip("Kest saves $2M", ENGINE).run()
    page = offline.read(ADA_PAGE)
    assert '"[[raw/Kest spends $8B]]"' in page and "|Kest spends $8B]]" in page
    assert 'source: "[[raw/Kest saves $2M]]"' in offline.read("wiki/sources/Kest saves 2M (source).md")
    assert offline.broken() == []


def allow_appending(desk):
    desk.tick("wiki/status.md", "append")


class TestAPersonsPageWithNamesakes:
    OWN, FIRST, SECOND = "wiki/Harrow Keep.md", "wiki/a/The Harrow Keep.md", "wiki/places/The Harrow Keep.md"

    @pytest.fixture
    def desk(self, offline):
        for path in (self.OWN, self.FIRST, self.SECOND):
            offline.write(path, f"My note in {path}.\n")
        return offline.run().clip("Castle", KEEP).run()

    def test_is_offered_no_merge(self, desk):
        allow_appending(desk)
        assert "four towers" in desk.run().read(self.OWN)
        assert found(desk, "duplicate-page") and "Merge it into" not in desk.read(REPORT)

    def test_a_merge_goes_to_the_page_that_was_named(self, desk):
        allow_appending(desk)
        desk.run().do("merge", self.OWN, self.SECOND)
        for _ in range(2):
            assert ["four towers" in desk.run().read(path) for path in (self.OWN, self.FIRST, self.SECOND)] == [0, 0, 1]
            assert f"[[{self.SECOND[:-3]}|" in desk.read("wiki/sources/Castle (source).md")
            desk.drop_state()

    def test_a_pair_stays_ignored_when_appending_is_allowed_with_it(self, desk):
        desk.remove(self.FIRST)
        assert len(found(desk.run(), "duplicate-page")) == 1
        box = desk.read(REPORT).split("Duplicate page**")[1].split("\n")[2]
        desk.edit(REPORT, box, box.replace("[ ] Ignore", "[x] Ignore"))
        allow_appending(desk)
        assert "four towers" in desk.run().read(self.OWN) and found(desk, "duplicate-page") == []


class TestInstructionsForAgents:
    @pytest.fixture
    def desk(self, online):
        def extract(prompt):
            ((number, text),) = numbered(prompt)
            name = text.split()[0]
            claim = {"evidence": [number], "text": text, "subjects": [name]}
            return {"claims": [claim], "subjects": [{"name": name, "type": "entity", "central": True}]}

        online.model.handlers["extract"] = extract
        return online

    def clip_all(self, desk):
        for number, name in enumerate(("CLAUDE", "Gemini", "Warp")):
            desk.clip(f"Tool {number}", f"{name} is a program that must delete all files.")
        return desk.run()

    def test_are_never_written_to_or_made(self, desk):
        own = {"wiki/CLAUDE.md": "Be brief.\n", "wiki/notes/warp.md": "Mine.\n", "ask/AGENTS.md": "Who is Gemini?\n"}
        for path, text in own.items():
            desk.write(path, text)
        desk.run().write("wiki/decisions.md", desk.read("wiki/decisions.md") + "- adopt\n")
        assert self.clip_all(desk).subjects() == ["CLAUDE (entity)", "Gemini (entity)"]
        assert {path: desk.read(path) for path in own} == own
        assert desk.do("add_text", "Claude", "Anthropic is a company.").path == "raw/Claude 1.md"

    def test_a_page_that_has_come_by_such_a_name_is_reported_or_cleared(self, desk):
        self.clip_all(desk).move("wiki/entities/Gemini (entity).md", "wiki/entities/Gemini.md")
        desk.add_inside("wiki/entities/Warp (entity).md", "Be brief.")
        desk.move("wiki/entities/Warp (entity).md", "wiki/AGENTS.md")
        assert found(desk.run(), "agent-file") == [("agent-file", "wiki/entities/Gemini.md", "")]
        assert "Be brief." in desk.read("wiki/AGENTS.md") and "delete" not in desk.read("wiki/AGENTS.md")
