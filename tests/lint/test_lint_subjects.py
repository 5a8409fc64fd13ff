"""Twins, junk, mixed-up, overgrown and wanted pages: by rule, through the review, and what their boxes do."""

import re

import fake_compiler
import pytest
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE, ENGINE_PAGE
from fake_compiler import mark, writing

from wikid import Wiki
from wikid.claims import Claim, CompiledSource, Origin, Quote, Subject
from wikid.pages.kinds import source, subject
from wikid.sources.cache import SourceCache

REPORT, DECISIONS = "wiki/reports/Lint report.md", "wiki/decisions.md"
RULES = ("duplicate-page", "junk-page", "mixed-page", "overgrown-page", "wanted-page", "broken-prose")


def filed(desk, *sources, without_pages=()):
    """Each source is sentences in which [brackets] mark the subjects, as a less careful compiler picked them."""
    desk.run()
    for number, sentences in enumerate(sources):
        desk.clip(f"s{number}", re.sub(r"[\[\]]", "", " ".join(sentences)))
    with Wiki(desk.root) as wiki:
        editor = wiki._editor
        editor.refresh()
        cache = SourceCache(editor.config, editor.store.db)
        cache.refresh()
        for number, sentences in enumerate(sources):
            texts = {re.sub(r"[\[\]]", "", each): tuple(re.findall(r"\[(.*?)\]", each)) for each in sentences}
            claims = [Claim(f"c-{n:06}", text, (Quote(text),), names) for n, (text, names) in enumerate(texts.items())]
            subjects = [Subject(name) for name in dict.fromkeys(name for names in texts.values() for name in names)]
            origin = Origin(path := f"raw/s{number}.md", cache.entries()[path].digest, f"s{number}")
            with editor.change("ingest", origin.title) as op:
                for each in subjects:
                    if each.name not in without_pages and not editor.store.resolve(each):
                        subject.create(editor, op, each)
                whole = CompiledSource(f"{number:08}", origin, (), tuple(claims), tuple(subjects))
                source.render(editor, op, f"wiki/sources/s{number} (source).md", whole)
    return desk


def found(desk, rule=None):
    def stem(path):
        return path.rsplit("/", 1)[-1].removesuffix(".md")

    findings = (each for each in desk.do("lint").findings if each.rule in RULES and rule in (None, each.rule))
    return {(each.rule, stem(each.path), stem(each.target))[bool(rule) :] for each in findings}


def test_twins_are_found_where_the_sources_bear_them_out(offline):
    filed(
        offline,
        ["[Ada Brenn] opened the [Tidal Power Board].", "Critics say [Brenn] spent too much.", "The [TPB] met."],
        ["[Harbour Mayor Ada Brenn] spoke to [Ben Ode].", "[Benjamin Ode] sang at the [Metropolitan Opera]."],
        ["Crowds filled the [Met] that night.", "The [Metropolitan Opera] hired [Paul Roe] and [Paula Roe]."],
        ["Rain fell in [Anglia] all week.", "Floods hit [East Anglia] too.", "The [Tidal Board] closed."],
        ["The [MO] stayed shut.", "[Ada Brennan] left early."],
    )
    assert found(offline, "duplicate-page") == {
        ("Brenn", "Ada Brenn"),
        ("Harbour Mayor Ada Brenn", "Ada Brenn"),
        ("TPB", "Tidal Power Board"),
        ("Ben Ode", "Benjamin Ode"),
        ("Met", "Metropolitan Opera"),
    }
    offline.tick(REPORT, "Merge it into `wiki/entities/Tidal Power Board.md`")
    assert "TPB" not in offline.run().subjects()


def test_junk_is_known_by_its_kind(offline):
    filed(
        offline,
        ["[Moreover], tides vary.", "[Curiously], gulls left.", "[Curiously], seals came.", "[Gov]. Ode agreed."],
        ["[Thanks] to rain, crops grew.", "They gave thanks for it.", "It ended on [Dec 4] at noon."],
        ["[Kim Vale] and Jo Marsh.", "[Coastal Letters], 12(3):44-51, 1999.", "The [Bureau] wrote back."],
        ["[Apple] is a maker of phones.", "He ate an apple and then an apple pie.", "[Norvane] sells turbines."],
    )
    junk = {"Moreover", "Curiously", "Gov", "Thanks", "Dec 4", "Kim Vale", "Coastal Letters", "Bureau"}
    assert found(offline) == {("junk-page", name, "") for name in junk}
    assert junk < set(offline.run().subjects())


@pytest.mark.parametrize("own", ["", "Mine."])
@pytest.mark.parametrize("reverse", ["undo", "line"])
def test_removal_keeps_what_a_person_wrote_and_can_be_reversed(offline, own, reverse):
    page = "wiki/entities/Moreover.md"
    filed(offline, ["[Moreover], tides vary."]).add_inside(page, own)
    offline.do("lint")
    offline.tick(REPORT, "Remove this page")
    for _ in range(2):
        assert "- deleted `Moreover`" in offline.run().read(DECISIONS) and found(offline) == set()
        assert (own in offline.read(page) and "tides" not in offline.read(page)) if own else not offline.exists(page)
        if reverse == "line":
            offline.drop_state()
    assert offline.run().texts() == ["Moreover, tides vary."]
    if reverse == "undo":
        offline.do("undo")
    else:
        offline.edit(DECISIONS, offline.line(DECISIONS, "- deleted"), "")
    assert "tides" in offline.run().read(page) and own in offline.read(page)


def test_a_mixed_up_page_is_split_by_a_tick(offline):
    filed(
        offline,
        ["The poet Alice [Marsh] read aloud.", "Later [Marsh] signed books.", "The [Committee] met on fees."],
        ["A run by Ken [Marsh] won the match.", "Then [Marsh] limped off.", "The [Committee] banned him."],
    )
    assert found(offline) == {("mixed-page", "Marsh", ""), ("mixed-page", "Committee", "")}
    offline.tick(REPORT, "Move what 1 source says to `Ken Marsh`")
    assert "limped" in offline.run().read("wiki/entities/Ken Marsh.md")
    assert "limped" not in offline.read("wiki/entities/Marsh.md")
    assert found(offline) == {("mixed-page", "Committee", "")}


def test_a_subject_that_several_sources_only_name_is_wanted(offline):
    sentences = ["Boats of the [Harrow Trust] and the [Council] were seen by [Sen] on day {}.", "[Oban Pier] shook {}."]
    sources = ([each.format(n) for each in sentences[: 1 + (n < 2)]] for n in range(3))
    filed(offline, *sources, without_pages=("Harrow Trust", "Council", "Sen", "Oban Pier"))
    assert found(offline) == {("wanted-page", "s0 (source)", "Harrow Trust")}
    offline.tick(REPORT, "Ignore for good")
    assert found(offline.run()) == set()


def test_an_overgrown_article_offers_its_longest_section(online):
    def article(prompt):
        def paragraphs(word, count):
            return "\n\n".join(f"{word}{' and so on' * (50 + n)}. {mark(prompt, word)}" for n in range(count))

        sections = (f"## On {word}\n\n{paragraphs(word, n)}" for word, n in (("notes", 18), ("worked", 6), ("was", 6)))
        return "\n\n".join([f"A mathematician. {mark(prompt, 'English')}", *sections])

    online.model.handlers["compose"] = writing("Ada Lovelace", article)
    assert found(online.clip("Ada", ADA).run()) == {("overgrown-page", "Ada Lovelace", "")}
    online.tick(REPORT, "Give `On notes` a page")
    assert "Ada Lovelace – On notes" in online.run().subjects() and found(online) == set()


def reviewed(desk, title, reply):
    desk.edit("wikid.toml", "review_tokens = 0", "review_tokens = 20000")
    desk.model.handlers["review"] = lambda prompt: reply(prompt) if prompt.startswith(f"# {title}\n") else {}
    return desk.clip("Ada", ADA).clip("Engine", ENGINE).clip("Babbage", BABBAGE).run()


def test_the_review_reads_whole_articles_but_not_for_the_first_report(online):
    def reply(prompt):
        number = int(re.search(r"\[(\d+)\].*1843", prompt)[1])
        return {"broken": [{"sentence": number, "problem": "cut [[short]]"}, {"sentence": 999}]}

    assert reviewed(online, "Ada Lovelace", reply).exists(REPORT) and not online.calls("review")
    online.add_inside(ADA_PAGE, "Odd.")
    assert [each[:2] for each in found(online)] == [("broken-prose", "Ada Lovelace")]
    assert "cut \\[\\[short" in online.read(REPORT)
    prompt = next(each.prompt for each in online.calls("review") if each.prompt.startswith("# Ada Lovelace\n"))
    own = prompt.split("\n# ")[0]
    assert all(text.rstrip(".") in own for text in online.texts(ADA_PAGE)) and "Odd." in own
    assert not re.search(r"[¹²³]|\[\[|Related|Sources|\(source\)|wikid:| · ", prompt)


def judge(prompt):
    return {"same_as": int(re.search(r"(\d+)\. Analytical Engine:", prompt)[1]), "mixed": "two women"}


def test_an_able_models_verdicts_are_offered_and_remembered(online):
    things = [{"kind": "writer", "sources": [1, 2]}, {"kind": "guest", "sources": [3]}]
    online.model.handlers["split"] = lambda prompt: {"things": things}
    verdicts = found(reviewed(online, "Ada Lovelace", judge))
    assert {each[0] for each in verdicts} == {"duplicate-page", "mixed-page"}
    calls = len(online.calls())
    online.drop_state()
    assert found(online) == verdicts and len(online.calls()) == calls
    online.tick(REPORT, "`Ada Lovelace (guest)`")
    online.model.handlers["review"] = lambda prompt: {}
    assert "Ada Lovelace (guest)" in online.run().subjects()


@pytest.mark.parametrize("is_able", [True, False])
def test_only_an_able_model_can_call_a_page_junk(online, is_able):
    if not is_able:
        online.model.handlers["check"] = fake_compiler.credulous
    reviewed(online, "Analytical Engine", lambda prompt: {"junk": "a stray label"})
    assert found(online) == ({("junk-page", "Analytical Engine", "")} if is_able else set())
    assert online.run().exists(ENGINE_PAGE)
