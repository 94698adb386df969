"""Turn a picture into a QR code that real decoders have read.

examples:
  qr-atelier make cat.jpg https://example.com -o cat-qr.png
  qr-atelier make poster.png https://example.com -o out.png --size 0.3 --position auto
  qr-atelier make photos/ https://example.com -o codes/
  qr-atelier make --csv jobs.csv -o codes/ --pdf all.pdf --print-width 70mm
"""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from ...errors import QrError
from ...options.declare import options_of
from ...options.export import Caption
from ...options.sources import ERASE
from ...progress import Progress
from ...startup import lasting_imports
from .. import options
from ..delivery import add_output, deliver
from ..terminal import Reply
from ..words import add_text, add_words, given_text, require_no_stray_word, words_and_text

if TYPE_CHECKING:
    from ...batch import Job
    from ...result import Result


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s PICTURE... TEXT -o OUT [options]\n       %(prog)s --csv FILE [-o FOLDER] [options]"
    add_words(parser, "PICTURE... TEXT", "Pictures or folders of them, then the text to encode.")
    add_text(parser, "The text to encode, in place of TEXT.")
    options.add_robustness(parser)
    add_output(parser)
    options.add_look(parser)
    options.add_keywords(parser, "retouching", [ERASE])
    options.add_keywords(parser, "caption and frame", options_of(Caption).values())


def run(args: Namespace, progress: Progress) -> Reply:
    words, text = (args.words, given_text(args)) if args.csv else words_and_text(args)
    require_no_stray_word(words)
    keywords = options.look_keywords(args)
    if "font" in keywords and "caption" not in keywords and not args.csv:
        raise QrError("--font has no effect without a caption. Add --caption, or leave it out.")
    # A large model is loaded once, and uses every core or the GPU by itself.
    has_model = options.is_styled(keywords) or keywords.get("estimator") == "depth"
    return deliver(args, words, text, partial(_make, keywords), progress, workers=1 if has_model else None)


def _make(keywords: dict[str, Any], job: "Job", progress: Progress) -> "Result":
    from ...symbol.stream import clean_text, smallest_version

    text = clean_text(job.text or "")
    smallest_version(text, keywords.get("level") or "L")  # A text that is too long is refused before torch loads.
    with lasting_imports():
        from ...making import make

    if job.caption:
        keywords = keywords | {"caption": job.caption}
    return make(job.picture or "", text, progress=progress, **keywords)
