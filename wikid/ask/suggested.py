"""A question that wikid suggested, and whose box a person ticked, becomes a note in ask/."""

from wikid.pages.editor import Editor
from wikid.text.words import fold
from wikid.vault import layout, markup
from wikid.vault.writer import Operation


def ask(editor: Editor, op: Operation, question: str) -> str:
    """The path of its note. A question that has its note already is not asked again."""
    path = f"{layout.ASK}/{layout.file_stem(question)}.md"
    if layout.may_instruct_agents(path):
        path = editor.catalog.free_path(layout.ASK, question, "question")
    if known := next((other for other in editor.catalog.resolver.named(path) if fold(other) == fold(path)), None):
        return known
    op.write(path, f"{markup.text(question)}\n\n- [x] ask\n", outside_wiki=True)
    return path
