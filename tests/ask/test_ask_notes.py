import shutil
import time

import pytest
from ask_library import QUESTION, Library, good_answer, last_question, writing
from desk import ADA, ENGINE
from scripted_model import Reply

from wikid.ask import answer_notes
from wikid.errors import OutageError

NOTE = "ask/Question.md"
SETTLED = "[watch]\nsettle_seconds = 0\n"


@pytest.fixture
def library(vault, model):
    opened = Library(vault, settings=model.settings() + SETTLED)
    yield opened
    opened.close()


def run(library):
    return answer_notes(library.parts, library.model)


@pytest.mark.parametrize(
    "typed",
    [
        QUESTION,
        f"---\ntags: [q]\n---\n# **{QUESTION}**\n\n\n",
        f"\ufeffCaf\udce9 talk.\r\n\r\n{QUESTION}\r\n",
        "Tell me of the [[Varna Lighthouse]]\n- [x] ask",
        "- [x] Tell me of the Varna Lighthouse\n",
        f"{QUESTION}\n\n- [x] Ask\n",
        "Summarise the Varna Lighthouse",
        f"{QUESTION} Be brief.",
    ],
)
def test_a_question_is_answered_once_below_the_untouched_text(library, model, typed):
    library.write({NOTE: typed})
    notices, again = run(library)
    assert ([notice.title for notice in notices], again) == (["Your answer is ready"], None)
    assert library.read(NOTE).startswith(typed) and library.read(NOTE).count("It was built in 1884") == 1
    before, calls = library.snapshot(), len(model.requests)
    library.close()
    shutil.rmtree(library.editor.config.state_dir)
    fresh = Library(library.root, {}, library.read("wikid.toml"))
    assert run(fresh) == ([], None)
    fresh.close()
    del before[library.root / "wikid.toml"]
    assert before.items() <= library.snapshot().items() and len(model.requests) == calls


@pytest.mark.parametrize("typed", ["", "%% Who? %%", f"{QUESTION}\n- [ ] ask"])
def test_an_unfinished_question_waits(library, model, typed):
    library.write({NOTE: typed})
    assert run(library) == ([], None)
    assert library.read(NOTE) == typed and not model.requests


def test_a_question_waits_until_it_has_settled_but_a_ticked_box_does_not(vault):
    library = Library(vault, settings="[watch]\nsettle_seconds = 500")
    library.write({NOTE: QUESTION, "ask/Now.md": f"{QUESTION}\n- [x] go"})
    notices, again = run(library)
    assert len(notices) == 1 and again > time.time() + 400
    assert library.read(NOTE) == QUESTION and "1884" in library.read("ask/Now.md")
    library.close()


@pytest.mark.parametrize("name", [QUESTION, "Who built the Varna Lighthouse"])
def test_the_name_of_an_empty_note_can_be_the_question(library, name):
    library.write({f"ask/{name}.md": ""})
    run(library)
    assert "Filed as [[wiki/answers/Who built" in library.read(f"ask/{name}.md")


def test_a_follow_up_is_answered_in_context(library, model):
    library.write({NOTE: QUESTION})
    run(library)
    library.write({NOTE: (typed := library.read(NOTE) + "Any hobbies?")})
    model.handlers["ask"] = writing("She kept bees. [<bees>]", searches=["Ines Duarte"])
    assert len(run(library)[0]) == 1
    earlier = f"{QUESTION}\nInes Duarte built the Varna Lighthouse. It was built in 1884."
    assert f"{earlier}\n\n# Question\nAny hobbies?" in last_question(model)
    assert "She kept bees.[[#^q-" in library.read(NOTE).removeprefix(typed)
    assert len(list((library.root / "wiki/answers").iterdir())) == 1


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_reworded_question_replaces_its_answer_unless_a_person_edited_that(library, model, is_edited):
    library.write({NOTE: QUESTION})
    run(library)
    text = library.read(NOTE).replace(QUESTION, "What does rye bread need?")
    library.write({NOTE: text.replace("It was built", "I think it was built") if is_edited else text})
    model.handlers["ask"] = writing("It needs a long rise. [<rise>]")
    run(library)
    assert "long rise" in library.read(NOTE) and ("1884" in library.read(NOTE)) == is_edited
    assert run(library) == ([], None)


def test_typing_during_the_model_call_is_never_overwritten(library, model):
    def type_more(prompt):
        library.write({NOTE: f"{QUESTION} I mean"})
        return good_answer(prompt)

    library.write({NOTE: QUESTION})
    model.handlers["ask"] = type_more
    assert run(library)[0] == []
    assert library.read(NOTE) == f"{QUESTION} I mean" and not (library.root / "wiki").exists()


def test_a_question_stays_open_through_an_outage(library, model):
    library.write({NOTE: QUESTION})
    model.intercept = lambda _: Reply("bad key", status=401)
    with pytest.raises(OutageError):
        run(library)
    assert library.read(NOTE) == QUESTION
    model.intercept = None
    assert [notice.problem for notice in run(library)[0]] == [False]


def test_an_answer_that_cannot_be_written_is_told_once(library):
    library.write({NOTE: QUESTION, "wiki": "A file where the folder should be."})
    assert [notice.problem for notice in run(library)[0] + run(library)[0]] == [True]
    assert library.read(NOTE) == QUESTION


def test_in_read_only_mode_the_answer_goes_to_the_outbox_once(vault, tmp_path):
    library = Library(vault, settings=f"mode = 'read-only'\noutbox = '{tmp_path}/outbox'\n{SETTLED}")
    library.write({NOTE: QUESTION})
    before = library.snapshot()
    assert len(run(library)[0] + run(library)[0]) == 1
    assert ["1884" in file.read_text() for file in (tmp_path / "outbox").iterdir()] == [True]
    assert library.snapshot() == before
    library.close()


def test_text_with_no_question_mark_must_be_still_for_longer(vault):
    library = Library(vault, settings="[watch]\nsettle_seconds = 100")
    library.write({NOTE: "Summarise the Varna"})
    notices, again = run(library)
    assert notices == [] and again > time.time() + 2000
    library.close()


def test_a_request_is_its_whole_text_and_works_from_the_notes_that_it_links(library, model):
    library.write({"Trips/May.md": "We sailed at dawn.", NOTE: "Draft 600 words on my trip.\n\nUse:\n- [[May]]\n"})
    model.handlers["ask"] = writing("We set out early. [<dawn>]")
    run(library)
    assert "“May” (the request links it)" in last_question(model)
    assert "# Question\nDraft 600 words on my trip. Use: May" in last_question(model)
    library.write({NOTE: library.read(NOTE) + "Make it shorter."})
    model.handlers["ask"] = writing("We left. [<dawn>]")
    run(library)
    assert "We set out early." in last_question(model) and "We left.[[#^q-" in library.read(NOTE)


def test_a_remark_under_an_answer_is_not_sent_but_is_mentioned_once(library, model):
    library.write({NOTE: QUESTION})
    run(library)
    library.write({NOTE: (typed := library.read(NOTE) + "So Granny was right.")})
    calls = len(model.requests)
    assert [notice.title for notice in run(library)[0] + run(library)[0]] == ["Is this a request?"]
    assert library.read(NOTE) == typed and len(model.requests) == calls
    library.write({NOTE: f"{typed} Who built the Varna Lighthouse?"})
    assert [notice.title for notice in run(library)[0]] == ["Your answer is ready"]


@pytest.mark.parametrize(
    ("path", "text"),
    [("ask/Q.txt", QUESTION), (NOTE, "Why so long? " * 700), (NOTE, "Why?\n\n" * 200_000)],
    ids=range(3),
)
def test_a_note_that_cannot_be_answered_is_told_once(library, model, path, text):
    library.write({path: text})
    assert [notice.problem for notice in run(library)[0] + run(library)[0]] == [True] and not model.requests


def test_with_no_model_a_miss_says_that_only_words_were_matched(offline):
    offline.clip("Ada", ADA).write(NOTE, "What is the capital of Peru?")
    assert "No answer was found" in [notice.title for notice in offline.run().notices]
    assert "Only words were matched" in offline.read(NOTE)


def test_a_source_is_listed_once_and_the_index_shows_the_answer(offline):
    offline.clip("Ada", ADA).clip("Engine", ENGINE).run().write(NOTE, "Ada Lovelace and the Analytical Engine?")
    assert offline.run().line(NOTE, "[[raw/Engine|Engine]]").endswith("]]")
    assert "Engine" in offline.line("wiki/index.md", "wiki/answers/").partition(" — ")[2]


@pytest.mark.parametrize(("compiling", "follow_up"), [("eager", "Who was an English mathematician?"), ("lazy", "")])
def test_an_answer_whose_source_is_deleted_is_one_finding_and_a_tick_asks_it_again(offline, compiling, follow_up):
    offline.configure(f'compile = "{compiling}"')
    offline.clip("Ada", ADA).clip("Engine", ENGINE).run().write(NOTE, "Who is a weaver of algebra?")
    offline.write(NOTE, offline.run().read(NOTE) + follow_up)
    below = offline.run().read(NOTE).partition("wikid:answer-end")[2]
    offline.remove("raw/Engine.md")

    def findings():
        return [(each.rule, each.line) for each in offline.run().do("lint").findings if each.path == NOTE]

    assert findings() == [("unsupported", 3)]
    offline.tick("wiki/reports/Lint report.md", "Ask it again")
    assert findings() == [] and "Analytical Engine a weaver" not in offline.shown(NOTE)
    assert offline.read(NOTE).endswith(below)
