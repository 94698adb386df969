"""Which looks are worth showing for a picture. A recipe is a label, and the keywords of `make` that give that look."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..options.making import Colours
from ..picture import Pixels
from ..picture.palette import as_colour, named_colours, shade, written
from ..picture.resize import within
from ..solving import Source
from ..symbol.frame import Colour

_BLACK, _CREAM = "#16130f", "#f7f0df"
_PRINTERS_INKS = ((20, 50, 120), (140, 20, 40), (15, 75, 55))  # Navy, crimson and green.
_INK_LUMA, _TINT_LUMA, _TINT_CHROMA = 0.2, 0.9, 0.16
_SAMPLE_SIDE = 64
_GREY = 24  # A colour counts as grey if it spans fewer levels than this across its channels.


class Recipe(NamedTuple):
    label: str
    options: dict[str, Any]


def recipes_for(source: Source, colours: Colours) -> list[Recipe]:
    """Recipes from the most suitable, with some to spare. If the user named a colour, all of them keep to it."""
    cutout = source.lone_subject
    own = _main_colour(cutout.fullest[0] if cutout else source.frames[0])
    recipes = list(_for_artwork(own) if cutout else _for_photograph(own, source.subject is not None))
    if not any(named_colours(colours)):
        return recipes
    plain = {label.partition(",")[0]: _without_colours(options) for label, options in recipes}
    return [Recipe(*one) for one in plain.items()]


def _for_photograph(own: Colour | None, has_subject: bool) -> Iterator[Recipe]:
    ink, other = _two_inks(own)
    yield Recipe("Photo", {})
    if has_subject:
        yield Recipe("Cut-out", {"compose": "cutout"})
        yield Recipe("Liquid cut-out", {"compose": "cutout", "dots": "liquid", "finders": "rounded", "ink": ink})
    else:
        yield Recipe("Liquid", {"dots": "liquid", "finders": "rounded", "ink": ink, "paper": "white"})
    if own:  # A grey picture would look the same in colour as in black ink.
        yield Recipe("Woodcut, colour", {"medium": "woodcut"})
    yield Recipe("Woodcut, one ink", {"medium": "woodcut", "ink": _BLACK, "paper": _CREAM})
    yield Recipe("Engraving, one ink", {"medium": "engraving", "detail": 0.8, "ink": ink})
    if own:
        yield Recipe("Halftone, colour", {"medium": "halftone"})
    if not (own and has_subject):
        yield Recipe("Halftone, one ink", {"medium": "halftone", "ink": other})
    yield from _for_any(ink, {})
    yield Recipe("Lined", {"dots": "lines", "finders": "round", "ink": other, "paper": "white"})
    yield Recipe("Square", {"dots": "square", "ink": _BLACK, "paper": "white"})
    yield Recipe("Coarse woodcut, one ink", {"medium": "woodcut", "detail": 0, "finders": "round", "ink": other})


def _for_artwork(own: Colour | None) -> Iterator[Recipe]:
    """A logo or a cut-out stays exact in the first few, and is redrawn in the rest."""
    ink, tint = _two_inks(own)[0], _tint(own)
    yield Recipe("Cut-out", {})
    yield Recipe("Liquid cut-out, tinted", {"dots": "liquid", "finders": "rounded", "ink": ink, "paper": tint})
    yield Recipe("Lined cut-out, black", {"dots": "lines", "finders": "rounded", "ink": _BLACK})
    yield Recipe("Square cut-out", {"dots": "square", "ink": ink, "paper": _CREAM})
    yield Recipe("Engraved cut-out", {"medium": "engraving", "compose": "cutout", "ink": ink})
    yield Recipe("Mosaic cut-out", {"medium": "mosaic", "compose": "cutout", "paper": tint})
    yield Recipe("Woodcut, one ink", {"medium": "woodcut", "ink": ink, "paper": _CREAM})
    yield Recipe("Halftone, one ink", {"medium": "halftone", "ink": _BLACK})
    yield from _for_any(ink, {"paper": tint})


def _for_any(ink: str, ground: dict[str, str]) -> Iterator[Recipe]:
    yield Recipe("Oil", {"medium": "oil", **ground})
    yield Recipe("Mosaic", {"medium": "mosaic", **ground})
    yield Recipe("Coarse engraving, one ink", {"medium": "engraving", "detail": 0, "ink": ink})


def _main_colour(pixels: Pixels) -> Colour | None:
    """The common colour that makes the best ink. Yellow does not, since it turns muddy. None if the picture is grey."""
    colours = within(pixels, _SAMPLE_SIDE).reshape(-1, 3)
    vivid = colours[np.ptp(colours, axis=1) >= _GREY]
    if len(vivid) < _SAMPLE_SIDE / 2:
        return None
    hues, worth = 3 * vivid.argmax(1) + vivid.argmin(1), np.ptp(shade(vivid, _INK_LUMA), axis=1) ** 4
    return as_colour(np.average(vivid, 0, worth * (hues == np.bincount(hues, worth).argmax())))


def _two_inks(own: Colour | None) -> tuple[str, str]:
    """A deep shade of the picture's own colour, and the printer's ink that differs most from that."""
    ink = as_colour(shade(own, _INK_LUMA)) if own else _PRINTERS_INKS[0]
    return written(ink), written(max(_PRINTERS_INKS, key=lambda one: np.abs(np.subtract(one, ink)).sum()))


def _tint(own: Colour | None) -> str:
    return written(as_colour(shade(own, _TINT_LUMA, _TINT_CHROMA))) if own else _CREAM


def _without_colours(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in ("ink", "paper")}
