"""`qr-atelier`: parses the arguments, runs one of the `commands`, and shows its reply."""

import argparse
import pkgutil
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from ..errors import QrError
from . import commands
from .terminal import BAD_INPUT, INTERRUPTED, Reply, progress_bar, show

_MISTAKEN_FOR_A_FLAG = re.compile("unrecognized arguments: -[^-]|argument --text: expected")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        hint = " To give a text that starts with -, write --text=-abc." * bool(_MISTAKEN_FOR_A_FLAG.search(message))
        raise QrError(f"{message}.{hint} See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    end = words.index("--") if "--" in words else len(words)
    words, literal = words[:end], words[end + 1 :]
    try:
        args = _parse(words)
        args.words = [*args.words, *literal]  # What follows -- is never a flag.
        with progress_bar() as progress:
            reply = args.run(args, progress)
    except QrError as error:
        reply = Reply.refusal(str(error), BAD_INPUT)
    except MemoryError:
        reply = Reply.refusal("There is not enough memory. Scale the picture down or close other programs.", BAD_INPUT)
    except KeyboardInterrupt:
        kept = "Finished files are kept, and none is half-written. To go on with a batch, add --resume."
        reply = Reply.refusal(f"Interrupted. {kept}", INTERRUPTED)
    # --json is looked for in the words, so that a command line that does not parse is also answered in JSON.
    show(reply, as_json="--json" in words)
    return reply.status


def _parse(words: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="qr-atelier",
        description="Picture QR codes that look like the picture and scan like a plain code.",
        epilog="Exit status: 0 on success, 1 when a picture does not scan, 2 on bad input.",
    )
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{found.name}")
        about = module.__doc__ or ""
        command = choices.add_parser(
            found.name,
            help=about.partition("\n")[0],
            description=about,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        command.add_argument("--json", action="store_true", help="Prints the result or error as one JSON object.")
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    if words and words[0] in choices.choices:
        return choices.choices[words[0]].parse_intermixed_args(words[1:])  # Flags may stand between the pictures.
    return parser.parse_args(words or ["--help"])
