"""Style transfer: the symbol in the picture's own style (Wu et al., III-B), or the picture in another one's style."""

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
from ...picture.masks import resized_mask
from ...picture.resize import resize
from ...progress import Progress, part, silent
from ...scanner.model.grid import gaussian_rows, to_grid
from ...scanner.model.loss import ScanLoss, Strength
from ...symbol.code import Code
from ...symbol.frame import LEAST_PITCH, region
from .descent import descend
from .style_loss import PAPER_PITCH, accuracy_target, half_squared_error, total_loss
from .vgg import Vgg

_LEAST_SIDE = 16  # VGG-16 halves a picture four times, so it needs this many pixels on each side.
_GUESS_BLUR = 0.28  # The first guess is blurred by this many modules, which rounds corners but keeps a lone module.
_GUESS_MARGIN = 0.2  # Its modules differ from the picture's mean by this much luma. More keeps the symbol clearer.
_COARSE_STEPS = 3  # For each step at full size, this many are first taken at half size to lay the broad strokes.
_COARSE_TIME = 0.4  # The share of the time that those steps take.
_LEAST_VARIANCE = 1e-3  # This is added to each colour channel's variance, so that a grey picture can be recoloured.
# The scanner loss is scaled so that a blank picture costs this much per pixel. More shows more of the code.
_SCANNER_WEIGHT = 4.0


def stylize(
    pixels: Pixels,
    code: Code,
    style: Pixels | None = None,
    styling: Styling = DEFAULT_STYLING,
    device: torch.device | None = None,
    progress: Progress = silent,
) -> Pixels:
    """The canvas after style transfer, which no decoder has read. The code's kept area is left as it is.

    With a `style` picture, the whole canvas takes that style. Without one, only the symbol's square changes.
    """
    pixels, code = align(pixels, code)
    device = device or default_device()
    with own_torch_modes(device):
        vgg = Vgg(styling.vgg, device, progress)
        if style is None:
            result = _stylized_symbol(pixels, code, vgg, styling, device, progress)
        else:
            result = _restyled(pixels, code, style, vgg, styling, device, progress)
    if code.keep is not None:
        np.copyto(result, pixels, where=resized_mask(code.keep, code.frame.size)[..., None])
    return result


def _stylized_symbol(
    pixels: Pixels, code: Code, vgg: Vgg, styling: Styling, device: torch.device, progress: Progress
) -> Pixels:
    """The paper's stylised symbol, Q^t. The symbol is the content, and the picture under it is the style."""
    n, box = code.symbol.size, region(code.frame.box)
    side = max(min(PAPER_PITCH * n, styling.size), LEAST_PITCH * n)
    picture = to_tensor(resize(pixels[box], (side, side)), device)
    at = (torch.arange(side, device=device).float() + 0.5) * n / side
    light = torch.tensor(~code.shown_dark, device=device).float()
    symbol = light[at.long()][:, at.long()].expand(3, -1, -1)
    target = accuracy_target(picture, symbol, at)
    loss = total_loss(vgg, symbol, picture, lambda rgb: half_squared_error(rgb, target), styling.weights)
    styled = descend(loss, _first_guess(picture, symbol, at), styling.steps, progress)
    result = pixels.copy()
    result[box] = resize(to_pixels(styled), (code.frame.side, code.frame.side))
    return result


def _first_guess(picture: Tensor, symbol: Tensor, at: Tensor) -> Tensor:
    """The picture, lightened or darkened where it disagrees with the symbol.

    The paper starts from the bare symbol, and then spends most of its steps on restoring the picture.
    """
    blur = gaussian_rows(at, at, _GUESS_BLUR)
    tone, light = blur @ torch.stack([luma(picture), symbol[0]]) @ blur.T
    middle = tone.mean().clamp(_GUESS_MARGIN, 1 - _GUESS_MARGIN)
    return picture + light * F.relu(middle + _GUESS_MARGIN - tone) - (1 - light) * F.relu(tone - middle + _GUESS_MARGIN)


def _restyled(
    pixels: Pixels, code: Code, style: Pixels, vgg: Vgg, styling: Styling, device: torch.device, progress: Progress
) -> Pixels:
    """The picture in another one's style, first at half size. The scanner loss replaces the paper's accuracy loss."""
    size = min(styling.size, (pixels.shape[0] * pixels.shape[1]) ** 0.5)
    change = None
    coarse, fine = (
        (size / 2, _COARSE_STEPS * styling.steps, (0, _COARSE_TIME)),
        (size, styling.steps, (_COARSE_TIME, 1)),
    )
    for side, steps, share in (coarse, fine):
        small = _of_area(pixels, side)
        picture, example = to_tensor(small, device), to_tensor(_of_area(style, side), device)
        start = _recoloured(picture, example)
        carried = 0 if change is None else F.interpolate(change[None], picture.shape[1:], mode="bicubic")[0]
        loss = total_loss(vgg, picture, example, _scanner_loss(code, picture), styling.weights)
        styled = descend(loss, start + carried, steps, part(progress, *share))
        change = styled - start
    # Only the change is enlarged, so that a large picture keeps the detail that the working size lacks.
    added = cv2.resize(to_pixels(styled).astype(np.int16) - small, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return cv2.add(pixels, added, dtype=cv2.CV_8U)


def _of_area(pixels: Pixels, side: float) -> Pixels:
    """The picture resized to about the area of a square of this `side`."""
    height, width = pixels.shape[:2]
    scale = side / (height * width) ** 0.5
    longest = max(round(side**2 / _LEAST_SIDE), _LEAST_SIDE)
    across, down = (min(max(round(length * scale), _LEAST_SIDE), longest) for length in (width, height))
    return resize(pixels, (across, down))


def _recoloured(picture: Tensor, style: Tensor) -> Tensor:
    """The picture with the mean and covariance of the style's colours, which descent would be slow to reach."""

    def covariance_power(rgb: Tensor, power: float) -> Tensor:
        values, axes = torch.linalg.eigh(rgb.flatten(1).cpu().cov() + _LEAST_VARIANCE * torch.eye(3, dtype=rgb.dtype))
        return (axes * values**power @ axes.T).to(rgb.device)

    centred = picture - picture.mean((1, 2), keepdim=True)
    mapping = covariance_power(style, 0.5) @ covariance_power(picture, -0.5)
    return torch.einsum("ij,jhw->ihw", mapping, centred) + style.mean((1, 2), keepdim=True)


def _scanner_loss(code: Code, like: Tensor) -> Callable[[Tensor], Tensor]:
    """The scanner loss for a copy of the canvas that has the size of `like`, scaled to match Eq. 3."""
    n, (height, width) = code.symbol.size, like.shape[1:]
    rows, columns = (
        ((torch.arange(count, device=like.device).float() + 0.5) * code.frame.size[axis] / count - code.frame.box[axis])
        / code.pitch
        for count, axis in ((height, 1), (width, 0))
    )
    pitch = code.pitch * width / code.frame.size[0]
    if pitch < LEAST_PITCH:  # A small code in a poster cannot be read at this size, so it is left to the renderer.
        return lambda rgb: rgb.new_zeros(())
    loss = ScanLoss(code, Strength(code.robustness, code.robustness), like.device)
    blank = loss(to_grid(torch.full_like(like[0], 0.5), rows, columns, n))
    scale = _SCANNER_WEIGHT * (n * pitch) ** 2 / float(blank)
    return lambda rgb: scale * loss(to_grid(luma(rgb), rows, columns, n))
