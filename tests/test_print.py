"""Print advice, and the DPI in the file."""

import numpy as np
import pytest
from ordinary import cli, cli_json, saved
from PIL import Image

from host.samples import URL, photo, plain_code
from qrcore import QrError
from qrcore.export.printing import Legibility, advice_at, measure, print_advice, print_width

PLAIN = plain_code(side=264)  # version 2 and its quiet zone: 33 modules of 8 pixels


@pytest.mark.parametrize("length", ["25.4mm", " 2,54 CM", "1in", '1"', ".0254m", 25.4])
def test_lengths(length):
    assert print_width(length) == pytest.approx(25.4)


@pytest.mark.parametrize("length", ["40", "1,000mm", "40 px", "-4cm", "0mm", "50m", "", float("nan"), True])
def test_a_length_without_one_meaning_is_refused(length):
    with pytest.raises(QrError, match="print width"):
        print_width(length)


def test_advice_for_a_plain_code_is_near_the_printers_rule_of_a_tenth_of_the_distance():
    advice = print_advice(Image.fromarray(PLAIN), "1in", "1m")
    assert not advice.ok
    assert advice.dpi == pytest.approx(264)
    assert 60 <= advice.smallest_width_mm <= 120
    assert "does NOT scan" in advice.summary
    assert "Simulated" in advice.summary


def test_the_verdict_the_smallest_width_and_the_range_agree():
    picture, rng = Legibility(600, 17.3, 3.6), np.random.default_rng(0)
    for distance in np.geomspace(100, 20_000, 200):
        smallest = advice_at(picture, None, distance).smallest_width_mm
        assert advice_at(picture, smallest, distance).ok
        advice = advice_at(picture, smallest * rng.uniform(0.8, 1.1), distance)
        assert advice.ok == ((advice.farthest_mm or 0) >= distance)


def test_modules_too_small_to_print_scan_from_no_distance():
    advice = advice_at(Legibility(330, 10, 3), 12, 100)
    assert (advice.ok, advice.farthest_mm, advice.smallest_width_mm) == (False, None, 17)


def test_the_picture_itself_decides():
    plain = measure(PLAIN)
    poster = measure(np.pad(PLAIN, ((0, 0), (528, 0), (0, 0)), constant_values=200))
    assert advice_at(poster, None).smallest_width_mm == pytest.approx(3 * advice_at(plain, None).smallest_width_mm, 0.1)
    faint = measure(PLAIN // 7 + 110)
    assert faint.pitch
    assert faint.least_pitch is None or faint.least_pitch > plain.least_pitch


@pytest.mark.parametrize(("pixels", "text"), [(photo(), None), (PLAIN, "another text")])
def test_what_does_not_read_scans_at_no_size(pixels, text):
    advice = print_advice(Image.fromarray(pixels), "1m", text=text)
    assert (advice.ok, advice.smallest_width_mm) == (False, None)


def test_check_fails_a_print_that_is_too_small(tmp_path):
    path = saved(PLAIN, tmp_path / "a.png")
    status, reply = cli_json("check", path, "--print-width", "2cm", "--distance", "2m")
    assert (status, reply["ok"], reply["text"]) == (1, False, URL)
    assert (
        cli("check", path, "--print-width", f"{reply['print']['smallest_width_mm']}mm", "--distance", "2m").status == 0
    )


@pytest.mark.parametrize(("distance", "status"), [("30cm", 0), ("10m", 1)])
def test_make_writes_the_dpi_and_says_whether_the_print_scans(tmp_path, distance, status):
    source, out = saved(photo(), tmp_path / "a.png"), tmp_path / "b.png"
    ran = cli("make", source, URL, "-o", out, "-r", 0.9, "--print-width", "6cm", "--distance", distance)
    assert (ran.status, "does NOT scan" in ran.out) == (status, bool(status))
    with Image.open(out) as image:
        assert image.width / image.info["dpi"][0] * 25.4 == pytest.approx(60, abs=0.05)
