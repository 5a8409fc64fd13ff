"""Write `released/<FORMAT>/` with this version: `python tests/freeze.py`, once for each new format."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from ask_library import QUESTION, good_answer
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE, Desk
from fake_compiler import HANDLERS
from scripted_model import ScriptedModel

from wikid import Wiki
from wikid.pages.ledger import FORMAT

RELEASED = Path(__file__).with_name("released")


def contents(desk):
    """What a program sees of a vault."""
    return {"states": desk.states(), "claims": sorted([c.source, c.text, *c.quotes] for c in desk.do("claims"))}


def live_in(desk):
    """Leave one of everything that is stored."""
    desk.clip("Ada", ADA, source="https://example.org/ada", published="2020-01-02").clip("Engine", ENGINE)
    desk.clip("Harbour", "The Varna Lighthouse was built in 1884. The Varna Lighthouse is white.")
    desk.clip("Keepers", "The Varna Lighthouse was built by Ines Duarte. The Varna Lighthouse is 30 metres tall.").run()
    desk.clip("Survey", "The Varna Lighthouse is 40 metres tall.").clip("Copy", ENGINE).clip("Empty", "").run()
    desk.clip("Gossip", "Charles Babbage disliked street music. Charles Babbage said so often.").run()
    desk.do("forget", "raw/Gossip.md")
    claim = desk.claim_line(page := "wiki/sources/Ada (source).md", "worked with")
    desk.edit(page, claim, claim.replace("worked with", "corresponded with"))
    desk.add_inside(ADA_PAGE, "A remark of my own.")
    desk.write("ask/Lighthouse.md", QUESTION + "\n")
    desk.run().do("ask", QUESTION)
    desk.clip("Babbage", BABBAGE).run().do("lint")
    desk.run()


def main(scratch):
    os.environ["WIKID_STATE_DIR"] = str(scratch / "state")
    target = RELEASED / str(FORMAT)
    target.mkdir(parents=True)  # a released format is never written again
    with ScriptedModel(HANDLERS | {"ask": good_answer}) as model:
        desk = Desk(scratch / "vault", model)
        live_in(desk)
        (target / "contents.json").write_text(json.dumps(contents(desk), indent=1) + "\n", encoding="utf-8")
    shutil.copytree(desk.root, target / "vault")
    passing = shutil.ignore_patterns("*.lock", "*.migration", "*.log")
    shutil.copytree(Wiki(desk.root)._config.state_dir, target / "state", ignore=passing)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
