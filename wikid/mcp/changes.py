"""The tools that change the wiki. Each docstring is the description that the agent reads."""

import json
import tempfile
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec.structs import asdict
from typing_extensions import TypedDict

from wikid.actions import add, correct, essays, lookup, review, undo
from wikid.errors import WikidError
from wikid.knowledge import claim_names
from wikid.lint import actions
from wikid.mcp import claims, findings, results
from wikid.passes import wanted
from wikid.passes.queue import Plan
from wikid.passes.results import describe
from wikid.text.tidy import tidy
from wikid.vault import layout
from wikid.vault.catalog import legible
from wikid.writing.essays import check, check_wording

if TYPE_CHECKING:
    from wikid.wiki import Wiki

_LONGEST_CLAIM = 1000  # characters


class Message(TypedDict):
    role: Literal["user", "assistant"]
    content: str


class Changes:
    def __init__(self, wiki: "Wiki") -> None:
        self._wiki = wiki

    def add_text(self, title: str, text: str) -> results.NewSource:
        """Add a Markdown text to the vault as a new source, and ingest it. No file is overwritten.

        It is recorded as your word, whoever first wrote it: pages attribute it to "Assistant", and it confirms
        nothing. For a file that the user has clipped, use `compile`. For your own conclusions, use `file_page`.
        """
        if not text.strip():
            raise WikidError("There is no text to add", "Give the source's text.")
        wiki = self._wiki
        plan = wiki._safely(wiki._plan)
        if known := add.source_with_text(plan.entries.values(), title, text):
            return results.NewSource(describe(wiki._editor, plan, known, None))
        return results.NewSource(wiki.add_text(title, add.as_an_agents(text)))

    def add_conversation(self, title: str, messages: list[Message]) -> results.NewSource:
        """Add a conversation as a new source. The assistant's words are attributed to it, and confirm nothing."""
        if not any(message["content"].strip() for message in messages):
            raise WikidError("The conversation is empty", "Give its messages.")
        # In the shape of a chat export, which is read with its speakers.
        turns = [{"sender": message["role"], "text": message["content"]} for message in messages]
        export = {"name": title, "created_at": date.today().isoformat(), "added_by": "agent", "chat_messages": turns}
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, f"{layout.file_stem(title)}.json")
            file.write_text(legible(json.dumps(export, ensure_ascii=False, indent=1)), encoding="utf-8")
            return results.NewSource(self._wiki.add(file)[0])

    def compile(self, sources: Sequence[str] = (), dry_run: bool = False) -> results.Compiled:
        """Ingest sources that are in the vault: draw their claims, and write their pages.

        `sources` are files or folders. With none, it does all that is due: queued sources, and pages that wait to be
        written. Sources that are only indexed must be named, and those that are held stay held.
        `dry_run` gives only the `estimate` of calls and tokens. `disputes` are only conflicts of fact: for opposing
        views too, call `claims` with `contested`.
        """
        wiki = self._wiki
        estimate = wiki.estimate(*sources, queued=not sources)
        if dry_run:
            return results.Compiled([], 0, estimate, "")
        if sources:
            plan = wiki._safely(wiki._plan)
            paths = [entry.path for entry in wiki._entries(plan, sources)]
            stuck = [path for path in paths if plan.statuses[path].state == "failed"]
            done = {each.path: each for each in (*(wiki.retry(*stuck) if stuck else ()), *wiki.compile(*sources))}
        else:
            one = wiki._pass()
            done = {each.path: describe(wiki._editor, wiki._plan(), each.path, each) for each in one.outcomes}
            paths = list(dict.fromkeys([*done, *estimate.sources]))
        plan = wiki._safely(wiki._plan)
        shown = [done.get(path) or describe(wiki._editor, plan, path, None) for path in paths[: results.MAX_ITEMS]]
        return results.Compiled(shown, len(paths), estimate, wiki.status().paused)

    def file_page(self, title: str, markdown: str) -> essays.Filed:
        """File a page of your own writing, where the schema says or in wiki/syntheses/. The same title replaces it.

        End each sentence, list item or table row with a mark: [c-3f9a1b, c-77d0e2] for what those claims say,
        [a c-3f9a1b, c-77d0e2] for your own weighing of them, or [b] for textbook background. Write no links or
        list of sources: wikid makes them. Every statement is checked. `problems` has those that were repaired or
        withdrawn. If any is `doubted`, nothing is filed and `path` is null: mend it and call again.
        If wikid has no model, only sentences that keep to their claims' words pass, and no [a …] or [b].
        """
        wiki, title = self._wiki, essays.title_of(title)
        wiki._safely(lambda: wiki._editor.refresh())
        checked = check(wiki._editor, wiki._model, title, legible(markdown))
        if not checked.prose:
            return essays.Filed(None, False, checked.problems)
        return wiki._then_tidy(lambda _: essays.file(wiki._editor, title, checked))

    def add_claim(self, source: str, quote: str) -> results.Claim:
        """Make a claim of a passage that has none, so that pages can tell it and you can cite it.

        `quote` is one to five sentences, copied from a compiled `source`. The claim is those sentences, whole.
        """
        wiki = self._wiki
        context_tokens = wiki._model.context_tokens if wiki._model else None

        def work(plan: Plan) -> results.Claim:
            path, *others = lookup.sources(wiki._editor, plan.entries, source)
            document = wiki._source_cache.document(path)
            if others or document is None or path not in plan.compiled:
                raise WikidError(f"“{source}” is not one compiled source", "Name one file, and `compile` it first.")
            cited = correct.add(wiki._editor, plan.compiled[path], document, legible(quote), context_tokens)
            return claims.standing(wiki._editor.store, cited)

        return wiki._then_tidy(work)

    def correct(self, claim: str, text: str = "", strike: bool = False) -> results.Changed:
        """Reword a claim that misreads its quote, as `text`, or `strike` it from the wiki. `claim` is its id.

        New words are checked against the quote. Paragraphs that rested on the old ones go, until `compile` or the
        daemon writes them again. A claim that the user rewrote cannot be changed.
        """
        wiki, text = self._wiki, " ".join(tidy(legible(text)).split())
        if bool(text) == strike or len(text) > _LONGEST_CLAIM:
            remedy = f"Give a `text` of at most {_LONGEST_CLAIM:,} characters, or `strike`, and not both."
            raise WikidError("It is not clear what should become of the claim", remedy)
        wiki._safely(lambda: wiki._editor.refresh())
        cited = claim_names.find(wiki._editor.store, claim)
        if strike:
            return self._changed(lambda: wiki._then_tidy(lambda _: correct.strike(wiki._editor, cited)))
        if why := check_wording(wiki._editor, wiki._model, cited, text):
            raise WikidError(
                f"The claim's quotes do not bear that out: {why}",
                "A claim says what its source says. If the source is wrong, tell the user.",
            )
        return self._changed(lambda: wiki._then_tidy(lambda _: correct.reword(wiki._editor, cited, text)))

    def fix(self, choice: str, finding: str = "", rule: str = "") -> results.Fixed:
        """Act on one lint `finding`, by its id, or on all findings of a `rule` in wiki/.

        `choice` is one of those that `lint` lists for the finding, or for the rule under `kinds`. A broken or
        ambiguous link also takes "point:PATH" for any file. Notes outside wiki/ are never edited. After "write",
        other pages gain links to the new one.
        """
        if bool(finding) == bool(rule):
            raise WikidError("It is not clear what to fix", "Give either a `finding` or a `rule`.")
        wiki, before = self._wiki, set[str]()

        def work(plan: Plan) -> None:
            editor = wiki._editor
            context, found = actions.look(editor, list(plan.statuses.values()))
            before.update(each.key for each in found)
            asked = [findings.chosen(context, found, finding, rule, choice)]
            reach = findings.within_reach(found)
            for step in actions.steps(editor, context, found, asked, wanted.page_actions(editor), in_bulk=reach):
                step()

        def act() -> None:
            wiki._then_tidy(work)
            if choice == "write":
                wiki._pass()

        changed = self._changed(act)
        after = {each.key: each for each in actions.look(wiki._editor, wiki.status().sources)[1]}
        new = [f"{each.rule}: {each.path}" for key, each in after.items() if key not in before][: results.MAX_ITEMS]
        return results.Fixed(**asdict(changed), cleared=len(before - after.keys()), remaining=len(after), new=new)

    def review(
        self, source: str, verdict: Literal["approve", "reject", "redo"], veto: Sequence[str] = (), focus: str = ""
    ) -> results.Reviewed:
        """Decide on a source that waits for review, as the user wishes. `proposals` shows what it would change.

        With "approve", `veto` lists claims (by id) and pages (by path) to leave out for good. "redo" has it
        compiled again with a `focus`. Only the user can approve what an agent added.
        """
        wiki = self._wiki
        plan, left_out = wiki._safely(wiki._plan), set(veto)
        for entry in wiki._entries(plan, [source]) if verdict == "approve" else ():
            if (document := wiki._source_cache.document(entry.path)) and document.is_an_agents:
                raise WikidError(f"An agent added {entry.path}", "Ask the user to approve it in wiki/review/.")
            if entry.path in plan.proposals:
                left_out |= review.vetoed_in(wiki._editor, plan.proposals[entry.path][0])
        added = wiki.review(source, verdict, focus=focus, veto=veto)
        return results.Reviewed(added, sorted(left_out) if added.state == "compiled" else [])

    def merge(self, absorbed: str, kept: str) -> results.Changed:
        """Make two pages about one subject one: all that is said of `absorbed` goes to `kept`."""
        return self._changed(lambda: self._wiki.merge(absorbed, kept))

    def split(self, page: str, sources: Sequence[str] = (), section: str = "", name: str = "") -> results.Changed:
        """Give what some `sources` say, or one `section` of a page, a page of its own, called `name`.

        With neither, wikid's model tells apart the things that share the page.
        """
        return self._changed(lambda: self._wiki.split(page, sources, section=section, name=name))

    def forget(self, source: str) -> results.Changed:
        """Take a source's claims out of every page, and ignore its file from now on. The file itself stays.

        A folder stands for every source in it.
        """
        return self._changed(lambda: self._wiki.forget(source))

    def undo(self, batch: bool = False, dry_run: bool = False) -> results.Undone:
        """Reverse the latest operation, or with `batch` all those of the latest call. Later edits stay.

        The latest may be the daemon's or the user's: `dry_run` names it and changes nothing.
        """
        if dry_run:
            return results.Undone(list(map(undo.name_of, self._wiki._editor.writer.history.latest(batch=batch))))
        return results.Undone(self._wiki.undo(batch=batch))

    def _changed(self, act: Callable[[], object]) -> results.Changed:
        mark = self._wiki._editor.writer.history.last_number()
        act()
        histories = self._wiki._editor.writer.history.since(mark)
        changes = [each for history in histories for each in history.changes if layout.is_page(each.path)]
        was_there = {each.path: each.before is not None for each in reversed(changes)}
        is_there = {each.path: each.after is not None for each in changes}

        def paths(before: bool, after: bool) -> list[str]:
            found = (path for path in was_there if (was_there[path], is_there[path]) == (before, after))
            return sorted(found)[: results.MAX_ITEMS]

        names = list(map(undo.name_of, histories))[: results.MAX_ITEMS]
        return results.Changed(names, paths(False, True), paths(True, True), paths(True, False))
