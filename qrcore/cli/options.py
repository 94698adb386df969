"""Options that several commands share. Their values are checked by qrcore, which is too slow to import for --help."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from ..errors import QrError, require_range

_LONGEST_TEXT = 1 << 16  # characters: far more than a code holds, so that a wrong file is not read to its end
_POSTER_SIZE = 0.4  # of a code given a place but no size: large enough to scan, small enough to have room to move
_PASSED_ON = (
    *("robustness", "version", "level", "mask", "rotation", "free_space"),
    *("priority", "estimator", "depth_model"),
    *("method", "style", "vgg", "contrast", "equalise", "dots", "finders"),
)


def add_text(parser: ArgumentParser, meaning: str) -> None:
    """`--text` and `--text-file`; read them with `text`."""
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--text", help=meaning)
    either.add_argument("--text-file", type=Path, metavar="FILE", help="that text, from a UTF-8 file; - reads a pipe")


def text(args: Namespace) -> str | None:
    if args.text_file is None:
        return args.text
    try:
        piped = args.text_file == Path("-")
        with open(0 if piped else args.text_file, encoding="utf-8-sig", newline="", closefd=not piped) as file:
            content = file.read(_LONGEST_TEXT + 1)
    except OSError as error:
        raise QrError(f"{str(args.text_file)!r} cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeError:
        raise QrError(f"{str(args.text_file)!r} is not UTF-8 text. Save it as UTF-8.") from None
    if len(content) > _LONGEST_TEXT:
        raise QrError(f"{str(args.text_file)!r} is far longer than a QR code holds. Put it online and encode the link.")
    return content


def pictures_and_text(args: Namespace) -> tuple[list[str], str]:
    """From `PICTURE... TEXT` in `args.words`, where the text may come from its options instead."""
    from ..picture.files import is_picture_name

    if (given := text(args)) is not None:
        return args.words, given
    if len(args.words) < 2:
        raise QrError("Give a picture and then the text to encode, such as: cat.jpg https://example.com")
    *pictures, last = args.words
    if is_picture_name(Path(last)) and os.path.lexists(last):
        raise QrError(f"The text is missing: {last!r} is a picture. Put the text last, or give it with --text.")
    return pictures, last


def add_robustness(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-r",
        "--robustness",
        type=robustness,
        default=0.5,
        metavar="0..1",
        help="0.2 for a screen at arm's length, 0.5 for general use (default), 0.9 for print and distance",
    )


def robustness(word: str) -> float:
    try:
        value = float(word)
        require_range("robustness", value, 0, 1)
    except ValueError:
        raise ArgumentTypeError(f"cannot be {word!r}. Give a number from 0 to 1") from None
    return value


def add_print(parser: ArgumentParser, also: str = "") -> None:
    group = parser.add_argument_group("print")
    group.add_argument(
        "--print-width", metavar="LENGTH", help=f"of the whole picture, as 40mm, 4cm or 2in: say if that scans{also}"
    )
    group.add_argument(
        "--distance", metavar="LENGTH", help="to scan from, as 50cm or 2m: give the smallest width (default: 30cm)"
    )


def add_look(parser: ArgumentParser) -> None:
    """Every option of `qrcore.make` but the robustness."""
    for add in (add_placement, add_priority, add_rendering, add_solver):
        add(parser)


def add_solver(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("symbol")
    group.add_argument("--version", type=_whole_or_auto, metavar="1..40", help="size of the symbol (default: auto)")
    group.add_argument("--level", type=_level_or_auto, metavar="L|M|Q|H", help="error correction (default: auto)")
    group.add_argument("--mask", type=_whole_or_auto, metavar="0..7", help="the data mask pattern (default: auto)")
    group.add_argument(
        "--rotation", type=_whole_or_auto, metavar="0|90|180|270", help="degrees anticlockwise (default: auto)"
    )
    group.add_argument(
        "--free-space",
        metavar="KIND",
        help="bits that follow the picture: padding (default), digits (appends # and digits to a URL), or none",
    )


def add_priority(parser: ArgumentParser, usual: str = "saliency; centre for method wu") -> None:
    group = parser.add_argument_group("what to protect")
    group.add_argument("--priority", type=Path, metavar="FILE", help="a mask or depth map of any size, white = protect")
    group.add_argument(
        "--estimator", metavar="NAME", help=f"without that file: saliency, centre or depth (default: {usual})"
    )
    group.add_argument("--depth-model", type=Path, metavar="FOLDER", help="for depth (default: from the hub)")


def add_rendering(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("rendering")
    group.add_argument("--method", metavar="NAME", help="scanner (default), or wu: Wu et al.'s three stages")
    group.add_argument("--style", type=Path, metavar="FILE", help="a picture whose manner the result takes")
    group.add_argument("--vgg", type=Path, metavar="FOLDER", help="VGG-16, for wu and --style (default: from the hub)")
    group.add_argument("--contrast", type=float, metavar="GAIN", help="of the picture's lightness (default: 1)")
    group.add_argument("--equalise", action="store_const", const=True, help="spread the picture's tones evenly")
    group.add_argument("--dots", metavar="SHAPE", help="auto (default), square, round, gaussian or star")
    group.add_argument("--finders", metavar="SHAPE", help="square (default), rounded or round")


def add_placement(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("posters")
    group.add_argument(
        "--size", type=float, metavar="SHARE", help="the symbol's side, as a share of the picture's shorter side"
    )
    where = group.add_mutually_exclusive_group()
    where.add_argument(
        "--position",
        type=_position,
        metavar="X,Y|auto",
        help="0,0 is top left and 1,1 bottom right; auto finds a place off the subject",
    )
    where.add_argument(
        "--place-mask", type=Path, metavar="FILE", help="put the code in the largest square inside this mask's white"
    )


def keywords(args: Namespace, *more: str) -> dict[str, Any]:
    """The options above that were given, and those named in `more`, as keyword arguments of `qrcore.make`."""
    given = {name: value for name in (*_PASSED_ON, *more) if (value := getattr(args, name, None)) is not None}
    size, position, mask = (getattr(args, name, None) for name in ("size", "position", "place_mask"))
    if (size, position, mask) == (None, None, None):
        return given
    from ..picture.files import open_mask
    from ..picture.placement import Placement

    if mask is None:
        size = _POSTER_SIZE if size is None else size
        given["placement"] = Placement(size, auto=True) if position == "auto" else Placement(size, *position or ())
    elif size is None:
        given["placement"] = Placement(mask=open_mask(mask))
    else:
        raise QrError("--place-mask sets the code's size too. Leave out --size, or use --position.")
    return given


def _whole_or_auto(word: str) -> int | None:
    if word != "auto" and not word.isdecimal():
        raise ArgumentTypeError(f"cannot be {word!r}. Give a whole number or auto")
    return None if word == "auto" else int(word)


def _level_or_auto(word: str) -> str | None:
    if word.upper() not in ("AUTO", "L", "M", "Q", "H"):
        raise ArgumentTypeError(f"cannot be {word!r}. Give L, M, Q, H or auto")
    return None if word.upper() == "AUTO" else word.upper()


def _position(word: str) -> tuple[float, float] | str:
    if word == "auto":
        return word
    try:
        x, y = map(float, word.split(","))
    except ValueError:
        raise ArgumentTypeError(f"cannot be {word!r}. Give two numbers from 0 to 1, such as 1,0.5, or auto") from None
    return x, y
