"""What the model is shown."""

import logging
import re
from datetime import date

from ask_library import QUESTION, SOURCES, last_question, number, writing
from desk import ADA
from fake_compiler import mark
from fake_compiler import writing as writing_article
from scripted_model import Reply


def shown(library, model, question=QUESTION, **plan):
    model.handlers["ask"] = writing("UNKNOWN", **plan)
    library.ask(question)
    return last_question(model)


def test_it_sees_the_sources_own_words_in_their_order(lazy, model):
    assert "Source: “Keepers”\n[3] The Varna Lighthouse was built by Ines Duarte. [4] She kept bees." in shown(
        lazy, model
    )


def test_the_planned_searches_find_a_fact_in_other_words_and_each_line_is_shown_once(lazy, model, caplog):
    with caplog.at_level(logging.INFO):
        prompt = shown(lazy, model, "Which loaf is slow?", searches=["rye bread", "bread rye", "long rise", ""])
    assert prompt.count("long rise") == 1 and "Search 3 of 3: long rise" in caplog.text


def test_it_may_have_the_library_searched_once_more(lazy, model):
    lazy.write({"raw/Hives.md": "An apiary near Porto had forty hives."})
    model.handlers["ask"] = writing(lambda p: "It had forty. [<forty>]" if "forty" in p else "SEARCH: apiary hives")
    assert lazy.ask("How many colonies did Ines Duarte have?").text.startswith("It had forty. [1]")
    assert "kept bees" in last_question(model) and "SEARCH" not in last_question(model)
    model.handlers["ask"] = writing("SEARCH: apiary")
    calls = len(model.requests)
    assert "does not know" in lazy.ask().text and len(model.requests) == calls + 3


def test_the_page_of_a_named_subject_leads_to_what_does_not_name_it(online):
    def article(prompt):
        return f"She had a defender. {mark(prompt, 'Caution')}"

    filler = " ".join(f"Day {day} brought only rain and the usual post." for day in range(400))
    online.model.handlers |= {"compose": writing_article("Ada Lovelace", article), "ask": writing("UNKNOWN")}
    online.clip("Ada", f"{ADA} Caution was wise, says a biographer.").run()
    # The sentence is then far from any that a search finds.
    online.configure('compile = "lazy"')
    online.clip("Ada", f"{ADA}\n\n{filler}\n\nCaution was wise, says a biographer.\n\n{filler}")
    online.do("ask", "Did Ada Lovelace fail?")
    assert "Caution was wise" in last_question(online.model) and "Day 300" not in last_question(online.model)


def test_an_opposing_view_comes_with_the_one_that_was_found(lazy, model):
    lazy.write({"raw/Critic.md": "No such tower was ever needed."})
    lazy.compile("raw/Critic.md", relation=("opposes", lazy.compile("raw/Harbour.md")))
    prompt = shown(lazy, model)
    assert f"[{number(prompt, 'ever needed')}] and [{number(prompt, '1884')}] are opposing views" in prompt


def test_a_notice_that_every_clip_carries_is_not_shown_for_each(lazy, model):
    notice = "Sign up for our newsletter to have the best of our stories sent to you."
    lazy.write({path: f"{text}\n\n{notice}" for path, text in SOURCES.items()})
    assert shown(lazy, model).count("newsletter") <= 1


def test_a_list_of_references_is_not_shown(lazy, model):
    story = "The keeper of the light was at work in the tower, and it is said that he was not alone. " * 3
    cited = "## Bibliography\n\nCosta, Rui. The Varna Lighthouse. Porto, 1990."
    lazy.write({"raw/Harbour.md": f"{SOURCES['raw/Harbour.md']} {story}\n\n{cited}"})
    assert "keeper" in (prompt := shown(lazy, model)) and "Porto" not in prompt


def test_a_struck_claim_is_not_shown_and_a_corrected_one_is_shown_as_corrected(compiled, model):
    harbour, keepers = "wiki/sources/Harbour (source).md", "wiki/sources/Keepers (source).md"
    compiled.write({harbour: re.sub(r"(?m)^- .*1884.*\n", "", compiled.read(harbour))})
    compiled.write({keepers: compiled.read(keepers).replace("by Ines Duarte", "by Rui Costa", 1)})
    prompt = shown(compiled, model)
    assert (
        not re.search("1884|Duarte", prompt) and "corrected it) The Varna Lighthouse was built by Rui Costa" in prompt
    )


def test_a_row_of_a_long_table_comes_with_its_head(lazy, model):
    rows = "\n".join(f"| Tower {n} on the northern coast | {n} |" for n in range(2000))
    lazy.write({"raw/List.md": f"| Name | Metres |\n|---|---|\n{rows}\n| Quokka Light | 71 |"})
    prompt = shown(lazy, model, "How tall is Quokka Light?")
    assert "Name | Metres" in prompt and "Quokka Light | 71" in prompt and "Tower 900 " not in prompt


def test_a_filed_answer_leads_to_its_claims_but_is_no_evidence(compiled, model):
    compiled.ask("Varna Lighthouse: genesis?")
    prompt = shown(compiled, model, "genesis")
    assert "was built by Ines Duarte" in prompt and "Duarte built the" not in prompt


def test_a_changed_source_is_not_answered_from_its_old_claims(compiled, model):
    compiled.write({"raw/Harbour.md": "The Varna Lighthouse was built in 1885."})
    assert "1885" in (prompt := shown(compiled, model)) and "1884" not in prompt


def test_a_question_about_the_library_sees_every_source(lazy, model):
    prompt = shown(lazy, model, "What have I been up to?", whole_library=True)
    assert "has 3 sources. All are listed" in prompt and "long rise" in prompt and "1884" in prompt


def test_a_large_library_is_sampled_and_the_area_that_is_asked_for_goes_first(lazy, model):
    lazy.write({f"raw/Log {n}.md": f"---\nsource: https://logs.example/{n}\n---\nShip {n} passed." for n in range(400)})
    prompt = shown(lazy, model, "What do I have on baking?", whole_library=True, searches=["bread"])
    assert "logs.example (400)" in prompt and f"Today is {date.today()}." in prompt
    assert "has 403 sources" in prompt and "long rise" in prompt and 100 < prompt.count("Source: ") < 300


def test_the_prompt_does_not_grow_with_the_vault_and_shrinks_if_the_reply_is_cut(lazy, model):
    for log in range(30):
        lamps = (f"The Varna Lighthouse got lamp {log}-{n}, " + "which shone far, " * 30 for n in range(20))
        lazy.write({f"raw/Log {log}.md": "\n\n".join(lamps)})
    declines = writing("UNKNOWN")
    model.handlers["ask"] = lambda prompt: Reply("The", "length") if len(prompt) > 4000 else declines(prompt)
    assert "does not know" in lazy.ask("Which lamp shone?").text
    assert 4000 < max(len(request.prompt) for request in model.requests) < 20_000
