"""How a claim is kept in `state.db`: as JSON in `claims`, and as words in `claim_words`."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from wikid.claims import Claim, Quote
from wikid.state.database import Database
from wikid.state.word_table import Row, WordTable
from wikid.text.words import tokens

_ITS_OWN_TEXT = (Quote(""),)  # most claims are just their quote, which need not be kept twice


class _Text(msgspec.Struct):
    text: str


_decode_claim = msgspec.json.Decoder(Claim).decode
_decode_text = msgspec.json.Decoder(_Text).decode


def encode(claim: Claim) -> bytes:
    return msgspec.json.encode(replace(claim, quotes=_ITS_OWN_TEXT) if claim.quotes == (Quote(claim.text),) else claim)


def decode(blob: bytes) -> Claim:
    claim = _decode_claim(blob)
    return replace(claim, quotes=(Quote(claim.text),)) if claim.quotes == _ITS_OWN_TEXT else claim


def text_of(blob: bytes) -> str:
    return _decode_text(blob).text


def word_table(db: Database) -> WordTable:
    return WordTable(db, "claim_words", ["words"], lambda: _words(db, "1"))


def words_from(db: Database, source_id: str) -> Iterator[Row]:
    return _words(db, "source = ?", source_id)


def _words(db: Database, condition: str, *values: object) -> Iterator[Row]:
    rows = db.run(f"SELECT rowid, claim FROM claims WHERE {condition} ORDER BY rowid", *values)
    return ((row, [" ".join(tokens(text_of(blob)))]) for row, blob in rows)
