"""More sources make a page better: agreement, disputes, history, prose and the schema."""

import re

import fake_compiler
import pytest
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE
from scripted_model import Reply

from wikid.text.conflicts import Side, certain
from wikid.text.labels import LANGUAGES, catalogue

WORKS = "wiki/entities/Acme Works.md"


def works(*facts):
    return " ".join(["Acme Works is a maker of pumps.", *facts])


def many_facts(start, count):
    return "\n\n".join(
        f"Acme Works built the {'abcdefghijklmnopqrstuvwxyz'[n % 26] * 4}{n} valve."
        for n in range(start, start + count)
    )


def test_agreeing_claims_are_told_once_with_both_citations_and_raise_confidence(offline):
    offline.clip("One", works("Acme Works sells to mines.")).run()
    assert "confidence: low" in offline.read(WORKS)
    page = offline.clip("Two", works("Acme Works employs welders.")).run().shown(WORKS)
    assert page.count("maker of pumps") == 1
    assert re.search(r"maker of pumps\.¹\s²", page)
    assert "confidence: high" in page


def test_copies_of_one_article_are_one_witness(either):
    either.clip("One", f"{ADA} {ENGINE}").clip("Reprint", f"{ADA} {ENGINE} This was reprinted.").run()
    assert "confidence: low" in either.read(ADA_PAGE)


def test_a_contradiction_shows_both_sides_on_the_page_in_the_log_and_in_a_notification(offline):
    offline.clip("One", works("Acme Works was founded in 1884."), published="2019-01-05").run()
    page = offline.clip("Two", works("Acme Works was founded in 1886."), published="2024-03-02").run().shown(WORKS)
    assert "status: disputed" in page
    assert "> [!warning] Sources disagree\n> - **2019-01-05:** Acme Works was founded in 1884" in page
    assert page.count("1884") == page.count("1886") == 1
    assert "Sources disagree: “Acme Works was founded in 1886.”" in offline.read("wiki/log.md")
    assert any("1884" in notice.body for notice in offline.notices if notice.title == "Sources disagree")
    offline.remove("raw/Two.md")
    page = offline.run().shown(WORKS)
    assert "disagree" not in page and "1884" in page


@pytest.mark.parametrize("order", [(2020, 2024), (2024, 2020)])
def test_the_later_figure_supersedes_whichever_arrives_first(offline, order):
    for year in order:
        offline.clip(str(year), works(f"As of {year}, Acme Works has {year - 1500} workers.")).run()
    current, history = offline.shown(WORKS).split("Earlier, since superseded")
    assert "524 workers" in current and "520 workers" in history and "disputed" not in current


@pytest.mark.parametrize(
    ("one", "other", "verdict"),
    [
        ("The tower is 300 metres tall.", "The tower is 324 metres tall.", "contradicts"),
        ("The drug is safe for children.", "The drug is not safe for children.", "contradicts"),
        ("Acme was founded in 1884 by two backers.", "Acme was founded in Ohio in 1886.", "contradicts"),
        ("The tower is 1,000 feet tall.", "The tower is 1000 feet tall.", "same"),
        ("It is worth $2.0 billion.", "It is worth $2 billion.", "same"),
        ("Acme isn't profitable.", "Acme is profitable.", "contradicts"),
        ("The team won the cup in 2004.", "The team won the cup in 2005.", None),
        ("Sales were 5 million in 2019.", "Sales were 7 million in 2020.", None),
        ("Well 2 is 30 metres deep.", "Well 3 is 30 metres deep.", None),
        ("It needs version 1.1 of the runtime.", "It needs version 2 of the runtime.", None),
        ("Water boils at 100 degrees at sea level.", "Water boils at 70 degrees on Everest.", None),
        ("Tesla founded Acme in 1884.", "Tesla founded Zenith in 1886.", None),
    ],
)
def test_what_code_is_sure_of(one, other, verdict):
    assert certain(Side(one), Side(other)) == verdict


@pytest.mark.parametrize("where", ["raw/Ada.md", "wiki/sources/Ada (source).md"])
def test_a_focus_property_recompiles_once(online, where):
    online.clip("Ada", ADA, title="Ada").run().edit(where, "title:", "focus: her notes\ntitle:")
    online.run().drop_state()
    online.run()
    assert ["her notes" in call.system for call in online.calls("extract")] == [False, True]


def test_a_new_schema_waits_for_compile_which_keeps_corrections_and_cited_ids(online):
    page = "wiki/sources/Ada (source).md"
    online.clip("Ada", ADA).run()
    line = online.claim_line(page, "1843")
    online.edit(page, line, line.replace("1843", "1842"))
    cited = online.claim_line(page, "worked with").split("^")[-1]
    online.write("Thesis.md", f"See [[Ada (source)#^{cited}]].")
    online.write("CLAUDE.md", "Only professions matter.")
    calls = len(online.calls("extract"))
    assert "Recompile 1 source" in online.run().read("wiki/status.md")
    assert len(online.calls("extract")) == calls and online.do("estimate").tokens > 0
    online.model.handlers["extract"] = lambda prompt: fake_compiler.extract(prompt.split("[2]")[0])
    online.do("compile")
    assert " ".join(online.texts()) == ADA.replace("1843", "1842")
    assert online.broken() == [] and online.do("estimate").sources == []


def test_own_page_types_and_a_model_for_each_task(online):
    online.configure('types = { person = { folder = "people", description = "a human being" } }')
    online.edit("wikid.toml", "[watch]", 'tasks = { compose = "writer" }\n[watch]')
    subject = {"name": "Ada Lovelace", "type": "person", "central": True}
    online.model.handlers["extract"] = lambda prompt: fake_compiler.extract(prompt) | {"subjects": [subject]}
    assert "type: person" in online.clip("Ada", ADA).run().read("wiki/people/Ada Lovelace.md")
    assert [online.calls(task)[0].body["model"] for task in ("extract", "compose")] == ["scripted", "writer"]
    assert "a human being" in online.calls()[0].system and "## Person" in online.read("wiki/index.md")


def test_the_wiki_has_one_language_and_quotes_keep_theirs(online):
    online.configure('language = "zh"')
    claims = [
        {"evidence": [1], "text": "巴贝奇是来自伦敦的发明家。", "subjects": ["巴贝奇"]},
        {"evidence": [2], "text": "巴贝奇于1834年在聚会上结识了洛夫莱斯。", "subjects": ["巴贝奇"]},
    ]
    subjects = [{"name": "巴贝奇", "type": "entity", "aliases": ["Charles Babbage"], "central": True}]
    online.model.handlers["extract"] = lambda _: {"claims": claims, "subjects": subjects}
    online.model.handlers["check"] = fake_compiler.credulous
    online.clip("Babbage", BABBAGE).run()
    assert "Write in Chinese." in online.calls()[0].system
    assert online.texts() == [claims[0]["text"], "Charles Babbage met Ada Lovelace at a party in 1833."]
    assert "“Charles Babbage was an inventor from London.”" in online.read("wiki/sources/Babbage (source).md")
    assert "## 来源" in online.read("wiki/entities/巴贝奇.md")


def test_every_label_is_in_every_language_with_the_same_values():
    for key, entry in catalogue().items():
        assert set(entry) == set(LANGUAGES), key
        assert len({frozenset(re.findall(r"\{(\w+)", text)) - {"n"} for text in entry.values()}) == 1, key


def test_a_new_language_changes_labels_only_when_asked(offline):
    before = offline.clip("Ada", ADA).run().read(ADA_PAGE)
    offline.configure('language = "it"')
    offline.run().drop_state()
    assert offline.run().read(ADA_PAGE) == before
    offline.do("compile")
    assert "## Fonti" in offline.read(ADA_PAGE) and "## Sources" not in offline.read(ADA_PAGE)


def test_a_focus_steers_the_extractive_compiler_too(offline, tmp_path):
    (tmp_path / "Works.md").write_text(many_facts(0, 40) + "\n\nA cat slept all day in the foundry.")
    assert offline.do("add", tmp_path / "Works.md", focus="cats")[0].takeaways[0].startswith("A cat slept")
    before = offline.snapshot()
    assert offline.run().snapshot() == before


def test_junk_from_relate_or_compose_costs_no_claim_and_is_logged(online):
    online.clip("One", works("Acme Works sells pumps to mines.")).run()
    online.model.intercept = lambda request: Reply("junk") if request.task in ("relate", "compose") else None
    assert "ships pumps" in online.clip("Two", "Acme Works ships pumps to farms.").run().shown(WORKS)
    assert "by rule only" in online.read("wiki/log.md") and "No prose" in online.read("wiki/log.md")


def test_a_claim_that_a_new_page_gains_is_compared_too_and_its_notice_goes_with_it(offline):
    offline.clip("Town", "Ann Fox says that the town grew. Acme was founded in 2004.").run()
    assert "status: disputed" in offline.clip("Acme", "Acme is a car maker. Acme was founded in 2003.").run().read(
        "wiki/entities/Acme.md"
    )
    offline.do("forget", "Town")
    assert "2004" not in offline.read("wiki/status.md")


def test_a_table_that_the_model_retypes_is_shown_once(online):
    retyped = {"evidence": [2], "text": "Pump | Flow\nSmall | 40", "subjects": ["Acme Works"]}
    online.model.handlers["extract"] = lambda _: {"claims": [retyped]}
    online.clip("One", "Acme Works rates its pumps so:\n\n| Pump | Flow |\n| - | - |\n| Small | 40 |").run()
    assert online.shown(WORKS).count("Small") == 1


def test_a_formula_that_the_model_retypes_is_copied_from_the_source_onto_its_subjects_page(online):
    lead_in = {"evidence": [1], "text": "Acme Works sizes its pumps by this rule:", "subjects": ["Acme Works"]}
    retyped = {"evidence": [2], "text": "(math) Q = α v", "subjects": ["Q"]}
    online.model.handlers["extract"] = lambda _: {
        "claims": [lead_in, retyped],
        "takeaways": ["(math) Q = α v, it says"],
    }
    online.clip("One", "Acme Works sizes its pumps by this rule:\n\n$$\nQ = \\rho v\n$$").run()
    assert "$$\nQ = \\rho v\n$$" in online.shown(WORKS)
    assert "α" not in b"".join(online.snapshot().values()).decode()


def test_an_opinion_is_credited_to_a_person_and_never_to_an_address_or_to_whoever_quotes_it(offline):
    views = ("I think Acme Works is doomed.", "Its owner said, “I think Acme Works will thrive.”")
    offline.clip("One", works(*views), source="https://pumps.example/a", author='"Fox; Ann B"')
    page = (
        offline.clip("Two", works("I believe Acme Works is old."), source="https://mills.example/b").run().shown(WORKS)
    )
    assert "- **Ann B. Fox:** I think" in page and "- Its owner said" in page and "- **Two:** I believe" in page
