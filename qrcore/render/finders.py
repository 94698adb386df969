"""The ways to draw a photograph's patterns: as shapes over the picture, or woven into it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..picture import Pixels
from ..picture.colour import to_tensor
from ..picture.resize import resize
from ..scanner.model.grid import with_quiet_zone
from ..symbol.frame import QUIET_ZONE
from . import patterns
from .drawing import Task
from .outlines import Shape
from .patterns import Corners
from .repaint import Painter
from .scene import Protection
from .woven import WovenPatterns, weaving_share

_WOVEN_HIDING = 6.0  # With woven patterns, the Weaver is left changes this many times deeper, so marks are rare.


@dataclass(frozen=True, eq=False)
class DrawnPatterns:
    """The patterns and the border, and what they leave to the rest of the drawing. Its arrays are [m, m]."""

    shapes: tuple[Shape, ...]
    taken: np.ndarray  # bool: the modules that belong to a pattern or the border, and so get no mark
    under: tuple[Painter, ...] = ()  # changes to the picture that the Weaver may refine
    hiding: float = 1  # a factor on the depth of change that is left to the Weaver
    weaving: np.ndarray | float = 1  # the share of its change that the Weaver makes

    @property
    def in_artwork(self) -> bool:
        """Whether the patterns are part of the picture itself, with no border around them."""
        return bool(self.under)


def draw_patterns(task: Task, strength: float, working: Pixels, protection: Protection) -> DrawnPatterns:
    """`working` is the picture at the Weaver's pitch."""
    return FINDERS[task.look.finders](task, strength, working, protection)


def _outlined(corners: Corners, task: Task, strength: float, working: Pixels, protection: Protection) -> DrawnPatterns:
    code = task.code
    drawn = patterns.patterns_of(code, corners, protection.locked)
    taken, border = patterns.covered_modules(drawn, code), patterns.border(code, corners)
    colours = resize(working, taken.shape)
    return DrawnPatterns((*patterns.opaque(drawn, code, colours, strength), border), taken)


def _woven(task: Task, strength: float, working: Pixels, protection: Protection) -> DrawnPatterns:
    symbol = task.code.symbol
    press = WovenPatterns(task.code, strength, protection.free, task.device).painter(to_tensor(working, task.device))
    taken = with_quiet_zone(symbol.solid, True)
    # A wider quiet zone is asked for to meet a specification, so it is plain.
    shapes = (patterns.border(task.code, patterns.CORNERS["square"]),) * (task.code.frame.quiet_zone > QUIET_ZONE)
    return DrawnPatterns(shapes, taken, under=(press,), hiding=_WOVEN_HIDING, weaving=weaving_share(symbol))


FINDERS: dict[str, Callable[[Task, float, Pixels, Protection], DrawnPatterns]] = {
    **{name: partial(_outlined, corners) for name, corners in patterns.CORNERS.items()},
    "woven": _woven,
}
