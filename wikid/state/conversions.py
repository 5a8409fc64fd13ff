"""The migrations that SQL alone cannot make."""

import zlib

import msgspec

from wikid.state import claim_rows
from wikid.state.database import Database
from wikid.state.history import Histories, History
from wikid.state.packing import pack


def shrink_rows(db: Database) -> None:
    for table, column in (("notes", "note"), ("ledgers", "ledger")):
        db.convert(table, column, pack)
    db.convert("claims", "claim", lambda blob: claim_rows.encode(claim_rows.decode(blob)))
    claim_rows.word_table(db).rebuild()
    for (record,) in db.run("SELECT record FROM operations ORDER BY number"):
        Histories(db).add(msgspec.msgpack.decode(zlib.decompress(record), type=History))
    db.run("DROP TABLE operations")


def pack_replies(db: Database) -> None:
    db.convert("replies", "reply", lambda reply: pack(reply.encode()))
