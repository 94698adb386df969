"""Paint a prompt with a diffusion model, as a QR code that real decoders have read.

examples:
  qr-atelier dream "a lighthouse at dusk" https://example.com -o out.png --model models/dreamshaper.safetensors
  qr-atelier dream "a fox in snow" https://example.com -o fox.png --model OWNER/NAME --seed 7 --estimator saliency
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import QrError
from ...progress import Progress
from .. import options
from ..delivery import add_output, deliver
from ..terminal import Reply
from ..words import add_text, add_words, words_and_text

if TYPE_CHECKING:
    from ...batch import Job
    from ...result import Result

_OWN = {
    "negative": (str, "WORDS", "what the picture should not show"),
    "width": (int, "PIXELS", "of the picture without its quiet zone (default: the model's own)"),
    "height": (int, "PIXELS", "likewise"),
    "seed": (int, "N", "another seed paints another picture (default: 0)"),
    "steps": (int, "N", "for the reference picture, and as many again under guidance (default: 20)"),
    "cfg": (float, "SCALE", "how closely to follow the prompt (default: 7)"),
    "denoise": (float, "0..1", "how much of the reference is painted anew around the code (default: 0.6)"),
    "mode": (str, "NAME", "fast (default), or paper: GladCoder as published, several times slower"),
    "strength": (float, "0..1", "of the guidance; the pixel repair does what it leaves (default: 1)"),
    "delta": (float, "LEVELS", "in paper mode, how far from mid-grey a module must be (default: 50)"),
    "rate": (float, "SIZE", "in paper mode, of each gradient step (default: 0.005)"),
    "model_config": (Path, "FOLDER", "a diffusers folder with a checkpoint file's settings (default: from the hub)"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s PROMPT TEXT -o OUT --model MODEL [options]"
    add_words(parser, "PROMPT TEXT", "What the picture shows, in quotes, then the text to encode.")
    add_text(parser, "The text to encode, in place of TEXT.")
    options.add_robustness(parser)
    group = parser.add_argument_group("painting")
    group.add_argument(
        "--model", required=True, help="Stable Diffusion 1, 2 or XL: a hub id, a diffusers folder or a checkpoint file"
    )
    for name, (kind, metavar, meaning) in _OWN.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=meaning)
    add_output(parser, many=False)
    options.add_placement(parser)
    options.add_priority(parser, "depth")
    options.add_solver(parser)


def run(args: Namespace, progress: Progress) -> Reply:
    prompts, text = words_and_text(args, "a prompt in quotes", '"a red fox"')
    if len(prompts) != 1:
        raise QrError('Give a prompt in quotes and then one text to encode, such as: "a red fox" https://example.com')
    keywords = options.keywords(args) | {name: value for name in _OWN if (value := getattr(args, name)) is not None}

    def work(job: "Job", step: Progress) -> "Result":
        from ...dreaming import dream

        return dream(prompts[0], job.text or "", args.model, progress=step, **keywords)

    return deliver(args, None, text, work, progress)
