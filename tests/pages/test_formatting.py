"""Formatting is not writing, and an edit in a formatted page still is."""

import pytest
from desk import ADA, ADA_PAGE, ENGINE
from fake_compiler import extract, mark, numbered, writing
from formatters import markdownlint, obsidian_linter, prettier, prettier_wrapping

from wikid.claims import Decision, Detail
from wikid.pages import decisions
from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import ManagedNote, box

KESTREL = """The Kestrel Engine is a data engine that costs $5, with snake_case names and 2 * 3 grids...
The Kestrel Engine has a loss of $L_i = a_i * b_i$ and calls `run(a_b, *args)`. Ada Lovelace thinks that it is slow.

## Setting it up:

The Kestrel Engine is set up in steps:

1. Install it, with a command that is long enough to be wrapped.
2. Configure it:
   - set the port
3. Run it.

The Kestrel Engine has these parts:

- a reader
- a writer
    - with a buffer

The Kestrel Engine is configured like this:

```js
const x = {a:1,'b':[1, 2]}
```

The Kestrel Engine prints this:

```
ok\tdone
```

The Kestrel Engine minimises this:

$$
\\min_x \\sum_i a_i * b_i
$$

The Kestrel Engine was measured so:

| Name | Speed |
|---|---|
| Kestrel | 5 * 2 |
"""
PAGE, SOURCE = "wiki/entities/Kestrel Engine.md", "wiki/sources/Kestrel (source).md"


def with_exhibits(prompt):
    reply = extract(prompt)
    exhibits = {number for number, text in numbered(prompt) if text.startswith("(")}
    for claim in reply["claims"]:
        claim["evidence"] += exhibits & {claim["evidence"][0] + 1}
    return reply


def article(prompt):
    def shown(words):
        return "{{" + mark(prompt, words)[1:-1] + "}}"

    steps = mark(prompt, "in steps")
    return "\n\n".join(
        [
            f"The **Kestrel Engine** is a *data engine* with snake_case names. {mark(prompt, 'data engine')}",
            "## Setting it up:",
            f"1. Install the Kestrel Engine. {steps}\n2. Configure the Kestrel Engine. {steps}",
            f"The Kestrel Engine has parts. {mark(prompt, 'parts')}",
            shown("parts"),
            shown("configured"),
            f"| Name | Result |\n|---|---|\n| Kestrel Engine | was *measured* so {mark(prompt, 'measured')} |",
            shown("minimises"),
            f"> The Kestrel Engine has a loss, which is worth knowing before all else. {mark(prompt, 'a loss')}",
        ]
    )


def fill(desk):
    if desk.model:
        desk.model.handlers |= {"extract": with_exhibits, "compose": writing("Kestrel Engine", article)}
    return desk.clip("Kestrel", KESTREL, author="Mara  Voss").clip("Ada", ADA).run()


def format_all(desk, formatter):
    for file in (desk.root / "wiki").rglob("*.md"):
        path = file.relative_to(desk.root).as_posix()
        desk.write(path, formatter(desk.read(path)))


@pytest.mark.parametrize(
    ("either", "formatter"),
    [("offline", prettier), ("online", prettier_wrapping), ("online", markdownlint), ("offline", obsidian_linter)],
    indirect=["either"],
)
def test_a_formatted_vault_reads_the_same_is_left_alone_and_empties(either, formatter):
    claims, calls, plain = fill(either).do("claims"), len(either.calls()), either.snapshot()
    format_all(either, formatter)
    formatted = either.snapshot()
    assert plain[PAGE] != formatted[PAGE] and plain[SOURCE] != formatted[SOURCE]
    assert either.run().do("claims") == claims
    either.drop_state()
    assert either.run().do("claims") == claims
    assert [path for path, text in either.snapshot("wiki/status").items() if text != formatted.get(path)] == []
    assert len(either.calls()) == calls
    for name in ("Kestrel", "Ada"):
        either.remove(f"raw/{name}.md")
    assert either.run().subjects() == []
    assert not list((either.root / "wiki/sources").glob("*.md"))


def test_a_page_that_is_updated_keeps_its_formatting_and_every_edit(offline):
    format_all(fill(offline), prettier_wrapping)
    offline.edit(ADA_PAGE, "English", "**English**")
    offline.write(SOURCE, offline.read(SOURCE).replace("\\$5", "\\$6"))
    offline.edit(SOURCE, "[1, 2]", "[1, 3]")
    wrapped = next(piece for piece in ManagedNote(offline.read(ADA_PAGE)).generated if "Babbage" in piece)
    offline.clip("Engine", ENGINE).run()
    assert "weaver of algebra" in offline.shown(ADA_PAGE)
    assert "\n" in wrapped and wrapped in offline.read(ADA_PAGE)
    assert "The Kestrel Engine is a data engine that costs $6, with snake_case names" in " ".join(offline.texts())
    assert "[1, 3]" in offline.read(PAGE)
    offline.remove("raw/Ada.md")
    assert "**English**" in offline.run().read(ADA_PAGE) and "Babbage" not in offline.read(ADA_PAGE)


def test_formatting_a_corrected_claim_does_not_change_it(offline):
    fill(offline).edit(SOURCE, "is configured like", "is *usually* configured, in a file of its own, like")
    claims = offline.run().do("claims")
    format_all(offline, prettier_wrapping)
    assert offline.run().do("claims") == claims


def test_wrapped_decisions_and_boxes_still_count():
    made = [
        Decision("merge", ("A rather long name", "Another rather long name"), Detail(names=("A name",))),
        Decision("split", ("Mercury", "Mercury (element)")),
    ]
    text = decisions.added(decisions.added("", made[0]), made[1], "and some words for the reader")
    text = prettier_wrapping(text) + "  A remark of mine.\n"
    assert text.count("\n") > 5 and decisions.parse(text) == made
    assert decisions.removed(text, made).strip() == "A remark of mine."

    boxes = [box("Do the first thing, which takes many words to say", verb, in_callout=True) for verb in "ab"]
    note = prettier_wrapping(ManagedNote(None).rewrite(Ledger(kind="note"), boxes))
    assert ManagedNote(note.replace("[ ]", "[x]", 1)).ticked == [("a",)]


def test_a_formatted_answer_is_replaced_when_its_question_changes(offline):
    fill(offline).write("ask/Q.md", "Who was Ada Lovelace?\n")
    offline.run().write("ask/Q.md", prettier_wrapping(offline.read("ask/Q.md")))
    offline.edit("ask/Q.md", "Who was Ada Lovelace?", "What is the Kestrel Engine?")
    assert offline.run().read("ask/Q.md").count("wikid:answer-end") == 1
