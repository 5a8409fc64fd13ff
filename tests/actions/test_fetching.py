"""The only server is our own, on loopback. Where the guard must refuse, connecting is made impossible."""

import gzip
import itertools
import re
import socket
import time
from pathlib import Path

import pytest
import reader_samples as samples
from web_site import WebSite

from wikid import WikidError
from wikid.actions.web import download as downloading
from wikid.actions.web import fetch
from wikid.actions.web.clip import clip_of
from wikid.actions.web.download import Download, download
from wikid.actions.web.guard import Guard
from wikid.errors import FetchError, LinkNoteError
from wikid.sources import link_notes
from wikid.sources.readers import markdown, syntax
from wikid.text import header
from wikid.vault import links

OURS = Guard(["127.0.0.1"])
ALLOW = 'fetch_private = ["127.0.0.1"]\n'
BUILT = "The Varna Lighthouse was built on the northern mole in 1884."
ARTICLE = f"""<html><head><title>Varna: a light</title><meta name="description" content="On a &quot;light&quot;">
<script type="application/ld+json">{{"headline": "Varna: a light", "datePublished": "2024-05-06T07:00",
"author": [{{"name": "Ada Brenn"}}, {{"name": "Mara Voss"}}]}}</script></head><body><nav>Home and away</nav>
<article><p>{BUILT} It gives 10<sup>6</sup> candela, says <a href="/port?a=1">the port</a>.</p></article>"""


@pytest.fixture
def site():
    with WebSite() as server:
        yield server


@pytest.fixture
def names(monkeypatch):
    """A name server of our own. Numbers are only parsed, so nothing is asked of the network."""
    known, parse = {}, socket.getaddrinfo

    def look_up(host, port, *_, **__):
        hosts = known[host].pop(0) if host in known else [host]
        return [
            each for one in hosts for each in parse(one, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)
        ]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return known


@pytest.fixture
def only_to_the_site(site, monkeypatch):
    connect = socket.socket.connect

    def checked(self, address):
        assert address == site.server_address
        connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", checked)


@pytest.fixture
def no_connections(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It tried to connect."))


def test_an_article_and_a_pdf_are_added_by_address(offline, site):
    offline.configure(ALLOW)
    page = site.serve("/varna", ARTICLE)
    pdf = site.serve("/2201.12740", paper := samples.pdf([[BUILT.replace("Varna", "Kest")]]), content_type="")
    done = offline.cli("add", site.serve("/short", status=301, location="/varna"), pdf)
    assert done.returncode == 0 and (offline.root / "raw/2201.12740.pdf").read_bytes() == paper
    properties = header.parse(header.split(offline.read("raw/Varna - a light.md")).header)[0]
    assert properties.pop("created") and properties == {
        "title": "Varna: a light",
        "source": page,
        "author": ["Ada Brenn", "Mara Voss"],
        "published": "2024-05-06",
        "description": 'On a "light"',
        "tags": ["clippings"],
    }
    note = offline.read("raw/Varna - a light.md")
    assert f"[the port]({page.replace('varna', 'port?a=1')})" in note and "Home" not in note
    assert BUILT in offline.texts() and any(pdf.encode() in each for each in offline.snapshot("wiki/dec").values())
    assert [added.path for added in offline.do("add", f" <{page}>\n")] == ["raw/Varna - a light.md"]
    with pytest.raises(WikidError, match="needs its https://"):
        offline.do("add", page.removeprefix("http://"))


def test_a_shared_link_is_fetched_once_and_its_note_stays(offline, site):
    link = site.serve("/varna", ARTICLE)
    offline.write("raw/Shared.md", f"\ufeff{link}\r\n")
    assert "fetch_links" in offline.run().detail("raw/Shared.md")
    offline.configure(f"fetch_links = true\n{ALLOW}")
    offline.write("raw/Gone.md", site.serve("/gone", status=404))
    states = {"raw/Gone.md": "failed", "raw/Shared.md": "duplicate", "raw/Varna - a light.md": "compiled"}
    assert offline.run().states() == states and "404" in offline.read("wiki/status.md")
    assert offline.read("raw/Shared.md") == f"\ufeff{link}\r\n" and offline.run() and len(site.requests) == 2
    for path in ("raw/Varna - a light.md", "raw/Gone.md"):
        offline.remove(path)
    offline.drop_state()
    assert offline.run().states() == {"raw/Shared.md": "duplicate"} and len(site.requests) == 2


@pytest.mark.parametrize("content", [ARTICLE, samples.pdf([[BUILT]])], ids=["page", "pdf"])
def test_a_purge_leaves_no_address_and_the_page_is_not_fetched_again(offline, site, content):
    offline.configure(f"fetch_links = true\n{ALLOW}")
    offline.write("raw/Shared.md", site.serve("/vermilion", content, content_type=""))
    (saved,) = set(offline.run().states()) - {"raw/Shared.md"}
    offline.remove(saved)
    offline.run().do("forget", saved, purge=True)
    notes = offline.run().snapshot("raw/")
    assert [path for path in notes if b"/vermilion" in notes[path]] == []
    assert offline.states() == {"raw/Shared.md": "duplicate"} and len(site.requests) == 1


def test_this_machine_is_refused_by_default_and_a_slow_server_is_left(offline, site, monkeypatch):
    with pytest.raises(WikidError, match="fetch_private"):
        offline.do("add", site.serve("/varna", ARTICLE))
    assert site.requests == [] and not offline.exists("raw")
    monkeypatch.setattr(fetch, "SECONDS", 0.5)
    with pytest.raises(FetchError, match="took over"):
        fetch.fetch(site.serve("/drip", (time.sleep(0.05) or b" " for _ in itertools.count())), ["127.0.0.1"])


@pytest.mark.parametrize(
    "host",
    "127.0.0.1 2130706433 0x7f.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.99 224.0.0.1"  # noqa: SIM905
    " [::1] [::] [fe80::1] [fc00::1] [fec0::1] [ff0e::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1]"
    " [2002:a00:1::1] private.test mixed.test".split(),
)
def test_no_connection_is_made_to_a_private_address(host, names, no_connections):
    names |= {"private.test": [["10.0.0.7"]], "mixed.test": [["93.184.216.34", "127.0.0.1"]]}
    with pytest.raises(FetchError, match="private network"):
        download(f"http://{host}/", Guard(["other.test", "10.9.0.0/16"]))


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("http://10.0.0.7/", "private network"),
        ("http://private.test/", "private network"),
        ("file:///notes.txt", "Only http"),
        ("ftp://ours.test/", "Only http"),
        ("http://me:secret@ours.test/", "password"),
        ("/start", "more than 5 times"),
        ("/forwarder", "private network"),
    ],
)
def test_each_redirect_is_checked(site, names, only_to_the_site, target, cause):
    names["private.test"] = [["10.0.0.7"]]
    site.serve("/forwarder", '<noscript><META http-equiv="Refresh" content="0;URL=http://private.test/"></noscript>')
    with pytest.raises(FetchError, match=cause):
        download(site.serve("/start", itertools.repeat(b"endless"), status=302, location=target), OURS)


def test_the_address_that_was_checked_is_the_one_connected_to(site, names, only_to_the_site, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://proxy.test:1")
    names["ours.test"] = [["127.0.0.1"], ["10.0.0.7"]]
    url = site.serve("/varna", ARTICLE).replace("127.0.0.1", "ours.test")
    assert download(url, OURS).url == url and site.requests[0][1]["host"] == f"ours.test:{site.server_port}"

    monkeypatch.setattr(Guard, "addresses_of", lambda *_: ["127.0.0.1"])
    with pytest.raises(FetchError, match="private network"):
        download(url, Guard([]))
    assert len(site.requests) == 1


def test_a_public_address_may_be_our_own_or_a_neighbours():
    guard = Guard([])
    for ours, theirs in (("192.168.1.5", "93.184.216.34"), ("2a01:4f8:1:2::5", "2a01:4f8:1:3::5")):
        guard.check_connection("far.test", ours, theirs)
    for ours, theirs in (("93.184.216.34", "93.184.216.34"), ("2a01:4f8:1:2::5", "2a01:4f8:1:2::1")):
        with pytest.raises(FetchError, match="private network"):
            guard.check_connection("near.test", ours, theirs)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"body": itertools.repeat(b"<p>more" * 1000)}, "over the limit"),
        ({"content_length": str(1 << 40)}, "over the limit"),
        ({"body": gzip.compress(bytes(2 << 20)), "content_encoding": "gzip"}, "over the limit"),
        ({"body": "<p>Cut", "content_length": "99"}, "could not be fetched"),
        ({"content_type": "video/mp4"}, "neither a page nor a PDF"),
        ({"status": 403}, "403 Forbidden"),
        ({"body": "<div id=app></div><script>show()</script>"}, "no text"),
        ({"body": "<title>403 Forbidden</title><h1>403 Forbidden</h1><p>nginx</p>"}, "error or login"),
    ],
)
def test_what_is_not_saved(site, monkeypatch, reply, cause):
    monkeypatch.setattr(downloading, "PAGE_BYTES", 1 << 20)
    with pytest.raises(FetchError, match=cause):
        clip_of(download(site.serve("/page", **reply), OURS))


def note_of(body, kind="page", charset=None):
    content = body.encode(charset or "utf-8")
    return clip_of(Download("https://example.org/a/b", kind, content, charset)).content.decode()


def test_a_saved_page_reads_as_the_page_does():
    body = """<p>Маяк даёт 10<sup>6</sup> свечей, <s>не</s> 2*3 [a] за $5 или $6.</p><p>$$E = a_1 * b_2$$</p>
    <table><tr><th>a<th>b<tr><td>1|2<td><code>x_y</code></table><pre class="language-python">a = 1\n\n\nb = 2</pre>"""
    assert [unit.text for unit in markdown.read(Path("b.md"), note_of(body, charset="koi8-r")).units] == [
        "Маяк даёт 10⁶ свечей, 2*3 [a] за $5 или $6.",
        "E = a_1 * b_2",
        "a\tb\n1|2\t`x_y`",
        "a = 1\n\n\nb = 2",
    ]


MARKDOWN = """---
title: A light
author: Ada Brenn
---
# History

The **Varna** light is ~~not~~ ==tall==, says [the port](port), of $a_1 * b_2$ in [[Varna|town]].<!-- It is short. -->

- [x] It gives 10^6^ candela.%%It gives less.%%

```python
# a comment
x = a*b
```

| lamp | year |
|---|---|
| `oil` | 1884 |

$$
E = a_1 < b_2
$$
"""


@pytest.mark.parametrize(("path", "media_type"), [("/README.md", "text/plain"), ("/page", "text/markdown")])
def test_markdown_from_the_web_reads_as_the_file_does(site, path, media_type):
    clip = clip_of(download(site.serve(path, MARKDOWN.replace("\n", "\r\n"), content_type=media_type), OURS))
    saved, local = (markdown.read(Path("b.md"), text) for text in (clip.content.decode(), MARKDOWN))
    assert [(unit.kind, unit.text) for unit in saved.units] == [(unit.kind, unit.text) for unit in local.units]
    assert (clip.stem, saved.author, len(saved.units)) == ("A light", "Ada Brenn", 5)


def test_markdown_from_the_web_cannot_act():
    body = f"{BUILT} ![[Diary]] [[Diary]] [go](Diary) <% tp.run() %> `= this.file`\n\n```dataviewjs\nrun()\n```\n"
    note = note_of(f"{body}\n<iframe src=x></iframe>\n\n- [x] Done #tag", "markdown")
    assert links.scan(note) == [] and not re.search(r"<%|`=|dataviewjs|<iframe|\[x\]| #tag", note)


@pytest.mark.parametrize(
    ("before", "headers", "stem"),
    [
        (b"", {"content_type": "application/force-download"}, "get"),
        (b"\xef\xbb\xbf", {"content_type": "application/pdf", "status": 203}, "get"),
        (b"Warning: headers were sent<br>", {}, "get"),
        (b"", {"content_type": "text/x", "content_disposition": 'attachment; filename="../A light.pdf"'}, "A light"),
        (b"", {"content_disposition": "inline; filename*=UTF-8''Caf%C3%A9.pdf"}, "Café"),
    ],
)
def test_a_pdf_is_known_however_it_is_served(site, before, headers, stem):
    paper = before + samples.pdf([[BUILT]])
    clip = clip_of(download(site.serve("/get?id=3", paper, **headers), OURS))
    assert (clip.stem, clip.suffix, clip.content) == (stem, ".pdf", paper)


def test_a_page_that_has_moved_is_followed_and_one_that_reloads_itself_is_not(site):
    refresh = '<meta http-equiv="refresh" content="3; url=/varna">'
    page = site.serve("/varna", f"<!-- no type -->\n{refresh}{ARTICLE}", content_type="")
    assert download(site.serve("/old", f"{refresh}<p>This page has moved."), OURS).url == page


@pytest.mark.parametrize("kind", ["page", "markdown", "text"])
def test_nothing_in_a_saved_page_is_run_or_reaches_the_vault(kind):
    active = "&lt;% tp.run() %&gt; ![[Diary]] &lt;iframe src=x&gt; `= this.file`\n```dataviewjs\nrun()\n```\n"
    places = ("<title>{}</title>", "<p>{}</p>", "<b><pre>{}</pre></b>", "<code>a</code><code>{}</code>", "<p>$${}$$")
    body = f"<p>{BUILT}</p>{''.join(each.format(active) for each in places)}<img alt='{active}' src='x y).png'>"
    body += "<pre class=language-dataviewjs>run()</pre><code>$= run()</code> Hi!<a href=Diary>go</a>"
    note = note_of(f"{body} <a href='obsidian://open'>open</a>", kind)

    def kinds(tokens):
        for token in tokens:
            yield token["type"], token.get("attrs", {}).get("info") or token.get("raw", "")
            yield from kinds(token.get("children", ()))

    found = list(kinds(syntax.parse(header.split(note).body)))
    assert "<%" not in note and "](obsidian" not in note.replace("\\]", "") and links.scan(note) == []
    assert not [each for each in found if "html" in each[0] or each == ("block_code", "dataviewjs")]
    assert not [text for name, text in found if name == "codespan" and text.lstrip().startswith(("=", "$="))]


@pytest.mark.parametrize(
    ("text", "is_one"),
    [
        ("---\ntags: [later]\n---\n# A light\n\n<https://example.org/a_(b)>\n", True),
        ("- [A light](https://example.org/a_(b))", True),
        ('- [ ] [A light [video]](https://example.org/a_(b) "A light")', True),
        ('---\nsource: ""\n---\nhttps://example.org/a_(b). #to-read\n\n#light', True),
        ("[This](https://example.org/c) is wrong, as I saw myself: [a light](https://example.org/a_(b))", False),
        ("[This](https://example.org/c),[that](https://example.org/a_(b))", False),
        ("I doubt https://example.org/a_(b)", False),
        ("---\nadded_by: agent\n---\nhttps://example.org/a_(b)", False),
        ("---\nsource: https://example.org\n---\nhttps://example.org/a_(b)", False),
    ],
)
def test_only_an_address_that_the_user_gave_counts(text, is_one):
    try:
        link_notes.check(Path("Note.md"), text.encode())
    except LinkNoteError as note:
        assert is_one and note.address == "https://example.org/a_(b)"
    else:
        assert not is_one
