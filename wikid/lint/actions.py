"""Fixes, and the other things that a box in the report can ask for."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from wikid.ask import suggested
from wikid.claims import Decision, Detail, Notice, SourceStatus
from wikid.digests import digest
from wikid.errors import EditConflictError, WikidError
from wikid.lint import choices, edits, memory, registry
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding, Fix
from wikid.lint.memory import REPORT, Memory
from wikid.lint.names import spelling
from wikid.lint.targets import last_part
from wikid.pages.editor import Editor
from wikid.pages.managed_note import Action, untick
from wikid.vault import layout
from wikid.walk import within

PageActions = Mapping[str, Callable[..., object]]  # by verb
FIX_ALL = ("fix", "all")
EDITS = ("fix", "point", "unlink")
_REFUSALS = "lint refusals"
_log = logging.getLogger(__name__)


def is_automatic(finding: Finding) -> bool:
    return finding.fix is not None and finding.fix.safe and within(finding.path, layout.WIKI)


def look(editor: Editor, statuses: Sequence[SourceStatus]) -> tuple[LintContext, list[Finding]]:
    """What a report would list now. It asks no model and writes nothing."""
    context = LintContext.of(editor, statuses, (memory.recall(editor) or Memory()).review)
    return context, registry.check(context)


def apply_fixes(editor: Editor, context: LintContext, findings: Iterable[Finding]) -> list[Finding]:
    """One operation, which can be undone. Returns those that were applied."""
    by_note: defaultdict[str, list[tuple[Fix, Finding]]] = defaultdict(list)
    for finding in findings:
        file = editor.config.root / finding.path
        if finding.fix and file.resolve() == file:  # wikid does not write through a symbolic link
            by_note[finding.path].append((finding.fix, finding))
    applied: list[Finding] = []
    with editor.change("fix", editor.labels("lint_fix_title", n=len(by_note))) as op:
        for path, fixes in by_note.items():
            text = op.read(path)
            if text is None or digest(text) != context.digests[path]:
                continue  # saved since it was checked, so the offsets mean nothing
            untouched = len(text)
            for fix, finding in sorted(fixes, key=lambda pair: -pair[0].start):
                if fix.end <= untouched:
                    text, untouched = text[: fix.start] + fix.text + text[fix.end :], fix.start
                    applied.append(finding)
            op.write(path, text, outside_wiki=not within(path, layout.WIKI))
    return sorted(applied, key=lambda finding: (finding.path, finding.line))


def lead_links_to(editor: Editor, page: str, name: str) -> None:
    """The broken links in wiki/ that give this name."""
    context = LintContext.of(editor)
    fixes = [
        Finding(path, link.line, link.target, "", fix=fix)
        for path, link in context.graph.unresolved
        if spelling(last_part(link)) == spelling(name) and within(path, layout.WIKI) and context.links_matter(path)
        if (fix := edits.retarget(context, path, link, page, safe=False, label=last_part(link)))
    ]
    if fixes:
        apply_fixes(editor, context, fixes)


def carry_out(
    editor: Editor, statuses: Sequence[SourceStatus], ticked: Sequence[Action], page_actions: PageActions
) -> None:
    """Boxes are unticked last. Stopped before that, the actions are asked for again, and each can bear it."""
    editor.refresh()
    context, found = look(editor, statuses)
    # A box for a whole kind does not reach the errors and warnings that came after its report.
    reported = (memory.recall(editor) or Memory()).keys
    known = [each for each in found if each.severity == "info" or each.key in reported]
    for step in steps(editor, context, found, ticked, page_actions, in_bulk=known):
        try:
            step()
        except EditConflictError:
            raise
        except WikidError as error:
            refuse(editor, error)
    with editor.change("lint") as op:
        if text := op.read(REPORT):
            op.write(REPORT, untick(text, ticked))


def steps(
    editor: Editor,
    context: LintContext,
    found: Sequence[Finding],
    asked: Sequence[Action],
    page_actions: PageActions,
    *,
    in_bulk: Sequence[Finding],
) -> Iterator[Callable[[], object]]:
    """An operation each. What is asked for one finding goes before what is asked for its whole kind."""
    actions, ignored = list(asked), {}
    for _, rule, name in (action for action in asked if action[0] == choices.ALL):
        members = choices.members(context, (each for each in in_bulk if each.rule == rule)).get(name, {})
        if name == "ignore":
            ignored[rule] = {each.key for each in members.values()}
        else:
            actions += members
    if fixes := list(_fixes(context, found, actions)):
        yield partial(apply_fixes, editor, context, fixes)
    rulings = [action for action in actions if action[0] in ("ignore", "settle", "compatible")]
    if rulings or any(ignored.values()):
        yield partial(_decide, editor, rulings, ignored)
    if questions := [action[1] for action in actions if action[0] == "ask"]:
        yield partial(_ask, editor, questions)
    # A page gives up its parts before it is merged or removed.
    for verb in ("ask_again", "create", "write", "unhide", "split", "section", "merge", "remove"):
        for action in dict.fromkeys(action for action in actions if action[0] == verb):
            yield partial(_on_page, editor, page_actions[verb], *action[1:])


def _fixes(context: LintContext, found: Iterable[Finding], actions: Sequence[Action]) -> Iterator[Finding]:
    """Of several edits that are asked for one finding, the first counts."""
    by_key: dict[str, Action] = {}
    for action in (action for action in actions if action[0] in EDITS):
        by_key.setdefault(action[1], action)
    wants_the_certain = FIX_ALL in actions
    for finding in found:
        match by_key.get(finding.key):
            case ("point", _, file):
                yield from (replace(finding, fix=fix) for fix in edits.pointed_at(context, finding, file))
            case ("unlink", _):
                yield from (replace(finding, fix=fix) for fix in edits.unlinked(context, finding))
            case chosen if chosen == choices.fix_action(finding) or (wants_the_certain and is_automatic(finding)):
                yield finding


def _on_page(editor: Editor, act: Callable[..., object], path: str, *details: str) -> None:
    if path in editor.catalog:
        act(path, *details)


def refuse(editor: Editor, error: WikidError) -> None:
    _log.warning("A box ticked in the lint report was not carried out: %s", error)
    notice = Notice(editor.labels("lint_tick_refused"), str(error), problem=True)
    editor.store.db.put(_REFUSALS, [*refusals(editor), notice])


def refusals(editor: Editor) -> list[Notice]:
    """About ticks that could not be carried out. Each is returned once."""
    if notices := editor.store.db.get(_REFUSALS, list[Notice], []):
        editor.store.db.put(_REFUSALS, [])
    return notices


def _decide(editor: Editor, rulings: list[Action], ignored: Mapping[str, set[str]]) -> None:
    """`ignored` are the keys of findings, by rule. A whole kind takes one line."""
    with editor.change("decide", editor.labels("lint_decide_title", n=len(rulings) + len(ignored))) as op:
        for verb, *about in rulings:
            if verb == "settle" and ("settle", *reversed(about)) in rulings:  # both were ticked as right
                verb, about = "compatible", sorted(about)
            editor.decide(op, Decision(verb, tuple(filter(None, about))))
        for rule, keys in ignored.items():
            if keys:
                decision = Decision("ignore", (rule,), Detail(findings=tuple(sorted(keys))))
                editor.decide(op, decision, editor.labels("lint_ignored", n=len(keys)))


def _ask(editor: Editor, questions: Iterable[str]) -> None:
    with editor.change("query") as op:
        for question in questions:
            suggested.ask(editor, op, question)
