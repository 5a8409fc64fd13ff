"""The skill file, and the prompts that bring it to a client with no skills. Their docstrings are shown to the user."""

from importlib import resources

from wikid.text import header


def skill() -> str:
    return resources.files(__package__).joinpath("SKILL.md").read_text(encoding="utf-8")


def answer(question: str) -> str:
    """Answer a question from my sources, with citations."""
    return _with_skill(f"Answer this from my sources, and cite them: {question}")


def ingest(source: str) -> str:
    """Take a clip into the wiki, and tell me what it adds and disputes."""
    return _with_skill(f"Ingest this source, and tell me what it adds and disputes: {source}")


def tend() -> str:
    """Go through what needs fixing in the wiki."""
    return _with_skill("Mend what lint finds in wiki/, and tell me what is left for me to decide.")


def _with_skill(task: str) -> str:
    return f"{header.split(skill()).body.strip()}\n\n## Your task\n\n{task}"
