"""What the scripts in web/ add to the editor."""

from .graphs import api_graph, ids_of
from .samples import plain_code

SHOWN = "id => app.graph.getNodeById(id).widgets.filter(widget => !widget.hidden).map(widget => widget.name)"
CHOOSE = """([id, kind]) => {
    const node = app.graph.getNodeById(id);
    node.widgets[0].setValue(kind, {node, canvas: app.canvas});
}"""


def test_a_decoded_text_is_shown_as_text(editor, graph):
    check = graph.add("DecodeCheck", image=graph.load(plain_code('<b id="decoded">bold</b>\x1b[2J\u202e'))[0])
    editor.load_api(graph.prompt)
    editor.run()
    assert r'Text: <b id="decoded">bold</b>\x1b[2J\u202e' in editor.status(check.id)
    assert editor.page.locator("#decoded").count() == 0


def test_a_payload_shows_the_fields_of_its_kind_and_keeps_the_others(editor, graph):
    node = graph.add("QrPayload", url="example.com")
    editor.load_api(graph.prompt)
    assert editor.page.evaluate(SHOWN, node.id) == ["kind", "url"]
    editor.page.evaluate(CHOOSE, [node.id, "sms"])
    assert editor.page.evaluate(SHOWN, node.id) == ["kind", "number", "message"]
    editor.load(editor.workflow())
    assert editor.page.evaluate(SHOWN, node.id) == ["kind", "number", "message"]
    assert editor.api_form()[node.id]["inputs"] == graph.prompt[node.id]["inputs"] | {"kind": "sms"}


def test_a_check_asks_for_a_text_only_while_it_has_no_code(editor):
    editor.open_template("picture_to_qr")
    [check] = ids_of(api_graph("picture_to_qr"), "DecodeCheck")
    assert "text" not in editor.page.evaluate(SHOWN, check)
    editor.page.evaluate("id => app.graph.getNodeById(id).disconnectInput('code')", check)
    assert "text" in editor.page.evaluate(SHOWN, check)
