"""One score a file, from keywords, meaning, names in the question and a hop from the best files."""

from collections import defaultdict
from collections.abc import Mapping

from wikid.search import graph, tables
from wikid.search.keywords import Query
from wikid.state.database import Database, as_json

_CANDIDATES = 60
_SEEDS = 3  # best hits, whose links are followed: a question may not name the page that answers it
_MEANING = 0.8  # these weights are relative to the best keyword match, which scores 1
_NAMED = 1.0
_HOP = 0.6
_NAME_SHARE = 0.3  # a name that carries this much of a question's weight is what the question is about


def rank(
    db: Database, text: str, query: Query, similar: Mapping[int, float], scope: str, limit: int
) -> list[tuple[int, int | None, float]]:
    """File, its best section if that is known, and score; best first. `similar` scores sections from 0 to 1."""
    scores: dict[int, float] = defaultdict(float)
    sections: dict[int, int] = {}
    matched = query.best_sections(scope, max(limit, _CANDIDATES))
    top = max(matched.values(), default=1)
    for section, score in matched.items():
        scores[tables.file_of(section)] = score / top
        sections[tables.file_of(section)] = section
    for section, similarity in similar.items():
        file = tables.file_of(section)
        if _MEANING * similarity > scores[file]:
            sections[file] = section
        scores[file] += _MEANING * similarity

    named: dict[int, float] = defaultdict(float)
    for mention in graph.mentions(db, text):
        strength = min(1, query.coverage(mention.text) / _NAME_SHARE) ** 2
        best = max(scores[file] for file in mention.files)
        for file in mention.files:
            # Among namesakes, the rest of the question decides.
            named[file] = max(named[file], strength * ((scores[file] / best) ** 4 if best else 1))
    for file, strength in named.items():
        scores[file] += _NAMED * strength

    reached: dict[int, float] = defaultdict(float)
    for seed in sorted(scores, key=lambda file: -scores[file])[:_SEEDS]:
        section = sections.get(seed) or query.sections_of(seed, 1)[0]
        for file, strength in _neighbours(db, seed, section).items():
            reached[file] = max(reached[file], _HOP * strength * scores[seed])
    for file, score in reached.items():
        # A neighbour rises towards the file that led to it, the more so if it matches the question too.
        scores[file] = max(scores[file], score + (1 - _HOP) * scores[file])

    sql = f"SELECT value FROM json_each(?) WHERE {tables.in_scope('value', scope)}"
    allowed = db.column(sql, as_json(file for file, score in scores.items() if score > 0))
    allowed.sort(key=lambda file: (-scores[file], file))
    return [(file, sections.get(file), scores[file]) for file in allowed[:limit]]


def _neighbours(db: Database, seed: int, section: int) -> dict[int, float]:
    """What a file links to or mentions. The more of them there are, the less each one tells."""
    strengths = dict.fromkeys(graph.linked(db, seed), 1.0)
    for mention in graph.mentions(db, " \n".join(passage.text for passage in tables.passages(db, section))):
        if mention.proper and seed not in mention.files:
            # One word, such as `Paris` or `May`, names a file by chance more often than several do.
            sure = 1 if " " in mention.text or not mention.text.isascii() else 0.7
            for file in mention.files:
                strengths[file] = max(strengths.get(file, 0), sure / len(mention.files) ** 0.5)
    strengths.pop(seed, None)
    dilution = min(1, (_SEEDS / len(strengths)) ** 0.5) if strengths else 1
    return {file: strength * dilution for file, strength in strengths.items()}
