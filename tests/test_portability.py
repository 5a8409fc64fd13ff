"""What differs between the Pythons that wikid supports, and so cannot be seen by running on one of them."""

import re


def test_no_pattern_repeats_a_group_possessively(pytestconfig):
    """Before 3.11.5, as on Debian 12, `(…)*+` matches wrongly. The atomic `(?>(…)*)` means the same, and works."""
    possessive = re.compile(r"(?<!\\)\)([*+?]|\{+\d*,?\d*\}+)\+")
    files = (file for pattern in ("*.py", "*.toml") for file in (pytestconfig.rootpath / "wikid").rglob(pattern))
    assert [file.name for file in files if possessive.search(file.read_text(encoding="utf-8"))] == []
