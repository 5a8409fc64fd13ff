"""The digests here are those that the first release gave."""

from wikid.sources.readers import formats, repository

GERMAN = """\
Am 3. Oktober 1990 wurde das Land mit der Republik vereinigt. \
Die Stadt ist seit dem 19. Jahrhundert ein Hafen und hat ein Werk.

## Einzelnachweise

Müller, Die Stadt, 1999, S. 4
"""
FRENCH = "La ville est prise en 52 av. J.-C. par les Romains. M. Dupont a écrit une histoire de la ville et du port.\n"


def read(file, text):
    file.write_text(text, encoding="utf-8")
    return formats.read(file)


def compiled(document):
    return [unit.text for unit in document.units if not unit.data]


def test_german_dates_and_references_are_understood_under_the_same_digest(tmp_path):
    document = read(tmp_path / "de.md", GERMAN)
    assert compiled(document) == [
        "Am 3. Oktober 1990 wurde das Land mit der Republik vereinigt.",
        "Die Stadt ist seit dem 19. Jahrhundert ein Hafen und hat ein Werk.",
    ]
    assert (document.language, document.digest) == ("de", "781dec77185602a7")


def test_french_abbreviations_end_no_sentence_under_the_same_digest(tmp_path):
    document = read(tmp_path / "fr.txt", FRENCH)
    assert compiled(document) == [
        "La ville est prise en 52 av. J.-C. par les Romains.",
        "M. Dupont a écrit une histoire de la ville et du port.",
    ]
    assert (document.language, document.digest) == ("fr", "48161536f0146581")


def test_a_repository_keeps_its_digest(tmp_path):
    (tmp_path / "README.md").write_text(GERMAN, encoding="utf-8")
    document = repository.read(tmp_path, ["README.md"])
    assert (document.language, len(compiled(document)), document.digest) == ("de", 2, "0f6115effaf12d5f")
