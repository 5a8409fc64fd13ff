import logging
import re
import shutil

import pytest
from ask_library import QUESTION, SOURCES, Library, good_answer, last_question, number, says
from scripted_model import Reply, ScriptedModel

from wikid import Wiki
from wikid.ask import answer_notes, ask
from wikid.claims import Decision
from wikid.errors import OutageError, WikidError
from wikid.vault import links

PAGE = "wiki/answers/Who built the Varna Lighthouse, and when.md"
SUBJECT = "wiki/entities/Varna Lighthouse.md"


@pytest.fixture
def model():
    with ScriptedModel({"ask": good_answer}) as server:
        yield server


@pytest.fixture
def open_library(vault):
    opened = []

    def open_one(*arguments, root=vault, **options):
        opened.append(Library(root, *arguments, **options))
        return opened[-1]

    yield open_one
    for library in opened:
        library.close()


@pytest.fixture
def lazy(open_library, model):
    return open_library(settings=model.settings() + "[watch]\ndelete_grace_seconds = 0\n")


@pytest.fixture
def compiled(lazy):
    lazy.compile("raw/Harbour.md")
    lazy.compile("raw/Keepers.md")
    return lazy


def reply_with(model, *statements, **more):
    model.handlers["ask"] = lambda prompt: {"statements": [says(prompt, *each) for each in statements], **more}


def test_with_no_model_the_best_passages_are_quoted(open_library):
    answer = open_library().ask("When was the Varna Lighthouse built?", save=False)
    assert "“The Varna Lighthouse was built in 1884. Gulls nest on the pier.” (Harbour)" in answer.text
    assert "Harbour: raw/Harbour.md" in answer.text
    assert "Rye" not in answer.text
    assert answer.path is None


def test_what_the_vault_does_not_know_is_said_and_not_filed(open_library, model):
    files = SOURCES | {"Notes/Atlantis.md": "Its capital is a myth."}
    answer = open_library(files).ask("Which king of Atlantis built its capital?")
    assert (answer.citations, answer.path) == ([], None)
    assert "does not know" in answer.text and "Notes/Atlantis.md" in answer.text
    with_model = open_library(settings=model.settings())
    assert "does not know" in with_model.ask("What do zebras eat?").text
    assert not model.requests
    reply_with(model)
    assert "does not know" in with_model.ask("How tall is the Varna Lighthouse?").text


def test_an_answer_from_claims_is_filed_linked_indexed_and_logged(compiled):
    answer = compiled.ask()
    assert answer.text.startswith("Ines Duarte built the Varna Lighthouse (Keepers). It was built in 1884 (Harbour).")
    assert answer.path == PAGE
    page = compiled.shown(PAGE)
    assert page.count("It was built in 1884") == 1 and "status: active" in page
    cited = {(link.label, f"{link.target}.md#{link.subpath}") for link in links.scan(page) if link.subpath}
    assert cited == {(citation.label, citation.claim) for citation in answer.citations}
    for citation in answer.citations:
        source_page, _, anchor = citation.claim.partition("#")
        assert anchor in compiled.read(source_page) and citation.quote in compiled.read(citation.source)
    assert PAGE.removesuffix(".md") in compiled.read(SUBJECT)
    assert PAGE.removesuffix(".md") in compiled.read("wiki/index.md")
    assert f"query | {QUESTION}" in compiled.read("wiki/log.md")


def test_a_passage_is_filed_with_the_sentence_that_was_used(lazy, model):
    lazy.ask()
    page = lazy.shown(lazy.ask().path)
    assert last_question(model).count("1884") == 1
    assert "It was built in 1884 ([[raw/Harbour|Harbour]])." in page
    assert "“The Varna Lighthouse was built in 1884.”" in page and "Gulls" not in page


def test_an_answer_from_one_source_or_its_copies_is_not_filed(lazy, model):
    lazy.write({"raw/Harbour 1.md": SOURCES["raw/Harbour.md"]})
    reply_with(model, ("It was built in 1884.", "1884"))
    assert lazy.ask().path is None
    assert last_question(model).count("1884") == 1
    assert not (lazy.root / "wiki").exists()


def test_what_the_evidence_does_not_bear_out_falls_back_to_the_quote(lazy, model):
    model.handlers["ask"] = lambda prompt: {
        "statements": [
            says(prompt, "The Varna Lighthouse was built in 1901.", "1884"),
            {"evidence": [99], "text": "Napoleon paid for it."},
            {"evidence": [99], "text": "<b>Ines Duarte</b> built the Varna Lighthouse [7]."},
            says(prompt, "So Napoleon built it.", "1884", inference=True),
            says(prompt, "It took 40 years.", "1884", inference=True),
            says(prompt, "Ines Duarte was working in 1884.", "1884", "by Ines", inference=True),
        ],
        "missing": "Napoleon is known to have paid 300 francs.",
    }
    answer = lazy.ask()
    assert not re.search(r"1901|Napoleon|40 years|<b>|\[7\]", answer.text + lazy.shown(answer.path))
    assert answer.text.count("“The Varna Lighthouse was built in 1884.” (Harbour)") == 1
    assert "Ines Duarte built the Varna Lighthouse (Keepers)." in answer.text
    assert "not stated by a source:\n  Ines Duarte was working in 1884 (Harbour; Keepers)." in answer.text


def test_each_sentence_of_a_statement_is_checked_and_a_copied_one_is_no_inference(lazy, model):
    text = "She kept bees. The Varna Lighthouse was built in 1884. It cost 500 francs."
    model.handlers["ask"] = lambda prompt: {"statements": [says(prompt, text, "1884", "bees", inference=True)]}
    assert lazy.ask().text.startswith("She kept bees (Keepers). The Varna Lighthouse was built in 1884 (Harbour).\n\nS")


def test_a_sentence_brings_the_code_that_it_introduces(open_library):
    files = {"raw/a.md": "To build a package, run:\n\n```bash\ncolcon go\n```", "raw/b.md": "Build each package."}
    library = open_library(files)
    answer = library.ask("How do I build a package?")
    assert "run:” (a)\n\n    colcon go" in answer.text and "```bash\ncolcon go\n```" in library.read(answer.path)


def test_a_disagreement_is_shown_even_if_the_model_picks_a_side(lazy):
    lazy.write({"raw/Almanac.md": "The tower dates from 1890."})
    lazy.compile("raw/Almanac.md", relation=("contradicts", lazy.compile("raw/Harbour.md")))
    answer = lazy.ask()
    assert re.search(r"Sources disagree:\n  - .*1884 \(Harbour\)\.\n  - .*1890 \(Almanac\)", answer.text)
    assert "status: disputed" in lazy.read(answer.path)


def test_the_model_can_point_out_a_disagreement_between_passages(lazy, model):
    lazy.write({"raw/Almanac.md": "The Varna Lighthouse was built in 1890."})
    model.handlers["ask"] = lambda p: {"statements": [], "disagreements": [[number(p, "1884"), number(p, "1890")], [1]]}
    text = lazy.ask().text
    assert text.count("Sources disagree") == 1 and "1884" in text and "1890" in text


def test_a_superseded_claim_is_marked(lazy):
    lazy.write({"raw/Erratum.md": "The tower dates from 1886."})
    lazy.compile("raw/Erratum.md", relation=("supersedes", lazy.compile("raw/Harbour.md")))
    assert "1884 (Harbour; superseded)" in lazy.ask().text


def test_asking_again_updates_the_page_around_what_a_person_wrote(compiled, model):
    compiled.ask()
    before = compiled.snapshot()
    compiled.ask()
    assert compiled.snapshot() == before
    compiled.write({PAGE: compiled.read(PAGE) + "\nMy own remark.\n", "raw/Paint.md": "The Varna Lighthouse is red."})
    compiled.compile("raw/Paint.md")
    assert "status: needs-update" in compiled.read(PAGE)
    reply_with(model, ("It is red.", "red"), ("It was built in 1884.", "1884"))
    assert compiled.ask(QUESTION.upper().replace("?", "")).path == PAGE
    page = compiled.read(PAGE)
    assert "It is red" in page and "My own remark." in page and "status: active" in page and "Duarte" not in page
    assert len(list((compiled.root / "wiki/answers").iterdir())) == 1


def test_a_struck_claim_leaves_the_filed_answer_and_is_not_quoted_from_the_source_again(compiled, model):
    compiled.ask()
    page = "wiki/sources/Harbour (source).md"
    compiled.write({page: re.sub(r"(?m)^- .*1884.*\n", "", compiled.read(page))})
    compiled.settle()
    filed = compiled.read(PAGE)
    assert "1884" not in filed and "Ines Duarte built" in filed
    assert "1 statement was withdrawn" in filed and "status: needs-update" in filed
    with Wiki(compiled.root) as wiki:
        assert [each.path for each in wiki.lint(report=False).findings if each.rule == "unsupported"] == [PAGE]
    reply_with(model)
    compiled.ask()
    assert "1884" not in model.requests[-1].prompt


@pytest.mark.parametrize("change", ["delete", "edit", "forget"])
def test_a_passage_that_is_gone_leaves_the_filed_answer(lazy, change):
    lazy.ask()
    if change == "delete":
        (lazy.root / "raw/Harbour.md").unlink()
    elif change == "edit":
        lazy.write({"raw/Harbour.md": "Gulls nest on the pier."})
    else:
        with lazy.editor.change("forget") as op:
            lazy.editor.decide(op, Decision("forget", ("raw/Harbour.md",)))
    answer_notes(lazy.parts, lazy.model)
    assert "1884" not in lazy.read(PAGE) and "Ines Duarte built" in lazy.read(PAGE)


def test_a_passage_survives_a_rename_and_a_brief_absence(open_library, model):
    library = open_library(settings=model.settings())
    library.ask()
    (library.root / "raw/Harbour.md").rename(library.root / "raw/Port.md")
    (library.root / "raw/Keepers.md").unlink()
    answer_notes(library.parts, library.model)
    assert "1884 ([[raw/Port|Harbour]])" in library.read(PAGE) and "status: active" in library.read(PAGE)


def test_losing_the_state_changes_no_filed_answer(lazy, open_library):
    lazy.compile("raw/Harbour.md")
    lazy.ask()
    lazy.close()
    shutil.rmtree(lazy.editor.config.state_dir)
    fresh = open_library({}, settings=lazy.read("wikid.toml"))
    fresh.editor.standby.tenure.take_over(())  # no pass has run, so no note names the writer
    before = fresh.snapshot()
    fresh.settle()
    assert answer_notes(fresh.parts, fresh.model) == ([], None)
    assert fresh.snapshot() == before


def test_a_filed_answer_leads_to_its_claims_but_is_no_evidence(compiled, model):
    reply_with(model, ("It was built in 1884.", "1884"), ("Ines Duarte built it.", "by Ines"))
    compiled.ask("Varna Lighthouse: genesis?")
    reply_with(model)
    compiled.ask("genesis")
    prompt = model.requests[-1].prompt
    assert "was built by Ines Duarte" in prompt and "Duarte built it" not in prompt


def test_a_changed_source_is_not_answered_from_its_old_claims(compiled, model):
    compiled.write({"raw/Harbour.md": "The Varna Lighthouse was built in 1885."})
    reply_with(model)
    compiled.ask()
    assert "1885" in model.requests[-1].prompt and "1884" not in model.requests[-1].prompt


def test_a_wide_question_is_split_and_its_results_are_offered_once(lazy, model, caplog):
    searches = ["rye bread", "Varna Lighthouse", "lighthouse Varna", ""]
    model.handlers["ask"] = lambda _: {"searches": searches, "statements": []}
    with caplog.at_level(logging.INFO):
        lazy.ask("What is in here?", wide=True)
    assert [model.requests[-1].prompt.count(words) for words in ("long rise", "1884")] == [1, 1]
    assert "Search 3 of 3: Varna Lighthouse" in caplog.text


def test_a_table_is_filed_as_a_comparison_with_each_cell_checked(lazy, model):
    def table(p):
        if not p.startswith("Evidence"):
            return {"searches": []}
        cells = [says(p, "1884", "1884"), says(p, "Ines Duarte", "by Ines"), {"evidence": [1], "text": "90 m"}]
        return {"columns": ["Built", "By | whom", "Height"], "rows": [{"name": "Varna", "cells": cells}]}

    model.handlers["ask"] = table
    answer = lazy.ask(format="table")
    assert answer.path.startswith("wiki/comparisons/")
    assert "| Varna | 1884 (Harbour) | Ines Duarte (Keepers) | — |" in answer.text
    assert r"| Varna | 1884 ([[raw/Harbour\|Harbour]]) |" in lazy.read(answer.path)


def test_a_deck_goes_to_outputs_and_is_updated_in_place(lazy, model):
    model.handlers["ask"] = lambda p: {"searches": [], "slides": [{"title": "Origins", **good_answer(p)}]}
    path = lazy.ask(format="marp").path
    deck = lazy.read(path)
    assert path.startswith("outputs/") and deck.startswith("---\nmarp: true\n")
    assert "\n---\n\n## Origins\n\n- Ines Duarte built the Varna Lighthouse (Keepers)." in deck
    assert lazy.ask(format="marp").path == path and lazy.read(path) == deck


def test_text_from_a_source_or_a_question_stays_text(open_library):
    nasty = r"Quokka \[\[Evil\]\] \#tag \<% run %> &lt;img src=x&gt; &#27;[31m &lt;!-- wikid:end --&gt;"
    library = open_library({"raw/a.md": f"{nasty} one.", "raw/b.md": f"{nasty} two."})
    answer = library.ask("Quokka [[Evil]] <% run %>?")
    page = library.read(answer.path)
    assert {link.target for link in links.scan(page)} == {"raw/a", "raw/b"}
    assert not re.search(r"(?<!\\)(<%|<img|#tag)", page) and page.count("<!-- wikid:end -->") == 1
    assert "\x1b" not in answer.text


def test_sources_with_one_name_get_different_labels(open_library):
    answer = open_library({"raw/a/Notes.md": "Quokkas hop.", "raw/b/Notes.md": "Quokkas smile."}).ask("quokkas")
    assert sorted(citation.label for citation in answer.citations) == ["Notes", "Notes, 2"]


def test_labels_are_in_the_language_of_the_wiki(open_library):
    library = open_library({"raw/灯塔.md": "瓦尔纳灯塔建于1884年。"}, settings='language = "zh"')
    text = library.ask("瓦尔纳灯塔是什么时候建的？").text
    assert "1884" in text and "来源" in text and not re.search("[A-Z]", text)


def test_several_vaults_answer_together_and_only_the_first_is_written(open_library, model, tmp_path):
    home = open_library({"raw/Harbour.md": SOURCES["raw/Harbour.md"]}, settings=model.settings())
    other = open_library({"raw/Keepers.md": SOURCES["raw/Keepers.md"]}, root=tmp_path / "other")
    other.compile("raw/Keepers.md")
    before = other.snapshot()
    answer = ask([home.parts, other.parts], home.model, QUESTION)
    assert {each.source for each in answer.citations} == {"raw/Harbour.md", f"{other.root}/raw/Keepers.md"}
    assert "“The Varna Lighthouse was built by Ines Duarte.”" in home.read(answer.path)
    assert other.snapshot() == before


def test_a_read_only_vault_is_not_written_and_its_outbox_is(open_library, tmp_path):
    library = open_library(settings=f"mode = 'read-only'\noutbox = '{tmp_path}/outbox'")
    before = library.snapshot()
    path = library.ask().path
    assert path.startswith(f"{tmp_path}/outbox/") and "1884" in library.read(path)
    assert library.snapshot() == before


def test_the_prompt_does_not_grow_with_the_vault_and_shrinks_if_the_reply_is_cut(lazy, model):
    paragraphs = "\n\n".join(f"The Varna Lighthouse got lamp {n}, " + "which shone far, " * 30 for n in range(20))
    lazy.write({f"raw/Log {n}.md": f"Log {n}.\n\n{paragraphs}" for n in range(30)})
    model.handlers["ask"] = lambda p: Reply("{", "length") if len(p) > 4000 else {"statements": []}
    lazy.ask()
    assert len(model.requests[0].prompt) < 8000 and len(model.requests[-1].prompt) <= 4000


def test_junk_gives_passages_with_a_warning_and_an_outage_is_an_error(lazy, model, caplog):
    model.handlers = {"*": lambda _: Reply("I like turtles")}
    assert "closest passages" in lazy.ask(save=False).text
    assert "instead of an answer" in caplog.text
    model.intercept = lambda _: Reply("bad key", status=401)
    with pytest.raises(OutageError):
        lazy.ask()


@pytest.mark.parametrize(("question", "options"), [(" ?", {}), ("word " * 500, {}), ("Why?", {"format": "pdf"})])
def test_bad_input_is_refused(open_library, question, options):
    with pytest.raises(WikidError):
        open_library().ask(question, **options)
