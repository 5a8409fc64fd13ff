"""A clip becomes cited, linked pages."""

import json
import shutil

import fake_compiler
import pytest
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE, ENGINE_PAGE
from scripted_model import Reply

TUTORIAL = """## Build

Go to the workspace first:

```bash
cd ~/work
```

Then do these steps:

1. Fetch the code.
2. Run `make [[all]]`.

The energy is given by:

$$
E = mc^2
$$

| Flag | Meaning |
| --- | --- |
| `-j` | jobs \\| threads |
"""


def test_clips_become_linked_pages_with_an_index_a_log_and_a_report(either):
    either.clip("Ada", ADA, source="https://example.org/ada", published="2024-03-02").clip("Engine", ENGINE)
    raw = either.snapshot("wiki")
    either.run()
    assert set(either.states().values()) == {"compiled"}
    assert raw.items() <= either.snapshot().items()
    assert "[[wiki/entities/Analytical Engine|Analytical Engine]]" in either.read(ADA_PAGE)
    assert "[[wiki/entities/Ada Lovelace|Ada Lovelace]]" in either.read(ENGINE_PAGE)
    assert "|¹]]" in either.read(ADA_PAGE) and "**1** Ada — example.org, 2024-03-02" in either.shown(ADA_PAGE)
    assert "Ada Lovelace — Ada Lovelace was an English mathematician" in either.shown("wiki/index.md")
    assert "] ingest | Engine\n- Source: `raw/Engine.md`" in either.read("wiki/log.md")
    assert either.exists("wiki/reports/Lint report.md")
    assert either.notices[0].title == "2 sources added to your wiki"
    assert either.broken() == []
    for claim in either.do("claims"):
        assert all(quote in either.read(claim.source) for quote in claim.quotes)


def test_a_second_pass_and_a_pass_with_no_state_change_nothing_and_call_nothing(either):
    either.clip("Ada", ADA).clip("Engine", ENGINE).clip("Copy of Ada", ADA).clip("Empty", "").run()
    before, calls = either.snapshot(), len(either.calls())
    assert either.run().snapshot() == before
    either.drop_state()
    spend = ("wiki/status.md",) if either.model else ()
    assert either.run().snapshot(*spend) == {path: text for path, text in before.items() if path not in spend}
    assert len(either.calls()) == calls
    assert either.states()["raw/Copy of Ada.md"] == "duplicate"


def test_code_steps_equations_and_tables_are_copied_whole(either):
    page = either.clip("Tutorial", TUTORIAL).run().read("wiki/sources/Tutorial (source).md")
    parts = ["```bash\ncd ~/work\n```", "    2. Run `make [[all]]`.", "$$\nE = mc^2\n$$", "| `-j` | jobs \\| threads |"]
    assert [page.index(part) for part in parts] == sorted(page.index(part) for part in parts)
    assert either.broken() == []


def test_a_long_source_is_read_to_its_end_in_prompts_that_fit(online):
    online.configure(context_tokens=4096)
    parts = [f"## Part {n}\n\n" + " ".join(f"Pump {n} of row {k} lifts water." for k in range(12)) for n in range(25)]
    online.clip("Long", "\n\n".join(parts) + "\n\nGrace Hopper found the moth.").run()
    assert "Grace Hopper found the moth." in online.texts()
    assert len(online.calls("extract")) > 3
    assert max(len(call.prompt + call.system) for call in online.calls()) < 4096 * 2.5


def test_no_source_makes_more_than_fifteen_pages(online):
    names = [
        f"{first} {last}" for first in ("Ann", "Bob", "Cyd", "Dee", "Eli") for last in ("Fox", "Gum", "Hay", "Ivy")
    ]
    body = " ".join(f"{name} likes {thing}." for name in names for thing in ("tea", "rain", "maps", "bees", "jam"))

    def all_central(prompt):
        reply = fake_compiler.extract(prompt)
        return reply | {"subjects": [subject | {"central": True} for subject in reply["subjects"]]}

    online.model.handlers["extract"] = all_central
    assert len(online.clip("Crowd", body).run().subjects()) == 15


def test_passing_mentions_and_references_get_no_page(either):
    references = "\n".join(f"- Jane Smith{'abcdefghij'[n]}. Jane Doe on engines. Some Journal." for n in range(10))
    assert either.clip("Ada", f"{ADA}\n\n## References\n\n{references}").run().subjects() == ["Ada Lovelace"]


def test_false_replies_from_a_model_that_cannot_check_publish_nothing_false(online):
    online.model.handlers["check"] = fake_compiler.credulous
    claims = [
        {"evidence": [1], "text": "Ada Lovelace was an English mathematician.", "subjects": ["Ada Lovelace"]},
        {"evidence": [99], "text": "Ada Lovelace invented the telephone.", "subjects": ["Ada Lovelace"]},
        {"evidence": [2], "text": "Ada Lovelace wrote notes on the Analytical Engine in 1853.", "subjects": ["Zork"]},
        {"evidence": [3], "text": "Ada Lovelace never worked with Charles Babbage."},
    ]
    lies = [{"text": "Ada Lovelace was a French mathematician.", "claims": [1]}, {"text": "She flew.", "claims": []}]
    online.model.handlers["extract"] = lambda _: {"claims": claims, "takeaways": ["Ada Lovelace wrote 77 books."]}
    online.model.handlers["join"] = lambda _: {"sentences": lies}
    everything = b"".join(online.clip("Ada", ADA).run().snapshot().values()).decode()
    assert " ".join(online.texts()) == ADA
    assert not [
        word
        for word in ("telephone", "1853", "never worked", "Zork", "77 books", "French", "flew")
        if word in everything
    ]
    assert "English mathematician" in online.shown(ADA_PAGE)


def test_a_cut_off_reply_splits_the_chunk(online):
    def cut_when_long(prompt):
        reply = fake_compiler.extract(prompt)
        return Reply(json.dumps(reply)[:80], finish_reason="length") if len(reply["claims"]) > 3 else reply

    online.model.handlers["extract"] = cut_when_long
    assert " ".join(online.clip("Both", f"{ADA} {ENGINE}").run().texts()) == f"{ADA} {ENGINE}"


@pytest.mark.parametrize("reply", [Reply('{"claims": [{"evi', finish_reason="length"), Reply("Sure! Here it is.")])
def test_a_source_that_the_model_cannot_do_fails_alone(online, reply):
    online.model.intercept = lambda request: reply if "punched" in request.prompt else None
    online.clip("Ada", ADA).clip("Engine", ENGINE).run()
    assert online.states() == {"raw/Ada.md": "compiled", "raw/Engine.md": "failed"}
    assert not online.exists("wiki/sources/Engine (source).md")
    assert online.detail("raw/Engine.md")[:30] in online.shown("wiki/status.md")
    assert [notice.title for notice in online.notices if notice.problem] == ["A source needs you"]


def test_one_bad_file_fails_alone_with_cause_and_remedy(offline):
    offline.clip("Ada", ADA).write("raw/broken.pdf", "%PDF-1.7 and then nothing")
    result = offline.cli("run", "--once")
    assert result.returncode == 1
    assert offline.states() == {"raw/Ada.md": "compiled", "raw/broken.pdf": "failed"}
    assert offline.detail("raw/broken.pdf") in result.stdout


def test_any_file_name_gets_a_page_of_its_own(offline):
    names = [
        "知识库",
        "机器学习",
        "🎉",
        "Cafe\u0301",
        "x" * 245,
        "a#b[c]|d",
        "a/notes",
        "b/notes",
        "Rust",
        "RUST",
        "CON",
    ]
    for number, name in enumerate(names):
        offline.clip(name, f"Pump number {number} lifts water from the mine.")
    offline.run()
    pages = [file.name.casefold() for file in (offline.root / "wiki/sources").iterdir()]
    assert len(set(pages)) == len(names)
    assert set(offline.states().values()) == {"compiled"}
    assert offline.broken() == []


def test_a_newer_clip_of_one_address_replaces_the_older(either):
    either.clip("Ada", ADA, source="https://example.org/ada", created="2026-01-01").run()
    either.clip(
        "Ada 1", ADA.replace("1843", "1842"), source="https://example.org/ada?utm_source=x", created="2026-01-01"
    )
    either.run()
    assert either.states() == {"raw/Ada.md": "duplicate", "raw/Ada 1.md": "compiled"}
    assert "1842" in either.shown(ADA_PAGE) and "1843" not in either.read(ADA_PAGE)
    assert "source_count: 1" in either.read(ADA_PAGE)
    either.clip("Ada", ADA, source="https://example.org/ada", created="2026-01-01").drop_state()
    assert either.run().states()["raw/Ada.md"] == "duplicate"


def test_a_full_vault_is_indexed_and_only_its_newest_five_are_compiled(online):
    for day in range(1, 24):
        online.clip(f"Day {day}", f"The pump lifted {day} tonnes of water.", created=f"2026-01-{day:02}")
    states = online.run().states()
    assert {path for path in states if states[path] == "compiled"} == {f"raw/Day {day}.md" for day in range(19, 24)}
    assert "Compile the 18 sources that are only indexed (about" in online.read("wiki/status.md")
    online.drop_state()
    assert online.clip("Ada", ADA).run().states() == states | {"raw/Ada.md": "compiled"}
    online.tick("wiki/status.md", "Compile the 18")
    assert set(online.run().states().values()) == {"compiled"}
    assert "[x]" not in online.read("wiki/status.md")


def test_lazy_sources_are_searchable_at_no_cost_and_compiled_on_demand(online, tmp_path):
    outside = tmp_path / "papers"
    outside.mkdir()
    (outside / "Babbage.md").write_text(BABBAGE)
    online.configure(f"compile = 'lazy'\nsources = ['raw', '{outside}']")
    assert set(online.clip("Ada", ADA).run().states().values()) == {"indexed"}
    assert online.do("search", "inventor")[0].path == str(outside / "Babbage.md")
    assert online.calls() == []
    online.do("compile", outside / "Babbage.md")
    assert online.states() == {"raw/Ada.md": "indexed", str(outside / "Babbage.md"): "compiled"}
    assert online.broken() == []


def test_extractive_pages_are_upgraded_once_a_model_is_set(online):
    model, online.model = online.model, None
    online.configure()
    assert "compiler: extractive" in online.clip("Ada", ADA).run().read(ADA_PAGE)
    online.model = model
    online.configure()
    page = online.run().read(ADA_PAGE)
    assert "indeed" in page and "extractive" not in page


def test_a_wiki_that_an_agent_keeps_is_left_as_it_is(either):
    either.clip("Engine", ENGINE).clip("Ada", ADA)
    either.write("wiki/index.md", "# My index\n- [Ada](people/ada.md)\n")
    either.write("wiki/log.md", "## [2025-01-01] ingest | by hand\n")
    either.write("wiki/people/ada.md", "---\ntitle: Ada Lovelace\nsources:\n  - ../../raw/Ada.md\n---\nMine.")
    before = either.snapshot()
    either.run().tick("wiki/status.md", "only indexed")
    assert before.items() <= either.run().snapshot().items()
    assert either.states() == {"raw/Ada.md": "indexed", "raw/Engine.md": "compiled"}
    assert "[[wiki/people/ada|Ada Lovelace]]" in either.read(ENGINE_PAGE)
    either.tick("wiki/status.md", "Let wikid append")
    page = either.run().read("wiki/people/ada.md")
    assert page.startswith(before["wiki/people/ada.md"].decode()) and "weaver of algebra" in page
    either.remove("raw/Engine.md")
    assert either.run().snapshot()["wiki/people/ada.md"] == before["wiki/people/ada.md"]


def test_a_large_wiki_gets_a_short_index_and_prompts_no_larger(online, tmp_path):
    online.clip("Ada", ADA).run()
    small = [len(call.prompt) for call in online.calls()]
    online.remove("raw/Ada.md")
    online.run().drop_state()
    shutil.rmtree(online.root / "wiki/withdrawn")
    for number in range(1200):
        online.write(f"wiki/concepts/Topic {number}.md", f"Topic {number} is a matter of some interest.")
    online.model.requests.clear()
    online.clip("Ada", ADA).run()
    assert [len(call.prompt) for call in online.calls()] == small
    assert len(online.read("wiki/index.md")) < 4500
    assert (
        sum(file.read_text().count("- [[wiki/concepts/") for file in (online.root / "wiki/indexes").iterdir()) == 1200
    )


def test_without_a_model_catalogue_fields_and_bare_lists_stay_on_the_source_page(offline):
    fields = "- **Title:** OpenKiln\n- **Added:** 2026-04-08\n- **Link:** <https://example.org/kiln>\n- **Mass:** 3 kg"
    story = ["OpenKiln is a controller for pottery kilns.", "Potters run OpenKiln on a small board."]
    offline.clip("openkiln", f"{fields}\n\n{' '.join(story)}").run()
    offline.clip("Glazes", "A glaze melts in the heat. It cools to glass.\n\nMy tools:\n\n- OpenKiln\n- Sieves").run()
    assert sorted(offline.texts("wiki/entities/OpenKiln.md")) == ["Mass: 3 kg", *story]
    assert "Added: 2026-04-08" in offline.texts()


def test_lint_before_the_first_run_asks_only_for_the_sources_that_no_page_cites(offline):
    offline.clip("Linked", ADA).clip("Listed", ENGINE).clip("New", BABBAGE)
    offline.write("wiki/Engine.md", "---\nsources: [Listed.md]\n---\nSee [[Linked]].\n")
    findings = offline.do("lint", no_report=True).findings
    assert [each.path for each in findings if each.rule == "not-ingested"] == ["raw/New.md"]
