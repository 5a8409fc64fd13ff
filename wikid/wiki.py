"""The `Wiki` facade: every operation that the commands, MCP and Python programs have."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, Self, TypeVar

from wikid.actions import add, init, lookup, merge, parts, retract, split, undo
from wikid.actions import purge as purging
from wikid.actions.web.fetch import Clip, fetch
from wikid.ask import Answer, Library, ask
from wikid.claims import Notice
from wikid.config import VaultConfig
from wikid.errors import EditConflictError, FetchError, VaultError, WikidError
from wikid.ingest.compiler import Compiler, Outcome
from wikid.ingest.earn import link_new_pages
from wikid.lint import LintResult, run_on_notes
from wikid.lint import run as run_lint
from wikid.llm.client import Model
from wikid.pages.editor import Editor
from wikid.passes import absences, backlog, first_look, requests, vouchers
from wikid.passes.attempts import SourceAttempts
from wikid.passes.estimate import Estimate, estimate
from wikid.passes.pause import PauseState
from wikid.passes.queue import Plan, make_plan
from wikid.passes.results import Added, ClaimEntry, Status, describe, list_claims, status_of
from wikid.passes.run import Pass, check_vault
from wikid.search import Hit, Index
from wikid.sources.cache import Entry, SourceCache
from wikid.state.database import Database, is_damage, set_aside_damaged
from wikid.state.schema import STATE

__all__ = ["Wiki"]

_T = TypeVar("_T")
_Name = str | Path


class Wiki:
    """A vault. It works whether or not the daemon runs, and raises `WikidError` when it cannot."""

    def __init__(self, path: _Name, config: _Name | None = None) -> None:
        self._config = VaultConfig.load(Path(path), Path(config) if config else None)
        self._notify: Callable[[Notice], None] = lambda notice: None

    @cached_property
    def _db(self) -> Database:
        if not self._config.root.is_dir():
            raise VaultError(f"There is no vault at {self._config.root}", "Check the path, or run `wikid init` there.")
        return Database(self._config.state_dir / "state.db", STATE)

    @cached_property
    def _editor(self) -> Editor:
        return Editor(self._config, self._db)

    @cached_property
    def _model(self) -> Model | None:
        return Model(self._config) if self._config.settings.model else None

    @cached_property
    def _index(self) -> Index:
        return Index(self._config, self._editor.catalog, self._source_cache)

    @property
    def _source_cache(self) -> SourceCache:
        return SourceCache(self._config, self._db)

    @property
    def _library(self) -> Library:
        return Library(self._editor, self._source_cache, self._index)

    def close(self) -> None:
        self.__dict__.pop("_editor", None)
        for name in ("_index", "_model", "_db"):
            if opened := self.__dict__.pop(name, None):
                opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _safely(self, work: Callable[[], _T]) -> _T:
        """Try again after a person's save got in the way, or after rebuilding a damaged database."""
        for is_last in (False, False, True):
            try:
                return work()
            except EditConflictError:
                if is_last:
                    raise
            except sqlite3.Error as error:
                if is_last or not is_damage(error):
                    cause = f"The state in {self._config.state_dir} cannot be used: {error}"
                    raise VaultError(
                        cause, "Check that its disk has room. It is safe to delete that folder."
                    ) from error
                self.close()
                set_aside_damaged(self._config.state_dir)
        raise AssertionError

    def _plan(self) -> Plan:
        self._editor.refresh()
        return make_plan(self._editor, self._source_cache)

    def _states(self) -> Plan:
        """A plan that is good only for its statuses, and so parses few sources. The caller has refreshed the notes."""
        return make_plan(self._editor, SourceCache(self._config, self._db, partial(vouchers.of, self._editor)))

    def _may_be_new(self) -> bool:
        """Whether wikid has neither begun here nor is waiting to. The caller has refreshed the notes."""
        return backlog.is_first_run(self._editor) and not first_look.recall(self._editor)

    @contextmanager
    def _writing(self, *, only_states: bool = False) -> Iterator[Plan]:
        check_vault(self._editor)
        with self._editor.writer.turn():
            self._editor.writer.begin_batch()
            self._editor.refresh()
            yield self._states() if only_states else make_plan(self._editor, self._source_cache)

    def _write(self, work: Callable[[Plan], _T], *, only_states: bool = False) -> _T:
        def locked() -> _T:
            with self._writing(only_states=only_states) as plan:
                return work(plan)

        return self._safely(locked)

    def _entries(self, plan: Plan, names: Sequence[_Name]) -> list[Entry]:
        paths = (path for name in names for path in lookup.sources(self._editor, plan.entries, name))
        return [plan.entries[path] for path in dict.fromkeys(paths) if path in plan.entries]

    def _pass(self, only: Collection[str] | None = None, *, once: bool = True, told: Sequence[Notice] = ()) -> Pass:
        def work() -> Pass:
            one = Pass(self._library, self._model, self._notify, once=once, only=only)
            one.run(told)
            return one

        return self._safely(work)

    def _compile(self, paths: Sequence[str]) -> list[Added]:
        done = self._pass(paths)
        outcomes = {outcome.path: outcome for outcome in done.outcomes}
        return [describe(self._editor, done.plan or self._plan(), path, outcomes.get(path)) for path in paths]

    def run(self, notify: Callable[[Notice], None] | None = None) -> Status:
        """Do all that can be done now, as `wikid run --once` does."""
        self._notify = notify or self._notify
        plan = self._pass().plan or self._plan()
        return status_of(self._editor, plan)

    def add(self, *files: _Name | Sequence[_Name], focus: str = "") -> list[Added]:
        """Copy files into the first source folder, never over a file, and compile them.

        A string that is a web address is fetched, and saved there.
        """
        names = [one for each in files for one in ([each] if isinstance(each, str | Path) else each)]
        # Before the lock is taken, and before anything is saved.
        clips = {url: self._fetch(url) for url in dict.fromkeys(map(add.address_in, names)) if url}

        def place(plan: Plan, name: _Name) -> str:
            if url := add.address_in(name):
                return add.add_clip(self._editor, plan.entries.values(), url, clips[url])
            return add.add_file(self._config, Path(name))

        return self._take_in(lambda plan: [place(plan, name) for name in names], focus)

    def _refuse_if_read_only(self) -> None:
        if why := self._config.settings.why_read_only:
            raise VaultError(f"The vault is read-only: {why}", f"To write to it, change {self._config.config_file}.")

    def _fetch(self, url: str) -> Clip:
        self._refuse_if_read_only()
        try:
            return fetch(url, self._config.settings.fetch_private)
        except FetchError as error:
            raise WikidError(f"{url}: {error.cause}", error.remedy) from error

    def add_text(self, title: str, text: str, *, focus: str = "") -> Added:
        return self._take_in(lambda _: [add.add_text(self._config, title, text)], focus)[0]

    def _take_in(self, place: Callable[[Plan], list[str]], focus: str) -> list[Added]:
        if not self._config.root.exists():
            init.create_missing(self._config)

        def work(plan: Plan) -> list[str]:
            paths = list(dict.fromkeys(place(plan)))
            entries = self._plan().entries
            for path in paths:
                if focus or (
                    path in entries and not entries[path].problem and self._config.settings.compile == "eager"
                ):
                    SourceAttempts(self._db).want(path, focus=focus)
            return paths

        return self._compile(self._write(work))

    def estimate(self, *sources: _Name, queued: bool = False) -> Estimate:
        """What `compile` would cost for the same sources or, with `queued`, what the next pass would."""

        def work() -> Estimate:
            plan = self._plan()
            return estimate(self._editor, plan.in_state("queued") if queued else self._to_compile(plan, sources))

        return self._safely(work)

    def _to_compile(self, plan: Plan, names: Sequence[_Name]) -> list[Entry]:
        outdated = backlog.outdated(self._editor, plan)
        due = list(dict.fromkeys([*plan.in_state("indexed", "queued"), *outdated, *plan.reread]))
        return [entry for entry in self._entries(plan, names) if entry in due] if names else due

    def compile(self, *sources: _Name) -> list[Added]:
        """Those of the sources (by default, all) that wait, or whose reading, model, schema or language changed."""

        def work(plan: Plan) -> list[str]:
            entries = self._to_compile(plan, sources)
            outdated = set(backlog.outdated(self._editor, plan))
            requests.compile_(self._editor.store, plan, set(entries) - outdated)
            requests.compile_(self._editor.store, plan, outdated.intersection(entries), afresh=True)
            return [entry.path for entry in entries]

        return self._compile(self._write(work))

    def retry(self, *sources: _Name) -> list[Added]:
        """By default every failed and held source, but for those that were forgotten."""

        def work(plan: Plan) -> list[str]:
            entries = self._entries(plan, sources) if sources else plan.in_state("failed", "held")
            requests.retry(
                self._editor, self._source_cache, entries, verbs=("held", "forget") if sources else ("held",)
            )
            return [entry.path for entry in entries]

        return self._compile(self._write(work))

    def forget(self, source: _Name, *, purge: bool = False) -> list[str]:
        """Withdraw the source's claims, and ignore its file from now on.

        With `purge`, its words also leave the log, the reports and the state folder. That cannot be undone.
        """

        def work(plan: Plan) -> list[str]:
            compiled = {each.origin.path: each for each in self._editor.store.sources() if each.origin.digest}
            long_gone = purging.known_paths(self._editor) if purge else ()
            paths = lookup.sources(self._editor, {*plan.entries, *compiled, *long_gone}, source)
            for path in paths:
                digest = plan.entries[path].digest if path in plan.entries else ""
                known = plan.compiled.get(path) or compiled.get(path)
                if purge:
                    purging.purge(self._editor, self._source_cache, path, digest, known)
                else:
                    retract.forget(self._editor, path, digest, known)
            return paths

        return self._then_tidy(work)

    def merge(self, absorbed: _Name, kept: _Name) -> None:
        """Send all that is said of the first page to the second."""
        self._then_tidy(lambda _: merge.merge(self._editor, *(lookup.page(self._editor, n) for n in (absorbed, kept))))

    def split(self, page: _Name, *sources: _Name | Sequence[_Name], section: str = "", name: str = "") -> list[str]:
        """Give what some sources say, or one section, a page of its own. Returns the pages that took them.

        With neither, the model tells the sources apart.
        """
        named = [one for each in sources for one in ([each] if isinstance(each, str | Path) else each)]
        if named and section:
            raise WikidError(
                "A page is split by source or by section, not both", "Leave out `--source` or `--section`."
            )

        def work(_: Plan) -> list[str]:
            editor = self._editor
            path = lookup.page(editor, page)
            if section:
                return [split.by_section(editor, path, section, name)]
            leaving = parts.named(editor, path, named, name) if named else parts.judged(editor, self._model, path, name)
            return split.by_source(editor, path, leaving)

        return self._then_tidy(work)

    def undo(self, *, batch: bool = False) -> list[str]:
        return self._then_tidy(lambda _: undo.undo(self._editor, batch=batch))

    def pause(self) -> None:
        self._then_tidy(lambda _: PauseState(self._db, self._config.settings).pause(True))

    def resume(self) -> None:
        """Carry on after `pause`. Otherwise, go ahead although many files are missing or git is on no branch."""
        pause = PauseState(self._db, self._config.settings)
        if not pause.is_paused:
            self._editor.standby.allow_this_commit()

        def work(plan: Plan) -> None:
            absences.confirm(self._editor.store, () if pause.is_paused else plan.absences.in_question)
            pause.pause(False)

        self._then_tidy(work)

    def take_over(self) -> list[str]:
        """Make this installation the vault's writer. Returns the sources whose files it lacks, and keeps."""
        check_vault(self._editor)
        self._refuse_if_read_only()
        if not self._editor.standby.why_read_only:
            return []
        plan = self._safely(self._plan)
        at_hand = {*plan.entries, *(source.origin.path for source in plan.compiled.values())}
        lacking = [
            each for each in self._editor.store.sources() if each.origin.digest and each.origin.path not in at_hand
        ]
        self._editor.store.stale.clear_vanished()  # the old writer may have deleted those pages
        self._editor.standby.tenure.take_over(source.id for source in lacking)
        self._pass(only=())
        return sorted(source.origin.path for source in lacking)

    def _then_tidy(self, work: Callable[[Plan], _T]) -> _T:
        """A pass that compiles nothing brings status.md up to date, which also wakes a daemon."""
        result = self._write(work)
        self._pass(only=())
        return result

    def proposals(self) -> list[Added]:
        """The sources that wait for review, each with its takeaways."""
        plan = self._safely(self._plan)
        return [describe(self._editor, plan, job.entry.path, None) for job in plan.in_review]

    def review(
        self, source: _Name, verdict: Literal["approve", "reject", "redo"], *, focus: str = "", veto: Sequence[str] = ()
    ) -> Added:
        """`veto` leaves claims, by their ids, and pages out of an approval."""

        def work(plan: Plan) -> tuple[str, Outcome | None]:
            paths = lookup.sources(self._editor, plan.entries, source)
            job = next((job for job in plan.in_review if job.entry.path in paths), None)
            if job is None:
                raise WikidError(f"“{source}” is not waiting for review", "`wikid review` lists those that are.")
            compiler = Compiler(self._editor, self._source_cache, self._model)
            return job.entry.path, requests.rule_on(self._editor, compiler, plan, job, verdict, focus, veto)

        path, outcome = self._write(work)
        after = self._compile([path])[0]
        return describe(self._editor, self._plan(), path, outcome) if outcome else after

    def status(self) -> Status:
        return self._safely(lambda: status_of(self._editor, self._plan()))

    def claims(self, page: _Name | None = None) -> list[ClaimEntry]:
        """All of them, or those of one page or source."""
        return self._safely(lambda: list_claims(self._editor, page))

    def search(self, query: str, *, limit: int = 10, scope: Literal["all", "sources", "wiki"] = "all") -> list[Hit]:
        return self._safely(lambda: self._index.search(query, limit, scope))

    def ask(
        self,
        question: str,
        *,
        save: bool = True,
        no_save: bool = False,
        wide: bool = False,
        format: Literal["note", "table", "marp"] = "note",
        also: Sequence[_Name] = (),
    ) -> Answer:
        """`also` names more vaults to draw on. The answer is filed in this one, unless `no_save` or `save=False`."""
        with ExitStack() as stack:
            wikis = [self, *(stack.enter_context(Wiki(path)) for path in also)]
            return self._safely(
                lambda: ask(
                    [wiki._library for wiki in wikis],
                    self._model,
                    question,
                    save=save and not no_save,
                    wide=wide,
                    format=format,
                )
            )

    def lint(self, *, report: bool = True, no_report: bool = False, fix: bool = False) -> LintResult:
        report = report and not (no_report or self._editor.is_read_only)

        def work(plan: Plan) -> LintResult:
            if report:
                link_new_pages(self._editor)
            return run_lint(self._editor, list(plan.statuses.values()), report=report, fix=fix, model=self._model)

        def look() -> LintResult:
            self._editor.catalog.refresh()
            if not self._config.outbox and self._may_be_new() and (result := run_on_notes(self._editor.catalog)):
                return result
            self._editor.sync()
            return work(self._states())

        return self._write(work, only_states=True) if report or fix else self._safely(look)


def run_pass(
    config: VaultConfig,
    *,
    notify: Callable[[Notice], None],
    once: bool = False,
    told: Sequence[Notice] = (),
    written: dict[Path, tuple[int, int] | None] | None = None,
) -> float | None:
    """For the daemon's worker, which holds the last good settings. Returns when to run again.

    `told` are notices that were shown already, and only need their line in status.md. `written` is filled with the
    size and time of each file that the pass wrote or deleted, and that calls for no further pass.
    """
    with Wiki.__new__(Wiki) as wiki:
        wiki._config, wiki._notify = config, notify
        done = wiki._pass(once=once, told=told)
    if written is not None:
        written |= {config.root / path: signature for path, signature in done.written.items()}
    return done.again_at


def run_with(config: VaultConfig, model: Model) -> Status:
    """As `Wiki.run`, with settings and a model that the vault does not name. The model is closed afterwards."""
    with Wiki.__new__(Wiki) as wiki:
        wiki._config, wiki._model = config, model
        return wiki.run(lambda notice: None)


def try_the_model_again(wiki: Wiki) -> None:
    """After a remedy that changes no setting. The new status.md wakes a daemon."""
    pause = PauseState(wiki._db, wiki._config.settings)
    if pause.outage:
        pause.end_outage()
        wiki._pass(only=())
