"""How a code looks: its patterns, border, marks and colours, and how like the picture it stays."""

import re
from itertools import combinations

import cv2
import numpy as np
import pytest
from PIL import Image
from rendered import render
from skimage.metrics import structural_similarity

import qrcore
from host.samples import URL, photo
from qrcore import QrError
from qrcore.options.declare import options_of
from qrcore.options.making import Look
from qrcore.picture.palette import luma_of, parse_colour, shade
from qrcore.render.outlines import Shape, merged
from qrcore.render.raster import View, coverage, fill
from qrcore.scanner.decode.camera import to_grey
from qrcore.solving import Request, Source, solve
from qrcore.symbol.frame import region

DOTS, FINDERS = (options_of(Look)[name].choices for name in ("dots", "finders"))


def made(name, side=400, **options):
    return qrcore.make(Image.fromarray(photo(name, (side, side))), URL, **options)


@pytest.mark.parametrize(
    ("name", "floor"),
    [("citrus.jpg", 0.57), ("bee.jpg", 0.49), ("astronaut.jpg", 0.53), ("bridge.jpg", 0.51), ("rocket.jpg", 0.36)],
)
def test_the_result_stays_like_the_picture(name, floor):
    """Each floor is a little under today's structural similarity, so that the published likeness cannot slip unseen."""
    result = made(name, 592)
    pair = (
        cv2.resize(to_grey(one), (369, 369), interpolation=cv2.INTER_AREA)
        for one in (result.pixels[region(result.box)], photo(name, (592, 592)))
    )
    assert structural_similarity(*pair, win_size=9) >= floor
    assert result.report.screen_score >= 0.95


@pytest.mark.parametrize("name", ["astronaut.jpg", "cat.jpg"])
def test_light_modules_survive_the_dot_gain_of_a_small_print(name):
    assert qrcore.print_advice(made(name, 592).image, "36mm").ok


def test_at_print_size_a_finder_is_sharp_and_the_border_is_one_colour():
    result = made("bee.jpg", 3000)
    left, top, right, bottom = result.box
    border = np.ones(result.pixels.shape[:2], bool)
    border[top - 1 : bottom + 1, left - 1 : right + 1] = False
    assert np.ptp(result.pixels[border], axis=0).max() == 0
    upright = np.rot90(to_grey(result.pixels), -result.code.symbol.turns).astype(int)
    pitch = result.code.pitch
    for edge in (0, 1.06, 1.94):
        at = round(left + edge * pitch)
        line = upright[round(top + 3.5 * pitch), at - 12 : at + 12]
        share = (line - line.min()) / np.ptp(line)
        assert np.ptp(line) > 80 and np.sum((share > 0.1) & (share < 0.9)) <= 3


def test_calm_ground_gets_sharp_marks_and_texture_gets_few():
    def marks(name):
        code, canvas = solve(Source([photo(name, (592, 592))]), Request(URL))
        rendering = render(canvas, code)
        covered = coverage(rendering.shapes, View.of_area(code))[region(code.frame.box)]
        data = cv2.resize(code.symbol.solid.astype(np.uint8), covered.shape, interpolation=cv2.INTER_NEAREST) == 0
        return rendering, (covered > 0)[cv2.erode(data.astype(np.uint8), np.ones((5, 5))) > 0].mean()

    (sky, in_sky), (_, in_fruit) = marks("rocket.jpg"), marks("citrus.jpg")
    assert 0.1 < in_sky < 0.45 and in_fruit < in_sky / 2
    # The shapes carry the code: under them the sky is still smooth.
    under = to_grey(sky.underlay)[60:200, 200:290].astype(np.float32)
    assert np.abs(under - cv2.GaussianBlur(under, (0, 0), 12)).std() < 4
    assert np.abs(fill(sky.shapes, sky.underlay, sky.code).astype(int) - sky.pixels).mean() < 0.1


def test_every_style_of_mark_is_distinct_and_scans():
    results = {dots: made("rocket.jpg", dots=dots) for dots in DOTS if dots != "auto"}
    for dots, result in results.items():
        assert result.report.screen_score >= 0.85, dots
    for (name, one), (other_name, other) in combinations(results.items(), 2):
        assert np.mean(np.abs(one.pixels.astype(int) - other.pixels).max(2) > 20) > 0.02, (name, other_name)


@pytest.mark.parametrize("finders", FINDERS[1:])
def test_alignment_patterns_follow_the_style_of_the_finders(finders):
    square, styled = made("cat.jpg"), made("cat.jpg", finders=finders)
    moved = np.abs(square.pixels.astype(int) - styled.pixels).max(2)[region(square.box)]
    by_module = cv2.resize(
        (moved > 30).astype(np.float32), (square.code.symbol.size,) * 2, interpolation=cv2.INTER_AREA
    )
    symbol = square.code.symbol
    assert by_module[symbol.finders].max() > 0.1 and by_module[symbol.solid & ~symbol.finders].max() > 0.02
    assert styled.report.screen_score >= 0.85


@pytest.mark.parametrize(("ink", "paper"), [("navy", "#fff8e7"), ("rgb(255 255 255)", "hsl(220deg 40% 10%)")])
def test_ink_and_paper_are_exact_and_a_light_ink_inverts_the_code(ink, paper):
    result = made("bridge.jpg", ink=ink, paper=paper)
    upright, at = np.rot90(result.pixels, -result.code.symbol.turns), round(result.box[0] + 3.5 * result.code.pitch)
    assert tuple(upright[at, at]) == parse_colour("ink", ink) and tuple(upright[2, 2]) == parse_colour("paper", paper)
    assert result.code.inverted == (ink != "navy") and result.report.ok


@pytest.mark.parametrize(("ink", "paper"), [("orange", "white"), ("#444", "#666"), ("teal", "gray"), ("navy", "black")])
def test_too_little_contrast_is_refused_with_a_pair_that_works(ink, paper):
    with pytest.raises(QrError, match="too little contrast") as refusal:
        made("cat.jpg", ink=ink, paper=paper)
    ink, paper = re.findall("#[0-9a-f]{6}", str(refusal.value))[-2:]
    assert made("cat.jpg", ink=ink, paper=paper).report.ok


@pytest.mark.parametrize("written", ["navvy", "#12", 5, "#00000080"])
def test_a_colour_that_is_none_is_refused(written):
    with pytest.raises(QrError, match="ink cannot be"):
        made("cat.jpg", ink=written)


def test_any_colour_reaches_any_luma_within_the_gamut():
    random = np.random.default_rng(0)
    colours, targets = random.integers(256, size=(1000, 3)), random.random(1000)
    shaded = shade(colours, targets, boost=2)
    assert np.allclose(luma_of(shaded), targets) and shaded.min() > -0.01 and shaded.max() < 255.01
    assert np.array_equal(shaded.argmax(1), colours.argmax(1))


@pytest.mark.parametrize("seed", range(5))
def test_merged_outlines_cover_exactly_their_modules(seed):
    modules = np.random.default_rng(seed).random((15, 15)) < 0.55
    covered = coverage([Shape(tuple(merged(modules, 0.5, 0.3)), (0, 0, 0))], View((135, 135), (0, 0), 9))
    assert np.array_equal(covered[4::9, 4::9], 255 * modules)


def test_woven_finders_on_dark_artwork_stand_free_at_a_threshold_of_mid_grey():
    """BoofCV finds a finder by its outline, so the outer ring must touch nothing else that is dark."""
    result = qrcore.make(Image.fromarray(photo("starry-night.jpg")), URL, finders="woven", extend=False)
    boxes = cv2.connectedComponentsWithStats(np.uint8(to_grey(result.pixels) < 128))[2]
    assert (np.abs(boxes[:, 2:4] / result.code.pitch - 7) < 0.5).all(1).sum() == 3
