"""Finding faces, and their masks."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from drawn import example

from qrcore import QrError
from qrcore.subject import faces
from qrcore.subject.faces import face_mask, find_faces

ASTRONAUT = example("astronaut.jpg")
# What the model's authors' own library, yuface 2023.5.1, finds in that picture, in pixels.
BOX = (178, 63, 267, 175)
LANDMARKS = ((200, 101), (246, 102), (220, 124), (198, 142), (239, 143))


def box_in_pixels(face, pixels):
    return np.multiply(face.box, pixels.shape[1::-1] * 2)


@pytest.fixture
def fresh_detectors():
    faces._detector.cache_clear()
    yield
    faces._detector.cache_clear()


def test_the_exported_model_agrees_with_its_authors_library():
    [row] = faces._detect(ASTRONAUT, border=0)
    left, top, right, bottom = BOX
    expected = [left, top, right - left, bottom - top, *np.ravel(LANDMARKS)]
    assert np.floor(row[:-1] * 512).tolist() == pytest.approx(expected, abs=1)
    assert row[-1] == pytest.approx(0.93, abs=0.01)


@pytest.mark.parametrize("side", [128, 369, 1023, 4000])
def test_a_face_is_found_at_any_resolution(side):
    [face] = find_faces(cv2.resize(ASTRONAUT, (side, side), interpolation=cv2.INTER_AREA))
    assert box_in_pixels(face, ASTRONAUT) == pytest.approx(BOX, abs=10)
    assert np.multiply(face.landmarks, 512) == pytest.approx(np.array(LANDMARKS), abs=7)


@pytest.mark.parametrize("margin", [-15, 0, 25])
def test_a_face_that_fills_the_frame_is_found_once(margin):
    close_up = ASTRONAUT[65 - margin : 175 + margin, 170 - margin : 280 + margin]
    [face] = find_faces(cv2.resize(close_up, (900, 900)))
    assert face.area > 0.3


def test_large_and_small_faces_on_a_banner_come_largest_first():
    banner = example("dandelion.jpg", (2400, 600))
    banner[50:562, 1700:2212], banner[100:356, 200:456] = ASTRONAUT, example("astronaut.jpg", (256, 256))
    large, small = found = find_faces(banner)
    assert box_in_pixels(large, banner) == pytest.approx(np.add(BOX, (1700, 50) * 2), abs=12)
    assert box_in_pixels(small, banner) == pytest.approx(np.divide(BOX, 2) + (200, 100) * 2, abs=12)
    assert np.array_equal(face_mask(found, (240, 60)), large.mask((240, 60)) + small.mask((240, 60)))


@pytest.mark.parametrize(
    "name", ["cat.jpg", "coffee.jpg", "rocket.jpg", "starry-night.jpg", "deep-field.jpg", "bridge.jpg", "logo.png"]
)
def test_there_are_no_false_faces(name):
    assert find_faces(example(name)) == find_faces(example(name, (592, 592))) == []


@pytest.mark.parametrize("shape", [(1, 1), (32, 32), (2, 50_000), (3000, 9)])
def test_a_picture_of_any_shape_is_searched(shape):
    assert find_faces(np.zeros((*shape, 3), np.uint8)) == []


@pytest.mark.parametrize("size", [(512, 512), (1500, 1500), (300, 900)])
def test_the_head_covers_the_box_and_the_features_cover_the_landmarks(size):
    [face] = find_faces(ASTRONAUT)
    head, features = face.mask(size, "head"), face.mask(size, "features")
    assert (head.shape, head.dtype) == (size[::-1], np.float32)
    left, top, right, bottom = np.multiply(face.box, size * 2).astype(int)
    assert head[top:bottom, left:right].mean() > 0.88
    assert head.mean() < 1.15 * face.area
    assert all(features[y, x] == 1 for x, y in (np.multiply(LANDMARKS, size) // 512))
    assert 0.3 < features.sum() / head.sum() < 0.6


def test_an_unknown_part_is_refused():
    with pytest.raises(QrError, match="head, features"):
        find_faces(ASTRONAUT)[0].mask((8, 8), "nose")


def test_threads_get_the_same_faces():
    pictures = [ASTRONAUT, ASTRONAUT[:, ::-1], ASTRONAUT[:300], example("cat.jpg", (512, 512))] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(find_faces, pictures)) == [find_faces(pixels) for pixels in pictures]


def test_the_model_loads_quietly_from_a_path_beyond_ascii(tmp_path, monkeypatch, capfd, fresh_detectors):
    monkeypatch.setattr(faces, "_MODEL", shutil.copy(faces._MODEL, tmp_path / "João 模型.onnx"))
    assert len(find_faces(ASTRONAUT)) == 1
    assert capfd.readouterr() == ("", "")
