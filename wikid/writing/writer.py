"""Write the pages that are due, a promptful at a time."""

import logging
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce

from wikid.errors import ReplyError, TooLongError, WikidError
from wikid.llm.client import Model
from wikid.llm.prompts import synthesise
from wikid.llm.prompts import write as prompts
from wikid.llm.prompts.check import PageRule
from wikid.pages import synthesis
from wikid.pages.editor import Editor
from wikid.pages.guest.layout import is_their_ledger
from wikid.pages.kinds import subject
from wikid.pages.prose import Pins, Prose
from wikid.sources.cache import SourceCache
from wikid.text.words import shorten
from wikid.vault import markup
from wikid.writing import articles, draft, forms, outline, passages, plain, summaries, syntheses
from wikid.writing.assignment import Assignment, Room, first_group
from wikid.writing.backlog import DuePages
from wikid.writing.brief import Brief
from wikid.writing.check import Checker, is_able
from wikid.writing.linked_sites import LinkedSites
from wikid.writing.revision import Revision
from wikid.writing.rivals import Rivals
from wikid.writing.schema import Schema
from wikid.writing.syntheses import Syntheses

_CONSIDERED = 60  # due pages, for one prompt
_LEAST_EVIDENCE = 1000  # tokens. With less room there is nothing to select from
_REMEDY = "Tick the box in wiki/status.md to try again, or choose a larger model."
_log = logging.getLogger(__name__)

_Written = dict[str, tuple[Assignment, Callable[[Prose], Prose]]]  # by path


class PageWriter:
    def __init__(self, editor: Editor, source_cache: SourceCache, model: Model) -> None:
        self._editor = editor
        self._sites = LinkedSites(source_cache)
        self._model = model
        self._due = DuePages(editor)
        self._schema = Schema.read(editor)
        settings = editor.config.settings
        guidance = self._schema.guidance_within(model.context_tokens)
        # A synthesis has a prompt to itself, and waits until the articles are written.
        self._paths = self._due.waiting or self._due.syntheses[:1]
        kind = editor.store.kind_of(self._paths[0]) if self._paths else ""
        self._is_synthesis = kind in synthesis.KINDS
        # A synthesis says what the library holds, so it takes no facts from elsewhere.
        facts = settings.background and settings.background_facts and not self._is_synthesis
        self._rule = PageRule(settings.background, facts)
        language = editor.labels.language
        system = partial(prompts.system, guidance=guidance, background=settings.background, facts=facts)
        if self._is_synthesis:
            self._system = synthesise.system(language, guidance, background=settings.background)
        else:
            self._system = system(prompts.craft(language))
        self._rivals = Rivals(model, language, system) if settings.second_draft else None
        room = Room.of(model.context_tokens, model.reply_tokens, self._system)
        self._room = replace(room, prompt=min(room.prompt, syntheses.EVIDENCE_TOKENS.get(kind, room.prompt)))

    def write_some(self) -> None:
        """Raises OutageError if the model cannot be reached. The pages then stay due."""
        can_select = self._room.prompt >= _LEAST_EVIDENCE and is_able(self._model, "compose")
        paths = self._paths[: _CONSIDERED if can_select else 1]
        written: _Written = {}
        cause = "The model wrote nothing usable for it."
        try:
            assignments = list(filter(None, (self._assignment(path, afresh=not can_select) for path in paths)))
            if group := first_group(assignments, self._room) if assignments else []:
                paths = [each.path for each in group]
                _log.info("Writing %s", shorten("; ".join(each.title for each in group), 200))
                written = self._write(group) if can_select else self._write_plainly(group)
        except ReplyError as error:
            _log.warning("No prose was written: %s", error)
            cause = error.cause
        except (WikidError, sqlite3.Error):
            raise
        except Exception as error:
            _log.exception("A fault in wikid stopped the writer")
            cause = f"A fault in wikid stopped it ({error!r}). Please report that, with the log."
        # A page that was left out of a good reply gets another prompt. If all were left out, none does.
        self._publish(written, {} if written else dict.fromkeys(paths, cause), is_partial=not can_select)

    def _assignment(self, path: str, *, afresh: bool = False) -> Assignment | None:
        if self._editor.store.kind_of(path) == "source":
            return summaries.assignment(self._editor, path, self._room)
        if self._editor.store.kind_of(path) in synthesis.KINDS:
            assignment = Syntheses(self._editor, self._schema.recipe, self._room).assignment(path)
            # A model that cannot select is given nothing to write, and the page stays a list.
            return replace(assignment, essential=[]) if afresh else assignment
        if is_their_ledger(self._editor.ledger(path)):
            return passages.assignment(self._editor, path, self._room)
        return articles.assignment(self._editor, self._schema, path, afresh=afresh or path in self._due.afresh)

    def _write_plainly(self, group: Sequence[Assignment]) -> _Written:
        labels, pins = self._editor.labels, Pins(self._editor.store)
        written: _Written = {}
        for each in group:
            claims = [cited for cited in each.essential if each.is_article and not self._is_contested(cited.ref, pins)]
            blocks = list(map(pins.pinned, plain.write(self._model, labels, each.title, claims)))
            written[each.path] = (each, partial(_instead, blocks))
        return written

    def _is_contested(self, ref: str, pins: Pins) -> bool:
        found = self._editor.store.relations(filter(None, [pins.claim(ref)]))
        return any(each.kind in ("contradicts", "superseded") for each in found)

    def _write(self, group: list[Assignment]) -> _Written:
        revisions: list[Revision] = []
        ledger = self._editor.ledger(group[0].path) if len(group) == 1 else None
        if ledger and ledger.kind == "subject" and not (is_their_ledger(ledger) or self._room.holds(group)):
            article = subject.load(self._editor, group[0].path)
            standing = article.prose if article and group[0].is_revision else []
            parts = outline.by_section(self._model, self._editor.labels.language, group[0], standing, self._room)
            while parts:
                some = first_group(parts, self._room)
                parts = [part for part in parts if not any(part is each for each in some)]
                revisions += self._draft(some)
        elif group:
            revisions = self._draft(group)
        written: _Written = {each.path: (each, lambda standing: standing) for each in group if not each.essential}
        for each in group:
            own = [one for one in revisions if one.assignment.path == each.path]
            if any(each.is_revision or not one.is_empty for one in own):
                written[each.path] = (each, partial(reduce, lambda prose, one: one.applied_to(prose), own))
        return written

    def _draft(self, group: list[Assignment]) -> list[Revision]:
        group = [each for each in group if each.essential]
        if not group:
            return []
        brief = Brief(self._editor.store, self._sites, group, self._room, self._editor.labels.code)
        try:
            drafts = self._model.write("compose", self._system, brief.prompt, partial(_drafts_in, len(group)))
        except TooLongError as error:
            if len(group) == 1:
                raise
            try:
                # The pages that it finished are paid for. The others stay due.
                drafts = _drafts_in(len(group), draft.without_last_page(error.text))
            except ReplyError:
                return self._draft(group[: len(group) // 2]) + self._draft(group[len(group) // 2 :])
        if self._rivals:
            drafts = self._rivals.bettered(brief, drafts)
        revisions = [
            Revision(group[number - 1], brief, draft.parse(text), background=self._rule.background)
            for number, text in drafts.items()
        ]
        # Such pages say what their sources leave out, which only all of the evidence can bear out.
        show_all = self._is_synthesis or bool(brief.full_pages)
        checker = Checker(
            self._model,
            "compose",
            self._editor.labels.code,
            brief.evidence,
            show_all=show_all,
            rule=self._rule,
        )
        checker.check([case for revision in revisions for case in revision.cases])
        pins = Pins(self._editor.store)
        for revision in revisions:
            revision.finish(pins)
        return revisions

    def _publish(self, written: _Written, failed: dict[str, str], *, is_partial: bool) -> None:
        editor = self._editor
        titles = [assignment.title for assignment, _ in written.values() if assignment.essential] or [
            path.rsplit("/", 1)[-1][:-3] for path in failed
        ]
        problem = forms.fill(
            self._model, [(each.form, revise(each.shown)) for each, revise in written.values() if each.form]
        )
        with editor.change("write", shorten("; ".join(titles), 120)) as op:
            op.undoable = False  # undoing a source takes its prose back too
            op.remarks += [f"{editor.labels('log_unfilled')} {markup.text(problem)}"] if problem else []
            for assignment, revise in written.values():
                assignment.publish(op, revise, is_partial)
            for cause in dict.fromkeys(failed.values()):
                op.remarks.append(f"{editor.labels('log_unwritten')} {markup.text(cause)}")
        self._due.done([*written, *failed])
        # Or the same cached reply would be published for ever.
        failed |= dict.fromkeys(set(editor.store.due()).intersection(written), "What the model wrote did not hold.")
        if failed:
            self._due.fail(failed)


def _drafts_in(pages: int, reply: str) -> dict[int, str]:
    drafts = draft.wanted(range(1, pages + 1), reply)
    if not any(draft.cited(text) or draft.KEEP in reply or draft.REMOVE in reply for text in drafts.values()):
        raise ReplyError("The model's reply was not the pages that it was asked for", _REMEDY)
    return drafts


def _instead(blocks: Prose, standing: Prose) -> Prose:
    return blocks
