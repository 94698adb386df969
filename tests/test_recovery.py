"""Other encoders' messages, and soft-decision decoding of symbols."""

import numpy as np
import pytest
import segno
from segno import consts

from benchmarks.broken import ENCODERS
from qrcore.scanner.locate.search import text_of
from qrcore.symbol import qart
from qrcore.symbol.encodings import message_length, messages
from qrcore.symbol.layout import LEVELS, Role, capacity, layout
from qrcore.symbol.matching import likely_messages, nearest_symbol
from qrcore.symbol.recovery import recover
from qrcore.symbol.stream import stream_of

URL = "https://example.com/a"
MIXED = "https://example.com/order/01234567890123456789012345"


def by_segno(content, **options):
    return np.array(segno.make_qr(content, **options).matrix, bool)


FOREIGN = [
    ("007", by_segno("007")),
    ("007", by_segno("007", mode="byte", error="q", mask=5)),
    ("12345678", by_segno("12345678", mode="alphanumeric")),
    ("HELLO 42", by_segno("HELLO 42", version=3)),
    ("Hauptstraße 5", by_segno("Hauptstraße 5", encoding="latin-1")),
    ("Hauptstraße 5", by_segno("Hauptstraße 5", encoding="utf-8")),
    ("欢迎 🙂", by_segno("欢迎 🙂", encoding="utf-8", eci=True)),
    ("点茗荷の子", by_segno("点茗荷の子", mode="kanji")),
    (MIXED, by_segno([(MIXED[:26], consts.MODE_BYTE), (MIXED[26:], consts.MODE_NUMERIC)])),
    (MIXED, ENCODERS["zxing-cpp"](MIXED, "M", None)),
    (URL, ENCODERS["opencv"](URL, "H", None)),
    ("many blocks " * 12, by_segno("many blocks " * 12, error="q")),
]
each_foreign = pytest.mark.parametrize(("text", "modules"), FOREIGN, ids=[str(i) for i in range(len(FOREIGN))])


def version_of(modules):
    return (len(modules) - 17) // 4


def noisy(modules, noise, rng):
    return np.where(modules, 1.0, -1.0) + noise * rng.standard_normal(modules.shape)


def recovered_text(reading):
    found = recover([reading], version_of(reading))
    return found and text_of(found.symbol)


@each_foreign
def test_any_encoding_is_recovered_through_noise(text, modules):
    assert recovered_text(noisy(modules, 0.5, np.random.default_rng(0))) == text


@each_foreign
def test_a_given_text_is_matched_to_the_encoding_that_was_used(text, modules):
    reading, version = noisy(modules, 0.3, np.random.default_rng(1)), version_of(modules)
    (_, message), *_ = likely_messages(text, version, reading)
    symbol = nearest_symbol(text, message, version, reading)
    assert text_of(symbol) == text
    assert np.mean(symbol.modules != modules) < 0.01


def test_free_padding_is_matched():
    plan = layout(4, "M")
    made = qart.solve(URL, plan, np.random.default_rng(2).standard_normal(plan.roles.shape), turns=[0])
    reading = np.where(made.modules, 1.0, -1.0)
    (_, message), *_ = likely_messages(URL, 4, reading)
    assert np.array_equal(nearest_symbol(URL, message, 4, reading).modules, made.modules)


@pytest.mark.parametrize("version", [4, 10, 27])
@pytest.mark.parametrize("text", ["1", "12", "A1", "ABC", MIXED, "é 12345678901234567890 X"])
def test_a_message_ends_where_its_segments_do(text, version):
    for message in messages(text, version):
        assert message_length(stream_of(message, capacity(version, "L"), False).bits, version) == len(message)


def test_it_corrects_more_than_a_hard_decoder_can():
    symbol = qart.plain_symbol(URL, 2, "M")
    reading = noisy(symbol.modules, 0.58, np.random.default_rng(3))
    [codewords] = symbol.codewords()
    assert ((reading > 0) != symbol.modules).ravel()[codewords].any(1).sum() > symbol.layout.blocks[
        0
    ].parity_codewords / 2
    assert recovered_text(reading) == URL


def test_a_logo_that_reads_wrong_with_certainty_is_corrected():
    reading = noisy(by_segno(URL, error="h", version=4), 0.05, np.random.default_rng(4))
    reading[11:22, 11:22] = 3
    assert recovered_text(reading) == URL


def test_blocks_of_nothing_but_padding_may_be_lost():
    symbol, rng = qart.plain_symbol("short", 7, "M"), np.random.default_rng(5)
    reading = noisy(symbol.modules, 0.2, rng)
    lost = symbol.codewords()[-1]
    reading.flat[lost] = rng.standard_normal(lost.shape)
    assert recovered_text(reading) == "short"
    reading.flat[symbol.codewords()[0]] = rng.standard_normal(symbol.codewords()[0].shape)
    assert recovered_text(reading) is None


def test_it_never_gives_a_wrong_text():
    """The smallest symbols have the fewest checks, so they are where a guess would get through."""
    outcomes = []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        text = str(rng.integers(10 ** rng.integers(1, 16)))
        plan = layout(1 + seed % 2, LEVELS[seed // 2 % 4])
        symbol = qart.solve(
            text, plan, rng.standard_normal(plan.roles.shape), free_space=("padding", "none")[seed % 3 > 0]
        )
        got = recovered_text(noisy(np.rot90(symbol.modules, -symbol.turns), rng.uniform(0.3, 1.3), rng))
        assert got in (None, text)
        outcomes.append(got is not None)
    assert 0.2 < np.mean(outcomes) < 0.8  # so the trials straddle the limit


@pytest.mark.parametrize("data", ["zeros", "silent", "light"])
def test_patterns_around_no_data_are_refused(data):
    plan = layout(2, "L")
    blank = np.where(plan.blanks[1], 1.0, -1.0)
    reading = np.where(plan.roles == Role.DATA, {"zeros": blank, "silent": 0.0, "light": -1.0}[data], blank)
    assert recover([reading], 2) is None
