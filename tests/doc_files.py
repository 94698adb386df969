"""The input files that the samples in the docs name. They are small, so that the samples run quickly."""

import shutil
from functools import cache
from pathlib import Path

from ordinary import saved
from PIL import Image, ImageDraw

import qrcore
from host.samples import photo
from host.server import REPO

LINK = "https://example.com"
PICTURES = REPO / "examples" / "pictures"
POSTER_SIZE = (600, 840)


@cache
def _code():
    return qrcore.make(Image.fromarray(photo()), LINK)


def _faint_code(path):
    result = _code()
    saved(Image.blend(Image.fromarray(photo()).resize(result.image.size), result.image, 0.8), path)


def _mask(path, size, box):
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).rectangle(box, 255)
    saved(mask, path)


def _animation(path):
    first, *rest = (Image.fromarray(photo(size=(272, 256))[:, left : left + 256]) for left in (0, 8, 16))
    first.save(path, save_all=True, append_images=rest, duration=100, loop=0)


def _photos(folder):
    for name in ("cat.jpg", "coffee.jpg"):
        saved(photo(name), folder / name)


def _variants(folder):
    saved(_code().image, folder / "1.png")
    saved(_code().image, folder / "2.jpg")


def _jobs(path):
    saved(photo(), path.with_name("cat.jpg"))
    path.write_text(f"picture,text,output\ncat.jpg,{LINK}/1,table-1.png\ncat.jpg,{LINK}/2,\n")


def _diffusion_model(folder):
    from tiny_diffusers import tiny_pipeline

    tiny_pipeline(folder)


FILES = {
    "examples": lambda path: shutil.copytree(REPO / "examples", path),
    "cat.jpg": lambda path: saved(photo(), path),
    "owl.png": lambda path: saved(photo("owl.png"), path),
    "portrait.jpg": lambda path: saved(photo("astronaut.jpg", (384, 384)), path),
    "mask.png": lambda path: _mask(path, (384, 384), (140, 50, 200, 130)),
    "erase.png": lambda path: _mask(path, (384, 384), (180, 50, 190, 60)),
    "poster.png": lambda path: saved(photo("rocket.jpg", POSTER_SIZE), path),
    "where.png": lambda path: _mask(path, POSTER_SIZE, (40, 500, 340, 800)),
    "logo.png": lambda path: shutil.copy(PICTURES / "logo.png", path),
    "logo.svg": lambda path: shutil.copy(PICTURES / "logo.svg", path),
    "photo.heic": lambda path: shutil.copy(REPO / "tests" / "photo.heic", path),
    "print.tif": lambda path: saved(Image.fromarray(photo()).convert("CMYK"), path, dpi=(300, 300)),
    "animation.gif": _animation,
    "code.png": lambda path: saved(_code().image, path),
    "art.png": _faint_code,
    "photos": _photos,
    "variants": _variants,
    "jobs.csv": _jobs,
    "tables.csv": lambda path: path.write_text(f"text,caption\n{LINK}/1,Table 1\n{LINK}/2,Table 2\n"),
    "font.ttf": lambda path: shutil.copy(min(REPO.glob("qrcore/*/fonts/*.ttf")), path),
    "dreamshaper": _diffusion_model,
}


def write_files(samples: str, folder: Path) -> None:
    """Write the files whose names occur in `samples`."""
    for name, write in FILES.items():
        if name in samples:
            write(folder / name)
