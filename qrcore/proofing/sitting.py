"""A sitting: one picture and text, opened and analysed once, from which codes are made in any number of looks."""

import threading
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

import torch

from ..options.making import MEDIUM, ROBUSTNESS, Colours, Composition, Look
from ..options.placement import Placement
from ..picture.files import PictureSource
from ..picture.original import open_original
from ..picture.raster import Background
from ..progress import Progress, silent
from ..result import Result
from ..solving import Request
from ..stages import Marked, Opened, draw, mark, solve

_MARKS = ("subject", "keep", "estimator", "sam_model")  # These keywords say what the picture shows, in any look.

_Group = TypeVar("_Group")


class Sitting:
    """`given` are keywords of `make` that hold for every look. Several threads may use one sitting."""

    def __init__(
        self, picture: PictureSource, text: str, given: Mapping[str, Any], device: torch.device | None = None
    ) -> None:
        self.text, self.given, self.device = text, given, device
        self.colours = self._settings(given)[0].colours  # Bad options are refused before the picture is opened.
        self._original, self._inputs = open_original(picture), (picture, *(given.get(name) for name in _MARKS[:2]))
        self._marked: dict[Background | None, Marked] = {}
        self._solving = threading.Lock()

    def marked(self, colours: Colours) -> Marked:
        """The picture with its masks. A transparent one is analysed on each colour that is put behind it."""
        original = self._original.on_paper(colours)
        behind = None if original.raster.alpha is None else original.background
        if behind not in self._marked:
            marks = {name: self.given[name] for name in _MARKS if name in self.given}
            self._marked[behind] = mark(Opened(original), Placement(), **marks)
        return self._marked[behind]

    def make(self, options: Mapping[str, Any], most_pitch: float | None = None, progress: Progress = silent) -> Result:
        """What `qrcore.make` gives for these keywords, or that drawing at `most_pitch` pixels per module."""
        request, look = self._settings(options)
        with self._solving:
            [solved] = solve([self.marked(request.colours)], request)
        return draw(solved, look, device=self.device, progress=progress, inputs=self._inputs, most_pitch=most_pitch)

    def _settings(self, options: Mapping[str, Any]) -> tuple[Request, Look]:
        def group(kind: type[_Group]) -> _Group:
            return kind(**{one.name: options[one.name] for one in fields(kind) if one.name in options})  # type: ignore[arg-type]

        request = Request(
            self.text,
            options.get("robustness", ROBUSTNESS.default),
            colours=group(Colours),
            medium=options.get("medium", MEDIUM.default),
            composition=group(Composition),
            sam_model=options.get("sam_model"),
        )
        return request, group(Look)
