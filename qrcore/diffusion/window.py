"""The part of a canvas that the model is shown, at a size that suits it, and the way back onto the canvas."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..errors import QrError
from ..picture import Pixels
from ..picture.resize import resize
from ..render.repaint import fade
from ..scanner.model.grid import pixel_centres
from ..symbol.code import Code
from ..symbol.frame import Box, Frame, region

_CONTEXT = 0.25  # of the symbol's side, shown around it so that what the model paints joins the scene
_LEAST_PITCH = 8  # pixels a module: about one latent cell, and a VAE draws nothing finer to order
_ENLARGED_PITCH = 10
_LEAST_SIDE = 512  # pixels along a poster's window, since models paint badly below the size that they learnt
_MOST_SIDE = 1280  # of a square with the largest window's area: SDXL's 1024 and a quiet zone still fit
_TOO_FINE = 3  # pixels a module, below which a sampler's picture cannot hold the code at all


@dataclass(frozen=True, eq=False)
class Window:
    code: Code  # on the canvas
    area: Box  # of the canvas
    scaled: tuple[int, int]  # the size of that area as the model sees it
    size: tuple[int, int]  # the same, padded right and below to whole latent cells, so that the grid stays put

    @property
    def shown(self) -> Code:
        """The code as the model sees it."""
        return _moved(self.code, self.area[:2], self.scaled[0] / (self.area[2] - self.area[0]), self.size)

    def cut(self, pixels: Pixels) -> Pixels:
        """From the canvas, or from any picture or mask that covers it at another size."""
        part = resize(resize(pixels, self.code.frame.size)[region(self.area)], self.scaled)
        right, below = np.subtract(self.size, self.scaled).tolist()
        return cv2.copyMakeBorder(part, 0, below, 0, right, cv2.BORDER_REPLICATE)

    def paste(self, painted: Pixels, canvas: Pixels) -> Pixels:
        """The canvas with what the model `painted` in the symbol and its quiet zone. No other pixel changes."""
        left, top, right, bottom = self.area
        whole = canvas.copy()
        whole[region(self.area)] = resize(painted[: self.scaled[1], : self.scaled[0]], (right - left, bottom - top))
        reach = self.code.frame.reach(self.code.symbol.size)
        kept = fade(self.code, *pixel_centres(self.code, reach)).numpy()
        result = canvas.copy()
        result[region(reach)] = cv2.blendLinear(whole[region(reach)], canvas[region(reach)], kept, 1 - kept)
        return result


def window(code: Code, compression: int) -> Window:
    """The whole canvas as it is, if a model can paint the code on that; otherwise the code's surroundings, scaled."""
    frame = code.frame
    area, scaled = np.array((0, 0, *frame.size)), np.array(frame.size)
    if code.pitch < _LEAST_PITCH or scaled.prod() > _MOST_SIDE**2:
        room = round(_CONTEXT * frame.side) * np.array([-1, -1, 1, 1])
        area = (frame.reach(code.symbol.size) + room).clip(0, frame.size * 2)
        size = area[2:] - area[:2]
        side = float(size.prod()) ** 0.5
        least_side = min(_LEAST_SIDE, float(scaled.prod()) ** 0.5)
        scale = min(max(1, _ENLARGED_PITCH / code.pitch, least_side / side), _MOST_SIDE / side)
        scaled = (size * scale).round().astype(int)
    padded = -(-scaled // compression) * compression
    return Window(code, tuple(area.tolist()), tuple(scaled.tolist()), tuple(padded.tolist()))


def on_latent(code: Code, latent: Tensor, compression: int) -> Code:
    """The code on the picture of someone else's `latent`: its canvas at any scale, give or take a latent cell."""
    size, frame = (latent.shape[-1] * compression, latent.shape[-2] * compression), code.frame
    scale = size[0] / frame.size[0]
    # Later stages take a picture of the source's size for the source, and would extend it.
    is_source = size == frame.source != frame.size
    if is_source or abs(frame.size[1] * scale - size[1]) > compression * max(size) / size[0]:
        raise QrError(
            f"The latent is {size[0]} x {size[1]} pixels, but the code was solved for a canvas of {frame.size[0]} x "
            f"{frame.size[1]}, quiet zone included. Encode the solver's fitted picture, or use a latent of its size."
        )
    if code.pitch * scale < _TOO_FINE:
        raise QrError(
            f"At {size[0]} x {size[1]} pixels the code has {code.pitch * scale:.2g} pixels a module, too few to "
            "paint. Use a larger latent, give the code more of the picture, or shorten the text."
        )
    return _moved(code, (0, 0), scale, size)


def within_reach(code: Code, compression: int, device: torch.device) -> Tensor:
    """[1, h, w]: True for the latent cells that touch the symbol or its quiet zone."""
    inside = torch.zeros(1, *code.frame.size[::-1], device=device)
    inside[0][region(code.frame.reach(code.symbol.size))] = 1
    return F.max_pool2d(inside, compression) > 0


def _moved(code: Code, origin: tuple[int, ...], scale: float, size: tuple[int, int]) -> Code:
    side = round(code.frame.side * scale)
    left, top = (round((code.frame.box[axis] - origin[axis]) * scale) for axis in (0, 1))
    return replace(code, frame=Frame(size, (left, top, left + side, top + side), (0, 0, *size), size))
