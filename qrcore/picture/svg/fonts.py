"""The fonts that an SVG's text is set in. resvg reports no missing font or letter, so samples are drawn to find out."""

import unicodedata
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from .markup import Undrawable
from .resvg import DEFAULT_FONT, rasterise

_GENERIC = {"serif", "sans-serif", "sans", "monospace", "cursive", "fantasy", "system-ui", "-apple-system", ""}
_INSTALLED = {"skip_system_fonts": False, "font_files": [str(DEFAULT_FONT)]}
_DEFAULTS = ("font_family", "serif_family", "sans_serif_family")
FONT_OPTIONS = _INSTALLED | dict.fromkeys(_DEFAULTS, "DejaVu Sans")

_NO_LETTER = "\U0003fffd"  # Unicode has not assigned it, so it is drawn as the box for a missing letter.
_SIZE = 12  # pixels, of a sample's font
_MOST_NAMED = 5


def font_notes(families: set[str]) -> list[str]:
    """A note that names those of the families that are not installed, if there are any."""
    named = sorted(family for family in families if family.lower() not in _GENERIC)
    samples = _samples([(family, "Aa") for family in named], **_INSTALLED, **dict.fromkeys(_DEFAULTS, "no fallback"))
    missing = [repr(family) for family, sample in zip(named, samples, strict=True) if not sample.any()]
    if not missing:
        return []
    return [
        f"The SVG's text was set in another font, because no installed font is named {_some(missing)}. "
        "Install what is missing, or convert the text to outlines."
    ]


def require_letters(text: str) -> None:
    """Refuse letters that no installed font has, which would be drawn as boxes."""
    letters = sorted(letter for letter in set(text) if not letter.isascii() and _is_visible(letter))
    if not letters:
        return
    box, *samples = _samples([("DejaVu Sans", letter) for letter in (_NO_LETTER, *letters)], **FONT_OPTIONS)
    if missing := [repr(letter) for letter, sample in zip(letters, samples, strict=True) if (sample == box).all()]:
        raise Undrawable(
            f"has text with {_some(missing)}, which no installed font has. Install its font, or convert the text to "
            "outlines."
        )


def _is_visible(letter: str) -> bool:
    category = unicodedata.category(letter)
    return category[0] != "Z" and category not in ("Cc", "Cf")


def _samples(texts: list[tuple[str, str]], **options: object) -> list[np.ndarray]:
    """The opacity of each text, drawn in its family."""
    if not texts:
        return []
    lines = "".join(
        f'<text x="{_SIZE}" y="{(3 * row + 2) * _SIZE}" font-family={quoteattr(repr(family))}>{escape(text)}</text>'
        for row, (family, text) in enumerate(texts)
    )
    size = f'width="{3 * _SIZE}" height="{3 * _SIZE * len(texts)}" font-size="{_SIZE}"'
    sheet = rasterise(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{lines}</svg>', **options)
    return np.split(np.asarray(sheet)[..., 3], len(texts))


def _some(names: list[str]) -> str:
    return " or ".join(names[:_MOST_NAMED]) + " and others" * (len(names) > _MOST_NAMED)
