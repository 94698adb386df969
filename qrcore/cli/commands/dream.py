"""Paint a prompt with a diffusion model, as a QR code that real decoders have read.

examples:
  qr-atelier dream "a lighthouse at dusk" https://example.com -o out.png --model models/dreamshaper.safetensors
  qr-atelier dream "a fox in snow" https://example.com -o fox.png --model OWNER/NAME --seed 7 --one-pass
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ...errors import QrError
from ...options.declare import options_of
from ...options.diffusion import MODEL_CONFIG, PAINTED_LOOK_OPTIONS, Guidance, Sampling
from ...progress import Progress
from ...startup import lasting_imports
from .. import options
from ..delivery import add_output, deliver
from ..terminal import Reply
from ..words import add_text, add_words, words_and_text

if TYPE_CHECKING:
    from ...batch import Job
    from ...result import Result


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s PROMPT TEXT -o OUT --model MODEL [options]"
    add_words(parser, "PROMPT TEXT", "What the picture shows, in quotes, then the text to encode.")
    add_text(parser, "The text to encode, in place of TEXT.")
    options.add_robustness(parser)
    parser.add_argument(
        "--model", required=True, help="Stable Diffusion 1, 2 or XL: a hub id, a diffusers folder or a checkpoint file."
    )
    options.add_keywords(parser, "sampling", (*options_of(Sampling).values(), MODEL_CONFIG))
    options.add_keywords(parser, "guidance", options_of(Guidance).values())
    options.add_keywords(parser, "look", (*PAINTED_LOOK_OPTIONS, *options.INK_AND_PAPER))
    add_output(parser, many=False)
    options.add_placement(parser)
    options.add_priority(parser, "depth")
    options.add_solver(parser)


def run(args: Namespace, progress: Progress) -> Reply:
    prompts, text = words_and_text(args, "a prompt in quotes", '"a red fox"')
    if len(prompts) != 1:
        raise QrError('Give a prompt in quotes and then one text to encode, such as: "a red fox" https://example.com')
    keywords = options.keywords(args)

    def work(job: "Job", step: Progress) -> "Result":
        with lasting_imports():
            from ...dreaming import dream

        return dream(prompts[0], job.text or "", args.model, progress=step, **keywords)

    return deliver(args, None, text, work, progress)
