"""The one way in to both renderers."""

from dataclasses import dataclass, field

import torch

from ..errors import require_choice
from ..picture import Pixels
from ..picture.canvas import align
from ..picture.colour import default_device, to_tensor
from ..picture.resize import within
from ..picture.tone import Tone, adjustment
from ..progress import Progress, part, silent
from ..scanner.risk import Demand
from ..scanner.search import without_other_codes
from ..symbol.code import Code
from ..symbol.frame import region
from . import lab, wu
from .repaint import repaint
from .shapes import Shapes
from .verify import until_it_scans

METHODS = ("scanner", "wu")

_SAMPLE_SIDE = 512  # of the copy that a tone adjustment takes its histogram from


@dataclass(frozen=True)
class Look:
    method: str = "scanner"
    shapes: Shapes = field(default_factory=Shapes)
    tone: Tone = field(default_factory=Tone)
    blend: wu.Blend = field(default_factory=wu.Blend)  # only for wu

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)


def render(
    pixels: Pixels,
    code: Code,
    look: Look = Look(),
    stylized: Pixels | None = None,
    device: torch.device | None = None,
    progress: Progress = silent,
) -> Pixels:
    """The picture as a code that real decoders have read.

    Wu et al.'s method takes the shapes of its modules from `stylized`. The default renders it in the picture's place.
    """
    device = device or default_device()
    if look.method == "scanner":
        pixels, code = align(pixels if stylized is None else stylized, code)
        return lab.render(_toned(pixels, code, look.tone, device), code, look.shapes, device, progress)
    strokes = None if stylized is None else _symbol_square(*align(stylized, code))
    pixels, code = align(pixels, code)
    pixels, _ = without_other_codes(_toned(pixels, code, look.tone, device), code.text)
    asked = Demand(code.robustness, code.robustness)
    painted = wu.correct(pixels, code, asked, look.shapes, strokes, look.blend, device, part(progress, 0, 0.7))

    def strengthened(demand: Demand, step: Progress) -> Pixels:
        """By the scanner model. The paper's fixed thresholds cannot see why a wide even area fails, and erase it."""
        return painted if demand == asked else lab.correct(painted, code, demand, look.shapes, device, step)

    return until_it_scans(code, strengthened, part(progress, 0.7, 1))


def _symbol_square(pixels: Pixels, code: Code) -> Pixels:
    return pixels[region(code.frame.box)]


def _toned(pixels: Pixels, code: Code, tone: Tone, device: torch.device) -> Pixels:
    """Adjusted under the symbol and its quiet zone. The rest of a poster is not the renderer's to change."""
    if tone == Tone():
        return pixels
    adjust = adjustment(tone, to_tensor(within(_symbol_square(pixels, code), _SAMPLE_SIDE), device))
    return repaint(pixels, code, lambda rgb, rows, columns: adjust(rgb), device)
