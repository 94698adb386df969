"""The groups of flags that commands share. Each flag is built from its declaration in `qrcore.options`."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import QrError
from ..options.declare import Option, options_of
from ..options.making import MEDIUM, PIXELS, QUIET_ZONE, ROBUSTNESS, Choices, Colours, Composition, Look
from ..options.placement import POSTER_SIZE, Placement
from ..options.sources import DEPTH_MODEL, ERASE, ESTIMATOR, EXTEND, KEEP, PRIORITY, SAM_MODEL, STYLE, SUBJECT, VGG
from .flags import add_flag

# A flag stored under this prefix is a keyword of the command's call. `keywords` passes on every such flag, so there
# is no second list from which one could be missing.
_KEYWORD = "keyword:"

INK_AND_PAPER = options_of(Colours)["ink"], options_of(Colours)["paper"]


def add_keywords(parser: ArgumentParser, title: str, declared: Iterable[Option]) -> None:
    """A group of flags whose values `keywords` returns."""
    group = parser.add_argument_group(title)
    for option in declared:
        add_flag(group, option, dest=_KEYWORD + option.name)


def keywords(args: Namespace) -> dict[str, Any]:
    """The keyword arguments that the command line gave. The call's own defaults apply to the rest."""
    from ..picture.files import require_picture

    given = {name.removeprefix(_KEYWORD): value for name, value in vars(args).items() if name.startswith(_KEYWORD)}
    # A missing mask is refused once here, and not again by every job of a batch.
    pictures = (given.get(option.name) for option in (ERASE, KEEP, PRIORITY, STYLE, SUBJECT))
    for picture in (*pictures, getattr(args, "place_mask", None)):
        if picture:
            require_picture(picture)
    if os.path.isfile(given.get("font", "")):  # noqa: PTH113
        # As a Path, it travels to a cluster's workers.
        given["font"] = Path(given["font"])
    if placement := _placement(args):
        given["placement"] = placement
    return given


def add_robustness(parser: ArgumentParser) -> None:
    add_flag(parser, ROBUSTNESS, "-r", dest=_KEYWORD + ROBUSTNESS.name)


def add_solver(parser: ArgumentParser) -> None:
    # The target follows from the method, so it is not a keyword of any call.
    add_keywords(parser, "symbol", (option for option in options_of(Choices).values() if option.name != "target"))


def add_priority(parser: ArgumentParser, estimator: str | None = None, *more: Option) -> None:
    add_keywords(parser, "what to protect", (*more, PRIORITY, replace(ESTIMATOR, default=estimator), DEPTH_MODEL))


def add_look(parser: ArgumentParser, *, without: str = "") -> None:
    """Every option of `qrcore.make` except the robustness, and except the one named by `without`."""
    look = (MEDIUM, *options_of(Look).values(), STYLE, VGG)
    add_placement(parser)
    add_keywords(parser, "composition", (*options_of(Composition).values(), SUBJECT, SAM_MODEL))
    add_priority(parser, None, KEEP)
    add_keywords(parser, "look", look)
    add_keywords(parser, "colours", (option for option in options_of(Colours).values() if option.name != without))
    add_keywords(parser, "size", (PIXELS, QUIET_ZONE, EXTEND))
    add_solver(parser)


def look_keywords(args: Namespace) -> dict[str, Any]:
    """`keywords` for a command with `add_look`. It refuses a flag that the other flags leave without effect."""
    given = keywords(args)
    if given.get("estimator") and "priority" in given:
        raise QrError("--estimator has no effect with --priority, which says what to protect. Give only one of them.")
    if "depth_model" in given and given.get("estimator") != "depth":
        raise QrError("--depth-model has no effect without --estimator depth. Add that, or leave it out.")
    if "sam_model" in given and given.get("estimator") != "sam" and given.get("compose") != "cutout":
        raise QrError(
            "--sam-model has no effect without --estimator sam or --compose cutout. Add one, or leave it out."
        )
    if "vgg" in given and not is_styled(given):
        raise QrError("--vgg has no effect without --method wu or --style. Add one of them, or leave it out.")
    return given


def is_styled(given: dict[str, Any]) -> bool:
    return given.get("method") == "wu" or "style" in given


def add_print(parser: ArgumentParser, also: str = "") -> None:
    group = parser.add_argument_group("print")
    group.add_argument(
        "--print-width",
        metavar="LENGTH",
        help=f"The printed width of the whole picture, such as 40mm, 4cm or 2in. Says whether that scans{also}.",
    )
    group.add_argument(
        "--distance",
        metavar="LENGTH",
        help="The distance to scan from, such as 50cm or 2m. Gives the smallest width that scans. Default: 30cm.",
    )


def add_placement(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("posters")
    size = options_of(Placement)["size"]
    add_flag(group, size, help=f"{size.help} Default: 1, or {POSTER_SIZE} if a position is given.")
    where = group.add_mutually_exclusive_group()
    where.add_argument(
        "--position",
        type=_position,
        metavar="X,Y|auto",
        help="0,0 is top left and 1,1 is bottom right. auto keeps clear of lettering, faces and other codes.",
    )
    where.add_argument(
        "--place-mask", type=Path, metavar="FILE", help="Puts the code in the largest white square of this mask."
    )


def _placement(args: Namespace) -> Placement | None:
    size, position, mask = (getattr(args, name, None) for name in ("size", "position", "place_mask"))
    if (size, position, mask) == (None, None, None):
        return None
    if mask is None:
        size = POSTER_SIZE if size is None else size
        return Placement(size, auto=True) if position == "auto" else Placement(size, *position or ())
    if size is not None:
        raise QrError("--place-mask sets the code's size too. Leave out --size, or use --position.")
    return Placement(mask=mask)


def _position(word: str) -> tuple[float, float] | str:
    if word == "auto":
        return word
    try:
        x, y = map(float, word.split(","))
    except ValueError:
        raise ArgumentTypeError(f"cannot be {word!r}. Give two numbers from 0 to 1, such as 1,0.5, or auto") from None
    return x, y
