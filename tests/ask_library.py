"""A vault to ask questions of. Its sources are compiled here, a claim a sentence, so that tests choose the claims."""

import re

from fake_compiler import checking
from scripted_model import ScriptedModel

from wikid.ask import Library as Parts
from wikid.ask import ask
from wikid.claims import Claim, CompiledSource, Origin, Quote, Relation, Subject
from wikid.config import VaultConfig
from wikid.digests import digest
from wikid.llm.client import Model
from wikid.pages.editor import Editor
from wikid.pages.kinds import source, subject
from wikid.search import Index
from wikid.sources.cache import SourceCache
from wikid.state.database import Database
from wikid.state.schema import STATE

SOURCES = {
    "raw/Harbour.md": "The Varna Lighthouse was built in 1884. Gulls nest on the pier.",
    "raw/Keepers.md": "The Varna Lighthouse was built by Ines Duarte. She kept bees.",
    "raw/Bread.md": "Rye bread needs a long rise.",
}
QUESTION = "Who built the Varna Lighthouse, and when?"


class Library:
    def __init__(self, root, files=SOURCES, settings=""):
        self.root = root
        self.write({"wikid.toml": settings} | files)
        config = VaultConfig.load(root)
        self.db = Database(config.state_dir / "state.db", STATE)
        self.editor, self.source_cache = Editor(config, self.db), SourceCache(config, self.db)
        self.index = Index(config, self.editor.catalog, self.source_cache)
        self.model = Model(config) if config.settings.model else None
        self.parts = Parts(self.editor, self.source_cache, self.index)

    def close(self):
        self.index.close()
        self.db.close()
        if self.model:
            self.model.close()

    def write(self, files):
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text.encode(errors="surrogateescape"))

    def read(self, path):
        return (self.root / path).read_bytes().decode(errors="surrogateescape")

    def shown(self, path):
        return re.sub(r"(?s)<!--.*?-->", "", self.read(path))

    def snapshot(self):
        return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in self.root.rglob("*") if file.is_file()}

    def ask(self, question=QUESTION, **options):
        return ask([self.parts], self.model, question, **options)

    def settle(self):
        with self.editor.change("render"):
            pass

    def compile(self, path, about="Varna Lighthouse", relation=None):
        """`relation` is (kind, claim), of this source's first claim to an earlier one. Returns the first claim."""
        editor, source_id = self.editor, digest(path, length=8)
        self.source_cache.refresh()
        document = self.source_cache.document(path)
        claims = []
        for unit in document.units:
            relations = ()
            if relation and not claims:
                pin = Claim("", unit.text, ()).pin + relation[1].claim.pin
                relations = (Relation(relation[0], relation[1].ref, pin),)
            subjects = (about,) if about in unit.text else ()
            name = f"c-{digest(unit.text, length=6)}"
            claims.append(Claim(name, unit.text, (Quote(unit.text),), subjects, relations=relations))
        origin = Origin(path, document.digest, document.title)
        ledger = CompiledSource(id=source_id, origin=origin, claims=tuple(claims), subjects=(Subject(about),))
        with editor.change("ingest", document.title) as op:
            if not editor.store.resolve(Subject(about)):
                subject.create(editor, op, Subject(about))
                editor.sync()
            source.render(editor, op, f"wiki/sources/{document.title} (source).md", ledger)
        return editor.store.claims_from(source_id)[0]


def number(prompt, words):
    """Of the line that holds these words."""
    return int(re.search(rf"\[(\d+)\] [^\[]*{re.escape(words)}", prompt)[1])


def writing(markdown, **plan):
    """A model that answers with this Markdown, in which `<words>` is the number of the line that holds them."""

    def handler(prompt):
        if "# Passages" not in prompt:
            return {"searches": []} | plan
        text = markdown(prompt) if callable(markdown) else markdown
        return re.sub(r"<([\w ]+)>(?=[\],}])", lambda words: str(number(prompt, words[1])), text)

    return handler


good_answer = writing("Ines Duarte built the Varna Lighthouse. [<by Ines>] It was built in 1884. [<1884>]")


def answering_model(**handlers):
    return ScriptedModel({"ask": good_answer, "check": checking({})} | handlers)


def last_question(model):
    return [request for request in model.requests if request.task == "ask"][-1].prompt


def all_sent(model):
    return "\n".join(request.prompt for request in model.requests)
