import pytest

from wikid.text.words import find_name, frozen_tokens, name_key, terms, tokens


def test_tokens_keep_marks_and_the_symbols_of_names():
    assert tokens("दिल, दाल। C++17, C# and page#part") == ["दिल", "दाल", "c++", "17", "c#", "and", "page", "part"]


def test_the_tokens_of_stored_digests_do_not_change():
    assert frozen_tokens("C++ दिल 北京大学 是 Işık") == ["c", "द", "ल", "北京", "京大", "大学", "是", "işık"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("IŞIK ÇAĞI", "Işık Çağı"),
        ("İstanbul", "Istanbul"),
        ("The Caches", "cache"),
        ("Movies", "movie"),
        ("Universities", "University"),
        ("Siemens AG", "Siemens"),
        ("华为有限公司", "华为"),
    ],
)
def test_spellings_of_one_name_share_a_key(one, other):
    assert name_key(one) == name_key(other)


@pytest.mark.parametrize(
    ("one", "other"), [("दिल", "दाल"), ("Universe", "University"), ("C", "C++"), ("C#", "C++"), ("Cisco", "Cis")]
)
def test_different_names_do_not(one, other):
    assert name_key(one) != name_key(other)


def test_plurals_fold_by_language():
    assert name_key("Les Châteaux", "fr") == name_key("château", "fr")


@pytest.mark.parametrize(("name", "longer"), [("दिल", "दिल्ली"), ("दल", "बादल"), ("C", "C#"), ("C", "C++")])
def test_a_name_is_found_only_whole(name, longer):
    assert find_name(name, f"{longer} {name}।").start() == len(longer) + 1


@pytest.mark.parametrize(
    ("language", "one", "other"), [("", "running studies", "the study runs"), ("fr", "les chevaux", "un cheval")]
)
def test_forms_of_a_word_are_one_term(language, one, other):
    assert terms(one, language) == terms(other, language)
