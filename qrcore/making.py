"""`qrcore.make`."""

from .options.making import Choices, Colours, Look
from .picture.files import PictureSource, open_mask, open_picture
from .picture.placement import Placement, placement_or_usual
from .progress import Progress, part, silent
from .render.driver import render
from .render.wu.style import Styling, stylize
from .render.wu.vgg import Folder
from .result import Result
from .solving import require_solvable, solve
from .subject.priority import estimate_priority

# What each method solves for, and what it protects unless told.
_TARGETS = {"scanner": "scanner", "wu": "threshold"}
_ESTIMATORS = {"scanner": "saliency", "wu": "centre"}


def make(
    picture: PictureSource,
    text: str,
    robustness: float = 0.5,
    priority: PictureSource | None = None,
    version: int | None = None,
    level: str | None = None,
    method: str = "scanner",
    *,
    estimator: str | None = None,
    mask: int | None = None,
    rotation: int | None = None,
    free_space: str = "padding",
    placement: Placement | None = None,
    dots: str = "auto",
    finders: str = "square",
    keep: PictureSource | None = None,
    ink: str | None = None,
    paper: str | None = None,
    extend: bool = True,
    style: PictureSource | None = None,
    contrast: float = 1.0,
    equalise: bool = False,
    vgg: Folder | None = None,
    depth_model: Folder | None = None,
    progress: Progress = silent,
) -> Result:
    """A picture QR code of `text` that real decoders have read. Every refusal is a `QrError`.

    `method="wu"` runs the three stages of Wu et al. `style` is a picture whose manner the result takes, by either
    method. Both need VGG-16, from the folder `vgg` or else from the hub.
    """
    look = Look(method, dots, finders, contrast, equalise)
    choices = Choices(version, level, mask, rotation, _TARGETS[method], free_space)
    require_solvable(text, robustness, choices)
    placed, pixels = placement_or_usual(placement), open_picture(picture)
    manner = None if style is None else open_picture(style)
    painted = None if priority is None else open_mask(priority)
    estimator = _ESTIMATORS[method] if estimator is None else estimator
    protect = estimate_priority(pixels, estimator, mask=painted, depth_model=depth_model)
    is_styled = method == "wu" or manner is not None
    solved, styled = (0.03, 0.9) if is_styled else (0.2, 0.2)  # shares of the time
    [(code, canvas)] = solve(
        [pixels],
        text,
        robustness,
        [protect],
        choices,
        [placed],
        part(progress, 0, solved),
        keeps=[None if keep is None else open_mask(keep)],
        colours=Colours(ink, paper),
        extend=extend,
    )
    stylized = None
    if is_styled:
        stylized = stylize(canvas, code, manner, Styling(vgg=vgg), progress=part(progress, solved, styled))
        canvas = canvas if manner is None else stylized
    rendered = render(canvas, code, look, stylized, progress=part(progress, styled, 1))
    return Result(rendered.pixels, rendered.code, (*rendered.code.notes, *rendered.notes))
