import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from wikid import Wiki, WikidError
from wikid.mcp.server import serve

FILES = {
    "raw/Harbour.md": "The Varna Lighthouse was built in 1884.",
    "raw/Keepers.html": "<h1>Keepers</h1><p>The Varna Lighthouse was built by <b>Ines Duarte</b>.</p>",
    "wiki/Lighthouse.md": "See [[Harbour]] and [[Nowhere]].\n<!-- wikid:end -->\n",
    "Notes/Trip.md": "Visit the [[Lighthouse]]. " + "Walk on. " * 3000,
    ".obsidian/secret.md": "hunter2",
}


def session(vault, settings, script):
    """Runs `script(call, tools by name)` against `wikid mcp` in a process of its own."""
    for path, text in (FILES | {"wikid.toml": f'compile = "lazy"\n{settings}\n[watch]\nsettle_seconds = 0'}).items():
        (vault / path).parent.mkdir(exist_ok=True)
        (vault / path).write_text(text)
    arguments = ["-m", "wikid", "mcp", "--vault", str(vault)]

    async def run():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return {"error": result.content[0].text} if result.is_error else result.structured_content

            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert all(tool.output_schema["properties"] for tool in tools.values())
            assert all(tool.annotations.open_world_hint is False for tool in tools.values())
            call.client = client
            call.skill = (await client.read_resource("wikid://skill")).contents[0].text
            await script(call, tools)

    asyncio.run(run())


def test_an_agent_can_search_read_ask_and_add(vault, pytestconfig):
    async def script(call, tools):
        found = await asyncio.gather(*(call("search", query="1884", scope="sources") for _ in range(4)))
        assert [result["hits"][0]["path"] for result in found] == ["raw/Harbour.md"] * 4
        assert (await call("read", path="[[Lighthouse|it]]"))["text"] == "See [[Harbour]] and [[Nowhere]].\n"
        assert "built by Ines Duarte." in (await call("read", path="raw/Keepers.html"))["text"]
        first = await call("read", path="Trip")
        rest = await call("read", path="Trip", offset=first["next_offset"])
        assert (first["text"] + rest["text"], rest["next_offset"]) == (FILES["Notes/Trip.md"], None)
        around = await call("neighbours", path="wiki/Lighthouse.md")
        assert (around["links"], around["backlinks"]) == (["raw/Harbour.md"], ["Notes/Trip.md"])
        assert "Nowhere" in [finding["target"] for finding in (await call("lint"))["findings"]]

        answer = await call("ask", question="Who built the Varna Lighthouse?")
        assert "Ines Duarte" in (vault / answer["path"]).read_text()
        assert {citation["source"] for citation in answer["citations"]} == {"raw/Harbour.md", "raw/Keepers.html"}

        added = (await call("add_text", title="../../Harbour", text="Puffins nest on the north cliff."))["added"]
        assert (vault / added["path"]).parent == vault / "raw"
        assert (await call("search", query="puffin"))["hits"][0]["path"] == added["path"]
        messages = [{"role": "user", "content": "Do terns dive?"}, {"role": "assistant", "content": "Terns dive."}]
        chat = (await call("add_conversation", title="Terns", messages=messages))["added"]
        assert "Assistant: Terns dive." in (await call("read", path=chat["path"]))["text"]
        assert "no text" in (await call("add_text", title="Empty", text=" "))["error"]
        states = {source["path"]: source["state"] for source in (await call("status"))["sources"]}
        assert states[added["path"]] == states[chat["path"]] == "indexed"

        # The client holds each result to its tool's schema.
        assert (await call("compile", sources=["Harbour"]))["compiled"][0]["state"] == "compiled"
        (claim,) = (await call("claims", query="1884"))["claims"]
        filed = await call("file_page", title="Varna", markdown=f"{claim['text']} [{claim['id']}]")
        assert [page["path"] for page in (await call("pages", type="synthesis"))["pages"]] == [filed["path"]]
        (finding,) = (await call("lint", rule="broken-link", path="wiki"))["findings"]
        assert (await call("fix", finding=finding["id"], choice="unlink"))["updated"] == ["wiki/Lighthouse.md"]
        assert (await call("undo"))["undone"] == ["fix: Links in 1 note"]
        manual = (pytestconfig.rootpath / "docs/mcp.md").read_text()
        assert [name for name in tools if f"`{name}" not in call.skill or f"| `{name}` |" not in manual] == []
        assert tools["forget"].annotations.destructive_hint and not tools["ask"].annotations.read_only_hint
        prompts = [prompt.name for prompt in (await call.client.list_prompts()).prompts]
        assert prompts == ["answer", "ingest", "tend"] and all(f"`{name}`" in manual for name in prompts)
        (message,) = (await call.client.get_prompt("ingest", {"source": "raw/Keepers.html"})).messages
        assert "`compile(sources=[path])`" in message.content.text and message.content.text.endswith("raw/Keepers.html")

    session(vault, "", script)
    assert (vault / "raw/Harbour.md").read_text() == FILES["raw/Harbour.md"]


def test_a_read_only_vault_is_not_written_and_nothing_outside_it_is_read(vault, tmp_path):
    (tmp_path / "private.md").write_text("hunter2 [[Lighthouse]]")
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers/Terns.txt").write_text("Terns dive.")
    (vault / "link.md").symlink_to(tmp_path / "private.md")
    (tmp_path / "papers/link.md").symlink_to(tmp_path / "private.md")

    async def script(call, tools):
        before = set(vault.rglob("*"))
        assert all(tool.annotations.read_only_hint for tool in tools.values())
        assert set(tools) == {"search", "read", "neighbours", "pages", "claims", "ask", "lint", "status", "proposals"}
        assert (await call("ask", question="Who built the Varna Lighthouse?"))["path"] is None
        assert (await call("lint"))["total"] > 0
        assert [prompt.name for prompt in (await call.client.list_prompts()).prompts] == ["answer"]
        assert "Terns dive." in (await call("read", path=f"{tmp_path}/papers/Terns.txt"))["text"]
        outside = [f"{tmp_path}/{path}" for path in ("private.md", "papers/../private.md", "papers/link.md")]
        for path in [*outside, "../private.md", "raw/../../private.md", "link.md", ".obsidian/secret.md", "", "\0"]:
            assert "no note or source" in (await call("read", path=path))["error"], path
        assert "no text" in (await call("read", path="wikid.toml"))["error"]
        assert (await call("search", query="hunter2"))["hits"] == []
        assert set(vault.rglob("*")) == before

    session(vault, f"mode = 'read-only'\nsources = ['raw', '{tmp_path}/papers']", script)


def test_a_missing_extra_names_its_remedy(vault, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp.server", None)
    with pytest.raises(WikidError, match=r"obsidian-wikid\[mcp\]"):
        serve(Wiki(vault))
