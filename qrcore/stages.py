"""The stages of making a code: open, solve, restyle and draw. `make` runs them in a row, and the nodes one each."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch

from .errors import QrError
from .export.caption import ANY_CAPTION, extent
from .loop import first_that_scans
from .options.export import Caption
from .options.making import DEFAULT_BLEND, DEFAULT_COLOURS, DEFAULT_LOOK, Blend, Colours, Look
from .options.placement import Placement
from .options.style import Styling
from .picture import Mask, Pixels
from .picture.animation import Animation, open_animation, require_frames
from .picture.canvas import align, reframed
from .picture.files import MOST_PIXELS, PictureSource, is_animated, open_mask
from .picture.original import Original, open_original
from .picture.raster import Raster, eight_bit
from .progress import Progress, silent
from .render.candidate import Candidate
from .render.media import MEDIA
from .render.methods import METHODS
from .result import Result
from .scanner.decode.verdict import verdict
from .solving import Request, Source, solve_sources
from .subject.priority import estimate_priority, estimate_subject
from .symbol.code import Code
from .symbol.frame import LEAST_PITCH, region

_NOT_EXTENDED = f"The picture was not extended, because it would have passed {MOST_PIXELS // 10**6} megapixels."


@dataclass(frozen=True, eq=False)
class Opened:
    """A picture or an animation, with all that its file held."""

    original: Original  # of an animation, the first frame
    animation: Animation | None = None

    @property
    def frames(self) -> Sequence[Pixels]:
        return self.animation.frames if self.animation else [self.original.pixels]

    @property
    def rasters(self) -> Sequence[Raster]:
        """Each frame, with its transparency."""
        if self.animation is None:
            return [self.original.raster]
        return self.animation.transparent or [Raster(frame) for frame in self.animation.frames]


@dataclass(frozen=True, eq=False)
class Marked:
    """A picture, with what the user has marked on it. A mask may have any size."""

    opened: Opened
    placement: Placement
    priority: Mask | None = None
    keep: Mask | None = None
    subject: Mask | None = None

    @cached_property
    def source(self) -> Source:
        """What the solver is given. It keeps what is found in the picture, for the next request."""
        alphas = [None if raster.alpha is None else eight_bit(raster.alpha) for raster in self.opened.rasters]
        return Source(self.opened.frames, self.priority, self.keep, self.subject, self.placement, alphas)


@dataclass(frozen=True, eq=False)
class Solved:
    """A code, and the picture to draw it on."""

    pictures: Sequence[Pixels]  # one picture on the code's canvas, or an animation's frames
    code: Code
    original: Original | None = None
    animation: Animation | None = None  # as it was opened, for its timing
    stylized: Pixels | None = None  # the canvas after style transfer
    may_extend: bool = True

    @property
    def canvases(self) -> Sequence[Pixels]:
        """Each picture on the code's canvas. An animation is solved without these, to save memory."""
        return [align(frame, self.code)[0] for frame in self.pictures]


def open_source(picture: PictureSource, colours: Colours = DEFAULT_COLOURS, pixels: int | None = None) -> Opened:
    """The picture or animation, with the code's paper behind its transparency. An SVG is sharp at `pixels`."""
    if not is_animated(picture):
        return Opened(open_original(picture).sharp_at(pixels).on_paper(colours))
    animation, first = open_animation(picture, colours)
    return Opened(first, animation)


def mark(
    opened: Opened,
    placement: Placement,
    estimator: str = "saliency",
    priority: PictureSource | None = None,
    keep: PictureSource | None = None,
    subject: PictureSource | None = None,
    depth_model: str | os.PathLike[str] | None = None,
    sam_model: str | os.PathLike[str] | None = None,
) -> Marked:
    """The picture with its masks, which are opened. A priority that is not given is estimated."""
    pixels = opened.original.pixels
    painted = None if priority is None else open_mask(priority, pixels, "The priority mask")
    kept = None if keep is None else open_mask(keep, pixels, "The keep mask")
    outline = None if subject is None else open_mask(subject, pixels, "The subject mask")
    if estimator == "sam" and outline is None:
        outline = estimate_subject(pixels, sam_model)
    protect = estimate_priority(
        pixels, estimator, mask=outline if painted is None else painted, depth_model=depth_model
    )
    return Marked(opened, placement, protect, kept, outline)


def solve(batch: Sequence[Marked], request: Request, progress: Progress = silent) -> list[Solved]:
    """A code for each picture of a batch, on canvases of one size."""
    if request.composition.compose == "cutout" and not all(one.subject is None or one.subject.any() for one in batch):
        raise QrError("The subject mask is empty, so nothing can be cut out. Paint the subject white, or give no mask.")
    found = solve_sources([one.source for one in batch], request, progress)
    if request.extend and _is_too_large(found[0][0], batch[0].placement):
        del found
        smaller = solve(batch, replace(request, extend=False))
        return [replace(one, code=replace(one.code, notes=(*one.code.notes, _NOT_EXTENDED))) for one in smaller]
    return [
        Solved(
            pictures,
            code,
            one.opened.original.sharing(pictures[0][region(code.frame.picture)]),
            one.opened.animation,
            may_extend=request.extend,
        )
        for one, (code, pictures) in zip(batch, found, strict=True)
    ]


def sized(solved: Solved, pixels: int | None, caption: Caption = Caption()) -> Solved:  # noqa: B008
    """On a canvas whose longer side will be `pixels`, once it has this caption."""
    if pixels is None:
        return solved

    def finished_size(code: Code) -> np.ndarray:
        return np.diff(np.reshape(extent(code, caption), (2, 2)), axis=0)[0]

    code, frame = solved.code, solved.code.frame
    scale = pixels / finished_size(code).max()
    if code.pitch * scale < LEAST_PITCH:
        least = math.ceil(pixels * LEAST_PITCH / (code.pitch * scale))
        raise QrError(f"This code cannot be drawn in {pixels} pixels. Set pixels to {least} or more.")
    wanted, size = np.rint(finished_size(code) * scale), np.rint(np.multiply(frame.size, scale))
    for _ in range(2):  # What is added to the canvas is rounded, so the canvas makes up the difference.
        width, height = size.astype(int).tolist()
        shift = (size - np.multiply(frame.size, scale)) / 2
        code = replace(code, frame=frame.moved(shift, (width, height), scale), is_sized=True)
        size += wanted - finished_size(code)
    if solved.animation:
        require_frames(len(solved.pictures), width, height)
    return replace(solved, pictures=[reframed(canvas, frame, code.frame) for canvas in solved.canvases], code=code)


def restyle(
    solved: Solved,
    style: Pixels | None,
    styling: Styling,
    device: torch.device | None = None,
    progress: Progress = silent,
) -> Solved:
    """After style transfer. With a `style` picture, that replaces the picture. Without, only the symbol is styled."""
    from .render.wu.style import stylize

    stylized = stylize(solved.pictures[0], solved.code, style, styling, device, progress)
    return replace(solved, pictures=solved.pictures if style is None else [stylized], stylized=stylized)


def draw(
    solved: Solved,
    look: Look,
    blend: Blend = DEFAULT_BLEND,
    device: torch.device | None = None,
    progress: Progress = silent,
    inputs: Iterable[object] = (),
    most_pitch: float | None = None,
) -> Result:
    """The first drawing that real decoders read. Saving it will replace no file among `inputs`."""
    first = Candidate(solved.pictures, solved.code, look, solved.stylized, blend, device, most_pitch=most_pitch)
    result = Result.of(first_that_scans(first, progress), solved.original, solved.animation, inputs)
    return replace(result, notes=(*result.notes, *_notes_on_look(result.code, look)))


def _notes_on_look(code: Code, look: Look) -> Iterator[str]:
    """An option that has no effect is not refused, since a widget keeps its value while others change."""
    redraws, palette = MEDIA[code.medium].redraws, code.palette
    for name in ("dots",) if redraws else ("detail", "seed"):
        if getattr(look, name) != getattr(DEFAULT_LOOK, name):
            yield f"{name} has no effect on the {code.medium if redraws else 'photo'} medium."
    if palette.finder_ink and not redraws and (look.finders == "woven" or METHODS[look.method].styled):
        yield "finder_ink has no effect on woven finders, or with the wu method."
    if palette.transparent:
        page, kind = ("black", "dark") if code.inverted else ("white", "light")
        yield f"The paper is transparent. The code was verified on {page}, and needs a plain {kind} ground."


def placed_on(pixels: Pixels, code: Code) -> Code | None:
    """The code, scaled to a finished picture. None if the picture has since been cropped or pasted into another."""
    with suppress(QrError):
        canvas, placed = align(pixels, code)
        if canvas.shape == pixels.shape:
            return placed
    return None


def finished(frames: Sequence[Pixels], made: Sequence[Solved | Result]) -> Result:
    """The result for a picture, or an animation's frames, that other tools have handled since it was `made`.

    If it is still as one of them was drawn, that keeps its outlines. Otherwise it must scan as one of their codes.
    """
    for one in made:
        if isinstance(one, Result) and _are_equal(one.frames, frames):
            return one
    problem = "Its size does not match, so it may have been cropped."
    for code in filter(None, (placed_on(frames[0], one.code) for one in made)):
        if (found := verdict(frames[0], replace(code, robustness=0))).ok:
            return Result(frames[0], code, animation=Animation.untimed(frames) if len(frames) > 1 else None)
        problem = found.reason
    raise QrError(f"The picture does not scan as its code. {problem}")


def _are_equal(these: Sequence[Pixels], those: Sequence[Pixels]) -> bool:
    return len(these) == len(those) and all(map(np.array_equal, these, those))


def _is_too_large(code: Code, placement: Placement) -> bool:
    width, height = code.frame.size
    return width * max(height, extent(code, ANY_CAPTION)[3] if placement.room_below else 0) > MOST_PIXELS
