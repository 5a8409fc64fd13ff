"""How well claims are verified, related and extracted: quality.py DATA [--base-url URL --model NAME]

DATA holds fever-symmetric/dev.jsonl (Schuster et al. 2019) and xquad/xquad.{en,zh}.json (Artetxe et al. 2020), whose
labels and answers are the work of those sets' annotators. Without a model, only code is measured.
"""

import argparse
import json
import os
import random
import re
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from wikid import Wiki
from wikid.config import VaultConfig
from wikid.errors import ReplyError
from wikid.ingest import relate
from wikid.llm.client import Model
from wikid.text import grounding
from wikid.text.words import overlap, terms

PAIRS_A_CALL = 8


def untokenised(text: str) -> str:
    text = re.sub(r"-L[RS]B- ", "(", re.sub(r" -R[RS]B-", ")", text))
    return re.sub(r" (?=[,.;:!?]|'s\b|n't)", "", text)


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} = {part / whole:.2f}" if whole else "0/0"


def measure_verify(rows: list[dict]) -> None:
    for label, words in (("REFUTES", "refuted claims stopped"), ("SUPPORTS", "supported claims demoted")):
        chosen = [row for row in rows if row["label"] == label]
        reasons = Counter(filter(None, (grounding.objection(row["claim"], [row["evidence"]]) for row in chosen)))
        print(f"verify, {words}: {share(reasons.total(), len(chosen))}")
        print("  " + "; ".join(f"{reason}: {count}" for reason, count in reasons.most_common()))


def measure_relate(rows: list[dict], model: Model | None, sample: int) -> None:
    """A third each of refuted, supported and unrelated pairs. Only the first are contradictions."""
    rng = random.Random(1)
    pairs = []
    for label in ("REFUTES", "SUPPORTS", "unrelated"):
        chosen = [row for row in rows if label in (row["label"], "unrelated")]
        for row in rng.sample(chosen, min(sample // 3, len(chosen))):
            evidence = (rng.choice(rows) if label == "unrelated" else row)["evidence"]
            pairs.append((label == "REFUTES", (relate.Side(row["claim"]), relate.Side(evidence))))
    rng.shuffle(pairs)
    verdicts = [relate.certain(*sides) for _, sides in pairs]
    unsure = [at for at, verdict in enumerate(verdicts) if verdict is None and model]
    for start in range(0, len(unsure), PAIRS_A_CALL):
        batch = unsure[start : start + PAIRS_A_CALL]
        with suppress(ReplyError):  # as in a real run, the pairs then count as unrelated
            for number, verdict in relate.judge(model, [pairs[at][1] for at in batch]).items():
                verdicts[batch[number]] = verdict
    flagged = [pair for pair, verdict in zip(pairs, verdicts, strict=True) if verdict == "contradicts"]
    alike = [pair for pair in flagged if overlap(*(terms(side.text) for side in pair[1])) >= relate.MIN_OVERLAP]
    wanted = sum(is_true for is_true, _ in pairs)
    for how, chosen in (("every pair judged", flagged), ("only pairs alike enough for the short list", alike)):
        right = sum(is_true for is_true, _ in chosen)
        figures = f"precision {share(right, len(chosen))}, recall {share(right, wanted)}"
        print(f"relate, {'model' if model else 'code'}, {len(pairs)} pairs, {how}: {figures}", flush=True)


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
    parser.add_argument("--base-url", default="https://api.openai.com/v1")
    parser.add_argument("--model")
    parser.add_argument("--api-key-env", default="")
    parser.add_argument("--pairs", type=int, default=48, help="for the model to relate")
    parser.add_argument("--paragraphs", type=int, default=4, help="for the model to compile")
    options = parser.parse_args()
    quiet = "[watch]\nsettle_seconds = 0\n[lint]\nreview_tokens = 0\n"
    rows = [json.loads(line) for line in (options.data / "fever-symmetric/dev.jsonl").read_text("utf-8").splitlines()]
    rows = [row | {key: untokenised(row[key]) for key in ("claim", "evidence")} for row in rows]
    measure_verify(rows)
    measure_relate(rows, None, 3 * len(rows) // 2)
    articles = {}
    for language in ("en", "zh"):
        data = json.loads((options.data / f"xquad/xquad.{language}.json").read_text("utf-8"))["data"]
        articles[language] = [(each["title"].replace("_", " "), each["paragraphs"]) for each in data]
        measure_coverage(f"extractive, {language}", articles[language], scratch / language, quiet)
    if not options.model:
        return
    values = {"base_url": options.base_url, "name": options.model, "api_key_env": options.api_key_env, "concurrency": 1}
    settings = quiet + "[model]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())
    (scratch / "wikid.toml").write_text(settings, encoding="utf-8")
    measure_relate(rows, Model(VaultConfig.load(scratch)), options.pairs)
    paragraphs = [(title, [paragraph]) for title, own in articles["en"] for paragraph in own]
    if sample := random.Random(1).sample(paragraphs, options.paragraphs):
        measure_coverage(f"{options.model}, en", sample, scratch / "model", settings)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WIKID_STATE_DIR"] = f"{folder}/state"
        main(Path(folder))
