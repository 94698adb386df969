"""The default method: sharp patterns, marks on calm ground, and the Weaver in texture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np
import torch
from torch import Tensor

from ..picture import Pixels
from ..picture.colour import own_torch_modes, to_tensor
from ..picture.palette import with_more_contrast
from ..scanner.model.grid import CELLS, centres, per_cell, pixel_centres, with_quiet_zone
from ..scanner.model.loss import ScanLoss, Strength
from ..symbol.code import Code
from ..symbol.frame import region
from . import patterns
from .drawing import Drawing, Job
from .glass import glass
from .ground import Ground
from .marks import plan_marks
from .outlines import Shape
from .repaint import Painter, fade
from .scene import Protection, locked_modules, with_shapes, working_pixels, working_tensor
from .weaver import PER_CELL, PITCH, enlarging, trained_weaver, with_fields, working_grid
from .woven import WovenPatterns, weaving_share

_WOVEN_HIDING = 4.0  # With woven patterns, the Weaver is left changes this many times deeper, so marks are rare.
# If the user chose a style of mark, a change deeper than this is drawn as a mark: off the subject, and on it.
_HIDDEN_WITH_DOTS = 0.1, 0.21
_FULL_DEPTH = 0.16  # The Weaver works at full strength where texture hides a change of this much luma.
_ON_CALM = 0.2  # On calm ground and among marks, it makes this share of its usual change, which is too faint to see.
_FEATHER = 0.2  # That share is blurred over this many modules.
_MORE_CONTRAST_FROM = 0.15  # Extra strength beyond this also moves the ink and the paper apart.


def draw(job: Job, strength: Strength, previous: Drawing | None = None) -> Drawing:
    """Draw the patterns, then the marks, then run the Weaver.

    Given the `previous` frame's drawing, its patterns and marks are kept and only the Weaver runs again.
    """
    job = _with_contrast_for(job, strength)
    code, device, is_woven = job.code, job.device, job.look.finders == "woven"
    working, protection = working_pixels(job.pixels, code), Protection.of(code)
    loss = ScanLoss(code, strength, device, woven=is_woven)

    shapes, retouches, covered = draw_patterns(job, strength, working, protection)
    shapes = list(previous.patterns) if previous else shapes
    rgb = _painted(to_tensor(working, device), retouches, shapes, code)
    cells = centres(code.symbol.size, CELLS, device)
    free = rgb.new_tensor(protection.free * per_cell(~covered)) * fade(code, cells, cells)

    ground = Ground.of(working, protection.priority)
    patterned = with_quiet_zone(code.symbol.solid, True) if is_woven else covered
    hidden = _hidden_depths(job, ground)
    marks = previous.marks if previous else None
    if marks is None:
        area = ~patterned & ~protection.locked
        may_tone = free * rgb.new_tensor((1 - protection.priority) * (not code.palette.flat))
        marks = plan_marks(
            code, _mark_style(job, ground, area), ground, working_grid(rgb), loss, may_tone, area, hidden
        )

    if is_woven or not code.palette.flat:
        rgb = _painted(rgb, [_field_painter(marks.tone)], marks.shapes, code)
        share = np.where(patterned, 1, (hidden / _FULL_DEPTH * ~marks.modules).clip(_ON_CALM, 1))
        share *= weaving_share(code.symbol) if is_woven else 1
        free *= rgb.new_tensor(cv2.GaussianBlur(per_cell(share), (0, 0), _FEATHER * CELLS))
        fields = _weaver_fields(rgb, free, rgb.new_tensor(protection.priority), loss)
        hide = _field_painter(fields + marks.tone * (1 + fields[0]))  # The shift of tone, and then the Weaver's change.
        # The Weaver may refine woven patterns, so it comes after them. Glass patterns must stay even, so they go last.
        retouches = [*retouches, hide] if is_woven else [hide, *retouches]
    return Drawing(code, device, tuple(retouches), tuple(shapes), marks)


def weave(rgb: Tensor, code: Code, strength: float) -> Tensor:
    """The canvas [3, H, W] with the whole code woven into it, patterns too. It is not verified.

    This is for guidance during sampling: after the first call for a code, it never waits for the device.
    """
    with own_torch_modes(rgb.device), torch.no_grad():
        plan, result = _guidance(code, strength, rgb.device), rgb.float().clone()
        working, at = working_tensor(result, code), centres(code.symbol.size, PITCH, rgb.device)
        press = plan.patterns.painter(working)
        hide = _field_painter(_weaver_fields(press(working, at, at).clamp(0, 1), plan.free, plan.priority, plan.loss))
        inside = result[(slice(None), *region(code.reach))]
        rows, columns = pixel_centres(code, code.reach, rgb.device)
        inside.copy_(hide(press(inside, rows, columns), rows, columns).clamp(0, 1))
        return result


@dataclass(frozen=True, eq=False)
class _Guidance:
    """What `weave` keeps on the device for one code."""

    loss: ScanLoss
    patterns: WovenPatterns
    free: Tensor
    priority: Tensor


@lru_cache(maxsize=16)
def _guidance(code: Code, strength: float, device: torch.device) -> _Guidance:
    protection, cells = Protection.of(code), centres(code.symbol.size, CELLS, device)
    return _Guidance(
        ScanLoss(code, Strength(strength, strength), device, woven=True),
        WovenPatterns(code, strength, protection.free, device),
        cells.new_tensor(protection.free) * fade(code, cells, cells),
        cells.new_tensor(protection.priority),
    )


def draw_patterns(
    job: Job, strength: Strength, working: Pixels, protection: Protection
) -> tuple[list[Shape], list[Painter], np.ndarray]:
    """The patterns' shapes, their changes to the picture, and the modules [m, m] that the shapes cover."""
    code, style = job.code, job.look.finders
    if style == "woven":
        woven = WovenPatterns(code, strength.patterns, protection.free, job.device)
        return [], [woven.painter(to_tensor(working, job.device))], np.zeros_like(protection.locked)
    drawn = patterns.patterns_of(code, style, protection.locked)
    covered = patterns.covered_modules(drawn, code)
    if code.palette.exact:
        return [*patterns.opaque(drawn, code), patterns.border(code, style)], [], covered
    shapes, levelling = glass(drawn, code, working, strength.patterns, job.device)
    return [*shapes, patterns.border(code, style)], [levelling], covered


def _with_contrast_for(job: Job, strength: Strength) -> Job:
    extra = max(strength.data, strength.patterns) - job.code.robustness
    palette = with_more_contrast(job.code.palette, extra - _MORE_CONTRAST_FROM)
    return replace(job, code=replace(job.code, palette=palette))


def _painted(rgb: Tensor, painters: Sequence[Painter], shapes: Sequence[Shape], code: Code) -> Tensor:
    """A picture at the Weaver's pitch, after each painter and with the shapes over it."""
    at = centres(code.symbol.size, PITCH, rgb.device)
    for painter in painters:
        rgb = painter(rgb, at, at)
    return with_shapes(rgb.clamp(0, 1), shapes, code)


def _hidden_depths(job: Job, ground: Ground) -> np.ndarray:
    """[m, m]: the largest change of luma that is left to the Weaver in each module. A larger one is drawn as a mark."""
    code, look = job.code, job.look
    if code.palette.flat:
        return np.zeros_like(ground.texture)
    if look.dots == "auto":
        factor = _WOVEN_HIDING if look.finders == "woven" else 1
        hidden = np.where(ground.off_subject, ground.hidden_depth * factor, 1)
    else:
        hidden = ground.hidden_depth.clip(max=np.interp(ground.priority, (0, 1), _HIDDEN_WITH_DOTS))
    if code.faces is not None:
        hidden[with_quiet_zone(locked_modules(code.faces, code.symbol.size), False)] = 1
    return hidden


def _mark_style(job: Job, ground: Ground, area: np.ndarray) -> str:
    """Unless the user chose, marks are joined on the bare ground of flat artwork, and are dots anywhere else."""
    if job.look.dots != "auto":
        return job.look.dots
    return "liquid" if job.code.palette.flat and ground.is_bare(area) else "round"


def _weaver_fields(rgb: Tensor, free: Tensor, priority: Tensor, loss: ScanLoss) -> Tensor:
    """Run the Weaver on a picture at its pitch. `free` is on the working grid, and scales what the Weaver does."""
    fine = free.repeat_interleave(PER_CELL, 0).repeat_interleave(PER_CELL, 1)
    with torch.no_grad():
        return free * trained_weaver(rgb.device)(rgb, fine, loss.sign, priority, loss)


def _field_painter(fields: Tensor) -> Painter:
    """Applies a gain and an offset, given on the working grid, at any resolution."""

    def paint(rgb: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        down, across = (enlarging(at, fields.shape[1]) for at in (rows, columns))
        return with_fields(rgb, down @ fields @ across.T)

    return paint
