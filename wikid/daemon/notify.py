"""Desktop notifications: plyer, and the system's own command where plyer is known to fail."""

import html
import logging
import re
import subprocess
import sys
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from wikid.claims import Notice
from wikid.config import VaultConfig
from wikid.text.words import shorten

_log = logging.getLogger(__name__)
_SHOWN_SECONDS = 10
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
# osascript succeeds even when its notification is hidden, and never asks for the permission.
MACOS_REMEDY = (
    'macOS hides notifications until Script Editor may show them: open it, run `display notification "wikid"`, '
    "and choose Allow. The latest are also in wiki/status.md."
)
Way = Callable[[str, str], None]


def send(config: VaultConfig, notice: Notice) -> None:
    """Log the notice, and show it if the settings allow. Never raises."""
    title, body = (" ".join(_UNPRINTABLE.sub(" ", text).split()) for text in (notice.title, notice.body))
    _log.log(logging.WARNING if notice.problem else logging.INFO, "%s: %s", title, body)
    wanted = config.settings.notify
    if not wanted.enabled or (wanted.level == "problems" and not notice.problem):
        return
    for way in ways(notice.problem):
        try:
            # Windows has room for 64 and 256 characters.
            way(shorten(title, 60) or "wikid", shorten(body, 250 if sys.platform == "win32" else 400))
            return
        except subprocess.TimeoutExpired:
            return  # the next way would wait on the same desktop
        except Exception as error:  # plyer's back ends raise anything
            _log.debug("No notification through %s: %s", way.__name__, error)
            if way is _notify_send and isinstance(error, subprocess.CalledProcessError) and not find_spec("dbus"):
                return  # plyer would run the same command, and let its complaint through


def ways(problem: bool = False) -> list[Way]:
    if sys.platform == "darwin":
        # plyer needs pyobjus, which is not installed with it, and Python to be an application bundle.
        return [_osascript, _plyer] if find_spec("pyobjus") else [_osascript]
    if sys.platform == "win32":
        return [_plyer]
    if Path("/app").is_dir():
        return [_notify_send]  # plyer would assume Flatpak, and paste the text into a command unescaped
    # Without dbus-python, what plyer shows never expires. That suits a problem, but not the news of every clip.
    return [_plyer, _notify_send] if problem or find_spec("dbus") else [_notify_send, _plyer]


def _plyer(title: str, body: str) -> None:
    if sys.platform not in ("darwin", "win32"):
        body = html.escape(body, quote=False)
        if not find_spec("dbus"):  # plyer then runs notify-send, with no `--`
            title, body = _no_option(title), _no_option(body.replace("\\", "\\\\"))
    warnings.filterwarnings("ignore", module="plyer")
    from plyer import notification

    notification.notify(title=title, message=body, app_name="wikid", timeout=_SHOWN_SECONDS)


def _notify_send(title: str, body: str) -> None:
    # The body is read as markup, after backslash escapes. The title is plain.
    markup = html.escape(body, quote=False).replace("\\", "\\\\")
    _run("notify-send", "-a", "wikid", "-t", str(_SHOWN_SECONDS * 1000), "--", title, markup)


def _osascript(title: str, body: str) -> None:
    _run("osascript", "-e", _APPLESCRIPT, _no_option(title), _no_option(body))


def _no_option(text: str) -> str:
    return f"\N{WORD JOINER}{text}" if text.startswith("-") else text


def _run(*command: str) -> None:
    subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL, timeout=10)
