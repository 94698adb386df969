"""The options of `make`: how the symbol is chosen, and how it is drawn."""

from dataclasses import dataclass

from ..errors import QrError
from .declare import Option, Options, option

ROTATIONS = (0, 90, 180, 270)

ROBUSTNESS = Option(
    "robustness",
    0.5,
    "Higher scans more easily and shows more of the code: 0.2 for a screen at arm's length, 0.5 for general use, "
    "0.9 for small print and distance.",
    limits=(0.0, 1.0),
    step=0.05,
)

MEDIUM = Option(
    "medium",
    "photo",
    "photo keeps the picture and hides the code in it. The others redraw it, and their own strokes carry the code. "
    "With an ink, woodcut, engraving and halftone are printed in that one ink.",
    choices=("photo", "woodcut", "engraving", "halftone", "oil", "mosaic"),
)

QUIET_ZONE = Option(
    "quiet_zone",
    2,
    "The width of the plain border around the code, in modules. Print specifications ask for 4.",
    limits=(1, 10),
)

PIXELS = Option(
    "pixels",
    None,
    "The longer side of the result, in pixels. The code is drawn sharp at that size. auto follows the picture.",
    limits=(64, 8192),
)


@dataclass(frozen=True)
class Choices(Options):
    """How the symbol is chosen. None is auto."""

    version: int | None = option(
        None, "The size of the grid: 21 modules across at version 1, and 4 more for each version.", limits=(1, 40)
    )
    level: str | None = option(
        None,
        "Error correction, from L to H. Higher leaves a larger area untouched, but follows the picture less closely.",
        choices=("L", "M", "Q", "H"),
    )
    mask: int | None = option(None, "The QR standard's mask pattern. auto tries all eight.", limits=(0, 7))
    rotation: int | None = option(
        None, "Turns the symbol anticlockwise, not the picture. auto tries all four.", choices=ROTATIONS
    )
    target: str = option(
        "scanner",
        "scanner: the symbol that changes the picture least. "
        "threshold: the papers' method, which follows a black and white copy of the picture.",
        choices=("scanner", "threshold"),
    )
    free_space: str = option(
        "padding",
        "Which bits the picture may use. padding: those after the text, which stays exact. "
        "digits: adds # and digits to a URL, for readers that insist on standard padding. none: an ordinary symbol.",
        choices=("padding", "digits", "none"),
    )
    faces: str | None = option(
        None,
        "spare: faces are found and left untouched. ignore: they are drawn on like anything else. "
        "auto spares them, except in the papers' methods.",
        choices=("spare", "ignore"),
    )


@dataclass(frozen=True)
class Composition(Options):
    """How the subject and the code share the picture."""

    compose: str = option(
        "auto",
        "cutout: the subject alone and exact, with the code around it. fill: the code over the picture. "
        "auto cuts out a transparent picture, or a subject on a plain ground.",
        choices=("auto", "cutout", "fill"),
    )
    subject_size: float | None = option(
        None,
        "A cut-out's longer side, as a share of the code's. auto is the largest that scans well.",
        limits=(0.05, 1.0),
        step=0.01,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.subject_size and self.compose == "fill":
            raise QrError("subject_size is the size of a cut-out. Set compose to cutout, or subject_size to auto.")


@dataclass(frozen=True)
class Colours(Options):
    """The code's own colours, as CSS writes them. None takes a colour from the picture."""

    ink: str | None = option(
        None,
        "The exact colour of finders and dark marks, such as navy, #14284b or linear-gradient(navy, purple). "
        "An ink lighter than the paper makes a light-on-dark code.",
    )
    paper: str | None = option(
        None, "The exact colour of the border and light marks, such as white, #fff8e7 or transparent."
    )
    finder_ink: str | None = option(None, "The colour of the three corner squares, if it is not the ink.")


@dataclass(frozen=True)
class Look(Options):
    """How the code is drawn."""

    method: str = option(
        "scanner",
        "scanner: photographic, with the code hidden in the picture's texture. "
        "wu: Wu et al.'s painterly black and white blend.",
        choices=("scanner", "wu"),
    )
    dots: str = option(
        "auto",
        "The shape of the marks. auto hides the code in texture, and draws marks only on calm ground.",
        choices=("auto", "square", "round", "gaussian", "star", "liquid", "lines"),
    )
    finders: str = option(
        "square",
        "The shape of the corner and alignment patterns. woven hides them in the artwork.",
        choices=("square", "rounded", "round", "woven"),
    )
    contrast: float = option(
        1.0, "Scales lightness about its mean, under the code. 1 leaves it alone.", limits=(0.25, 4.0), step=0.05
    )
    equalise: bool = option(
        False, "Spreads lightness evenly, under the code. For very dark, pale or flat pictures.", choices=(False, True)
    )
    detail: float = option(
        0.5, "How fine a medium's strokes are, from 0 (coarse) to 1 (fine).", limits=(0.0, 1.0), step=0.05
    )
    seed: int = option(0, "Another seed gives another take of the same medium.", limits=(0, 2**32 - 1))


@dataclass(frozen=True)
class Blend(Options):
    """The parameters of Wu et al.'s renderer, with the paper's values (IV-A)."""

    beta: float = option(1.4, "How much of the stylised symbol is used. 0 leaves dots.", limits=(0.0, 5.0), step=0.05)
    gamma: float = option(
        0.6, "1 uses the stylised symbol off the subject, 0 where the picture disagrees.", limits=(0.0, 1.0), step=0.05
    )
    light_threshold: float = option(
        170.0, "The lightness that a light module's centre must pass.", limits=(0.0, 255.0), step=1
    )
    dark_threshold: float = option(
        90.0, "The lightness that a dark module's centre must stay under.", limits=(0.0, 255.0), step=1
    )
    centre: float = option(1 / 3, "A dot's width, in modules.", limits=(0.1, 2.0), step=0.05)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dark_threshold > self.light_threshold:
            raise QrError(
                f"The dark threshold, {self.dark_threshold:g}, is above the light one, {self.light_threshold:g}. "
                "Swap them."
            )


DEFAULT_CHOICES, DEFAULT_COLOURS, DEFAULT_LOOK, DEFAULT_BLEND = Choices(), Colours(), Look(), Blend()
DEFAULT_COMPOSITION = Composition()
