"""The owner's index and log are kept in the owner's format."""

import re
from datetime import date

import pytest
from desk import ADA, ENGINE, ENGINE_PAGE
from kept_wiki import INDEX, LOG, PAGE, furnish, move_in

from wikid.config import VaultConfig
from wikid.daemon import doctor

SAID = "The Analytical Engine was a mechanical computer."
TODAY = date.today().isoformat()


def unmarked(text):
    return re.sub(r" <!-- wikid .*? -->", "", text)


def with_an_engine(desk, **texts):
    for name in ("Abacus", "Zuse"):
        desk.write(f"wiki/entities/{name}.md", "Mine.")
    return move_in(desk, **texts).clip("Engine", ENGINE).run()


@pytest.mark.parametrize(
    ("index", "line"),
    [
        (
            "## Things\r\n* ★ [[Abacus]] :: beads (2 sources)\r\n  - more\r\n* [[Zuse]] :: relays (1 source)",
            f"  - more\r\n* [[Analytical Engine]] :: {SAID} (1 source)\r\n* [[Zuse]]",
        ),
        (
            "\ufeff- [Zuse](entities/Zuse.md)（继电器）\n- [Abacus](entities/Abacus.md)（算珠）\n",
            f"（算珠）\n- [Analytical Engine](entities/Analytical%20Engine.md)（{SAID}）\n",
        ),
        (
            "| Page | About | Date |\n|---|---|---|\n| [[wiki/entities/Abacus\\|Abacus]] | beads | 2025 |\n\nEnd.",
            f"2025 |\n| [[wiki/entities/Analytical Engine\\|Analytical Engine]] | {SAID} |  |\n\nEnd.",
        ),
        (INDEX, f"## Entities\n- [[Analytical Engine]] :: {SAID} (1 source)\n\n## Later"),
    ],
)
def test_a_new_page_gets_a_line_like_those_beside_it(offline, index, line):
    text = unmarked(with_an_engine(offline, index=index).read("wiki/index.md"))
    assert line in text and re.search(r"## Sources\s+[-*] .*Engine", text)
    offline.remove("raw/Engine.md")
    assert offline.run().read("wiki/index.md") == index


def test_a_line_follows_its_page_until_the_owner_changes_or_removes_it(offline):
    with_an_engine(offline).move(ENGINE_PAGE, "wiki/entities/The engine.md")
    assert "- [[The engine]] ::" in offline.run().read("wiki/index.md")
    offline.edit("wiki/index.md", offline.line("wiki/index.md", "(source)") + "\n", "")
    offline.edit("wiki/index.md", "a mechanical computer", "all brass")
    offline.clip("Engine", ENGINE + " The Analytical Engine was never built.").run()
    assert "(source)" not in offline.read("wiki/index.md")
    offline.remove("raw/Engine.md")
    assert "all brass" in offline.run().read("wiki/index.md")


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (LOG, f"]]\n\n## [{TODAY}] ingest | Engine\n- Source: `raw/Engine.md`\n- Created: [[Analytical Engine]], "),
        (
            "Mine.\r\n\r\n### 2025/03/02 — INGEST: b\r\n\r\n### 2025/03/01 — LINT: a",
            f"Mine.\r\n\r\n### {TODAY.replace('-', '/')} — INGEST: Engine\r\n- Source:",
        ),
        ("- **2025-01-01** query - a\n- **2025-01-02** lint - b\n", f"- b\n- **{TODAY}** ingest - Engine\n"),
        ("## 2025-01-01\n- did things\n", f"things\n\n## {TODAY}\n- ingest: Engine\n"),
        ("| Day | Did | What |\n|-|-|-|\n| 2025-01-01 | lint | a |\n", f"| a |\n| {TODAY} | ingest | Engine |\n"),
        ("Nothing yet", f"Nothing yet\n\n## [{TODAY}] ingest | Engine\n"),
    ],
)
def test_an_entry_has_the_form_and_order_of_theirs(offline, log, expected):
    assert expected in unmarked(with_an_engine(offline, log=log).read("wiki/log.md"))
    offline.do("undo")
    assert offline.read("wiki/log.md") == log


def test_undo_also_takes_back_an_overview_that_the_wiki_did_not_have(offline):
    furnish(offline).remove("wiki/overview.md")
    assert not offline.run().exists("wiki/overview.md")
    assert offline.clip("Engine", ENGINE).run().exists("wiki/overview.md")
    offline.do("undo", batch=True)
    assert not offline.exists("wiki/overview.md") and not offline.exists("wiki/index (wikid).md")


def test_an_entry_names_the_pages_that_gained_a_passage_and_a_purge_removes_it(online):
    move_in(online).clip("Secret life", "Ada Lovelace bet on horses. Ada Lovelace lost.").run()
    assert "- Updated: [[ada-lovelace]] <!--" in online.read("wiki/log.md")
    online.do("forget", "raw/Secret life.md", purge=True)
    assert online.read("wiki/log.md") == LOG
    assert [path for path, content in online.snapshot("raw/").items() if b"horses" in content] == []


@pytest.mark.parametrize("log", [LOG, "# Log\n- 2025-01-01 ingest: By hand\n"])
def test_a_purge_reaches_notes_that_are_kept_no_more_and_spares_other_entries(offline, log):
    move_in(offline, log=log).clip("Engine", ENGINE).clip("Secret life", ADA).clip("e", "Mills grind corn.").run()
    offline.move("wiki/index.md", "Home.md")
    offline.edit("wiki/decisions.md", offline.line("wiki/decisions.md", "`log`"), "")
    offline.remove("raw/Secret life.md")
    offline.run()
    for path in ("raw/Secret life.md", "raw/e.md"):
        offline.do("forget", path, purge=True)
    assert "Secret" not in offline.read("wiki/log.md") + offline.read("Home.md")
    assert offline.read("wiki/log.md").count("ingest") == 2


def test_nothing_takes_the_place_of_a_missing_index_or_overview_and_the_index_catches_up(offline):
    move_in(offline)
    for name in ("index", "overview"):
        offline.move(f"wiki/{name}.md", f".trash/{name}.md")
    assert "`wiki/index.md`, which wikid keeps" in offline.clip("Engine", ENGINE).run().read("wiki/status.md")
    assert not [path for path in offline.snapshot() if path.startswith(("wiki/index", "wiki/overview"))]
    offline.move(".trash/index.md", "wiki/index.md")
    assert "[[Analytical Engine]] ::" in offline.run().read("wiki/index.md")


def test_an_index_and_a_log_at_the_top_of_the_vault_are_kept_too(offline):
    furnish(offline).move("wiki/index.md", "Index.md")
    offline.move("wiki/log.md", "log.md")
    offline.run().clip("Engine", ENGINE).run()
    assert "Analytical Engine" in offline.read("wiki/index.md") and "ada-lovelace" not in offline.read("wiki/index.md")
    offline.tick("wiki/status.md", "Move in")
    assert "[[Analytical Engine]] ::" in offline.run().read("Index.md") and not offline.exists("wiki/index.md")
    offline.do("undo")
    assert offline.read("Index.md") == INDEX and offline.exists("wiki/index.md")


def test_doctor_foretells_the_first_run_and_writes_nothing(online):
    furnish(online).edit(PAGE, "type: person", "type: person\nfrom: [raw/0.md, raw/1.md]")
    online.write("wiki/sources/two.md", "A summary of `raw/2.md`.")
    online.write("CLAUDE.md", "A wiki on early computers.")
    for number in range(25):
        online.clip(str(number), f"{ENGINE} It had {number} wheels.")
    before = online.snapshot()
    told = doctor.examine(VaultConfig.load(online.root))[-1]
    assert (told.name, told.ok) == ("moving in", True) and online.snapshot() == before
    assert "not summarised again: 3. With a summary of yours: 1." in told.detail
    assert "not compiled yet: 22 (about 93 calls" in told.detail and "`wiki/index.md` gains a line" in told.detail
    online.model.requests.clear()
    status = online.run().read("wiki/status.md")
    assert all(line.strip() in status for line in told.detail.split("\n")[1:] if "first run" not in line)
    assert not online.calls() and before.items() <= online.snapshot().items()
    assert "Compile the 22 sources that are only" in status and "Compile the 3 sources that your pages cite" in status
