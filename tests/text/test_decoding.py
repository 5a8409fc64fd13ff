import pytest

from wikid.text.decoding import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line", ["The tide came in at six.", "Маяк построен очень давно.", "The café costs £5."])
def test_unicode_is_read_the_same_however_it_was_saved(line, encoding):
    assert decode(f"{line}\r\n{line}\r".encode(encoding)) == f"{line}\n{line}\n"
