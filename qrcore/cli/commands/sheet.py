"""Write a one-page PDF of the code at several sizes and robustness values, to try with your printer and phone.

examples:
  qr-atelier sheet cat.jpg https://example.com -o test.pdf --widths 1in 2in 3in --robustness 0.5 0.9 --page letter
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from ...errors import QrError
from ...options.making import ROBUSTNESS
from ...options.sheet import PAGE, PAPER, ROWS, WIDTHS
from ...progress import Progress
from ...startup import lasting_imports
from .. import options
from ..flags import add_flag
from ..terminal import Reply
from ..words import add_text, add_words, named_files, words_and_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s PICTURE TEXT -o OUT.pdf [options]"
    add_words(parser, "PICTURE TEXT", "The picture, then the text to encode.")
    add_text(parser, "The text to encode, in place of TEXT.")
    parser.add_argument("-o", "--output", required=True, metavar="OUT.pdf", help="The file to write.")
    widths = f"The width of each column. Default: {' '.join(f'{width}mm' for width in WIDTHS)}."
    parser.add_argument("--widths", nargs="+", default=WIDTHS, metavar="WIDTH", help=widths)
    rows = f"The robustness of each row. Default: {' '.join(map(str, ROWS))}."
    add_flag(parser, ROBUSTNESS, "-r", nargs="+", default=ROWS, help=rows)
    options.add_keywords(parser, "page", (PAGE, PAPER))
    options.add_look(parser, without=PAPER.name)


def run(args: Namespace, progress: Progress) -> Reply:
    from ...batch.outputs import Outputs

    pictures, text = words_and_text(args)
    if len(pictures) != 1:
        raise QrError("A sheet shows one picture. Give one, and put quotes around a text with spaces.")
    output = Outputs(named_files(args)).claim(Path(args.output))
    keywords = options.look_keywords(args)
    with lasting_imports():
        from ...sheet import write_sheet

    samples = write_sheet(pictures[0], text, output, args.widths, args.robustness, progress=progress, **keywords)
    return Reply(
        f"Wrote {output} with {len(samples)} codes. Print it at actual size, not fitted to the page.",
        {"output": str(output), "samples": list(map(asdict, samples))},
    )
