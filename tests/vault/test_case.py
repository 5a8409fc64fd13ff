"""Folders that a disk which ignores case knows by another spelling. Here a link gives them that spelling."""

from desk import ADA, ADA_PAGE, ENGINE


def test_existing_folders_of_another_case_work(offline):
    for name in ("Wiki", "Wiki/Sources", "Raw"):
        (folder := offline.root / name).mkdir()
        if not (other := folder.with_name(folder.name.lower())).exists():
            other.symlink_to(folder.name)
    offline.write("Raw/Ada.md", ADA)
    assert offline.run().states() == {"raw/Ada.md": "compiled"} and '"[[raw/Ada]]"' in offline.read(ADA_PAGE)
    offline.write("Raw/Engine.md", ENGINE)
    assert offline.do("add", offline.root / "Raw/Engine.md")[0].path == "raw/Engine.md"
    before = offline.run().snapshot("Wiki/status.md")
    offline.drop_state()
    assert offline.run().snapshot("Wiki/status.md") == before and offline.broken() == []
    assert "weaver" in offline.read(ADA_PAGE) and "\n- " not in offline.read("wiki/decisions.md")


def test_where_case_matters_they_are_other_folders(offline):
    offline.write("Raw/Engine.md", ENGINE)
    expected = {"raw/Ada.md", *(["raw/Engine.md"] if offline.exists("raw") else [])}
    assert offline.clip("Ada", ADA).run().states().keys() == expected
