"""Questions whose box a person ticked: one that wikid suggested becomes a note in ask/, and an old one is reopened."""

from wikid.ask import thread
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


def ask_again(editor: Editor, path: str, asked: str) -> None:
    """`asked` says which question of the note. The next pass answers it."""
    with editor.change("query") as op:
        if text := op.read(path):
            op.write(path, thread.reopened(text, asked), outside_wiki=True)
