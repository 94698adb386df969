"""QR Proofs, and erasing on it and on the renderer."""

import numpy as np
import pytest

from .client import HostError
from .graphs import workflow_names
from .samples import URL, photo, texts
from .server import PACK


def test_the_proofs_template_is_listed_first(editor):
    editor.page.get_by_role("button", name="Templates").first.click()
    dialog = editor.page.get_by_role("dialog")
    dialog.get_by_text(PACK, exact=True).first.click()
    dialog.get_by_text("1_proofs", exact=True).first.wait_for()
    listed = [line for line in dialog.inner_text().splitlines() if line in workflow_names()]
    editor.page.keyboard.press("Escape")
    dialog.wait_for(state="hidden")
    assert listed[0] == "1_proofs" and listed == sorted(listed)


@pytest.mark.parametrize("vue", [False, True])
def test_a_click_chooses_a_proof_which_is_saved_with_the_workflow_and_reaches_qr_save(editor, comfy, vue):
    editor.use_vue_nodes(vue)
    editor.open_template("1_proofs")
    first = editor.run()
    cell = editor.page.locator(".qr-atelier-sheet rect").nth(3)
    cell.click()
    assert cell.get_attribute("aria-checked") == "true"
    editor.load(editor.workflow())
    second = editor.run()
    assert editor.status("3").startswith("Made 4: Woodcut, one ink.")
    assert cell.get_attribute("aria-checked") == "true"
    assert second.outputs["3"]["qr_sheet"] == first.outputs["3"]["qr_sheet"], "a choice must not make the sheet again"
    [before], [after] = comfy.pictures(first, "6"), comfy.pictures(second, "6")
    assert texts(before) == texts(after) == ["https://example.com"]
    assert np.ptp(np.array(after.convert("RGB")), axis=2).max() < 30 < np.ptp(np.array(before), axis=2).max()
    editor.use_vue_nodes(False)


@pytest.mark.parametrize("kind", ["LabRenderer", "QrProofs"])
def test_erase_changes_only_what_was_painted(graph, kind):
    picture, painted = graph.load(photo()), np.zeros((100, 100), np.uint8)
    painted[46:54, 46:54] = 255
    if kind == "QrProofs":
        inputs = {"image": picture[0], "text": URL}
    else:
        solver = graph.add("QartSolver", image=picture[0], text=URL)
        inputs = {"image": solver[1], "code": solver[0]}
    plain, erased = graph.add(kind, **inputs), graph.add(kind, **inputs, erase=graph.mask(painted))
    previews = [graph.preview(node[0]) for node in (plain, erased)]
    graph.run()
    [before], [after] = map(graph.pictures, previews)
    changed = np.argwhere((before != after).any(2)) / len(before)
    assert changed.min() > 0.43 and changed.max() < 0.57
    assert "of the error correction is left" in graph.status(erased)


def test_a_batch_is_refused(graph):
    graph.add("QrProofs", image=graph.batch(photo(), photo()))
    with pytest.raises(HostError, match="batch of 2"):
        graph.run()
