"""The default method: sharp patterns, marks on calm ground, and the Weaver in texture."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
import torch
from torch import Tensor

from ..picture import Pixels
from ..picture.colour import own_torch_modes, to_tensor
from ..picture.resize import resize
from ..scanner.model.grid import CELLS, centres, per_cell, pixel_centres, with_quiet_zone
from ..scanner.model.loss import ScanLoss, Strength
from ..symbol.code import Code
from ..symbol.frame import region
from . import patterns
from .drawing import Drawing, Job
from .marks import calmness, plan_marks
from .outlines import Shape
from .raster import overlay
from .repaint import Painter, fade
from .scene import Protection, with_overlay, working_pixels, working_tensor, working_view
from .weaver import PITCH, enlarging, trained_weaver, with_fields, working_grid
from .woven import WovenPatterns

_CALM = 0.008  # Ground with less texture than this, in luma, has nowhere to hide a module.
_SUBJECT = 0.6  # Marks stay off ground whose priority is higher than this.
_SMALLEST_CALM = 6  # A calm patch of fewer modules is left to the Weaver, since a lone mark looks like a flaw.
_ON_CALM = 0.1  # The share of the Weaver's change that is still made on calm ground.
_PHOTO_MARKS, _ARTWORK_MARKS = "round", "liquid"  # What dots="auto" draws.


def draw(job: Job, strength: Strength, previous: Drawing | None = None) -> Drawing:
    """With the `previous` frame's drawing, its patterns and marks are kept."""
    code, look, device = job.code, job.look, job.device
    is_woven, is_flat = look.finders == "woven", code.palette.flat
    working, protection = working_pixels(job.pixels, code), Protection.of(code)
    at = centres(code.symbol.size, PITCH, device)
    loss, rgb = ScanLoss(code, strength, device, is_woven), to_tensor(working, device)
    shapes, retouches, covered = draw_patterns(job, strength, working, protection)
    if previous is not None:
        shapes = list(previous.patterns)
    for retouch in retouches:
        rgb = retouch(rgb, at, at)
    rgb = with_overlay(rgb, overlay(shapes, working_view(code))) if shapes else rgb.clamp(0, 1)

    m = len(covered)
    open_modules = ~covered & ~protection.locked & with_quiet_zone(np.ones_like(code.symbol.modules), False)
    priority = resize(protection.priority, (m, m))
    is_hidden = look.dots == "auto" and not is_flat
    marked = _calm_ground(working, priority) & ~with_quiet_zone(code.symbol.solid, True) if is_hidden else ~covered
    if previous is not None:
        marks = list(previous.marks)
    elif (marked & open_modules).any():
        by_weaver = (~marked & ~covered & ~protection.locked) & is_hidden
        style = look.dots if look.dots != "auto" else _ARTWORK_MARKS if is_flat and code.lock else _PHOTO_MARKS
        marks = plan_marks(code, style, working, working_grid(rgb), loss, marked & open_modules, by_weaver, priority)
    else:
        marks = []

    if is_hidden or is_woven:
        rgb = with_overlay(rgb, overlay(marks, working_view(code))) if marks else rgb
        textured = 1 - (1 - _ON_CALM) * cv2.GaussianBlur(per_cell(marked), (0, 0), 0.3 * CELLS)
        cells = centres(code.symbol.size, CELLS, device)
        free = rgb.new_tensor(protection.free * textured * per_cell(~covered)) * fade(code, cells, cells)
        retouches.insert(is_woven, _woven_in(rgb, free, rgb.new_tensor(protection.priority), loss))
    return Drawing(code, device, tuple(retouches), tuple(shapes), tuple(marks))


def weave(rgb: Tensor, code: Code, strength: float) -> Tensor:
    """The canvas [3, H, W] with the whole code woven into it, patterns too. No decoder has read it.

    This is for guidance during sampling: after the first call for a code, it never waits for the device.
    """
    with own_torch_modes(rgb.device), torch.no_grad():
        plan, result = _guidance(code, strength, rgb.device), rgb.float().clone()
        working, at = working_tensor(result, code), centres(code.symbol.size, PITCH, rgb.device)
        press = _field_painter(plan.patterns.fields(working))
        hide = _woven_in(press(working, at, at).clamp(0, 1), plan.free, plan.priority, plan.loss)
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
        fields = WovenPatterns(code, strength.patterns, protection.free, job.device).fields(
            to_tensor(working, job.device)
        )
        return [], [_field_painter(fields)], np.zeros_like(protection.locked)
    drawn = patterns.patterns_of(code, style, protection.locked)
    covered = patterns.covered_modules(drawn, code)
    if code.palette.exact:
        return [*patterns.opaque(drawn, code), patterns.border(code, style)], [], covered
    shapes, levelling = patterns.translucent(drawn, code, working, strength.patterns, job.device)
    return [*shapes, patterns.border(code, style)], [levelling], covered


def _calm_ground(working: Pixels, priority: np.ndarray) -> np.ndarray:
    """[m, m] bool: the wide areas, off the subject, that have too little texture for the Weaver."""
    calm = (calmness(working) < _CALM) & (priority < _SUBJECT)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(calm.astype(np.uint8), connectivity=4)
    return calm & (stats[labels, cv2.CC_STAT_AREA] >= _SMALLEST_CALM)


def _woven_in(rgb: Tensor, free: Tensor, priority: Tensor, loss: ScanLoss) -> Painter:
    """Run the Weaver on a picture at its pitch. `free` is on the working grid, and scales what the Weaver does."""
    fine = free.repeat_interleave(PITCH // CELLS, 0).repeat_interleave(PITCH // CELLS, 1)
    with torch.no_grad():
        return _field_painter(free * trained_weaver(rgb.device)(rgb, fine, loss.sign, priority, loss))


def _field_painter(fields: Tensor) -> Painter:
    """Applies a gain and an offset, given on the working grid, at any resolution."""

    def paint(rgb: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        down, across = (enlarging(at, fields.shape[1]) for at in (rows, columns))
        return with_fields(rgb, down @ fields @ across.T)

    return paint
