"""Works out the pictures and the text from a command's words."""

import glob
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import QrError
from .terminal import Reply

_LONGEST_TEXT = 1 << 16  # In characters. It is far more than a code holds, and stops a wrong file being read in full.
_MOST_SKIPPED_SHOWN = 10


def add_words(parser: ArgumentParser, metavar: str, meaning: str) -> None:
    """The command's positional arguments, as the list `args.words`."""
    parser.add_argument("words", nargs="*", metavar=metavar, help=meaning)


def add_text(parser: ArgumentParser, meaning: str) -> None:
    """`--text` and `--text-file`, which `given_text` reads."""
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--text", help=meaning)
    either.add_argument("--text-file", type=Path, metavar="FILE", help="That text, from a UTF-8 file. - reads a pipe.")


def given_text(args: Namespace) -> str | None:
    if args.text_file is None:
        return args.text
    try:
        piped = args.text_file == Path("-")
        with open(0 if piped else args.text_file, encoding="utf-8-sig", newline="", closefd=not piped) as file:
            content = file.read(_LONGEST_TEXT + 1)
    except OSError as error:
        raise QrError(f"{str(args.text_file)!r} cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeError:
        raise QrError(f"{str(args.text_file)!r} is not UTF-8 text. Save it as UTF-8.") from None
    if len(content) > _LONGEST_TEXT:
        raise QrError(f"{str(args.text_file)!r} is far longer than a QR code holds. Put it online and encode the link.")
    return content


def words_and_text(args: Namespace, first: str = "a picture", example: str = "cat.jpg") -> tuple[list[str], str]:
    """Split the words into the text, which comes last or from its own flag, and the words before it."""
    text, words = given_text(args), args.words
    if text is None and len(words) < 2:
        raise QrError(f"Give {first} and then the text to encode, such as: {example} https://example.com")
    if text is not None:
        return words, text
    *words, text = words
    if any(map(os.path.lexists, _expanded(text) if _is_picture_name(text) else [text])):
        raise QrError(
            f"The text is missing: {text!r} names a file or a folder. Put the text last. "
            "To encode this very word, give it with --text; to encode a file's contents, use --text-file."
        )
    return words, text


def require_no_stray_word(words: Sequence[str]) -> None:
    """A text with spaces and no quotes arrives as several words, and only the last would be encoded."""
    for word in words[1:]:
        if not _is_picture_name(word) and not any(map(os.path.lexists, _expanded(word))):
            raise QrError(
                f"{word!r} is not a picture or a folder. If it is part of the text, put quotes around the whole text."
            )


def pictures(words: Sequence[str]) -> list[Path]:
    """The files that `words` name. A folder stands for the pictures in it."""
    from ..batch.jobs import require_count
    from ..picture.files import pictures_in

    found: list[Path] = []
    for word in words:
        found += pictures_in(Path(word)) if is_folder(word) else map(Path, _expanded(word))
        require_count(len(found))
    return found


def with_skipped(reply: Reply, words: Sequence[str]) -> Reply:
    """Add the files in the named folders that were passed over, so that a picture in another format is noticed."""
    files = (path for word in words if is_folder(word) for path in sorted(Path(word).iterdir()) if path.is_file())
    skipped = [str(path) for path in files if not path.name.startswith(".") and not _is_picture_name(path.name)]
    listed = ", ".join(skipped[:_MOST_SKIPPED_SHOWN]) + ", ..." * (len(skipped) > _MOST_SKIPPED_SHOWN)
    note = f"Skipped, because they are not in a picture format that can be read: {listed}\n" if skipped else ""
    return replace(reply, text=note + reply.text, data=reply.data | {"skipped": skipped})


def is_one_file(words: Sequence[str], files: Sequence[Path | None]) -> bool:
    """Whether one picture was named directly. A folder or a pattern is a batch, even if it has only one picture."""
    return len(words) == 1 and list(files) == [Path(words[0])]


def is_folder(word: str) -> bool:
    return os.path.isdir(word)  # noqa: PTH112, because Path.is_dir raises on a name that is too long.


def named_files(args: Namespace) -> list[Path]:
    """Every flag of type `Path` is an input, which no output may overwrite."""
    return [value for value in vars(args).values() if isinstance(value, Path)]


def _expanded(word: str) -> list[str]:
    """Windows' shells do not expand patterns such as *.jpg, so that is done here."""
    return [word] if os.path.lexists(word) else sorted(glob.glob(word)) or [word]  # noqa: PTH207, it may be absolute.


def _is_picture_name(word: str) -> bool:
    from ..picture.files import is_picture_name

    return is_picture_name(Path(word))
