"""The result of `make`, `repair` and `dream`."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from PIL import Image

from .erasing import REPAINT, erased, is_stretched
from .errors import QrError, Rejected
from .export.artwork import Artwork
from .export.caption import caption_outlines, with_caption
from .export.formats import PNG
from .export.preparing import prepare
from .export.printing import Length, bleed_width
from .export.saving import KEPT_ROBUSTNESS, Destination, Saved, save
from .loop import first_accepted, first_that_scans, verified
from .options.export import Caption, Prepress
from .picture import Mask, Pixels
from .picture.animation import Animation
from .picture.original import Original
from .progress import Progress, silent
from .render.candidate import Candidate
from .render.drawing import Rendering
from .scanner.decode.verdict import verdict
from .scanner.report.report import Report, examine
from .symbol.frame import Box

Written = TypeVar("Written")

_STRETCHED = "The erase mask was scaled to fit the result, so it must not include any bleed or crop marks."


@dataclass(frozen=True, eq=False)
class Result(Artwork):
    """A picture that real decoders have read."""

    candidate: Candidate | None = field(default=None, repr=False)  # what it was drawn from
    caption: Caption = field(default_factory=Caption, repr=False)
    erasure: Mask | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        rendering: Rendering,
        original: Original | None = None,
        timing: Animation | None = None,
        inputs: Iterable[object] = (),
    ) -> "Result":
        """The result of a rendering. `save` keeps the `original`'s properties, and replaces no file among `inputs`."""
        notes = (*(original.notes if original else ()), *rendering.code.notes, *rendering.notes)
        frames, files = rendering.frames, (Path(one) for one in inputs if isinstance(one, str | os.PathLike))
        animation = replace(timing or Animation.untimed(frames), frames=frames) if frames else None
        return cls(
            rendering.pixels,
            rendering.code,
            notes,
            rendering,
            original,
            animation,
            inputs=tuple(file.absolute() for file in files),
            candidate=rendering.candidate,
        )

    @cached_property
    def image(self) -> Image.Image:
        """The picture in 8-bit sRGB, opaque unless its paper is transparent. `save` keeps the source's properties."""
        if self.code.palette.transparent:
            return prepare(self, replace(PNG, modes=(), bits=(8,)), None, Prepress())[0].picture.image()
        return Image.fromarray(self.pixels)

    @property
    def frames(self) -> Sequence[Pixels]:
        """The frames of an animation, or else the one picture."""
        return self.animation.frames if self.animation else [self.pixels]

    @property
    def box(self) -> Box:
        """Left, top, right and bottom of the symbol in `image`."""
        return self.code.frame.box

    @property
    def picture_box(self) -> Box:
        """Where the whole source picture lies in `image`, at its new scale. It may reach past the edges."""
        return self.code.frame.picture

    @cached_property
    def report(self) -> Report:
        """The full check. It runs when it is first asked for."""
        return examine(self.pixels, code=self.code)

    def save(
        self,
        path: Destination,
        width: Length | None = None,
        *,
        distance: Length | None = None,
        format: str | None = None,
        bleed: Length | None = Prepress.bleed,
        bleed_included: bool = Prepress.bleed_included,
        crop_marks: bool = Prepress.crop_marks,
        spot: str | None = Prepress.spot,
        profile: str | os.PathLike[str] | None = Prepress.profile,
        bits: int | None = Prepress.bits,
        metadata: Mapping[str, str] | None = None,
        progress: Progress = silent,
    ) -> Saved:
        """Save as PNG, JPEG, WebP, TIFF, GIF, SVG or PDF, by the extension. A file that would not scan is refused.

        `path` may be a file object, with a `format` such as "png". `width` is the printed width, such as "60mm", and
        the notes say if that is too small to scan from `distance`. `bleed` to `bits` are the options of `Prepress`.
        `metadata` becomes the text chunks of a PNG. In WebP and JPEG, its first six entries go into EXIF.
        """
        prepress = Prepress(bleed, bleed_included, crop_marks, spot, profile, bits)
        if _STRETCHED in self.notes and (crop_marks or (bleed_width(prepress) and not bleed_included)):
            raise QrError(f"The erase mask may include this file's bleed or crop marks, which would move it. {REPAINT}")
        saved, was_redrawn = (self._as_still() if bits == 1 else self)._written(
            lambda drawn: save(
                replace(drawn, animation=drawn.animation or self.animation),
                path,
                width,
                distance,
                format,
                prepress,
                metadata,
                progress,
            )
        )
        note = "The code was drawn a little more strongly, so that it scans in this format."
        return replace(saved, notes=(*saved.notes, note)) if was_redrawn else saved

    def _written(self, write: Callable[["Result"], Written]) -> tuple[Written, bool]:
        """What `write` gives for this drawing, or else for a stronger one of its symbol, and whether it took that."""
        if self.candidate is None:
            return write(self), False
        own = replace(self.candidate, code=replace(self.candidate.code, problem=None))

        def accept(candidate: Candidate, progress: Progress) -> tuple[Written, bool]:
            if candidate is own:
                return write(self), False
            return write(self._finished_alike(verified(candidate))), True

        return first_accepted(own, accept)

    def _as_still(self) -> "Result":
        """An animation holds only pixels, so its first frame is drawn again to have its shapes."""
        if not (self.animation and self.candidate):
            return self
        first = replace(self.candidate, pictures=self.candidate.pictures[:1])
        return self._finished_alike(first_that_scans(replace(first, code=replace(first.code, problem=None))))

    def _finished_alike(self, rendering: Rendering) -> "Result":
        """Another drawing of this code, with this result's erasure and caption."""
        result = Result.of(rendering, self.original, self.animation, self.inputs)
        return result.with_erased(self.erasure, self.caption).with_caption(self.caption)

    def with_erased(self, mask: Mask | None, caption: Caption = Caption()) -> "Result":  # noqa: B008
        """The result with the picture put back under a mask that was painted on it. Add the `caption` afterwards."""
        if mask is None or self.rendering is None:
            return self
        rendering = erased(self.rendering, mask, caption)
        added = (*rendering.notes, *[_STRETCHED] * is_stretched(mask, self.code, caption))
        notes = (*self.notes, *(note for note in added if note not in self.notes))
        return replace(Result.of(rendering, self.original, self.animation, self.inputs), notes=notes, erasure=mask)

    def with_caption(self, caption: Caption, extend: bool = True) -> "Result":
        """The result with its caption and its border. It is not verified."""
        if not caption_outlines(caption) and caption.border == Caption.border:
            return self
        rendering = self.rendering or Rendering(self.pixels, self.code, self.pixels)
        captioned = with_caption(replace(rendering, frames=self.frames if self.animation else ()), caption, extend)
        return replace(
            self,
            pixels=captioned.pixels,
            code=captioned.code,
            rendering=captioned,
            animation=self.animation and replace(self.animation, frames=captioned.frames),
            caption=caption,
        )

    def that_scans(self) -> "Result":
        """This result, or a stronger drawing if what was added around the code has made it hard to read."""
        share = 1 if self.erasure is None else KEPT_ROBUSTNESS

        def judged(result: Result) -> Result:
            code = replace(result.code, robustness=share * result.code.robustness)
            for found in (verdict(frame, code) for frame in result.frames):
                if not found.ok:
                    raise Rejected(f"The frame is too near the code. {found.reason} Raise quiet_zone.", found.found)
            return result

        return replace(self._written(judged)[0], notes=self.notes)
