"""Proofs: nine different codes, each of which its options make again."""

import os
import shlex
import subprocess
import sys
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from drawn import example, logo
from ordinary import PICTURES, cli, cli_json, saved
from PIL import Image, ImageDraw

import qrcore
from host.samples import URL, photo, texts
from qrcore.options.making import DEFAULT_COLOURS, Colours
from qrcore.proofing import Sitting, call
from qrcore.proofing.recipes import recipes_for
from qrcore.solving import Source, request


def thumbnail(result, side=96):
    return np.array(result.image.crop(result.box).resize((side, side), Image.BOX), float)


@pytest.fixture(scope="module")
def sheet():
    return qrcore.proofs(PICTURES / "cat.jpg", URL)


def test_a_sheet_has_nine_different_codes_that_scan(sheet):
    assert len(sheet.results) == 9 and sheet.image.width > 1500
    for one in sheet.results:
        assert texts(one.image) == [URL] and one.report.ok and 15 < one.smallest_width_mm < 80
    assert min(np.abs(a - b).mean() for a, b in combinations(map(thumbnail, sheet.results), 2)) > 10


@pytest.mark.parametrize("index", [0, 3, 7])
def test_the_options_of_a_small_proof_make_the_same_pixels(sheet, index):
    proof = sheet.results[index]
    assert np.array_equal(qrcore.make(PICTURES / "cat.jpg", URL, **proof.options).pixels, proof.pixels)


@pytest.mark.parametrize("options", [{}, {"medium": "woodcut", "ink": "navy"}, {"medium": "oil"}])
def test_a_large_pictures_proof_is_the_same_take_with_fewer_pixels(options, tmp_path):
    picture = Image.fromarray(example("coffee.jpg", (2700, 1800)))
    proof, full = Sitting(picture, URL, {}).make(options, 32), qrcore.make(picture, URL, **options)
    assert proof.image.width < 0.7 * full.image.width
    assert np.array_equal(proof.code.symbol.modules, full.code.symbol.modules)
    other = qrcore.make(picture, URL, **options, seed=1, dots="square")
    own, others = (np.abs(thumbnail(proof, 330) - thumbnail(one, 330)).mean() for one in (full, other))
    assert own < others / 3
    assert texts(Image.open(proof.save(tmp_path / "proof.png").path)) == [URL]


def test_a_transparent_logo_is_offered_exact_and_redrawn_and_made_again_on_each_paper():
    results = qrcore.proofs(PICTURES / "logo.svg", URL).results
    assert {"flat", "woodcut", "oil"} <= {one.code.medium for one in results}
    tinted = next(one for one in results if "paper" in one.options)
    again = qrcore.make(PICTURES / "logo.svg", URL, **tinted.options)
    assert np.array_equal(again.code.symbol.modules, tinted.code.symbol.modules)
    assert np.abs(thumbnail(again) - thumbnail(tinted)).mean() < 2


def test_the_picture_is_searched_for_codes_and_faces_once(monkeypatch):
    searched = []
    for name in ("codes_in", "find_faces"):
        monkeypatch.setattr(request, name, lambda pixels, name=name: searched.append(name) or [])
    monkeypatch.setattr(call, "COUNT", 3)
    assert len(qrcore.proofs(Image.fromarray(photo()), URL).results) == 3
    assert sorted(searched) == ["codes_in", "find_faces"]


@pytest.mark.parametrize("colours", [DEFAULT_COLOURS, Colours("navy"), Colours(paper="ivory")])
@pytest.mark.parametrize("is_grey", [False, True])
@pytest.mark.parametrize("kind", ["photograph", "subject", "logo"])
def test_every_kind_of_picture_has_nine_distinct_recipes(kind, is_grey, colours):
    pixels = logo() if kind == "logo" else photo()
    pixels = np.array(Image.fromarray(pixels).convert("L").convert("RGB")) if is_grey else pixels
    source = Source([pixels], subject=np.ones((8, 8), np.float32) if kind == "subject" else None)
    recipes = recipes_for(source, colours)[:9]
    assert len({tuple(sorted(one.options.items())) for one in recipes}) == 9
    assert any("cut-out" in one.label.lower() for one in recipes) == (kind != "photograph")
    assert not (is_grey and any("colour" in one.label for one in recipes))
    assert colours is DEFAULT_COLOURS or not any({"ink", "paper"} & set(one.options) for one in recipes)


def test_a_look_that_is_refused_makes_way_for_the_next(monkeypatch):
    make = Sitting.make

    def without_dots(self, options, *rest):
        if "dots" in options:
            raise qrcore.QrError("No dots.")
        return make(self, options, *rest)

    monkeypatch.setattr(Sitting, "make", without_dots)
    monkeypatch.setattr(call, "COUNT", 2)
    sheet = qrcore.proofs(Image.fromarray(photo()), URL)
    assert [one.label for one in sheet.results] == ["Photo", "Woodcut, colour"]
    assert sheet.notes == ("Left out: Liquid. No dots.",)


def test_bad_input_is_refused():
    with pytest.raises(qrcore.QrError, match="empty"):
        qrcore.proofs(Image.fromarray(photo()), " ")
    with pytest.raises(qrcore.QrError, match="kept area"):
        qrcore.proofs(Image.fromarray(photo()), URL, keep=Image.new("L", (8, 8), 255))


@pytest.mark.parametrize(
    ("piped", "text"), [("abc\n", "abc"), ("BEGIN:VCARD\r\nN:O'Neil\\n;é\t100%\r\n1\r\n",) * 2], ids=["line", "card"]
)
def test_the_commands_for_a_piped_text_work_as_printed(tmp_path, piped, text):
    saved(photo(), tmp_path / "cat.png")
    root = str(Path(qrcore.__file__).parent.parent)
    program = "import sys, qrcore.cli, qrcore.proofing.call as call; call.COUNT = 1; sys.exit(qrcore.cli.main())"
    start = f'qr-atelier() {{ {shlex.join([sys.executable, "-c", program])} "$@"; }}; '
    shell = partial(
        subprocess.run, cwd=tmp_path, capture_output=True, check=True, env=os.environ | {"PYTHONPATH": root}
    )
    printed = shell(["bash", "-c", f"{start}qr-atelier proofs cat.png --text-file -"], input=piped.encode()).stdout
    shell(["bash", "-c", start + printed.decode().splitlines()[-1]], input=b"")
    assert texts(Image.open(tmp_path / "cat-qr-1.png")) == [text]


def test_the_command_prints_commands_that_make_its_proofs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(call, "COUNT", 2)
    saved(photo(), Path("my cat.png"))
    mask = Image.new("L", (100, 100))
    ImageDraw.Draw(mask).ellipse((20, 20, 80, 80), 255)
    saved(mask, Path("mask.png"))
    text = "-it's $5"
    status, reply = cli_json("proofs", "my cat.png", f"--text={text}", "--subject", "mask.png", "--ink", "#14284b")
    assert status == 0 and Path("my cat-proofs.png").is_file()
    assert reply["results"][1]["options"] == {"compose": "cutout", "ink": "#14284b", "subject": "mask.png"}
    status, made = cli_json(*shlex.split(reply["results"][1]["command"])[1:])
    assert texts(Image.open("my cat-qr-2.png")) == [text] and made["report"]["score"] == reply["results"][1]["score"]
    assert "overwrite" in cli("proofs", "my cat.png", URL, "-o", "my cat.png").err
