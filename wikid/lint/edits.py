"""The smallest edits that put a link right. Each is None where no edit can be trusted to."""

import posixpath
import re
from typing import TYPE_CHECKING
from urllib.parse import quote

from wikid.lint.findings import Finding, Fix
from wikid.lint.targets import last_part
from wikid.vault import markup
from wikid.vault.links import Link

if TYPE_CHECKING:
    from wikid.lint.context import LintContext
    from wikid.lint.mentions import Mention

LINK_RULES = ("broken-link", "ambiguous-link")
# The groups are the target, then the subpath with its `#`.
_WIKI_ADDRESS = re.compile(r"!?\[\[([^#|]*?)(#[^|]*?)?(?=\\?\||\]\]\Z)")
_MARKDOWN_ADDRESS = re.compile(r""".*\]\([ \t]*<?([^#]*?)(#.*?)?>?(?:[ \t]+["'].*["'])?[ \t]*\)\Z""", re.DOTALL)
_TABLE_RULE = re.compile(r"^[ >]*(?=.*\|)[|: ]*-[-|: ]*\r?$", re.MULTILINE)


def retarget(context: "LintContext", path: str, link: Link, target: str, *, safe: bool, label: str = "") -> Fix | None:
    """Point the link at the file `target`. A link with no label of its own goes on reading as `label`."""
    text = context.text(path)
    address = _address(text, link)
    if not address or not markup.can_link(target) or (link.in_properties and re.search("['\"]", target + label)):
        return None
    if link.markdown:
        relative = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{path}"))
        if context.catalog.resolver.candidates(relative, path) != [target]:
            relative = "./" + relative
        return Fix(*address.span(1), _encode(relative), safe)
    name = target.removesuffix(".md")
    if link.label or link.embed or not label or label == name or text[address.end()] != "]":
        return Fix(*address.span(1), name, safe)
    pipe = "\\|" if _in_table(text, link.start) else "|"
    return Fix(address.start(1), address.end(), f"{name}{address[2] or ''}{pipe}{label}", safe)


def pointed_at(context: "LintContext", finding: Finding, file: str) -> list[Fix]:
    """For each broken or ambiguous link on the finding's line."""
    links = links_of(context, finding) if file in context.catalog else []
    fixes = (retarget(context, finding.path, link, file, safe=False, label=last_part(link)) for link in links)
    return list(filter(None, fixes))


def unlinked(context: "LintContext", finding: Finding) -> list[Fix]:
    """Only the words stay."""
    links = (link for link in links_of(context, finding) if not (link.embed or link.in_properties))
    return [Fix(link.start, link.end, link.label or last_part(link)) for link in links]


def links_of(context: "LintContext", finding: Finding) -> list[Link]:
    links = context.links_in(finding.path) if finding.rule in LINK_RULES else ()
    return [link for link in links if (link.line, link.target) == (finding.line, finding.target)]


def reanchor(context: "LintContext", path: str, link: Link, heading: str, *, safe: bool) -> Fix | None:
    address = _address(context.text(path), link)
    if not address or not address[2] or (link.in_properties and re.search("['\"]", heading)):
        return None
    anchor = " ".join(re.sub(r"[#|^\\\[\]`$<]|%%", " ", heading).split())
    return Fix(address.start(2) + 1, address.end(2), _encode(anchor) if link.markdown else anchor, safe)


def link_mention(context: "LintContext", mention: "Mention") -> Fix | None:
    """Make the words a link, of the kind that the note mostly uses."""
    text, own = context.text(mention.path), context.links_in(mention.path)
    words = text[mention.start : mention.end]
    if not markup.can_link(mention.target) or not markup.can_link(words) or text[: mention.start].endswith("!"):
        return None
    if 2 * sum(link.markdown for link in own) > len(own):
        relative = posixpath.relpath(f"/{mention.target}", posixpath.dirname(f"/{mention.path}"))
        return Fix(mention.start, mention.end, f"[{words}]({'' if relative[0] == '.' else './'}{_encode(relative)})")
    pipe = "\\|" if _in_table(text, mention.start) else "|"
    return Fix(mention.start, mention.end, f"[[{mention.target.removesuffix('.md')}{pipe}{words}]]")


def _address(text: str, link: Link) -> re.Match[str] | None:
    return (_MARKDOWN_ADDRESS if link.markdown else _WIKI_ADDRESS).match(text, link.start, link.end)


def _encode(address: str) -> str:
    return re.sub(r"[ %()<>\"']", lambda match: quote(match[0]), address)


def _in_table(text: str, position: int) -> bool:
    start = max(text.rfind("\n\n", 0, position), text.rfind("\n\r\n", 0, position), 0)
    next_line = text.find("\n", text.find("\n", position) + 1 or len(text))
    return _TABLE_RULE.search(text, start, len(text) if next_line < 0 else next_line) is not None
