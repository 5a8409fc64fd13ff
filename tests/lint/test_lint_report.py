import os
import random
import re
import shutil
import subprocess
import sys
import time
from datetime import date, timedelta

import pytest
from scripted_model import Reply, ScriptedModel
from test_lint_rules import FILLER, write

from wikid import lint
from wikid.claims import Claim, CompiledSource, Origin, Quote, Relation, Subject
from wikid.config import VaultConfig
from wikid.errors import VaultError
from wikid.lint import context, registry
from wikid.llm.client import Model
from wikid.pages.editor import Editor
from wikid.pages.kinds import source, subject
from wikid.sources.cache import SourceCache
from wikid.state.database import Database
from wikid.state.schema import STATE
from wikid.text.labels import catalogue

REPORT = "wiki/reports/Lint report.md"
PAIR = {"wiki/A.md": f"[[B]] {FILLER}", "wiki/B.md": f"---\naliases: [Bee]\n---\n[[A]] {FILLER}"}


def opened(vault, files=()):
    write(vault, dict(files))
    config = VaultConfig.load(vault)
    editor = Editor(config, Database(config.state_dir / "state.db", STATE))
    editor.refresh()
    SourceCache(editor.config, editor.store.db).refresh()
    return editor


def run(vault, files=(), **options):
    editor = opened(vault, files)
    return lint.run(editor, [], model=Model(editor.config) if editor.config.settings.model else None, **options)


def snapshot(folder):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.rglob("*") if file.is_file()}


def report(vault):
    return (vault / REPORT).read_text()


def forget_state(vault):
    shutil.rmtree(VaultConfig.load(vault).state_dir)


def tick(vault, *patterns, merge=None):
    text = report(vault)
    for pattern in patterns:
        text, count = re.subn(rf"- \[ \](?= (↳ )?{pattern})", "- [x]", text, count=1)
        assert count
    assert lint.act_on_ticks(opened(vault, {REPORT: text}), {"merge": merge})
    assert not lint.act_on_ticks(opened(vault), {"merge": merge})
    return run(vault)


def rules(result):
    return [finding.rule for finding in result.findings]


def test_every_rule_is_explained_in_its_file_the_report_and_the_manual(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/lint.md").read_text()
    assert len(registry.RULES) == 25
    for name, rule in registry.RULES.items():
        assert rule.explanation and f"| `{name}` | {rule.severity} |" in manual
        assert {f"lint_{part}_{name.replace('-', '_')}" for part in ("rule", "why")} <= catalogue().keys()


def test_without_a_report_nothing_is_written(vault):
    write(vault, {"Note.md": "[[Gone]]"})
    before = snapshot(vault)
    result = run(vault, report=False)
    assert (result.report, result.findings[0].rule, snapshot(vault)) == (None, "broken-link", before)


def test_only_what_is_new_is_written_and_announced(vault):
    assert len(run(vault, PAIR | {"wiki/A.md": f"[[B]] [[Gone]] {FILLER}"}).notices) == 1
    before = snapshot(vault)
    assert run(vault).notices == []
    forget_state(vault)
    assert run(vault).notices == []
    assert snapshot(vault) == before
    [notice] = run(vault, {"wiki/A.md": f"[[B#Lost]] {FILLER}"}).notices
    assert "Lost" in notice.body
    assert re.search(
        r"New since .*Missing heading or block \(1\).*\n.*Fixed or ignored: Broken link \(1\)", report(vault)
    )


def test_the_first_screen_says_where_the_trouble_is_and_puts_an_error_before_a_stub(vault):
    diary = {f"Day {number}.md": "[[Stub]] [[Lantern]]" for number in range(4)}
    run(vault, PAIR | diary | {"wiki/Stub.md": "Little. [[A]] [[B]]"})
    assert "[!failure] 3 of 3 pages have no error or warning · 4 other files need a look" in report(vault)
    assert re.findall(r"\*\*\d\. (.*?)\*\*", report(vault))[:3] == ["Wanted page", "Broken link", "Stub"]
    assert "Wanted page** · 4 notes link to “Lantern”" in report(vault)
    assert re.search(r"\[!failure\]- Broken link \(\d more\)", report(vault))


def test_the_box_for_a_misspelt_link_shows_how_it_will_read(vault):
    run(vault, {"wiki/places/Lighthouse.md": FILLER, "wiki/A.md": f"[[Lighthuose]] {FILLER}"})
    assert "Fix it, to read `Lighthouse`" in report(vault)


def test_dated_reports_are_kept_to_a_limit_and_make_a_trend(vault, monkeypatch):
    write(vault, PAIR | {"wikid.toml": "[lint]\nkeep_reports = 2"})
    for days in range(4):
        today = date.today() + timedelta(days)
        monkeypatch.setattr(context, "date", type("Day", (date,), {"today": lambda today=today: today}))
        run(vault, {"Note.md": " ".join(f"[[Gone {n}]]" for n in range(days))})
    dated = sorted((vault / "wiki/reports").glob("Lint 2*"))
    assert [file.stem for file in dated] == [f"Lint {today - timedelta(1)}", f"Lint {today}"]
    assert "[[" not in dated[0].read_text() and "- [ ]" not in dated[0].read_text()
    assert "    line [0, 1, 2, 3]\n" in report(vault)


def test_age_is_no_top_action_and_sections_are_capped(vault):
    old = {f"wiki/P{n}.md": f"---\nupdated: 2001-01-01\n---\n[[P{(n + 1) % 30}]] {FILLER}" for n in range(30)}
    assert set(rules(run(vault, old))) == {"stale"}
    assert "Most worth doing" not in report(vault) and "22 more" in report(vault)


def test_a_fault_on_a_much_linked_page_comes_first(vault):
    files = {f"wiki/P{n}.md": f"[[P{(n + 1) % 6}]] [[Zhub]] [[Gone{n}]] {FILLER}" for n in range(6)}
    run(vault, files | {"wiki/Zhub.md": f"[[Lost]] {FILLER}"})
    assert "**1. Broken link** · [[wiki/Zhub|Zhub]]" in report(vault)


def test_text_from_notes_stays_text_in_the_report(vault):
    run(vault, PAIR | {"wiki/C.md": "---\ntitle: x]] ![[y]] <b>\n---\n[a](<![[z]] #t %3C%25 =q%0A- [x] a>)"})
    shown = opened(vault).catalog.note(REPORT)
    assert {link.target for link in shown.links} == {"wiki/C"}
    assert not lint.act_on_ticks(opened(vault), None)


def test_fix_changes_only_certain_links_in_the_wiki_and_is_journalled(vault):
    original = b"\xef\xbb\xbf[[B]] \xff caf\xc3\xa9 [[Bee]]\r\n`[[Bee]]` [[Bees]] [[Gone]] [[bee|it]]  \r\n"
    write(vault, PAIR | {"Own.md": "[[Bee]]"})
    (vault / "wiki/A.md").write_bytes(original)
    result = run(vault, fix=True, report=False)
    assert [finding.target for finding in result.fixed] == ["Bee", "bee"]
    expected = original.replace(b" [[Bee]]", b" [[wiki/B|Bee]]").replace(b"[[bee|", b"[[wiki/B|")
    assert (vault / "wiki/A.md").read_bytes() == expected
    assert (vault / "Own.md").read_text() == "[[Bee]]"
    [history] = opened(vault).writer.history.latest()
    assert [(change.path, change.before) for change in history.changes if change.before] == [("wiki/A.md", original)]
    assert run(vault, fix=True, report=False).fixed == []


def test_a_ticked_fix_may_edit_a_note_outside_the_wiki_that_has_since_changed(vault):
    run(vault, PAIR | {"Own.md": "[[Bee]]"})
    write(vault, {"Own.md": "More text.\n[[Bee]] and [[Bee]]"})
    assert tick(vault, "Fix it").findings == []
    assert (vault / "Own.md").read_text() == "More text.\n[[wiki/B|Bee]] and [[wiki/B|Bee]]"


def test_a_tick_does_nothing_once_the_fix_is_another(vault):
    run(vault, PAIR | {"Own.md": "[[Bee]]"})
    write(vault, {"wiki/B.md": "[[A]]", "wiki/C.md": "---\naliases: [Bee]\n---\n"})
    tick(vault, "Fix it")
    assert (vault / "Own.md").read_text() == "[[Bee]]"


def test_ignoring_lasts_until_its_line_is_removed(vault):
    run(vault, PAIR | {"Own.md": "[[Gone  `now`]]"})
    assert tick(vault, "Ignore").findings == []
    forget_state(vault)
    assert run(vault).findings == []
    assert rules(run(vault, {"wiki/decisions.md": "<!-- wikid:decisions -->\n"})) == ["broken-link"]


def test_a_ticked_merge_is_passed_on_and_a_refusal_is_announced(vault):
    asked = []

    def refuse(absorb, keep):
        asked.append((absorb, keep))
        raise VaultError("No", "Try later.")

    compile_claim(vault, "alpha", "Acme was founded in 1884.")
    run(vault, {"wiki/Acme Inc.md": FILLER})
    assert [notice.body for notice in tick(vault, "Merge", merge=refuse).notices] == ["No. Try later."]
    assert asked == [("wiki/entities/Acme.md", "wiki/Acme Inc.md")]


def test_when_lint_is_due(vault):
    editor = opened(vault, {"wikid.toml": "[lint]\nafter_changes = 3"})

    def due_after(files=()):
        write(vault, dict(files))
        editor.refresh()
        if due := lint.is_due(editor):
            lint.run(editor, [])
        assert not lint.is_due(editor)
        return due

    assert due_after() and not due_after()
    assert due_after({"wiki/A.md": "first page"})
    assert not due_after({"wiki/B.md": "", "wiki/C.md": ""})
    assert due_after({"wiki/D.md": ""})
    editor.store.db.put("last lint", time.time() - 8 * 86400)
    assert due_after()
    forget_state(vault)
    assert not lint.is_due(opened(vault))


def test_a_read_only_vault_reports_to_the_outbox(vault, tmp_path):
    write(vault, {"wikid.toml": 'mode = "read-only"\noutbox = "../out"', "wiki/A.md": "[[Gone]]"})
    before = snapshot(vault)
    assert lint.is_due(opened(vault))
    assert run(vault, report=False).report == (tmp_path / "out/Lint report.md").as_posix()
    sent = snapshot(tmp_path / "out")
    assert "Gone" in (tmp_path / "out/Lint report.md").read_text()
    assert not lint.is_due(opened(vault)) and run(vault, report=False).notices == []
    assert (snapshot(vault), snapshot(tmp_path / "out")) == (before, sent)


def compile_claim(vault, name, text, against=None):
    editor = opened(vault, {f"raw/{name}.md": f"{text}\n\n{FILLER}"})
    claim = Claim("c-00000" + name[0], text, (Quote(text),), ("Acme",))
    if against:
        relation = Relation("contradicts", f"a/{against.id}", claim.pin + against.pin)
        claim = Claim(claim.id, text, claim.quotes, claim.subjects, relations=(relation,))
    origin = Origin(
        f"raw/{name}.md", SourceCache(editor.config, editor.store.db).entries()[f"raw/{name}.md"].digest, name
    )
    with editor.change("ingest", name) as op:
        ledger = CompiledSource(id=name[0], origin=origin, claims=(claim,), subjects=(Subject("Acme"),))
        source.render(editor, op, f"wiki/sources/{name} (source).md", ledger)
        if not against:
            subject.create(editor, op, Subject("Acme"))
    return claim


@pytest.fixture
def disputed(vault):
    first = compile_claim(vault, "alpha", "Acme was founded in 1884.")
    compile_claim(vault, "beta", "Acme was founded in 1886.", first)
    return vault


@pytest.mark.parametrize(
    ("boxes", "decision"),
    [
        (["This is right: .*1886"], "settle `b/c-00000b` `a/c-00000a`"),
        (["They do not"], "compatible"),
        (["This is right: .*1886", "This is right: .*1884"], "compatible"),
    ],
)
def test_a_contradiction_is_settled_by_a_tick(disputed, boxes, decision):
    [finding] = run(disputed).findings
    assert (finding.rule, finding.path) == ("contradiction", "wiki/entities/Acme.md")
    assert tick(disputed, *boxes).findings == []
    assert decision in (disputed / "wiki/decisions.md").read_text()


def test_a_changed_source_makes_its_page_stale_and_its_claim_unsupported(vault):
    compile_claim(vault, "alpha", "Acme was founded in 1884.")
    assert run(vault).findings == []
    found = run(vault, {"raw/alpha.md": f"Acme is a firm.\n\n{FILLER}"}).findings
    assert [(each.rule, each.path) for each in found] == [
        (rule, "wiki/sources/alpha (source).md") for rule in ("unsupported", "stale")
    ]


def test_a_withdrawn_claim_leaves_the_report_and_shows_where_a_person_cited_it(disputed):
    run(disputed, {"Own.md": "It was 1886 ([[beta (source)#^c-00000b|beta]]; [[beta (source)#^c-00000c|beta]])."})
    assert lint.tidy(opened(disputed), []) is None
    (disputed / "wiki/sources/beta (source).md").unlink()
    assert [(each.rule, each.path) for each in lint.tidy(opened(disputed), []).findings] == [("unsupported", "Own.md")]
    assert not any(b"1886" in content for content, _ in snapshot(disputed / "wiki").values())


def test_a_line_missing_from_the_kept_index_is_drift(disputed):
    index = (disputed / "wiki/index.md").read_text()
    result = run(disputed, {"wiki/index.md": re.sub(r"- \[\[wiki/entities/Acme.*\n", "", index)}, report=False)
    assert [each.target for each in result.findings if each.rule == "index-drift"] == ["wiki/entities/Acme.md"]


DISAGREEING = {
    "wiki/Pump.md": f"Feeds the [[Tank]].\n\nThe main pump moves 40 litres a minute. {FILLER}",
    "wiki/Tank.md": f"Fed by the [[Pump]].\n\n- The main pump moves 90 litres a minute.\n\n{FILLER}",
}


def reviewer(prompt):
    numbers = [int(n) for n in re.findall(r"\[(\d+)\] The main pump", prompt)]
    pairs = [numbers, (1, 999), (numbers[0], numbers[0]), (numbers[0], numbers[0] + 1)] if len(numbers) == 2 else []
    contradictions = [{"first": first, "second": second} for first, second in pairs]
    return {"contradictions": contradictions, "gaps": ["[[Power]] use"], "questions": ["Why?"], "sources": ["manuals"]}


def test_the_review_is_checked_remembered_and_not_repeated(vault):
    with ScriptedModel({"review": reviewer}) as model:
        assert run(vault, DISAGREEING | {"wikid.toml": model.settings()}, report=False).findings == []
        assert model.requests == []
        [finding] = run(vault).findings
        assert (finding.rule, finding.path, finding.line, finding.other) == (
            "contradiction",
            "wiki/Pump.md",
            3,
            "wiki/Tank.md",
        )
        assert "40 litres" in finding.message and "90 litres" in finding.message
        assert "\\[\\[Power\\]\\] use" in report(vault)
        before = snapshot(vault)
        forget_state(vault)
        assert run(vault).findings == [finding]
        assert (len(model.requests), snapshot(vault)) == (2, before)
        assert run(vault, {"wiki/Tank.md": f"[[Pump]] {FILLER}"}).findings == []
        assert len(model.requests) == 3


def test_the_review_keeps_to_its_budget_and_outlives_an_outage(vault):
    pages = {f"wiki/P{n}.md": f"[[P{(n + 1) % 9}]] {FILLER}" for n in range(9)}
    with ScriptedModel({"review": lambda prompt: Reply("bad key", status=401)}) as model:
        result = run(vault, pages | {"wikid.toml": model.settings() + "[lint]\nreview_tokens = 2000"})
        assert [notice.title for notice in result.notices] == ["The review did not finish"]
        assert run(vault).notices == []
        model.handlers["review"] = reviewer
        model.requests.clear()
        run(vault)
        run(vault)
        assert len(model.requests) == 2
        assert "2 of 9" in report(vault) and "did not finish" not in report(vault)


def topic(name, size, rng):
    links = (" ".join(f"[[{name} {other}]]" for other in (0, *rng.sample(range(size), 3))) for _ in range(size))
    return {f"wiki/concepts/{name} {n}.md": f"{line}\n\n{FILLER}" for n, line in enumerate(links)}


def maps(vault):
    pages = re.compile(r"^- \[\[wiki/concepts/(.*?)\|", re.MULTILINE)
    return {file.stem: set(pages.findall(file.read_text())) for file in (vault / "wiki/maps").glob("*.md")}


def test_maps_follow_topics_and_hold_still(vault):
    rng = random.Random(2)
    run(
        vault,
        topic("Bird", 8, rng) | topic("Ship", 8, rng) | {"wiki/concepts/Gull.md": "[[Bird 0]] [[Bird 1]] [[Ship 1]]"},
    )
    birds, ships = ({f"{name} {n}" for n in range(8)} for name in ("Bird", "Ship"))
    assert maps(vault) == {"Around Bird 0": birds | {"Gull"}, "Around Ship 0": ships}
    before = snapshot(vault)
    forget_state(vault)
    run(vault)
    assert snapshot(vault) == before

    with (vault / "wiki/maps/Around Ship 0.md").open("a") as file:
        file.write("My own note.\n")
    run(vault, topic("Star", 6, rng) | {"wiki/concepts/Wren.md": "[[Bird 2]]"})
    assert maps(vault)["Around Bird 0"] == birds | {"Gull", "Wren"} and len(maps(vault)["Around Star 0"]) == 6
    for name in ships:
        (vault / f"wiki/concepts/{name}.md").unlink()
    assert lint.tidy(opened(vault), [])
    assert (vault / "wiki/maps/Around Ship 0.md").read_text().endswith("---\nMy own note.\n")


def test_maps_settle_in_one_run_as_a_wiki_grows(vault):
    rng = random.Random(3)
    for size in (6, 15, 40, 120):
        links = (" ".join(f"[[N {rng.randrange(size)}]]" for _ in range(rng.randrange(3))) for _ in range(size))
        run(vault, {f"wiki/concepts/N {n}.md": line for n, line in enumerate(links)})
        before = snapshot(vault)
        run(vault)
        assert snapshot(vault) == before
    assert len(maps(vault)) > 1


def test_another_process_writes_the_same_maps_and_report(tmp_path):
    rng = random.Random(5)
    pages = {f"wiki/N {n}.md": " ".join(f"[[N {rng.randrange(70)}]]" for _ in range(2)) for n in range(60)}
    script = "import sys, pathlib, test_lint_report as t; t.run(pathlib.Path(sys.argv[1]))"
    written = []
    for seed in "12":
        write(tmp_path / seed, pages)
        environment = os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)}
        subprocess.run([sys.executable, "-c", script, tmp_path / seed], env=environment, check=True)
        written.append({file.name: content for file, (content, _) in snapshot(tmp_path / seed).items()})
    assert written[0] == written[1]
