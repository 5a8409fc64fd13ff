"""A person's own notes as evidence, and what of them a model is sent."""

import re

import kept_wiki
import pytest
from ask_library import QUESTION, SOURCES, all_sent, last_question, writing
from desk import ADA, ADA_PAGE, ENGINE

from wikid.ask import answer_notes, review_answers

PAGE = "wiki/answers/Who built the Varna Lighthouse, and when.md"


MINE = {
    "Diary/May.md": "---\nmood: secretive\n---\nThe Varna Lighthouse smelt of paraffin. %%and of fear%%",
    "Trips/Coast.md": "The Varna Lighthouse has a green door.",
    "wiki/Ideas.md": "The Varna Lighthouse would make a fine hotel.",
}


def test_with_no_model_the_whole_vault_is_evidence_and_labelled_as_theirs(open_library):
    library = open_library(SOURCES | MINE)
    answer = library.ask("What did the Varna Lighthouse smell of? Paraffin?")
    assert "“The Varna Lighthouse smelt of paraffin.” [✎1]" in answer.text and "Your notes:" in answer.text
    assert next((each.source, each.label) for each in answer.citations if each.own) == (
        "Diary/May.md",
        "Your note “May”",
    )


@pytest.mark.parametrize(
    ("folders", "question", "sent"),
    [
        ([], QUESTION, {"hotel"}),
        ([], f"{QUESTION} Use [[May]].", {"hotel", "paraffin"}),
        (["trips/"], QUESTION, {"hotel", "green door"}),
        (["Trip", ""], QUESTION, {"hotel"}),
        (["."], QUESTION, {"hotel", "paraffin", "green door"}),
    ],
)
def test_a_model_is_sent_only_the_wiki_the_linked_notes_and_the_named_folders(
    open_library, model, folders, question, sent
):
    open_library(SOURCES | MINE, settings=f"{model.settings()}[ask]\nnotes = {folders}").ask(question)
    everything = all_sent(model)
    assert {words for words in ("hotel", "paraffin", "green door", "secretive", "fear") if words in everything} == sent
    assert ("Coast" in everything) == ("green door" in sent) and "own note: “Ideas”" in everything


def test_an_answer_made_with_no_model_does_not_carry_a_note_to_one(open_library, model):
    before = open_library(SOURCES | {"Diary/May.md": MINE["Diary/May.md"]}, settings="[watch]\nsettle_seconds = 0")
    before.write({"ask/Q.md": "Varna Lighthouse?"})
    answer_notes(before.parts, None)
    assert "paraffin" in before.read("ask/Q.md") and "paraffin" in before.read("wiki/answers/Varna Lighthouse.md")
    library = open_library({}, settings=f"{model.settings()}[watch]\nsettle_seconds = 0")
    library.write({"ask/Q.md": library.read("ask/Q.md") + QUESTION})
    assert len(answer_notes(library.parts, library.model)[0]) == 1
    assert not re.search("paraffin|May", all_sent(model))


def test_what_a_person_wrote_on_a_page_is_evidence_and_what_wikid_wrote_is_not(online):
    online.model.handlers["ask"] = writing("UNKNOWN")
    online.clip("Ada", ADA).run().add_inside(ADA_PAGE, "Ada Lovelace was my first heroine.")
    online.edit(ADA_PAGE, "English mathematician, indeed", "English poet, indeed")
    online.do("ask", "Who was Ada Lovelace?")
    prompt = last_question(online.model)
    assert "own note: “Ada Lovelace”" in prompt and "heroine" in prompt and not re.search("indeed|poet", prompt)


def test_the_log_and_decisions_are_no_evidence_even_if_linked(offline):
    answer = offline.clip("Ada", ADA).run().do("ask", "Summarise [[log]], [[decisions]], [[status]] and [[index]]")
    assert not any(each.own for each in answer.citations) and "no text to read: wiki/log.md" in answer.text


def test_what_wikid_added_to_the_owners_pages_index_and_log_is_no_evidence(online):
    kept_wiki.add_under(kept_wiki.move_in(online), "## Work", {"She knew Babbage.": "worked with"})
    online.clip("Ada", ADA).clip("Engine", ENGINE).run().model.handlers["ask"] = writing("UNKNOWN")
    assert "She knew" in online.read(kept_wiki.PAGE) and "Analytical Engine" in online.read("wiki/index.md")
    online.do("ask", "Summarise [[ada-lovelace]], [[wiki/index]] and [[wiki/log]]")
    theirs = last_question(online.model).partition("own note")[2]
    assert all(words in theirs for words in ("A mathematician", "Notes, 1843", "wrote notes", "By hand"))
    assert not re.search("She knew|Added by|Engine", theirs)


def test_a_note_is_never_counted_as_a_source(lazy, model):
    lazy.write(MINE)
    model.handlers["ask"] = writing("It is from 1884. [<1884>] Your note sees a hotel in it. [<hotel>]")
    assert lazy.ask().path is None
    model.handlers["ask"] = writing("Duarte built it in 1884. [<1884>, <by Ines>] You see a hotel. [<hotel>]")
    page = lazy.read(lazy.ask("Who built the Varna Lighthouse?").path)
    assert "source_count: 2" in page and "|✎¹]]" in page and "## Your notes\n\n- **✎1** [[wiki/Ideas|Ideas]]" in page


def test_a_filed_answer_follows_a_note_and_says_so_while_it_is_changed_or_gone(lazy, model):
    def reviewed():
        lazy.editor.refresh()
        review_answers(lazy.editor, lazy.source_cache)
        return lazy.shown(PAGE)

    lazy.write(MINE)
    model.handlers["ask"] = writing("Duarte built it in 1884. [<1884>, <by Ines>] You see a hotel. [<hotel>]")
    before = lazy.shown(lazy.ask().path)
    lazy.write({"wiki/Ideas.md": "No ideas."})
    assert "A note of yours that it quotes has changed" in reviewed()
    (lazy.root / "wiki/Ideas.md").unlink()
    assert "[[wiki/Ideas" not in reviewed()
    lazy.write(MINE)
    assert reviewed() == before
    (lazy.root / "wiki/Ideas.md").rename(lazy.root / "wiki/Plans.md")
    assert "[[wiki/Plans|Ideas]]" in reviewed() and "status: active" in reviewed()


def test_a_link_that_leads_nowhere_or_to_too_much_is_told(lazy):
    lazy.write({"Long.md": "\n\n".join(f"On day {n} I walked along the coast and back." for n in range(3000))})
    text = lazy.ask(f"{QUESTION} See [[Nowhere]] and [[Long]].").text
    assert "no text to read: Nowhere." in text and "Too long to be read whole: Long." in text
