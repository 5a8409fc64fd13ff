"""A small wiki that someone keeps already, and the moves of its owner."""

import re

from fake_compiler import mark, tasks, write

PAGE = "wiki/people/ada-lovelace.md"
TEXT = (
    "---\ntype: person\n---\n# Ada Lovelace\n\nA mathematician.\n\n## Work\n\n- Notes, 1843\n\n```\n# code\n```\n\n"
    "---\n\n## See also\n\n- [[index]]\n"
)
INDEX = "# Index\n\n## People\n- [[ada-lovelace]] :: wrote notes (1 source)\n\n## Entities\n\n## Later\nMine.\n"
LOG = "# Log\n\n## [2025-01-01] ingest | By hand\n- Created: [[ada-lovelace]]\n"
OVERVIEW = "## Computing\n\nIt began early.\n"
OWN_NOTES = ("wiki/status.md", "wiki/log (wikid).md", "wiki/decisions.md", "wiki/reports/")
WEAVER = "She called the engine a weaver of algebra."


def furnish(desk, page=TEXT, index=INDEX, log=LOG):
    for path, text in {PAGE: page, "wiki/index.md": index, "wiki/log.md": log, "wiki/overview.md": OVERVIEW}.items():
        desk.write(path, text)
    return desk


def move_in(desk, **texts):
    furnish(desk, **texts).run().tick("wiki/status.md", "Move in")
    return desk.run()


def place_of(task, words):
    """The label of the owner's section that has these words."""
    return re.findall(r"^\((Place \w+)\)$", task.partition(words)[0], re.MULTILINE)[-1]


def add_under(desk, heading, sentences):
    """Have the model put each sentence, which cites the claim with those words, under a heading of the owner's page."""

    def compose(prompt):
        pages = dict(re.findall(r"^=== (\d+)\n(.*?)(?=^=== |\Z)", write(prompt), re.MULTILINE | re.DOTALL))
        for number, task in tasks(prompt):
            if "own page on" in task:
                told = (f"{text} {mark(prompt, words)}" for text, words in sentences.items())
                pages[number] = "\n\n".join([f"## {place_of(task, heading)}", *told])
        return "\n\n".join(f"=== {number}\n{text}" for number, text in pages.items())

    desk.model.handlers = desk.model.handlers | {"compose": compose}
    return desk
