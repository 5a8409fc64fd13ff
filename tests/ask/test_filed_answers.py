"""An answer as a page of the wiki."""

import re
import shutil

import msgspec
import pytest
from ask_library import QUESTION, SOURCES, last_question, writing
from freeze import RELEASED

from wikid import Wiki
from wikid.ask import review_answers
from wikid.claims import Decision
from wikid.pages.kinds.answer import content_of
from wikid.pages.ledger import Ledger
from wikid.vault import links

PAGE = "wiki/answers/Who built the Varna Lighthouse, and when.md"
SUBJECT = "wiki/entities/Varna Lighthouse.md"
IN_SECTIONS = (
    "Ines Duarte built it. [<by Ines>]\n\nAn engineer designs things. [b]\n\n"
    "## Age\n\nIt dates from 1884. [<1884>]\n\nThat is the Victorian age. [b]"
)


def test_an_answer_from_claims_is_filed_linked_indexed_and_logged(compiled):
    answer = compiled.ask()
    assert answer.text.startswith("Ines Duarte built the Varna Lighthouse. [1] It was built in 1884. [2]")
    assert answer.path == PAGE
    page = compiled.shown(PAGE)
    assert page.count("It was built in 1884") == 1 and "status: active" in page
    cited = {f"{link.target}.md#{link.subpath}" for link in links.scan(page) if link.subpath}
    assert cited == {citation.claim for citation in answer.citations}
    for citation in answer.citations:
        source_page, _, anchor = citation.claim.partition("#")
        assert f"{citation.label}: {citation.source}" in answer.text
        assert anchor in compiled.read(source_page) and citation.quote in compiled.read(citation.source)
    assert PAGE.removesuffix(".md") in compiled.read(SUBJECT)
    assert PAGE.removesuffix(".md") in compiled.read("wiki/index.md")
    assert f"query | {QUESTION}" in compiled.read("wiki/log.md")


def test_the_mark_of_a_passage_opens_the_sentence_that_was_used(lazy):
    page = lazy.shown(lazy.ask().path)
    anchor = re.search(r"It was built in 1884\.\[\[#(\^q-\w+)\|²\]\]", page)[1]
    assert f"- **2** [[raw/Harbour|Harbour]]\n    - “The Varna Lighthouse was built in 1884.” {anchor}\n" in page
    assert "Gulls" not in page
    with Wiki(lazy.root) as wiki:
        assert [each for each in wiki.lint(report=False).findings if each.rule.startswith("broken")] == []


def test_an_answer_from_one_source_or_its_copies_is_not_filed(lazy, model):
    lazy.write({"raw/Harbour 1.md": SOURCES["raw/Harbour.md"]})
    model.handlers["ask"] = writing("It was built in 1884. [<1884>]")
    assert lazy.ask().path is None
    assert last_question(model).count("1884") == 1
    assert not (lazy.root / "wiki").exists()


def test_asking_again_updates_the_page_around_what_a_person_wrote(compiled, model):
    compiled.ask()
    before = compiled.snapshot()
    compiled.ask()
    assert compiled.snapshot() == before
    compiled.write({PAGE: compiled.read(PAGE) + "\nMy own remark.\n", "raw/Paint.md": "The Varna Lighthouse is red."})
    compiled.compile("raw/Paint.md")
    assert "status: needs-update" in compiled.read(PAGE)
    model.handlers["ask"] = writing("It is red. [<is red>] It was built in 1884. [<1884>]")
    assert compiled.ask(QUESTION.upper().replace("?", "")).path == PAGE
    page = compiled.read(PAGE)
    assert "It is red" in page and "My own remark." in page and "status: active" in page and "Duarte" not in page
    assert len(list((compiled.root / "wiki/answers").iterdir())) == 1


def test_a_paragraph_that_a_person_changed_stays_theirs_and_keeps_its_quote(lazy, model):
    model.handlers["ask"] = writing(IN_SECTIONS)
    lazy.write({PAGE: lazy.read(lazy.ask().path).replace("It dates from 1884", "I think it dates from 1884")})
    (lazy.root / "raw/Keepers.md").unlink()
    review_answers(lazy.editor, lazy.source_cache)
    page = lazy.shown(PAGE)
    assert page.count("dates from 1884") == 1 and "I think" in page and "Duarte" not in page
    assert "\n    - “The Varna Lighthouse was built in 1884.” " + re.search(r"#(\^q-\w+)", page)[1] in page


def test_a_struck_claim_takes_its_block_and_the_unsourced_text_of_its_section(compiled, model):
    model.handlers["ask"] = writing(IN_SECTIONS)
    compiled.ask()
    page = "wiki/sources/Harbour (source).md"
    compiled.write({page: re.sub(r"(?m)^- .*1884.*\n", "", compiled.read(page))})
    compiled.settle()
    filed = compiled.read(PAGE)
    assert not re.search("1884|Victorian|## Age", filed) and "Ines Duarte built it." in filed and "An engineer" in filed
    assert "1 statement was withdrawn" in filed and "status: needs-update" in filed
    with Wiki(compiled.root) as wiki:
        assert [each.path for each in wiki.lint(report=False).findings if each.rule == "unsupported"] == [PAGE]


@pytest.mark.parametrize("change", ["delete", "edit", "forget"])
def test_a_passage_that_is_gone_leaves_the_filed_answer(lazy, model, change):
    model.handlers["ask"] = writing(IN_SECTIONS)
    lazy.ask()
    if change == "delete":
        (lazy.root / "raw/Harbour.md").unlink()
    elif change == "edit":
        lazy.write({"raw/Harbour.md": "Gulls nest on the pier."})
    else:
        with lazy.editor.change("forget") as op:
            lazy.editor.decide(op, Decision("forget", ("raw/Harbour.md",)))
    review_answers(lazy.editor, lazy.source_cache)
    assert "1884" not in lazy.read(PAGE) and "Ines Duarte built" in lazy.read(PAGE)


def test_a_passage_survives_a_rename_and_a_brief_absence(open_library, model):
    library = open_library(settings=model.settings())
    library.ask()
    (library.root / "raw/Harbour.md").rename(library.root / "raw/Port.md")
    (library.root / "raw/Keepers.md").unlink()
    assert review_answers(library.editor, library.source_cache) is not None
    assert "**2** [[raw/Port|Harbour]]" in library.read(PAGE) and "status: active" in library.read(PAGE)


def test_losing_the_state_changes_no_filed_answer(lazy, open_library):
    lazy.compile("raw/Harbour.md")
    lazy.ask()
    lazy.close()
    shutil.rmtree(lazy.editor.config.state_dir)
    fresh = open_library({}, settings=lazy.read("wikid.toml"))
    fresh.editor.standby.tenure.take_over(())  # no pass has run, so no note names the writer
    before = fresh.snapshot()
    fresh.settle()
    review_answers(fresh.editor, fresh.source_cache)
    assert fresh.snapshot() == before


@pytest.mark.parametrize("release", ["1", "2"])
def test_an_answer_of_the_earlier_shape_follows_its_evidence_and_keeps_a_persons_edit(online, release):
    shutil.copytree(RELEASED / release / "vault", online.root, dirs_exist_ok=True)
    online.configure()
    online.run().edit(PAGE, "Ines Duarte built", "I gather that Ines Duarte built")
    online.clip("Paint", "The Varna Lighthouse was painted red.").run()
    assert online.read(PAGE).count("Duarte built") == 1 and "status: needs-update" in online.read(PAGE)
    online.remove("raw/Harbour.md")
    page = online.run().read(PAGE)
    assert "I gather" in page and "were withdrawn" in page and "raw/Harbour" not in page


def test_an_earlier_table_inference_and_dispute_are_read_as_parts():
    def said(text, **more):
        quoted = {"source": "raw/a.md", "digest": "a1", "label": "A", "quotes": [{"text": "It is tall."}]}
        return {"evidence": [quoted], "text": text} | more

    old = {
        "question": "Why?",
        "columns": ["Height", "Age"],
        "rows": [{"title": "Tower", "statements": [said("Tall"), {}]}],
        "groups": [{"statements": [said("So it shows.", inferred=True)]}],
        "disputes": [{"statements": [said(""), said("")]}],
    }
    content = content_of(Ledger(kind="answer", content=msgspec.Raw(msgspec.json.encode({"content": old}))))
    assert [(part.key, part.kind, content.plain(part)) for part in content.parts] == [
        ("table", "table", " | Height | Age Tower | Tall | —"),
        ("0 1", "callout", "So it shows."),
        ("dispute 0", "dispute", "“It is tall.” “It is tall.”"),
    ]
