import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from wikid.digests import digest
from wikid.text import languages
from wikid.text.grammar import defines_anything, leans_on_context
from wikid.text.grounding import is_negated


def data(code):
    return tomllib.loads((Path(languages.__file__).parent / f"{code}.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "MIT and DAS built the lab in Los Angeles, and it is open."),
        ("fr", "La ville est un port sur la Manche et la capitale de la région."),
        ("de", "Die Stadt ist ein Hafen und liegt an der Elbe."),
        ("es", "La ciudad es un puerto y la capital de la región."),
        ("it", "La città è un porto e il capoluogo della regione."),
        ("pt", "A cidade é um porto e a capital do estado."),
        ("zh", "这座城市是一个港口，使用 Linux。"),
        ("ja", "この都市は港である。"),
        ("und", "Этот город является портом."),
        ("", "MIT Media Lab"),
        ("", "By Jan de Vries, https://example.com/a/no"),
        ("", "1886"),
    ],
)
def test_a_document_shows_its_language(code, text):
    assert languages.detect(text) == code


@pytest.mark.parametrize(
    ("name", "code"), [("pt-BR", "pt"), ("zh_TW", "zh"), ("Deutsch", "de"), ("", "en"), ("tlh", "und")]
)
def test_a_language_is_found_by_code_or_name(name, code):
    assert languages.get(name).code == code


@pytest.mark.parametrize("code", languages.codes())
def test_a_data_file_holds_only_known_keys_and_sound_patterns(code):
    assert data(code).keys() <= data("en").keys() | {"borrows"}
    language = languages.get(code)
    assert language.stem("word")
    for key, value in data(code).items():
        if key in ("plurals", "singulars"):
            for pattern, replacement in value:
                re.sub(pattern, replacement, "words")
        elif key != "opposites":
            assert not language.pattern(key, "<entries>").fullmatch("")


def test_the_headings_that_identities_depend_on_do_not_change():
    headings = languages.words_of_all("frozen_reference_headings"), languages.words_of_all("frozen_navigation_headings")
    assert digest(*map(sorted, headings)) == "8360d54ec892"


def test_a_sentence_is_read_in_its_documents_language_unless_its_script_rules_that_out():
    assert is_negated("Il ne vient pas.", "fr")
    assert not is_negated("It was a faux pas.", "en")
    assert leans_on_context("他是工程师。", "en")
    assert defines_anything("Ein Hafen ist eine Anlage.", "de")


def test_no_data_file_is_read_before_it_is_needed():
    program = "from wikid.text import grounding, languages; assert not languages.get.cache_info().currsize"
    subprocess.run([sys.executable, "-c", program], check=True)
