"""Put a file of questions to a folder of sources that are indexed and not compiled, and keep the answers for grading.

The questions are JSON lines with a `question`. Each line is written out again with the `given` answer and the files
that it `cited`. Only the public interface is used, so PYTHONPATH may name another release.
"""

import argparse
import json
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import endpoint

from wikid import Wiki, WikidError


def answered(vault: Path, asked: dict) -> dict:
    with Wiki(vault) as wiki:
        try:
            answer = wiki.ask(asked["question"], no_save=True)
        except WikidError as error:
            return asked | {"given": f"Error: {error}", "cited": []}
    return asked | {"given": answer.text, "cited": sorted({Path(each.source).name for each in answer.citations})}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--at-once", type=int, default=4, help="how many questions are under way together")
    endpoint.add_options(parser, required=False)
    options = parser.parse_args()
    questions = [json.loads(line) for line in options.questions.read_text(encoding="utf-8").split("\n") if line.strip()]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WIKID_STATE_DIR"] = f"{folder}/state"
        vault = Path(folder, "vault")
        shutil.copytree(options.sources, vault / "raw")
        model = endpoint.settings(options) + "[budget]\ndaily_tokens = 0\n" if options.model else ""
        (vault / "wikid.toml").write_text(f'compile = "lazy"\n{model}', encoding="utf-8")
        with Wiki(vault) as wiki:
            wiki.search("builds the index")
            with ThreadPoolExecutor(options.at_once) as pool:
                answers = list(pool.map(partial(answered, vault), questions))
            usage = wiki.status().usage
    lines = (json.dumps(each, ensure_ascii=False) + "\n" for each in answers)
    options.answers.write_text("".join(lines), encoding="utf-8")
    print(f"{len(answers)} questions, {sum(not each['cited'] for each in answers)} declined. {usage}")


if __name__ == "__main__":
    main()
