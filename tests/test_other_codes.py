"""A code that a picture already holds is erased or left alone, and no note gives away its password."""

import numpy as np
import pytest
from PIL import Image

import qrcore
from host.samples import URL, photo, plain_code
from qrcore.scanner.decode.reading import codes_in
from qrcore.scanner.report.wording import quoted
from qrcore.solving.other_codes import without_codes_under

WIFI = "WIFI:T:WPA;S:Home;P:hunter2hunter2;;"


def with_old_code(turns=0, mirrored=False):
    picture, old = photo(size=(700, 700)).copy(), np.rot90(plain_code(WIFI, 297), turns)
    picture[200:497, 200:497] = old[:, ::-1] if mirrored else old
    return picture


@pytest.mark.parametrize(("turns", "mirrored"), [(0, False), (1, False), (2, True)])
def test_an_old_code_under_the_new_one_cannot_be_recovered(turns, mirrored):
    picture = with_old_code(turns, mirrored)
    assert qrcore.check(Image.fromarray(picture[180:517, 180:517])).text == WIFI
    result = qrcore.make(Image.fromarray(picture), URL)
    left, top, _, _ = result.code.frame.picture
    crop = result.image.crop((left + 180, top + 180, left + 517, top + 517))
    assert qrcore.check(crop).text is None and qrcore.check(crop, WIFI).text is None
    assert "hunter2" not in " ".join(result.notes)


def test_an_old_code_is_erased_from_every_frame(tmp_path):
    frames = [Image.fromarray(one).resize((420, 420)) for one in (photo(size=(700, 700)), with_old_code())]
    frames[0].save(tmp_path / "a.png", save_all=True, append_images=frames[1:], duration=100)
    second = qrcore.make(tmp_path / "a.png", URL).animation.frames[1]
    assert qrcore.check(Image.fromarray(second[125:345, 125:345])).text is None


def test_erasing_one_code_leaves_its_neighbour():
    page = np.hstack([plain_code(side=264), plain_code(WIFI, 264)])
    [erased], notes = without_codes_under([page], [codes_in(page)], (330, 30, 500, 200), 33, "New", None)
    assert [read.text for read in codes_in(erased)] == [URL]
    assert np.array_equal(erased[:, :264], page[:, :264]) and any(URL in note for note in notes)


def test_no_note_holds_the_password_of_a_neighbour_or_of_a_rewritten_code():
    poster = np.hstack([with_old_code(), photo(size=(700, 700))])
    beside = qrcore.make(Image.fromarray(poster), URL, placement=qrcore.Placement(0.5, 1, 1))
    rewritten = qrcore.repair(Image.fromarray(with_old_code()), URL)
    for notes in (" ".join(result.notes) for result in (beside, rewritten)):
        assert "S:Home" in notes and "hunter2" not in notes


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"WIFI:P:a\;b;S:Home;;", "WIFI:P:…;S:Home;;"),
        ("ftp://ada:s3cret@example.com/a:b", "ftp://ada:…@example.com/a:b"),
        ("https://example.com/?pw=hunter2&room=4", "https://example.com/?pw=…&room=4"),
        ("Guests. Password: hunter2", "Guests. Password: …"),
        ("otpauth://totp/Ada?secret=JBSWY3DP&issuer=A", "otpauth://totp/Ada?secret=…&issuer=A"),
        ("https://example.com:8080/menu?table=7", "https://example.com:8080/menu?table=7"),
    ],
)
def test_a_quoted_text_hides_only_its_secret(text, shown):
    assert quoted(text) == f"“{shown}”"
