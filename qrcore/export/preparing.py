"""Preparing a finished code for one format: its size in print, its colours, and what the format cannot keep."""

import math
from dataclasses import replace

import numpy as np
from PIL import Image

from ..errors import QrError
from ..options.export import Prepress
from ..picture import Pixels
from ..picture.animation import Animation, paced
from ..picture.files import MOST_PIXELS, require_size
from ..picture.palette import as_colour, luma_of
from ..picture.raster import ColourSpace, Raster
from ..picture.resize import resize
from ..render.outlines import Shape, rectangle
from ..render.raster import fill
from ..symbol.frame import Colour
from .artwork import Artwork
from .clearing import without_paper
from .cutting import with_bleed, within_own_bleed
from .document import Cut, Document
from .filling import filled
from .flat import flat_areas
from .formats import Format
from .inks import BLACK, WHITE, ink_values, open_press
from .knockout import knocked_out
from .logo import with_vector_logo
from .losses import losses
from .printing import MM_PER_INCH, bleed_width
from .restoring import restore, separated, storable
from .shapes import NonzeroShape, colours_of

_PRINT_DPI, _ONE_BIT_DPI = 300, 600  # Shapes are drawn for print with at least this. One bit has no anti-aliasing.


def prepare(artwork: Artwork, target: Format, width: float | None, prepress: Prepress) -> tuple[Document, list[str]]:
    """The document to write, and the notes for the user. `width` is that of the trimmed print, in millimetres."""
    target, bleed_mm = _narrowed(target, artwork, prepress), bleed_width(prepress)
    dpi = _dpi(artwork, target, width and width + 2 * bleed_mm * prepress.bleed_included)
    if bleed_mm and dpi is None:
        raise QrError("Bleed needs a print size, and this file has none. Give the printed width, and save it as .pdf.")
    bleed = bleed_mm * (dpi or 0) / MM_PER_INCH
    added = 0 if prepress.bleed_included else math.ceil(bleed)
    outer = artwork.size[0] + 2 * added, artwork.size[1] + 2 * added
    require_size(*outer, "The result")

    is_separated = "CMYK" in target.modes and (prepress.profile or artwork.code.palette.process)
    needs_shapes = target.vector or prepress.bits or is_separated or (width and dpi and dpi < _PRINT_DPI)
    artwork, notes = with_vector_logo(artwork) if needs_shapes else (artwork, [])
    notes *= target.vector
    two_colours = _two_colours(artwork) if prepress.bits == 1 else None
    source, shown, lost = _source(artwork, target, prepress)
    document = Document(
        (source,),
        dpi,
        artwork.background,
        cut=Cut(crop_marks=prepress.crop_marks),
        origin=artwork.code.frame.box[:2],
        pitch=artwork.code.pitch,
        palette=artwork.code.palette,
        spot=_spot(artwork, prepress) if target.separations else None,
    )
    scale, is_animated = 1, artwork.animation and target.shortest_frame
    # A painting has no shapes of its own, so it needs pixels even in a vector file.
    needs_pixels = not (target.vector and artwork.has_outlines)
    if width and dpi and artwork.has_any_size and needs_pixels and not is_animated:
        scale = _print_scale(outer, (_ONE_BIT_DPI if two_colours else _PRINT_DPI) / dpi, target)
    if artwork.animation and target.shortest_frame:
        document = _animated(document, artwork, artwork.animation, target.shortest_frame)
    elif target.vector and scale == 1:
        is_vector = artwork.has_outlines and not artwork.shows_source
        document = _with_shapes(replace(document, is_vector=is_vector), artwork, source, shown)
    else:
        document = _as_raster(document, artwork, shown, scale, bool(target.alpha))
    if two_colours:
        document = _in_one_bit(document, two_colours, target)
    if bleed and prepress.bleed_included:
        document = within_own_bleed(document, artwork, scale * bleed)
    elif bleed:
        document = with_bleed(document, artwork.code, scale * bleed)
    return document, notes + lost + losses(artwork, source, document, target, width, prepress)


def _narrowed(target: Format, artwork: Artwork, prepress: Prepress) -> Format:
    """What the format can hold in a 1-bit file or in an animation, which is less than in other files."""
    if prepress.bits and prepress.bits not in target.bits:
        raise QrError(f"{target.name} cannot have {prepress.bits} bit a pixel. Save it as .png or .tif.")
    if prepress.bits == 1:
        return replace(target, name=f"1-bit {target.name}", modes=("L",), bits=(1,), alpha=0, shortest_frame=None)
    return replace(target, modes=(), bits=(8,)) if artwork.animation and target.animation else target


def _dpi(artwork: Artwork, target: Format, width: float | None) -> float | None:
    """A code is drawn in square pixels, so a source's resolution across is taken for both directions."""
    if not target.dpi:
        return None
    if width:
        return artwork.size[0] * MM_PER_INCH / width
    own = artwork.source_dpi
    return own[0] if own and own[0] > target.least_dpi else target.usual_dpi


def _source(artwork: Artwork, target: Format, prepress: Prepress) -> tuple[Raster, Pixels, list[str]]:
    """The source in the form that the file will have, how it looked before drawing, and notes on what it lost."""
    original, palette = artwork.original, artwork.code.palette
    if prepress.bits == 1:
        return *_blank(artwork, ColourSpace("L")), []
    # A drawing that is all shapes has replaced its source, unless that was flat too.
    if original and (not artwork.is_all_shapes or flat_areas(Raster(original.pixels))):
        source, shown = original.raster, original.pixels
    else:
        source, shown = _blank(artwork, original.raster.space if original else ColourSpace())
    notes: list[str] = []
    names_inks = palette.process and not (target.separations or target.lossy)  # Only a CMYK picture can hold them.
    if "CMYK" in target.modes and (prepress.profile or names_inks):
        source, notes = separated(source, open_press(prepress.profile) if prepress.profile else ColourSpace("CMYK"))
        if artwork.is_all_shapes:
            (source, shown), notes = _blank(artwork, source.space), []
    source, lost = storable(source, artwork, target)
    return source, shown, notes + lost


def _blank(artwork: Artwork, space: ColourSpace) -> tuple[Raster, Pixels]:
    """A source of one pixel of the artwork's ground, and how it looks."""
    shown = artwork.underlay[:1, :1]
    values = 255 * ink_values(as_colour(shown[0, 0]), space, artwork.code.palette)
    return Raster(values.round().astype(np.uint8)[None, None], space), shown


def _spot(artwork: Artwork, prepress: Prepress) -> str | None:
    ink = artwork.code.palette.ink
    if prepress.spot and artwork.code.palette.gradient:
        raise QrError("A spot colour is one flat ink, and this ink is a gradient. Leave out spot, or give one colour.")
    if prepress.spot and not any(shape.colour == ink and shape.opacity == 1 for shape in artwork.shapes):
        raise QrError("This code has no shapes in solid ink, so there is nothing to print as a spot colour. Set ink.")
    return prepress.spot or None


def _animated(document: Document, artwork: Artwork, animation: Animation, shortest: int) -> Document:
    durations, frames = paced(animation.durations, shortest), []
    for index in durations:
        pixels = animation.frames[index]
        own = animation.transparent[index] if animation.transparent else Raster(pixels)
        frames.append(restore(artwork, pixels, own.in_srgb().in_eight_bits(), own.shown(artwork.background)))
    document = replace(document, frames=tuple(frames), durations=tuple(durations.values()), plays=animation.plays)
    return without_paper(document) if document.palette.transparent else document


def _with_shapes(document: Document, artwork: Artwork, source: Raster, shown: Pixels) -> Document:
    """A drawing in one ink, or on transparent paper, has holes in place of its shapes of paper."""
    pixels, shapes, palette = artwork.underlay, artwork.shapes, document.palette
    if shapes and (pixels == palette.ink).all():  # A dark ground is ink too.
        box = (np.r_[0, 0, artwork.size] - np.tile(document.origin, 2)) / document.pitch
        pixels, shapes = np.full_like(pixels, palette.paper), (Shape((rectangle(*box),), palette.ink), *shapes)
    document = replace(document, frames=(restore(artwork, pixels, source, shown),), shapes=shapes)
    if palette.transparent:
        return without_paper(document, keeps_logo=source.alpha is not None)
    paper = as_colour(pixels[0, 0])
    if len(flat_areas(document.picture) or ()) != 1 or len(colours_of(*shapes) - {paper}) != 1:
        return document
    document = replace(document, shapes=knocked_out(shapes, lambda shape: colours_of(shape) == {paper}))
    return replace(document, background=WHITE, is_ink_alone=True) if paper == WHITE else document


def _print_scale(size: tuple[int, int], wanted: float, target: Format) -> int:
    """A whole factor, so that the edges of the symbol and of its ground stay on those of pixels."""
    most = min(math.sqrt(MOST_PIXELS / math.prod(size)), target.longest_side / max(size))
    return max(min(math.ceil(round(wanted, 6)), math.floor(most)), 1)


def _as_raster(document: Document, artwork: Artwork, shown: Pixels, scale: int, keep_alpha: bool) -> Document:
    """The finished picture. Its shapes are filled anew if it is enlarged, is transparent, or needs inks of its own."""
    source = document.picture
    is_cmyk = source.space.mode == "CMYK"
    keep_alpha = keep_alpha and not is_cmyk  # Few programs read CMYK with alpha.
    is_clear = keep_alpha and document.palette.transparent
    pixels, shapes = artwork.pixels, artwork.shapes[:0]
    if scale > 1 or is_clear:
        pixels, shapes = artwork.underlay, artwork.shapes
    elif is_cmyk:  # Translucent marks were planned as they blend in sRGB, and never cover an opaque shape.
        marks = [shape for shape in artwork.shapes if shape.opacity < 1 and not isinstance(shape, NonzeroShape)]
        pixels = fill(marks, artwork.underlay, artwork.code)
        shapes = tuple(shape for shape in artwork.shapes if shape not in marks)
    picture = restore(artwork, pixels, source, shown, keep_alpha)
    if scale > 1:
        if artwork.is_all_shapes:
            values = picture.values.repeat(scale, 1).repeat(scale, 0)
        else:
            values = picture.space.from_srgb(artwork.underlay_at(scale))
        alpha = None if picture.alpha is None else resize(picture.alpha, values.shape[1::-1])
        picture = Raster(values, picture.space, alpha)
        origin, dpi = (scale * document.origin[0], scale * document.origin[1]), document.dpi and scale * document.dpi
        document = replace(document, origin=origin, pitch=scale * document.pitch, dpi=dpi)
    document = replace(document, frames=(picture,), shapes=shapes)
    document = without_paper(document) if is_clear else document
    return replace(document, frames=(filled(document) if shapes else document.picture,), shapes=())


def _two_colours(artwork: Artwork) -> tuple[Colour, Colour]:
    """The darker and the lighter colour of a drawing that has only two."""
    found = Image.fromarray(artwork.underlay).getcolors(2) or ()
    colours = {as_colour(np.array(colour)) for _, colour in found} | colours_of(*artwork.shapes)
    if not found or len(colours) != 2 or any(shape.opacity < 1 for shape in artwork.shapes):
        raise QrError(
            "This code has more than two colours, so it cannot be saved with 1 bit a pixel. "
            "Draw it in one ink, with a printed medium such as woodcut, or leave bits out."
        )
    dark, light = sorted(colours, key=lambda colour: float(luma_of(colour)))
    return dark, light


def _in_one_bit(document: Document, colours: tuple[Colour, Colour], target: Format) -> Document:
    grey = document.picture
    middle = int(grey.space.from_srgb(np.array([colours], np.uint8)).mean())
    picture = replace(grey, values=(grey.values > middle) * np.uint8(255))
    return replace(document, frames=(picture,), two_colours=colours if target.palette else (BLACK, WHITE))
