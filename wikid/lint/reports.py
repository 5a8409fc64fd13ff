"""Where reports are kept: the current one, a dated copy for each day that it changed, or the outbox."""

import re
from pathlib import Path

import msgspec

from wikid.digests import digest
from wikid.errors import VaultError
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.lint.memory import NAME, REPORT, Memory
from wikid.lint.report import Report
from wikid.pages.context import PageContext
from wikid.pages.housekeeping import publish, withdraw
from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import ManagedNote
from wikid.state.files import write_atomically
from wikid.vault import layout
from wikid.vault.catalog import to_bytes, to_text
from wikid.vault.writer import Operation

_DATED = re.compile(rf"{layout.REPORTS}/Lint \d{{4}}-\d\d-\d\d\.md")


def file(wiki: PageContext, op: Operation, context: LintContext, findings: list[Finding], memory: Memory) -> str:
    managed = ManagedNote(op.read(REPORT), wiki.ledger(REPORT))
    keep = wiki.config.settings.lint.keep_reports
    if text := _renewed(managed, Report(context, findings, memory, live=True), memory):
        op.write(REPORT, text)
        if keep and context.pages:
            blocks = list(Report(context, findings, memory, live=False).blocks())
            publish(wiki, op, f"{layout.REPORTS}/Lint {context.today}.md", blocks, {"type": "report"})
    dated = sorted(filter(_DATED.fullmatch, wiki.catalog.paths(layout.REPORTS)), reverse=True)
    for path in dated[keep:]:
        withdraw(wiki, op, path)
    return REPORT


def send(context: LintContext, findings: list[Finding], memory: Memory, outbox: Path) -> str:
    target = outbox / NAME
    try:
        managed = ManagedNote(to_text(target.read_bytes()) if target.exists() else None)
        if text := _renewed(managed, Report(context, findings, memory, live=False), memory):
            write_atomically(target, to_bytes(text))
    except OSError as error:
        raise VaultError(f"The report cannot be written to {target}: {error.strerror}", "Check `outbox`.") from error
    return context.config.name_of(target.resolve())


def _renewed(managed: ManagedNote, report: Report, memory: Memory) -> str | None:
    """None if only the date would change. Unlike other notes about the wiki, what it remembers counts too."""
    blocks, content = list(report.blocks()), msgspec.json.encode(memory)
    input_digest = digest(content, *(block.text for block in blocks))
    if managed.is_current(input_digest):
        return None
    ledger = Ledger(kind="note", input_digest=input_digest, content=msgspec.Raw(content))
    return managed.rewrite(ledger, blocks, {"type": "report", "updated": ""}, respect_removals=False)
