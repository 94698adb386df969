"""Choosing a code's ink and paper: from a photograph, from flat artwork's own colours, or as the user names them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..errors import QrError
from ..options.making import Colours
from ..symbol.code import Gradient, Palette
from ..symbol.frame import Colour
from . import LUMA, Pixels
from .cmyk import cmyk_on_screen, cmyk_percents, process_colours
from .css_colours import css_colour
from .gradients import css_gradient
from .resize import resize

_LEAST_CONTRAST = 0.4  # With less luma than this between ink and paper, a print does not scan reliably.
_LEAST_LIGHT = 0.54  # On a white page, a decoder reads any colour with less luma than this as dark.
_FAIR_LIGHT = 0.68  # In a pair of colours that we suggest, the lighter has at least this luma.
_GOOD_CONTRAST, _FAIR_CONTRAST = 0.6, 0.5  # A colour that we choose has good contrast if it can, and at least fair.
_SHADE_CONTRAST = _GOOD_CONTRAST + 0.1  # If none of the picture's colours will do, a shade gets this contrast.
_PAPER_LUMA = (0.25, 0.6), (0.85, 0.93)  # Maps the luma of a photograph's edge to the luma of its paper.
_PAPER_CHROMA, _INK_CHROMA = 0.07, 0.22  # The most that the tinted paper and ink may span across their channels.
_INK_LUMA, _INK_BOOST = 0.17, 1.5  # Of the ink that is taken from a photograph: its luma, and the factor on its chroma.
_WARMING = 0.4  # The share of its yellow that a dark shade loses from its green.
_DARKEST = 0.03  # No shade that we choose has less luma than this.
_LIGHT_GROUND = 0.54  # A flat ground with more luma than this serves as the paper, and a darker one as the ink.
_LIGHT_INK = 1 - _LEAST_CONTRAST  # An ink with more luma than this gets a dark paper, for a light-on-dark code.
_SAMPLE_SIDE, _RIM = 48, 10  # A photograph's tint is taken from the rim of a copy of this size.


def luma_of(colours: np.ndarray | Colour) -> np.ndarray:
    """The luma, in 0..1, of colours [..., 3] in 0..255."""
    return np.asarray(colours) @ np.array(LUMA) / 255


def shade(
    colours: np.ndarray | Colour, luma: np.ndarray | float, most_chroma: np.ndarray | float = 1, boost: float = 1
) -> np.ndarray:
    """Colours [..., 3] in 0..255 with another luma. Hue is kept. Chroma is scaled by `boost`, as far as it fits."""
    target = np.clip(luma, 0, 1)[..., None]
    chroma = np.asarray(colours) / 255 - luma_of(colours)[..., None]
    above, below = (1e-6 + (sign * chroma).max(-1, keepdims=True).clip(0) for sign in (1, -1))
    scale = np.minimum(np.minimum((1 - target) / above, target / below), most_chroma / (above + below))
    return 255 * (target + scale.clip(max=boost) * chroma)


def warmed(colours: np.ndarray | Colour) -> np.ndarray:
    """Colours [..., 3] with their yellows turned towards orange, so that a dark shade is brown and not olive."""
    red, green, blue = np.moveaxis(np.asarray(colours, float), -1, 0)
    yellow = (np.minimum(red, green) - blue - 2 * (green - red).clip(0) - (red - green).clip(0) / 2).clip(0)
    return np.stack([red, green - _WARMING * yellow, blue], -1)


def as_colour(values: np.ndarray) -> Colour:
    red, green, blue = np.rint(values).clip(0, 255).astype(int).tolist()
    return red, green, blue


def parse_colour(name: str, written: str | None) -> Colour | None:
    """The colour that the option `name` was given, as CSS writes it. None if it was left empty."""
    if written is None or (isinstance(written, str) and written.strip().lower() in ("", "auto")):
        return None
    if isinstance(written, str) and (inks := cmyk_percents(name, written)):
        return cmyk_on_screen(inks)
    colour = css_colour(written) if isinstance(written, str) else None
    if colour is None:
        raise QrError(f"{name} cannot be {written!r}. Give a CSS colour, such as navy or #14284b.")
    if colour.alpha < 1:
        raise QrError(f"{name} cannot be {written!r}, which is not opaque. Only paper may be transparent, and wholly.")
    return colour.rgb


def named_colours(colours: Colours) -> tuple[Colour | None, Colour | None]:
    """The ink and the paper that the user named. Colours with too little contrast are refused.

    Of a gradient, the ink is the stop with the least contrast. For transparent paper, white or black stands in.
    """
    finder_ink, gradient = parse_colour("finder_ink", colours.finder_ink), _gradient(colours)
    inks = [colour for _, colour in gradient.stops] if gradient else [*filter(None, [parse_colour("ink", colours.ink)])]
    is_light = bool(inks and luma_of(np.mean(inks, 0)) > _LIGHT_INK)
    paper = ((0, 0, 0) if is_light else (255, 255, 255)) if _is_clear(colours) else parse_colour("paper", colours.paper)
    if inks and not paper:
        _require_one_paper([*inks, *filter(None, [finder_ink])])
    is_light = bool(inks and luma_of(inks[0]) > luma_of(paper)) if paper else is_light
    ink = (min if is_light else max)(inks, key=lambda colour: float(luma_of(colour)), default=None)
    if paper and not ink and 1 - _FAIR_LIGHT < luma_of(paper) < _LEAST_LIGHT:
        nearest_paper = written(as_colour(shade(paper, _FAIR_LIGHT)))
        raise QrError(
            f"The paper {colours.paper} is a mid-tone, which no ink contrasts with enough to scan. "
            f"The nearest paper that works is {nearest_paper}."
        )
    if ink and paper:
        _require_contrast("gradient's colour" if gradient else "ink", ink, paper, is_light)
    return ink, paper


def photograph_palette(square: Pixels, colours: Colours) -> Palette:
    """A pale and a deep tint of the colour at the rim of the symbol's `square`, unless the user named others."""
    rim = np.pad(np.zeros((_SAMPLE_SIDE - 2 * _RIM,) * 2, bool), _RIM, constant_values=True)
    colours_at_rim = resize(square, (_SAMPLE_SIDE, _SAMPLE_SIDE))[rim]
    tint = as_colour(colours_at_rim.mean(0))
    pale = as_colour(shade(tint, np.interp(luma_of(tint), *_PAPER_LUMA), _PAPER_CHROMA))
    if luma_of(usual := as_colour(np.median(colours_at_rim, 0))) > luma_of(pale):  # White stays white.
        pale = usual
    deep = as_colour(shade(warmed(tint), _INK_LUMA, _INK_CHROMA, _INK_BOOST))
    ink, paper = named_colours(colours)
    if not paper and (finder_ink := parse_colour("finder_ink", colours.finder_ink)):
        pale = _contrasting(finder_ink, [pale], 1)
    if ink is None and paper is None:
        return _as_asked(Palette(deep, pale), colours)
    paper = paper or _contrasting(ink or deep, [pale, deep], _LIGHT_INK)
    return _as_asked(Palette(ink or _contrasting(paper, [deep, pale]), paper, exact=True, named=True), colours)


def artwork_palette(own: Sequence[Colour], ground: Colour, colours: Colours) -> Palette:
    """Flat artwork's ground, and the most used of its `own` colours that contrasts with it."""
    ink, paper = named_colours(colours)
    if not (is_named := bool(ink or paper)):
        ink, paper = (None, ground) if luma_of(ground) > _LIGHT_GROUND else (ground, None)
    paper = paper or _contrasting(ink or ground, [ground, *own], _LIGHT_INK)
    ink = ink or _contrasting(paper, [*own, ground])
    return _as_asked(Palette(ink, paper, exact=True, named=is_named), colours)


def with_more_contrast(palette: Palette, share: float) -> Palette:
    """The two colours moved apart, towards black and white, by `share` of the way. Named colours stay."""
    if palette.named or share <= 0:
        return palette
    ink, paper = (
        as_colour(shade(colour, luma_of(colour) + min(share, 1) * (end - luma_of(colour))))
        for colour, end in zip((palette.ink, palette.paper), (1, 0) if is_inverted(palette) else (0, 1), strict=True)
    )
    return replace(palette, ink=ink, paper=paper)


def has_good_contrast(palette: Palette) -> bool:
    inks = np.array([palette.ink, palette.finder_ink or palette.ink])
    return bool(np.abs(luma_of(inks) - luma_of(palette.paper)).min() >= _GOOD_CONTRAST)


def is_inverted(palette: Palette) -> bool:
    return bool(luma_of(palette.ink) > luma_of(palette.paper))


def _gradient(colours: Colours) -> Gradient | None:
    return css_gradient(str(colours.ink), partial(parse_colour, "A gradient's colour"))


def _is_clear(colours: Colours) -> bool:
    return isinstance(colours.paper, str) and bool((colour := css_colour(colours.paper)) and colour.alpha == 0)


def _as_asked(palette: Palette, colours: Colours) -> Palette:
    """The palette with all else that the user named. Its paper may have been chosen since `named_colours` ran."""
    gradient, finder_ink = _gradient(colours), parse_colour("finder_ink", colours.finder_ink)
    for _, colour in gradient.stops if gradient else ():
        _require_contrast("gradient's colour", colour, palette.paper, is_inverted(palette))
    if finder_ink:
        _require_contrast("finder_ink", finder_ink, palette.paper, is_inverted(palette))
    return replace(
        palette,
        process=process_colours(colours),
        gradient=gradient,
        finder_ink=finder_ink,
        transparent=_is_clear(colours),
        asked=colours,
    )


def _require_one_paper(inks: Sequence[Colour]) -> None:
    """The paper that we choose is light for dark inks, and dark for light ones."""
    dark, light = (extreme(inks, key=lambda colour: float(luma_of(colour))) for extreme in (min, max))
    if luma_of(dark) <= _LIGHT_INK < luma_of(light):
        darker = written(as_colour(shade(light, 1 - _GOOD_CONTRAST)))
        raise QrError(
            f"The ink {written(dark)} needs a light paper and {written(light)} a dark one, so one would have too "
            f"little contrast to scan. Use only dark inks or only light ones, such as {darker} for {written(light)}."
        )


def _require_contrast(name: str, ink: Colour, paper: Colour, is_light: bool) -> None:
    """`is_light` says that the code is light on dark."""
    dark, light = luma_of(np.array([paper, ink] if is_light else [ink, paper]))
    if light - dark < _LEAST_CONTRAST or light < _LEAST_LIGHT:
        nearest = [written(colour) for colour in _nearest_pair(ink, paper, is_light)]
        raise QrError(
            f"The {name} {written(ink)} and the paper {written(paper)} have too little contrast to scan. "
            f"The nearest pair that works is {name} {nearest[0]} on paper {nearest[1]}."
        )


def _contrasting(given: Colour, candidates: Sequence[Colour], light: float = _LIGHT_GROUND) -> Colour:
    """The first candidate that contrasts well with `given`, or else a shade of the one that comes closest."""
    direction = -1 if luma_of(given) > light else 1
    contrasts = direction * (luma_of(np.array(candidates)) - luma_of(given))
    if (good := contrasts >= _GOOD_CONTRAST).any():
        return candidates[int(good.argmax())]
    if contrasts.max() >= _FAIR_CONTRAST and direction < 0:  # A dim paper scans worse than a pale ink.
        return candidates[int(contrasts.argmax())]
    target = np.clip(luma_of(given) + direction * _SHADE_CONTRAST, _DARKEST, 1)
    return as_colour(shade(candidates[int(contrasts.argmax())], target))


def _nearest_pair(ink: Colour, paper: Colour, is_light: bool) -> tuple[Colour, Colour]:
    """Shades of the two that scan well. The ink moves first, and is the lighter of the two if `is_light`."""
    ink_luma, paper_luma = luma_of(np.array([ink, paper]))
    if is_light:
        paper_luma = min(paper_luma, 1 - _FAIR_LIGHT)
        ink_luma = max(ink_luma, paper_luma + _FAIR_CONTRAST, _FAIR_LIGHT)
    else:
        paper_luma = max(paper_luma, _FAIR_LIGHT)
        ink_luma = min(ink_luma, paper_luma - _FAIR_CONTRAST)
    return as_colour(shade(ink, ink_luma)), as_colour(shade(paper, paper_luma))


def written(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)
