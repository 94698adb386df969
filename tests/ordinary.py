"""Ordinary inputs that several test files use, and the command line called in this process."""

import io
import json
import struct
import zlib
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from PIL import Image, ImageCms

from qrcore.cli import main

PICTURES = Path(__file__).parent.parent / "examples" / "pictures"


def cli(*words):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main(list(map(str, words)))
    return SimpleNamespace(status=status, out=out.getvalue(), err=err.getvalue())


def cli_json(*words):
    """The exit status and the reply, which must be all that was printed."""
    ran = cli(*words, "--json")
    assert not ran.err
    return ran.status, json.loads(ran.out)


def saved(pixels, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(path, **options)
    return path


def png_header(width, height):
    """A PNG that claims a size and holds next to nothing."""
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(b"\0"), b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def unusable_files(folder):
    """Paths, each with words that its refusal must hold."""
    for name in ("cat.jpg", "owl.png"):
        (folder / f"cut-{name}").write_bytes((PICTURES / name).read_bytes()[:3000])
    (folder / "words.png").write_text("not a picture")
    (folder / "empty.png").touch()
    (folder / "vast.png").write_bytes(png_header(9000, 9000))
    Image.fromarray(np.full((64, 64), np.nan, np.float32)).save(folder / "nan.tif")
    causes = {"cut-cat.jpg": "cut short", "cut-owl.png": "cut short", "words.png": "not a picture"}
    causes |= {"empty.png": "not a picture", "missing.png": "does not exist", "vast.png": "80 megapixels"}
    return [(folder / name, cause) for name, cause in (causes | {"nan.tif": "NaN"}).items()]


def display_p3():
    """sRGB's profile with the primaries of Display P3, which shares its white and its curve."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.2920, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, xyz in primaries.items():
        [offset] = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(65536 * value) for value in xyz))
    return bytes(profile)
