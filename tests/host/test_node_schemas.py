"""What every node owes its users: help, and saved workflows that keep opening."""

import json
from pathlib import Path

from .graphs import inputs_of
from .server import REPO, pack_nodes

WIDGET_TYPES = ("BOOLEAN", "COMBO", "FLOAT", "INT", "STRING")
RELEASED = Path(__file__).with_name("released_nodes.json")


def signature(schema):
    """What a saved workflow depends on. It holds widget values and output links by position."""
    inputs = inputs_of(schema)
    widgets = [name for name, (kind, _) in inputs.items() if isinstance(kind, list) or kind in WIDGET_TYPES]
    return {
        "widgets": widgets,
        "sockets": [name for name in inputs if name not in widgets],
        "required": schema["input_order"]["required"],
        "outputs": schema["output"],
    }


def test_every_node_has_tooltips_and_a_help_page(comfy):
    nodes = pack_nodes(comfy)
    assert {page.stem for page in (REPO / "web" / "docs").iterdir()} == set(nodes)
    for node_id, schema in nodes.items():
        assert schema["description"] and all(schema["output_tooltips"]), node_id
        assert [name for name, (_, options) in inputs_of(schema).items() if not options.get("tooltip")] == [], node_id
        assert f"web/docs/{node_id}.md" in (REPO / "docs" / "nodes.md").read_text(encoding="utf-8")


def test_saved_workflows_keep_opening(comfy):
    """A new widget or output goes last, and a new input is optional. Add it, or a new node, to released_nodes.json."""
    released = json.loads(RELEASED.read_text(encoding="utf-8"))
    assert {node_id: signature(schema) for node_id, schema in pack_nodes(comfy).items()} == released
