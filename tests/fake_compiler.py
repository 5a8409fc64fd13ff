"""A deterministic stand-in for a good model. It reads the real prompts, as served by `ScriptedModel`."""

import re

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
    return {"claims": claims, "subjects": subjects, "takeaways": [text for _, text in lines[:3]]}


def pairs(prompt):
    return re.findall(r"^Pair (\d+)\nA[^:]*: (.*)\nB[^:]*: (.*)$", prompt, re.MULTILINE)


def relate(prompt):
    return {"verdicts": [{"pair": int(number), "verdict": "unrelated"} for number, _, _ in pairs(prompt)]}


def compose(prompt):
    """Each claim becomes a sentence that ends in `indeed`, which tells prose from a listed claim."""
    paragraphs = []
    for page, brief in re.findall(r"^Page (\d+): (.*?)(?=^Page \d+: |\Z)", prompt, re.MULTILINE | re.DOTALL):
        sentences = [{"text": text.rstrip(".") + ", indeed.", "claims": [number]} for number, text in numbered(brief)]
        for start in range(0, len(sentences), 4):
            is_lead = "the lead only" in brief or (start == 0 and "the lead, then" in brief)
            heading = "" if is_lead else "On " + sentences[start]["text"].split()[-2].strip(",")
            paragraphs.append({"page": int(page), "heading": heading, "sentences": sentences[start : start + 4]})
    return {"paragraphs": paragraphs}


HANDLERS = {
    "extract": extract,
    "relate": relate,
    "compose": compose,
    "identify": lambda prompt: {},
    "review": lambda prompt: {},
}
