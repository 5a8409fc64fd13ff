"""How many planted disagreements a model finds: disagreements.py --model NAME

planted/sources/ holds ten model-written sources, and planted/key.json their 20 disagreements and 20 look-alikes.
A disagreement is found if two claims that quote its sentences are related. Any other pair is printed, and counts as
false.
"""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

import endpoint

from wikid import Wiki
from wikid.knowledge.store import StoredClaim

PLANTED = Path(__file__).with_name("planted")


def quotes(cited: StoredClaim, side: dict[str, str]) -> bool:
    texts = (quote.text for quote in cited.claim.quotes)
    is_there = any(text in side["sentence"] or side["sentence"] in text for text in texts)
    return is_there and Path(cited.source.origin.path).name == Path(side["file"]).name


def main(vault: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    endpoint.add_options(parser)
    shutil.copytree(PLANTED / "sources", vault / "raw")
    (vault / "wikid.toml").write_text(endpoint.settings(parser.parse_args()), encoding="utf-8")
    with Wiki(vault) as wiki:
        wiki.run()
        store = wiki._editor.store
        related = [each for each in store.relations(store.all_claims()) if each.kind != "same"]
    key = json.loads((PLANTED / "key.json").read_text(encoding="utf-8"))["disagreements"]
    right = set()
    found = 0
    for pair in key:
        matching = [each for each in related if quotes(each.one, pair["a"]) and quotes(each.other, pair["b"])]
        right |= {frozenset((each.one.ref, each.other.ref)) for each in matching}
        found += bool(matching)
        if not matching:
            print("missed:", pair["a"]["sentence"], "|", pair["b"]["sentence"])
    others = {pair: each for each in related if (pair := frozenset((each.one.ref, each.other.ref))) not in right}
    for each in others.values():
        print(f"not in the key ({each.kind}):", each.one.claim.text, "|", each.other.claim.text)
    print(f"{found} of {len(key)} found, {len(others)} false")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WIKID_STATE_DIR"] = f"{folder}/state"
        main(Path(folder, "vault"))
