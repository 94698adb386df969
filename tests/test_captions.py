"""A line of text under the code."""

from functools import cache

import numpy as np
import pytest
from PIL import Image

import qrcore
from host.samples import photo
from qrcore import Placement, QrError
from qrcore.export.caption import caption_outlines
from qrcore.options.export import Caption
from qrcore.picture.svg import DEFAULT_FONT

LINK = "https://example.com"
POSTER = Image.fromarray(photo("coffee.jpg", (420, 560)))


@cache
def bare():
    return qrcore.make(Image.fromarray(photo()), LINK)


def glyphs(text):
    """Each contour without its position, from left to right."""
    contours = sorted(caption_outlines(Caption(text)), key=lambda contour: contour[..., 0].min())
    return [(contour - contour[0, 0]).round(4).tolist() for contour in contours]


def test_a_caption_is_added_below_and_changes_nothing_else(tmp_path):
    results = [bare().with_caption(Caption(text)) for text in ("Table 1", "Ågypj, the table by the window")]
    height = bare().size[1]
    assert results[0].size == results[1].size  # A set comes out at one size.
    for result in results:
        band = result.pixels[height:].astype(int)
        assert np.array_equal(result.pixels[:height], bare().pixels)
        assert np.ptp(band.sum(-1)) > 300
        assert (band[[0, -1]] == band[0, 0]).all()  # The letters stay inside the band.
        assert qrcore.check(result.save(tmp_path / "a.png").path, LINK).ok


@pytest.mark.parametrize("text", [None, "", " \n"])
def test_a_blank_caption_is_none(text):
    assert bare().with_caption(Caption(text)) is bare()


def test_on_a_poster_it_is_right_under_the_code():
    result = qrcore.make(POSTER, LINK, placement=Placement(size=0.6, y=0.2), caption="Tickets")
    assert result.size == POSTER.size
    changed = np.flatnonzero((result.pixels != np.array(POSTER)).any((1, 2)))
    assert result.code.reach[3] + 20 < changed[-1] < result.code.reach[3] + 45


@pytest.mark.parametrize("size", [(400, 400), (560, 400)])
def test_without_extending_the_code_makes_room(size):
    result = qrcore.make(Image.fromarray(photo(size=size)), LINK, caption="Table 7", extend=False)
    assert result.size == size
    assert result.size[1] - result.code.reach[3] > 30
    assert result.report.ok


def test_it_does_not_cover_a_kept_area():
    keep = Image.new("L", POSTER.size)
    keep.paste(255, (0, 310, 420, 560))
    result = qrcore.make(POSTER, LINK, placement=Placement(size=0.6, y=0), keep=keep, caption="Tickets")
    assert np.array_equal(result.pixels[310:560], np.array(POSTER)[310:])
    assert result.size[1] > 560


def test_its_band_is_opaque_in_a_transparent_picture(tmp_path):
    source = POSTER.copy()
    source.putalpha(40)
    result = qrcore.make(source, LINK, placement=Placement(size=0.6, y=0.2), caption="Tickets")
    left, _, right, bottom = result.code.reach
    with Image.open(result.save(tmp_path / "a.png").path) as saved:
        alpha = np.array(saved)[..., 3]
    assert (alpha[bottom - 5 : bottom + 30, left:right] == 255).all()
    assert alpha[-1, 0] == 40


def test_hebrew_runs_from_right_to_left_around_its_numbers():
    assert glyphs("T אב 17 (ג)") == [glyph for one in "T(ג)17בא" for glyph in glyphs(one)]


def test_arabic_letters_are_joined_and_a_non_joiner_parts_them():
    initial, final, isolated = glyphs("\ufeb3"), glyphs("\ufeb2"), glyphs("\ufeb1")
    assert glyphs("سس") == final + initial
    assert glyphs("س\u200cس") == isolated + isolated


def test_a_combining_accent_is_set_on_its_letter():
    assert glyphs("e\u0301") == glyphs("é")


@pytest.mark.parametrize("font", [DEFAULT_FONT, str(DEFAULT_FONT), "DejaVu Sans", "dejavusans.ttf"])
def test_a_font_is_a_file_or_a_name(font):
    assert len(caption_outlines(Caption("Table", font))) == len(glyphs("Table"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"caption": "Table 欢"}, r"DejaVu Sans cannot draw '欢' \(U\+6B22\).*Set font"),
        ({"caption": "a\x1b[2J"}, r"cannot draw '\\x1b'"),
        ({"caption": "word " * 30}, "too long"),
        ({"caption": "a" * 10**6}, "too long"),
        ({"caption": "a\n" * 9}, "4 lines"),
        ({"caption": 7}, "Give a text"),
        ({"caption": ["a"]}, "Give a text"),
        ({"caption": "a", "font": "No Such Font"}, "not installed"),
        ({"caption": "a", "font": __file__}, "cannot be read as a font"),
    ],
)
def test_a_caption_that_cannot_be_set_is_refused_before_the_picture_is_opened(options, cause):
    with pytest.raises(QrError, match=cause):
        qrcore.make("missing.png", LINK, **options)


@pytest.mark.parametrize("text", ["Table 7\nScan me", "Table 7\r\nScan me\n"])
def test_a_line_break_is_kept_within_the_same_band(text):
    result = bare().with_caption(Caption(text))
    band = result.pixels[bare().size[1] :].astype(int)
    has_letters = (np.abs(band - band[0, 0]).max(-1) > 60).any(1)
    assert np.diff(has_letters, prepend=False, append=False).sum() == 4  # two lines, each with a top and a bottom
    assert not has_letters[[0, -1]].any()
    assert result.size == bare().with_caption(Caption("Table 7")).size
