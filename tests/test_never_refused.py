"""A seeded property: ordinary calls to `make` are never refused, and each result passes `check`."""

import numpy as np
import pytest
from ordinary import PICTURES
from PIL import Image, ImageOps

import qrcore
from host.samples import URL

TEXTS = (
    "7",
    "example.com",
    "HELLO 42",
    "tel:+442079460000",
    "https://example.org/e/2718",
    "https://shop.example.com/spring/catalogue?utm_source=poster&id=31",
    "Coração, 欢迎",
    qrcore.payload("wifi", ssid="Studio", password="correct horse battery"),
    qrcore.payload("vcard", first_name="Ada", last_name="King", phone="+44 20 7946 0000"),
)


def ordinary_case(seed):
    """The arguments of one call to `make`."""
    rng = np.random.default_rng(seed)
    files = sorted(file for file in PICTURES.iterdir() if file.suffix in (".jpg", ".png"))
    side, shape = rng.integers(200, 1100), rng.choice([1, 1, 3 / 2, 2 / 3, 16 / 9])
    with Image.open(files[rng.integers(len(files))]) as image:
        picture = ImageOps.fit(image, (round(side * shape**0.5), round(side / shape**0.5)))
    placed = qrcore.Placement(rng.uniform(0.3, 0.9), *rng.choice([0, 0.3, 0.5, 1], 2).tolist())
    return {
        "picture": picture,
        "text": TEXTS[rng.integers(len(TEXTS))],
        "robustness": float(rng.choice([0, 0.2, 0.5, 0.5, 0.9, 1])),
        "placement": (None, placed, qrcore.Placement(placed.size, auto=True))[rng.integers(3)],
    }


@pytest.mark.parametrize("seed", range(16))
def test_an_ordinary_call_is_not_refused_and_its_saved_file_passes_check(seed, tmp_path):
    case = ordinary_case(seed)
    qrcore.make(**case).save(tmp_path / "code.png")
    report = qrcore.check(tmp_path / "code.png")
    assert (report.ok, report.text) == (True, case["text"])
    assert "zxing" in report.read_by


def test_robustness_zero_passes_its_own_report():
    assert qrcore.make(PICTURES / "deep-field.jpg", URL, 0).report.ok


@pytest.mark.parametrize(
    "options", [{"placement": qrcore.Placement(x=1, y=1)}, {"version": 1}], ids=["corner", "version 1"]
)
def test_a_short_text_is_not_refused(options):
    assert qrcore.check(qrcore.make(PICTURES / "cat.jpg", "example.com", **options).image).ok


@pytest.mark.parametrize("name", ["coffee.jpg", "astronaut.jpg"])
def test_repair_leaves_a_default_result_as_it_is(name):
    made = qrcore.make(PICTURES / name, URL)
    assert np.array_equal(qrcore.repair(made.image).pixels, made.pixels)
