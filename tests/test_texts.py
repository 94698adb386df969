"""What is encoded of a text that was typed, pasted or read from a file."""

import pytest

from qrcore import QrError
from qrcore.symbol.stream import clean_text


@pytest.mark.parametrize(
    ("given", "encoded"),
    [
        ("example.com/menu\n", "example.com/menu"),
        ("tel:12345\r\n", "tel:12345"),
        ("\n \n two words \r\n\t\n", " two words "),
        ("Hello\u2028", "Hello"),
        ("\u3000\u200ehttps://example.com/a \n", "https://example.com/a"),
        ("two\nlines\n", "two\nlines\n"),
        (" 007 ", " 007 "),
    ],
)
def test_a_one_line_text_loses_the_line_breaks_around_it(given, encoded):
    assert clean_text(given) == encoded
    assert clean_text(encoded) == encoded


@pytest.mark.parametrize("text", ["", " ", "\r\n", "\t \n ", "\u00a0", "\u3000", "\ufeff\u200b"])
def test_white_space_is_an_empty_text(text):
    with pytest.raises(QrError, match="text is empty"):
        clean_text(text)
