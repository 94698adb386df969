"""The one way to render a code: align, draw, ask the verdict, and strengthen what fails."""

from dataclasses import replace

import torch

from ..errors import QrError
from ..options.making import DEFAULT_BLEND, DEFAULT_COLOURS, DEFAULT_LOOK, Blend, Look
from ..picture import Pixels
from ..picture.canvas import align
from ..picture.colour import default_device, own_torch_modes, to_tensor
from ..picture.masks import with_kept
from ..picture.palette import photograph_palette
from ..picture.resize import within
from ..progress import Progress, part, silent
from ..scanner.decode.verdict import verdict
from ..scanner.model.loss import Strength
from ..symbol.code import Code
from ..symbol.frame import region
from .drawing import Drawing, Job, Rendering
from .methods import METHODS
from .pinpricks import with_pinpricks
from .repaint import Painter, fade, repaint

_EXTRA_STRENGTHS = (0, 0.12, 0.28, 0.5, 0.8, 1.3)  # Each attempt adds this much to the robustness.
_ATTEMPTS_WITH_FALLBACK = 2  # Strength cannot fix a locked area, so a fallback is tried after this many attempts.
_SHARE_FOR_OTHER_PART = 0.5  # The part that did not fail, data or patterns, gets this share of the extra strength.
_PROGRESS_LEFT = 0.25  # Most pictures pass at once, so an attempt uses all but this share of the remaining progress.
_SAMPLE_SIDE = 512  # A tone adjustment takes its histogram from a copy of this size.


def render(
    pixels: Pixels,
    code: Code,
    look: Look = DEFAULT_LOOK,
    stylized: Pixels | None = None,
    device: torch.device | None = None,
    progress: Progress = silent,
    *,
    blend: Blend = DEFAULT_BLEND,
) -> Rendering:
    """The picture as a code that has passed the verdict. Its `code` may be a fallback of the one given.

    `stylized` is the picture after style transfer. Wu et al.'s method takes the shapes of its modules from it, and the
    default method draws on it in place of `pixels`.
    """
    tried = 0
    while True:
        job = _job(pixels, code, look, stylized, blend, device)
        draw_once, finders_failed = METHODS[look.method].start(job), False
        for index, extra in enumerate(_EXTRA_STRENGTHS):
            step = part(progress, 1 - _PROGRESS_LEFT**tried, 1 - _PROGRESS_LEFT ** (tried + 1))
            step(0)
            with own_torch_modes(job.device):
                drawing = draw_once(_strength(code.robustness, extra, finders_failed), None)
            rendering = with_pinpricks(drawing.on(job.pixels))
            judged = verdict(rendering.pixels, job.code)
            if judged.ok:
                progress(1)
                return rendering
            tried, finders_failed = tried + 1, not judged.found
            blames_lock = judged.found and index + 1 >= _ATTEMPTS_WITH_FALLBACK
            if (blames_lock or extra == _EXTRA_STRENGTHS[-1]) and code.fallback and (following := code.fallback()):
                # Strokes that were painted for one symbol do not fit another.
                code, stylized = following, None if METHODS[look.method].styled else stylized
                break
        else:
            raise QrError(f"The code could not be made to scan, even at full strength. {judged.reason} {_remedy(job)}")


def draw(
    pixels: Pixels,
    code: Code,
    look: Look = DEFAULT_LOOK,
    strength: float | None = None,
    device: torch.device | None = None,
    previous: Drawing | None = None,
) -> Drawing:
    """One attempt, not verified. The patterns and marks of the `previous` frame's drawing are kept."""
    job = _job(pixels, code, look, None, DEFAULT_BLEND, device)
    asked = code.robustness if strength is None else strength
    with own_torch_modes(job.device):
        drawing = METHODS[look.method].start(job)(Strength(asked, asked), previous)
    return replace(drawing, retouches=(*_toning(*align(pixels, code), look, job.device), *drawing.retouches))


def _strength(robustness: float, extra: float, finders_failed: bool) -> Strength:
    """The part that failed last time, patterns or data, gets all of the `extra` strength."""
    more, less = robustness + extra, robustness + _SHARE_FOR_OTHER_PART * extra
    return Strength(data=less, patterns=more) if finders_failed else Strength(data=more, patterns=less)


def _job(
    pixels: Pixels, code: Code, look: Look, stylized: Pixels | None, blend: Blend, device: torch.device | None
) -> Job:
    """Put the picture and the code on one canvas, with the style and the tone adjustment applied."""
    device = device or default_device()
    strokes = None
    canvas, placed = align(pixels, code)
    if stylized is not None and METHODS[look.method].styled:
        styled, on_styled = align(stylized, code)
        strokes = styled[region(on_styled.frame.box)]
    elif stylized is not None:
        original, (canvas, placed) = canvas, align(stylized, code)
        canvas = with_kept(canvas, original, placed.keep)
    if stylized is not None and not (code.palette.named or code.inverted):  # A style changes the picture's colours.
        placed = replace(placed, palette=photograph_palette(canvas[region(placed.frame.box)], DEFAULT_COLOURS))
    if toning := _toning(canvas, placed, look, device):
        canvas = with_kept(repaint(canvas, placed, toning, device), canvas, placed.keep)
    return Job(canvas, placed, look, blend, strokes, device)


def _toning(pixels: Pixels, code: Code, look: Look, device: torch.device) -> tuple[Painter, ...]:
    """The look's tone adjustment, if it has one. It applies under the code only, so the rest of a poster is kept."""
    if (look.contrast, look.equalise) == (DEFAULT_LOOK.contrast, DEFAULT_LOOK.equalise):
        return ()
    from ..picture.tone import adjustment

    with own_torch_modes(device):
        sample = to_tensor(within(pixels[region(code.frame.box)], _SAMPLE_SIDE), device)
        adjust = adjustment(look.contrast, look.equalise, sample)
    return (lambda rgb, rows, columns: torch.lerp(rgb, adjust(rgb), fade(code, rows, columns)),)


def _remedy(job: Job) -> str:
    if job.code.keep is not None:
        return "Shrink the kept area's width and height by about a fifth, and keep it clear of the corners."
    if job.code.palette.named:
        return "Choose an ink and a paper with more contrast, or lower the robustness."
    if job.look.finders == "woven":
        return "Use square finders, or lower the robustness."
    if job.look.method != DEFAULT_LOOK.method or job.look.dots != DEFAULT_LOOK.dots:
        return "Use the default method and dots."
    return "Give the code more of the picture, or lower the robustness."
