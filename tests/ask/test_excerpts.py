"""Answers with no model."""

import re

import pytest
import topic_library
from ask_library import SOURCES


def test_with_no_model_the_best_passages_are_quoted(open_library):
    answer = open_library().ask("When was the Varna Lighthouse built?", save=False)
    assert "“The Varna Lighthouse was built in 1884. Gulls nest on the pier.” [" in answer.text
    assert "Harbour: raw/Harbour.md" in answer.text
    assert "Rye" not in answer.text
    assert answer.path is None


@pytest.mark.parametrize("question", ["How tall is the Varna Lighthouse?", "Do gulls dream?", "Who eats rye in Peru?"])
def test_a_passage_that_only_shares_a_word_is_neither_given_nor_filed(open_library, question):
    answer = open_library().ask(question)
    assert (answer.citations, answer.path) == ([], None) and "does not know" in answer.text


@pytest.mark.parametrize(
    "request_", ["Summarise rye bread", "Draft 600 words on rye bread.", "Tell me about rye bread"]
)
def test_the_words_of_a_request_are_not_searched_for(open_library, request_):
    assert [each.source for each in open_library().ask(request_).citations] == ["raw/Bread.md"]


def test_a_rare_name_alone_is_no_answer(open_library):
    library = open_library(SOURCES | {f"raw/Log {n}.md": f"Ship {n} was old." for n in range(9)})
    assert library.ask("How old was Ines Duarte?").citations == []
    assert library.ask("Who was Ines Duarte?").citations


def test_a_request_gives_the_opening_of_what_it_links(open_library):
    library = open_library(SOURCES | {"Notes/Trip.md": "We sailed at dawn.\n\nIt rained."})
    text = library.ask("Summarise [[Trip]] and [[Bread]]").text
    assert "“We sailed at dawn.” [✎1]" in text and "long rise" in text


def test_the_name_of_a_linked_note_is_not_searched_for_and_the_note_comes_first(open_library):
    library = open_library(SOURCES | {"Notes/Rye bread.md": "Mine came out flat."})
    assert [each.source for each in library.ask("Summarise [[Rye bread]]").citations] == ["Notes/Rye bread.md"]
    cited = library.ask("Does [[Rye bread]] need a long rise?").citations
    assert [each.source for each in cited] == ["Notes/Rye bread.md", "raw/Bread.md"]


def test_only_files_about_the_question_are_offered_in_place_of_an_answer(open_library):
    library = open_library(SOURCES | {f"raw/Log {n}.md": f"Ship {n} was old." for n in range(9)})
    assert "See also:\n- raw/Keepers.md" in library.ask("How old was Ines Duarte?").text
    assert "See also" not in library.ask("Who eats rye in Peru?").text


def test_the_library_is_listed_by_topic(offline):
    topic_library.library(offline).clip("Bread", "Rye bread needs a long rise.").run()
    text = offline.do("ask", "What have I been reading?").text
    assert re.search(r"Around Skerry Light:\n\n(- .*Skerry.*\n){3}", text)
    assert re.search(r"Other sources:\n\n- .*Rye", text)


def test_a_question_about_the_library_lists_its_sources(open_library):
    answer = open_library().ask("What are the main themes of what I have read?")
    assert {each.source for each in answer.citations} == set(SOURCES) and "- “Rye bread needs" in answer.text


def test_a_known_conflict_is_shown_with_both_sides(open_library):
    library = open_library(SOURCES | {"raw/Almanac.md": "The tower dates from 1890."})
    library.compile("raw/Almanac.md", relation=("contradicts", library.compile("raw/Harbour.md")))
    assert re.search(r"Sources disagree:\n  - .*1884.*\n  - .*1890", library.ask().text)


def test_a_sentence_brings_the_code_that_it_introduces(open_library):
    files = {"raw/a.md": "To build a package, run:\n\n```bash\ncolcon go\n```", "raw/b.md": "Build each package."}
    library = open_library(files)
    answer = library.ask("How do I build a package?")
    assert "]\n\n    colcon go" in answer.text and "```bash\ncolcon go\n```" in library.read(answer.path)
