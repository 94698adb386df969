"""The verdict, the report of `check`, and the simulated camera behind both."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import segno
from ordinary import cli_json, saved
from PIL import Image, ImageDraw
from threadpoolctl import threadpool_info, threadpool_limits

import qrcore
from host.samples import URL, photo, plain_code
from qrcore.scanner.decode import decoders, photographs
from qrcore.scanner.decode.camera import photograph, reduced, to_grey
from qrcore.scanner.decode.decoders import UNIT_SQUARE, opencv, zxing
from qrcore.scanner.decode.shots import PAPER_SHOTS, SCREEN_SHOTS, VERDICT_SHOTS
from qrcore.scanner.decode.verdict import verdict_at
from qrcore.scanner.report.wording import describe
from qrcore.threads import one_blas_thread

OTHER = "https://example.com/map"


def drawn(code, pitch=8):
    grey = 255 - 255 * np.array(list(code.matrix_iter(scale=pitch, border=4)), np.uint8)
    return np.dstack([grey] * 3)


def with_contrast(pixels, levels):
    return np.uint8(128 + (pixels / 255 - 0.5) * levels)


def outline(pixels):
    return UNIT_SQUARE * pixels.shape[1::-1]


def check(pixels, text=None):
    return qrcore.check(Image.fromarray(pixels), text)


def poster(left, right):
    page = photo("coffee.jpg", (800, 480))
    page[40:304, 40:304], page[180:444, 480:744] = left, right
    return page


def without_finders(pixels):
    """A version 2 `plain_code` of 264 px, with its finders erased."""
    faded = pixels.copy()
    for top, left in ((32, 32), (32, 176), (176, 32)):
        faded[top : top + 56, left : left + 56] = 255
    return faded


@pytest.mark.parametrize("version", [1, 2, 4, 7, 14])
def test_a_plain_code_passes_at_every_robustness_and_scores_full_marks_on_a_screen(version):
    pixels = drawn(segno.make_qr("hello", version=version))
    report = check(pixels)
    assert verdict_at(pixels, "hello", outline(pixels), 1).ok
    assert (report.ok, report.version, report.readers, report.notes) == (True, version, "ordinary", ())
    assert report.screen_score >= 0.95
    assert report.read_by == ("zxing", "zbar", "opencv")


@pytest.mark.parametrize("text", ["hello", URL, URL * 8, "点" * 1000])
def test_the_smallest_plain_code_of_a_text_scores_full_marks_on_paper(text):
    report = check(drawn(segno.make_qr(text)))
    assert report.paper_score >= 0.9 and report.score >= 0.95


def test_a_needlessly_dense_code_scores_less_on_paper():
    small, larger, dense = (check(drawn(segno.make_qr(URL, version=one))).paper_score for one in (2, 7, 14))
    assert small > larger > dense and dense < 0.5


@pytest.mark.parametrize("version", [1, 2, 3, 6, 10, 25])
def test_the_control_reads_in_every_shot_of_the_verdict(version):
    control = photographs.Photographs(np.zeros((9, 9), np.uint8), decoders.Read("", 8 * UNIT_SQUARE, 17 + 4 * version))
    assert all(control.is_fair(zxing, shot) for shot in VERDICT_SHOTS)


def test_what_passes_at_one_robustness_passes_at_every_lower_one_and_passes_check():
    seen = set()
    for levels in (10, 20, 28, 40, 60, 90, 160):
        pixels = with_contrast(plain_code(side=264), levels)
        passes = [verdict_at(pixels, URL, outline(pixels), robustness).ok for robustness in (0, 0.2, 0.5, 0.9)]
        assert passes == sorted(passes, reverse=True)
        assert check(pixels).ok or not passes[0]
        seen.add(sum(passes))
    assert {0, 4} < seen


def test_a_failed_verdict_has_a_reason_and_a_remedy_and_says_whether_the_finders_were_found():
    plain = plain_code(side=264)
    no_data = plain.copy()
    no_data[104:170, 90:] = 255
    for pixels, text, words, found in [
        (without_finders(plain), URL, "cannot read the file", False),
        (no_data, URL, "cannot read the file", True),
        (plain, OTHER, "another text", True),
    ]:
        verdict = verdict_at(pixels, text, outline(pixels), 0.5)
        assert (verdict.ok, words in verdict.reason, bool(verdict.remedy), verdict.found) == (False, True, True, found)


def test_the_verdict_is_on_the_code_in_its_own_place():
    page = poster(plain_code(side=264), without_finders(plain_code(side=264)))
    assert verdict_at(page, URL, UNIT_SQUARE * 200 + (72, 72), 0.5).ok
    assert not verdict_at(page, URL, UNIT_SQUARE * 200 + (512, 212), 0).ok


def test_the_verdict_does_not_depend_on_zbar_and_its_absence_is_explained(monkeypatch):
    pictures = [with_contrast(plain_code(side=264), levels) for levels in (28, 40, 255)]
    before = [check(pixels).ok for pixels in pictures]
    monkeypatch.setitem(sys.modules, "pyzbar", None)
    monkeypatch.setattr(sys, "platform", "win32")
    decoders.available.cache_clear()
    try:
        reports = [check(pixels) for pixels in pictures]
    finally:
        decoders.available.cache_clear()
    assert [report.ok for report in reports] == before
    assert list(reports[-1].decoders) == ["zxing", "opencv"]
    assert "Visual C++ 2013" in describe(reports[-1])


def test_the_report_does_not_take_the_verdicts_photographs_again(monkeypatch):
    pixels, taken = plain_code("photographed once", 270), []
    check(plain_code("fills the caches.", 270))
    monkeypatch.setattr(photographs, "photograph", lambda *given: taken.append(given[2]) or photograph(*given))
    verdict_at(pixels, "photographed once", outline(pixels), 0.5)
    check(pixels)
    assert len(taken) == len({*SCREEN_SHOTS, *PAPER_SHOTS, *VERDICT_SHOTS})


def test_low_contrast_scans_better_on_a_screen_than_on_paper():
    report = check(with_contrast(plain_code(side=264), 60))
    assert report.screen_score > report.paper_score + 0.2


def test_a_reduced_copy_averages_light():
    stripes = np.tile(np.array([0, 255], np.uint8), (64, 32))
    assert reduced(stripes, 0.25) == pytest.approx(255 * 0.5 ** (1 / 2.2), abs=1)


def test_each_code_of_a_poster_is_reported():
    page = poster(plain_code(side=264), plain_code(OTHER, 264))
    report = check(page, OTHER)
    assert (report.ok, report.text) == (True, OTHER)
    assert [(code.text, code.ok) for code in report.codes] == [(OTHER, True), (URL, True)]
    assert report.codes[1].box == pytest.approx((72, 72, 272, 272), abs=2)
    assert URL in describe(report)
    assert len(json.loads(json.dumps(report.as_dict()))["codes"]) == 2
    assert check(page).ok and not check(page, "a third text").ok


def test_the_weak_code_of_a_poster_is_named():
    page = poster(plain_code(side=264), with_contrast(plain_code(OTHER, 264), 12))
    report = check(page)
    assert [(code.text, code.ok) for code in report.codes] == [(URL, True), (OTHER, False)]
    assert "Another code in this picture does not scan." in report.notes
    assert not check(page, OTHER).ok


def test_read_by_names_only_decoders_that_read_the_file_as_it_is():
    noise = np.random.default_rng(0).normal(0, 8, (1056, 1056, 1))
    grainy = np.uint8(with_contrast(plain_code(side=1056), 130) + noise)
    report = check(grainy)
    assert report.ok and report.decoders["zbar"] > 0.5
    assert "zxing" in report.read_by and "zbar" not in report.read_by


def test_a_structured_append_symbol_is_checked_and_a_batch_goes_on(tmp_path):
    for index, code in enumerate(segno.make_sequence("a text in two parts", symbol_count=2)):
        saved(drawn(code), tmp_path / f"{index}.png")
    status, reply = cli_json("check", tmp_path)
    assert (status, "".join(row["text"] for row in reply["results"])) == (0, "a text in two parts")
    assert all(row["score"] >= 0.95 and "structured-append" in row["notes"][0] for row in reply["results"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("こんにちは世界", None), ("価格: 100円 ~ \\ ｶﾀｶﾅ", "shift_jis"), ("Hauptstraße 5", "utf-8"), ("Café", "latin1")],
)
def test_a_flawless_code_in_any_character_set_is_flawless(text, encoding):
    report = check(drawn(segno.make_qr(text, encoding=encoding)))
    assert report.ok and report.score >= 0.95
    assert (report.diagnosis.wrong, report.diagnosis.correction_left) == (0, 1)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize(("mirrored", "inverted"), [(False, False), (True, False), (False, True), (True, True)])
def test_a_mirrored_or_inverted_code_passes_and_is_named(turns, mirrored, inverted):
    pixels = np.rot90(plain_code(side=264), turns)
    pixels = np.ascontiguousarray((pixels[:, ::-1] if mirrored else pixels) ^ np.uint8(255 * inverted))
    report, words = check(pixels), describe(check(pixels))
    assert report.ok and verdict_at(pixels, URL, outline(pixels), 1).ok
    assert (report.mirrored, report.inverted, report.round_finders) == (mirrored, inverted, False)
    assert ("mirrored" in words, "ZBar and OpenCV cannot read" in words) == (mirrored, inverted)
    assert turns or report.diagnosis.wrong == 0


def test_round_finders_are_named():
    image = Image.fromarray(plain_code(side=264))
    for x, y in ((60, 60), (204, 60), (60, 204)):
        ImageDraw.Draw(image).rectangle((x - 28, y - 28, x + 27, y + 27), "white")
        for radius, colour in ((28, "black"), (20, "white"), (12, "black")):
            ImageDraw.Draw(image).ellipse((x - radius, y - radius, x + radius - 1, y + radius - 1), colour)
    report = qrcore.check(image)
    assert report.round_finders and "round finders" in describe(report)


def test_a_tolerant_reader_is_told_from_none():
    tolerant, nothing = check(without_finders(plain_code(side=264))), check(photo())
    assert (tolerant.ok, tolerant.readers, tolerant.text) == (False, "tolerant", URL)
    assert "tolerant reader" in tolerant.problem and tolerant.remedy
    assert (nothing.ok, nothing.readers, nothing.text, nothing.codes, nothing.diagnosis) == (
        False,
        "none",
        None,
        (),
        None,
    )


def test_white_on_a_transparent_ground_is_checked_on_black():
    modules = 255 - plain_code(side=264)[..., 0]
    report = qrcore.check(Image.fromarray(np.dstack([np.full_like(modules, 255)] * 3 + [modules])))
    assert (report.ok, report.inverted) == (True, True)
    assert "dark page" in describe(report)


def test_every_frame_of_an_animation_is_checked(tmp_path):
    good, dimmer, bad = (Image.fromarray(with_contrast(plain_code(), levels)) for levels in (255, 200, 0))
    for name, frames in (("good.gif", [dimmer, good]), ("bad.gif", [dimmer, bad, good])):
        good.save(tmp_path / name, save_all=True, append_images=frames)
    report = qrcore.check(tmp_path / "bad.gif")
    assert (report.ok, report.problem) == (False, "1 of its 4 frames do not scan. The first is frame 3.")
    assert qrcore.check(tmp_path / "good.gif").ok


def test_a_large_file_is_not_given_to_opencv_and_the_report_says_so():
    report = check(plain_code(side=2640))
    assert (report.ok, report.read_by) == (True, ("zxing", "zbar"))
    assert "OpenCV was not given the file" in describe(report)


def test_a_wrong_text_scores_nothing_and_keeps_the_facts():
    report = check(plain_code(), OTHER)
    assert report.codes[0].text == report.text == URL
    assert (report.ok, report.score, report.problem) == (False, 0, "It reads as another text.")


def test_check_does_not_load_torch(tmp_path):
    paths = [str(saved(pixels, tmp_path / f"{index}.png")) for index, pixels in enumerate((plain_code(), photo()))]
    script = f"import sys, qrcore; [qrcore.check(path) for path in {paths!r}]; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_overlapping_threads_leave_openblas_as_it_was():
    def counts():
        return [pool["num_threads"] for pool in threadpool_info() if pool["internal_api"] == "openblas"]

    def work(index):
        with one_blas_thread():
            time.sleep(0.002 * index)  # so that a thread which enters later also leaves later
            return counts()

    original = threadpool_info()
    try:
        in_a_thread(threadpool_limits, 2)
        before = counts()
        assert 2 in before
        with ThreadPoolExecutor(4) as pool:
            assert all(1 in inside for inside in pool.map(work, range(8)))
        assert counts() == before
    finally:
        in_a_thread(threadpool_limits, original)


def in_a_thread(function, *arguments):
    """threadpoolctl lets no other thread change a limit while the thread that set it is alive."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(function, *arguments).result()


def test_threads_leave_opencvs_log_level_as_it_was_and_it_prints_nothing(capfd):
    grey, level = to_grey(drawn(segno.make_qr("é世界", eci=True))), cv2.utils.logging.getLogLevel()
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(opencv, [grey] * 20))
    assert (cv2.utils.logging.getLogLevel(), capfd.readouterr().err) == (level, "")


def test_omp_num_threads_limits_the_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    script = "from qrcore.threads import cores; print(cores())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1"
