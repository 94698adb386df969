"""What every node owes its users: help, and saved workflows that keep opening."""

import ast
import json
import re
from pathlib import Path

from .graphs import inputs_of
from .host_scripts import run_with_host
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


def test_every_help_page_names_every_input_and_output(comfy):
    for node_id, schema in pack_nodes(comfy).items():
        page = (REPO / "web" / "docs" / f"{node_id}.md").read_text(encoding="utf-8")
        names = [*inputs_of(schema), *schema["output_name"]] if len(schema["output"]) > 1 else inputs_of(schema)
        assert [name for name in names if f"`{name}`" not in page] == [], node_id


def test_the_oldest_supported_host_accepts_every_schema(tmp_path):
    run_with_host("oldest_host", tmp_path)


def test_the_nodes_solve_draw_and_judge_only_through_the_stages():
    imported = {
        statement.module
        for path in (REPO / "nodes").glob("*.py")
        for statement in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(statement, ast.ImportFrom) and statement.level > 1
    }
    pipeline = r"qrcore\.(solving(?!\.request)|loop|render(?!\.bare)|scanner(?!\.report))"
    assert "qrcore.stages" in imported and {name for name in imported if re.match(pipeline, name)} == set()
