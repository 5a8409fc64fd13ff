"""One writer for a synced vault."""

import shutil
import socket

import pytest
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE, LONG, Desk

from wikid import WikidError


class Elsewhere(Desk):
    """The vault on another machine, which has a state folder of its own and only the files that reach it."""

    def __init__(self, root, monkeypatch):
        self.root, self.model, self.notices, self._monkeypatch = root, None, [], monkeypatch

    def _there(self, work):
        with self._monkeypatch.context() as patch:
            patch.setenv("WIKID_STATE_DIR", str(self.root.with_name("their state")))
            return work()

    def run(self):
        return self._there(super().run)

    def do(self, *arguments, **options):
        return self._there(lambda: Desk.do(self, *arguments, **options))

    def cli(self, *arguments):
        return self._there(lambda: Desk.cli(self, *arguments))


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    return Elsewhere(tmp_path / "laptop", monkeypatch)


def carry(one, other, ending=""):
    for path, content in one.snapshot().items():
        if path.endswith(ending):
            other.write(path, content.decode())
    return other


@pytest.mark.parametrize("ending", ["", ".md", "Ada Lovelace.md"])
def test_a_second_installation_only_reads_whatever_has_reached_it(offline, laptop, ending):
    offline.write("raw/Engine.txt", ENGINE)
    carry(offline.clip("Ada", ADA).run(), laptop, ending)
    before = laptop.clip("Babbage", BABBAGE).snapshot()
    assert laptop.run().run().do("search", "inventor")[0].path == "raw/Babbage.md"
    assert laptop.do("ask", "Who was Charles Babbage?").citations and laptop.do("lint").report is None
    with pytest.raises(WikidError, match="wikid take-over"):
        laptop.do("forget", "Babbage")
    assert laptop.snapshot() == before and laptop.states()["raw/Babbage.md"] == "indexed"
    assert len(laptop.notices) == 1 and "wikid take-over" in laptop.notices[0].body


def test_a_take_over_keeps_the_sources_that_the_sync_leaves_out_and_stops_the_old_writer(offline, laptop):
    offline.write("raw/Engine.txt", ENGINE)
    old_status = offline.clip("Ada", ADA).run().read("wiki/status.md")
    done = carry(offline, laptop, ".md").cli("take-over")
    assert done.returncode == 0 and "raw/Engine.txt is not on this machine" in done.stdout
    page = laptop.clip("Babbage", BABBAGE).run().read(ADA_PAGE)
    assert "weaver" in page and "at a party" in page
    carry(laptop, offline, ".md").run()
    for desk in (offline, laptop):  # a sync conflict brings the old note back
        desk.write("wiki/status.md", old_status)
        desk.clip("Byron", "Ada Lovelace was a daughter of Lord Byron.").run()
    assert "Byron" in laptop.read(ADA_PAGE) and "Byron" not in offline.read(ADA_PAGE)


def test_a_claims_note_returns_where_its_source_is_not_synced(online, laptop):
    online.write("raw/Ada.txt", LONG)
    carry(online.run(), laptop, ".md").do("take_over")
    laptop.move("wiki/sources/Ada (claims).md", ".trash/claims.md")
    assert laptop.run().texts() == []
    laptop.move(".trash/claims.md", "wiki/sources/Ada (claims).md")
    assert laptop.run().texts() == online.texts() and "indeed" in laptop.read(ADA_PAGE)


def test_the_writer_stops_in_the_middle_of_a_pass_when_it_hears_of_a_take_over(online, laptop):
    carry(online.clip("Ada", ADA).run(), laptop).do("take_over")
    online.model.intercept = lambda _: online.write("wiki/status.md", laptop.read("wiki/status.md"))
    assert "weaver" not in online.clip("Engine", ENGINE).run().read(ADA_PAGE)
    assert "take-over" in online.do("status").paused


def test_of_two_that_began_unaware_of_each_other_the_first_writes_whichever_note_wins(offline, laptop):
    offline.clip("Ada", ADA).run()
    offline.write("wiki/status.md", laptop.clip("Ada", ADA).run().read("wiki/status.md"))
    assert "weaver" in offline.clip("Engine", ENGINE).run().read(ADA_PAGE)
    assert "take-over" in carry(offline, laptop).do("status").paused


@pytest.mark.parametrize("changes", [["state"], ["place"], ["host"], ["place", "state"], ["host", "state"]])
def test_the_writer_is_not_locked_out(offline, tmp_path, monkeypatch, changes):
    offline.clip("Ada", ADA).run()
    if "state" in changes:
        shutil.rmtree(tmp_path / "state")
    if "place" in changes:
        offline.root = offline.root.rename(tmp_path / "moved")
    if "host" in changes:
        monkeypatch.setattr(socket, "gethostname", lambda: "dhcp-17.cafe.example")
    assert "weaver" in offline.clip("Engine", ENGINE).run().read(ADA_PAGE)


def test_the_writer_setting_decides_over_the_note(offline, laptop):
    carry(offline.clip("Ada", ADA).run(), laptop)
    laptop.configure(f'writer = "{socket.gethostname()}"')
    assert "weaver" in laptop.clip("Engine", ENGINE).run().read(ADA_PAGE)
    assert "take-over" in carry(laptop, offline, ".md").do("status").paused
    offline.configure('writer = "some-other-machine"')
    with pytest.raises(WikidError, match="some-other-machine"):
        offline.do("take_over")
