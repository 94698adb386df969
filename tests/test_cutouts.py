"""Cut-outs: a subject that is scaled until it can stay exact, with the code around it."""

import io
import re

import numpy as np
import pytest
from drawn import BLACK, NAVY, ORANGE, WHITE, example, lettered, logo, through_jpeg
from ordinary import PICTURES
from PIL import Image, ImageDraw, ImageFont

import qrcore
from host.samples import URL, photo
from qrcore import QrError
from qrcore.picture.masks import filled
from qrcore.picture.resize import resize
from qrcore.solving import Request, Source, solve_sources
from qrcore.subject.cutout import on_plain_ground, stands_alone

DISC, WORD = np.s_[145:335, 205:395], np.s_[365:435, 175:425]


def shown(result, size=None):
    """The source's own area of the result."""
    area = np.array(result.image.crop(result.picture_box))
    return resize(area, size) if size else area


def size_of(result):
    return float(re.search(r"subject_size of (0\.\d+)", " ".join(result.notes))[1])


def two_parts(shape, letters):
    """A disc above a word, on transparency."""
    picture = Image.new("RGBA", (300, 300))
    draw = ImageDraw.Draw(picture)
    draw.ellipse((80, 20, 220, 160), shape)
    draw.text((150, 230), "NORDO", letters, ImageFont.load_default(70), anchor="mm", stroke_width=2)
    return picture


def beside_the_disc(result):
    return tuple(shown(result, (300, 300))[90, 77])


@pytest.mark.parametrize(("ground", "first"), [(WHITE, NAVY), (BLACK, WHITE), (ORANGE, NAVY)])
@pytest.mark.parametrize("crop", [np.s_[:], DISC, WORD], ids=["margins", "disc", "wordmark"])
def test_a_logo_keeps_its_pixels_and_is_large(ground, first, crop):
    picture = resize(logo(ground, first, WHITE if ground == ORANGE else ORANGE, 1200), (600, 600))[crop]
    picture = picture.repeat(2, 0).repeat(2, 1)
    result, mark = qrcore.make(Image.fromarray(picture), URL), (np.abs(picture - np.array(ground)) > 30).any(2)
    assert np.array_equal(shown(result)[mark], picture[mark])
    assert result.report.ok and (ground == ORANGE or result.report.screen_score >= 0.9)  # ZBar dislikes a mid-tone.
    height, width = np.ptp(np.argwhere(mark), axis=0) / result.code.frame.side
    assert height * width >= 0.14 or width >= 0.6


def test_a_gradient_of_many_colours_stays_exact():
    rows, columns = np.indices((400, 400))
    colours = np.dstack([columns * 0.6, rows * 0.6, 240 - columns * 0.5]).astype(np.uint8)
    inside = np.hypot(rows - 200, columns - 200) < 190
    result = qrcore.make(Image.fromarray(np.dstack([colours, 255 * inside.astype(np.uint8)])), URL)
    assert np.array_equal(shown(result)[inside], colours[inside]) and result.code.symbol.version <= 5


def test_marks_keep_a_gap_from_the_logo_and_take_its_colour():
    result = qrcore.make(PICTURES / "logo.png", URL)
    colours, counts = np.unique(result.pixels.reshape(-1, 3), axis=0, return_counts=True)
    assert {tuple(colour) for colour in colours[np.argsort(counts)[-2:]].tolist()} == {WHITE, NAVY}
    from_middle = np.hypot(*(np.indices(result.pixels.shape[:2]) - len(result.pixels) / 2))
    gap = (from_middle - size_of(result) * result.code.frame.side / 2) / result.code.pitch
    assert (result.pixels[(gap > 0.15) & (gap < 0.35)] == WHITE).all()
    assert (result.pixels[(gap > 0.35) & (gap < 2)] == NAVY).all(1).mean() > 0.15


@pytest.mark.parametrize(
    ("shape", "letters", "options", "ground"),
    [
        ("red", "white", {}, (20, 20, 20)),
        ("red", "navy", {}, WHITE),
        ("black", "white", {}, (205, 205, 205)),
        ("white", "white", {"ink": "navy"}, (0, 0, 128)),
        (NAVY, NAVY, {"ink": "#ff9900"}, (255, 153, 0)),
        ("#ff9900", NAVY, {"ink": "#ff9900"}, WHITE),
    ],
)
def test_the_ground_shows_every_part(shape, letters, options, ground):
    result = qrcore.make(two_parts(shape, letters), URL, **options)
    assert beside_the_disc(result) == ground and len(result.notes) == 1


def test_a_paper_that_hides_a_part_is_mentioned():
    result = qrcore.make(two_parts("red", "white"), URL, paper="white")
    assert beside_the_disc(result) == WHITE and "hardly shows" in result.notes[1]


def test_a_white_animated_logo_whose_first_frame_is_empty_gets_a_dark_ground():
    file, frame = io.BytesIO(), two_parts("white", "white")
    Image.new("RGBA", frame.size).save(file, "PNG", save_all=True, append_images=[frame], duration=100)
    result = qrcore.make(file, URL)
    empty, full = (np.array(Image.fromarray(one).crop(result.picture_box).resize((300, 300))) for one in result.frames)
    assert tuple(empty[90, 150]) == (20, 20, 20) and tuple(full[90, 150]) == WHITE


def test_thin_lines_get_lighter_marks_than_solid_artwork():
    def darkness(width):
        picture = Image.new("RGB", (400, 400), WHITE)
        ImageDraw.Draw(picture).ellipse((20, 20, 380, 380), outline=BLACK, width=width)
        result = qrcore.make(picture, URL)
        return 255 - result.pixels[: len(result.pixels) // 5].mean()

    assert darkness(4) < 0.8 * darkness(60)


def test_a_given_size_is_used_and_one_too_large_is_refused_with_the_largest():
    picture = Image.fromarray(logo()[DISC])
    assert qrcore.make(picture, URL, subject_size=0.3).code.subject.any(0).mean() == pytest.approx(0.3, abs=0.02)
    with pytest.raises(QrError, match="The largest that can is") as refusal:
        qrcore.make(picture, URL, subject_size=0.9)
    largest = float(str(refusal.value).split()[-1].rstrip("."))
    assert size_of(qrcore.make(picture, URL, subject_size=largest)) == largest >= 0.4


@pytest.mark.parametrize("options", [{"extend": False}, {"placement": qrcore.Placement(0.8)}])
def test_a_fixed_layout_is_kept(options):
    picture = logo()
    result, mark = qrcore.make(Image.fromarray(picture), URL, **options), (picture != WHITE).any(2)
    assert result.picture_box == (0, 0, 600, 600) and (result.pixels == picture).all(2)[mark].mean() > 0.99
    with pytest.raises(QrError, match="keeps its layout"):
        qrcore.make(Image.fromarray(picture), URL, subject_size=0.3, **options)


def test_fill_covers_a_logo():
    result = qrcore.make(Image.fromarray(logo()), URL, compose="fill")
    assert result.box == result.picture_box and not result.notes


def test_a_subject_mask_is_cut_out_only_if_that_is_asked_for():
    picture, mask = photo("cat.jpg", (400, 400)), np.hypot(*(np.indices((400, 400)) - 200)) < 150
    outlined, cut = (
        qrcore.make(Image.fromarray(picture), URL, subject=Image.fromarray(mask), compose=compose)
        for compose in ("auto", "cutout")
    )
    assert outlined.box == outlined.picture_box and outlined.code.subject.mean() == pytest.approx(mask.mean(), abs=0.01)
    assert np.array_equal(shown(cut)[mask], picture[mask]) and (shown(cut)[200, 45:49] == cut.code.frame.fill).all()


def test_sam_cuts_the_subject_out_of_a_photograph():
    picture = example("citrus.jpg", (500, 500)) // 4 + np.uint8([20, 60, 110])
    flower = np.array(Image.open(PICTURES / "sunflower.png").convert("RGBA").resize((300, 300)))
    inside = np.pad(flower[..., 3] > 127, 100)
    picture[inside] = flower[..., :3][inside[100:400, 100:400]]
    result = qrcore.make(Image.fromarray(picture), URL, compose="cutout")
    is_exact = (shown(result) == picture).all(2)
    assert is_exact[inside].mean() > 0.8 and is_exact[~inside].mean() < 0.05


def test_a_deep_opening_in_a_logo_gets_no_marks_and_a_shallow_one_does():
    mask = np.ones((100, 100), bool)
    mask[30:, 40:60] = mask[:10, 20:80] = False
    area = filled(np.pad(mask, 10), 4)[10:-10, 10:-10]
    assert area[30:, 40:60].all() and not area[:8, 25:75].any()


def test_a_batch_of_a_logo_and_a_photograph_shares_one_canvas():
    solved = solve_sources([Source([logo()]), Source([photo(size=(600, 600))])], Request(URL))
    assert solved[0][1][0].shape == solved[1][1][0].shape
    assert [code.medium for code, _ in solved] == ["flat", "photo"]


def is_cutout(pixels):
    cutout = on_plain_ground([pixels])
    return cutout is not None and stands_alone(cutout)


def test_logos_line_art_and_products_are_cutouts():
    product = np.random.default_rng(0).integers(250, 256, (500, 500, 3), np.uint8)
    product[100:400, 150:350] = photo("coffee.jpg", (200, 300))
    assert all(map(is_cutout, (through_jpeg(logo(), 60), logo()[WORD], example("owl.png"), product)))


@pytest.mark.parametrize("name", ["astronaut.jpg", "deep-field.jpg", "poster.jpg", "rocket.jpg", "starry-night.jpg"])
def test_a_scene_is_no_cutout(name):
    assert not is_cutout(example(name))


def test_a_portrait_that_the_edge_cuts_off_and_a_poster_are_no_cutouts():
    portrait = np.full((500, 500, 3), 255, np.uint8)
    portrait[200:, 120:380] = example("astronaut.jpg")[:300, 100:360]
    lines = [("Spring fair in the park", 300, y, 44) for y in range(150, 700, 100)]
    poster, _ = lettered(np.full((800, 600, 3), 255, np.uint8), lines, NAVY)
    assert not is_cutout(portrait) and not is_cutout(poster)
