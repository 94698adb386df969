"""The symbol and its solver, against segno's encoder, independent decoders and reedsolo's syndromes."""

import string

import deqr
import numpy as np
import pytest
import reedsolo
import segno
import zxingcpp
from pyzbar import pyzbar

from qrcore import QrError
from qrcore.scanner.decode.decoders import opencv
from qrcore.symbol import qart
from qrcore.symbol.gf2 import eliminate
from qrcore.symbol.layout import LEVELS, VERSIONS, Role, capacity, layout
from qrcore.symbol.stream import clean_text, data_stream, smallest_version

URL = "https://example.com/a"
ALPHABETS = (string.digits, string.ascii_uppercase + "0 $%*+-./:", string.printable[:95] + "\n", "aé ß欢迎😀")


def segnos(text, version, level, mask):
    made = segno.make_qr(
        text, version=version, error=level, mask=mask, boost_error=False, encoding="utf-8", eci=not text.isascii()
    )
    return np.array(made.matrix, bool)


def random_text(rng, version, level):
    """In any mode, from one character to as many as fit."""
    text = "".join(rng.choice(list(ALPHABETS[rng.integers(4)]), rng.integers(1, capacity(version, level) // 4)))
    while True:
        try:
            data_stream(text, version, level)
            return text
        except QrError:
            text = text[: len(text) * 7 // 8]


def noise(version, seed=0):
    return np.random.default_rng(seed).standard_normal((17 + 4 * version,) * 2)


def mismatch(symbol, preference):
    return np.abs(preference)[symbol.modules != (preference > 0)].sum()


def assert_valid(symbol, margin=4):
    """Every block is a Reed-Solomon codeword, and real decoders read the text without correcting anything."""
    reedsolo.init_tables(0x11D)
    data = (symbol.modules ^ np.rot90(symbol.layout.blanks[symbol.mask], symbol.turns)).ravel()
    for indices, block in zip(symbol.codewords(), symbol.layout.blocks, strict=True):
        assert not any(reedsolo.rs_calc_syndromes(bytearray(np.packbits(data[indices])), block.parity_codewords))
    grey = np.kron(np.pad(~symbol.modules, margin, constant_values=True), np.full((4, 4), 255, np.uint8))
    [read] = zxingcpp.read_barcodes(grey, formats=zxingcpp.BarcodeFormat.QRCode, text_mode=zxingcpp.TextMode.Plain)
    assert read.text == symbol.text
    facts = (int(read.extra["Version"]), read.extra["ECLevel"], int(read.extra["DataMask"]), float(read.extra["UEC"]))
    assert facts == (symbol.version, symbol.level, symbol.mask, 1)
    assert [found.data.decode() for found in pyzbar.decode(grey, [pyzbar.ZBarSymbol.QRCODE])] == [symbol.text]
    if symbol.version <= 20:  # quirc runs out of regions on larger symbols, segno's own too
        [found] = deqr.QuircDecoder().decode(grey, convert_data=False)
        assert b"".join(entry.data for entry in found.data_entries).decode() == symbol.text


@pytest.mark.parametrize("version", VERSIONS)
def test_plain_symbols_are_segnos(version, monkeypatch):
    # segno 1.6.6 adds a zero byte to a stream that already ends on a codeword boundary. Clause 7.4.10 adds none, and
    # nor do we. That one step of segno is replaced here; the next test leaves segno as it is.
    monkeypatch.setattr(segno.encoder, "write_padding_bits", lambda bits, _, length: bits.extend([0] * (-length % 8)))
    rng = np.random.default_rng(version)
    for level in LEVELS:
        text, mask = random_text(rng, version, level), int(rng.integers(8))
        ours = qart.plain_symbol(text, version, level, mask)
        assert np.array_equal(ours.modules, segnos(text, version, level, mask)), (level, mask, text)


@pytest.mark.parametrize(("text", "version"), [("01234567", 1), ("HELLO 42", 2), ("欢迎", 7), ("x" * 14, 1)])
@pytest.mark.parametrize("mask", range(8))
def test_unpatched_segno_agrees_where_the_stream_ends_inside_a_codeword_or_fills_the_symbol(text, version, mask):
    assert np.array_equal(qart.plain_symbol(text, version, "M", mask).modules, segnos(text, version, "M", mask))


def test_an_aligned_stream_is_padded_as_the_standard_says():
    # Byte mode, a count of 1, "a", the terminator, and at once the pad codewords.
    assert np.packbits(data_stream("a", 1, "H", "none").bits).tobytes().hex() == "401610" + "ec11" * 3


@pytest.mark.parametrize("version", VERSIONS)
def test_every_solved_symbol_is_valid(version):
    rng = np.random.default_rng(1000 + version)
    for level in LEVELS:
        mask, turn = int(rng.integers(8)), int(rng.integers(4))
        space = str(rng.choice(["padding", "padding", "digits", "none"]))
        text = "a://b" if space == "digits" else random_text(rng, version, level)
        preference = noise(version, rng.integers(1 << 30))
        symbol = qart.solve(text, layout(version, level), preference, free_space=space, masks=[mask], turns=[turn])
        assert (symbol.version, symbol.level, symbol.mask, symbol.turns) == (version, level, mask, turn)
        assert (symbol.text.rstrip(string.digits) == text + "#") if space == "digits" else (symbol.text == text)
        assert_valid(symbol)


def test_the_search_finds_the_best_mask_and_turn_and_beats_the_greedy_pass():
    plan, preference = layout(4, "L"), noise(4)
    best = qart.solve(URL, plan, preference)
    each = [qart.solve(URL, plan, preference, masks=[mask], turns=[turn]) for mask in range(8) for turn in range(4)]
    assert mismatch(best, preference) == pytest.approx(min(mismatch(symbol, preference) for symbol in each))
    assert mismatch(best, preference) < mismatch(qart.solve(URL, plan, preference, greedy=True), preference)
    assert mismatch(best, preference) < 0.6 * mismatch(qart.plain_symbol(URL, 4, "L"), preference)
    assert_valid(best)


def test_a_wanted_pattern_that_is_valid_is_kept():
    valid = qart.solve(URL, layout(8, "Q"), noise(8), masks=[5], turns=[3])
    again = qart.solve(URL, layout(8, "Q"), np.where(valid.modules, 1, -1) * np.abs(noise(8, 1)))
    assert np.array_equal(again.modules, valid.modules)


def test_costly_modules_get_their_way():
    preference = noise(6)
    preference[14:26, 12:24] *= 1000
    symbol = qart.solve(URL, layout(6, "L"), preference)
    assert np.array_equal(symbol.modules[14:26, 12:24], preference[14:26, 12:24] > 0)


@pytest.mark.parametrize("value", [1, -1, 0])
@pytest.mark.parametrize("space", ["padding", "digits"])
def test_a_flat_picture_gives_a_valid_symbol(value, space):
    # ZBar's threshold window grows with the image, and loses a black area that is larger than itself.
    assert_valid(qart.solve(URL, layout(5, "L"), np.full((37, 37), value), free_space=space), margin=120)


@pytest.mark.parametrize("greedy", [False, True])
def test_cheap_modules_that_cannot_satisfy_every_check_are_not_enough(greedy, monkeypatch):
    """The first syndrome is the XOR of the codewords, so it needs all 8 bit positions, and the cheapest have few."""
    plan, widths = layout(5, "L"), []
    monkeypatch.setattr(qart, "eliminate", lambda matrices: widths.append(matrices.shape[2]) or eliminate(matrices))
    preference = np.sign(noise(5))
    [block] = plan.blocks
    preference.flat[block.modules] *= 1 + np.arange(len(block.modules)) % 8
    assert_valid(qart.solve(URL, plan, preference, turns=[0], greedy=greedy))
    assert len(widths) > 1
    assert widths == sorted(set(widths))


def test_elimination_marks_the_rows_that_depend_on_others():
    matrices = np.random.default_rng(0).integers(2, size=(3, 6, 70), dtype=np.uint8)
    matrices[1, 4] = matrices[1, 0] ^ matrices[1, 2]
    reduced, pivots = eliminate(matrices)
    assert (pivots < 0).sum(1).tolist() == [0, 1, 0]
    for matrix, rows, columns in zip(matrices, reduced, pivots, strict=True):
        rows, columns = rows[columns >= 0], columns[columns >= 0]
        assert np.array_equal(rows[:, columns], np.eye(len(rows)))
        assert np.array_equal(matrix[:, columns] @ rows % 2, matrix)


@pytest.mark.parametrize(("version", "level"), [(3, "L"), (6, "M"), (10, "L"), (27, "H")])
def test_a_digit_tail_is_what_a_conforming_encoder_makes_of_the_longer_text(version, level):
    preference = noise(version) + 1  # mostly dark, so that many groups of ten bits want to pass 999
    symbol = qart.solve(URL, layout(version, level), preference, free_space="digits", turns=[0])
    lead_in, tail = symbol.text[: len(URL) + 1], symbol.text[len(URL) + 1 :]
    assert lead_in == URL + "#"
    assert tail.isdigit()
    assert_valid(symbol)
    theirs = segno.make_qr([lead_in, tail], version=version, error=level, mask=symbol.mask, boost_error=False)
    assert np.array_equal(symbol.modules, np.array(theirs.matrix, bool))
    assert mismatch(symbol, preference) < mismatch(qart.plain_symbol(URL, version, level), preference)


@pytest.mark.parametrize("text", ["Hello", "https://example.com/a#b"])
def test_a_digit_tail_is_refused_where_it_would_change_the_meaning(text):
    with pytest.raises(QrError, match="only to a URL without a #"):
        data_stream(text, 5, "L", "digits")


@pytest.mark.parametrize(
    ("text", "version"),
    [("x" * 17, 1), ("7" * 41, 1), ("A" * 25, 1), ("x" * 2953, 40)],
    ids=lambda value: str(value)[:2],
)
def test_a_text_that_fills_its_version_is_valid_and_one_more_character_is_refused(text, version):
    assert smallest_version(text, "L") == version
    assert not data_stream(text, version, "L").free.any()
    assert_valid(qart.solve(text, layout(version, "L"), noise(version), turns=[1]))
    with pytest.raises(QrError, match=r"needs version 2 or more|holds 2953"):
        data_stream(text + text[0], version, "L")


def test_the_module_that_segno_mislabels_is_data():
    assert layout(2, "L").roles[8, 25 - 9] == Role.DATA


@pytest.mark.parametrize("pasted", [URL + " ", URL + "\r\n", f"\ufeff {URL}\u200b"])
def test_only_a_url_loses_its_white_space(pasted):
    assert clean_text(pasted) == URL
    assert clean_text(" two words\n") == " two words"


@pytest.mark.parametrize("text", ["Coração", "欢迎", "Hello"])
def test_opencv_reads_free_padding_after_an_eci_and_says_nothing(text, capfd):
    light = np.pad(~qart.solve(text, layout(4, "L"), noise(4)).modules, 4, constant_values=True)
    assert [read.text for read in opencv(np.kron(light, np.full((6, 6), 255, np.uint8)))] == [text]
    assert capfd.readouterr().err == ""
