"""What the scripts in web/ add to the editor: hidden widgets, the status box and the mask editor."""

import json
import shutil
import time

import numpy as np
import pytest
from PIL import Image

from .client import HostError
from .graphs import RELEASED, WORKFLOWS, Graph, api_graph, editor_graph, ids_of
from .samples import URL, phone_jpeg, photo, plain_code, texts
from .server import REPO

SHOWN = "node => node.widgets.filter(widget => !widget.hidden).map(widget => widget.name)"
LOADER, SOLVER, RENDERER, CHECK, SAVE = "1", "3", "4", "5", "6"  # in picture_to_qr


@pytest.fixture(scope="module", params=["classic", "vue"], autouse=True)
def _in_both_kinds_of_node(editor, request):
    editor.use_vue_nodes(request.param == "vue")


def open_small(editor, name="picture_to_qr", folder=WORKFLOWS):
    """A template with a picture that is quick to draw."""
    editor.load(editor_graph(name, folder))
    editor.set_widget(LOADER, "image", "examples/cat.jpg")


def hold_up_the_queue(client):
    """Start a long run and return its id, so that the next one can end while another tab is open."""
    graph = Graph(client)
    many = graph.add("RepeatImageBatch", image=graph.load(plain_code())[0], amount=1000)
    return client.queue_until_progress(graph.prompt, graph.add("DecodeCheck", image=many[0]).id)


def open_check(editor, graph, picture):
    check = graph.add("DecodeCheck", image=graph.load(picture)[0])
    editor.load_api(graph.prompt)
    return check.id


def test_a_decoded_text_is_shown_as_text_in_a_box_that_fits(editor, graph):
    check = open_check(editor, graph, plain_code('<b id="decoded">bold</b>\x1b[2J\u202e'))
    editor.page.wait_for_timeout(500)  # The Vue nodes take their size once the browser has laid them out.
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
    open_small(editor)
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

    blocker_id = hold_up_the_queue(graph.client)
    editor.set_widget(check, "text", "another")
    prompt_id = editor.queue()
    editor.switch_to(second)
    graph.client.interrupt(blocker_id)
    editor.wait(prompt_id)
    assert editor.status_now(check) == ""
    editor.switch_to(first)
    assert editor.status(check).startswith("FAIL")


def test_a_picture_stays_with_its_workflow(editor):
    editor.load(editor_graph("poster"))
    other = editor.tab()
    open_small(editor)
    own = editor.tab()
    editor.set_widget(SOLVER, "text", str(time.time()))
    blocker_id = hold_up_the_queue(editor.client)
    prompt_id = editor.queue()
    editor.switch_to(other)
    editor.client.interrupt(blocker_id)
    [file] = editor.wait(prompt_id).outputs[SAVE]["images"]
    editor.page.wait_for_timeout(500)
    editor.wait_until_shown(SAVE, None)
    editor.switch_to(own)
    editor.wait_until_shown(SAVE, file["filename"])


def test_print_size_expands_dates_and_drops_its_old_picture(editor, graph):
    node = graph.add("QrPrintSize", image=graph.load(plain_code())[0], width="8 cm", filename_prefix="%date:yyyy%/p").id
    editor.load_api(graph.prompt)
    assert editor.run().outputs[node]["images"][0]["subfolder"] == time.strftime("%Y")
    editor.wait_until_shown(node, "p_0")
    editor.set_widget(node, "width", "5 mm")
    editor.run()
    assert editor.status(node).startswith("Not saved")
    editor.wait_until_shown(node, None)


def test_each_file_has_a_link_and_a_preview_is_named_as_one(editor):
    open_small(editor)
    editor.set_widget(SAVE, "format", "pdf")
    [file] = editor.run().outputs[SAVE]["qr_files"]
    with editor.page.expect_download() as download:
        editor.page.get_by_role("link", name=f"Download {file['filename']}").click()
    assert download.value.suggested_filename == file["filename"]
    assert download.value.path().read_bytes() == (editor.client.base_dir / "output" / file["filename"]).read_bytes()
    editor.wait_until_shown(SAVE, "qr_preview")
    assert editor.covered() == []
    editor.load(editor_graph("one_pass"))
    editor.page.wait_for_timeout(500)
    assert editor.covered() == [], "its nodes share their ids with the last workflow's, but not their sizes"


@pytest.mark.parametrize("extension", ["webp", "jpg"])
def test_a_saved_file_opens_its_workflow(editor, extension):
    open_small(editor)
    editor.set_widget(SAVE, "format", extension)
    prompt, [file] = editor.api_form(), editor.run().outputs[SAVE]["qr_files"]
    editor.load(editor_graph("repair"))
    drop = """async file => {
        const content = await (await app.api.fetchApi(`/view?${new URLSearchParams(file)}`)).blob();
        await app.handleFile(new File([content], file.filename, {type: content.type}));
    }"""
    editor.page.evaluate(drop, file)
    assert editor.api_form() == prompt


def test_an_animation_plays_on_the_loader_and_on_the_saver(editor, tmp_path):
    first, second = (Image.fromarray(np.roll(photo(), shift, 0)) for shift in (0, 4))
    first.save(tmp_path / "two.gif", save_all=True, append_images=[second], duration=100)
    editor.load(editor_graph("animation"))
    editor.set_widget(LOADER, "image", editor.client.upload(tmp_path / "two.gif"))
    editor.set_widget(SAVE, "format", "gif")
    assert [picture.n_frames for picture in editor.client.pictures(editor.run(), SAVE)] == [2]
    for node in (LOADER, SAVE):
        assert "An animation of 2 frames." in editor.status(node)
    # A canvas would show only the first frame, so both must be elements of the page.
    editor.page.wait_for_function(
        """() => [...document.querySelectorAll("img[src*='.webp']")]
            .filter(one => one.naturalWidth && one.closest("[data-node-id], .dom-widget")).length === 2"""
    )


def test_save_image_drops_its_old_code_when_a_run_saves_none(editor):
    open_small(editor, folder=RELEASED["0_2_0"])
    editor.run()
    editor.wait_until_shown(SAVE, ".png")
    editor.set_widget(CHECK, "text", "another link")
    with pytest.raises(HostError):
        editor.run()
    editor.wait_until_shown(SAVE, None)


def test_a_cached_node_keeps_its_status_even_if_the_run_fails(editor):
    open_small(editor)
    editor.run()
    said = [editor.status(node) for node in (SOLVER, RENDERER)]
    assert said[0].startswith("First choice: version") and said[1].startswith("Drawn as version")
    editor.set_widget(SAVE, "width", "wide")
    with pytest.raises(HostError):
        editor.run()
    assert "wide" in editor.status(SAVE)
    assert [editor.status_now(node) for node in (SOLVER, RENDERER)] == said


def test_a_refusal_is_seen_on_a_collapsed_node_and_when_the_rest_of_the_graph_runs(editor, graph):
    loader = graph.load(photo())
    depth = graph.add("DepthPriority", image=loader[0], estimator="depth", depth_model="nowhere")
    graph.preview(graph.add("MaskToImage", mask=depth[0])[0])
    graph.preview(loader[0])
    editor.load_api(graph.prompt)
    editor.on_node(depth.id, "node => node.collapse()")
    with pytest.raises(HostError):
        editor.queue()
    toast = editor.page.get_by_role("alert").filter(has_text="There is no depth model in")
    toast.wait_for()
    assert editor.status_now(depth.id).startswith("There is no depth model in")
    editor.load(editor_graph("repair"))
    toast.wait_for(state="hidden")


def test_a_long_status_does_not_cover_the_next_node(editor, graph):
    check = open_check(editor, graph, plain_code("a long text " * 20, side=600))
    below = editor.on_node(check, "node => [node.pos[0], node.pos[1] + node.size[1] + 130]")
    editor.on_node("1", "(node, pos) => { node.pos = pos }", below)
    editor.run()
    editor.status(check)
    editor.page.wait_for_timeout(300)
    assert ["Load Image", "QR Decode Check"] not in editor.covered()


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
    open_small(editor)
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
    open_small(editor)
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
    open_small(editor)
    editor.upload(LOADER, tmp_path / "cutout.png")
    editor.paint(LOADER, 0.5, 0.5)
    saved, spot = run_template(editor), np.s_[357:363, 232:248]
    assert np.array_equal(saved[spot], cutout[spot])
    assert not saved[:60, :, 3].any()


@pytest.mark.parametrize("file", ["examples/pictures/logo.svg", "tests/photo.heic"])
def test_a_file_that_the_host_cannot_open_can_be_uploaded_shown_and_painted(editor, file):
    open_small(editor)
    editor.upload(LOADER, REPO / file)
    # A server that restarts deletes its temporary files, and the editor connects again.
    shutil.rmtree(editor.client.base_dir / "temp" / "qr_atelier")
    with editor.page.expect_response(lambda reply: reply.url.endswith("/qr_atelier/editor_copy")):
        editor.page.evaluate("app.api.socket.close()")
    editor.paint(LOADER, 0.5, 0.5)
    assert editor.api_form()[LOADER]["inputs"]["original"] == (REPO / file).name
    run_template(editor)
    assert editor.status_now(LOADER) == ""
