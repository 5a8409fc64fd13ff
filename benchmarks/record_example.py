"""Record anew the replies from which `wikid init --example` writes its pages.

    python benchmarks/record_example.py --model NAME [--base-url URL] [--api-key-env VARIABLE]

Use a strong model, and read the pages afterwards. Never edit a reply: the example says that a model gave them.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import endpoint
import msgspec

from wikid import WikidError, example
from wikid.llm.client import Model
from wikid.llm.recording import Recording, key_of


class Recorder(Model):
    """The real model, whose good replies are noted as they are read."""

    def __init__(self, config, replies):
        super().__init__(config)
        self._replies = replies

    def _answer(self, exchange, question, read, reuse):
        def read_and_note(text):
            reply = read(text)
            self._replies[key_of(question)] = text.split("\n")
            return reply

        return super()._answer(exchange, question, read_and_note, reuse)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    endpoint.add_options(parser)
    table, replies = endpoint.model_table(parser.parse_args()), {}
    scratch = Path(tempfile.gettempdir())
    with example.compiled(scratch, table, lambda config: Recorder(config, replies)):
        recording = Recording(example.sources_digest(), replies)
    with example.replayed(scratch, recording):  # one that does not play back is not kept
        example.RECORDING.write_bytes(msgspec.json.format(msgspec.json.encode(recording), indent=1) + b"\n")
    print(f"{len(replies)} replies are in {example.RECORDING}")


if __name__ == "__main__":
    try:
        main()
    except WikidError as error:
        sys.exit(str(error))
