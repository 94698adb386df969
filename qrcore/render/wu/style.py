"""Style transfer: the symbol in the picture's own style (Wu et al., III-B), or the picture in another's."""

from collections.abc import Callable

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...options.style import DEFAULT_STYLING, Styling
from ...picture import Pixels
from ...picture.canvas import align
from ...picture.colour import default_device, luma, own_torch_modes, to_pixels, to_tensor
from ...picture.resize import resize
from ...progress import Progress, part, silent
from ...scanner.model.grid import gaussian_rows, to_grid
from ...scanner.model.loss import ScanLoss, Strength
from ...symbol.code import Code
from ...symbol.frame import LEAST_PITCH, region
from .descent import descend
from .style_loss import PAPER_PITCH, accuracy_target, half_squared_error, total_loss
from .vgg import Vgg

_LEAST_SIDE = 16  # VGG-16 halves a picture four times
_SOFTNESS = 0.28  # modules: the blur of the first guess, which rounds corners and must not lose a lone module
_LEAD = 0.2  # luma by which its modules clear the picture's mean: more keeps the symbol, less lowers the loss
_COARSE_STEPS = 3  # at half size, for each step at full size: they cost a quarter as much, and lay the broad strokes
_HOLD = 4.0  # A blank picture's scanner loss per pixel. More leaves the renderer less to do, and shows more code.


def stylize(
    pixels: Pixels,
    code: Code,
    style: Pixels | None = None,
    styling: Styling = DEFAULT_STYLING,
    device: torch.device | None = None,
    progress: Progress = silent,
) -> Pixels:
    """The canvas with its symbol's square stylised or, given a `style`, all of it. No decoder has read it."""
    pixels, code = align(pixels, code)
    device = device or default_device()
    with own_torch_modes(device):
        vgg = Vgg(styling.vgg, device)
        if style is None:
            return _stylized_symbol(pixels, code, vgg, styling, device, progress)
        return _restyled(pixels, code, style, vgg, styling, device, progress)


def _stylized_symbol(
    pixels: Pixels, code: Code, vgg: Vgg, styling: Styling, device: torch.device, progress: Progress
) -> Pixels:
    """The paper's Q^t: the symbol is the content, and the picture under it is the style."""
    n, box = code.symbol.size, region(code.frame.box)
    side = max(min(PAPER_PITCH * n, styling.size), LEAST_PITCH * n)
    picture = to_tensor(resize(pixels[box], (side, side)), device)
    at = (torch.arange(side, device=device).float() + 0.5) * n / side
    symbol = torch.tensor(~code.symbol.modules, device=device).float()[at.long()][:, at.long()].expand(3, -1, -1)
    target = accuracy_target(picture, symbol, at)
    loss = total_loss(vgg, symbol, picture, lambda rgb: half_squared_error(rgb, target), styling.weights)
    styled = descend(loss, _first_guess(picture, symbol, at), styling.steps, progress)
    result = pixels.copy()
    result[box] = resize(to_pixels(styled), (code.frame.side, code.frame.side))
    return result


def _first_guess(picture: Tensor, symbol: Tensor, at: Tensor) -> Tensor:
    """The picture, shaded where it disagrees with the symbol. From the bare symbol, most steps only paint it back."""
    blur = gaussian_rows(at, at, _SOFTNESS)
    tone, light = blur @ torch.stack([luma(picture), symbol[0]]) @ blur.T
    middle = tone.mean().clamp(_LEAD, 1 - _LEAD)
    return picture + light * F.relu(middle + _LEAD - tone) - (1 - light) * F.relu(tone - middle + _LEAD)


def _restyled(
    pixels: Pixels, code: Code, style: Pixels, vgg: Vgg, styling: Styling, device: torch.device, progress: Progress
) -> Pixels:
    """The picture is the content, and the scanner model takes the accuracy loss's place. Coarse to fine."""
    size = min(styling.size, (pixels.shape[0] * pixels.shape[1]) ** 0.5)
    change = None
    for side, steps, share in ((size / 2, _COARSE_STEPS * styling.steps, (0, 0.4)), (size, styling.steps, (0.4, 1))):
        small = _of_area(pixels, side)
        picture, manner = to_tensor(small, device), to_tensor(_of_area(style, side), device)
        start = _recoloured(picture, manner)
        carried = 0 if change is None else F.interpolate(change[None], picture.shape[1:], mode="bicubic")[0]
        loss = total_loss(vgg, picture, manner, _scanner_loss(code, picture), styling.weights)
        styled = descend(loss, start + carried, steps, part(progress, *share))
        change = styled - start
    # Only the change is enlarged, so that a large picture keeps the detail that the working size lacks.
    added = cv2.resize(to_pixels(styled).astype(np.int16) - small, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return cv2.add(pixels, added, dtype=cv2.CV_8U)


def _of_area(pixels: Pixels, side: float) -> Pixels:
    """Resized to about `side` squared pixels."""
    height, width = pixels.shape[:2]
    scale = side / (height * width) ** 0.5
    longest = max(round(side**2 / _LEAST_SIDE), _LEAST_SIDE)
    across, down = (min(max(round(length * scale), _LEAST_SIDE), longest) for length in (width, height))
    return resize(pixels, (across, down))


def _recoloured(picture: Tensor, style: Tensor) -> Tensor:
    """The picture with the mean and covariance of the style's colours, which descent would be slow to reach."""

    def spread(rgb: Tensor, power: float) -> Tensor:
        values, axes = torch.linalg.eigh(rgb.flatten(1).cpu().cov() + 1e-3 * torch.eye(3, dtype=rgb.dtype))
        return (axes * values**power @ axes.T).to(rgb.device)

    centred = picture - picture.mean((1, 2), keepdim=True)
    mapping = spread(style, 0.5) @ spread(picture, -0.5)
    return torch.einsum("ij,jhw->ihw", mapping, centred) + style.mean((1, 2), keepdim=True)


def _scanner_loss(code: Code, like: Tensor) -> Callable[[Tensor], Tensor]:
    """The scanner loss for the canvas at the size of `like`, on the scale of Eq. 3."""
    n, (height, width) = code.symbol.size, like.shape[1:]
    rows, columns = (
        ((torch.arange(count, device=like.device).float() + 0.5) * code.frame.size[axis] / count - code.frame.box[axis])
        / code.pitch
        for count, axis in ((height, 1), (width, 0))
    )
    pitch = code.pitch * width / code.frame.size[0]
    if pitch < LEAST_PITCH:  # a small code in a poster: the renderer draws it at full size
        return lambda rgb: rgb.new_zeros(())
    loss = ScanLoss(code, Strength(code.robustness, code.robustness), like.device)
    blank = loss(to_grid(torch.full_like(like[0], 0.5), rows, columns, n))
    scale = _HOLD * (n * pitch) ** 2 / float(blank)
    return lambda rgb: scale * loss(to_grid(luma(rgb), rows, columns, n))
