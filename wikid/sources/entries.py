"""What is known of a source file without opening it again."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from wikid.claims import Document
from wikid.sources import junk
from wikid.sources.media.medium import Medium, unread_pages
from wikid.sources.readers import formats
from wikid.sources.scan import EXCLUDED, outermost
from wikid.text.words import count_tokens

Signature = tuple[int, int, int]  # size, and the times of modification and change
_EDITED = "edited"


class Entry(Struct, frozen=True, array_like=True):
    path: str  # a file, or the folder of a code repository
    signature: Signature
    modified: float
    changed_at: float  # when this version appeared; it has settled once that is long enough ago
    digest: str = ""  # empty if no text could be read
    title: str = ""
    url: str = ""
    created: str = ""
    focus: str = ""
    tokens: int = 0
    # `held` with a digest: the text looks like junk, and `wikid retry` compiles it all the same.
    # `unreadable`: it could not be opened, and is tried again at each refresh. `unread`: it waits in a `lane`.
    problem: Literal["", "held", "failed", "unreadable", "unread"] = ""
    detail: str = ""  # the problem's cause and remedy, or a warning
    attachments: tuple[str, ...] = ()
    purged: bool = False  # nothing of its text is kept but the digest
    edition: int = 0  # of the readers
    file: str = ""  # a fingerprint of its content
    former: str = ""  # the digest that earlier readers gave this version of the file, if they saw it
    read_as: str = ""  # the digest of its text, if the vault knows it by another
    lane: str = ""  # of the background, where it is to be read. Meanwhile, what earlier readers made of it stands
    next_try: float = 0  # if it is unreadable: the background, unlike a refresh, must not try again at once
    link: str = ""  # the address, if that is all that it holds
    figures: tuple[str, ...] = ()  # the targets of the local pictures in its text
    unread_pages: tuple[int, ...] = ()  # of a PDF: they show something that its text lacks
    media: tuple[Medium, ...] | None = None  # never stored. None if no model reads any, or ever has
    hidden: tuple[str, ...] = ()  # those of its attachments that only a comment embeds

    @classmethod
    def blank(cls, path: str, signature: Signature, stats: list[os.stat_result]) -> "Entry":
        modified = max((stat.st_mtime for stat in stats), default=0.0)
        changed_at = min(time.time(), max([modified, *(stat.st_ctime for stat in stats)]))
        return cls(path, signature, modified, changed_at, edition=formats.EDITION)

    @property
    def text_digest(self) -> str:
        return self.read_as or self.digest

    @property
    def unread(self) -> list[Medium]:
        """What a model is to read before it is compiled."""
        return list({each.key: each for each in self.media or () if each.is_unread}.values())

    @property
    def is_edited(self) -> bool:
        """Whether it was seen to change, so that its text is new whoever reads it."""
        return self.former == _EDITED

    @property
    def is_to_be_read_again(self) -> bool:
        """Though the file is the same."""
        if self.problem == "unreadable":
            return self.next_try <= time.time()
        return self.edition != formats.EDITION and not self.lane

    def described(self, document: Document) -> "Entry":
        suspicion, embedded = junk.suspicion(document), set(document.attachments)
        return replace(
            self,
            digest=document.digest,
            title=document.title,
            url=document.url,
            created=document.created,
            focus=document.focus,
            tokens=sum(count_tokens(unit.text) for unit in document.units if not unit.data),
            problem="held" if suspicion else "",
            detail=str(suspicion or document.warning),
            attachments=document.attachments,
            hidden=document.hidden,
            figures=tuple(dict.fromkeys(u.info for u in document.units if u.kind == "figure" and u.info in embedded)),
            unread_pages=unread_pages(document),
        )

    def following(self, earlier: "Entry | None") -> "Entry":
        """With what the entry before it tells. A new time alone shows no edit: copying a vault gives one too."""
        if earlier is None:
            return self
        if self.digest and (earlier.text_digest, earlier.edition) == (self.digest, self.edition):
            return replace(self, former=earlier.former)
        is_comparable = bool(earlier.file and self.file)
        if earlier.signature[0] != self.signature[0] or (is_comparable and earlier.file != self.file):
            return replace(self, former=_EDITED)
        is_same_file = is_comparable or earlier.signature[1] == self.signature[1]
        return replace(self, former=(earlier.digest or earlier.former) if is_same_file else "")


@dataclass
class SourceListing:
    entries: dict[str, Entry] = field(default_factory=dict)
    # Folders and files that cannot be seen now, with why. A source at or under one is not deleted.
    unseen: dict[str, str] = field(default_factory=dict)

    def hides(self, path: str) -> bool:
        return path in self.unseen or outermost(path, self.unseen) is not None

    @property
    def is_complete(self) -> bool:
        """Whether no file is yet to be read, or on a drive that is away."""
        is_away = any(Path(path).is_absolute() and why != EXCLUDED for path, why in self.unseen.items())
        return not is_away and not any(each.lane or each.problem == "unreadable" for each in self.entries.values())
