"""Write a sheet of nine different codes for one picture, and print the command that makes each at full size.

examples:
  qr-atelier proofs cat.jpg https://example.com -o proofs.png
  qr-atelier proofs cat.jpg https://example.com -o proofs.png --subject mask.png --ink navy
"""

import os
import shlex
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...errors import QrError
from ...options.declare import options_of
from ...options.making import Colours, Look
from ...options.sources import ESTIMATOR, KEEP, SAM_MODEL, SUBJECT
from ...progress import Progress
from ...startup import lasting_imports
from .. import options
from ..terminal import Reply
from ..words import add_text, add_words, named_files, words_and_text

if TYPE_CHECKING:
    from ...proofing import Proof


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s PICTURE TEXT [-o SHEET.png] [options]"
    add_words(parser, "PICTURE TEXT", "The picture, then the text to encode.")
    add_text(parser, "The text to encode, in place of TEXT.")
    parser.add_argument("-o", "--output", metavar="SHEET.png", help="The sheet to write. Default: PICTURE-proofs.png.")
    options.add_robustness(parser)
    options.add_keywords(parser, "for all nine", (*options_of(Colours).values(), options_of(Look)["seed"], KEEP))
    options.add_keywords(parser, "to offer a photograph as a cut-out", (SUBJECT, ESTIMATOR, SAM_MODEL))


def run(args: Namespace, progress: Progress) -> Reply:
    from ...batch.outputs import Outputs
    from ...export.writing import picture_format, save_picture
    from ...picture.files import require_picture

    words, text = words_and_text(args)
    if len(words) != 1:
        raise QrError("Proofs are of one picture. Give one, and put quotes around a text with spaces.")
    picture, keywords = Path(words[0]), options.keywords(args)
    require_picture(picture)
    outputs = Outputs([picture, *named_files(args)])
    output = outputs.claim(Path(args.output or f"{picture.stem}-proofs.png"))
    picture_format(output)
    with lasting_imports():
        from ...proofing import proofs

    sheet = proofs(picture, text, progress=progress, **keywords)
    save_picture(sheet.image, output)
    pipe, text_word = _text_as_typed(args, text)
    source = [os.path.join(".", picture) if words[0].startswith("-") else words[0], text_word]  # noqa: PTH118
    listed = [
        _facts(number, proof, pipe, source, output.with_name(f"{picture.stem}-qr-{number}.png"))
        for number, proof in enumerate(sheet.results, 1)
    ]
    lines = [f"Wrote {output} with {len(listed)} proofs. To make one at full size, run its command.", *sheet.notes]
    for proof, facts in zip(sheet.results, listed, strict=True):
        lines += [f"{facts['number']}. {proof.label}: {proof.details}", f"   {facts['command']}"]
    return Reply("\n".join(lines), {"output": str(output), "notes": sheet.notes, "results": listed})


def _text_as_typed(args: Namespace, text: str) -> tuple[str, str]:
    """What to type before `make` and in it, so that it takes the text as this command did. A pipe is read only once."""
    from ...symbol.stream import clean_text

    text = clean_text(text)
    if text.isprintable():
        is_plain = args.text is None and args.words[1:] == [text] and not text.startswith("-")
        return "", text if is_plain else f"--text={text}"
    if args.text_file and args.text_file != Path("-") and Path(os.path.realpath(args.text_file)).is_file():
        return "", f"--text-file={args.text_file}"
    # Line breaks and control characters would not survive being copied from a terminal, so they are escaped.
    if os.name == "nt":
        writer = f"import sys; sys.stdout.buffer.write(bytes.fromhex('{text.encode().hex()}'))"
        return f"{_command([sys.executable, '-c', writer])} | ", "--text-file=-"
    return f"{_command(['printf', '%b', ''.join(map(_escaped, text))])} | ", "--text-file=-"


def _escaped(character: str) -> str:
    """As `printf %b` reads it."""
    if character.isprintable():
        return character.replace("\\", r"\\")
    return "".join(rf"\0{byte:03o}" for byte in character.encode())


def _command(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _facts(number: int, proof: "Proof", pipe: str, source: list[str], output: Path) -> dict[str, Any]:
    values = {name: str(value) if isinstance(value, Path) else value for name, value in proof.options.items()}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]
    words = ["qr-atelier", "make", *source, *flags, f"--output={output}"]
    return {
        "number": number,
        "label": proof.label,
        "score": proof.report.score,
        "smallest_width_mm": proof.smallest_width_mm,
        "options": values,
        "command": pipe + _command(words),
    }
