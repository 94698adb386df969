"""The picture under a code at the size that the renderer plans on, and what must be spared in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..picture import Pixels
from ..picture.colour import to_tensor
from ..picture.masks import grown, resized_mask
from ..picture.resize import resize
from ..scanner.model.grid import CELLS
from ..symbol.code import Code
from ..symbol.frame import QUIET_ZONE, Box, region
from .outlines import Shape
from .raster import View, overlay
from .weaver import PITCH

_CLEARANCE = 0.2  # No mark comes nearer to a locked area than this many modules.
_RIM = 0.9  # The Weaver's changes fade in over this many modules around a locked area.


@dataclass(frozen=True, eq=False)
class Protection:
    """What a code spares, over the symbol and its quiet zone."""

    priority: np.ndarray  # on the working grid; 1 = protect
    free: np.ndarray  # on the working grid: 0 in the locked area, rising to 1 around it
    locked: np.ndarray  # [m, m] bool: the modules in which nothing may be drawn

    @classmethod
    def of(cls, code: Code) -> "Protection":
        n = code.symbol.size
        m = n + 2 * QUIET_ZONE
        priority = np.pad(resize(code.priority, (n * CELLS,) * 2), QUIET_ZONE * CELLS, "edge")
        if code.lock is None:
            return cls(priority, np.ones_like(priority), np.zeros((m, m), bool))
        area = np.pad(resized_mask(code.lock.area, (n * CELLS,) * 2), QUIET_ZONE * CELLS, "edge")
        distance = cv2.distanceTransform((~area).astype(np.uint8), cv2.DIST_L2, 3)
        share = ((distance - 0.5) / (_RIM * CELLS)).clip(0, 1)
        return cls(priority, share * share * (3 - 2 * share), np.pad(locked_modules(code.lock.area, n), QUIET_ZONE))


def locked_modules(area: np.ndarray, modules: int) -> np.ndarray:
    """[n, n] bool: the modules that touch a locked `area`, or nearly do."""
    near = grown(resized_mask(area, (modules * CELLS,) * 2), _CLEARANCE * CELLS)
    return resized_mask(near, (modules, modules))


def working_view(code: Code) -> View:
    side = (code.symbol.size + 2 * QUIET_ZONE) * PITCH
    return View((side, side), (QUIET_ZONE * PITCH,) * 2, PITCH)


def working_pixels(pixels: Pixels, code: Code) -> Pixels:
    """The symbol and its quiet zone at the Weaver's pitch. Where the canvas ends sooner, its edge is repeated."""
    area, (left, top, right, bottom) = _within_canvas(code)
    whole = cv2.copyMakeBorder(pixels[region(area)], top, bottom, left, right, cv2.BORDER_REPLICATE)
    return resize(whole, working_view(code).size)


def working_tensor(rgb: Tensor, code: Code) -> Tensor:
    """As `working_pixels`, for a canvas [3, H, W] that stays on its device."""
    area, (left, top, right, bottom) = _within_canvas(code)
    whole = F.pad(rgb[(None, slice(None), *region(area))], (left, right, top, bottom), "replicate")
    down, across = (_resizing(side, working_view(code).size[0], rgb.device) for side in whole.shape[2:])
    return down @ whole[0] @ across.T


def _resizing(old: int, new: int, device: torch.device) -> Tensor:
    """[new, old]: antialiased linear resizing along one axis. Before version 2.7, torch lacks its own on MPS."""
    scale = old / new
    offsets = torch.arange(old, device=device) + 0.5 - (torch.arange(new, device=device)[:, None] + 0.5) * scale
    weights = (1 - offsets.abs() / max(scale, 1)).clamp(min=0)
    return weights / weights.sum(1, keepdim=True)


def with_shapes(rgb: Tensor, shapes: Sequence[Shape], code: Code) -> Tensor:
    """A picture at the Weaver's pitch, with shapes filled over it."""
    if not shapes:
        return rgb
    layer = to_tensor(overlay(shapes, working_view(code)), rgb.device)
    return torch.addcmul(layer[:3], rgb, 1 - layer[3])


def _within_canvas(code: Code) -> tuple[Box, Box]:
    """The part of the symbol and its quiet zone that the canvas has, and the pixels that it lacks on each side."""
    zone = round(QUIET_ZONE * code.pitch)
    wanted = np.array(code.frame.box) + np.array([-zone, -zone, zone, zone])
    area = wanted.clip(0, code.frame.size * 2)
    return tuple(area.tolist()), tuple(np.abs(wanted - area).tolist())
