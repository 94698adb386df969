"""Remake the manual's pictures of the default renderer, in docs/images.

    python -m benchmarks.gallery [NAME ...]

The names are gallery, before_after, looks, singles and styles. The last needs VGG-16, and takes about a minute.
"""

import sys

from PIL import Image

import qrcore
from qrcore.options.making import ROBUSTNESS
from qrcore.picture import Pixels

from .features import looks as shapes
from .processes import first_release, made_in
from .scoring import EXAMPLES, IMAGES, contact_sheet, example

_TEXT = "https://example.com"
_SIDE = 800
_GALLERY = "bee.jpg bridge.jpg astronaut.jpg logo.png starry-night.jpg dandelion.jpg owl.png rocket.jpg"
_COMPARED = "astronaut.jpg coffee.jpg bridge.jpg logo.png"


def made(name: str, **options: object) -> Pixels:
    return qrcore.make(Image.fromarray(example(name, _SIDE)), _TEXT, **options).pixels


def gallery() -> None:
    contact_sheet([made(name) for name in _GALLERY.split()], IMAGES / "gallery.jpg", side=400)


def before_after() -> None:
    names = _COMPARED.split()
    with first_release() as root:
        before = made_in(root, [(example(name, _SIDE), _TEXT, ROBUSTNESS.default) for name in names])
    shown = [sample.pixels for sample in before] + [made(name) for name in names]
    labels = ["0.1.0"] * len(names) + ["now"] * len(names)
    contact_sheet(shown, IMAGES / "before-after.jpg", labels, columns=len(names), side=400)


def looks() -> None:
    photograph_first = sorted(shapes().items(), key=lambda look: "dots" in look[1])
    shown = {label: made("logo.png" if "dots" in look else "bee.jpg", **look) for label, look in photograph_first}
    for name, ink, paper in (("dandelion.jpg", "darkgreen", "ivory"), ("bridge.jpg", "gold", "black")):
        shown[f"ink: {ink}, paper: {paper}"] = made(name, ink=ink, paper=paper)
    contact_sheet(list(shown.values()), IMAGES / "looks.jpg", list(shown))


def singles() -> None:
    for name, saved_as in (("astronaut.jpg", "portrait.jpg"), ("logo.png", "logo.png")):
        qrcore.make(Image.fromarray(example(name)), _TEXT).save(IMAGES / saved_as)


def styles() -> None:
    options = {
        "default": {},
        "method: wu": {"method": "wu"},
        "style: The Starry Night": {"style": EXAMPLES / "starry-night.jpg"},
    }
    shown = [made(name, **chosen) for name in ("astronaut.jpg", "cat.jpg") for chosen in options.values()]
    contact_sheet(shown, IMAGES / "styles.jpg", [*options, *options], columns=len(options))


if __name__ == "__main__":
    makers = {maker.__name__: maker for maker in (gallery, before_after, looks, singles, styles)}
    for chosen in sys.argv[1:] or makers:
        makers[chosen]()
