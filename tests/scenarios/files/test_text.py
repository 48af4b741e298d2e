import pytest

from scenarios.files.text import decode

TEXT = 'engine,message\r\nZoë,"one\rtwo"\n'


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_decoding_keeps_every_character_and_line_end(encoding):
    assert decode(TEXT.encode(encoding)) == TEXT


def test_wide_text_that_is_cut_short_is_refused():
    with pytest.raises(UnicodeError, match="begins as UTF-16, but is damaged"):
        decode(TEXT.encode("utf-16")[:-1])
