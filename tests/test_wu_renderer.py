"""Wu et al.'s Eq. 5-15, Algorithm 1, and both methods through their one entry point."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
import rendered
import torch
from kornia.color import rgb_to_lab

from benchmarks.wu_plain import unverified
from host.samples import URL, photo, texts
from qrcore import Placement, QrError
from qrcore.options.declare import options_of
from qrcore.options.making import DEFAULT_COLOURS, Blend, Choices, Colours, Look
from qrcore.picture.colour import to_tensor
from qrcore.picture.palette import photograph_palette
from qrcore.picture.resize import resize, scaled
from qrcore.picture.tone import equalised, stretch_contrast
from qrcore.render import driver
from qrcore.render.bare import bare_symbol
from qrcore.render.methods import METHODS
from qrcore.render.wu import renderer as wu
from qrcore.render.wu.dots import dot
from qrcore.scanner.decode.camera import to_grey
from qrcore.solving import Request, Source, solve
from qrcore.subject.priority import estimate_priority
from qrcore.symbol.frame import region

WU = Look("wu")
DOTS, FINDERS = (options_of(Look)[name].choices for name in ("dots", "finders"))
t = torch.tensor


def render(*args, **keywords):
    return rendered.render(*args, **keywords).pixels


def solved(pixels, robustness=0.5, placement=None, mask=None, keep=None, colours=DEFAULT_COLOURS):
    priority = estimate_priority(pixels, "centre", mask=mask)
    choices = Choices(target="threshold")
    return solve(
        Source([pixels], priority, keep=keep, placement=placement or Placement()),
        Request(URL, robustness, choices, colours=colours),
    )


def change(result, canvas):
    return np.abs(result.astype(int) - canvas).mean(-1)


@pytest.fixture(scope="module")
def cat():
    return solved(photo(size=(301, 301)))


def test_eq_5_and_6():
    weights = wu.blend_weights(t([0.0, 0.5, 1]), t([0.0, 0.25, 1]), 0.6)
    assert weights.tolist() == pytest.approx([0, 0.4, 1])
    assert wu.basic_blend(torch.zeros(3), torch.ones(3), weights, 1.4).tolist() == pytest.approx([0, 0.56, 1])


def test_eq_7_never_passes_the_blend():
    assert wu.share_of_blend(t([0.25, 0.5, 0.5]), t([1.0, 1.5, 9])).tolist() == [0.25, 0.75, 1]


def test_eq_8_has_three_outcomes():
    assert wu.read(t([89.0, 91, 169, 171]) / 255, Blend()).tolist() == [0, 0.5, 0.5, 1]


def test_eq_11_raises_what_is_wrong_and_lowers_what_is_right():
    weights = wu.updated(torch.ones(3), t([1, 0.5, 0]), error_score=20, visual_score=1e5)
    assert weights.tolist() == pytest.approx([1.3, 1.135, 0.97])


def test_algorithm_1_strengthens_only_the_modules_that_need_it():
    light = t([[1.0, 0], [0, 1]])
    blended, grey = torch.kron(light, torch.ones(9, 9)), torch.full((18, 18), 0.9)
    mask = torch.full((2, 2), 0.1)
    weights = wu.tune(grey, blended, mask, light, Blend())
    assert torch.equal(wu.read(torch.lerp(grey[:2, :2], light, wu.share_of_blend(mask, weights)), Blend()), light)
    assert (weights[light == 1] <= 1).all()


def test_algorithm_1_ends_when_no_weight_would_do():
    grey = torch.full((18, 18), 0.5)
    assert wu.tune(grey, grey, torch.ones(2, 2), torch.ones(2, 2), Blend()).isfinite().all()


def test_eq_12():
    assert stretch_contrast(t([40.0, 50, 70]), 50, 1.5).tolist() == [35, 50, 80]


def test_equalising_gives_ranks():
    levels = t([1.0, 2, 3, 4])
    assert equalised(levels, levels).tolist() == [12.5, 37.5, 62.5, 87.5]
    assert equalised(torch.zeros(2), torch.zeros(2)).tolist() == [50, 50]


def test_eq_13_to_15():
    at = (torch.arange(9) + 0.5) / 9
    square, gaussian, star = (dot(shape, at, at, 1 / 3) for shape in ("square", "gaussian", "star"))
    assert square[3:6, 3:6].min() == 1 and square.sum() == 9
    assert float(gaussian[5, 6]) == pytest.approx(math.exp(-(1 + 4) / (2 * 1.5**2)), rel=1e-4)
    assert float(star[5, 6]) == pytest.approx(math.exp(-((1 + 2) ** 2) / (2 * 1.5**2)), rel=1e-4)


def test_the_default_robustness_is_the_paper_and_the_most_is_a_plain_code(cat):
    assert wu.strengthened(Blend(), 0.5) == Blend(
        beta=1.4, gamma=0.6, light_threshold=170, dark_threshold=90, centre=1 / 3
    )
    code, canvas = cat
    strongest = unverified(canvas, code, canvas, strength=2)
    assert change(strongest, bare_symbol(code)).mean() < 20


def test_the_rendered_centres_pass_the_thresholds():
    code, canvas = solve(Source([photo(size=(261, 261))]), Request(URL, choices=Choices(version=3, target="threshold")))
    result = unverified(canvas, code)[region(code.frame.box)]
    centres = rgb_to_lab(to_tensor(result))[0].view(29, 9, 29, 9)[:, 3:6, :, 3:6].mean((1, 3)).numpy() * 2.55
    assert np.where(code.symbol.modules, centres < 92, centres > 168).mean() > 0.98


@pytest.mark.parametrize(("dots", "finders"), [*((d, "square") for d in DOTS[1:]), *(("auto", f) for f in FINDERS[1:])])
def test_every_shape_scans(cat, dots, finders):
    code, canvas = cat
    assert texts(render(canvas, code, Look("wu", dots, finders), blend=Blend(beta=0.5))) == [URL]


def test_each_style_of_dot_is_drawn_differently(cat):
    code, canvas = cat
    assert len({driver.draw(canvas, code, Look("wu", dots)).raster(canvas).tobytes() for dots in DOTS[1:]}) == len(
        DOTS[1:]
    )


def test_a_kept_area_is_unchanged():
    keep = cv2.circle(np.zeros((300, 300), np.float32), (150, 150), 45, 1, -1)
    code, canvas = solved(photo(size=(300, 300)), keep=keep)
    result = render(canvas, code, WU)
    assert texts(result) == [URL]
    assert change(result, canvas)[region(code.frame.picture)][keep > 0].max() == 0


@pytest.mark.parametrize(("ink", "paper"), [("#14284b", "#fff8e7"), ("#fff8e7", "#14284b")])
def test_the_data_modules_follow_the_polarity_of_ink_and_paper(ink, paper):
    code, canvas = solved(photo(size=(300, 300)), colours=Colours(ink, paper))
    centres = ((np.arange(code.symbol.size) + 0.5) * code.pitch).astype(int)
    greys = to_grey(unverified(canvas, code)[region(code.frame.box)])[centres][:, centres]
    assert np.mean((greys > 128) == (code.symbol.modules == (ink == "#fff8e7"))) > 0.95
    result = render(canvas, code, WU)
    assert texts(result) == [URL] and "#" + result[0, 0].tobytes().hex() == paper


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_flat_picture_scans(level):
    code, canvas = solved(np.full((200, 200, 3), level, np.uint8))
    assert texts(render(canvas, code, WU, stylized=canvas)) == [URL]


def test_settings_that_do_not_scan_are_strengthened(cat):
    code, canvas = cat
    weak = Blend(beta=0, light_threshold=128, dark_threshold=128, centre=0.1)
    assert not texts(unverified(canvas, code, blend=weak))
    assert texts(render(canvas, code, WU, blend=weak)) == [URL]


def test_white_in_the_mask_protects():
    left = np.zeros((300, 300), np.float32)
    left[90:210, 30:150] = 1
    changes = []
    for mask in (left, left[:, ::-1].copy()):
        code, canvas = solved(photo(size=(300, 300)), mask=mask)
        result = unverified(canvas, code)
        changes.append(change(result, canvas)[region(code.frame.box)][left > 0].mean())
    assert changes[0] < 0.8 * changes[1]


def test_more_robustness_moves_dark_and_light_modules_apart():
    (code, canvas), gaps = solved(photo()), []
    for robustness in (0.5, 0.9, 1.3):
        square = unverified(canvas, code, strength=robustness)[region(code.frame.box)]
        tones = resize(square, code.shown_dark.shape).mean(2)
        gaps.append(tones[~code.shown_dark].mean() - tones[code.shown_dark].mean())
    assert gaps == sorted(set(gaps))


@pytest.mark.parametrize("method", METHODS)
def test_a_poster_changes_only_under_the_code(method):
    code, canvas = solved(photo(size=(900, 620)), placement=Placement(0.43, 0.8, 0.3))
    result = render(canvas, code, Look(method, contrast=1.5, equalise=True))
    assert texts(result) == [URL]
    reach = region(code.frame.reach(code.symbol.size))
    result[reach] = canvas[reach]
    assert np.array_equal(result, canvas)


@pytest.mark.parametrize("method", METHODS)
def test_tone_adjustments_bring_out_a_dim_picture(method):
    dim = photo() // 4 + 96
    code, canvas = solved(dim)
    results = [render(canvas, code, Look(method, **tone)) for tone in ({}, {"contrast": 4}, {"equalise": True})]
    middles = [result[region(code.frame.box)][90:166, 90:166, 1].astype(np.float32) for result in results]
    detail = dim[90:166, 90:166, 1] - cv2.blur(dim[90:166, 90:166, 1].astype(np.float32), (3, 3))
    none, stretched, spread = (float((middle * detail).sum()) for middle in middles)
    assert min(stretched, spread) > 1.2 * none


def test_the_stylized_picture_shapes_the_modules_at_any_scale(cat):
    code, canvas = cat
    rounded = cv2.GaussianBlur(bare_symbol(code), (0, 0), 0.4 * code.pitch)
    squares, same, doubled = (render(canvas, code, WU, given) for given in (None, rounded, scaled(rounded, 2)))
    assert 3 * change(same, doubled).mean() < change(same, squares).mean()
    with pytest.raises(QrError, match="solved for a canvas"):
        render(canvas, code, WU, photo(size=(500, 100)))


def test_the_default_method_renders_the_stylized_picture(cat):
    code, canvas = cat
    other = canvas[..., ::-1].copy()
    tinted = replace(code, palette=photograph_palette(other[region(code.frame.box)], DEFAULT_COLOURS))
    assert np.array_equal(render(canvas, code, stylized=other), render(other, tinted))


@pytest.mark.parametrize(
    "bad", [lambda: Look("oil"), lambda: Look(contrast=0), lambda: Blend(gamma=2), lambda: Blend(light_threshold=80)]
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(QrError, match=r"Choose one|Give a number|Swap them"):
        bad()


def test_a_wide_even_area_is_strengthened_without_erasing_the_picture():
    picture = photo("rocket.jpg", (480, 480))
    code, canvas = solve(
        Source([picture], estimate_priority(picture, "centre")), Request(URL, 0.5, Choices(target="threshold"))
    )
    result = render(canvas, code, Look("wu"))
    assert texts(result) == [URL]
    assert np.mean((result.min(2) > 235) | (result.max(2) < 20)) < 0.4


def test_a_finder_whose_texture_reads_as_a_hole_is_made_opaque():
    code, canvas = solved(photo("rocket.jpg", (400, 400)), 0.9)
    assert texts(render(canvas, code, WU)) == [URL]
