"""Which sources a split takes from a page: those that the user names, or those that the model tells apart."""

from collections.abc import Sequence
from pathlib import Path

from wikid.actions import lookup
from wikid.actions.split import Part, article_at
from wikid.errors import WikidError
from wikid.lint import namesakes
from wikid.llm.client import Model
from wikid.pages.context import PageContext
from wikid.writing.check import is_able

_SAY_WHICH = "Name the sources that mean the other thing with `--source FILE`, or a section with `--section HEADING`."


def named(context: PageContext, path: str, sources: Sequence[str | Path], name: str) -> list[Part]:
    """A folder stands for those of its sources that feed the page."""
    feeding = {source.id for source in article_at(context, path).evidence.by_source}
    ids = {each.origin.path: each.id for each in context.store.sources() if each.origin.digest}
    chosen: set[str] = set()
    for source in sources:
        found = {ids[each] for each in lookup.sources(context, ids, source) if each in ids}
        chosen |= (found & feeding) or found
    if not chosen:
        raise WikidError(f"None of those sources gives anything to {path}", "`wikid claims PAGE` lists those that do.")
    return [Part(tuple(sorted(chosen)), name)]


def judged(context: PageContext, model: Model | None, path: str, name: str) -> list[Part]:
    """`name` goes to the largest part that leaves."""
    article = article_at(context, path)
    if len(article.evidence.by_source) < 2:
        raise WikidError(f"{path} has only one source", "Give a section its own page with `--section HEADING`.")
    if model is None:
        raise WikidError(f"There is no model to tell how {path} should be split", _SAY_WHICH)
    if not is_able(model, "review"):
        raise WikidError("The model failed the test of its judgement, so it is not asked how to split", _SAY_WHICH)
    question = namesakes.prompt(article.record.name, article.evidence, model.context_tokens // 2)
    found = namesakes.ask(model, context.labels.language, question, article.evidence)
    if not found:
        raise WikidError(f"The model finds that all the sources of {path} mean one thing", _SAY_WHICH)
    parts = [
        Part(each.source_ids, namesakes.qualified(article.record.name, each.kind) if each.kind else "")
        for each in found
    ]
    return [parts[0]._replace(name=name or parts[0].name), *parts[1:]]
