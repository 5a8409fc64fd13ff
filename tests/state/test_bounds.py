"""The state folder stays in proportion to the vault, and still keeps its promises."""

import os
import random
import shutil
import sqlite3
import time
import zlib
from contextlib import closing

import msgspec
import pytest
from desk import ADA, ADA_PAGE, ENGINE
from freeze import RELEASED

from wikid import Wiki
from wikid.config import VaultConfig
from wikid.llm import calls
from wikid.state import history
from wikid.state.database import Database
from wikid.state.history import Change, Histories, History
from wikid.state.packing import difference, pack, restored, unpack
from wikid.state.schema import STATE
from wikid.state.word_table import WordTable


@pytest.fixture
def db(tmp_path):
    with closing(Database(tmp_path / "state" / "state.db", STATE)) as opened:
        yield opened


def size(db):
    db.run("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    return db.file.stat().st_size


def noise(rng, lines):
    return b"".join(rng.randbytes(30).hex().encode() + b"\n" for _ in range(lines))


@pytest.mark.parametrize("content", [b"", b"x", b"xylophone\n", b"a\r\nb\r\xff\n\n\nb", b"a\n" * 2000])
def test_any_bytes_come_back(content):
    assert unpack(pack(content)) == content
    for base in (b"", content, b"b\na\n\n", content[1:]):
        assert restored(difference(content, base), base) == content


@pytest.mark.parametrize("seed", range(5))
def test_history_is_exact_through_edits_undoing_and_trimming(db, monkeypatch, seed):
    monkeypatch.setattr(history, "KEPT_OPERATIONS", 8)
    rng, histories, kept = random.Random(seed), Histories(db), []
    texts = dict.fromkeys("abc")

    def edit(path):
        lines = [line for line in (texts[path] or b"").splitlines(keepends=True) if rng.random() < 0.9]
        lines.insert(rng.randint(0, len(lines)), noise(rng, 2))
        before, texts[path] = texts[path], rng.choice([None, b"", *[b"".join(lines)] * 6])
        if path != "c":  # a note that is not wikid's has no last text
            histories.keep_text(path, texts[path])
        return Change(path, before, texts[path])

    for step in range(120):
        if (luck := rng.random()) < 0.2:
            edit(rng.choice("abc"))
        elif luck < 0.4 and kept:
            histories.drop(kept.pop(rng.randrange(len(kept))))
        else:
            changes = [edit(path) for path in sorted(rng.sample("abc", 2))]
            kept = [*kept[-7:], History(str(step), "ingest", "A clip", rng.choice("xy"), changes)]
            histories.add(kept[-1])
            histories.add(kept[-1])
        assert histories.since(0) == kept
        assert histories.latest() == kept[-1:]
        assert histories.latest(batch=True) == [each for each in kept[::-1] if each.batch == kept[-1].batch]


def test_a_line_added_to_a_long_page_costs_undo_about_a_line(db):
    rng, histories = random.Random(0), Histories(db)
    histories.keep_text("hub", text := noise(rng, 500))
    empty = size(db)
    for step in range(100):
        before, text = text, noise(rng, 1) + text
        histories.keep_text("hub", text)
        histories.add(History(str(step), "ingest", "A clip", "batch", [Change("hub", before, text)]))
    assert size(db) - empty < len(text)


def words_in(db, texts):
    return WordTable(db, "claim_words", ["words"], lambda: ((row, [text]) for row, text in texts.items()))


def test_an_index_whose_rows_keep_changing_does_not_grow(db):
    rng = random.Random(0)
    texts = {row: noise(rng, 20).decode() for row in range(100)}
    table = words_in(db, texts)
    table.rebuild()
    first, sizes = size(db), []
    for _ in range(300):
        row = rng.randrange(100)
        table.remove([(row, [texts[row]])])
        texts[row] = noise(rng, 20).decode()
        table.add([(row, [texts[row]])])
        sizes.append(db.value("PRAGMA page_count") * db.value("PRAGMA page_size"))
    assert max(sizes) < 1.3 * first
    table.remove((row, [text]) for row, text in texts.items())
    assert size(db) < first - 100_000


def test_words_that_are_now_cut_differently_leave_the_index_all_the_same(db):
    texts = {1: "running water", 2: "running late"}
    table = words_in(db, texts)
    table.rebuild()
    texts.update({1: "run water", 2: "run late"})
    table.remove([(1, [texts[1]])])
    query = "SELECT rowid FROM claim_words WHERE words MATCH ?"
    assert [db.column(query, word) for word in ("running", "run", "water")] == [[], [2], []]


def test_replies_are_bounded_by_size_and_the_latest_stay(vault, monkeypatch):
    monkeypatch.setattr(calls, "KEPT_BYTES", 10_000)
    replies = [noise(random.Random(number), 100).decode() for number in range(6)]
    with closing(calls.Calls(VaultConfig.load(vault))) as cache:
        for number, reply in enumerate(replies):
            cache.keep_reply(str(number), reply)
        assert [cache.reply(str(number)) for number in range(6)] == [None] * 4 + replies[4:]


def test_a_long_log_is_emptied_though_another_program_has_the_file_open(db):
    with closing(Database(db.file, STATE)):
        db.put("large", "x" * 2_000_000)
        db.compact()
        assert db.file.with_name("state.db-wal").stat().st_size == 0


def test_a_damaged_file_is_kept_for_a_month(db):
    (damaged := db.file.with_suffix(".damaged")).write_text("garbage")
    db.compact()
    assert damaged.exists()
    os.utime(damaged, (0, time.time() - 31 * 86400))
    db.compact()
    assert not damaged.exists()


@pytest.mark.parametrize("release", ["1", "2"])
def test_a_released_state_keeps_its_history_and_replies_and_begins_to_shrink(release, online):
    shutil.copytree(RELEASED / release / "vault", online.root, dirs_exist_ok=True)
    online.configure()
    config = VaultConfig.load(online.root)
    shutil.copytree(RELEASED / release / "state", config.state_dir, dirs_exist_ok=True)
    with closing(sqlite3.connect(config.state_dir / "state.db")) as old:
        records = old.execute("SELECT record FROM operations ORDER BY number").fetchall()
    with closing(sqlite3.connect(config.state_dir / "calls.db")) as old:
        replies = dict(old.execute("SELECT key, reply FROM replies"))
    expected = [msgspec.msgpack.decode(zlib.decompress(record), type=History) for (record,) in records]
    with closing(calls.Calls(config)) as cache:
        assert replies and {key: cache.reply(key) for key in replies} == replies
    with Wiki(online.root) as wiki:
        wiki.run()
        assert expected and Histories(wiki._db).since(0)[: len(expected)] == expected
        assert wiki._editor.store.claims_with("Varna Lighthouse", 5, phrase=True)
        assert "wiki/sources/Engine (source).md" in wiki._editor.catalog.may_link_to("raw/Engine.md")
    for name in ("state.db", "search.db"):
        with closing(sqlite3.connect(config.state_dir / name)) as new:
            assert new.execute("PRAGMA auto_vacuum").fetchone() == (1,)


def test_undo_gives_back_the_very_bytes_after_later_clips_were_undone(offline):
    first = offline.clip("Ada", ADA).run().read(ADA_PAGE)
    second = offline.clip("Engine", ENGINE).run().read(ADA_PAGE)
    assert offline.clip("Byron", "Ada Lovelace was a daughter of Lord Byron.").run().read(ADA_PAGE) != second != first
    for earlier in (second, first):
        offline.do("undo")
        assert offline.read(ADA_PAGE) == earlier
