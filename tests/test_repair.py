"""Locating, repair and diagnosis, on whole pictures."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from faint import BOX, faint, symbol
from PIL import Image
from skimage.metrics import structural_similarity

import qrcore
from benchmarks.broken import POSES, decoy, posed, put
from host.samples import URL, photo, plain_code, texts
from qrcore import QrError
from qrcore.cli import main
from qrcore.picture.files import open_picture
from qrcore.render.bare import bare_symbol
from qrcore.scanner.decode.camera import Shot, photograph, to_grey
from qrcore.scanner.decode.decoders import zxing
from qrcore.scanner.report.diagnosis import diagnose
from qrcore.solving import Request, Source, solve
from qrcore.symbol.frame import region

RED = (225, 20, 40)


def repair(pixels, *arguments, **options):
    return qrcore.repair(Image.fromarray(pixels), *arguments, **options)


def changed_only_near(result, before):
    outside = np.ones(before.shape[:2], bool)
    outside[region(result.code.frame.reach(result.code.symbol.size))] = False
    return result.pixels.shape == before.shape and np.array_equal(result.pixels[outside], before[outside])


def scrambled():
    """A plain code whose error-correction codewords are lost."""
    modules = symbol()
    modules[9:17, :12] = np.random.default_rng(0).random((8, 12)) < 0.5
    return faint(modules, opacity=0.5)


def two_codes():
    pixels = faint(size=(640, 352))
    pixels[60:258, 420:618] = plain_code("other", 198)
    return pixels


def tilted():
    return np.repeat(photograph(to_grey(plain_code(side=330)), 10, Shot(8, 30, seed=1))[..., None], 3, 2)


@pytest.mark.parametrize("kind", ["picture", "random modules"])
def test_a_picture_with_no_text_is_refused(kind):
    with pytest.raises(QrError, match=r"[Gg]ive (its|the) text"):
        repair(decoy(photo(size=(300, 300)), kind, np.random.default_rng(0)))


@pytest.mark.parametrize("size", [(1, 1), (20, 500), (64, 64)])
def test_a_blank_of_any_size_is_refused(size):
    with pytest.raises(QrError, match="No QR code"):
        qrcore.repair(Image.new("RGB", size, "white"))


@pytest.mark.parametrize("text", [None, " \n", URL + "\n"])
def test_an_unreadable_code_is_repaired_in_place(text):
    before = faint(np.rot90(symbol()))
    result = repair(before, text)
    assert texts(before) == []
    assert texts(result.pixels) == [result.code.text] == [URL]
    assert result.box == BOX
    assert result.report.score >= 0.8
    assert changed_only_near(result, before)
    assert result.notes == ()


def test_a_repair_is_repeatable_and_needs_no_second():
    first, second = repair(faint()), repair(faint())
    assert np.array_equal(first.pixels, second.pixels)
    assert np.array_equal(repair(first.pixels).pixels, first.pixels)


def with_logo():
    pixels = np.array(
        Image.fromarray(np.pad(~symbol(error="h"), 4, constant_values=True)).convert("RGB").resize((370, 370), 0)
    )
    pixels[150:220, 150:220] = photo(size=(70, 70))
    return pixels


@pytest.mark.parametrize(
    "make",
    [plain_code, with_logo, lambda: qrcore.make(Image.fromarray(photo()), URL).pixels],
    ids=["plain", "logo", "ours"],
)
def test_one_that_scans_well_comes_back_unchanged(make):
    before = make()
    result = repair(before)
    assert np.array_equal(result.pixels, before)
    assert result.code.text == URL
    assert "already scans" in result.notes[0]


def test_one_that_only_just_reads_is_strengthened():
    before = plain_code() // 16 + 120
    assert np.ptp(repair(before, robustness=0.9).pixels) > 2 * np.ptp(before)


def test_with_no_room_for_a_quiet_zone_the_picture_is_extended():
    result = repair(faint(box=(0, 0, 300, 300), size=(420, 300)))
    assert texts(result.pixels) == [URL]
    assert result.box[0] > 0 and result.image.width - result.box[2] == 120
    assert "extended" in result.notes[0]


def test_a_turned_code_that_the_edge_cuts_is_completed():
    result = repair(posed(faint(opacity=0.25), "turned")[95:])
    assert texts(result.pixels) == [URL]
    assert "extended" in result.notes[0]


def test_a_narrow_quiet_zone_keeps_the_size():
    before = faint(box=(15, 15, 315, 315), size=(330, 330))
    assert repair(before).pixels.shape == before.shape


def test_modules_of_two_pixels_are_enlarged():
    result = repair(plain_code(side=66) // 8 + 100, robustness=0.9)
    assert texts(result.pixels) == [URL]
    assert "enlarged" in result.notes[0]


def test_a_code_past_recovery_needs_its_text():
    with pytest.raises(QrError, match="too damaged"):
        repair(scrambled())
    result = repair(scrambled(), URL)
    assert (texts(result.pixels), result.box) == ([URL], BOX)


@pytest.mark.parametrize("text", ["Coração", "a text that is too long for the grid that the picture has"])
def test_another_text_is_written_over_it(text):
    before = repair(faint()).pixels
    result = repair(before, text)
    assert (texts(before), texts(result.pixels), result.box) == ([URL], [text], BOX)
    assert changed_only_near(result, before)
    assert URL in result.notes[0]


def test_with_a_text_and_no_code_a_new_one_is_made():
    result = repair(photo(), URL)
    assert texts(result.pixels) == [URL]
    assert "new one" in result.notes[0]


def test_another_code_in_the_poster_is_left_alone():
    before = two_codes()
    result = repair(before, URL)
    assert sorted(texts(result.pixels)) == [URL, "other"]
    assert changed_only_near(result, before)
    assert "another code" in result.notes[0]


def test_of_two_codes_the_weak_one_is_repaired_unless_the_text_names_the_other():
    before = two_codes()
    result = repair(before)
    assert (result.code.text, sorted(texts(result.pixels))) == (URL, [URL, "other"])
    assert np.array_equal(repair(before, "other").pixels, before)
    with pytest.raises(QrError, match="None of the picture's codes"):
        repair(before, "a third text")


@pytest.mark.parametrize("pose", POSES)
def test_a_code_in_any_pose_is_repaired_as_it_is(pose):
    before = posed(faint(opacity=0.2), pose)
    result = repair(before)
    [read] = zxing(to_grey(result.pixels))
    assert (read.text, read.mirrored, read.inverted) == (URL, "mirrored" in pose, "inverted" in pose)
    assert np.abs(np.r_[read.corners.min(0), read.corners.max(0)] - result.box).max() < result.code.pitch
    assert result.pixels.shape == before.shape and np.array_equal(result.pixels[:5], before[:5])
    assert result.report.ok


@pytest.mark.parametrize("pose", ["mirrored", "inverted", "turned"])
def test_a_sound_code_in_any_pose_comes_back_unchanged(pose):
    before = posed(plain_code(), pose)
    assert np.array_equal(repair(before).pixels, before)


def test_a_light_on_dark_code_is_extended_with_dark():
    result = repair(255 - faint(box=(0, 0, 300, 300), size=(300, 300), opacity=0.3))
    assert texts(result.pixels) == [URL]
    assert result.pixels[0].mean() < 100


def test_white_on_a_transparent_ground_is_a_code(tmp_path):
    alpha = 255 - plain_code()[..., :1]
    picture = Image.fromarray(np.dstack([np.full_like(plain_code(), 255), alpha]))
    result = qrcore.repair(picture)
    assert (result.code.text, result.code.inverted) == (URL, True)
    assert "transparent" in result.notes[-1]
    assert qrcore.check(result.save(tmp_path / "a.png").path).ok


@pytest.mark.parametrize("pose", ["upright", "mirrored", "turned"])
def test_a_kept_area_does_not_change(pose):
    mask = np.zeros((352, 384, 3), np.uint8)
    mask[150:185, 185:220] = 255
    before, mask = posed(faint(opacity=0.2), pose), posed(mask, pose)
    result, kept = repair(before, keep=Image.fromarray(mask)), mask[..., 0] > 127
    assert texts(result.pixels) == [URL]
    assert np.array_equal(result.pixels[kept], before[kept])


def test_a_face_is_left_alone():
    picture = photo("astronaut.jpg", (512, 512))
    face = np.s_[95:150, 200:250]
    before = put(picture, np.rot90(symbol(error="h")), (30, 30, 480, 480), "blend", 0.2, np.random.default_rng(0))
    before[70:175, 180:270] = picture[70:175, 180:270]
    result = repair(before)
    assert texts(result.pixels) == [URL]
    assert np.array_equal(result.pixels[face], before[face])


def test_woven_finders_change_less_than_drawn_ones():
    before = faint(opacity=0.25)
    woven, drawn = repair(before), repair(before, finders="rounded", dots="round", ink="navy", paper="white")
    assert cv2.absdiff(woven.pixels, before).mean() < cv2.absdiff(drawn.pixels, before).mean() * 0.7
    assert tuple(drawn.pixels[BOX[1] + 37, BOX[0] + 37]) == (0, 0, 128)


@pytest.mark.parametrize("text", ["a", "example.com", "qr.test/a", "HELLO 42"])
def test_version_1_is_repaired(text):
    result = repair(faint(symbol(text, version=1), opacity=0.2))
    assert (texts(result.pixels), result.code.symbol.version) == ([text], 1)


def test_version_1_with_a_light_corner_gets_one_dark_module():
    result = repair(plain_code("third"))
    assert (texts(result.pixels), result.report.ok) == (["third"], True)
    assert (cv2.absdiff(result.pixels, plain_code("third")) > 64).mean() < 0.005


def test_a_result_is_saved_with_its_sources_print_properties(tmp_path):
    Image.fromarray(faint()).convert("CMYK").save(tmp_path / "in.tif", dpi=(300, 300))
    qrcore.repair(tmp_path / "in.tif").save(tmp_path / "out.tif")
    before, after = Image.open(tmp_path / "in.tif"), Image.open(tmp_path / "out.tif")
    assert (after.mode, after.info["dpi"]) == ("CMYK", (300, 300))
    assert np.array_equal(np.array(after)[:, :40], np.array(before)[:, :40])


def test_the_example_is_repaired_with_little_change():
    example = Path(__file__).parent.parent / "examples" / "broken-code.jpg"
    before, result = open_picture(example), qrcore.repair(example)
    assert (texts(before), texts(result.pixels)) == ([], ["https://example.com"])
    assert structural_similarity(to_grey(before), to_grey(result.pixels)) > 0.85


def test_before_and_after_shows_where_the_picture_moved():
    picture = Image.fromarray(faint())
    result = qrcore.repair(picture)
    sheet = np.array(qrcore.before_and_after(picture, result)).astype(int)
    gap = (sheet.shape[1] - 3 * picture.width) // 4
    panels = np.split(sheet[gap : gap + picture.height, gap:], 3, axis=1)
    before, after, moved = (panel[:, : picture.width] for panel in panels)
    assert np.array_equal(before, picture) and np.array_equal(after, result.pixels)
    coloured, change = np.ptp(moved, axis=2) > 0, np.abs(after - before).max(2)
    assert coloured[change > 8].all() and not coloured[change == 0].any()


def test_with_its_code_even_an_invisible_one_is_repaired():
    code, canvas = solve(Source([photo()]), Request(URL, 0.6))
    result = repair(canvas, code=code)
    assert (texts(result.pixels), result.box, result.code.robustness) == ([URL], code.frame.box, 0.6)
    assert np.array_equal(repair(bare_symbol(code), code=code).pixels, bare_symbol(code))
    with pytest.raises(QrError, match="not both"):
        repair(canvas, "another", code=code)


@pytest.mark.parametrize("options", [{"finders": "none"}, {"text": "x" * 3000}, {"robustness": 2}])
def test_bad_options_are_refused(options):
    with pytest.raises(QrError, match=r"finders|holds 2953|robustness"):
        repair(faint(), **options)


def test_the_diagnosis_counts_and_marks_what_is_wrong():
    code, _ = solve(Source([photo()]), Request(URL))
    pixels, (left, top, _, _) = bare_symbol(code), code.frame.box
    clean = diagnose(pixels, code=code)
    assert (clean.wrong, clean.correction_left, clean.faults) == (0, 1, ())
    assert diagnose(pixels // 24 + 120, code=code).weak > code.symbol.size**2 / 4
    spoiled = [divmod(int(codeword[0]), code.symbol.size) for codeword in code.symbol.codewords()[0][:2]]
    for row, column in spoiled:
        edges = np.array([column, row, column + 1, row + 1]) * code.pitch + (left, top) * 2
        pixels[region(edges.round().astype(int))] = 255 * int(code.symbol.modules[row, column])
    for diagnosis in (diagnose(pixels, code=code), diagnose(pixels)):
        assert diagnosis.wrong == 2
        assert diagnosis.correction_left == round(1 - 2 / (code.symbol.layout.blocks[0].parity_codewords // 2), 3)
        for row, column in spoiled:
            assert (
                tuple(diagnosis.overlay[int(top + (row + 0.5) * code.pitch), int(left + (column + 0.5) * code.pitch)])
                == RED
            )
        assert json.loads(json.dumps(diagnosis.as_dict()))["summary"] == diagnosis.summary


def test_the_diagnosis_names_a_finder_and_the_quiet_zone():
    pixels = plain_code(side=330)
    no_finder, dark_page = pixels.copy(), np.pad(pixels[40:-40, 40:-40], ((40, 40), (40, 40), (0, 0)))
    no_finder[60:90, 240:270] = 255
    assert diagnose(no_finder).faults == ("The finder is faint or damaged: top right.",)
    assert diagnose(no_finder).summary.startswith("9 wrong modules in the fixed patterns")
    assert "0 wrong data modules" in diagnose(no_finder).summary
    assert "too dark" in diagnose(dark_page).summary
    assert "cut off" in diagnose(pixels[40:]).summary


def test_the_diagnosis_of_foreign_pictures():
    assert diagnose(photo()) is None
    assert "give its text" in diagnose(scrambled()).summary
    assert diagnose(scrambled(), URL).wrong > 10
    straightened = diagnose(tilted())
    assert (straightened.wrong, straightened.overlay.shape) == (0, tilted().shape)
    report = qrcore.check(Image.fromarray(faint()))
    assert not report.ok and report.diagnosis.correction_left == 0


def test_the_command_shows_the_text_and_goes_on_past_a_failure(tmp_path, capsys):
    folder = tmp_path / "in"
    folder.mkdir()
    Image.fromarray(photo()).save(folder / "a.png")
    Image.fromarray(faint()).save(folder / "b.png")
    assert main(["repair", str(folder), "-o", str(tmp_path / "out")]) == 2
    printed = capsys.readouterr()
    assert URL in printed.out and "No QR code" in printed.err
    [written] = (tmp_path / "out").glob("[!.]*")
    assert (written.name, texts(Image.open(written))) == ("b-repaired.png", [URL])
    assert main(["repair", str(folder / "b.png"), "--text", "new", "-o", str(tmp_path / "c.png"), "--json"]) == 0
    reply = json.loads(capsys.readouterr().out)
    assert reply["text"] == "new" and URL in reply["notes"][0]
