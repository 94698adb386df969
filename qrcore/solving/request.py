"""What the solver is given: one request, and a source for each picture."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..options.making import (
    DEFAULT_CHOICES,
    DEFAULT_COLOURS,
    DEFAULT_COMPOSITION,
    MEDIUM,
    QUIET_ZONE,
    ROBUSTNESS,
    Choices,
    Colours,
    Composition,
)
from ..options.placement import Placement
from ..options.sources import EXTEND
from ..picture import Mask, Pixels
from ..picture.palette import named_colours
from ..scanner.decode.decoders import Read
from ..scanner.decode.reading import codes_in
from ..subject.cutout import Cutout, on_plain_ground, on_transparency, stands_alone
from ..subject.faces import Face, find_faces
from ..subject.models import Folder
from ..symbol.stream import clean_text
from .fixed import versions_of
from .targets import TARGETS

_SAMPLED_FRAMES = 8  # An animation's symbol is solved for this many of its frames, evenly spaced.

_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False)
class Request:
    """What the user asked for. One that cannot be solved is refused here, so make it before any slow work."""

    text: str
    robustness: float = ROBUSTNESS.default
    choices: Choices = DEFAULT_CHOICES
    colours: Colours = DEFAULT_COLOURS
    extend: bool = True
    medium: str = MEDIUM.default
    composition: Composition = DEFAULT_COMPOSITION
    sam_model: Folder | None = None
    quiet_zone: int = QUIET_ZONE.default

    def __post_init__(self) -> None:
        EXTEND.check(self.extend)
        MEDIUM.check(self.medium)
        QUIET_ZONE.check(self.quiet_zone)
        require_solvable(self.text, self.robustness, self.choices, self.colours)
        object.__setattr__(self, "text", clean_text(self.text))

    @property
    def finds_faces(self) -> bool:
        return (self.choices.faces or TARGETS[self.choices.target].faces) == "spare"

    @property
    def finds_cutouts(self) -> bool:
        compose = self.composition.compose
        return compose == "cutout" or (compose == "auto" and TARGETS[self.choices.target].finds_cutouts)


@dataclass(frozen=True, eq=False)
class Source:
    """One picture, or the frames of one animation. Its masks may have any size, and an empty one counts as missing.

    What is found in it is kept, since that is the same for every request.
    """

    frames: Sequence[Pixels]
    priority: Mask | None = None  # It is estimated if it is missing.
    keep: Mask | None = None
    subject: Mask | None = None
    placement: Placement = field(default_factory=Placement)
    alphas: Sequence[np.ndarray | None] = ()  # each frame's opacity in uint8, if it was shown on a background

    def __post_init__(self) -> None:
        if self.subject is not None and not self.subject.any():
            object.__setattr__(self, "subject", None)

    @cached_property
    def codes(self) -> list[list[Read]]:
        """The codes that each frame already holds."""
        return [codes_in(frame) for frame in self.frames]

    @cached_property
    def faces(self) -> list[Face]:
        return [face for frame in sampled(self.frames) for face in find_faces(frame)]

    @cached_property
    def cutout(self) -> Cutout | None:
        """Whatever stands on transparency or on a plain ground."""
        found = on_transparency(self.frames, self.alphas) or on_plain_ground(self.frames)
        return found if found and found.mask.any() else None

    @cached_property
    def lone_subject(self) -> Cutout | None:
        """That cut-out, if it is one whole subject."""
        return self.cutout if self.cutout and stands_alone(self.cutout) else None


def sampled(frames: Sequence[_Item]) -> list[_Item]:
    """The frames that a symbol is solved for."""
    return [frames[index] for index in np.unique(np.linspace(0, len(frames) - 1, _SAMPLED_FRAMES).round().astype(int))]


def require_solvable(text: str, robustness: float, choices: Choices, colours: Colours = DEFAULT_COLOURS) -> str:
    """The text as it will be encoded. This raises the errors that `solve` would, so call it before slow work."""
    text = clean_text(text)
    ROBUSTNESS.check(robustness)
    versions_of(text, choices)
    named_colours(colours)
    return text
