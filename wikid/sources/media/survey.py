"""Which media each source has, how far they have been read, and what that makes of the source's entry."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from msgspec.structs import replace

from wikid.digests import digest
from wikid.errors import HeldError
from wikid.sources.entries import Entry
from wikid.sources.media import pictures, trouble
from wikid.sources.media.files import MediaFiles
from wikid.sources.media.medium import Kind, Medium
from wikid.sources.media.readings import Readings
from wikid.sources.readers import ocr
from wikid.sources.readers.suffixes import is_picture, is_recording
from wikid.sources.scan import exclusion
from wikid.vault.catalog import Catalog
from wikid.vault.resolver import Resolver

_FURNITURE = 3  # a picture that so many sources embed belongs to their site
# For estimates: the tokens of text that a picture, a page or a second yields.
_TOKENS = {"picture": 300, "pdf": 400, "recording": 3.5}
_CHARACTERS_A_TOKEN = 4
_WARNINGS = {
    "picture": "A model read it, and may have misread it. Its reading is in {note}, where you can correct it.",
    "pdf": "A model read the pages that text does not convey. Its reading is in {note}, where you can correct it.",
    "recording": "A model transcribed it, and may have misheard. Its text is in {note}, where you can correct it.",
}


class MediaSurvey:
    """For one look at the sources, as of the catalog's last refresh."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._config = catalog.config
        self.readings = Readings(catalog)
        settings = catalog.config.settings
        self._can_see = bool(settings.model and settings.model.vision)
        self._can_hear = settings.transcription is not None

    def is_a_source(self, path: str, *, is_hidden: bool) -> bool:
        """Of a file that a note embeds. A recording stays a source of its own, as a PDF does, if it can be read.

        One that only comments embed is not sent to be heard, but stays if it has been.
        """
        may_hear = self._can_hear and not is_hidden
        if may_hear or not (is_recording(path) and self.readings.all):
            return may_hear and is_recording(path)
        facts = self._files.facts(path)
        return bool(facts and self.readings.of(facts.key))

    def described(self, entries: dict[str, Entry]) -> dict[str, Entry]:
        if not (self.readings.all or self._can_see or self._can_hear):
            return entries
        media = {path: tuple(self._media_of(entry)) for path, entry in entries.items()}
        self._files.keep()
        users = defaultdict(set)
        for path, own in media.items():
            for each in own:
                users[each.key].add(entries[path].title)
        furniture = {key for key, titles in users.items() if len(titles) >= _FURNITURE}
        captions = {_without_suffixes(path): path for path in entries if path.lower().endswith((".srt", ".vtt"))}
        described = {}
        for path, entry in entries.items():
            own = tuple(_unless_decoration(each, furniture) for each in media[path])
            described[path] = self._described(replace(entry, media=own), captions)
        return described

    @cached_property
    def _files(self) -> MediaFiles:
        return MediaFiles(self._config.root, self._catalog.db)

    @cached_property
    def _trouble(self) -> dict[str, str]:
        return trouble.recall(self._catalog.db)

    @cached_property
    def _pictures(self) -> Resolver:
        return Resolver(filter(is_picture, self._catalog.paths()))

    @cached_property
    def _is_excluded(self) -> Callable[[str], bool]:
        return exclusion(self._config)

    def _media_of(self, entry: Entry) -> Iterator[Medium]:
        if entry.purged or entry.problem not in ("", "held", "failed") or entry.signature[0] <= 0:
            return
        if kind := self._kind_of(entry):
            yield self._medium(entry, kind, entry.path)
        for target in entry.figures if entry.path in self._catalog else ():
            file = self._pictures.resolve(target, entry.path)
            if file is None:
                yield Medium("picture", "", target=target)
            elif not entry.digest and self._config.is_source(file):
                continue  # a note with no text has no attachments, so that is a source itself
            elif self._may_send(file):
                yield self._medium(entry, "picture", file, target)

    def _kind_of(self, entry: Entry) -> Kind | None:
        if is_recording(entry.path):
            return "recording"
        if pictures.can_open(entry.path):
            return "picture"
        is_a_scan = entry.problem == "held" and not entry.digest
        if entry.path.lower().endswith(".pdf") and (is_a_scan or entry.unread_pages or self.readings.of(entry.digest)):
            return "pdf"
        return None

    def _may_send(self, file: str) -> bool:
        """A clip may name any picture. Not one that is excluded, or that a link brings in from outside the vault."""
        place = self._config.root / file  # the catalog follows no link to a folder
        is_inside = not place.is_symlink() or place.resolve().is_relative_to(self._config.root)
        return pictures.can_open(file) and is_inside and not self._is_excluded(file)

    def _medium(self, entry: Entry, kind: Kind, file: str, target: str = "") -> Medium:
        if (facts := self._files.facts(file)) is None:
            return Medium(kind, "", target=target)
        pages = entry.unread_pages if entry.digest else tuple(range(1, int(facts.extent) + 1) if kind == "pdf" else ())
        medium = Medium(kind, file, facts.key, target, facts.extent, pages)
        reading = self.readings.of(facts.key, entry.digest if kind == "pdf" else "")
        key = reading.progress.key if reading else facts.key
        is_over = bool(reading and reading.progress.done) or key in self._trouble
        is_unread = not is_over and (self._can_hear if kind == "recording" else self._can_see)
        if reading is None or is_unread:
            return replace(medium, key=key, is_unread=is_unread)
        return replace(medium, key=key, version=reading.version, is_blank=not reading.version)

    def _described(self, entry: Entry, captions: Mapping[str, str]) -> Entry:
        if not entry.media:
            return entry
        own = entry.media[0]
        if not own.target and own.key:
            entry = self._as_its_own_medium(entry, own, captions)
        elif not entry.digest:
            entry = self._as_only_its_figures(entry, entry.media or ())
        tokens, changed_at, details = entry.tokens, entry.changed_at, [entry.detail]
        for each in entry.media or ():
            reading = self.readings.of(each.key)
            if each.is_unread:
                tokens += int(_TOKENS[each.kind] * (len(each.pages) or each.extent))
            elif reading:
                tokens += reading.characters // _CHARACTERS_A_TOKEN
                changed_at = max(changed_at, self._catalog.modified(reading.note))  # someone may be correcting it
            if each.key in self._trouble and entry.digest:
                details.append(f"{f'“{each.target}” was not' if each.target else 'Not all of it was'} read.")
                details.append(self._trouble[each.key])
            elif each.version and reading and not reading.progress.done:
                details.append("Only a part of it was read before the settings changed.")
        return replace(entry, tokens=tokens, changed_at=changed_at, detail=" ".join(filter(None, details)))

    def _as_only_its_figures(self, entry: Entry, figures: Sequence[Medium]) -> Entry:
        """A note into which someone has pasted a screenshot."""
        keys = [each.key for each in figures]
        if all(keys) and any(each.is_unread or each.version for each in figures):
            return replace(entry, digest=digest(*keys, length=16), problem="", detail="")
        failure = next(filter(None, map(self._trouble.get, keys)), None)
        return replace(entry, problem="failed", detail=failure) if failure else entry

    def _as_its_own_medium(self, entry: Entry, medium: Medium, captions: Mapping[str, str]) -> Entry:
        reading = self.readings.of(medium.key)
        if medium.is_unread and not reading and (excuse := _why_not_to_read(medium, captions)):
            return _stopped(replace(entry, media=()), str(excuse))
        if medium.is_unread or medium.version:
            title = (medium.kind == "picture" and reading and reading.title) or entry.title
            detail = _WARNINGS[medium.kind].format(note=reading.note) if reading and medium.version else ""
            if medium.kind == "pdf" and ocr.WARNING in entry.detail:
                detail = f"{ocr.WARNING} {detail}".strip()
            entry = replace(entry, digest=entry.digest or medium.key, title=title or PurePosixPath(entry.path).stem)
            return replace(entry, problem="", detail=detail, file=entry.file or medium.key)
        if medium.key in self._trouble and not entry.digest:
            return replace(entry, problem="failed", detail=self._trouble[medium.key])
        if reading:
            nothing = HeldError("The model found nothing in it", f"To have it read again, delete {reading.note}.")
            return _stopped(entry, str(nothing))
        return entry


def _stopped(entry: Entry, why: str) -> Entry:
    """One that has text of its own goes on with that."""
    return entry if entry.digest else replace(entry, problem="held", detail=why)


def _unless_decoration(medium: Medium, furniture: Container[str]) -> Medium:
    """A small picture is not read, but is still shown: it may be a symbol within a sentence."""
    if not (medium.is_unread and medium.target):
        return medium
    is_decoration = medium.key in furniture or pictures.is_named_as_decoration(medium.file)
    return replace(medium, is_unread=bool(medium.extent) and not is_decoration, is_decoration=is_decoration)


def _why_not_to_read(medium: Medium, captions: Mapping[str, str]) -> HeldError | None:
    if medium.kind == "picture" and (not medium.extent or pictures.is_named_as_decoration(medium.file)):
        return HeldError("By its size or its name, it is a logo or decoration", "Enlarge or rename it to have it read.")
    if medium.kind == "picture" and medium.extent > 1:
        return HeldError("It has several pages, and a model would see only the first", "Save it as PDF.")
    if medium.kind == "recording" and (beside := captions.get(_without_suffixes(medium.file))):
        return HeldError(f"Its captions are in {beside}", "To have it transcribed all the same, exclude those.")
    return None


def _without_suffixes(path: str) -> str:
    """Captions may name their language, as in `Talk.en.vtt`."""
    bare = path.rpartition(".")[0]
    stem, _, ending = bare.rpartition(".")
    return stem if stem and len(ending.partition("-")[0]) == 2 and ending[:2].isalpha() else bare
