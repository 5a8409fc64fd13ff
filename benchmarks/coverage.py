"""How much of a source its claims cover: coverage.py XQUAD [--model NAME]

XQUAD holds xquad.{en,zh}.json (Artetxe et al. 2020), whose answers are the work of that set's annotators.
"""

import argparse
import json
import os
import random
import tempfile
from pathlib import Path

import endpoint

from wikid import Wiki


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} = {part / whole:.2f}" if whole else "0/0"


def measure_coverage(label: str, sources: list[tuple[str, list[dict]]], vault: Path, settings: str) -> None:
    (vault / "raw").mkdir(parents=True)
    (vault / "wikid.toml").write_text(settings, encoding="utf-8")
    for number, (title, paragraphs) in enumerate(sources):
        text = "\n\n".join(paragraph["context"] for paragraph in paragraphs)
        (vault / f"raw/{number}.md").write_text(f"---\ntitle: {json.dumps(title)}\n---\n{text}", encoding="utf-8")
    answered = asked = kept = size = 0
    with Wiki(vault) as wiki:
        wiki.run()
        wiki.compile()
        claims = wiki.claims()
    for number, (_, paragraphs) in enumerate(sources):
        own = [claim for claim in claims if claim.source == f"raw/{number}.md"]
        told = "".join("".join(claim.text.split()) for claim in own)
        answers = ["".join(qa["answers"][0]["text"].split()) for paragraph in paragraphs for qa in paragraph["qas"]]
        answered, asked = answered + sum(answer in told for answer in answers), asked + len(answers)
        kept += sum(map(len, {quote for claim in own for quote in claim.quotes}))
        size += sum(len(paragraph["context"]) for paragraph in paragraphs)
    print(
        f"coverage, {label}, {len(sources)} sources: answers {share(answered, asked)}, text kept {kept / size:.2f}",
        flush=True,
    )


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--paragraphs", type=int, default=4, help="for the model to compile")
    endpoint.add_options(parser, required=False)
    options = parser.parse_args()
    articles = {}
    for language in ("en", "zh"):
        data = json.loads((options.data / f"xquad.{language}.json").read_text("utf-8"))["data"]
        articles[language] = [(each["title"].replace("_", " "), each["paragraphs"]) for each in data]
        measure_coverage(f"extractive, {language}", articles[language], scratch / language, endpoint.QUIET)
    paragraphs = [(title, [paragraph]) for title, own in articles["en"] for paragraph in own]
    if options.model:
        sample = random.Random(1).sample(paragraphs, options.paragraphs)
        measure_coverage(f"{options.model}, en", sample, scratch / "model", endpoint.settings(options))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WIKID_STATE_DIR"] = f"{folder}/state"
        main(Path(folder))
