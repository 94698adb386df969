"""Turn a picture into a QR code that real decoders have read.

examples:
  qr-atelier make cat.jpg https://example.com -o cat-qr.png
  qr-atelier make poster.png https://example.com -o out.png --size 0.3 --position auto
  qr-atelier make photos/ https://example.com -o codes/
  qr-atelier make --csv jobs.csv -o codes/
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
    parser.usage = "%(prog)s PICTURE... TEXT -o OUT [options]\n       %(prog)s --csv FILE [-o FOLDER] [options]"
    parser.add_argument("words", nargs="*", metavar="PICTURE... TEXT", help="pictures or folders, then what to encode")
    options.add_text(parser, "what to encode, in place of TEXT")
    options.add_robustness(parser)
    add_output(parser)
    options.add_look(parser)


def run(args: Namespace, progress: Progress) -> Reply:
    words, text = options.pictures_and_text(args) if not args.csv else (args.words, options.text(args))
    keywords = options.keywords(args)

    def work(job: "Job", step: Progress) -> "Result":
        from ...symbol.stream import clean_text, smallest_version

        text = clean_text(job.text or "")
        smallest_version(text, args.level or "L")  # refuses before torch loads
        from ...making import make

        return make(job.picture or "", text, progress=step, **keywords)

    return deliver(args, words, text, work, progress)
