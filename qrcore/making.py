"""`qrcore.make`."""

import os
from collections.abc import Callable
from dataclasses import replace

from .export.caption import caption_band, caption_outlines, placement_above_caption
from .options.export import Caption
from .options.making import ROBUSTNESS, Choices, Colours, Look
from .options.sources import EXTEND
from .picture import Pixels
from .picture.files import MOST_PIXELS, PictureSource, open_mask, open_picture
from .picture.original import open_original
from .picture.placement import Placement, placement_or_usual
from .progress import Progress, part, silent
from .render.driver import render
from .result import Result
from .solving import require_solvable, solve
from .subject.priority import estimate_priority
from .symbol.code import Code

# What each method solves for, and how it finds the subject by default.
_TARGETS = {"scanner": "scanner", "wu": "threshold"}
_ESTIMATORS = {"scanner": "saliency", "wu": "centre"}


def make(
    picture: PictureSource,
    text: str,
    robustness: float = ROBUSTNESS.default,
    priority: PictureSource | None = None,
    version: int | None = Choices.version,
    level: str | None = Choices.level,
    method: str = Look.method,
    *,
    estimator: str | None = None,
    mask: int | None = Choices.mask,
    rotation: int | None = Choices.rotation,
    free_space: str = Choices.free_space,
    placement: Placement | None = None,
    dots: str = Look.dots,
    finders: str = Look.finders,
    keep: PictureSource | None = None,
    ink: str | None = Colours.ink,
    paper: str | None = Colours.paper,
    extend: bool = EXTEND.default,
    caption: str | None = Caption.caption,
    font: str | os.PathLike[str] | None = Caption.font,
    style: PictureSource | None = None,
    contrast: float = Look.contrast,
    equalise: bool = Look.equalise,
    vgg: str | os.PathLike[str] | None = None,
    depth_model: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Result:
    """A picture QR code of `text` that real decoders have read. Every refusal is a `QrError`.

    `method="wu"` runs the three stages of Wu et al. `style` is a picture whose colours and strokes the result takes
    on, with either method. Both need VGG-16, from the folder `vgg` or else from the hub.
    """
    look, colours, label = Look(method, dots, finders, contrast, equalise), Colours(ink, paper), Caption(caption, font)
    choices = Choices(version, level, mask, rotation, _TARGETS[method], free_space)
    EXTEND.check(extend)
    require_solvable(text, robustness, choices)
    placement, has_caption = placement_or_usual(placement), bool(caption_outlines(label))

    original = open_original(picture)
    pixels = original.pixels
    style_pixels = None if style is None else open_picture(style)
    painted = None if priority is None else open_mask(priority, pixels, "The priority mask")
    kept = None if keep is None else open_mask(keep, pixels, "The keep mask")
    protect = estimate_priority(pixels, estimator or _ESTIMATORS[method], mask=painted, depth_model=depth_model)
    is_styled = method == "wu" or style is not None
    solved, styled = (0.03, 0.9) if is_styled else (0.2, 0.2)  # when each stage ends, as a share of the time

    def solve_at(where: Placement, extend: bool) -> tuple[Code, Pixels]:
        return solve(
            [pixels], text, robustness, [protect], choices, [where], keeps=[kept], colours=colours, extend=extend
        )[0]

    code, canvas = _solved_to_fit(solve_at, placement, extend, has_caption)
    progress(solved)
    stylized = None
    if is_styled:
        from .render.wu.style import Styling, stylize

        stylized = stylize(canvas, code, style_pixels, Styling(vgg=vgg), progress=part(progress, solved, styled))
        canvas = canvas if style is None else stylized
    rendering = render(canvas, code, look, stylized, progress=part(progress, styled, 1))
    return Result.of(rendering, original).with_caption(label, extend)


def _solved_to_fit(
    solve_at: Callable[[Placement, bool], tuple[Code, Pixels]], placement: Placement, extend: bool, has_caption: bool
) -> tuple[Code, Pixels]:
    """Solve again if the canvas would be too large to open, or if it may not grow and has no room for the caption."""
    code, canvas = solve_at(placement, extend)
    width, height = code.frame.size
    needed = max(height, caption_band(code)[3] * has_caption)
    if extend and width * needed > MOST_PIXELS:
        del canvas
        code, canvas = _solved_to_fit(solve_at, placement, False, has_caption)
        note = f"The picture was not extended, because it would have passed {MOST_PIXELS // 10**6} megapixels."
        return replace(code, notes=(*code.notes, note)), canvas
    if not extend and needed > height:
        return solve_at(placement_above_caption(code), False)
    return code, canvas
