"""What of the schema applies and what does not. Nothing is called or written."""

from collections.abc import Iterator

from wikid.pages import schema_place
from wikid.pages.context import PageContext
from wikid.schema import files
from wikid.text.labels import Labels
from wikid.vault import layout, markup
from wikid.writing.distil import context_tokens, failure
from wikid.writing.schema import Schema

_MAX_LISTED = 10


def outlook(context: PageContext, labels: Labels) -> Iterator[str]:
    """Lines of Markdown. There are none for a short schema that applies whole."""
    schema = Schema.read(context)
    name = markup.code_span(schema.path)
    yield from _applied(context, schema, labels)
    if context.config.settings.model is None:
        if schema.is_behind or schema.is_distilled:
            yield labels("schema_no_model", schema=name)
        return
    room = context_tokens(context.config)
    if (fitting := schema.guidance_within(room)) != schema.guidance and schema.is_distilled:
        whole = len(schema.guidance.splitlines())
        yield labels("schema_cut", n=whole - len(fitting.splitlines()), all=whole)
    if schema.needs_distilling(room):
        cause = failure(context, schema)
        state = "failed" if cause else "changed" if schema.is_distilled else "waits"
        yield labels(f"schema_{state}", schema=name, cause=markup.text(cause))


def _applied(context: PageContext, schema: Schema, labels: Labels) -> Iterator[str]:
    config, rules, name = context.config, schema.rules, markup.code_span(schema.path)
    texts = {each: files.text_of(config.root / each) for each in layout.SCHEMA_NAMES}
    for other, text in texts.items():
        if text.strip() and text != texts[schema.path] and other != schema.path and other not in texts[schema.path]:
            yield labels("schema_other_file", schema=name, other=markup.code_span(other))
    if not schema.is_distilled:
        return
    kinds = ", ".join(map(markup.code_span, rules.type_names))
    place = schema_place.of(context.catalog)
    if place.is_missing:
        yield labels("schema_away", note=markup.code_span(place.path))
    else:
        note = markup.link(place.path, labels("schema_note"))
        yield labels("schema_applies", schema=name, note=note, types=kinds, n=len(rules.cannot))
    yield from (labels("schema_copy", note=markup.code_span(copy)) for copy in place.copies[:_MAX_LISTED])
    overruled = list(rules.overruled)
    if rules.language and Labels(rules.language).code != context.labels.code:
        overruled.append("language")
    if (folder := rules.places.get("sources")) and not config.is_source(f"{folder}/"):
        overruled.append("sources")
    if overruled:
        yield labels("schema_overruled", keys=", ".join(map(markup.code_span, overruled)))
    if rules.unreadable:
        listed = " · ".join(map(markup.code_span, rules.unreadable[:_MAX_LISTED]))
        yield labels("schema_unreadable", n=len(rules.unreadable), lines=listed)
