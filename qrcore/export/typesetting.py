"""Setting one line of text as outlines: ordered by Unicode's bidirectional algorithm, and shaped by HarfBuzz."""

import unicodedata
from itertools import groupby

import numpy as np
import uharfbuzz as hb
from bidi import algorithm as bidi

from ..errors import QrError
from ..render.outlines import Contour
from .fonts import family_of, fonts_covering
from .pen import Pen

_DIRECTION_CONTROLS = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
_MOST_NAMED = 5  # missing characters that a refusal lists


def typeset(text: str, face: hb.Face, boldness: float = 0) -> list[Contour]:
    """The text's outlines in ems, with the baseline at y = 0 and y running down. `boldness` thickens them."""
    font, pen, missing = hb.Font(face), Pen(), ""
    font.synthetic_bold = boldness
    for run, is_right_to_left in _runs(text):
        buffer = hb.Buffer()
        buffer.add_codepoints([ord(character) for character in run])
        buffer.direction = "rtl" if is_right_to_left else "ltr"
        buffer.cluster_level = hb.BufferClusterLevel.CHARACTERS
        buffer.language = "und"  # Otherwise the letter forms would depend on the machine's locale.
        buffer.guess_segment_properties()
        hb.shape(font, buffer)
        for glyph, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            drawn, start = len(pen.contours), pen.origin
            pen.origin = start + np.array([position.x_offset, position.y_offset])
            font.draw_glyph_with_pen(glyph.codepoint, pen)
            pen.origin = start + np.array([position.x_advance, position.y_advance])
            # A colour emoji font has glyphs for symbols, but no outlines.
            is_blank = len(pen.contours) == drawn and unicodedata.category(run[glyph.cluster]) == "So"
            if glyph.codepoint == 0 or is_blank:
                missing += run[glyph.cluster]
    if missing:
        raise _missing_glyphs(text, missing, face)
    return [contour * (1, -1) / face.upem for contour in pen.contours]


def _missing_glyphs(text: str, missing: str, face: hb.Face) -> QrError:
    named = ", ".join(f"{one!r} (U+{ord(one):04X})" for one in list(dict.fromkeys(missing))[:_MOST_NAMED])
    others = [family for family in fonts_covering(text) if family != family_of(face)]
    remedy = f"These installed fonts have them: {', '.join(others)}." if others else "No installed font has them all."
    return QrError(f"{family_of(face)} cannot draw {named} in the caption. Set font to one that can. {remedy}")


def _runs(text: str) -> list[tuple[str, bool]]:
    """Stretches of one script and one direction, from left to right, each with whether it reads right to left."""
    text = "".join(one for one in text if unicodedata.bidirectional(one) not in _DIRECTION_CONTROLS)
    scripts = [_script(one) for one in text]
    script = next(filter(None, scripts), None)
    for index, own in enumerate(scripts):  # Spaces, digits and marks belong to the script before them.
        script = scripts[index] = own or script
    groups = groupby(zip(text, _levels(text), scripts, strict=True), key=lambda item: item[1:])
    runs = [("".join(item[0] for item in items), level) for (level, _), items in groups]
    for level in range(max((level for _, level in runs), default=0), 0, -1):  # rule L2 of the algorithm
        stretches = [(is_deep, list(items)) for is_deep, items in groupby(runs, key=lambda run: run[1] >= level)]
        runs = [run for is_deep, items in stretches for run in (items[::-1] if is_deep else items)]
    return [(run, level % 2 == 1) for run, level in runs]


def _levels(text: str) -> list[int]:
    """Each character's embedding level. The algorithm drops joiners, so they are given to it as combining marks."""
    known = "".join("\u0300" if unicodedata.bidirectional(one) in ("BN", "") else one for one in text)
    storage, level = bidi.get_empty_storage(), bidi.get_base_level(known)
    storage.update(base_level=level, base_dir="LR"[level])
    bidi.get_embedding_levels(known, storage)
    bidi.explicit_embed_and_overrides(storage)
    for resolve in (bidi.resolve_weak_types, bidi.resolve_neutral_types, bidi.resolve_implicit_levels):
        resolve(storage, False)
    levels, opening = [character["level"] for character in storage["chars"]], []
    for index, one in enumerate(text):  # The library predates rule N0, which gives a pair of brackets one direction.
        if unicodedata.category(one) == "Ps":
            opening.append(levels[index])
        elif unicodedata.category(one) == "Pe" and opening:
            levels[index] = opening.pop()
    return levels


def _script(character: str) -> str | None:
    buffer = hb.Buffer()
    buffer.add_codepoints([ord(character)])
    buffer.guess_segment_properties()
    return buffer.script
