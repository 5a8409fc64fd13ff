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


def test_across_languages_only_figures_are_compared():
    def check(statement):
        return objection(statement, [QUOTE], "Nikola Tesla", language="it", quoted_language="en")

    assert check("Nel 1886 Tesla fondò due società che sono fallite.") == ""
    assert "figure" in check("Nel 1884 Tesla fondò due società.")


def test_a_word_that_looks_foreign_does_not_switch_the_checks_off():
    assert "name" in objection("MIT hired Edison.", [QUOTE])


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("Die Firma eröffnete 1990 3 Werke.", ""),
        ("Die Firma eröffnete vier Werke.", "a figure differs"),
        ("Die Firma eröffnete keine Werke.", "the negation differs"),
        ("Der Umsatz sank.", "the direction differs"),
    ],
)
def test_a_statement_is_checked_in_its_own_language(statement, reason):
    assert objection(statement, ["Die Firma eröffnete 1990 drei Werke, und der Umsatz stieg."], language="de") == reason


def test_number_words_and_months_are_read_in_the_language_of_the_quote():
    assert objection("On 2/3 it had 12 ships.", ["Le deux mars, il avait douze navires."], quoted_language="fr") == ""
