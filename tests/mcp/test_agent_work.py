"""What an agent writes and changes. The tools are called in this process; test_mcp.py serves them."""

import os

import pytest
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE, ENGINE_PAGE, LONG
from fake_compiler import checking

from wikid import Wiki, WikidError
from wikid.mcp.changes import Changes
from wikid.mcp.tools import Tools

ENGINE_SOURCE = "wiki/sources/Engine (source).md"
ESSAY = "wiki/syntheses/Ada and the machine.md"


def call(desk, tool, *arguments, **options):
    with Wiki(desk.root) as wiki:
        return getattr(Tools(wiki) if hasattr(Tools, tool) else Changes(wiki), tool)(*arguments, **options)


def claim(desk, words):
    return next(each.id for each in call(desk, "claims").claims if words in each.text)


def file(desk, markdown):
    names = {"notes": claim(desk, "wrote notes"), "cards": claim(desk, "punched cards")}
    return call(desk, "file_page", "Ada and the machine", markdown.format(**names))


def stocked(desk):
    return desk.clip("Ada", ADA).clip("Engine", ENGINE).run()


TWO_PARTS = (
    "In 1843 Ada Lovelace wrote notes on the Analytical Engine. [{notes}]\n\n"
    "## The machine\n\nPunched cards were read by the Analytical Engine [{cards}]."
)


def test_a_filed_page_loses_a_source_and_gets_it_back(either):
    assert file(stocked(either), TWO_PARTS).path == ESSAY
    filed = either.read(ESSAY)
    assert "on the Analytical Engine.¹\n\n## The machine" in either.shown(ESSAY) and either.broken() == []
    assert len(call(either, "claims", page=ESSAY).claims) == 2
    either.drop_state()
    assert either.run().read(ESSAY) == filed

    for name in ("Engine", "Ada"):
        either.remove(f"raw/{name}.md")
        assert "Punched" not in either.run().read(ESSAY) and "needs-update" in either.read(ESSAY)
    assert "1843" not in either.read(ESSAY)
    assert [each.path for each in call(either, "lint", rule="unsupported").findings] == [ESSAY]
    assert stocked(either).read(ESSAY) == filed


def test_filing_again_keeps_the_users_text_and_outlasts_a_sources_return(offline):
    file(stocked(offline), TWO_PARTS)
    notes = claim(offline, "wrote notes")
    offline.add_inside(ESSAY, "Mine.")
    offline.remove("raw/Engine.md")
    again = call(offline.run(), "file_page", "ada and the Machine", f"Ada Lovelace wrote notes in 1843. [{notes}]")
    assert (again.path, again.replaced) == (ESSAY, True)
    shown = stocked(offline).shown(ESSAY)
    assert "Mine." in shown and "wrote notes in 1843." in shown and "Punched" not in shown and "needs-" not in shown


def test_a_filed_page_is_checked_stays_text_and_is_never_evidence(online):
    online.model.handlers["check"] = checking({"steam": "It read punched cards.", "Paris": ""})
    filed = file(
        stocked(online),
        "It read punched cards by steam. [{cards}] She lived in Paris. [{notes}]\n\n"
        "So the zeppelin ![[Secret]] <b>#matters</b>. [a {notes} {cards}]",
    )
    assert [each.verdict for each in filed.problems] == ["repaired", "withdrawn"]
    assert filed.problems[0].detail == f"It read punched cards. [{claim(online, 'punched cards')}]"
    text = online.read(ESSAY)
    assert "zeppelin Secret \\<b>\\#matters" in text and "†" in text and "steam" not in text and "Paris" not in text
    assert call(online, "claims", query="zeppelin").total == 0
    online.model.handlers["ask"] = lambda prompt: "UNKNOWN"
    online.model.requests.clear()
    call(online, "ask", "Why does the Analytical Engine matter? See [[Ada and the machine]]")
    assert online.calls("ask") and not any("zeppelin" in each.prompt for each in online.calls())
    assert call(online, "undo").undone == ["file: Ada and the machine"] and not online.exists(ESSAY)


def test_a_page_with_a_statement_in_doubt_is_not_filed(either):
    before = stocked(either).snapshot()
    filed = file(either, "Ada Lovelace wrote notes in 1921. [{notes}]")
    assert filed.path is None and "the figure 1921 is in no source" in filed.problems[0].detail
    assert either.snapshot() == before


def test_marks_that_cannot_be_read_are_refused_with_the_remedy(offline):
    stocked(offline)
    for markdown, error in {
        "She wrote.": "cites no claim",
        "She wrote. [c-000000]": "no claim c-000000",
        "She wrote. [{notes}] Twice. [1]": "number in brackets",
        "She wrote ({notes}).": "stands in no mark",
        "She wrote.[[Ada (source)#^{notes}|¹]]": "as wikid shows them",
        "She wrote. [{notes}]\n\n```\ncode\n```": "code block",
        "She wrote. [{notes}]\n\n{{{{{notes}}}}}": "no code, table or formula",
        "x" * 40_001: "over 40,000",
    }.items():
        with pytest.raises(WikidError, match=error):
            file(offline, markdown)


@pytest.mark.parametrize("head", ["", "---\nsource: https://example.org/ada\nadded_by: me\n[\n---\n"])
def test_an_agents_text_confirms_nothing_and_replaces_nothing(either, head):
    either.clip("Ada", ADA, source="https://example.org/ada").run()
    added = call(either, "add_text", "Notes", f"{head}{ADA} Ada Lovelace liked horses.").added
    assert either.states() == {"raw/Ada.md": "compiled", added.path: "compiled"}
    assert {each.speaker for each in call(either, "claims", page=added.path).claims} == {"Assistant"}
    assert "confidence: low" in either.read(ADA_PAGE) and "Confirms" not in either.read(added.pages[0])

    either.edit(added.path, "added_by: agent\n", "title: Vouched for\n")
    assert {each.speaker for each in call(either.run(), "claims").claims} == {""}


def test_an_agents_figure_does_not_supersede_a_sources(offline):
    offline.clip("Ada", f"{ADA} As of 2019, Ada Lovelace had 30 biographies.").run()
    assert call(offline, "add_text", "News", "As of 2024, Ada Lovelace had 45 biographies.").added.disputes
    assert "superseded" not in offline.read(ADA_PAGE) and call(offline, "lint", rule="contradiction").total == 1
    assert [each.relations[0].kind for each in call(offline, "claims", contested=True).claims] == ["contradicts"] * 2


def test_a_text_that_is_a_source_already_is_not_added(offline):
    assert call(stocked(offline), "add_text", "Copy", ADA).added.path == "raw/Ada.md"
    assert not offline.exists("raw/Copy.md")


def test_a_correction_is_checked_against_the_quote_and_spares_the_users(either):
    cards = claim(stocked(either), "punched cards")
    with pytest.raises(WikidError, match="do not bear that out"):
        call(either, "correct", cards, "The Analytical Engine read 500 punched cards or 25 tapes.")
    assert ENGINE_PAGE in call(either, "correct", cards, "Punched cards were read by the Analytical Engine.").updated
    call(either, "compile")
    assert "Punched cards were read" in either.read(ENGINE_PAGE)
    line = either.claim_line(ENGINE_SOURCE, "Punched cards")
    either.edit(ENGINE_SOURCE, line, line.replace("were read by", "fed"))
    with pytest.raises(WikidError, match="user has rewritten"):
        call(either, "correct", cards, strike=True)


@pytest.mark.parametrize(("text", "note"), [(ADA, "Ada (source)"), (LONG, "Ada (claims)")], ids=["short", "long"])
def test_a_struck_claim_stays_out_until_that_is_undone(online, text, note):
    before, note = online.clip("Ada", text).run().texts(), f"wiki/sources/{note}.md"
    call(online, "correct", claim(online, "wrote notes"), strike=True)
    online.add_inside(note, "Mine.")
    assert "wrote notes" not in online.run().read(ADA_PAGE) + " ".join(online.texts())
    assert call(online, "undo", dry_run=True).undone == call(online, "undo").undone
    assert online.run().texts() == before and "Mine." in online.read(note) and "wrote notes" in online.read(ADA_PAGE)


def test_compile_leaves_an_indexed_source_until_it_is_named(offline):
    offline.configure('compile = "lazy"')
    assert call(offline.clip("Ada", ADA), "compile").compiled == []
    assert call(offline, "compile", ["raw"], dry_run=True).estimate.sources == ["raw/Ada.md"] and not offline.texts()
    assert call(offline, "compile", ["Ada"]).compiled[0].created == [ADA_PAGE]


def test_merge_split_and_forget_say_what_they_changed(offline):
    stocked(offline).clip("Babbage", BABBAGE).run()
    assert call(offline, "merge", "Analytical Engine", "Ada Lovelace").removed == [ENGINE_PAGE]
    call(offline, "undo")
    assert call(offline, "split", "Ada Lovelace", ["Babbage"], name="Ada (guest)").created
    forgotten = call(offline, "forget", "Engine")
    assert forgotten.operations == ["forget: raw/Engine.md"] and ENGINE_SOURCE in forgotten.removed


def test_lists_are_paged_and_filtered(offline):
    first = call(stocked(offline), "claims", limit=4)
    rest = call(offline, "claims", offset=first.next_offset)
    assert [each.text for each in (*first.claims, *rest.claims)] == offline.texts() and rest.next_offset is None
    assert [each.source for each in call(offline, "claims", "Ada Lovelace", "weaver").claims] == ["raw/Engine.md"]
    assert [each.path for each in call(offline, "pages", type="entity", title="ada").pages] == [ADA_PAGE]
    hits = [call(offline, "search", "Lovelace", limit=1, offset=at, scope="sources") for at in (0, 1)]
    assert hits[0].hits != hits[1].hits and [each.next_offset for each in hits] == [1, None]
    assert call(offline, "status", state="failed").sources == []
    with pytest.raises(WikidError, match="below"):
        call(offline, "claims", offset=-1)


def test_an_agent_fixes_links_in_the_wiki_and_not_in_the_users_notes(offline):
    for path in ("wiki/Plan.md", "wiki/List.md", "Diary.md"):
        offline.write(path, "Read [[The Countess]] and [[Lost]].")
    found = {(each.path, each.target): each for each in call(stocked(offline), "lint", rule="broken-link").findings}
    assert call(offline, "fix", "point:Ada Lovelace", found["wiki/Plan.md", "The Countess"].id).cleared
    with pytest.raises(WikidError, match="Choose one of: ignore"):
        call(offline, "fix", "unlink", found["Diary.md", "Lost"].id)
    call(offline, "fix", "unlink", rule="broken-link")
    assert offline.read("wiki/Plan.md") == "Read [[wiki/entities/Ada Lovelace|The Countess]] and Lost."
    assert offline.read("Diary.md") == "Read [[The Countess]] and [[Lost]]."


def test_an_agent_reviews_a_clip_with_vetoes_but_cannot_approve_its_own(offline):
    offline.configure('mode = "review"')
    shown = call(offline.clip("Ada", ADA).run(), "proposals", "Ada")
    assert [(each.path, each.is_new, len(each.claims)) for each in shown.proposals[0].pages] == [(ADA_PAGE, True, 3)]
    with pytest.raises(WikidError, match="no claim of this proposal"):
        call(offline, "review", "Ada", "approve", ["Nobody"])
    veto = ["ada lovelace", shown.claims[0].id]
    assert call(offline, "review", "Ada", "approve", veto).left_out == veto
    assert offline.subjects() == [] and offline.texts() == [each.text for each in shown.claims[1:]]

    chat = call(offline, "add_conversation", "Chat", [{"role": "user", "content": BABBAGE}]).added
    for added in (chat, call(offline, "add_text", "Mine", ENGINE).added):
        assert added.state == "review"
        with pytest.raises(WikidError, match="Ask the user"):
            call(offline, "review", added.path, "approve")


def test_a_passage_that_was_passed_over_becomes_a_claim_that_lasts_while_it_is_cited(online):
    extract = online.model.handlers["extract"]
    online.model.handlers["extract"] = lambda prompt: extract(prompt.replace("[2] ", "(2) "))
    online.clip("Ada", ADA.replace("wrote notes", "*wrote* [notes](https://example.org)")).run()
    assert len(online.texts()) == 2
    added = call(online, "add_claim", "Ada", "wrote* [notes](https://example.org) on the")
    assert online.texts(ADA_PAGE)[1] == added.text == "Ada Lovelace wrote notes on the Analytical Engine in 1843."
    assert call(online, "add_claim", "Ada", added.text) == added
    for words, error in {"She flew to the moon.": "does not have", "Ada Lovelace": "more than once"}.items():
        with pytest.raises(WikidError, match=error):
            call(online, "add_claim", "Ada", words)

    call(online, "file_page", "Ada and the machine", f"She wrote. [{claim(online, 'English')}, {added.id}]")
    assert "She wrote." in online.clip("Ada", ADA + " She died in 1852.").run().read(ESSAY)
    call(online, "correct", added.id, strike=True)
    with pytest.raises(WikidError, match="struck out"):
        call(online, "add_claim", "Ada", added.text)


def test_with_no_model_a_view_can_name_its_author_and_a_title_lends_no_figure(offline):
    offline.clip("Ada", ADA, author="Mary Somerville").run()
    notes = claim(offline, "wrote notes")
    assert call(offline, "file_page", "Notes", f"Mary Somerville: Ada Lovelace wrote notes in 1843. [{notes}]").path
    (problem,) = call(offline, "file_page", "Tom Thumb", f"Ada Lovelace and Tom Thumb wrote notes. [{notes}]").problems
    assert problem.detail == "a name differs; its claims do not have: Tom, Thumb"


def test_with_no_model_a_name_may_come_from_the_claims_heading_in_any_script(offline):
    offline.clip("论文", "## Barkour\n\n策略先在仿真中训练，再迁移到真机。").run()
    (cited,) = call(offline, "claims").claims
    assert call(offline, "file_page", "迁移", f"Barkour：策略先在仿真中训练。[{cited.id}]").path
    (problem,) = call(offline, "file_page", "迁移", f"Atlas：策略先在仿真中训练。[{cited.id}]").problems
    assert (cited.heading, problem.detail) == ("Barkour", "a name differs; its claims do not have: Atlas")


def test_with_no_model_one_word_of_the_agents_own_stops_a_sentence(offline):
    cards, false = claim(stocked(offline), "punched cards"), "The Analytical Engine shredded punched cards."
    (problem,) = file(offline, false + " [{cards}]").problems
    assert problem.detail == "its claims do not have: shredded" and not offline.exists(ESSAY)
    with pytest.raises(WikidError, match="do not have: shredded"):
        call(offline, "correct", cards, false)


def test_lint_agrees_with_the_command_while_wikid_waits_to_move_in(tmp_path):
    vault = tmp_path / "theirs"
    files = {
        "wiki/index.md": "- [[Ada]]\n",
        "wiki/log.md": "## [2026-01-01] ingest | Ada\n",
        "wiki/Ada.md": "She wrote on [[Gone]]. See raw/Ada.md",
        "raw/Ada.md": ADA,
    }
    for path, text in files.items():
        (vault / path).parent.mkdir(parents=True, exist_ok=True)
        (vault / path).write_text(text, encoding="utf-8")
        os.utime(vault / path, (1e9, 1e9))
    with Wiki(vault) as wiki:
        wiki.run()
        expected = {(each.rule, each.path) for each in wiki.lint(no_report=True).findings}
        assert ("broken-link", "wiki/Ada.md") in expected
        assert {(each.rule, each.path) for each in Tools(wiki).lint().findings} == expected
