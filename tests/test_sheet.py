"""The test sheet."""

import numpy as np
import pypdfium2 as pdfium
import pytest
from ordinary import PICTURES, cli_json, saved

from host.samples import URL, photo, texts
from qrcore import QrError
from qrcore.sheet import write_sheet

DOTS_PER_MM = 12


@pytest.mark.parametrize("flag", ["--page", "--paper"])
def test_the_sheet_is_one_page_of_codes_that_read_at_their_true_size(tmp_path, flag):
    source, out, text = saved(photo(size=(300, 200)), tmp_path / "a.png"), tmp_path / "a.pdf", URL + "/(1))"
    status, reply = cli_json("sheet", source, text, "-o", out, "--widths", "2cm", "2in", "-r", 0.3, 0.9, flag, "Letter")
    with pdfium.PdfDocument(out) as document:
        assert (status, len(document), document.get_page_size(0)) == (0, 1, (612, 792))
        assert text in document[0].get_textpage().get_text_range()
        page = document[0].render(scale=DOTS_PER_MM * 25.4 / 72).to_pil()
    sizes = [(row["robustness"], row["width_mm"]) for row in reply["samples"]]
    assert sizes == [(0.3, 20), (0.3, 50.8), (0.9, 20), (0.9, 50.8)]
    for row in reply["samples"]:
        left, top, width = row["left_mm"], row["top_mm"], row["width_mm"]
        cell = page.crop([round(at * DOTS_PER_MM) for at in (left - 3, top - 1, left + width + 3, top + width + 1)])
        assert texts(cell) == [text]
        inked = np.flatnonzero((np.array(cell.convert("L")) < 250).any(0))
        assert np.ptp(inked) / DOTS_PER_MM == pytest.approx(width, rel=0.02)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.pdf", {"widths": ["20cm"]}, "has room for"),
        ("a.pdf", {"paper": "a5"}, "a4, letter"),
        ("a.png", {}, "End the name"),
    ],
)
def test_a_sheet_that_cannot_be_made_is_refused(tmp_path, name, options, cause):
    with pytest.raises(QrError, match=cause):
        write_sheet(PICTURES / "cat.jpg", URL, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
