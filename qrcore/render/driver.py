"""Drawing one candidate: align it, draw it by its method, and ask the verdict."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

from ..errors import Rejected
from ..options.making import DEFAULT_LOOK, Look
from ..picture import Pixels
from ..picture.canvas import align, shrunk
from ..picture.colour import default_device, own_torch_modes, to_tensor
from ..picture.masks import grown, resized_mask, with_kept
from ..picture.palette import has_good_contrast, photograph_palette
from ..picture.resize import within
from ..scanner.decode.verdict import verdict
from ..scanner.model.grid import CELLS
from ..scanner.model.loss import Strength
from ..symbol.code import Code, Lock
from ..symbol.frame import QUIET_ZONE, region
from .candidate import Candidate
from .drawing import Drawing, Rendering, Task
from .media import MEDIA
from .methods import METHODS
from .pinpricks import with_pinpricks
from .repaint import Painter, fade, repaint

_SAMPLE_SIDE = 512  # A tone adjustment takes its histogram from a copy of this size.


def verified_still(candidate: Candidate) -> Rendering:
    """The candidate's picture with its code drawn in. It is rejected unless it passes the verdict."""
    task = _task(candidate)
    drawing = _drawn(task, candidate.strength)
    canvas, code = shrunk(task.pixels, drawing.code, task.pitch)
    rendering = with_pinpricks(replace(drawing, code=code).on(canvas))
    if warp := candidate.warp:
        warped = with_kept(warp.view.applied(warp.picture, rendering.pixels), warp.picture, warp.kept)
        rendering = Rendering(warped, warp.placed(task.code), warped)
    judged = verdict(rendering.pixels, rendering.code)
    if not judged.ok:
        raise Rejected(judged.reason, judged.found)
    # A reduced proof is not drawn again, and must not keep the large canvas in memory.
    return replace(rendering, candidate=candidate if canvas is task.pixels else None)


def without_code(candidate: Candidate, area: np.ndarray) -> Iterator[Rendering]:
    """Each of the candidate's pictures, as its medium shows it with no code in `area`, a bool mask of the symbol."""
    code, n = candidate.code, candidate.code.symbol.size
    spared = grown(resized_mask(area, (n * CELLS,) * 2), CELLS / 2)
    lock = Lock(spared, resized_mask(area, (n, n)))
    if code.lock:
        lock = Lock(
            spared | resized_mask(code.lock.area, spared.shape), lock.given_up | code.lock.given_up, code.lock.exact
        )
    for picture in candidate.pictures:
        task = _task(replace(candidate, pictures=[picture], code=replace(code, lock=lock)))
        with own_torch_modes(task.device):
            shown = MEDIA[code.medium].without_code(task, candidate.strength)
        yield shown


def unchanged(candidate: Candidate, *notes: str) -> Rendering:
    """The candidate's picture as it is, which already scans. The candidate is drawn only if a format spoils that."""
    pixels, code = candidate.pictures[0], replace(candidate.code, notes=())
    if warp := candidate.warp:
        pixels, code = warp.picture, warp.placed(code)
    return Rendering(pixels, code, pixels, notes=notes, candidate=candidate)


def draw(
    pixels: Pixels,
    code: Code,
    look: Look = DEFAULT_LOOK,
    strength: float | None = None,
    device: torch.device | None = None,
    previous: Drawing | None = None,
) -> Drawing:
    """One drawing, not verified. The patterns and marks of the `previous` frame's drawing are kept."""
    task = _task(Candidate([pixels], code, look, device=device))
    asked = code.robustness if strength is None else strength
    drawing = _drawn(task, Strength(asked, asked), previous)
    return replace(drawing, retouches=(*_toning(*align(pixels, code), look, task.device), *drawing.retouches))


def _drawn(task: Task, strength: Strength, previous: Drawing | None = None) -> Drawing:
    with own_torch_modes(task.device):
        return METHODS[task.look.method].draw(task, strength, previous)


def _task(candidate: Candidate) -> Task:
    """Put the picture and the code on one canvas, with the style and the tone adjustment applied."""
    code, look, stylized = candidate.code, candidate.look, candidate.stylized
    device, strokes = candidate.device or default_device(), None
    canvas, placed = align(candidate.pictures[0], code)
    if stylized is not None and METHODS[look.method].styled:
        styled, on_styled = align(stylized, code)
        strokes = styled[region(on_styled.frame.box)]
    elif stylized is not None:
        original, (canvas, placed) = canvas, align(stylized, code)
        canvas = with_kept(canvas, original, placed.keep)
    if stylized is not None and not (code.palette.named or code.inverted):  # A style changes the picture's colours.
        placed = replace(placed, palette=photograph_palette(canvas[region(placed.frame.box)], code.palette.asked))
    if toning := _toning(canvas, placed, look, device):
        canvas = with_kept(repaint(canvas, placed, toning, device), canvas, placed.keep)
    return Task(canvas, placed, look, candidate.blend, strokes, device, candidate.most_pitch)


def _toning(pixels: Pixels, code: Code, look: Look, device: torch.device) -> tuple[Painter, ...]:
    """The look's tone adjustment, if it has one. It applies under the code only, so the rest of a poster is kept."""
    if (look.contrast, look.equalise) == (DEFAULT_LOOK.contrast, DEFAULT_LOOK.equalise):
        return ()
    from ..picture.tone import adjustment

    with own_torch_modes(device):
        sample = to_tensor(within(pixels[region(code.frame.box)], _SAMPLE_SIDE), device)
        adjust = adjustment(look.contrast, look.equalise, sample)
    return (lambda rgb, rows, columns: torch.lerp(rgb, adjust(rgb), fade(code, rows, columns)),)


def remedy(candidate: Candidate) -> str:
    """What the user can change, if no strength makes the candidate scan."""
    code, look = candidate.code, candidate.look
    if code.keep is not None:
        return "Shrink the kept area's width and height by about a fifth, and keep it clear of the corners."
    if code.frame.quiet_zone < QUIET_ZONE:
        return f"Set quiet_zone to {QUIET_ZONE} or more, or lower the robustness."
    if code.palette.named and not has_good_contrast(code.palette):
        return "Choose an ink and a paper with more contrast, or lower the robustness."
    if candidate.warp:
        return "Lower the robustness, or redraw the code with less perspective."
    if MEDIA[code.medium].redraws:
        return "Try another seed, set detail and finders to their defaults, or choose another medium."
    usual = {name: getattr(DEFAULT_LOOK, name) for name in ("method", "dots", "finders")}
    if changes := [f"{name} to {value}" for name, value in usual.items() if getattr(look, name) != value]:
        return f"Set {' and '.join(changes)}, or lower the robustness."
    return "Shorten the text, give the code more pixels, or lower the robustness."
