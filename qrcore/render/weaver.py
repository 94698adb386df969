"""The Weaver: a small U-Net that hides a code in a picture's own texture.

Each pass is shown the picture and the gradient of the scanner loss, and adds to two fields on the working grid: a gain
and an offset. Since it follows the gradient, one network serves every robustness, and it leaves alone the modules
that already read.
"""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from ..picture.colour import luma
from ..scanner.model.grid import CELLS, centres, gaussian_rows
from ..symbol.frame import QUIET_ZONE

WEIGHTS = Path(__file__).parent / "weights" / "weaver.safetensors"
PER_CELL = 2  # The network sees the picture at this many pixels for each cell of the working grid.
PITCH = PER_CELL * CELLS

_PASSES = 4
_WIDTHS = (16, 32, 48, 64)
_INPUTS, _STATE = 15, 4  # Channels that describe the task, and channels that one pass hands to the next.
_SMOOTHING = 0.5 / CELLS  # In modules. Fields are enlarged with a Gaussian, since bilinear sampling leaves stars.

# The scales that the network was trained with.
_DETAIL_SCALE, _GRADIENT_SCALE, _FIELD_SCALE, _GAIN_STEP, _OFFSET_STEP = 6, 20, 5, 0.2, 0.1


class Weaver(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(*_layer(before, after), *_layer(after, after))
            for before, after in pairwise((_INPUTS + _STATE, *_WIDTHS))
        )
        self.narrow = nn.ModuleList(nn.Conv2d(wide, narrow, 1) for narrow, wide in pairwise(_WIDTHS))
        self.up = nn.ModuleList(nn.Sequential(*_layer(width, width)) for width in _WIDTHS[:-1])
        self.out = nn.Conv2d(_WIDTHS[0], 2 + _STATE, 3, padding=1)

    def forward(
        self,
        rgb: Tensor,
        free: Tensor,
        sign: Tensor,
        priority: Tensor,
        loss: Callable[[Tensor], Tensor],
        first: int = 0,
    ) -> Tensor:
        """The gain and the offset, [2, g, g] on the working grid.

        `rgb` is the symbol and its quiet zone at `PITCH` pixels per module, and `free` is 1 where it may change.
        `priority` is on the working grid, and `sign` has a value for each module: 1 for light and -1 for dark.
        The passes before `first` are skipped.
        """
        grey = luma(rgb)[None]
        detail = grey - _window_sums(grey, 7) / _window_sums(torch.ones_like(grey), 7)
        signs = F.interpolate(sign[None, None], scale_factor=CELLS)[0]
        task = [2 * _per_cell(rgb) - 1, _per_cell(free[None]), signs, priority[None]]
        task.append(_DETAIL_SCALE * F.pixel_unshuffle(detail, PER_CELL))
        fields, state = (rgb.new_zeros(channels, *priority.shape) for channels in (2, _STATE))
        at = centres(len(sign) - 2 * QUIET_ZONE, PITCH, rgb.device)
        enlarge = enlarging(at, len(priority))
        for index in range(first, _PASSES):
            woven = with_fields(rgb, free * (enlarge @ fields.detach() @ enlarge.T)) if index > first else rgb
            with torch.enable_grad():
                grid = working_grid(woven.clamp(0, 1)).requires_grad_()
                gradient = torch.autograd.grad(loss(grid), grid)[0][None]
            pressure = _window_sums(gradient.abs(), CELLS) / CELLS**2
            feedback = _asinh(_GRADIENT_SCALE * torch.cat([gradient, pressure]))
            progress = torch.full_like(signs, index / _PASSES)
            step = self._unet(torch.cat([*task, feedback, _FIELD_SCALE * fields, progress, state]))
            fields, state = fields + torch.stack([_GAIN_STEP * step[0], _OFFSET_STEP * step[1]]), step[2:].tanh()
        return fields

    def _unet(self, inputs: Tensor) -> Tensor:
        x, skips = inputs[None].to(self.out.weight.dtype, memory_format=torch.channels_last), []
        for level, down in enumerate(self.down):
            x = down(F.avg_pool2d(x, 2, ceil_mode=True) if level else x)
            skips.append(x)
        for level in reversed(range(len(self.up))):
            skip = skips[level]
            x = skip + self.up[level](skip + F.interpolate(self.narrow[level](x), skip.shape[2:], mode="bilinear"))
        return self.out(x)[0].to(inputs.dtype, memory_format=torch.contiguous_format)


@cache
def trained_weaver(device: torch.device) -> Weaver:
    with torch.inference_mode(False):
        with torch.device("meta"):  # Initialising the layers would use up the host's random numbers.
            network = Weaver()
        network.load_state_dict(load_file(WEIGHTS), assign=True)
        return network.requires_grad_(False).to(device, _precision(device), memory_format=torch.channels_last)  # type: ignore[call-overload]


def _precision(device: torch.device) -> torch.dtype:
    """A processor that has bfloat16 runs the network twice as fast in it. An older torch cannot tell."""
    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if device.type == "cpu" and capabilities.get("avx512_bf16") else torch.float32


def enlarging(at: Tensor, cells: int) -> Tensor:
    """The matrix that samples a field of so many `cells` along one axis, at the positions `at` in modules."""
    return gaussian_rows(at, centres(cells // CELLS - 2 * QUIET_ZONE, CELLS, at.device), _SMOOTHING)


def with_fields(rgb: Tensor, fields: Tensor) -> Tensor:
    """Apply a gain and an offset that have the picture's size."""
    return (rgb + fields[1]).addcmul_(fields[0], rgb)


def working_grid(rgb: Tensor) -> Tensor:
    """The working grid of a picture at `PITCH` pixels per module. It averages light, as a lens does."""
    return (_per_cell(luma(rgb).square()) + 1e-6).sqrt()


def _per_cell(values: Tensor) -> Tensor:
    """The mean of each cell's 2 x 2 pixels. This and the next two take a tenth of the time of torch's own functions."""
    rows = values[..., ::2, :] + values[..., 1::2, :]
    return (rows[..., ::2] + rows[..., 1::2]) / 4


def _window_sums(values: Tensor, side: int) -> Tensor:
    """[1, H, W]: the sum over a square around each value."""
    return F.pad(values, (side // 2,) * 4).unfold(1, side, 1).sum(-1).unfold(2, side, 1).sum(-1)


def _asinh(values: Tensor) -> Tensor:
    return (values.abs() + (values.square() + 1).sqrt()).log().copysign(values)


def _layer(before: int, after: int) -> tuple[nn.Module, nn.Module]:
    return nn.Conv2d(before, after, 3, padding=1), nn.SiLU(inplace=True)
