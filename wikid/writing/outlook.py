"""What of the schema applies, what does not, and what distilling it would cost. Nothing is called or written."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from wikid.config import VaultConfig
from wikid.llm.client import Model
from wikid.schema import files
from wikid.text.labels import Labels
from wikid.vault import layout, markup
from wikid.writing.distil import INSTRUCTION_TOKENS, room_in
from wikid.writing.schema import Schema

_CHOOSING_TOKENS = 1500  # to learn which of the notes that it names belong to it
_REPLY_SHARE = 0.7
_MAX_LISTED = 10


@dataclass(frozen=True)
class Outlook:
    lines: list[str]  # Markdown. There are none for a short schema that applies whole
    calls: int = 0
    tokens: int = 0
    cost: float | None = None


def outlook(config: VaultConfig, schema: Schema | None = None, *, failure: str = "") -> Outlook:
    """`failure` says why the model could not distil this version."""
    schema, settings = schema or Schema.read(config), config.settings.model
    labels = Labels(config.settings.language)
    name = markup.code_span(schema.path)
    lines = list(_applied(config, schema, labels))
    if settings is None:
        is_unused = schema.is_behind or schema.is_distilled
        return Outlook([*lines, labels("schema_no_model", schema=name)] if is_unused else lines)
    with closing(Model(config)) as model:
        context_tokens = model.context_tokens
    if (fitting := schema.guidance_within(context_tokens)) != schema.guidance and schema.is_distilled:
        whole = len(schema.guidance.splitlines())
        lines.append(labels("schema_cut", n=whole - len(fitting.splitlines()), all=whole))
    if not schema.needs_distilling(context_tokens):
        return Outlook(lines)
    state = "failed" if failure else "changed" if schema.is_distilled else "waits"
    lines.append(labels(f"schema_{state}", schema=name, cause=markup.text(failure)))
    parts = math.ceil(schema.tokens / room_in(context_tokens))
    prompt = schema.tokens + parts * INSTRUCTION_TOKENS + _CHOOSING_TOKENS
    reply = int(schema.tokens * _REPLY_SHARE)
    return Outlook(lines, parts + 1, prompt + reply, settings.cost(prompt, reply))


def _applied(config: VaultConfig, schema: Schema, labels: Labels) -> Iterator[str]:
    rules, name = schema.rules, markup.code_span(schema.path)
    texts = {each: files.text_of(config.root / each) for each in layout.SCHEMA_NAMES}
    for other, text in texts.items():
        if text.strip() and text != texts[schema.path] and other != schema.path and other not in texts[schema.path]:
            yield labels("schema_other_file", schema=name, other=markup.code_span(other))
    if not schema.is_distilled:
        return
    kinds = ", ".join(map(markup.code_span, rules.type_names))
    note = markup.link(layout.DISTILLED, labels("schema_note"))
    yield labels("schema_applies", schema=name, note=note, types=kinds, n=len(rules.cannot))
    overruled = list(rules.overruled)
    if rules.language and Labels(rules.language).code != labels.code:
        overruled.append("language")
    if (folder := rules.places.get("sources")) and not config.is_source(f"{folder}/"):
        overruled.append("sources")
    if overruled:
        yield labels("schema_overruled", keys=", ".join(map(markup.code_span, overruled)))
    if rules.unreadable:
        listed = " · ".join(map(markup.code_span, rules.unreadable[:_MAX_LISTED]))
        yield labels("schema_unreadable", n=len(rules.unreadable), lines=listed)
