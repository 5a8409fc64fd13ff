"""A filed answer."""

from wikid.pages.context import Context
from wikid.vault.writer import Operation


def render(context: Context, op: Operation, path: str) -> None:
    """Bring the answer at `path` into line with the claims as they stand. Must write nothing if it is already."""
