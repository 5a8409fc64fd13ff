"""Recall of `wikid search` beside plain BM25, with no model.

    python benchmarks/retrieval.py DATA [--embeddings URL NAME]

DATA holds either or both of these folders. Each passage becomes a lazy source.
    2wiki/   corpus.json and questions.jsonl, from 2WikiMultihopQA (Ho et al. 2020). A file is named by its title.
    xquad/   xquad.en.json and xquad.zh.json (Artetxe et al. 2020). A file is named by its article and a number.
"""

import argparse
import json
import os
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

from wikid.config import VaultConfig
from wikid.search import Index
from wikid.sources.cache import SourceCache
from wikid.state import schema
from wikid.state.database import Database
from wikid.text.words import tokens
from wikid.vault.catalog import Catalog
from wikid.vault.layout import file_stem

Corpus = dict[str, str]  # title: text
Questions = list[tuple[str, set[str]]]  # each with the titles that answer it
Search = Callable[[str], list[str]]


def data_sets(data: Path) -> Iterator[tuple[str, Corpus, Questions]]:
    if (data / "2wiki").is_dir():
        passages = json.loads((data / "2wiki/corpus.json").read_bytes())
        rows = map(json.loads, (data / "2wiki/questions.jsonl").read_bytes().splitlines())
        corpus = {passage["title"]: passage["text"] for passage in passages}
        yield "2wiki", corpus, [(row["question"], set(row["gold_titles"])) for row in rows]
    for file in sorted(data.glob("xquad/xquad.*.json")):
        corpus, questions = {}, []
        for article in json.loads(file.read_bytes())["data"]:
            for number, paragraph in enumerate(article["paragraphs"], 1):
                title = f"{article['title'].replace('_', ' ')} {number}"
                corpus[title] = paragraph["context"]
                questions += [(entry["question"], {title}) for entry in paragraph["qas"]]
        yield file.stem, corpus, questions


def plain_bm25(corpus: Corpus) -> Search:
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5 (title UNINDEXED, body, tokenize = 'porter unicode61')")
    db.executemany("INSERT INTO t VALUES (?, ?)", ((k, " ".join(tokens(f"{k} {text}"))) for k, text in corpus.items()))

    def search(question: str) -> list[str]:
        words = " OR ".join(f'"{word}"' for word in dict.fromkeys(tokens(question)))
        return [row[0] for row in db.execute("SELECT title FROM t WHERE t MATCH ? ORDER BY rank LIMIT 5", [words])]

    return search


def wikid_search(corpus: Corpus, vault: Path, embeddings: list[str] | None) -> Search:
    (vault / "raw").mkdir(parents=True)
    settings = 'compile = "lazy"\n'
    if embeddings:
        settings += '[embeddings]\nbase_url = "{}"\nname = "{}"\n'.format(*embeddings)
    (vault / "wikid.toml").write_text(settings)
    titles = {}
    for number, (title, text) in enumerate(corpus.items()):
        path = f"raw/{file_stem(title)}.md"
        if (vault / path).exists():
            path = f"raw/{file_stem(title)} ({number}).md"
        (vault / path).write_text(text, encoding="utf-8")
        titles[path] = title
    config = VaultConfig.load(vault)
    db = Database(config.state_dir / "state.db", schema.STATE)
    index = Index(config, Catalog(config, db), SourceCache(config, db))
    index.refresh()
    return lambda question: [titles[hit.path] for hit in index.search(question, limit=5)]


def report(name: str, method: str, search: Search, questions: Questions) -> None:
    started = time.process_time()
    found = [(search(question), gold) for question, gold in questions]
    each = (time.process_time() - started) / len(questions) * 1000
    recalls = (mean(len(gold.intersection(titles[:k])) / len(gold) for titles, gold in found) for k in (1, 2, 5))
    print(f"{name:10} {method:6}", *(f"{recall:9.3f}" for recall in recalls), f"{each:9.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--embeddings", nargs=2, metavar=("URL", "NAME"))
    options = parser.parse_args()
    print(f"{'':17}  recall@1  recall@2  recall@5    CPU ms")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WIKID_STATE_DIR"] = f"{scratch}/state"
        for name, corpus, questions in data_sets(options.data):
            report(name, "BM25", plain_bm25(corpus), questions)
            report(name, "wikid", wikid_search(corpus, Path(scratch, name), options.embeddings), questions)


if __name__ == "__main__":
    main()
