"""Write a one-page PDF of the code at several sizes and robustness values, to try with your printer and phone.

examples:
  qr-atelier sheet cat.jpg https://example.com -o test.pdf
  qr-atelier sheet cat.jpg https://example.com -o test.pdf --widths 1in 2in 3in --robustness 0.5 0.9 --paper letter
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from ...errors import QrError
from ...progress import Progress
from .. import options
from ..delivery import named_files
from ..terminal import Reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s PICTURE TEXT -o OUT.pdf [options]"
    parser.add_argument("words", nargs="+", metavar="PICTURE TEXT", help="the picture, then what to encode")
    options.add_text(parser, "what to encode, in place of TEXT")
    parser.add_argument("-o", "--output", required=True, metavar="OUT.pdf", help="the file to write")
    parser.add_argument("--widths", nargs="+", metavar="WIDTH", help="one a column (default: 20mm 30mm 40mm 60mm)")
    parser.add_argument(
        "-r",
        "--robustness",
        nargs="+",
        type=options.robustness,
        metavar="0..1",
        help="one a row (default: 0.2 0.5 0.9)",
    )
    parser.add_argument("--paper", type=str.lower, metavar="a4|letter", help="(default: a4)")
    options.add_look(parser)


def run(args: Namespace, progress: Progress) -> Reply:
    from ...batch.outputs import Outputs
    from ...sheet import write_sheet

    (picture, *others), text = options.pictures_and_text(args)
    if others:
        raise QrError("A sheet shows one picture. Give one, and put quotes around a text with spaces.")
    output = Outputs(named_files(args)).claim(Path(args.output))
    samples = write_sheet(picture, text, output, progress=progress, **options.keywords(args, "widths", "paper"))
    return Reply(
        f"Wrote {output} with {len(samples)} codes. Print it at actual size, not fitted to the page.",
        {"output": str(output), "samples": list(map(asdict, samples))},
    )
