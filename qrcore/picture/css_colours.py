"""Reading a colour as CSS writes it, for the options and for SVG files."""

from typing import TYPE_CHECKING, NamedTuple

import tinycss2
from tinycss2.ast import Node

from ..symbol.frame import Colour

if TYPE_CHECKING:
    from coloraide import Color

_SCALES = {"rgb": (255, 255, 255), "hsl": (1, 100, 100), "hwb": (1, 100, 100)}  # From coloraide's channels to CSS's.
_SPACES = {"rgb": "srgb", "xyz": "xyz-d65"}  # Where coloraide's name differs.


class CssColour(NamedTuple):
    rgb: Colour  # sRGB
    alpha: float  # from 0 to 1


def css_colour(written: str) -> CssColour | None:
    """None if the text is not a colour. As in a browser with a light theme, and clipped to sRGB."""
    try:
        colour = _colour(tinycss2.parse_one_component_value(written.lower(), skip_comments=True)).convert("srgb").clip()
    except (ValueError, LookupError, ArithmeticError, TypeError, RecursionError):
        return None
    red, green, blue = (int(255 * channel + 0.5) for channel in colour.coords(nans=False))
    return CssColour((red, green, blue), colour.alpha(nans=False))


def comma_separated(tokens: list[Node]) -> list[list[Node]]:
    """The tokens of each item of a list, without white space."""
    items: list[list[Node]] = [[]]
    for token in tokens:
        if token == ",":
            items.append([])
        elif token.type not in ("whitespace", "comment"):
            items[-1].append(token)
    return items


def _colour(token: Node) -> "Color":
    """coloraide reads CSS Color 4. The functions of CSS Color 5, which take other colours, are worked out here."""
    from coloraide import Color

    if token.type == "function":
        items = comma_separated(token.arguments)
        if token.name == "light-dark":
            return _colour(items[0][0])
        if token.name == "color-mix":
            return _mixed(items)
        if items[0][0].serialize() == "from":
            return Color(_relative(token.name, _colour(items[0][1]), items[0][2:]))
    return Color(token.serialize())


def _mixed(items: list[list[Node]]) -> "Color":
    """The items are `in hsl longer hue`, `red 30%` and `blue`."""
    words = [token.serialize() for token in items[0]] if len(items) == 3 else ["in", "oklab"]
    [one], [other] = ([_colour(token) for token in item if token.type != "percentage"] for item in items[-2:])
    first, second = ([token.value for token in item if token.type == "percentage"] for item in items[-2:])
    share = first[0] if first else 100 - second[0] if second else 50
    total = share + second[0] if second else 100
    space, hue = _SPACES.get(words[1], words[1]), words[2] if len(words) > 2 else "shorter"
    mixed = one.mix(other, 1 - share / total, space=space, hue=hue)
    return mixed.set("alpha", mixed.alpha() * min(total / 100, 1))


def _relative(function: str, origin: "Color", tokens: list[Node]) -> str:
    """A colour such as `rgb(from navy r g calc(b / 2))`, written with numbers alone."""
    space = letters = function = function.removesuffix("a")
    if function == "color":
        space, tokens = tokens[0].serialize(), tokens[1:]
        letters = "xyz" if space.startswith("xyz") else "rgb"
    values = origin.convert(_SPACES.get(space, space)).coords(nans=False)
    scales = _SCALES.get(space, (1, 1, 1))
    channels = {letter: value * scale for letter, value, scale in zip(letters[-3:], values, scales, strict=True)}
    channels["alpha"] = origin.alpha(nans=False)
    parts = [
        f"{_number(token, channels):f}"
        if token.type == "function" or token.serialize() in channels
        else token.serialize()
        for token in tokens
    ]
    alpha = [] if "/" in parts else ["/", f"{channels['alpha']:f}"]
    return f"{function}({' '.join([space] * (function == 'color') + parts + alpha)})"


def _number(token: Node, channels: dict[str, float]) -> float:
    """The value of a number, a channel's name, or a calculation with them."""
    if token.type == "function":
        values = [_sum(item, channels) for item in comma_separated(token.arguments)]
        if token.name == "clamp":
            return max(values[0], min(values[1:]))
        return {"calc": values[0], "min": min(values), "max": max(values)}[token.name]
    if token.type == "() block":
        return _sum(comma_separated(token.content)[0], channels)
    return token.value if token.type == "number" else channels[token.serialize()]


def _sum(tokens: list[Node], channels: dict[str, float]) -> float:
    terms = [_number(tokens[0], channels)]
    for operator, operand in zip(tokens[1::2], tokens[2::2], strict=True):
        value = _number(operand, channels)
        if operator in ("*", "/"):
            terms[-1] *= value if operator == "*" else 1 / value
        else:
            terms.append({"+": value, "-": -value}[operator.serialize()])
    return sum(terms)
