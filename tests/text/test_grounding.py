import pytest

from wikid.text.grounding import objection

QUOTE = "In 1886 he founded two companies in Newark, which increased sales by 12% to $1,500 but did not last."


@pytest.mark.parametrize(
    "statement",
    [
        "Nikola Tesla founded 2 companies in Newark in 1886.",
        "The companies increased sales by 12 percent to $1500.",
        "The companies did not last.",
        "特斯拉于1886年创办了两家公司。",
        "Nel 1886 Tesla fondò due società che sono fallite.",
    ],
)
def test_what_the_quote_bears_out(statement):
    assert objection(statement, [QUOTE], "Nikola Tesla") == ""


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("Tesla founded two companies in 1884.", "figure"),
        ("Tesla founded three companies in 1886.", "figure"),
        ("The companies increased sales by 12 million.", "figure"),
        ("特斯拉于1884年创办了两家公司。", "figure"),
        ("Edison founded two companies in 1886.", "name"),
        ("Tesla founded two companies in Boston.", "name"),
        ("Tesla never founded companies in Newark.", "negation"),
        ("The companies lasted.", "negation"),
        ("The companies reduced sales by 12%.", "direction"),
        ("Tesla founded only two companies.", "absolute"),
        ("Tesla loved pigeons and cold baths.", "something else"),
    ],
)
def test_what_it_does_not(statement, reason):
    assert reason in objection(statement, [QUOTE], "Nikola Tesla")
