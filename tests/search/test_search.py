import logging
import random
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest
from scripted_model import Reply, ScriptedModel

from wikid.config import VaultConfig
from wikid.errors import WikidError
from wikid.search import Index, tables
from wikid.search.changes import ChangeDetector
from wikid.sources.cache import SourceCache
from wikid.state import schema
from wikid.state.database import Database
from wikid.vault.catalog import Catalog


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


@pytest.fixture
def index_of(vault):
    opened = []

    def open_index(files=None, settings=""):
        write(vault, {"wikid.toml": settings} | (files or {}))
        config = VaultConfig.load(vault)
        db = Database(config.state_dir / "state.db", schema.STATE)
        opened.extend([db, Index(config, Catalog(config, db), SourceCache(config, db))])
        return opened[-1]

    yield open_index
    for each in opened:
        each.close()


def paths(index, query, **options):
    return [hit.path for hit in index.search(query, **options)]


def test_scopes_cover_sources_pages_and_own_notes_but_no_housekeeping(index_of):
    found = ["Journal/day.md", "raw/clip.md", "wiki/concepts/Page.md"]
    left_out = ["wiki/index.md", "wiki/log.md", "wiki/reports/lint.md", "CLAUDE.md", ".trash/old.md"]
    index = index_of(dict.fromkeys(found + left_out, "The quokka lives on an island."))
    assert sorted(paths(index, "quokkas")) == found
    assert paths(index, "quokka", scope="sources") == ["raw/clip.md"]
    assert paths(index, "quokka", scope="wiki") == ["wiki/concepts/Page.md"]
    assert paths(index, "wombat") == []


@pytest.mark.parametrize("options", [{"scope": "raw"}, {"limit": 0}])
def test_a_bad_option_names_its_remedy(index_of, options):
    with pytest.raises(WikidError, match=r"one of|one or more"):
        index_of().search("word", **options)


def test_any_punctuation_is_only_text(index_of):
    index = index_of({"raw/a.md": "GPT-4 writes C++ in a café.", "raw/b.md": "Bread needs flour."})
    for query in ['"GPT-4', "C++?", "what's cafe*", "title: (café) AND NOT", "NEAR(gpt ^", "gpt\0\udcff"]:
        assert paths(index, query) == ["raw/a.md"], query
    rng = random.Random(1)
    for _ in range(100):
        assert paths(index, "".join(rng.choices("\"'*()^:-+{}[]\\%_ ́😀½", k=rng.randrange(6))) + " bread") == [
            "raw/b.md"
        ]
    assert paths(index, "") == paths(index, "?!") == []


@pytest.mark.parametrize("query", ["模型", "猫", "什么是语言模型？", "GPU"])
def test_words_are_found_inside_chinese_sentences(index_of, query):
    index = index_of({"raw/a.md": "大型语言模型用GPU识别了一只猫。", "raw/b.md": "今天的天气很好。"})
    assert paths(index, query) == ["raw/a.md"]


def test_a_long_word_is_found_with_another_ending(index_of):
    assert paths(index_of({"raw/a.md": "Il processo fotosintetico richiede luce."}), "fotosintetici") == ["raw/a.md"]


def test_a_poor_best_hit_scores_below_a_good_one(index_of):
    index = index_of({"raw/a.md": "Rye bread rises slowly.", "raw/b.md": "Gulls nest here."})
    assert index.search("rye whisky")[0].score < index.search("rye bread")[0].score


def test_a_long_file_is_one_hit_with_its_best_passage(index_of):
    filler = "\n\n".join(f"Comets pass the sun, as entry {n} of the comet list records." for n in range(22_000))
    index = index_of({"long.md": filler + "\n\nThe last comet was green.", "raw/short.md": "A comet has a tail."})
    assert sorted(paths(index, "comet", limit=2)) == ["long.md", "raw/short.md"]
    assert index.search("green comet")[0].text == "The last comet was green."


def test_comments_citations_and_link_targets_are_not_text(index_of):
    page = (
        "---\nstatus: disputed\n---\n<!-- wikid:begin fingerprint -->\n"
        "> [!note] Tesla left [[wiki/entities/Thomas|Edison]] \\[sic\\] "
        "([[wiki/sources/S#^c-3f9a1b|gazette 2024]]; [[wiki/sources/T#^c-77d0e2|gazette 2019]]). ^c-111111\n"
        '<!-- wikid:end -->\n<!-- wikid:ledger {"chunk": "ledgerword"} -->\n'
    )
    index = index_of({"wiki/entities/Tesla.md": page})
    assert [hit.text for hit in index.search("Edison")] == ["Tesla left Edison [sic]."]
    assert paths(index, "wikid fingerprint ledgerword gazette entities disputed") == []


def test_the_file_that_a_question_names_leads_to_the_one_that_it_mentions(index_of):
    noise = {f"raw/Film {n}.md": f"The director of film {n} was born where the film was shot." for n in range(20)}
    pair = {"raw/Blue Harbour (film).md": "A 1950 drama by Ines Varga.", "raw/Ines Varga.md": "A native of Porto."}
    assert paths(index_of(noise | pair), "Where was the director of Blue Harbour born?", limit=2) == list(pair)


def test_aliases_and_links_are_followed(index_of):
    index = index_of(
        {
            "People/Ada Lovelace.md": "---\naliases: [Countess]\n---\nShe wrote on [[wiki/Engine|the machine]].",
            "wiki/Engine.md": "Brass gears.",
            "wiki/Other.md": "Steam pipes.",
        }
    )
    assert paths(index, "the Countess") == ["People/Ada Lovelace.md", "wiki/Engine.md"]
    assert paths(index, "the Countess", scope="wiki") == ["wiki/Engine.md"]


@pytest.mark.parametrize("settings", ["", "[watch]\npoll_seconds = 5\n"])
def test_every_change_shows_in_the_very_next_search(index_of, vault, settings):
    index, rng, expected = index_of(settings=settings), random.Random(2), {}
    for step in range(60):
        path = f"{rng.choice(['raw', 'raw/a/b', 'wiki', 'Notes/deep'])}/n{rng.randrange(3)}.md"
        action = rng.random()
        if action < 0.1 and (vault / path).parent.exists():
            shutil.rmtree((vault / path).parent)
            expected = {other: text for other, text in expected.items() if (vault / other).exists()}
        elif action < 0.3 and path in expected:
            (vault / path).rename(vault / f"moved{step}.md")
            expected[f"moved{step}.md"] = expected.pop(path)
        else:
            expected[path] = f"Marker number {'x' * step}."
            write(vault, {path: expected[path]})
        assert {hit.path: hit.text for hit in index.search("marker", limit=99)} == expected


@pytest.mark.skipif(sys.platform != "linux", reason="inotify")
def test_a_quiet_vault_is_not_walked_again(vault):
    write(vault, {"raw/a.md": "One."})
    changes = ChangeDetector([vault], 600)
    assert [changes.is_quiet() for _ in range(3)] == [False, False, True]
    (vault / "raw/a.md").read_text()
    assert changes.is_quiet()
    write(vault, {"raw/a.md": "Two."})
    assert [changes.is_quiet() for _ in range(2)] == [False, True]
    changes.close()


def test_a_source_folder_outside_the_vault_is_read_in_place_and_nothing_else_is(index_of, vault, tmp_path):
    write(tmp_path, {"papers/a.txt": "Axolotls regrow limbs.", "private/b.md": "Axolotls are my secret."})
    (vault / "link.md").symlink_to(tmp_path / "private/b.md")
    (tmp_path / "papers/link.md").symlink_to(tmp_path / "private/b.md")
    index = index_of(settings=f"sources = ['{tmp_path}/papers']")
    assert paths(index, "axolotl") == [f"{tmp_path}/papers/a.txt"]


def test_a_damaged_index_is_rebuilt(index_of, vault):
    first = index_of({f"raw/{n}.md": f"Lichen number {n} grows slowly." for n in range(50)})
    first.refresh()
    first.close()
    file = VaultConfig.load(vault).state_dir / "search.db"
    content = file.read_bytes()
    file.write_bytes(content[:8192] + b"\xff" * (len(content) - 8192))
    assert len(paths(index_of(), "lichen")) == 10


def meaning(text):
    topics = (("car", "automobile"), ("bread", "loaf"), ("rain", "storm"))
    return [1.0 if any(word in text for word in topic) else -0.1 for topic in topics]


def embeddings(server, name="small"):
    return f'[embeddings]\nbase_url = "{server.base_url}"\nname = "{name}"\n'


TOPICS = {"raw/a.md": "It was Monday.\n\nThe car stalled.", "raw/b.md": "The bread rose.", "raw/c.md": "The rain fell."}


def test_embeddings_find_other_words_and_each_passage_is_embedded_once(index_of, vault):
    with ScriptedModel({"embed": meaning}) as server:
        index = index_of(TOPICS, embeddings(server))
        assert [(hit.path, hit.text) for hit in index.search("automobile")] == [("raw/a.md", "The car stalled.")]
        server.requests.clear()
        write(vault, {"raw/a.md": TOPICS["raw/a.md"] + "\n\nIt was towed."})
        index.refresh()
        index.refresh()
        assert [request.prompt for request in server.requests] == ["It was towed."]
        index_of(settings=embeddings(server, "large")).refresh()
        assert "The bread rose." in server.requests[-1].prompt


def test_an_embeddings_outage_leaves_keywords_and_a_warning(index_of, caplog):
    with ScriptedModel(intercept=lambda _: Reply("bad key", status=401)) as server, caplog.at_level(logging.WARNING):
        assert paths(index_of(TOPICS, embeddings(server)), "bread") == ["raw/b.md"]
        assert len(server.requests) == 1
    assert "without embeddings" in caplog.text


def test_a_burst_of_changes_between_searches_is_taken_in(index_of, vault):
    index = index_of({"Notes/First.md": "Brass gears."})
    assert [paths(index, "gears") for _ in range(3)] == [["Notes/First.md"]] * 3
    for number in range(300):
        (vault / f"Notes/{'long name ' * 20}{number}.md").write_text(f"Steam pipe p{number}.")
    assert paths(index, "p299") == [f"Notes/{'long name ' * 20}299.md"]


@pytest.mark.parametrize(
    ("query", "found"),
    [("C++", "a"), ("C#", "b"), ("vitamin C", "c"), ("notepad", "d"), ("दिल", "e"), ("दाल", "f"), ("ภาษา", "g")],
)
def test_symbols_and_combining_marks_tell_words_apart(index_of, query, found):
    texts = [
        "C++ has templates.",
        "C# has events.",
        "Vitamin C is C.",
        "Notepad++ edits.",
        "दिल है",
        "दाल है",
        "ฉันรักภาษาไทย",
    ]
    index = index_of({f"raw/{name}.md": text for name, text in zip("abcdefg", texts, strict=True)})
    assert paths(index, query) == [f"raw/{found}.md"]


@pytest.mark.parametrize(
    ("query", "found"), [("cheval", "raw/fr.md"), ("generalites", "raw/fr.md"), ("Haus", "de.md"), ("war", "raw/en.md")]
)
def test_each_file_is_stemmed_in_its_own_language(index_of, query, found):
    files = {
        "raw/fr.md": "Ce sont des généralités sur les chevaux de la ferme.",
        "de.md": "In der Stadt sind die Häuser aus Stein und Holz.",
        "raw/en.md": "The wars of the north were long.",
        "raw/peace.md": "It was a time of peace in the south.",
    }
    assert paths(index_of(files), query) == [found]


def test_an_index_of_the_first_release_is_rebuilt_and_keeps_its_embeddings(index_of, vault):
    released = Path(__file__).parents[1] / "released/1"
    state_dir = VaultConfig.load(vault).state_dir
    state_dir.mkdir(parents=True, exist_ok=True)
    shutil.copy(released / "state/search.db", state_dir)
    shutil.copytree(released / "vault/raw", vault / "raw", dirs_exist_ok=True)
    with closing(Database(state_dir / "search.db", tables.MIGRATIONS[:1])) as db:
        db.run("INSERT INTO vectors VALUES ('key', x'00')")
    assert paths(index_of(), "Babbage")[0] == "raw/Babbage.md"
    with closing(Database(state_dir / "search.db", tables.MIGRATIONS)) as db:
        assert db.column("SELECT key FROM vectors") == ["key"]
