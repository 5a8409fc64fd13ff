"""An entity or concept page: its properties, its article, and when it goes."""

import re
from collections import Counter
from collections.abc import Collection

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Subject, split_qualifier
from wikid.digests import digest
from wikid.knowledge import identity
from wikid.knowledge.stale import GUEST, RECIPE, UNLINKED
from wikid.pages import exhibits, link_choices, prose_text, schema_properties, withdrawal
from wikid.pages.article import UNLINKED_ROW, Article, SubjectRecord, record_of
from wikid.pages.article_text import ArticleText
from wikid.pages.context import PageContext
from wikid.pages.guest import passages
from wikid.pages.guest.layout import is_their_ledger
from wikid.pages.housekeeping import is_linked_by_people
from wikid.pages.kinds import source
from wikid.pages.ledger import Ledger, id_rows, row
from wikid.pages.managed_note import Block, ManagedNote, heading
from wikid.pages.properties import Value
from wikid.schema.rules import Fact
from wikid.text.words import fold
from wikid.vault import markup
from wikid.vault.writer import Operation

_STUB_CLAIMS = 2
# So that the properties fit on a phone's first screen. The foot of the page lists every source.
_MAX_ALIASES, _MAX_SOURCES, _MAX_RELATED, _MAX_TAGS = 8, 3, 3, 5


def create(context: PageContext, op: Operation, subject: Subject, unlinked: Collection[str] = ()) -> str:
    """An empty page, which claims find by its name and which is rendered at the end of the operation.

    The mentions in the sources with the ids `unlinked` do not link to it for now.
    """
    if path := _bring_back(context, op, subject):
        return path
    rules = context.rules
    kind = rules.type_for(subject)
    qualifier = kind.name if subject.category == "other" else subject.category
    path = context.catalog.free_path(kind.folder, subject.name, qualifier, rules.file_name)
    page_id = _first_id(path)
    kept = {name for each in withdrawal.load_all(context) for name in each.notes}
    while context.store.page_with_id(page_id) or page_id in kept:
        page_id = digest(page_id, length=8)
    record = SubjectRecord(subject.name, kind.subject_type, subject.category)
    names: dict[str, Value] = {
        "type": kind.name,
        "title": markup.property_text(subject.name),
        "aliases": _aliases(record, [subject]),
    }
    ledger = Ledger(kind="subject", id=page_id, rows=(row("subject", record), *id_rows(UNLINKED_ROW, unlinked)))
    op.write(path, ManagedNote(None).rewrite(ledger, [], names))
    return path


def _bring_back(context: PageContext, op: Operation, subject: Subject) -> str | None:
    """A page that went with its sources has the name that a person gave it, and their removals."""
    notes = ((each, note) for each in withdrawal.load_all(context) for note in each.notes.values())
    last = withdrawal.last_removed(each for each in notes if fold(each[1].subject) == fold(subject.name))
    if last is None or context.store.page_with_id(last[0].id):
        return None
    record = record_of(ManagedNote(last[1]).ledger)
    is_the_same = record is not None and identity.categories_agree(record.category, subject.category)
    return withdrawal.put_back(context, op, *last) if is_the_same else None


def is_untouched(context: PageContext, path: str) -> bool:
    """Whether it has no prose yet, and no person has moved it, linked to it or changed it."""
    article = load(context, path)
    if article is None or article.prose or article.managed.has_own_text or article.managed.hidden:
        return False
    return context.store.page_with_id(_first_id(path)) == path and not is_linked_by_people(context, path)


def _first_id(path: str) -> str:
    return digest("subject", path, length=8)


def adopt(context: PageContext, op: Operation, path: str, title: str) -> None:
    """Give a page that wikid did not make a region at its end."""
    article = Article(context, path, ManagedNote(op.read(path)), SubjectRecord(title, guest=True))
    render(context, op, article, digest("guest", path, length=8))


def load(context: PageContext, path: str, op: Operation | None = None) -> Article | None:
    """With an operation, it is read so that it can be rendered."""
    managed = ManagedNote(op.read(path), context.ledger(path)) if op else context.managed(path)
    record = record_of(managed.ledger)
    return _article(context, path, managed, record) if record else None


def _article(context: PageContext, path: str, managed: ManagedNote, record: SubjectRecord) -> Article:
    return (passages.page_at if managed.passages else Article)(context, path, managed, record)


def render(context: PageContext, op: Operation, article: Article, page_id: str = "") -> None:
    if isinstance(article, passages.GuestPage):
        passages.render(context, op, article)
        return
    managed, path = article.managed, article.path
    ledger = Ledger(kind="subject", id=managed.ledger.id if managed.ledger else page_id)
    if not article.shown.claims:
        _render_empty(context, op, article, ledger)
        return
    answers = [each for each in context.store.stale.dependents(path) if context.store.kind_of(each) == "answer"]
    text = ArticleText(context, article, answers)
    input_digest = _input_digest(context, article, text, answers)
    if managed.is_current(input_digest) and not article.has_changed:
        return
    blocks = text.blocks()
    if article.record.guest:
        blocks.insert(0, heading(context.labels("page_guest")))
    feeding = {each.id for each in article.shown.by_source}
    seen = (row("seen", f"{source_id} {seen}") for source_id, seen in article.seen.items() if source_id in feeding)
    rows = (row("subject", article.record), *sorted(seen), *id_rows(UNLINKED_ROW, article.unlinked))
    ledger = replace(
        ledger, input_digest=input_digest, due=article.is_due, sources=text.numbering.source_ids, rows=rows
    )
    properties = None if article.record.guest else _properties(context, article)
    op.write(path, managed.rewrite(ledger, blocks, properties, is_chosen=link_choices.on_page(context, path)))


def _input_digest(context: PageContext, article: Article, text: ArticleText, answers: list[str]) -> str:
    catalog, evidence = context.catalog, article.shown
    claims = [*evidence.claims, *text.cited]
    sources = list(dict.fromkeys(cited.source for cited in claims))
    names = []
    for each, said in evidence.by_source.items():
        words = " ".join(cited.claim.text for cited in said)
        names.append(sorted({page for name, page in evidence.names_in(each.id) if name[1:] in words}))
    return digest(
        [(c.ref, c.claim.page, c.claim.text, c.claim.exhibits, c.claim.speaker) for c in claims],
        [(context.page_of(each), context.can_open(each.origin.path)) for each in sources],
        [replace(each.origin, digest="", sketch=(), uncompared=False, file="", read_as="") for each in sources],
        [exhibits.figure_file(q, catalog, c.source.origin.path) for c in claims for q in c.claim.exhibits],
        [(each.one.ref, each.kind, each.other.versioned_ref, each.other.page) for each in evidence.relations],
        _aliases(article.record, _own_subjects(context, article)),
        (names, text.names_in_prose, article.related, answers),
        *([article.hub.source_count] if article.hub else []),
    )


def _render_empty(context: PageContext, op: Operation, article: Article, ledger: Ledger) -> None:
    managed, record, path = article.managed, article.record, article.path
    own = Subject(record.name)
    target = None if identity.after_merges(own, context.store.decisions) is own else context.store.resolve(own)
    target = None if target == path else target
    if record.guest:
        op.write(path, managed.without_region())
    elif not (managed.has_own_text or context.store.copies_of(path) or (target and is_linked_by_people(context, path))):
        op.write(path, None)
    elif not managed.is_current(input_digest := digest("empty", target)):
        labels = context.labels
        notice = labels("page_merged", page=context.page_link(target)) if target else labels("page_empty")
        emptied: dict[str, Value] = {
            "updated": "",
            "source_count": 0,
            "sources": [],
            "related": [],
            "status": "stub",
            "confidence": "low",
        }
        rules, kind = article.rules, article.kind
        facts: dict[Fact, Value] = {"count": 0, "path": [], "link": [], "pages": [], "related": []}
        theirs = schema_properties.wanted(rules, kind, managed, facts, schema_properties.without_words(rules, kind))
        emptied = {**schema_properties.beside(emptied, rules, kind), "updated": "", "source_count": 0, **theirs}
        rows = (row("subject", SubjectRecord(record.name, record.type, record.category)),)
        sources = managed.ledger.sources if managed.ledger else ()
        ledger = replace(ledger, input_digest=input_digest, sources=sources, rows=rows)
        op.write(path, managed.rewrite(ledger, [Block("empty", markup.callout("info", notice, []))], emptied))


def _own_subjects(context: PageContext, article: Article) -> list[Subject]:
    """A hub has the names that any source gives it, since other sources find it by those."""
    return context.store.spellings_on(article.path) if article.hub else article.shown.own_subjects


def _differs(alias: str, title: str) -> bool:
    return fold(alias).removeprefix("the ") != fold(title).removeprefix("the ")


def _aliases(record: SubjectRecord, subjects: list[Subject]) -> list[str]:
    names = (name for subject in subjects for name in (split_qualifier(subject.name)[0], *subject.aliases))
    others = {fold(name): markup.property_text(name) for name in names if _differs(name, record.name)}
    return list(others.values())[:_MAX_ALIASES]


def _properties(context: PageContext, article: Article) -> dict[str, Value]:
    evidence, record = article.shown, article.record
    sources = sorted(evidence.by_source, key=lambda each: -len(evidence.by_source[each]))
    origins = [each.origin for each in sources]
    tags = Counter(re.sub(r"[^\w/-]+", "-", tag).strip("-") for origin in origins for tag in origin.tags)
    status = "stub" if len(evidence.claims) <= _STUB_CLAIMS else "active"
    is_extractive = all(origin.compiler == EXTRACTIVE for origin in origins)
    facts: dict[Fact, Value] = {
        "type": record.page_type,
        "title": markup.property_text(record.name),
        "aliases": _aliases(record, _own_subjects(context, article)),
        "count": article.hub.source_count if article.hub else len(origins),
        "path": [markup.property_text(origin.path) for origin in origins[:_MAX_SOURCES]],
        "link": [source.raw_link(context, origin.path) for origin in origins[:_MAX_SOURCES]],
        "pages": [markup.link(context.page_of(each)) for each in sources[:_MAX_SOURCES]],
        "related": [markup.link(page) for page in article.related[:_MAX_RELATED]],
    }
    own: dict[str, Value] = {
        "source_count": facts["count"],
        "sources": facts["link"],
        "related": facts["related"],
        "tags": [tag for tag, _ in tags.most_common(_MAX_TAGS) if tag and not tag.isdigit()],
        "status": "disputed" if evidence.is_disputed else "needs-update" if article.is_due else status,
        "confidence": evidence.confidence,
    }
    return {
        "type": facts["type"],
        "title": facts["title"],
        "aliases": facts["aliases"],
        "created": "",
        "updated": "",
        **schema_properties.beside(own, article.rules, article.kind),
        **schema_properties.wanted(article.rules, article.kind, article.managed, facts, article.filled),
        "compiler": EXTRACTIVE if is_extractive else "",
    }


def refresh(context: PageContext, op: Operation, path: str) -> None:
    if article := load(context, path, op):
        render(context, op, article)


def restore(context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
    if before.passages:
        passages.restore(context, op, path, before)
        return
    article, record = load(context, path, op), record_of(before.ledger)
    if article and record:
        earlier = Article(context, path, before, record)
        article.record, article.seen = earlier.record, earlier.seen
        article.filled = schema_properties.filled_in(before, article.rules, article.kind)
        article.put(earlier.prose)
        render(context, op, article)


def depends_on(ledger: Ledger) -> set[str]:
    record = record_of(ledger)
    cited = prose_text.cited_in(ledger)
    needs = cited | {RECIPE + record.recipe} if cited and record and not is_their_ledger(ledger) else cited
    needs |= {UNLINKED + source_id for source_id in ledger.ids(UNLINKED_ROW)}
    return needs | {GUEST} if record and record.guest else needs
