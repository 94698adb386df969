"""What the scripts in web/ add to the editor: hidden widgets, the status box and the mask editor."""

import json
import time

import numpy as np
import pytest
from PIL import Image

from .client import HostError
from .graphs import api_graph, ids_of
from .samples import URL, phone_jpeg, photo, plain_code, texts
from .server import REPO

SHOWN = "node => node.widgets.filter(widget => !widget.hidden).map(widget => widget.name)"
LOADER, SOLVER, CHECK, SAVE = "1", "3", "5", "6"  # in picture_to_qr


def open_check(editor, graph, picture):
    check = graph.add("DecodeCheck", image=graph.load(picture)[0])
    editor.load_api(graph.prompt)
    return check.id


def test_a_decoded_text_is_shown_as_text_in_a_box_that_fits(editor, graph):
    check = open_check(editor, graph, plain_code('<b id="decoded">bold</b>\x1b[2J\u202e'))
    before = editor.workflow()["nodes"]
    editor.run()
    assert r'Text: <b id="decoded">bold</b>\x1b[2J\u202e' in editor.status(check)
    assert editor.page.locator("#decoded").count() == 0
    editor.page.wait_for_function(
        "box => box.scrollHeight <= box.clientHeight", arg=editor.page.wait_for_selector(".qr-atelier-status:visible")
    )
    assert [node["size"] for node in editor.workflow()["nodes"] if node["type"] == "DecodeCheck"] == [
        node["size"] for node in before if node["type"] == "DecodeCheck"
    ]


def test_the_status_is_not_in_the_parameters_panel(editor, graph):
    check = open_check(editor, graph, plain_code())
    editor.run()
    editor.status(check)
    editor.select(check)
    toggle = editor.page.get_by_role("button", name="Toggle properties panel")
    toggle.click()
    panel = editor.page.get_by_test_id("properties-panel")
    panel.get_by_text("min_score").wait_for()
    assert "qr_status" not in panel.inner_text()
    toggle.last.click()


def test_a_refusal_is_shown_on_its_node_and_replaces_the_last_verdict(editor):
    editor.open_template("picture_to_qr")
    editor.run()
    assert editor.status(CHECK).startswith("PASS")
    editor.set_widget(SOLVER, "text", " ")
    with pytest.raises(HostError):
        editor.run()
    assert editor.status(SOLVER).startswith("The text is empty")
    assert editor.status_now(CHECK) == ""

    editor.set_widget(SOLVER, "text", URL)
    editor.run()
    assert editor.status(CHECK).startswith("PASS")
    editor.set_widget(LOADER, "image", "deleted.png")
    with pytest.raises(HostError):
        editor.queue()
    assert editor.status(LOADER).startswith("'deleted.png' does not exist")
    assert editor.status_now(CHECK) == ""


def test_a_status_stays_with_its_workflow(editor, graph):
    check = open_check(editor, graph, plain_code("first"))
    first = editor.tab()
    editor.run()
    verdict = editor.status(check)

    editor.set_widget(check, "best_first", True)
    editor.page.evaluate("app.extensionManager.command.execute('Comfy.Undo')")
    assert editor.api_form()[check]["inputs"]["best_first"] is False
    assert editor.status(check) == verdict

    editor.load_api(graph.prompt)
    second = editor.tab()
    assert editor.status_now(check) == ""
    editor.switch_to(first)
    assert editor.status(check) == verdict

    # A blocker holds up the queue, so that this run ends while the other tab is open.
    blocker = type(graph)(graph.client)
    many = blocker.add("RepeatImageBatch", image=blocker.load(plain_code())[0], amount=1000)
    blocker_id = graph.client.queue_until_progress(blocker.prompt, blocker.add("DecodeCheck", image=many[0]).id)
    editor.set_widget(check, "text", "another")
    prompt_id = editor.queue()
    editor.switch_to(second)
    graph.client.interrupt(blocker_id)
    editor.wait(prompt_id)
    assert editor.status_now(check) == ""
    editor.switch_to(first)
    assert editor.status(check).startswith("FAIL")


def test_print_size_expands_dates_and_drops_its_old_picture(editor, graph):
    node = graph.add("QrPrintSize", image=graph.load(plain_code())[0], width="8 cm", filename_prefix="%date:yyyy%/p").id
    editor.load_api(graph.prompt)
    assert editor.run().outputs[node]["images"][0]["subfolder"] == time.strftime("%Y")
    editor.page.wait_for_function("id => app.graph.getNodeById(id).imgs?.length", arg=node)
    editor.set_widget(node, "width", "5 mm")
    editor.run()
    assert editor.status(node).startswith("Not saved")
    assert not editor.on_node(node, "node => { app.canvas.draw(true, true); return node.imgs?.length }")


def test_a_payload_shows_and_saves_only_the_fields_of_its_kind(editor, graph):
    node = graph.add("QrPayload", kind="wifi", ssid="Home", password="swordfish", url="example.com").id
    editor.load_api(graph.prompt)
    assert editor.on_node(node, SHOWN) == ["kind", "ssid", "password", "security", "hidden"]
    editor.set_widget(node, "kind", "url")
    assert editor.on_node(node, SHOWN) == ["kind", "url"]
    saved = json.dumps([editor.workflow(), editor.api_form()])
    assert "swordfish" not in saved and "Home" not in saved and saved.count("example.com") == 2
    editor.set_widget(node, "kind", "wifi")
    editor.load(editor.workflow())
    assert editor.api_form()[node]["inputs"]["password"] == "swordfish"


def test_a_check_asks_for_a_text_only_while_it_has_no_code(editor):
    editor.open_template("picture_to_qr")
    assert ids_of(api_graph("picture_to_qr"), "DecodeCheck") == [CHECK]
    assert "text" not in editor.on_node(CHECK, SHOWN)
    editor.on_node(CHECK, "node => node.disconnectInput('code')")
    assert "text" in editor.on_node(CHECK, SHOWN)


def run_template(editor):
    """The saved picture, which is asked to have the size of the loaded one."""
    editor.set_widget(SOLVER, "text", URL)
    editor.set_widget(SOLVER, "extend", False)
    [saved] = editor.client.pictures(editor.run(), SAVE)
    assert texts(saved) == [URL]
    return np.array(saved)


def test_painting_protects_that_spot_of_a_phones_portrait_photo(editor, tmp_path):
    upright = phone_jpeg(tmp_path / "portrait.jpg", photo("coffee.jpg", (480, 640)))
    editor.open_template("picture_to_qr")
    editor.upload(LOADER, tmp_path / "portrait.jpg")
    assert editor.api_form()[LOADER]["inputs"]["image"] == "portrait.jpg"
    spot = np.s_[285:291, 280:296]
    assert not np.array_equal(run_template(editor)[spot], upright[spot])

    assert editor.paint(LOADER, 0.6, 0.45) == (480, 640)
    editor.load(editor.workflow())
    assert np.array_equal(run_template(editor)[spot], upright[spot])


def test_painting_on_a_transparent_picture_keeps_both_apart(editor, tmp_path):
    cutout = np.dstack([photo(size=(480, 720)), np.full((720, 480), 255, np.uint8)])
    cutout[:60] = 0
    Image.fromarray(cutout).save(tmp_path / "cutout.png")
    editor.open_template("picture_to_qr")
    editor.upload(LOADER, tmp_path / "cutout.png")
    editor.paint(LOADER, 0.5, 0.5)
    saved, spot = run_template(editor), np.s_[357:363, 232:248]
    assert np.array_equal(saved[spot], cutout[spot][..., :3])
    assert (saved[:60] == 255).all()


@pytest.mark.parametrize("file", ["examples/pictures/logo.svg", "tests/photo.heic"])
def test_a_file_that_the_host_cannot_open_can_be_uploaded_shown_and_painted(editor, file):
    editor.open_template("picture_to_qr")
    editor.upload(LOADER, REPO / file)
    editor.paint(LOADER, 0.5, 0.5)
    assert editor.api_form()[LOADER]["inputs"]["original"] == (REPO / file).name
    run_template(editor)
    assert editor.status_now(LOADER) == ""
