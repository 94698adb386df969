"""Drawing one code on every frame of an animation, without flicker.

Each frame is drawn afresh, but wherever the source has not moved the result keeps the pixels that it already had.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import torch

from ..errors import QrError
from ..options.making import DEFAULT_LOOK, Look
from ..picture import Pixels
from ..picture.animation import require_frames
from ..picture.canvas import align
from ..picture.raster import largest_difference, strips
from ..progress import Progress, silent
from ..scanner.decode.verdict import verdict
from ..symbol.code import Code
from ..symbol.frame import region
from .drawing import Drawing
from .driver import draw
from .methods import METHODS

# Each pass over the frames adds this much to the robustness. The first has a margin, since every frame must pass.
_EXTRA_STRENGTHS = (0.08, 0.3, 0.7, 1.3)
_PASSES_WITH_FALLBACK = 2  # Strength cannot mend a locked area, so a code with a fallback is given up sooner.
_MOVING_STRENGTH = 0.3  # A frame that fails gets this much more where it moves, before all frames are drawn again.
_SCENERY_FRAMES = 7  # The still scenery is found from this many frames, evenly spaced.
_NOISE = 4  # A pixel that changes by no more than this many levels counts as still.
_SMALLEST_STILL = 0.6  # modules. A narrower still patch is a coincidence, and holding it would leave a speck.


def render_frames(
    frames: Sequence[Pixels],
    code: Code,
    look: Look = DEFAULT_LOOK,
    device: torch.device | None = None,
    progress: Progress = silent,
) -> tuple[list[Pixels], Code]:
    """Frames that have each passed the verdict, and their code, which may be a fallback of the one given.

    `frames` have the size of the picture that was solved, or of its canvas.
    """
    require_animatable(look)
    require_frames(len(frames), *frames[0].shape[1::-1])
    done = 0.0
    while True:
        for attempt, extra in enumerate(_EXTRA_STRENGTHS, 1):
            drawn: list[Pixels] = []
            for frame in _drawn_frames(frames, code, look, code.robustness + extra, device):
                drawn.append(frame)
                progress(done := max(done, len(drawn) / len(frames)))
            if len(drawn) == len(frames):
                return drawn, align(frames[0], code)[1]
            progress(done)
            if attempt == _PASSES_WITH_FALLBACK and code.fallback and (following := code.fallback()):
                code = following
                break
        else:
            raise QrError(
                f"Frame {len(drawn) + 1} could not be made to scan, even at full strength. "
                "Shorten the text, use larger frames, or keep a smaller area."
            )


def require_animatable(look: Look, has_style: bool = False) -> None:
    if has_style or METHODS[look.method].styled:
        raise QrError(
            "Style transfer and the wu method cannot draw an animation, because each frame would differ and flicker. "
            "Use the default method with no style, or give a single frame."
        )


@dataclass(frozen=True, eq=False)
class _Held:
    """Within the code's reach: the source's pixels, and what was drawn for each."""

    source: Pixels
    drawn: Pixels

    @classmethod
    def of(cls, source: Pixels, drawn: Pixels) -> "_Held":
        return cls(source.copy(), drawn.copy())

    def over(self, other: "_Held", where: np.ndarray) -> "_Held":
        return _Held(_chosen(where, self.source, other.source), _chosen(where, self.drawn, other.drawn))


def _chosen(where: np.ndarray, one: Pixels, other: Pixels) -> Pixels:
    """`np.where` with a mask of pixels, but many times faster."""
    return cv2.copyTo(one, where.view(np.uint8), other.copy())


def _drawn_frames(
    frames: Sequence[Pixels], solved: Code, look: Look, strength: float, device: torch.device | None
) -> Iterator[Pixels]:
    """Yield each frame once it has passed the verdict, and stop at the first that cannot.

    A pixel keeps what was drawn for it in the last frame, if it has not changed since. Failing that it goes back to the
    first frame's drawing, so that the loop has no seam, or to the scenery's, so that moving things leave no trail.
    """
    scenery, code = align(_scenery(frames), solved)
    reach, constant = region(code.reach), _constant(frames, solved)
    previous = draw(scenery, code, look, strength, device)
    earlier = [_Held.of(scenery[reach], previous.raster(scenery)[reach])]  # then the first frame, then the last
    for frame in frames:
        canvas = align(frame, solved)[0]
        source = np.ascontiguousarray(canvas[reach])
        stills = [_still(source, held.source, code) | constant[reach] for held in earlier]
        for drawing in _attempts(canvas, code, look, strength, device, previous):
            result = drawing.raster(canvas)
            now = _Held.of(source, result[reach])
            for held, still in zip(earlier, stills, strict=True):
                now = held.over(now, still)
            # Where nothing is drawn, as on a face or a kept area, the result follows the source exactly.
            result[reach] = _chosen(largest_difference(now.drawn, now.source) > 0, now.drawn, source)
            if verdict(result, code).ok:
                break
        else:
            return
        earlier, previous = [*earlier[:2], now], drawing
        yield result


def _attempts(
    canvas: Pixels, code: Code, look: Look, strength: float, device: torch.device | None, previous: Drawing
) -> Iterator[Drawing]:
    """Drawings to try in turn: with the last frame's marks, then with new marks, then stronger."""
    yield draw(canvas, code, look, strength, device, previous)
    for extra in (0, _MOVING_STRENGTH):
        yield replace(draw(canvas, code, look, strength + extra, device), patterns=previous.patterns)


def _scenery(frames: Sequence[Pixels]) -> Pixels:
    """The first frame with its moving things taken out: each pixel's usual colour, where it has one."""
    sample = [frames[index] for index in np.unique(np.linspace(0, len(frames) - 1, _SCENERY_FRAMES).astype(int))]
    scenery = frames[0].copy()
    for rows in strips(*scenery.shape[:2]):
        stack = np.stack([frame[rows] for frame in sample])
        usual = np.sort(stack, axis=0)[len(stack) // 2]
        is_usual = (largest_difference(stack, usual) <= _NOISE).mean(0) > 0.5
        scenery[rows] = _chosen(is_usual, usual, scenery[rows])
    return scenery


def _still(source: Pixels, earlier: Pixels, code: Code) -> np.ndarray:
    patch = np.ones((2 * round(_SMALLEST_STILL * code.pitch / 2) + 1,) * 2, np.uint8)
    is_same = largest_difference(source, earlier) <= _NOISE
    return cv2.morphologyEx(is_same.view(np.uint8), cv2.MORPH_OPEN, patch).view(bool)


def _constant(frames: Sequence[Pixels], code: Code) -> np.ndarray:
    """The pixels of the canvas that are the same in every frame, however thin their area, such as a title's."""
    first = align(frames[0], code)[0]
    same = np.ones(first.shape[:2], bool)
    for frame in frames[1:]:
        same &= largest_difference(align(frame, code)[0], first) == 0
    return same
