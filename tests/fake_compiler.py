"""A deterministic stand-in for a good model. It reads the real prompts, as served by `ScriptedModel`."""

import re

from wikid.llm.prompts.check import TEST_STATEMENTS

NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)+(?: \d\b)?")


def numbered(prompt):
    return [(int(number), text) for number, text in re.findall(r"^\[(\d+)\] (.*)$", prompt, re.MULTILINE)]


def names_in(text):
    return [name for found in NAME.findall(text) if " " in (name := re.sub("^(The|In|As) ", "", found))]


def extract(prompt):
    """A claim a sentence. Subjects are names of two words or more, and the first is central."""
    lines = [(number, text) for number, text in numbered(prompt) if not text.startswith("(")]
    claims = [
        {
            "evidence": [number],
            "text": text,
            "subjects": names_in(text),
            "kind": "opinion" if " thinks " in text else "fact",
            "speaker": text.split(" thinks ")[0] if " thinks " in text else "",
            "as_of": "".join(re.findall(r"As of (\d{4})", text)),
        }
        for number, text in lines
    ]
    names = dict.fromkeys(name for claim in claims for name in claim["subjects"])
    subjects = [{"name": name, "type": "entity", "central": not at} for at, name in enumerate(names)]
    return {"claims": claims, "subjects": subjects, "takeaways": [number for number, _ in lines[:3]]}


def listed(numbers):
    spans = re.findall(r"(\d+)(?:–(\d+))?", numbers)
    return [number for low, high in spans for number in range(int(low), int(high or low) + 1)]


def claims_in(prompt):
    """By number, without the note on speaker and date."""
    return {number: re.sub(r"^\(.*?\) ", "", text) for number, text in numbered(prompt.split("# Pages to write")[0])}


def mark(prompt, *words):
    """Of the claims that hold these words."""
    return str([next(n for n, text in claims_in(prompt).items() if each in text) for each in words])


def tasks(prompt):
    """(number, what is asked) for each page."""
    return re.findall(r"^=== (\d+): (.*?)(?=^=== |\Z)", prompt, re.MULTILINE | re.DOTALL)


def write(prompt):
    """Each claim becomes a sentence that ends in `indeed`, which tells prose from a listed claim."""
    claims, pages = claims_in(prompt), []
    for number, task in tasks(prompt):
        if own := re.search(r"^(?:New claims|Claims filed under it): (.*)", task, re.MULTILINE):
            numbers = listed(own[1])
        else:
            title = re.search("“.*”", task)[0][:60]
            numbers = [numbered(prompt.split(f"Source: {title}")[1])[0][0]]
        paragraphs = [task.partition("As it stands:\n")[2]]
        told = [n for n in numbers if n in claims and f"[{n}]" not in paragraphs[0]]
        told.sort(key=lambda n: " was an " not in claims[n])
        if section := re.search('only the section "(.*?)"', task):
            paragraphs, told = [section[1]], told[:4]
        elif "only its lead" in task:
            told = told[:2]
        for start in range(0, len(told), 4):
            paragraphs += [f"## On {start} of {told[start]}"] * (start > 0)
            paragraphs.append(" ".join(f"{claims[n].rstrip('.:')}, indeed. [{n}]" for n in told[start : start + 4]))
            paragraphs += [f"{{{{{n}}}}}" for n in told[start : start + 4]]
        pages.append(f"=== {number}\n" + ("\n\n".join(paragraphs).strip() or "(keep)"))
    return "\n\n".join(pages)


def writing(title, markdown):
    """A writer whose article on one subject is `markdown(prompt)`."""

    def handler(prompt):
        pages = dict(re.findall(r"^=== (\d+)\n(.*?)(?=^=== |\Z)", write(prompt), re.MULTILINE | re.DOTALL))
        pages |= {number: markdown(prompt) for number, task in tasks(prompt) if f"article on {title}" in task}
        return "\n\n".join(f"=== {number}\n{text}" for number, text in pages.items())

    return handler


def outline(prompt):
    numbers = [number for number, _ in numbered(prompt)]
    return {"sections": [{"heading": f"Aspect {letter}", "claims": numbers[at::3]} for at, letter in enumerate("ABC")]}


def statements(prompt):
    return [(int(n), text) for n, text in re.findall(r"^(\d+)\. (.*)$", prompt.split("# Statements")[1], re.MULTILINE)]


def checking(repairs):
    """A checker that passes the test of ability, and repairs the statements that hold a key of `repairs`."""
    known = {text: "" for text, _, is_sound in TEST_STATEMENTS if not is_sound} | repairs

    def handler(prompt):
        faults = {n: repair for n, text in statements(prompt) for words, repair in known.items() if words in text}
        return {
            "faults": [{"statement": number, "repair": repair} for number, repair in faults.items()],
            "sound": [number for number, _ in statements(prompt) if number not in faults],
        }

    return handler


def credulous(prompt):
    """A checker that finds nothing wrong with anything, as a small model does."""
    return {"sound": [number for number, _ in statements(prompt)]}


def join(prompt):
    return {"sentences": [{"text": text.rstrip(".") + ", indeed.", "claims": [n]} for n, text in numbered(prompt)]}


HANDLERS = {
    "extract": extract,
    "identify": lambda prompt: {},
    "relate": lambda prompt: {"disagreements": []},
    "compose": write,
    "outline": outline,
    "join": join,
    "check": checking({}),
    "review": lambda prompt: {},
}
