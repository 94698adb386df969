"""The one way in to both renderers."""

from dataclasses import dataclass

import torch

from ..options.making import DEFAULT_BLEND, DEFAULT_LOOK, Blend, Look
from ..picture import Pixels
from ..picture.canvas import align
from ..picture.colour import default_device, to_tensor
from ..picture.resize import within
from ..picture.tone import Tone, adjustment
from ..progress import Progress, part, silent
from ..scanner.decode.reading import without_other_codes
from ..scanner.model.loss import Demand
from ..symbol.code import Code
from ..symbol.frame import region
from . import lab
from .drawing import Shape
from .repaint import repaint
from .shapes import Shapes
from .verify import until_it_scans
from .wu import renderer as wu

_SAMPLE_SIDE = 512  # of the copy that a tone adjustment takes its histogram from


@dataclass(frozen=True, eq=False)
class Rendering:
    """A picture with a code drawn in it. `pixels` is `shapes` filled, in order, over `underlay`."""

    pixels: Pixels
    code: Code
    underlay: Pixels
    shapes: tuple[Shape, ...] = ()
    notes: tuple[str, ...] = ()


def render(
    pixels: Pixels,
    code: Code,
    look: Look = DEFAULT_LOOK,
    stylized: Pixels | None = None,
    device: torch.device | None = None,
    progress: Progress = silent,
    *,
    blend: Blend = DEFAULT_BLEND,
) -> Rendering:
    """The picture as a code that has passed the verdict."""
    result = _render(pixels, code, look, stylized, device, progress, blend)
    return Rendering(result, align(pixels, code)[1], result)


def _render(
    pixels: Pixels,
    code: Code,
    look: Look,
    stylized: Pixels | None,
    device: torch.device | None,
    progress: Progress,
    blend: Blend,
) -> Pixels:
    """The picture as a code that real decoders have read.

    Wu et al.'s method takes the shapes of its modules from `stylized`. The default renders it in the picture's place.
    """
    device = device or default_device()
    shapes, tone = Shapes(look.dots, look.finders), Tone(look.contrast, look.equalise)
    if look.method == "scanner":
        pixels, code = align(pixels if stylized is None else stylized, code)
        return lab.render(_toned(pixels, code, tone, device), code, shapes, device, progress)
    strokes = None if stylized is None else _symbol_square(*align(stylized, code))
    pixels, code = align(pixels, code)
    pixels, _ = without_other_codes(_toned(pixels, code, tone, device), code.text)
    asked = Demand(code.robustness, code.robustness)
    painted = wu.correct(pixels, code, asked, shapes, strokes, blend, device, part(progress, 0, 0.7))

    def strengthened(demand: Demand, step: Progress) -> Pixels:
        """By the scanner model. The paper's fixed thresholds cannot see why a wide even area fails, and erase it."""
        return painted if demand == asked else lab.correct(painted, code, demand, shapes, device, step)

    return until_it_scans(code, strengthened, part(progress, 0.7, 1))


def _symbol_square(pixels: Pixels, code: Code) -> Pixels:
    return pixels[region(code.frame.box)]


def _toned(pixels: Pixels, code: Code, tone: Tone, device: torch.device) -> Pixels:
    """Adjusted under the symbol and its quiet zone. The rest of a poster is not the renderer's to change."""
    if tone == Tone():
        return pixels
    adjust = adjustment(tone, to_tensor(within(_symbol_square(pixels, code), _SAMPLE_SIDE), device))
    return repaint(pixels, code, lambda rgb, rows, columns: adjust(rgb), device)
