"""`qrcore.make`."""

from .errors import require_choice
from .picture.files import PictureSource, open_mask, open_picture
from .picture.placement import Placement
from .picture.priority import estimate_priority
from .progress import Progress, part, silent
from .render.lab import render
from .render.shapes import Shapes
from .result import Result
from .solving import Choices, solve


def make(
    picture: PictureSource,
    text: str,
    robustness: float = 0.5,
    priority: PictureSource | None = None,
    version: int | None = None,
    level: str | None = None,
    method: str = "scanner",
    *,
    estimator: str = "saliency",
    mask: int | None = None,
    rotation: int | None = None,
    free_space: str = "padding",
    placement: Placement | None = None,
    dots: str = "auto",
    finders: str = "square",
    progress: Progress = silent,
) -> Result:
    """A picture QR code of `text` that real decoders have read. Every refusal is a `QrError`."""
    require_choice("method", method, ("scanner",))
    choices, shapes = Choices(version, level, mask, rotation, free_space=free_space), Shapes(dots, finders)
    pixels = open_picture(picture)
    protect = estimate_priority(pixels, estimator, mask=None if priority is None else open_mask(priority))
    [(code, canvas)] = solve(
        [pixels], text, robustness, [protect], choices, [placement or Placement()], part(progress, 0, 0.2)
    )
    return Result(render(canvas, code, shapes, progress=part(progress, 0.2, 1)), code)
