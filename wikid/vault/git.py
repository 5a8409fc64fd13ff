"""Optional history: one git commit an operation, of the files that wikid wrote and no others."""

import logging
import subprocess
from pathlib import Path

_log = logging.getLogger(__name__)


def commit(root: Path, paths: list[str], message: str) -> None:
    """The operation has landed already, so a failure here is only logged."""

    def git(*arguments: str, feed: list[str] | None = None) -> list[str]:
        command = ["git", "--literal-pathspecs", "-C", str(root), *arguments]
        given = "\0".join(feed or ()).encode()
        output = subprocess.run(command, input=given, capture_output=True, check=True, timeout=120).stdout
        return output.decode(errors="replace").split("\0")

    from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
    try:
        known = set(git("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        if paths := [path for path in paths if path in known]:
            git("add", *from_stdin, feed=paths)
            git("commit", "--quiet", "--message", f"wikid: {message.strip()}", *from_stdin, feed=paths)
    except (OSError, subprocess.SubprocessError) as error:
        reason = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip() or error
        _log.warning("The change was made, but git did not commit it: %s", reason)
