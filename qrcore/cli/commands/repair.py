"""Make a picture QR code from any tool scan, with the least visible change.

Without --text, the text is recovered from the picture and shown, or the repair is refused: it is never guessed.

examples:
  qr-atelier repair faint.png -o fixed.png
  qr-atelier repair faint.png --text https://example.com -o fixed.png --robustness 0.9
  qr-atelier repair variants/ -o fixed/
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ...progress import Progress
from .. import options
from ..delivery import add_output, deliver
from ..terminal import Reply

if TYPE_CHECKING:
    from ...batch import Job
    from ...result import Result


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="PICTURE", help="pictures, or folders of them")
    options.add_text(parser, "what the code should read as (default: recover it)")
    options.add_robustness(parser)
    add_output(parser)


def run(args: Namespace, progress: Progress) -> Reply:
    def work(job: "Job", step: Progress) -> "Result":
        from ...repairing import repair

        return repair(job.picture or "", job.text, args.robustness, progress=step)

    return deliver(args, args.words, options.text(args), work, progress, tag="-repaired", needs_text=False)
