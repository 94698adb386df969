"""`qrcore.proofs`."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

from PIL import Image

from ..errors import QrError
from ..export.printing import advice_at, measure, spelled
from ..options.making import ROBUSTNESS, Colours, Look
from ..picture.colour import default_device
from ..picture.files import PictureSource, is_animated
from ..progress import Progress, silent
from ..result import Result
from ..threads import cores
from .contact_sheet import contact_sheet
from .recipes import Recipe, recipes_for
from .sitting import Sitting

COUNT = 9

_MOST_PITCH = 32  # A proof has at most this many pixels per module.
_MOST_THREADS = 4  # More would only wait for each other.

_REDUCED = "This proof is smaller than the picture. Its options make it at full size."
_FIRST_FRAME = "The proofs show the animation's first frame. Made from all of its frames, a code has other dots."


@dataclass(frozen=True, eq=False)
class Proof(Result):
    """One option on a sheet."""

    label: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)  # With these keywords, `make` gives it at full size.
    smallest_width_mm: float | None = None  # the narrowest print that scans in the hand

    @property
    def is_reduced(self) -> bool:
        """Whether it has fewer pixels than `make` gives. Otherwise it is that very result."""
        return self.candidate is None

    @property
    def details(self) -> str:
        width = self.smallest_width_mm
        return f"score {self.report.score:.2f}, " + (f"prints from {spelled(width)}" if width else "for screens only")


@dataclass(frozen=True, eq=False)
class Proofs:
    """A sheet of options, each of which real decoders have read."""

    results: Sequence[Proof]
    notes: tuple[str, ...] = ()

    @cached_property
    def image(self) -> Image.Image:
        """The options in rows of three, numbered from 1."""
        return contact_sheet([(one.pixels, one.label, one.details) for one in self.results])


def proofs(
    picture: PictureSource,
    text: str,
    robustness: float = ROBUSTNESS.default,
    *,
    subject: PictureSource | None = None,
    keep: PictureSource | None = None,
    estimator: str | None = None,
    sam_model: str | os.PathLike[str] | None = None,
    ink: str | None = Colours.ink,
    paper: str | None = Colours.paper,
    finder_ink: str | None = Colours.finder_ink,
    seed: int = Look.seed,
    progress: Progress = silent,
) -> Proofs:
    """Nine different codes of `text` that suit the picture. The keywords are those of `make`, and hold for all nine.

    A photograph is offered as a cut-out if it has a `subject` mask, or if the `estimator` is "sam".
    """
    masks = {"subject": subject, "keep": keep, "estimator": estimator, "sam_model": sam_model}
    given = unusual(robustness, seed, ink=ink, paper=paper, finder_ink=finder_ink, **masks)
    sheet = proofs_of(Sitting(picture, text, given), progress)
    return replace(sheet, notes=(*sheet.notes, _FIRST_FRAME)) if is_animated(picture) else sheet


def unusual(robustness: float, seed: int, **others: Any) -> dict[str, Any]:
    """The keywords that differ from `make`'s defaults. Those of `others` are all None."""
    given = {"robustness": robustness, "seed": seed, **others}
    usual = {"robustness": ROBUSTNESS.default, "seed": Look.seed}
    return {name: value for name, value in given.items() if value != usual.get(name)}


def proofs_of(sitting: Sitting, progress: Progress = silent) -> Proofs:
    """The first `COUNT` recipes that can be made to scan. They are drawn side by side."""
    recipes = recipes_for(sitting.marked(sitting.colours).source, sitting.colours)
    results: list[Proof] = []
    refusals: dict[str, QrError] = {}
    is_mps = (sitting.device or default_device()).type == "mps"  # Only one thread may use that device.
    pool = ThreadPoolExecutor(1 if is_mps else min(cores(), _MOST_THREADS))
    try:
        while wanted := recipes[len(results) + len(refusals) :][: COUNT - len(results)]:
            for recipe, future in [(recipe, pool.submit(_proof, sitting, recipe)) for recipe in wanted]:
                try:
                    results.append(future.result())
                except QrError as refusal:
                    refusals[recipe.label] = refusal
                progress(len(results) / COUNT)
    finally:
        pool.shutdown(cancel_futures=True)
    if not results:
        raise next(iter(refusals.values()))
    progress(1)
    return Proofs(results, tuple(f"Left out: {label}. {refusal}" for label, refusal in refusals.items()))


def _proof(sitting: Sitting, recipe: Recipe) -> Proof:
    options = {**recipe.options, **sitting.given}
    result = sitting.make(options, _MOST_PITCH)
    if result.candidate is None:
        result = replace(result, notes=(*result.notes, _REDUCED))
    proof = Proof(
        **{one.name: getattr(result, one.name) for one in fields(result)},
        label=recipe.label,
        options=options,
        smallest_width_mm=advice_at(measure(result.pixels, result.code.text), None).smallest_width_mm,
    )
    proof.report  # noqa: B018, so that it is made in this thread.
    return proof
