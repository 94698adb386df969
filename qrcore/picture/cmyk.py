"""Colours that are named by their inks, as cmyk(0, 0, 0, 100)."""

import re

from ..errors import QrError
from ..options.making import Colours
from ..symbol.frame import Colour

_NUMBER = r"\s*(\d*\.?\d+)%?\s*"
_CMYK = re.compile(rf"cmyk\({'[, ]'.join([_NUMBER] * 4)}\)")


def cmyk_percents(name: str, written: str) -> tuple[float, ...] | None:
    """The four inks that the option `name` was given, or None if its colour is not written as cmyk()."""
    text = " ".join(written.lower().split())
    if not text.startswith("cmyk"):
        return None
    inks = tuple(map(float, found.groups())) if (found := _CMYK.fullmatch(text)) else ()
    if not inks or max(inks) > 100:
        raise QrError(f"{name} cannot be {written!r}. Give four percents from 0 to 100, such as cmyk(100, 66, 0, 2).")
    return inks


def cmyk_on_screen(inks: tuple[float, ...]) -> Colour:
    """By the plain formula, as CSS shows device-cmyk()."""
    red, green, blue = (round(255 * (1 - ink / 100) * (1 - inks[3] / 100)) for ink in inks[:3])
    return red, green, blue


def process_colours(colours: Colours) -> tuple[tuple[Colour, tuple[float, ...]], ...]:
    """The colours and a gradient's stops that were named as cmyk(), each as it is shown and with its percents."""
    written = re.findall(r"cmyk\(.*?\)", f"{colours.ink} {colours.paper} {colours.finder_ink}", re.I | re.S)
    named = (cmyk_percents("A colour", one) for one in written)
    return tuple((cmyk_on_screen(inks), inks) for inks in named if inks)
