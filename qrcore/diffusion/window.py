"""The window: the part of a canvas that the model is shown, at a size that suits it, and the way back to the canvas."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..errors import QrError
from ..picture import Pixels
from ..picture.canvas import rescaled
from ..picture.masks import resized_mask
from ..picture.resize import resize
from ..render.repaint import fade
from ..scanner.model.grid import pixel_centres
from ..symbol.code import Code
from ..symbol.frame import LEAST_PITCH, Box, region

PAINTABLE_PITCH = 8  # Pixels per module. This is about one latent cell, and a VAE cannot draw finer detail on demand.

_CONTEXT = 0.25  # The margin shown around the symbol, as a share of its side, so that the painting joins the scene.
_ENLARGED_PITCH = 10  # Pixels per module in a window that had to be enlarged.
_LEAST_SIDE = 512  # The smallest window on a poster, because models paint badly below the size they were trained at.
_MOST_SIDE = 1280  # The largest window has the area of this square. SDXL's 1024 pixels and a quiet zone still fit.
_FEATHER = 0.5  # Modules over which the painting blends into an area that must not change.


@dataclass(frozen=True, eq=False)
class Window:
    code: Code  # The code on the canvas.
    area: Box  # The part of the canvas that the model is shown.
    scaled: tuple[int, int]  # The size of that area as the model sees it.
    size: tuple[int, int]  # The same, padded right and below to whole latent cells, so that the grid does not shift.

    @property
    def is_whole_canvas(self) -> bool:
        """Whether the model sees the canvas exactly as it is."""
        return self.area == (0, 0, *self.size) and self.scaled == self.size == self.code.frame.size

    @property
    def shown(self) -> Code:
        """The code as the model sees it."""
        code = rescaled(self.code, self.scaled[0] / (self.area[2] - self.area[0]), self.size, self.area[:2])
        return code if code.keep is None else replace(code, keep=self.cut(code.keep.astype(np.float32)) > 0.5)

    def cut(self, array: np.ndarray) -> np.ndarray:
        """The window's part of the canvas, or of any picture or mask that covers the canvas at another size."""
        part = resize(resize(array, self.code.frame.size)[region(self.area)], self.scaled)
        right, below = np.subtract(self.size, self.scaled).tolist()
        return cv2.copyMakeBorder(part, 0, below, 0, right, cv2.BORDER_REPLICATE)

    def paste(self, painted: Pixels, canvas: Pixels) -> Pixels:
        """The canvas with the model's painting in the symbol and its quiet zone. Protected areas do not change."""
        left, top, right, bottom = self.area
        painted = resize(painted[: self.scaled[1], : self.scaled[0]], (right - left, bottom - top))
        # A border that was added for the quiet zone lies outside the picture, and keeps its one even colour.
        reach, picture = self.code.reach, self.code.frame.picture
        box = (*np.maximum(reach[:2], picture[:2]).tolist(), *np.minimum(reach[2:], picture[2:]).tolist())
        painted = painted[box[1] - top : box[3] - top, box[0] - left : box[2] - left]
        to_protected = cv2.distanceTransform(_paintable(self.code)[region(box)], cv2.DIST_L2, 3)
        opacity = fade(self.code, *pixel_centres(self.code, box)).numpy()
        opacity *= (to_protected / (_FEATHER * self.code.pitch)).clip(0, 1)
        result = canvas.copy()
        result[region(box)] = cv2.blendLinear(painted, canvas[region(box)], opacity, 1 - opacity)
        return result


def window(code: Code, compression: int) -> Window:
    """The whole canvas, if a model can paint the code on it. Otherwise the code and its surroundings, rescaled."""
    frame = code.frame
    area, scaled = np.array((0, 0, *frame.size)), np.array(frame.size)
    if code.pitch < PAINTABLE_PITCH or scaled.prod() > _MOST_SIDE**2:
        margin = round(_CONTEXT * frame.side) * np.array([-1, -1, 1, 1])
        area = (code.reach + margin).clip(0, frame.size * 2)
        size = area[2:] - area[:2]
        side = float(size.prod()) ** 0.5
        least_side = min(_LEAST_SIDE, float(scaled.prod()) ** 0.5)
        scale = min(max(1, _ENLARGED_PITCH / code.pitch, least_side / side), _MOST_SIDE / side)
        scaled = (size * scale).round().astype(int)
    padded = -(-scaled // compression) * compression
    return Window(code, tuple(area.tolist()), tuple(scaled.tolist()), tuple(padded.tolist()))


def picture_size(latent: Tensor, compression: int) -> tuple[int, int]:
    """The width and height of the picture that a latent decodes to."""
    return latent.shape[-1] * compression, latent.shape[-2] * compression


def on_latent(code: Code, latent: Tensor, compression: int) -> Code:
    """Place a code on a latent that the user made. It must show the code's canvas, at any scale, within one cell."""
    size, frame = picture_size(latent, compression), code.frame
    scale = size[0] / frame.size[0]
    # Later stages would mistake a picture of the source's size for the source, and extend it.
    is_source = size == frame.source != frame.size
    if is_source or abs(frame.size[1] * scale - size[1]) > compression * max(size) / size[0]:
        raise QrError(
            f"The latent is {size[0]} x {size[1]} pixels, but the code was solved for a canvas of {frame.size[0]} x "
            f"{frame.size[1]}, quiet zone included. Encode the solver's fitted picture, or use a latent of its size."
        )
    require_pitch(code.pitch * scale, size, LEAST_PITCH)
    return rescaled(code, scale, size)


def require_pitch(pitch: float, size: tuple[int, int], least: float) -> None:
    if pitch < least:
        raise QrError(
            f"At {size[0]} x {size[1]} pixels the code has {pitch:.2g} pixels per module, too few to paint. "
            "Sample a larger picture, give the code more of it, or shorten the text."
        )


def paintable_cells(code: Code, compression: int) -> Tensor:
    """[1, h, w]: True for the latent cells that touch the symbol or its quiet zone outside the protected areas."""
    return F.max_pool2d(torch.from_numpy(_paintable(code))[None].float(), compression) > 0


def _paintable(code: Code) -> np.ndarray:
    """A uint8 mask of the canvas: 1 in the symbol and its quiet zone, but 0 on locked faces and where `keep` is set."""
    frame = code.frame
    paintable = np.zeros(frame.size[::-1], np.uint8)
    paintable[region(code.reach)] = 1
    protected = [(code.keep, (0, 0, *frame.size)), (code.lock.area if code.lock else None, frame.box)]
    for mask, box in protected:
        if mask is not None:
            part = paintable[region(box)]
            part[resized_mask(mask, (part.shape[1], part.shape[0]))] = 0
    return paintable
