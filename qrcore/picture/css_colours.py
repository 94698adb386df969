"""Reading a colour as CSS writes it, for the options and for SVG files."""

from typing import NamedTuple

from ..symbol.frame import Colour


class CssColour(NamedTuple):
    rgb: Colour  # sRGB
    alpha: float  # from 0 to 1


def css_colour(written: str) -> CssColour | None:
    """Any colour of CSS Color 4, or None if the text is not one. As in a browser, it is clipped to sRGB."""
    from coloraide import Color

    try:
        colour = Color(written.strip()).convert("srgb").clip()
    except ValueError:
        return None
    red, green, blue = (int(255 * channel + 0.5) for channel in colour.coords(nans=False))
    return CssColour((red, green, blue), colour.alpha(nans=False))
