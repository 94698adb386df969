"""The colours that `ink` and `paper` take."""

import pytest

from qrcore import QrError
from qrcore.picture.palette import parse_colour


@pytest.mark.parametrize(
    ("written", "colour"),
    [
        (" Navy ", (0, 0, 128)),
        ("#C00", (204, 0, 0)),
        ("#cc0000ff", (204, 0, 0)),
        ("rgb(204, 0, 0)", (204, 0, 0)),
        ("rgba(204, 0, 0, 1)", (204, 0, 0)),
        ("rgb(80% 0% 0% / 100%)", (204, 0, 0)),
        ("hsl(0.5turn 100% 25%)", (0, 128, 128)),
        ("hwb(0 0% 20%)", (204, 0, 0)),
        ("oklch(0.6 0.2 30)", (222, 62, 45)),
        ("lab(0 0 0)", (0, 0, 0)),
        ("color(display-p3 0.8 0 0)", (223, 0, 0)),
        ("light-dark(navy, white)", (0, 0, 128)),
        ("color-mix(in srgb, red, black 20%)", (204, 0, 0)),
        ("color-mix(in hsl longer hue, red, blue)", (0, 255, 0)),
        ("rgb(from #c00 b g calc((r - 4) / 2))", (0, 0, 100)),
        ("hsl(from red calc(h + 120) s 25%)", (0, 128, 0)),
        ("color(from white srgb clamp(0, 1 + -0.2*r, 1) 0 min(g, 0) / 1)", (204, 0, 0)),
    ],
)
def test_an_ink_is_any_css_colour(written, colour):
    assert parse_colour("ink", written) == colour


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("rgb(0 0 0 / 50%)", "opaque"),
        ("currentColor", "CSS colour"),
        ("red blue", "CSS colour"),
        ("rgb(from red calc(r / 0) g b)", "CSS colour"),
        ("color-mix()", "CSS colour"),
        ("color-mix(in srgb, red 20%, blue 20%)", "opaque"),
    ],
)
def test_what_is_not_one_opaque_colour_is_refused(written, cause):
    with pytest.raises(QrError, match=cause):
        parse_colour("ink", written)
