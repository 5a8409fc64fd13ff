"""An agent's schema is distilled into a note, and that note shapes the pages."""

import re

import fake_compiler
import pytest
from desk import ADA, BABBAGE, ENGINE, QUICK
from fake_compiler import numbered
from scripted_model import Reply

from wikid import Wiki
from wikid.config import VaultConfig
from wikid.daemon.doctor import examine
from wikid.mcp.changes import Changes
from wikid.text import header
from wikid.vault import links
from wikid.writing.schema import Schema

NOTE, STATUS = "wiki/schema (wikid).md", "wiki/status.md"
PERSON, SUMMARY = "wiki/people/Ada Lovelace.md", "wiki/summaries/Ada (source).md"
SCHEMA = """\
# My wiki
%% My diary is in the attic. %%
Write in British English.

Never use the word "genius",
whoever it is about.

## Layout
A person goes in wiki/people/, a theme in wiki/themes/ and a summary in wiki/summaries/. The index is wiki/index.md.
The template is [[Person]]; my plans are in `Plans.md`. Tag with `maths` or `machines`.

```markdown
raw: "raw/x.md"
sources: 1
reviewed: false
date modified: today
## Gist
```

## Sundays
Email me a digest.

## Git
Never force-push.
"""
TEMPLATE = "---\nrole: \nera: old | new\n---\n## Who\n<!-- Two sentences. -->\n## Work\n## Seen in\n"


def choose(prompt):
    return {"names": [number for number, text in numbered(prompt) if text.startswith("templates/Person.md")]}


def distil(prompt):
    def lines(*words):
        return [number for number, text in numbered(prompt) if any(each in text for each in words)]

    person = {
        "name": "person",
        "folder": "wiki/people/",
        "holds": "person",
        "description": "an individual",
        "properties": [{"name": "role"}, {"name": "era", "value": "choice", "options": ["old", "new"]}],
        "sections": [
            {"heading": "Who", "instruction": "Two sentences."},
            {"heading": "Work"},
            {"heading": "Seen in", "kind": "sources"},
        ],
    }
    summary = {
        "name": "summary",
        "folder": "wiki/summaries",
        "holds": "source",
        "properties": [{"name": "raw", "value": "path"}],
        "sections": [
            {"heading": "Gist"},
            {"heading": "Seen in", "kind": "sources"},
            {"heading": "Work", "kind": "related"},
        ],
    }
    return {
        "types": [person, {"name": "theme", "folder": "wiki/themes", "holds": "idea"}, summary],
        "properties": [
            {"name": "sources", "value": "count"},
            {"name": "reviewed", "value": "fixed", "options": ["false"]},
            {"name": "date modified", "value": "updated"},
        ],
        "tags": [{"name": "maths"}, {"name": "machines"}],
        "index": "wiki/index.md",
        "layout_lines": lines("## Layout", "## Who"),
        "guidance": [{"line": number} for number in lines("British", "genius", "Rule ")],
        "cannot": [{"line": number, "text": "It sends no email."} for number in lines("Email")],
    }


def extract(prompt):
    reply = fake_compiler.extract(prompt)
    for each in reply["subjects"]:
        each["type"] = "theme" if "Engine" in each["name"] else "person"
    return reply


def filling(**values):
    def handler(prompt):
        properties = [{"name": name, "values": said} for name, said in values.items()]
        return {"pages": [{"page": int(n), "properties": properties} for n in re.findall(r"# Page (\d+)", prompt)]}

    return handler


def changed(**parts):
    return lambda prompt: distil(prompt) | parts


@pytest.fixture
def desk(online):
    online.write("CLAUDE.md", SCHEMA)
    online.write("templates/Person.md", TEMPLATE)
    online.write("Plans.md", "Leave my job.")
    fill = filling(role=["mathematician"], era=["Old"], tags=["#Maths", "gossip"])
    online.model.handlers |= {"choose": choose, "distil": distil, "extract": extract, "fill": fill}
    return online.clip("Ada", ADA)


def properties(desk, path):
    return header.parse(header.split(desk.read(path)).header)[0]


def schema_of(desk):
    with Wiki(desk.root) as wiki:
        wiki.status()
        return Schema.read(wiki._editor)


def test_pages_get_the_schemas_folders_types_properties_and_tags(desk):
    desk.clip("Engine", ENGINE).run()
    person, summary = properties(desk, PERSON), properties(desk, SUMMARY)
    assert person.items() >= {"type": "person", "role": "mathematician", "era": "old", "sources": "2"}.items()
    assert summary.items() >= {"type": "summary", "raw": "raw/Ada.md", "sources": "1", "tags": ["maths"]}.items()
    assert "\nreviewed: false\n" in desk.read(PERSON) and person["date modified"] == person["updated"]
    assert "confidence" not in person and "## Seen in\n" in desk.read(PERSON)
    assert "## Seen in\n\n- [[raw/Ada|raw/Ada.md]]\n\n## Work\n\n**Adds to:**" in desk.read(SUMMARY)
    assert properties(desk, "wiki/themes/Analytical Engine.md")["type"] == "theme"
    assert re.search(r"## Person\n\n.*Ada Lovelace(?s:.*)## Sources\n\n.*summaries/Ada", desk.read("wiki/index.md"))
    assert desk.broken() == [] and schema_of(desk).rules.places == {"index": "wiki/index.md"}


def test_the_model_is_shown_the_guidance_and_templates_and_no_private_note(desk):
    desk.run()
    (extracting,), writing = desk.calls("extract"), desk.calls("compose")[0]
    assert '"person" (an individual); "theme"' in extracting.system and '"entity"' not in extracting.system
    assert all('"genius", whoever it is about.' in each.system for each in (extracting, writing))
    assert '- "Who" Two sentences.\n- "Work"' in writing.prompt and '- "Gist"' in writing.prompt
    assert "<!-- Two sentences. -->" in desk.calls("distil")[0].prompt
    assert not any(words in each.prompt + each.system for each in desk.calls() for words in ("attic", "my job"))


def test_the_note_says_what_is_not_done(desk):
    shown = desk.run().shown(NOTE)
    assert "## What wikid cannot do\n\n- It sends no email." in shown
    assert "## Parts that gave no rule\n\n- CLAUDE.md: Git\n" in shown
    assert "cannot do, listed there: 1" in desk.read(STATUS)


def test_a_revision_puts_a_new_section_in_the_templates_order(desk):
    def section(title, words):
        return lambda prompt: f"## {title}\n\n{words} {fake_compiler.mark(prompt, words)}"

    desk.model.handlers["compose"] = fake_compiler.writing("Ada", section("Work", "Ada Lovelace worked with Charles"))
    desk.run().clip("More", "Ada Lovelace was a countess. Ada Lovelace lived in Surrey. Ada Lovelace liked horses.")
    desk.model.handlers["compose"] = fake_compiler.writing("Ada", section("Who", "Ada Lovelace was a countess."))
    assert re.findall("## (W.*)", desk.run().read(PERSON)) == ["Who", "Work"]


def test_a_version_is_distilled_once_whatever_happens_to_the_state_or_its_layout(desk):
    before, calls = desk.run().snapshot("wiki/status", "wiki/reports"), len(desk.calls())
    desk.drop_state()
    assert desk.run().snapshot("wiki/status", "wiki/reports") == before and len(desk.calls()) == calls
    desk.write("CLAUDE.md", "\ufeff" + SCHEMA.replace(",\nwho", ", who").replace("attic", "shed").replace("\n", "\r\n"))
    desk.move("templates/Person.md", ".trash/Person.md")
    assert desk.clip("Babbage", BABBAGE).run().exists("wiki/people/Charles Babbage.md")
    assert len(desk.calls("distil")) == 1


def test_a_named_note_that_cannot_be_read_is_listed_and_one_that_arrives_is_read(desk):
    desk.write(".claude/style.md", "Be terse.")
    desk.write("CLAUDE.md", f"{SCHEMA}\nSee @.claude/style.md and [the rest](rules/more.md).")
    desk.model.handlers["choose"] = lambda prompt: {"names": [n for n, text in numbered(prompt) if "rest" in text]}
    assert all(f"names `{path}`, which" in desk.run().read(NOTE) for path in (".claude/style.md", "rules/more.md"))
    assert "Distil the schema" not in desk.read(STATUS)
    desk.write("rules/more.md", "Rule two is candour.")
    assert "candour" in desk.clip("Babbage", BABBAGE).run().read(NOTE) and "`rules/more.md`" not in desk.read(NOTE)


def test_a_changed_template_waits_for_a_page_or_a_tick(desk):
    desk.run().write("templates/Person.md", TEMPLATE + "## Family\n")
    assert "has changed" in desk.run().read(STATUS) and len(desk.calls("distil")) == 1
    desk.tick(STATUS, "Distil the schema now")
    assert "has changed" not in desk.run().read(STATUS) and "## Family" in desk.calls("distil")[1].prompt


def test_corrections_apply_and_outlive_a_new_version(desk):
    desk.run()
    desk.edit(NOTE, "`wiki/people`", "`wiki/folk`")
    desk.edit(NOTE, desk.line(NOTE, "genius") + "\n", "")
    desk.edit(NOTE, "British English", "Irish English")
    desk.edit(NOTE, "- `machines`\n", "- #poetry: verse\n")
    desk.edit(NOTE, "- **Work**\n", "- **Work**\n* Family: who they\n  married\n")
    desk.edit(NOTE, "- `holds`: `idea`\n", "- `holds`: `idea`\n- Folder: ideas\n")
    desk.write("CLAUDE.md", SCHEMA + "\n## More\nRule one is brevity.\n")
    schema = schema_of(desk.clip("Babbage", BABBAGE).run())
    assert desk.exists("wiki/folk/Charles Babbage.md") and desk.exists(PERSON)
    assert schema.guidance == "Write in Irish English.\nRule one is brevity."
    assert list(schema.rules.tags.known) == ["maths", "poetry"] and schema.rules.types["theme"].folder == "wiki/ideas"
    assert '- "Work"\n- "Family" who they married' in desk.calls("compose")[-1].prompt
    assert "(settled) Never use" in desk.calls("distil")[-1].prompt and schema.rules.unreadable == ()


def corrected(desk):
    desk.run().edit(NOTE, "`wiki/people`", "`wiki/folk`")
    return desk.run()


@pytest.mark.parametrize("path", ["wiki/House rules.md", "House rules.md"])
def test_a_renamed_note_is_followed_and_is_no_page(desk, path):
    corrected(desk).move(NOTE, path)
    desk.drop_state()
    assert desk.clip("Babbage", BABBAGE).run().exists("wiki/folk/Charles Babbage.md")
    assert len(desk.calls("distil")) == 1 and f"[[{path[:-3]}|" in desk.read(STATUS)
    desk.write("CLAUDE.md", SCHEMA + "\nRule one is brevity.\n")
    assert all(words in desk.clip("Engine", ENGINE).run().read(path) for words in ("brevity", "wiki/folk"))
    assert not desk.exists(NOTE) and "House rules" not in desk.read("wiki/index.md")
    assert path not in [each.path for each in desk.do("lint", no_report=True).findings]


def test_a_missing_note_applies_until_it_returns_or_is_let_go(desk):
    corrected(desk).move(NOTE, ".trash/note.md")
    assert desk.clip("Babbage", BABBAGE).run().exists("wiki/folk/Charles Babbage.md")
    assert not desk.exists(NOTE) and "is missing" in desk.read(STATUS) and len(desk.calls("distil")) == 1
    desk.tick(STATUS, "Drop those rules")
    assert "wiki/folk" not in desk.clip("Engine", ENGINE).run().read(NOTE)
    desk.move(".trash/note.md", "wiki/schema (wikid) 1.md")
    assert f"`{NOTE}` is a copy" in desk.run().read(STATUS)
    assert schema_of(desk).rules.types["person"].folder == "wiki/folk"


def test_a_new_version_keeps_the_corrections_of_a_note_that_was_emptied(desk):
    corrected(desk).write(NOTE, "")
    desk.write("CLAUDE.md", SCHEMA + "\nRule one is brevity.\n")
    assert all(words in desk.clip("Engine", ENGINE).run().read(NOTE) for words in ("brevity", "wiki/folk"))


def test_the_estimate_includes_distilling_while_it_is_due(desk):
    before = desk.do("estimate")
    desk.move("CLAUDE.md", "Other.md")
    plain = desk.do("estimate")
    assert before.calls == plain.calls + 2 and before.tokens > plain.tokens + 3000


def test_a_type_that_a_person_removed_gains_nothing_from_a_new_version(desk):
    desk.run().write(NOTE, re.sub(r"(?s)## Page type: `theme`.*?(?=## Page type)", "", desk.read(NOTE)))
    grown = {"name": "theme", "folder": "wiki/themes", "holds": "idea", "sections": [{"heading": "Sundays"}]}
    desk.model.handlers["distil"] = lambda prompt: (reply := distil(prompt)) | {"types": [*reply["types"], grown]}
    desk.write("CLAUDE.md", SCHEMA + "\nMore.")
    rules = schema_of(desk.clip("Babbage", BABBAGE).run()).rules
    assert list(rules.types) == ["person"] and [each.heading for each in rules.of("person").sections] == ["Who", "Work"]


def test_a_property_or_tag_that_a_person_changed_stays_theirs(desk):
    desk.run()
    for old, new in (("reviewed: false", "reviewed: true"), ("role: math", "role: poet, math"), ("- maths", "- mine")):
        desk.edit(PERSON, old, new)
    desk.clip("More", "Ada Lovelace was a countess. Ada Lovelace lived in Surrey. Ada Lovelace liked horses.").run()
    wanted = {"reviewed": "true", "role": "poet, mathematician", "tags": ["mine"], "sources": "2"}
    assert properties(desk, PERSON).items() >= wanted.items()


def test_a_sources_words_leave_the_properties_with_it_and_return_with_it(desk):
    desk.clip("More", "Ada Lovelace was a countess. Ada Lovelace lived in Surrey. Ada Lovelace liked horses.").run()
    before = desk.read(PERSON)
    desk.model.handlers["fill"] = filling()
    desk.move("raw/Ada.md", "Ada.md")
    assert "mathematician" not in desk.run().read(PERSON) and properties(desk, PERSON)["era"] == "old"
    desk.move("Ada.md", "raw/Ada.md")
    assert desk.run().read(PERSON) == before


def test_undo_takes_every_page_back(desk):
    desk.run().do("undo", batch=True)
    assert [path for path in desk.snapshot() if path.startswith(("wiki/people", "wiki/summaries", "wiki/themes"))] == []


def test_the_settings_win_and_status_says_so(desk):
    desk.configure('types = { person = { folder = "humans" } }')
    desk.model.handlers["distil"] = changed(language="fr", sources="inbox/")
    assert properties(desk.run(), "wiki/humans/Ada Lovelace.md")["role"] == "mathematician"
    assert "which win: `types.person.folder`, `language`, `sources`." in desk.read(STATUS)


def test_an_answer_gets_the_schemas_folder_and_properties(desk):
    query = {
        "name": "digest",
        "folder": "queries",
        "holds": "answer",
        "properties": [{"name": "plans", "value": "question"}],
    }
    desk.model.handlers["distil"] = changed(types=[query])
    desk.clip("Engine", ENGINE).run().write("wikid.toml", QUICK)
    page = desk.do("ask", "Who was Ada Lovelace?", save=True).path
    wanted = {"type": "digest", "plans": "Who was Ada Lovelace?", "sources": "2", "tags": ["maths"]}
    assert page.startswith("wiki/queries/") and properties(desk, page).items() >= wanted.items()
    assert re.search(r"## Answers\n\n.*queries/", desk.read("wiki/index.md"))


def test_an_answer_is_written_in_the_schemas_tone(desk):
    desk.model.handlers |= {"plan": lambda prompt: {"searches": ["Ada Lovelace"]}, "*": lambda prompt: "UNKNOWN"}
    desk.run().do("ask", "Who was Ada Lovelace?")
    assert "British English" in str(desk.calls()[-1].body)


def test_an_agents_page_gets_the_schemas_folder_properties_and_tags(desk):
    query = {"name": "digest", "folder": "queries", "holds": "answer"}
    desk.model.handlers["distil"] = changed(types=[query])
    claim = next(each.id for each in desk.run().do("claims") if "wrote notes" in each.text)
    with Wiki(desk.root) as wiki:
        page = Changes(wiki).file_page("Her notes", f"Ada Lovelace wrote notes in 1843. [{claim}]").path
    wanted = {"type": "digest", "author": "agent", "sources": "1", "reviewed": "false", "tags": ["maths"]}
    assert page == "wiki/queries/Her notes.md" and properties(desk, page).items() >= wanted.items()
    desk.remove("raw/Ada.md")
    assert not properties(desk.run(), page).get("tags")


def test_a_type_with_no_name_keeps_its_template_and_folder(desk):
    summary = {"name": "", "holds": "source", "sections": [{"heading": "Gist"}]}
    desk.model.handlers["distil"] = changed(types=[summary, {"name": "", "folder": "wiki/people/", "holds": "person"}])
    assert desk.run().exists(PERSON) and '- "Gist"' in desk.calls("compose")[0].prompt


def test_coined_tags_follow_those_of_related_pages(desk):
    desk.write("wiki/Charles Babbage.md", "---\ntags: [inventors]\n---\nA friend.")
    desk.model.handlers["distil"] = changed(other_tags=True)
    assert properties(desk.run(), PERSON)["tags"] == ["maths", "gossip"]
    assert "Related pages have the tags: inventors" in desk.calls("fill")[0].prompt


def test_file_names_may_be_slugs(desk):
    desk.model.handlers["distil"] = changed(slugs=True)
    desk.clip("Engine", ENGINE).run()
    assert "[[wiki/people/ada-lovelace|Ada Lovelace]]" in desk.read("wiki/summaries/ada-source.md")
    assert properties(desk, "wiki/people/ada-lovelace.md")["sources"] == "2" and desk.broken() == []


@pytest.mark.parametrize("folder", ["../outside", "wiki/../raw", "wiki/.obsidian", "wiki/review", "wiki/con", "C:\\x"])
def test_a_folder_that_cannot_hold_pages_is_reported(desk, folder):
    desk.model.handlers["distil"] = changed(types=[{"name": "person", "folder": folder}])
    assert desk.run().exists("wiki/person/Ada Lovelace.md") and "cannot be applied" in desk.read(STATUS)


def test_what_the_schema_or_the_model_says_stays_text(desk):
    active = "<% run() %> ![[Plans]] #tag\n## Page type: x\n- [x] go <!-- wikid:end -->"
    desk.write("CLAUDE.md", f"{SCHEMA}\n{active}\nwiki: ## odd")
    person = {
        "name": "person",
        "folder": "raw",
        "description": active,
        "properties": [{"name": "role"}, {"name": "era", "value": "fixed", "options": [active]}, {"name": "wiki: odd"}],
        "sections": [{"heading": "![[Plans]]", "kind": "sources"}],
    }
    rules = [{"line": 2, "text": active}]
    desk.model.handlers["distil"] = changed(types=[person, {"name": "invented"}], guidance=rules, other_tags=True)
    desk.model.handlers["fill"] = filling(role=[active], tags=["a b", "x]]\ny: z", "1843"])
    page = "wiki/raw/Ada Lovelace.md"
    assert properties(desk.run(), page)["tags"] == ["a-b"] and list(schema_of(desk).rules.types) == ["person"]
    for text in (desk.read(NOTE), desk.read(page)):
        assert not re.search(r"<%|\n- \[x\]|\n## Page type: x|\nwiki:", text)
        assert text.count("<!-- wikid:end") == 1 and "Plans" not in [link.target for link in links.scan(text)]


def test_a_figure_that_the_page_lacks_is_no_property(desk):
    desk.model.handlers["fill"] = filling(role=["author of 99 books"], era=["future"])
    assert not {"role", "era"} & properties(desk.run(), PERSON).keys()


def test_pages_are_written_when_their_properties_cannot_be(desk):
    desk.model.handlers["fill"] = lambda prompt: Reply("Sorry.")
    assert "indeed" in desk.run().read(PERSON) and "could not be filled in" in desk.read("wiki/log.md")


def test_a_small_context_reads_all_of_it_in_parts_and_says_what_does_not_fit(desk):
    desk.configure(context_tokens=4096)
    rules = [f"Rule {number} is that pages {'stay very short and ' * 5}plain." for number in range(90)]
    desk.write("CLAUDE.md", SCHEMA + "\n" + "\n\n".join(rules))
    shown = desk.run().shown(NOTE)
    assert len(desk.calls("distil")) > 2 and all(rule in shown for rule in rules) and shown.count("`person`") == 2
    left_out = sum(rule not in desk.calls("extract")[0].system for rule in rules)
    assert f"no room for the last {left_out} of the 92 lines" in desk.read(STATUS)


def test_a_model_that_cannot_distil_is_asked_once_and_the_sources_go_ahead(desk):
    desk.model.handlers["distil"] = lambda prompt: Reply("I would rather not.")
    assert "could not be distilled" in desk.run().read(STATUS) and "British" in desk.calls("extract")[0].system
    calls = len(desk.calls("distil"))
    assert set(desk.clip("Babbage", BABBAGE).run().states().values()) == {"compiled"}
    assert len(desk.calls("distil")) == calls
    desk.model.handlers["distil"] = distil
    desk.tick(STATUS, "Distil the schema now")
    assert "could not be" not in desk.run().read(STATUS) and desk.exists(NOTE)


def test_a_schema_past_the_limit_is_refused_with_no_call(desk):
    desk.write("CLAUDE.md", "Be brief.\n\n" * 30_000)
    assert "longer than 200 KB" in desk.run().read(STATUS) and not desk.calls("distil")


def test_with_no_model_status_says_that_it_is_not_read(offline):
    assert "## Schema" not in offline.clip("Ada", ADA).run().read(STATUS)
    offline.write("CLAUDE.md", SCHEMA)
    assert "No model is set, so `CLAUDE.md` is not read" in offline.run().read(STATUS)


def test_doctor_gives_the_cost_before_anything_is_written(desk):
    desk.model.handlers["review"] = lambda prompt: {"word": "lantern"}
    before = desk.snapshot()
    (check,) = (each for each in examine(VaultConfig.load(desk.root)) if each.name == "schema")
    assert re.search(r"about 2 calls and [\d,]+ tokens", check.detail) and desk.snapshot() == before


def test_a_short_plain_schema_is_sent_whole_with_no_call(online):
    sections = "".join(f"- Part {number}: {'all of it, ' * 3}\n" for number in range(10))
    online.write("CLAUDE.md", f"Sources are in raw/.\n\n## Entities\nKeep them short.\n{sections}")
    writing = online.clip("Ada", ADA).run().calls("compose")[0]
    assert "On entity pages: Keep them short." in writing.system and 'section "Part 9"' in writing.prompt
    assert not online.exists(NOTE)
