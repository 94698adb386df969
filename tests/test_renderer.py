"""The scanner model, the default renderer and its verification."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from PIL import Image

import qrcore
from host.samples import URL, photo, plain_code, texts
from qrcore import QrError
from qrcore.picture.colour import luma, to_pixels, to_tensor, with_luma
from qrcore.render import lab
from qrcore.render.bare import bare_symbol
from qrcore.render.shapes import DOTS, FINDERS, Shapes
from qrcore.render.verify import until_it_scans
from qrcore.scanner.decode.camera import to_grey
from qrcore.scanner.decode.decoders import zbar, zxing
from qrcore.scanner.model.grid import CELLS, canvas_grid
from qrcore.scanner.model.loss import Demand, Risk
from qrcore.scanner.model.margins import inspect
from qrcore.scanner.model.sampling import scanner
from qrcore.solving import Choices, solve
from qrcore.symbol.frame import region

CPU = torch.device("cpu")
USUAL = Demand(0.5, 0.5)


def solved(name="cat.jpg", side=400, text=URL, **options):
    [(code, canvas)] = solve([photo(name, (side, side))], text, **options)
    return canvas, code


def change(after, before):
    return np.abs(after.astype(np.float32) - before).mean(2)


def lab_of(pixels):
    return cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def test_the_model_reads_a_bare_symbol_and_names_a_flipped_module():
    _, code = solved()
    assert inspect(bare_symbol(code), code).margins.min() > 0
    modules = code.symbol.modules.copy()
    modules[15, 12] ^= True
    flipped = bare_symbol(replace(code, symbol=replace(code.symbol, modules=modules)))
    assert np.argwhere(inspect(flipped, code).margins < 0).tolist() == [[15, 12]]


def test_the_page_moves_the_threshold_only_near_the_edge_and_texture_raises_the_scatter():
    grid = torch.full((37 * CELLS,) * 2, 0.5)
    flat = scanner(33, CPU).see(grid)
    on_light, on_dark = flat.thresholds[:2]
    assert on_light[18, 18] == pytest.approx(on_dark[18, 18]) == pytest.approx(float(flat.far[18, 18]))
    assert on_light[0, 0] > flat.far[0, 0] > on_dark[0, 0]
    grid[::2] += 0.2
    assert scanner(33, CPU).see(grid).scatter.min() > 5 * flat.scatter.max()


def test_risk_falls_along_its_gradient_and_rises_with_the_demand():
    canvas, code = solved()
    grid = canvas_grid(luma(to_tensor(canvas)), code).requires_grad_()
    risk = Risk(code.symbol, USUAL, CPU)
    [gradient] = torch.autograd.grad(risk(grid), grid)
    assert risk(grid - 0.02 * gradient.sign()) < 0.9 * risk(grid)
    assert Risk(code.symbol, Demand(0.2, 0.5), CPU)(grid) < risk(grid) < Risk(code.symbol, Demand(0.5, 0.9), CPU)(grid)


def test_any_colour_reaches_any_luma_and_keeps_its_hue():
    rng = np.random.default_rng(0)
    before = rng.integers(256, size=(100, 100, 3), dtype=np.uint8)
    target = torch.tensor(rng.uniform(0, 1, (100, 100)), dtype=torch.float32)
    after = with_luma(to_tensor(before), target)
    assert after.min() >= -1e-3 and after.max() <= 1.001
    assert (luma(after) - target).abs().max() < 1 / 255
    old, new = (values[..., 1] + 1j * values[..., 2] for values in map(lab_of, (before, to_pixels(after))))
    turned = np.abs(np.angle(new * old.conj(), deg=True))[np.minimum(abs(old), abs(new)) > 15]
    assert np.percentile(turned, 99) < 5


@pytest.mark.parametrize("name", ["astronaut.jpg", "sunflower.png", "deep-field.jpg"])
def test_more_robustness_changes_more_and_scans_no_worse(name):
    results = [qrcore.make(Image.fromarray(photo(name, (480, 480))), URL, dial, version=4) for dial in (0.2, 0.5, 0.9)]
    harm = [change(one.pixels[region(one.box)], photo(name, (480, 480))).mean() for one in results]
    low, usual, high = (one.report.score for one in results)
    assert harm == sorted(harm)
    assert low <= usual <= high and usual >= 0.85 and high >= 0.95


def test_priority_moves_the_change_off_what_it_protects():
    left = np.zeros((400, 400), np.float32)
    left[:, :200] = 1
    errors = []
    for priority in (left, 1 - left):
        canvas, code = solved(priorities=[priority])
        errors.append((change(lab.render(canvas, code), canvas)[region(code.frame.box)][100:300, :200] ** 2).mean())
    assert errors[0] < 0.6 * errors[1]


def test_a_flat_area_gets_no_mesh():
    [(code, canvas)] = solve([np.full((660, 660, 3), 60, np.uint8)], URL, choices=Choices(4))
    cells = lab.render(canvas, code)[region(code.frame.box)][..., 0].reshape(33, 20, 33, 20).astype(np.float32)
    calm = cv2.erode(code.symbol.modules.astype(np.uint8), np.ones((3, 3)), borderValue=0).astype(bool)
    calm &= ~code.symbol.solid
    assert calm.sum() > 10
    assert np.ptp(cells.transpose(0, 2, 1, 3)[calm].mean(0)) < 3


def test_a_picture_that_meets_the_demand_is_left_nearly_alone():
    canvas, code = solved()
    strong = lab.correct(canvas, code, Demand(0.9, 0.9))
    assert change(lab.correct(strong, code, Demand(0.2, 0.2)), strong).mean() < 0.15 * change(strong, canvas).mean()


@pytest.mark.parametrize("shapes", [*map(Shapes, DOTS[1:]), *(Shapes(finders=name) for name in FINDERS[1:])], ids=str)
def test_every_shape_is_drawn_and_holds_the_robustness(shapes):
    canvas, code = solved()
    result = lab.render(canvas, code, shapes)
    assert change(result, lab.render(canvas, code)).max() > 30
    assert qrcore.check(Image.fromarray(result), URL).score >= 0.85


@pytest.mark.parametrize("version", [1, 7, 15, 40])
def test_every_size_of_symbol_renders_at_the_default(version):
    assert texts(qrcore.make(Image.fromarray(photo(size=(900, 900))), "Hello", version=version).pixels) == ["Hello"]


def test_the_version_follows_the_text_and_the_robustness():
    def version(text, robustness):
        return solved("rocket.jpg", text=text, robustness=robustness)[1].symbol.version

    assert version(URL + "/" + "x" * 20, 0) > version(URL + "/" + "x" * 20, 1) == version(URL, 1) == 4
    assert version(URL + "/" + "x" * 100, 1) > 4


def test_what_fails_is_strengthened_and_what_cannot_scan_is_refused():
    canvas, code = solved()
    asked = []

    def third_time_lucky(demand, progress):
        asked.append(demand.data)
        return bare_symbol(code) if len(asked) == 3 else canvas

    assert texts(until_it_scans(code, third_time_lucky)) == [URL]
    assert 0.5 == asked[0] < asked[1] < asked[2]
    with pytest.raises(QrError, match="could not read"):
        until_it_scans(code, lambda demand, progress: canvas)


def test_it_is_the_same_under_inference_mode_and_progress_only_rises():
    canvas, code = solved()
    shares = []
    with torch.inference_mode():
        inside = lab.render(canvas, code, progress=shares.append)
    assert np.array_equal(inside, lab.render(canvas, code))
    assert shares == sorted(shares) and shares[-1] == 1


def test_a_picture_trimmed_by_a_sampler_still_fits_its_code():
    [(code, canvas)] = solve([photo(size=(403, 518))], URL)
    trimmed = canvas[: len(canvas) // 8 * 8, : canvas.shape[1] // 8 * 8]
    assert trimmed.shape != canvas.shape
    assert texts(lab.render(trimmed, code)) == [URL]


@pytest.mark.parametrize("side", [300, 592, 1023])
@pytest.mark.parametrize("name", ["astronaut.jpg", "owl.png", "great-wave.jpg"])
def test_the_file_itself_reads_with_no_camera_to_blur_it(name, side):
    grey = to_grey(qrcore.make(Image.fromarray(photo(name, (side, side))), URL).pixels)
    assert [[read.text for read in decoder(grey)] for decoder in (zxing, zbar)] == [[URL], [URL]]


def test_a_picture_code_made_anew_keeps_its_artwork_and_says_what_was_done():
    first = qrcore.make(Image.fromarray(photo("astronaut.jpg", (400, 400))), URL)
    [(code, canvas)] = solve([first.pixels], "Another text")
    assert np.array_equal(canvas[region(code.frame.picture)][130:-130], first.pixels[130:-130])
    second = qrcore.make(first.image, "Another text")
    assert texts(second.pixels) == ["Another text"]
    assert URL in second.notes[0] and "repair" in second.notes[1]


def test_small_codes_in_a_vast_picture_are_seen():
    poster, old = photo(size=(9000, 1000)).copy(), plain_code(side=33 * 4)
    poster[100:232, 300:432] = old
    result = qrcore.make(Image.fromarray(poster), "New", placement=qrcore.Placement(0.17, 1, 1))
    assert result.pixels.shape == poster.shape
    assert [read.text for read in zxing(to_grey(result.pixels))] == ["New"]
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
