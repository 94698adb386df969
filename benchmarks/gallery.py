"""Remake the manual's pictures of results, in docs/images.

    python -m benchmarks.gallery [NAME ...]

The names are gallery, media, headline, proofs, looks, brand, logo and styles. The last needs VGG-16, and is slow.
"""

import sys

import numpy as np
from PIL import Image, ImageOps

import qrcore
from qrcore.options.making import MEDIUM
from qrcore.picture import Pixels

from .features import looks as shapes
from .scoring import EXAMPLES, IMAGES, contact_sheet, example

_TEXT = "https://example.com"
_SIDE = 800
_GALLERY = "bee.jpg bridge.jpg astronaut.jpg logo.png starry-night.jpg dandelion.jpg owl.png rocket.jpg"
_IN_ONE_INK = (
    ("astronaut.jpg", "woodcut"),
    ("coffee.jpg", "engraving"),
    ("astronaut.jpg", "halftone"),
    ("cat.jpg", "woodcut"),
    ("cat.jpg", "engraving"),
)
_HEADLINE = ("astronaut.jpg", "woodcut"), ("bridge.jpg", "oil"), ("cat.jpg", "woodcut"), ("logo.png", "photo")


def made(name: str, **options: object) -> Pixels:
    return qrcore.make(Image.fromarray(example(name, _SIDE)), _TEXT, **options).pixels


def gallery() -> None:
    contact_sheet([made(name) for name in _GALLERY.split()], IMAGES / "gallery.jpg", side=400)


def media() -> None:
    looks = [{"medium": name} for name in MEDIUM.choices[1:]]
    shown = [made(name, **look) for name in ("astronaut.jpg", "bridge.jpg") for look in looks]
    shown += [made(name, medium=medium, ink="#181c3c", paper="#faf6ec") for name, medium in _IN_ONE_INK]
    labels = [*MEDIUM.choices[1:]] * 2 + [f"{medium}, one ink" for _, medium in _IN_ONE_INK]
    contact_sheet(shown, IMAGES / "media.jpg", labels, columns=len(looks), side=400)


def headline() -> None:
    contact_sheet([made(name, medium=medium) for name, medium in _HEADLINE], IMAGES / "headline.jpg", side=480)


def proofs() -> None:
    sheet = qrcore.proofs(EXAMPLES / "astronaut.jpg", _TEXT).image
    ImageOps.contain(sheet, (900, sheet.height), Image.Resampling.LANCZOS).save(IMAGES / "proofs.jpg", quality=88)


def looks() -> None:
    photograph_first = sorted(shapes().items(), key=lambda look: "dots" in look[1])
    shown = {label: made("logo.png" if "dots" in look else "bee.jpg", **look) for label, look in photograph_first}
    for name, ink, paper in (("dandelion.jpg", "darkgreen", "ivory"), ("bridge.jpg", "gold", "black")):
        shown[f"ink: {ink}, paper: {paper}"] = made(name, ink=ink, paper=paper)
    contact_sheet(list(shown.values()), IMAGES / "looks.jpg", list(shown))


def brand() -> None:
    framed, dusk = {"border": "framed", "caption": "Scan me"}, "linear-gradient(135deg, #4338ca, #be185d)"
    sea, clear = "radial-gradient(#0e7490, #172554)", {"paper": "transparent"}
    cases = {  # The picture, the ground that it is shown on, and the options.
        "gradient ink, framed": ("logo.svg", "white", {"ink": dusk, "finders": "rounded", **framed}),
        "gradient ink in a woodcut": ("astronaut.jpg", "white", {"medium": "woodcut", "ink": dusk, **framed}),
        "framed, two lines": ("bee.jpg", "white", framed | {"caption": "Table 7\nScan for the menu"}),
        "finder_ink": ("logo.svg", "white", {"ink": "#1f2937", "finder_ink": "#c2410c", "dots": "liquid"}),
        "transparent paper, on kraft": (
            "logo.svg",
            "#e3cba5",
            {"ink": "#2b1b10", "finders": "round", **clear, **framed},
        ),
        "transparent paper, light ink": (
            "astronaut.jpg",
            "#1e293b",
            {"medium": "engraving", "ink": "#fde68a", **clear},
        ),
        "radial gradient": ("logo.svg", "white", {"dots": "lines", "finders": "round", "ink": sea, "border": "framed"}),
        "quiet_zone: 4": ("bridge.jpg", "#d4d4d4", {"medium": "oil", "quiet_zone": 4}),
    }
    shown = []
    for name, ground, options in cases.values():
        code, page = (
            qrcore.make(EXAMPLES / name, _TEXT, pixels=_SIDE, **options).image,
            Image.new("RGB", (840, 840), ground),
        )
        page.paste(code, ((840 - code.width) // 2, (840 - code.height) // 2), code.convert("RGBA"))
        shown.append(np.array(page))
    contact_sheet(shown, IMAGES / "brand.jpg", list(cases), side=400)


def logo() -> None:
    qrcore.make(Image.fromarray(example("logo.png")), _TEXT).save(IMAGES / "logo.png")


def styles() -> None:
    options = {
        "default": {},
        "method: wu": {"method": "wu"},
        "style: The Starry Night": {"style": EXAMPLES / "starry-night.jpg"},
    }
    shown = [made(name, **chosen) for name in ("astronaut.jpg", "cat.jpg") for chosen in options.values()]
    contact_sheet(shown, IMAGES / "styles.jpg", [*options, *options], columns=len(options))


if __name__ == "__main__":
    makers = {maker.__name__: maker for maker in (gallery, media, headline, proofs, looks, brand, logo, styles)}
    for chosen in sys.argv[1:] or makers:
        makers[chosen]()
