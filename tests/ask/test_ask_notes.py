import shutil
import time

import pytest
from ask_library import QUESTION, Library, good_answer, says
from scripted_model import Reply, ScriptedModel

from wikid.ask import answer_notes
from wikid.errors import OutageError

NOTE = "ask/Question.md"
SETTLED = "[watch]\nsettle_seconds = 0\n"


@pytest.fixture
def model():
    with ScriptedModel({"ask": good_answer}) as server:
        yield server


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


@pytest.mark.parametrize("typed", ["", "Who built the Varna", f"{QUESTION}\n- [ ] ask", f"{QUESTION} And also"])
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


def test_the_name_of_an_empty_note_can_be_the_question(library):
    library.write({f"ask/{QUESTION}.md": ""})
    run(library)
    assert "Filed as [[wiki/answers/Who built" in library.read(f"ask/{QUESTION}.md")


def test_a_follow_up_is_answered_in_context(library, model):
    library.write({NOTE: QUESTION})
    run(library)
    library.write({NOTE: (typed := library.read(NOTE) + "Any hobbies?")})
    model.handlers["ask"] = lambda prompt: {"statements": [says(prompt, "She kept bees.", "bees")]}
    assert len(run(library)[0]) == 1
    prompt = model.requests[-1].prompt
    assert f"{QUESTION}\nInes Duarte built the Varna Lighthouse." in prompt and prompt.endswith("Any hobbies?")
    assert "She kept bees ([[raw/Keepers" in library.read(NOTE).removeprefix(typed)
    assert len(list((library.root / "wiki/answers").iterdir())) == 1


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_reworded_question_replaces_its_answer_unless_a_person_edited_that(library, model, is_edited):
    library.write({NOTE: QUESTION})
    run(library)
    text = library.read(NOTE).replace(QUESTION, "What does rye bread need?")
    library.write({NOTE: text.replace("It was built", "I think it was built") if is_edited else text})
    model.handlers["ask"] = lambda prompt: {"statements": [says(prompt, "It needs a long rise.", "rise")]}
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
