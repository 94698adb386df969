"""The driver and the default method."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from rendered import render

import qrcore
from host.samples import URL, photo, plain_code, texts
from qrcore import QrError
from qrcore.options.declare import options_of
from qrcore.options.making import Look
from qrcore.render import driver
from qrcore.render.driver import draw
from qrcore.render.methods import METHODS
from qrcore.scanner.decode.camera import to_grey
from qrcore.scanner.decode.decoders import zbar, zxing
from qrcore.scanner.decode.verdict import Verdict
from qrcore.solving import Request, Source, solve
from qrcore.symbol.frame import region

CPU = torch.device("cpu")


def solved(name="cat.jpg", side=400, text=URL, keep=None, **options):
    code, canvas = solve(Source([photo(name, (side, side))], keep=keep), Request(text, **options))
    return canvas, code


def change(after, before):
    return np.abs(after.astype(np.float32) - before).mean(2)


def test_every_method_that_can_be_chosen_is_in_the_table():
    assert tuple(METHODS) == options_of(Look)["method"].choices


@pytest.mark.parametrize("name", ["astronaut.jpg", "sunflower.png", "deep-field.jpg"])
def test_more_robustness_changes_more_and_scans_no_worse(name):
    results = [qrcore.make(Image.fromarray(photo(name, (480, 480))), URL, dial, version=4) for dial in (0.2, 0.5, 0.9)]
    harm = [change(one.pixels[region(one.box)], photo(name, (480, 480))).mean() for one in results]
    low, usual, high = (one.report.score for one in results)
    assert harm == sorted(harm)
    assert low <= usual <= high and usual >= 0.85 and high >= 0.95


@pytest.mark.parametrize("name", ["coffee.jpg", "cat.jpg", "citrus.jpg"])
def test_a_depth_map_lowers_the_foregrounds_error_by_two_fifths_against_its_inverse(name):
    picture = photo(name, (480, 480))
    depth = (1.4 - np.hypot(*np.indices((480, 480)) - 240) / 155).clip(0, 1).astype(np.float32)
    errors = []
    for priority in (depth, 1 - depth):
        result = qrcore.make(Image.fromarray(picture), URL, priority=Image.fromarray(np.uint8(255 * priority)))
        errors.append((change(result.pixels[region(result.box)], picture)[depth > 0.5] ** 2).mean())
    assert errors[0] < 0.6 * errors[1]


def test_a_picture_that_already_reads_is_left_nearly_alone():
    canvas, code = solved("citrus.jpg")
    data = region(code.frame.box), np.kron(~code.symbol.solid, np.ones((12, 12), bool))
    strong = draw(canvas, code, strength=0.9).raster(canvas)
    again = draw(strong, code, strength=0.2).raster(strong)
    first, second = (change(*pair)[data[0]][:396, :396][data[1]].mean() for pair in ((strong, canvas), (again, strong)))
    assert second < 0.15 * first


@pytest.mark.parametrize("version", [1, 7, 15, 40])
def test_every_size_of_symbol_renders_at_the_default(version):
    assert texts(qrcore.make(Image.fromarray(photo(size=(900, 900))), "Hello", version=version).pixels) == ["Hello"]


def test_the_version_follows_the_text_and_the_robustness():
    def chosen(text, robustness):
        symbol = solved("rocket.jpg", text=text, robustness=robustness)[1].symbol
        return symbol.version, symbol.level

    assert chosen(URL, 0.5) == (4, "L") and chosen(URL, 0.9) == (3, "M")
    assert chosen(URL + "/" + "x" * 20, 0) > chosen(URL + "/" + "x" * 20, 0.5)
    assert chosen(URL + "/" + "x" * 100, 1)[0] > 4


def test_a_short_text_in_a_corner_is_not_given_version_1():
    result = qrcore.make(Image.fromarray(photo(size=(451, 300))), "example.com", placement=qrcore.Placement(0.4, 1, 1))
    assert result.code.symbol.version > 1 and result.report.ok


@pytest.mark.parametrize("text", ["example.com", "Hello", "third", "007", "a.b/c", "TABLE 12"])
def test_version_1_scans_when_it_is_asked_for(text):
    assert qrcore.make(Image.fromarray(photo("coffee.jpg", (300, 300))), text, version=1).report.ok


def test_what_fails_is_strengthened_and_what_cannot_scan_is_refused(monkeypatch):
    canvas, code = solved()
    seen = []

    def third_time_lucky(pixels, code):
        seen.append(change(pixels, canvas).mean())
        return Verdict(len(seen) == 3, "It is a test.")

    monkeypatch.setattr(driver, "verdict", third_time_lucky)
    assert texts(render(canvas, code).pixels) == [URL]
    assert len(seen) == 3 and seen[0] < seen[1] < seen[2]
    with pytest.raises(QrError, match=r"could not be made to scan.*It is a test"):
        render(canvas, code)


def test_a_lock_that_fails_gives_way_to_its_fallback(monkeypatch):
    canvas, code = solved("astronaut.jpg")
    monkeypatch.setattr(driver, "verdict", lambda pixels, tried: Verdict(tried.lock is None))
    rendering = render(canvas, code)
    assert code.lock is not None and rendering.code.lock is None
    assert rendering.code.frame == code.frame and "face" in rendering.code.notes[-1]


@pytest.mark.parametrize("look", [Look(), Look(finders="woven")], ids=["square", "woven"])
def test_it_is_the_same_in_any_mode_of_the_host_and_progress_only_rises(look):
    canvas, code = solved("astronaut.jpg")
    usual, shares, random_state = render(canvas, code, look, device=CPU).pixels, [], torch.get_rng_state()
    torch.set_default_dtype(torch.float64)
    try:
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
            inside = render(*solved("astronaut.jpg"), look, device=CPU, progress=shares.append).pixels
    finally:
        torch.set_default_dtype(torch.float32)
    assert np.array_equal(inside, usual) and torch.equal(random_state, torch.get_rng_state())
    assert shares == sorted(shares) and shares[-1] == 1


def test_a_code_serves_its_canvas_at_another_size():
    canvas, code = solved("astronaut.jpg", keep=np.pad(np.ones((8, 8), np.float32), 16))
    doubled = canvas.repeat(2, 0).repeat(2, 1)
    result = render(doubled, replace(code, problem=None)).pixels
    kept = code.keep.repeat(2, 0).repeat(2, 1)
    assert texts(result) == [URL] and np.array_equal(result[kept], doubled[kept])


def test_a_picture_trimmed_by_a_sampler_still_fits_its_code():
    code, canvas = solve(Source([photo(size=(403, 518))]), Request(URL))
    trimmed = canvas[: len(canvas) // 8 * 8, : canvas.shape[1] // 8 * 8]
    assert trimmed.shape != canvas.shape
    assert texts(render(trimmed, code).pixels) == [URL]


@pytest.mark.parametrize("side", [300, 592, 1023])
@pytest.mark.parametrize("name", ["astronaut.jpg", "owl.png", "starry-night.jpg"])
def test_the_file_itself_reads_with_no_camera_to_blur_it(name, side):
    grey = to_grey(qrcore.make(Image.fromarray(photo(name, (side, side))), URL).pixels)
    assert [[read.text for read in decoder(grey)] for decoder in (zxing, zbar)] == [[URL], [URL]]


def test_a_picture_code_made_anew_keeps_the_artwork_in_its_padding_and_says_what_was_done():
    first = qrcore.make(Image.fromarray(photo("coffee.jpg", (400, 400))), URL)
    code, canvas = solve(Source([first.pixels]), Request("Another text"))
    assert np.array_equal(canvas[region(code.frame.picture)][200:250, 200:250], first.pixels[200:250, 200:250])
    second = qrcore.make(first.image, "Another text")
    assert texts(second.pixels) == ["Another text"]
    assert "cannot be recovered" in second.notes[0] and "repair" in second.notes[1]


def test_a_small_code_far_from_the_new_one_is_left_alone_and_mentioned():
    poster, old = photo(size=(9000, 1000)).copy(), plain_code(side=33 * 4)
    poster[100:232, 300:432] = old
    result = qrcore.make(Image.fromarray(poster), "New", placement=qrcore.Placement(0.17, 1, 1))
    assert result.pixels.shape == poster.shape
    assert {read.text for read in zxing(to_grey(result.pixels))} == {"New", URL}
    assert np.array_equal(result.pixels[:, :2000], poster[:, :2000]) and URL in result.notes[0]
    assert result.report.ok


def test_a_poster_is_enlarged_no_more_than_it_must_be_and_says_so():
    result = qrcore.make(Image.fromarray(photo(size=(1500, 1000))), URL, placement=qrcore.Placement(0.1, 1, 1))
    assert result.image.size == (3000, 2000)
    assert "enlarged 2 times" in result.notes[0]


def test_a_placement_mask_may_be_a_picture_or_any_array_and_the_rest_is_refused():
    picture, left = Image.fromarray(photo(size=(600, 300))), np.arange(60)[None].repeat(30, 0) < 30
    boxes = {qrcore.make(picture, URL, placement=qrcore.Placement(mask=m)).box for m in (left, Image.fromarray(left))}
    assert len(boxes) == 1
    for wrong in ((1, 1), qrcore.Placement(mask=np.ones((4, 4, 3)))):
        with pytest.raises(QrError, match="placement"):
            qrcore.make(picture, URL, placement=wrong)


@pytest.mark.parametrize("name", ["astronaut.jpg", "coffee.jpg", "rocket.jpg"])
def test_the_least_robustness_still_passes_the_check(name):
    assert qrcore.make(Image.fromarray(photo(name, (592, 592))), URL, 0).report.ok
