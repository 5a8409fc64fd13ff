import pytest
from ask_library import Library, answering_model


@pytest.fixture
def model():
    with answering_model() as server:
        yield server


@pytest.fixture
def open_library(vault):
    opened = []

    def open_one(*arguments, root=vault, **options):
        opened.append(Library(root, *arguments, **options))
        return opened[-1]

    yield open_one
    for library in opened:
        library.close()


@pytest.fixture
def lazy(open_library, model):
    return open_library(settings=model.settings() + "[watch]\ndelete_grace_seconds = 0\nsettle_seconds = 0\n")


@pytest.fixture
def compiled(lazy):
    lazy.compile("raw/Harbour.md")
    lazy.compile("raw/Keepers.md")
    return lazy
