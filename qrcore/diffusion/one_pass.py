"""One-pass sampling: the symbol is solved against the model's own early prediction, and guidance starts from there."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from torch import Tensor

from ..options.making import DEFAULT_CHOICES, DEFAULT_COLOURS, ROBUSTNESS, Choices, Colours, Composition
from ..options.placement import Placement
from ..picture import Mask, Pixels
from ..solving import LEAST_AUTO_VERSION, Request, Source, require_solvable, solve
from ..symbol.code import Code
from ..symbol.frame import LEAST_PITCH, QUIET_ZONE
from ..symbol.layout import modules_across
from ..symbol.stream import smallest_version
from .codec import Codec, as_pixels
from .fast import FastGuide
from .guide import NoiseLevel
from .window import PAINTABLE_PITCH, require_pitch


@dataclass(frozen=True, eq=False)
class CodeRequest:
    """Everything that the solver needs except the picture. A request that cannot be solved is refused at once."""

    text: str
    robustness: float = ROBUSTNESS.default
    placement: Placement = field(default_factory=Placement)
    choices: Choices = DEFAULT_CHOICES
    colours: Colours = DEFAULT_COLOURS
    priority: Mask | None = None

    def __post_init__(self) -> None:
        require_solvable(self.text, self.robustness, self.choices, self.colours)

    def require_room(self, size: tuple[int, int]) -> None:
        """Refuse, before any sampling, a picture that is too small for the text."""
        share = self.placement.size if self.placement.mask is None else 1
        modules = modules_across(self._coarsest_version())
        require_pitch(min(size) * min(share / modules, 1 / (modules + 2 * QUIET_ZONE)), size, LEAST_PITCH)

    def solve(self, pixels: Pixels) -> Code:
        """The code for a picture, with its quiet zone inside. The version is lowered if it is too fine to paint."""
        code = self._solve(pixels, self.choices)
        while code.pitch < PAINTABLE_PITCH and code.symbol.version > self._coarsest_version():
            code = self._solve(pixels, replace(self.choices, version=code.symbol.version - 1))
        return code

    def _solve(self, pixels: Pixels, choices: Choices) -> Code:
        fill = Composition("fill")  # The latent has its size and its layout already.
        request = Request(self.text, self.robustness, choices, self.colours, extend=False, composition=fill)
        return solve(Source([pixels], self.priority, placement=self.placement), request)[0]

    def _coarsest_version(self) -> int:
        text = require_solvable(self.text, self.robustness, self.choices)
        smallest = smallest_version(text, self.choices.level or "L", self.choices.free_space)
        return self.choices.version or max(smallest, LEAST_AUTO_VERSION)


class OnePassGuide(FastGuide):
    """Solves a code for each latent at the first guided step. They are in `codes` from then on."""

    def __init__(self, levels: Sequence[NoiseLevel], codec: Codec, request: CodeRequest, strength: float = 1) -> None:
        super().__init__(levels, codec, (), strength)
        self._request = request

    def _start(self, predicted: Tensor) -> None:
        self.codes = [self._request.solve(as_pixels(self.rough_decode(latent))) for latent in predicted]
        super()._start(predicted)
