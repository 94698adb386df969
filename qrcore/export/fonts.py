"""Finding a font by its file or by its name."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import uharfbuzz as hb

from ..errors import QrError
from ..picture.svg import DEFAULT_FONT

_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "C:/Windows/Fonts",
    "~/AppData/Local/Microsoft/Windows/Fonts",
)
_PLAIN_STYLES = ("regular", "book", "roman", "normal")
_MOST_SUGGESTIONS = 3


def open_font(font: str | os.PathLike[str] | None) -> hb.Face:
    """`font` is a file, or the family, full name or file name of an installed font. None is the bundled font."""
    path = Path(font) if font else DEFAULT_FONT
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long.)
        if faces := list(_faces(path)):
            return faces[0]
        raise QrError(f"{str(path)!r} cannot be read as a font. Give a .ttf, .otf or .ttc file.")
    if found := _installed().get(_key(str(font))):
        return list(_faces(found[0]))[found[1]]
    raise QrError(f"The font {str(font)!r} is not a file and is not installed. Check its name, or give its file.")


def family_of(face: hb.Face) -> str:
    return face.get_name(hb.OTNameIdPredefined.FONT_FAMILY) or "The font"


def fonts_covering(text: str) -> list[str]:
    """A few installed families that have every character of `text`."""
    wanted, families = set(map(ord, text)), set()
    for path in dict.fromkeys(path for path, _ in _installed().values()):
        families |= {family_of(face) for face in _faces(path) if all(code in face.unicodes for code in wanted)}
    return sorted(families, key=lambda family: (len(family), family))[:_MOST_SUGGESTIONS]


@cache
def _installed() -> dict[str, tuple[Path, int]]:
    """Each name of each installed font, with its file and its index in that file."""
    folders = (Path(folder).expanduser() for folder in _FOLDERS)
    paths = sorted(path for folder in folders for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES)
    names, families = {}, {}
    for path in [*paths, DEFAULT_FONT]:
        for index, face in enumerate(_faces(path)):
            style = face.get_name(hb.OTNameIdPredefined.FONT_SUBFAMILY) or ""
            family = family_of(face)
            if style.lower() in _PLAIN_STYLES or _key(family) not in families:
                families[_key(family)] = (path, index)
            for name in (f"{family} {style}", *((path.name, path.stem) if index == 0 else ())):
                names[_key(name)] = (path, index)
    return names | families


def _faces(path: Path) -> Iterator[hb.Face]:
    """None for a file that is not a font, or that may not be read."""
    try:
        blob = hb.Blob.from_file_path(path)
    except hb.HarfBuzzError:
        return
    yield from (hb.Face(blob, index) for index in range(hb.Face(blob).count))


def _key(name: str) -> str:
    return "".join(character for character in name.casefold() if character.isalnum())
