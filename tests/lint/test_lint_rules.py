import json
import os
import random
import shutil
import time

import pytest

from wikid.claims import SourceStatus
from wikid.config import VaultConfig
from wikid.errors import ConfigError
from wikid.lint import registry
from wikid.lint.context import LintContext
from wikid.state import schema
from wikid.state.database import Database
from wikid.vault.catalog import Catalog

FILLER = "Enough words to make a page that nobody would call a stub, since it goes on for well over a line of text.\n"


def write(vault, files):
    for path, text in files.items():
        (vault / path).parent.mkdir(parents=True, exist_ok=True)
        (vault / path).write_bytes(text.encode())


def check(vault, files=(), rule=None, statuses=()):
    write(vault, dict(files))
    config = VaultConfig.load(vault)
    db = Database(config.state_dir / "state.db", schema.STATE)
    catalog = Catalog(config, db)
    catalog.refresh()
    findings = registry.check(LintContext(catalog, statuses))
    db.close()
    return [finding for finding in findings if rule in (None, finding.rule)]


def places(findings):
    return [(finding.path, finding.target) for finding in findings]


def fixed(text, finding):
    return text[: finding.fix.start] + finding.fix.text + text[finding.fix.end :]


def test_a_sound_folder_has_no_findings(vault):
    a = "[[b]] [[B#Some heading]] [[B#Top#Some, heading!]] [[B#^id-1]] ![[p.png|9]] [[d.pdf#page=3]] [b](B.md#Top)\n"
    a += "`[[code]]`\n\n| [[B\\|b]] |\n| - |\n\n" + FILLER
    b = "# Top\n## Some, heading!\n[[A]] [[#Top]] ^id-1\n\n" + FILLER
    clip = '---\nauthor: "[[Nobody]]"\n---\n[[Nothing]]'
    assert check(vault, {"A.md": a, "B.md": b, "img/p.png": "", "d.pdf": "", "Clippings/c.md": clip}) == []


@pytest.mark.parametrize(
    ("link", "expected", "safe"),
    [
        ("[[MPC]]", "[[wiki/c/Model control|MPC]]", True),
        ("[[model-control#Use|it]]", "[[wiki/c/Model control#Use|it]]", True),
        ("[[MPC#Use]]", "[[wiki/c/Model control#Use|MPC]]", True),
        ("| a |\n| - |\n| [[MPC]] |", "| a |\n| - |\n| [[wiki/c/Model control\\|MPC]] |", True),
        ("a | [[MPC]]\n--|--", "a | [[wiki/c/Model control\\|MPC]]\n--|--", True),
        ("| [[MPC\\|it]] |", "| [[wiki/c/Model control\\|it]] |", True),
        ('[it](./Model%20control.md#Use "t")', '[it](c/Model%20control.md#Use "t")', True),
        ("![[MPC]]", "![[wiki/c/Model control]]", True),
        ("[[Modle control]]", "[[wiki/c/Model control|Model control]]", False),
        ("[[Model controls]]", "[[wiki/c/Model control|Model control]]", False),
        ("[[gone/Model control|it]]", "[[wiki/c/Model control|it]]", False),
        ("[[Model control#how-to-use-it]]", "[[Model control#How to use it?]]", True),
        ("[a](<Model control#How to sue it>)", "[a](<Model control#How%20to%20use%20it?>)", False),
    ],
)
def test_the_fix_for_a_link(vault, link, expected, safe):
    target = "---\naliases: [MPC]\n---\n## Use\n## How to use it?\n"
    [finding] = [f for f in check(vault, {"wiki/c/Model control.md": target, "wiki/A.md": link}) if "broken" in f.rule]
    assert (fixed(link, finding), finding.fix.safe) == (expected, safe)
    assert not [f for f in check(vault, {"wiki/A.md": expected}) if "broken" in f.rule]


def test_no_target_is_guessed_from_a_number_or_a_generic_name(vault):
    files = {"Well number 2.md": "", "x/README.md": "", "A.md": "\n[[Well number 3]] [r](./README.md)"}
    assert [(f.line, f.fix) for f in check(vault, files, "broken-link")] == [(2, None), (2, None)]


def test_an_alias_of_two_pages_is_no_safe_fix(vault):
    files = {"B.md": "---\naliases: X\n---\n", "C.md": "---\naliases: X\n---\n", "A.md": "[[X]]"}
    assert [f.fix.safe for f in check(vault, files, "broken-link")] == [False]


def test_the_placeholders_of_a_template_are_no_faults(vault):
    template = "---\ncreated: {{date}}\n---\n[[{{yesterday}}]] [[<% tp.date.now() %>]]\n"
    assert check(vault, {"Templates/Daily.md": template + FILLER}) == []


def test_missing_block_and_ambiguous_link(vault):
    files = {"a/N.md": "x ^one", "long/N.md": "[[N]]", "A.md": "[[N]] [[a/N#^two]]"}
    assert places(check(vault, files, "broken-anchor")) == [("A.md", "a/N#^two")]
    [finding] = check(vault, rule="ambiguous-link")
    assert fixed(files["A.md"], finding).startswith("[[a/N|N]] ")


def test_navigation_does_not_save_an_orphan_or_join_an_island(vault):
    files = {f"wiki/{a}.md": f"[[{b}]]" for a, b in ("AB", "BC", "CA", "XY", "YX", "OO")}
    files |= dict.fromkeys(("wiki/index.md", "wiki/log.md", "wiki/maps/M.md", "wiki/reports/R.md"), "[[O]][[X]][[A]]")
    assert places(check(vault, files, "orphan")) == [("wiki/O.md", "")]
    assert places(check(vault, rule="island")) == [("wiki/X.md", "")]
    assert not [f for f in check(vault, {"Daily.md": "[[O]] [[X]] [[A]]"}) if f.rule in ("orphan", "island")]


def test_only_plain_cases_miss_a_backlink(vault):
    files = {"Kalman filter.md": "Used in Radar.", "Kalman filter tuning.md": "[[Kalman filter]]"}
    files |= {"Radar.md": "[[Kalman filter]]", "Sonar.md": "[[Kalman filter]]"}
    assert [f.target for f in check(vault, files, "missing-backlink")] == ["Kalman filter tuning.md", "Radar.md"]


def test_unlinked_mentions(vault):
    text = "# Radar\n`Radar` https://x.org/Radar Radar-like #Radar Radar gun, apple.\n"
    text += "再说机器学习吧。\nTwo Radars, one Radar."
    files = {"A.md": text, "Radar.md": "", "Radar gun.md": "[[Radar]], Radar", "Apple.md": "", "机器学习.md": ""}
    found = check(vault, files, "unlinked-mention")
    assert [(f.path, f.line, f.target) for f in found] == [
        ("A.md", 2, "Radar gun.md"),
        ("A.md", 3, "机器学习.md"),
        ("A.md", 4, "Radar.md"),
    ]
    assert fixed(text, found[2]).endswith("Two [[Radar|Radars]], one Radar.")


def test_wanted_pages_and_stubs(vault):
    files = {"A.md": "[[Lidar]] [[Once]] ![[x.png]]", "B.md": "[[lidar]] ![[x.png]]", "C.md": "Short."}
    assert places(check(vault, files, "wanted-page")) == [("A.md", "Lidar")]
    assert places(check(vault, rule="stub")) == [("C.md", "")]


def test_duplicates(vault):
    names = ["Index fund", "index-funds", "Well 2", "Well 3", "Mercury (planet)", "Mercury (element)", "Mercury", "MPC"]
    files = {f"{name}.md": "" for name in names} | {"Control.md": "---\naliases: [MPC]\n---\n[[Index fund]]"}
    found = check(vault, files, "duplicate-page")
    assert places(found) == [("MPC.md", "Control.md"), ("index-funds.md", "Index fund.md")]


def test_stale_by_age_and_by_source(vault):
    files = {"wiki/Old.md": "---\nupdated: 2001-01-01\n---\n", "wiki/Cites.md": "[[s]]", "wiki/New.md": "[[s]]"}
    write(vault, files | {"raw/s.md": "text"})
    os.utime(vault / "wiki/Cites.md", (time.time() - 3600,) * 2)
    assert places(check(vault, rule="stale")) == [("wiki/Cites.md", "raw/s.md"), ("wiki/Old.md", "")]


def test_properties(vault):
    files = {"A.md": "---\nok: 1\ntitle: A: b\n---\n", "B.md": "---\nalias: x\nup: [[A]]\ntags: [a b]\n---\n"}
    files |= {"C.md": "---\ntitle: C\ntext", "D.md": "---\n\nA rule, then text.\n", "E.md": "---\n---\n"}
    found = [(f.path, f.line) for f in check(vault, files, "frontmatter")]
    assert found == [("A.md", 3), ("B.md", 2), ("B.md", 3), ("B.md", 4), ("C.md", 1)]


def test_an_index_drifts_only_if_it_means_to_be_whole(vault):
    files = {f"wiki/{name}.md": "" for name in "ABC"}
    assert check(vault, files | {"index.md": "[[A]]"}, "index-drift") == []
    assert places(check(vault, {"index.md": "[[A]] [[B]]"}, "index-drift")) == [("index.md", "wiki/C.md")]


def test_sync_conflicts_and_waiting_sources(vault):
    copy = "wiki/A.sync-conflict-20260101-120000-ABC.md"
    statuses = [SourceStatus(f"raw/{state}.md", state, "") for state in ("compiled", "failed", "indexed", "duplicate")]
    found = check(vault, {"wiki/A.md": FILLER, copy: FILLER + "[[Gone]]"}, statuses=statuses)
    assert [(f.rule, f.path) for f in found] == [("not-ingested", "raw/failed.md"), ("sync-conflict", copy)]


def test_rules_are_switched_off_by_vault_folder_and_note(vault):
    settings = '[lint]\ndisable = ["stub", "orphan"]\n[lint.folders]\n"wiki/drafts/" = ["all"]\n'
    files = {"wikid.toml": settings, "wiki/drafts/A.md": "[[X]]", "wiki/C.md": "[[Z]]"}
    files["wiki/B.md"] = "---\nlint_disable: [broken-link]\n---\n[[Y]]"
    assert places(check(vault, files)) == [("wiki/C.md", "Z")]


def test_an_unknown_rule_names_the_nearest(vault):
    with pytest.raises(ConfigError, match=r"`orphans`.*`orphan`"):
        check(vault, {"wikid.toml": '[lint]\ndisable = ["orphans"]'})


def test_incremental_findings_equal_those_from_cold(vault, tmp_path, monkeypatch):
    rng = random.Random(4)
    names = ["Radar", "Radar gun", "Sonar", "Lidar", "lidars", "机器学习", "Kalman filter", "Café"]
    forms = ["[[{}]]", "{}", "{}", "[[{}#Use]]", "[[a/{}|x]]", "`{}`", "\n## Use\n", "\n"]
    seen = set()
    for _ in range(40):
        notes = sorted(vault.rglob("*.md"))
        path = f"{rng.choice(['wiki', 'wiki/a', 'wiki/b', 'raw'])}/{rng.choice(names)}.md"
        step = rng.choice(["write", "write", "edit", "rename", "delete"]) if notes else "write"
        if step == "delete":
            rng.choice(notes).unlink()
        elif step == "rename":
            (vault / path).parent.mkdir(parents=True, exist_ok=True)
            rng.choice(notes).replace(vault / path)
        else:
            body = " ".join(rng.choice(forms).format(rng.choice(names)) for _ in range(6))
            head = rng.choice(["", f"---\naliases: [{rng.choice(names)}]\n---\n"])
            write(vault, {path if step == "write" else rng.choice(notes): head + body})
        monkeypatch.setenv("WIKID_STATE_DIR", str(tmp_path / "warm"))
        warm = check(vault)
        monkeypatch.setenv("WIKID_STATE_DIR", str(tmp_path / "cold"))
        assert warm == check(vault)
        shutil.rmtree(tmp_path / "cold")
        seen.update(finding.rule for finding in warm)
    assert seen >= {"broken-link", "broken-anchor", "ambiguous-link", "unlinked-mention", "duplicate-page", "orphan"}


def test_a_canvas_links_to_the_files_on_it_and_to_those_that_its_cards_name(vault):
    cards = [
        {"id": "1", "type": "file", "file": "wiki/A.md", "subpath": "#Top"},
        {"id": "2", "type": "text", "text": "See [[B]], but not `[[C]]`."},
        {"id": "3", "type": "link", "url": "https://example.org/C"},
        {"id": "4", "type": "file", "file": "Gone.md"},
    ]
    files = {f"wiki/{name}.md": f"{name}: {FILLER}" for name in "ABC"}
    files |= {"Board.canvas": "\ufeff" + json.dumps({"nodes": cards}), "New.canvas": "", "Odd.canvas": '{"nodes": 1}'}
    assert [(each.rule, each.path) for each in check(vault, files)] == [("orphan", "wiki/C.md")]


def test_a_link_by_reference_keeps_a_page_from_being_an_orphan_and_may_be_broken(vault):
    files = {"A.md": f"See [the other][b] and [a third].\n\n[b]: B.md\n[a third]: C.md\n\n{FILLER}"}
    findings = check(vault, files | {"B.md": f"[[A]] {FILLER}"})
    assert [(each.rule, each.path, each.line, each.target) for each in findings] == [("broken-link", "A.md", 1, "C.md")]
