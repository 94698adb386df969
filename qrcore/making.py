"""`qrcore.make`."""

import os
from dataclasses import replace

from .export.caption import BAND, FRAME_ROOM, caption_outlines
from .options.export import Caption
from .options.making import MEDIUM, PIXELS, QUIET_ZONE, ROBUSTNESS, Choices, Colours, Composition, Look
from .options.placement import Placement
from .options.sources import EXTEND
from .options.style import Styling
from .picture.files import PictureSource, open_mask, open_picture
from .picture.placement import placement_or_usual
from .progress import Progress, part, silent
from .render.animation import require_animatable
from .render.methods import METHODS, require_method_suits
from .result import Result
from .solving import Request
from .stages import draw, mark, open_source, restyle, sized, solve


def make(
    picture: PictureSource,
    text: str,
    robustness: float = ROBUSTNESS.default,
    priority: PictureSource | None = None,
    version: int | None = Choices.version,
    level: str | None = Choices.level,
    method: str = Look.method,
    *,
    medium: str = MEDIUM.default,
    detail: float = Look.detail,
    seed: int = Look.seed,
    compose: str = Composition.compose,
    subject: PictureSource | None = None,
    subject_size: float | None = Composition.subject_size,
    estimator: str | None = None,
    mask: int | None = Choices.mask,
    rotation: int | None = Choices.rotation,
    free_space: str = Choices.free_space,
    faces: str | None = Choices.faces,
    placement: Placement | None = None,
    dots: str = Look.dots,
    finders: str = Look.finders,
    keep: PictureSource | None = None,
    erase: PictureSource | None = None,
    ink: str | None = Colours.ink,
    paper: str | None = Colours.paper,
    finder_ink: str | None = Colours.finder_ink,
    quiet_zone: int = QUIET_ZONE.default,
    pixels: int | None = PIXELS.default,
    border: str = Caption.border,
    extend: bool = EXTEND.default,
    caption: str | None = Caption.caption,
    font: str | os.PathLike[str] | None = Caption.font,
    style: PictureSource | None = None,
    contrast: float = Look.contrast,
    equalise: bool = Look.equalise,
    vgg: str | os.PathLike[str] | None = None,
    depth_model: str | os.PathLike[str] | None = None,
    sam_model: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Result:
    """A picture QR code of `text` that real decoders have read. Every refusal is a `QrError`.

    An animated GIF, WebP or PNG gives an animated result.
    `method="wu"` runs the three stages of Wu et al. `style` is a picture whose colours and strokes the result takes
    on, with either method. Both need VGG-16, from the folder `vgg` or else from the hub.
    """
    look, colours, label = (
        Look(method, dots, finders, contrast, equalise, detail, seed),
        Colours(ink, paper, finder_ink),
        Caption(caption, font, border),
    )
    choices = Choices(version, level, mask, rotation, METHODS[method].target, free_space, faces)
    composition, is_framed = Composition(compose, subject_size), border == "framed"
    request = Request(text, robustness, choices, colours, extend, medium, composition, sam_model, quiet_zone)
    require_method_suits(method, medium)
    PIXELS.check(pixels)
    room_below = BAND * bool(caption_outlines(label))
    where = replace(placement_or_usual(placement), room_below=room_below, room_around=FRAME_ROOM * is_framed)

    opened = open_source(picture, colours, pixels)
    if opened.animation:
        require_animatable(look, has_style=style is not None)
    style_pixels = None if style is None else open_picture(style)
    erasure = None if erase is None else open_mask(erase)
    estimator = METHODS[method].estimator if estimator is None else estimator

    [solved] = solve([mark(opened, where, estimator, priority, keep, subject, depth_model, sam_model)], request)
    solved = sized(solved, pixels, label)
    is_styled = METHODS[method].styled or style is not None
    after_solving, after_style = (0.03, 0.9) if is_styled else (0.2, 0.2)  # shares of the time
    progress(after_solving)
    if is_styled:
        solved = restyle(solved, style_pixels, Styling(vgg=vgg), progress=part(progress, after_solving, after_style))
    inputs = (picture, priority, keep, erase, subject, style, font, where.mask)
    result = draw(solved, look, progress=part(progress, after_style, 1), inputs=inputs)
    result = result.with_erased(erasure, label).with_caption(label, solved.may_extend)
    return result.that_scans() if is_framed else result
