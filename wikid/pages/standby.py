"""Why this installation must not write now: its settings, another writer, or git."""

from wikid.errors import StandbyError, VaultError
from wikid.pages.tenure import Tenure
from wikid.vault import git
from wikid.vault.catalog import Catalog

_ON_A_BRANCH, _CONFLICTED = "was on a branch", "conflicted notes"
_TAKE_OVER = "To write from this machine instead, run `wikid take-over`."


class Standby:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._config = catalog.config
        self._db = catalog.db
        self.tenure = Tenure(self._config, self._db)

    @property
    def why_read_only(self) -> str:
        """What lasts until a person changes it. Empty if this installation is the vault's writer."""
        return self._config.settings.why_read_only or self.tenure.why_not_here

    @property
    def reason(self) -> StandbyError | None:
        """What the user did not ask for in the settings, and so must be told."""
        if self._config.settings.why_read_only:
            return None
        if why := self.tenure.why_not_here:
            return StandbyError(f"The vault is read-only here: {why}", _TAKE_OVER)
        return self._wait_for_git()

    def check(self) -> None:
        """Raises VaultError unless the vault may be written now."""
        if why := self._config.settings.why_read_only:
            raise VaultError(f"The vault is read-only: {why}", f"To write to it, change {self._config.config_file}.")
        if reason := self.reason:
            raise reason
        if self._config.root.is_dir():
            self.tenure.keep()

    def _wait_for_git(self) -> StandbyError | None:
        if repository := git.Repository.around(self._config.root):
            if command := repository.unfinished:
                remedy = f"Finish it, or run `git {command} --abort`; wikid then carries on."
                return StandbyError(f"wikid waits while a git {command} is in progress", remedy)
            if repository.stays_busy():
                return StandbyError("wikid waits while git is changing the vault", "It then carries on by itself.")
            # A submodule is never on a branch, and must not wait for one.
            was_on_a_branch = self._db.get(_ON_A_BRANCH, bool, False)
            if was_on_a_branch and not repository.is_on_a_branch:
                remedy = "Check out a branch, or run `wikid resume` to work on this commit."
                return StandbyError("wikid waits while git has an old commit checked out", remedy)
            if not was_on_a_branch and repository.is_on_a_branch:
                self._db.put(_ON_A_BRANCH, True)
        for path in self._db.get(_CONFLICTED, list[str], []):
            if git.has_conflict_markers(self._catalog.read(path) or ""):
                remedy = "Keep one side of each conflict, and remove the markers; wikid then carries on."
                return StandbyError(f"wikid waits while {path} has conflict markers in it", remedy)
        return None

    def allow_this_commit(self) -> None:
        self._db.put(_ON_A_BRANCH, False)

    def note_conflict(self, path: str, *, is_conflicted: bool) -> None:
        known = self._db.get(_CONFLICTED, list[str], [])
        if is_conflicted != (path in known):
            self._db.put(_CONFLICTED, sorted(set(known) ^ {path}))
