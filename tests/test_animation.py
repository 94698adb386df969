"""Animated pictures: one symbol on every frame, with the source's timing and no flicker."""

from dataclasses import replace
from functools import cache
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageSequence

import qrcore
from host.samples import photo
from qrcore import Placement, QrError
from qrcore.picture.animation import MOST_FRAMES, Animation, open_animation
from qrcore.picture.files import is_animated
from qrcore.render.pinpricks import add_pinpricks
from qrcore.scanner.decode.camera import to_grey
from qrcore.scanner.decode.decoders import zxing
from qrcore.symbol.frame import region

LINK = "https://example.com"
DURATIONS = [40, 80, 120, 60, 200]
SIDE = 320


def rolling_ball(ground):
    for step in range(len(DURATIONS)):
        frame, left = ground.copy(), 20 + 55 * step
        ImageDraw.Draw(frame).ellipse((left, 135, left + 50, 185), (240, 120, 30))
        yield frame


def animated(frames, kind="PNG", **options):
    first, *rest = frames
    first.save(file := BytesIO(), kind, save_all=True, append_images=rest, **{"duration": DURATIONS, **options})
    return Image.open(file)


def scenery():
    return Image.fromarray(photo(size=(SIDE, SIDE)))


@cache
def ball():
    return qrcore.make(animated(rolling_ball(scenery()), loop=3), LINK, caption="Hello")


def read(path, mode="RGB"):
    with Image.open(path) as image:
        frames = [(np.array(frame.convert(mode)), frame.info["duration"]) for frame in ImageSequence.Iterator(image)]
        return np.array([frame for frame, _ in frames]), [duration for _, duration in frames], image.info.get("loop")


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png"])
def test_every_frame_scans_with_its_timing_and_what_is_still_does_not_flicker(tmp_path, name):
    frames, durations, loop = read(ball().save(tmp_path / name).path)
    assert (durations, loop) == (DURATIONS, 2 if name == "a.gif" else 3)  # A GIF counts the plays after the first.
    assert all(qrcore.check(Image.fromarray(frame), LINK).ok for frame in frames)
    source = np.array([np.array(frame) for frame in rolling_ball(scenery())])
    is_still = (source == np.roll(source, 1, 0)).all(-1)  # The last frame leads back to the first.
    pictures = frames[(slice(None), *region(ball().code.frame.picture))].astype(int)
    change = np.abs(pictures - np.roll(pictures, 1, 0))
    assert change[is_still].mean() < 0.05
    assert change[~is_still].mean() > 20
    assert (frames[:, -30:] == frames[0, -30:]).all()  # the caption


@pytest.mark.parametrize(("kind", "options"), [("GIF", {}), ("WEBP", {"loop": 0})])
def test_gif_and_webp_are_read_with_their_timing(tmp_path, kind, options):
    result = qrcore.make(animated(rolling_ball(scenery()), kind, **options), LINK)
    assert read(result.save(tmp_path / "a.gif").path)[1:] == (DURATIONS, options.get("loop"))


def test_frames_that_have_nothing_in_common_all_scan():
    names = ("cat.jpg", "coffee.jpg", "deep-field.jpg")
    cuts = [*(Image.fromarray(photo(name, (SIDE, SIDE))) for name in names), Image.new("RGB", (SIDE, SIDE), "white")]
    result = qrcore.make(animated([*cuts, Image.new("RGB", (SIDE, SIDE))]), LINK)
    assert all(qrcore.check(Image.fromarray(frame), LINK).ok for frame in result.animation.frames)


def test_a_small_gif_of_fine_texture_reads_as_a_file_without_a_stronger_drawing(tmp_path):
    painting = photo("starry-night.jpg", (408, 400))
    result = qrcore.make(animated([Image.fromarray(painting[:, step : step + 400]) for step in range(5)]), LINK)
    assert not any("strongly" in note for note in result.save(tmp_path / "a.gif").notes)


def test_pinpricks_mend_misread_centres_and_spare_a_kept_area():
    code, drawn = ball().code, ball().pixels
    rows, columns = np.nonzero(code.symbol.modules & ~code.symbol.solid)
    x, y = ((np.array([columns, rows]) + 0.5) * code.pitch + np.array(code.frame.box[:2])[:, None]).astype(int)
    speckled = drawn.copy()
    speckled[y[::6], x[::6]] = 230
    assert not zxing(to_grey(speckled))
    assert [read.text for read in zxing(to_grey(add_pinpricks(speckled.copy(), code)))] == [LINK]
    assert np.array_equal(add_pinpricks(speckled.copy(), replace(code, keep=np.ones((1, 1), bool))), speckled)


def test_a_kept_area_follows_even_a_faint_change():
    frames = [Image.fromarray(np.array(scenery()) // 2 + 60 + step) for step in range(5)]
    keep = Image.new("L", (SIDE, SIDE))
    keep.paste(255, (130, 130, 190, 190))
    result = qrcore.make(animated(frames), LINK, keep=keep)
    for frame, drawn in zip(frames, result.animation.frames, strict=True):
        assert np.array_equal(
            drawn[region(result.code.frame.picture)][130:190, 130:190], np.array(frame)[130:190, 130:190]
        )


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png"])
def test_transparency_moves_with_the_frames_and_exact_colours_stay_exact(tmp_path, name):
    source = animated(rolling_ball(Image.new("RGBA", (640, SIDE))))
    result = qrcore.make(source, LINK, placement=Placement(size=0.8, x=1), ink="#14284b", paper="#fff8e7")
    frames = read(result.save(tmp_path / name).path, "RGBA")[0]
    assert frames[:2, 160, [45, 100], 3].tolist() == [[255, 0], [0, 255]]
    colours = {tuple(colour) for colour in np.unique(frames[-1][region(result.box)].reshape(-1, 4), axis=0).tolist()}
    assert {(0x14, 0x28, 0x4B, 255), (0xFF, 0xF8, 0xE7, 255)} <= colours


def test_a_gif_keeps_a_videos_frame_rate_on_average(tmp_path):
    frames = ball().animation.frames[:4]
    result = qrcore.Result(frames[0], ball().code, animation=Animation(frames, [62.5] * 4))
    assert sum(read(result.save(tmp_path / "a.gif").path)[1]) == 250


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png"])
def test_one_bad_frame_stops_the_file(tmp_path, name):
    frames = [*ball().animation.frames[:2], np.full_like(ball().pixels, 200)]
    with pytest.raises(QrError, match="Frame 3"):
        qrcore.Result(frames[0], ball().code, animation=Animation(frames, [50] * 3)).save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_still_format_takes_the_first_frame_and_says_so(tmp_path):
    saved = ball().save(tmp_path / "a.tif")
    assert "only the first frame" in saved.notes[0]
    assert np.array_equal(saved.pixels, ball().animation.frames[0])


def test_the_further_pictures_of_a_tiff_or_a_phones_jpeg_are_no_animation():
    assert [is_animated(animated(rolling_ball(scenery()), kind)) for kind in ("TIFF", "MPO")] == [False, False]


def test_too_many_frames_and_style_transfer_are_refused():
    frames = [Image.new("L", (8, 8), 255 * (index % 2)) for index in range(MOST_FRAMES + 1)]
    with pytest.raises(QrError, match="1001 frames"):
        qrcore.make(animated(frames, duration=20), LINK)
    with pytest.raises(QrError, match="single frame"):
        qrcore.make(animated(frames[:5]), LINK, method="wu")


def test_marks_and_patterns_follow_a_cut_between_scenes(tmp_path):
    slope = np.linspace(0.85, 1, 300)[:, None, None].repeat(300, 1)
    teal, orange = (Image.fromarray(np.uint8(slope * colour)) for colour in ((20, 150, 150), (230, 110, 20)))
    teal.save(tmp_path / "cut.png", save_all=True, append_images=[orange], duration=100)
    result = qrcore.make(tmp_path / "cut.png", "https://example.com")
    red, _, blue = result.animation.frames[1][region(result.box)].astype(int).transpose(2, 0, 1)
    assert np.mean(blue > red + 25) < 0.001


@pytest.mark.parametrize(
    ("kind", "options", "gif_loop", "webp_loop"),
    [("GIF", {}, None, 1), ("GIF", {"loop": 2}, 2, 3), ("WEBP", {"loop": 1}, None, 1), ("WEBP", {"loop": 0}, 0, 0)],
)
def test_it_plays_as_often_and_as_fast_as_in_a_browser(tmp_path, kind, options, gif_loop, webp_loop):
    source = open_animation(animated(rolling_ball(scenery()), kind, duration=10, **options))[0]
    result = qrcore.Result(ball().pixels, ball().code, animation=replace(source, frames=ball().animation.frames))
    assert read(result.save(tmp_path / "a.gif").path)[1:] == ([100] * 5, gif_loop)
    assert read(result.save(tmp_path / "a.webp").path)[1:] == ([100] * 5, webp_loop)


def test_frames_too_short_for_a_gif_are_left_out_to_keep_the_pace(tmp_path):
    result = qrcore.Result(ball().pixels, ball().code, animation=Animation(ball().animation.frames, [16] * 5))
    saved = result.save(tmp_path / "a.gif")
    assert read(saved.path)[1] == [30, 50]
    assert "3 of the frames" in saved.notes[0]
