"""Make a picture QR code from any tool scan, with the least visible change.

Without --text, the text is recovered from the picture and shown. If it is not certain, the repair is refused.

examples:
  qr-atelier repair art.png -o fixed.png --compare
  qr-atelier repair art.png --text https://example.com -o fixed.png --robustness 0.9
  qr-atelier repair variants/ -o fixed/
"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ...options.batch import COMPARE
from ...options.declare import options_of
from ...options.diffusion import PAINTED_LOOK
from ...options.making import Look
from ...options.sources import EXTEND, KEEP
from ...progress import Progress
from ...startup import lasting_imports
from .. import options
from ..delivery import add_output, deliver
from ..flags import add_flag
from ..terminal import Reply
from ..words import add_text, add_words, given_text

if TYPE_CHECKING:
    from ...batch import Job
    from ...result import Result


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s PICTURE... -o OUT [options]\n       %(prog)s --csv FILE [-o FOLDER] [options]"
    add_words(parser, "PICTURE...", "Pictures, or folders of them.")
    add_text(parser, "The text that the code should hold. By default it is recovered from the picture.")
    options.add_robustness(parser)
    add_flag(parser, COMPARE)
    add_output(parser)
    look = options_of(Look)
    finders = replace(look["finders"], default=PAINTED_LOOK.finders)
    options.add_keywords(parser, "look", (KEEP, look["dots"], finders, *options.INK_AND_PAPER, EXTEND))


def run(args: Namespace, progress: Progress) -> Reply:
    work = partial(_repair, options.keywords(args))
    return deliver(args, args.words, given_text(args), work, progress, tag="-repaired", needs_text=False)


def _repair(keywords: dict[str, Any], job: "Job", progress: Progress) -> "Result":
    with lasting_imports():
        from ...repairing import repair

    return repair(job.picture or "", job.text, progress=progress, **keywords)
