"""Where the symbol goes, and the canvas around it."""

import numpy as np
import pytest
from drawn import WHITE, example, lettered

from qrcore import Code, Placement, QrError
from qrcore.picture.canvas import align, fit, frames
from qrcore.picture.placement import crowding_notes, place
from qrcore.subject.faces import face_mask, find_faces
from qrcore.subject.obstacles import find_obstacles
from qrcore.subject.priority import estimate_priority
from qrcore.symbol.frame import QUIET_ZONE, region
from qrcore.symbol.qart import plain_symbol

MODULES = 29


def speckle(width, height):
    return np.random.default_rng(0).integers(256, size=(height, width, 3), dtype=np.uint8)


def placed(pixels, priority=None, **where):
    return place(pixels, np.zeros((8, 8), np.float32) if priority is None else priority, Placement(**where), MODULES)


def framed(pixels, **where):
    return frames(pixels.shape[1::-1], [placed(pixels, **where)], [MODULES])[0]


def placed_clear(pixels, codes=(), keep=None, **where):
    """The box that avoids the picture's obstacles, and the notes about it."""
    placement = Placement(**where)
    obstacles = find_obstacles(pixels, placement, find_faces(pixels), codes, keep)
    box = place(pixels, estimate_priority(pixels), placement, MODULES, obstacles)
    return box, crowding_notes(pixels.shape[1::-1], box, placement, obstacles)


def with_zone(box):
    zone = QUIET_ZONE * (box[2] - box[0]) // MODULES
    return max(box[0] - zone, 0), max(box[1] - zone, 0), box[2] + zone, box[3] + zone


def gaps(frame):
    return *frame.box[:2], frame.size[0] - frame.box[2], frame.size[1] - frame.box[3]


@pytest.mark.parametrize("size", [(369, 369), (1023, 1023), (600, 400), (360, 640), (401, 400)])
def test_the_picture_is_kept_whole_under_its_largest_centred_square(size):
    pixels = speckle(*size)
    frame = framed(pixels)
    assert np.array_equal(fit(pixels, frame)[region(frame.picture)], pixels)
    assert frame.side == frame.box[3] - frame.box[1] == min(size)
    assert np.abs(np.add(frame.box[:2], frame.box[2:]) - np.add(frame.picture[:2], frame.picture[2:])).max() <= 1
    assert min(gaps(frame)) >= QUIET_ZONE * frame.side // MODULES


def test_only_the_sides_that_lack_a_quiet_zone_are_extended():
    width, height = framed(speckle(600, 400)).size
    assert width == 600
    assert 400 < height < 400 * (1 + 3 * QUIET_ZONE / MODULES)


def test_a_tiny_picture_is_enlarged_in_proportion():
    frame = framed(speckle(48, 32))
    left, top, right, bottom = frame.picture
    assert (right - left) * 32 == (bottom - top) * 48
    assert frame.side / MODULES >= 5


def test_a_batch_shares_one_canvas():
    first, second = frames((300, 300), [(0, 0, 300, 300), (100, 100, 300, 300)], [21, 33])
    assert (first.size, first.picture) == (second.size, second.picture)
    assert min(gaps(first)) >= QUIET_ZONE * 300 // 21


def test_a_code_too_small_for_any_canvas_is_refused():
    with pytest.raises(QrError, match="larger share"):
        frames((4000, 4000), [(0, 0, 80, 80)], [177])


@pytest.mark.parametrize(("x", "y", "near"), [(0, 0, (0, 1)), (1, 1, (2, 3)), (1, 0, (2, 1))])
def test_a_code_in_a_corner_leaves_room_for_its_quiet_zone(x, y, near):
    frame = framed(speckle(900, 600), size=0.4, x=x, y=y)
    assert (frame.size, frame.side) == ((900, 600), 240)
    assert [gaps(frame)[side] for side in near] == pytest.approx([QUIET_ZONE * 240 / MODULES] * 2, abs=1.5)


@pytest.mark.parametrize("subject_on_left", [True, False])
def test_auto_stays_off_the_subject(subject_on_left):
    priority = np.zeros((60, 90), np.float32)
    priority[:, :50] = 1
    left, _, right, _ = placed(
        speckle(900, 600), priority if subject_on_left else priority[:, ::-1], size=0.4, auto=True
    )
    assert left >= 500 if subject_on_left else right <= 400


@pytest.mark.parametrize("headline_y", [130, 600, 1120])
@pytest.mark.parametrize("ground", ["navy", "dandelion.jpg"])
def test_auto_clears_the_lettering_and_keeps_a_margin_from_the_trim(ground, headline_y):
    backdrop = (
        np.full((1270, 900, 3), (20, 40, 75), np.uint8) if ground == "navy" else example(ground, (900, 1270)) // 2
    )
    lines = [("OPEN AIR", 450, headline_y, 170), ("Saturday from noon until late", 450, 880, 44)]
    poster, letters = lettered(backdrop, lines, WHITE)
    box, notes = placed_clear(poster, size=0.3, auto=True)
    left, top, right, bottom = with_zone(box)
    assert not letters[top:bottom, left:right].any()
    assert min(left, top, 900 - right, 1270 - bottom) >= 0.04 * 900
    assert (box[2] - box[0], notes) == (270, [])


@pytest.mark.parametrize("free", range(4))
def test_auto_finds_the_one_panel_without_a_face_a_code_or_a_kept_area(free):
    face, code, kept = (400 * ((free + step) % 4) for step in (1, 2, 3))
    pixels, keep = np.full((400, 1600, 3), 128, np.uint8), np.zeros((400, 1600), np.float32)
    pixels[:, face : face + 400] = example("astronaut.jpg", (1024, 1024))[50:450, 250:650]
    keep[:, kept : kept + 400] = 1
    corners = np.array([[60, 60], [340, 60], [340, 340], [60, 340]]) + np.array([code, 0])
    box, notes = placed_clear(pixels, [corners], keep, size=0.7, auto=True)
    assert (box[0] + box[2]) // 2 // 400 == free
    assert not notes


def test_auto_says_so_when_no_place_is_free():
    _, [note] = placed_clear(example("astronaut.jpg"), size=0.8, auto=True)
    assert "overlaps a face" in note


@pytest.mark.parametrize("head_x", [420, 780])
def test_on_a_banner_the_default_slides_its_finders_off_a_head(head_x):
    banner = example("dandelion.jpg", (1200, 450))
    banner[:, head_x - 220 : head_x + 220] = example("astronaut.jpg")[40:490, :440]
    heads, finder = face_mask(find_faces(banner), (1200, 450)), 8 * 450 // MODULES

    def under_finders(box):
        return sum(heads[:finder, x : x + finder].sum() for x in (box[0], box[2] - finder))

    box, _ = placed_clear(banner)
    assert under_finders(placed(banner)) > 1000
    assert (under_finders(box), box[1], box[3]) == (0, 0, 450)
    assert placed_clear(banner, x=0.49)[0] == placed(banner, x=0.49)  # A position that the user gave is kept.


def test_the_default_stays_centred_when_no_head_is_in_the_way():
    banner = example("dandelion.jpg", (1400, 512))
    banner[:, 500:1012] = example("astronaut.jpg")
    assert placed_clear(banner)[0] == placed(banner) == (444, 0, 956, 512)


def test_without_extending_every_quiet_zone_lies_inside_the_picture():
    random = np.random.default_rng(0)
    for _ in range(60):
        size, modules = tuple(random.integers(40, 2000, 2).tolist()), 21 + 4 * int(random.integers(10))
        x, y = random.choice([0, 0.5, 1], 2).tolist()
        where = [Placement(), Placement(0.95, x, y), Placement(0.9, auto=True), Placement(mask=np.ones((9, 9)))]
        pixels, priority = np.zeros((*size[::-1], 3), np.uint8), np.zeros((8, 8), np.float32)
        box = place(pixels, priority, where[random.integers(4)], modules, extend=False)
        [frame] = frames(size, [box], [modules])
        assert frame.picture == (0, 0, *frame.size)
        assert box[2] - box[0] >= min(size) * modules / (modules + 2 * QUIET_ZONE) * 0.93 - 3


@pytest.mark.parametrize("size", [(900, 600), (600, 900), (500, 500)])
@pytest.mark.parametrize("where", [{}, {"size": 0.4, "y": 1}, {"size": 0.7, "auto": True}, {"mask": np.ones((9, 9))}])
def test_the_room_for_a_caption_lies_inside_the_picture(where, size):
    low_is_free = np.linspace(1, 0, 8, dtype=np.float32)[:, None].repeat(8, 1)
    box = place(speckle(*size), low_is_free, Placement(**where, room_below=0.14), MODULES, extend=False)
    side = box[2] - box[0]
    assert box[1] >= QUIET_ZONE * side / MODULES
    assert box[3] + (QUIET_ZONE / MODULES + 0.14) * side <= size[1]


def test_a_caption_moves_the_code_only_if_it_must():
    pixels = speckle(900, 600)
    for where in ({}, {"size": 0.4, "y": 0.6}):
        assert placed(pixels, **where, room_below=0.14) == placed(pixels, **where)


def test_a_mask_of_any_size_holds_the_code_and_its_quiet_zone():
    mask = np.zeros((200, 300), np.float32)
    mask[100:190, 150:290] = mask[:10, :10] = 1
    left, top, right, bottom = placed(speckle(900, 600), mask=mask)
    zone = QUIET_ZONE * (right - left) / MODULES
    assert (top - zone, bottom + zone) == pytest.approx((300, 570), abs=4)
    assert left - zone >= 450
    assert right + zone <= 870


def test_a_placement_mask_that_was_painted_sideways_is_refused():
    with pytest.raises(QrError, match="swapped"):
        placed(speckle(90, 60), mask=np.tri(90, 60))


def test_an_empty_placement_mask_is_refused():
    with pytest.raises(QrError, match="Paint white"):
        placed(speckle(90, 60), mask=np.zeros((64, 64), np.float32))


@pytest.mark.parametrize("where", [{"size": 0}, {"size": 1.5}, {"x": -0.1}, {"y": float("nan")}, {"x": "left"}])
def test_an_impossible_placement_is_refused(where):
    with pytest.raises(QrError, match="Give a number from"):
        Placement(**where)


def test_a_code_fits_its_source_its_canvas_and_an_upscaled_canvas_but_no_other_shape():
    pixels = speckle(600, 400)
    frame = framed(pixels)
    code, canvas = Code(plain_symbol("a", 3, "L"), frame, np.zeros((8, 8), np.float32), 0.5), fit(pixels, frame)
    assert np.array_equal(align(pixels, code)[0], canvas)
    assert align(canvas, code)[1].frame == frame
    assert align(canvas.repeat(2, 0).repeat(2, 1), code)[1].frame.box == tuple(2 * edge for edge in frame.box)
    with pytest.raises(QrError, match="solve again"):
        align(speckle(400, 400), code)
