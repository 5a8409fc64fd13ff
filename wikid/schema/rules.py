"""What the schema asks of pages, in a form that code can apply."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from wikid.claims import IDEA, Subject
from wikid.config import Settings
from wikid.vault import layout

Holds = Literal["person", "organization", "place", "thing", "idea", "source", "answer", "comparison"]
# What code knows of a page, and what the model is asked about it.
Fact = Literal[
    "title", "type", "created", "updated", "count", "path", "link", "pages", "related", "aliases",
    "url", "author", "publisher", "published", "question",
]  # fmt: skip
Asked = Literal["choice", "text", "list", "date"]
PageList = Literal["related", "sources"]
# A source's page shows these, and they are kept nowhere else. So a person can correct them there, and a schema cannot
# give them another meaning.
SOURCE_PROPERTIES = ("title", "description", "url", "author", "publisher", "published")


@dataclass(frozen=True)
class Property:
    name: str
    value: Fact | Asked | Literal["fixed"]
    options: tuple[str, ...] = ()  # to choose from, or the one fixed value
    meaning: str = ""


@dataclass(frozen=True)
class Section:
    heading: str
    instruction: str = ""


@dataclass(frozen=True)
class TypeRules:
    name: str
    folder: str  # from the vault's root
    holds: Holds = "thing"
    description: str = ""
    properties: tuple[Property, ...] = ()
    sections: tuple[Section, ...] = ()  # for the writer
    lists: Mapping[PageList, str] = field(default_factory=dict)  # the headings of the lists that code makes

    @property
    def has_sources_first(self) -> bool:
        return list(self.lists) == ["sources", "related"]

    @property
    def subject_type(self) -> str:
        return f"{IDEA}/{self.name}" if self.holds == "idea" and self.name != IDEA else self.name


@dataclass(frozen=True)
class Tags:
    known: Mapping[str, str] = field(default_factory=dict)  # each with its meaning
    is_open: bool = False  # others may be coined
    advice: str = ""

    def __bool__(self) -> bool:
        return bool(self.known) or self.is_open


@dataclass(frozen=True)
class Rules:
    """With no distilled note, these are wikid's own."""

    guidance: tuple[str, ...] = ()  # the owner's own lines first
    types: Mapping[str, TypeRules] = field(default_factory=dict)  # of subjects
    source: TypeRules = TypeRules("source", layout.SOURCES, "source")
    answer: TypeRules = TypeRules("answer", layout.ANSWERS, "answer")
    comparison: TypeRules = TypeRules("comparison", layout.COMPARISONS, "comparison")
    properties: tuple[Property, ...] = ()  # of every page
    tags: Tags = Tags()
    has_slugs: bool = False
    language: str = ""
    places: Mapping[str, str] = field(default_factory=dict)
    cannot: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()  # lines of the note
    overruled: tuple[str, ...] = ()  # keys of the settings

    def under(self, settings: Settings) -> "Rules":
        """The settings win. `entity` and `concept` serve only where the schema has no types."""
        types, overruled = dict(self.types), []
        for name, kind in settings.page_types.items():
            folder = f"{layout.WIKI}/{kind.folder}"
            if name in settings.types or not self.types:
                own = types.get(name) or TypeRules(name, folder, "idea" if name == IDEA else "thing")
                types[name] = replace(own, folder=folder, description=kind.description or own.description)
                overruled += [f"types.{name}.folder"] if own.folder != folder else []
        return replace(self, types=types, overruled=tuple(overruled))

    @property
    def of_records(self) -> dict[str, TypeRules]:
        """The types that hold no subjects, by wikid's own names for them."""
        return {"source": self.source, "comparison": self.comparison, "answer": self.answer}

    @property
    def type_names(self) -> list[str]:
        own = (kind for name, kind in self.of_records.items() if kind != RECORDS[name])
        return list(dict.fromkeys(kind.name for kind in (*self.types.values(), *own)))

    def type_for(self, subject: Subject) -> TypeRules:
        """A model may name a type of its own, or none, and an older source knows only older types."""
        if subject.page_type in self.types:
            return self.types[subject.page_type]
        is_named = subject.category != "other" or subject.type == "entity"
        wanted = (subject.category, "thing") if is_named else ("idea",)
        fitting = (kind for holds in wanted for kind in self.types.values() if kind.holds == holds)
        return next(fitting, None) or Rules().under(Settings()).types["entity" if is_named else IDEA]

    def of(self, name: str) -> TypeRules:
        """For a page that exists. Its type may be one that the schema no longer has."""
        return self.types.get(name) or TypeRules(name, layout.WIKI)

    def properties_of(self, kind: TypeRules) -> list[Property]:
        taken = SOURCE_PROPERTIES if kind.holds == "source" else ()
        return list(
            {each.name: each for each in (*self.properties, *kind.properties) if each.name not in taken}.values()
        )

    def file_name(self, name: str) -> str:
        return layout.slug(name) if self.has_slugs else name


RECORDS = Rules().of_records  # as they are with no schema
