"""Compile the clips in an Obsidian vault into a cited, linked wiki.

`Wiki` and `WikidError` are the public interface. Every submodule is private.
"""

from typing import TYPE_CHECKING

from wikid.errors import WikidError

if TYPE_CHECKING:
    from wikid.wiki import Wiki

__version__ = "0.1.0"
__all__ = ["Wiki", "WikidError"]


def __getattr__(name: str) -> object:
    # Lazy, so that the idle daemon and `wikid --version` do not load the compiler.
    if name == "Wiki":
        from wikid.wiki import Wiki

        return Wiki
    raise AttributeError(f"module 'wikid' has no attribute {name!r}")
