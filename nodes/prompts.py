"""Changes that are made to a queued prompt before the host runs it, and what a running node can ask about it."""

from collections.abc import Sequence
from typing import Any

from comfy_api.latest import io

# The host caches a node's outputs by its inputs. With the unused outputs listed among the inputs, it runs the node
# again when one of them is wired later.
_UNUSED = "unused_outputs"

PROMPT_ACCESS = [io.Hidden.dynprompt, io.Hidden.unique_id]
"""The hidden inputs that a node needs in order to call `is_used` or `wired_from`."""


def on_demand(output: io.Output) -> io.Output:
    """Mark an output that is slow to make. Its node asks `is_used` before making it."""
    output.is_on_demand = True
    return output


def is_used(node: type[io.ComfyNode], output: int) -> bool:
    return str(output) not in _own_inputs(node).get(_UNUSED, "").split()


def wired_from(node: type[io.ComfyNode], name: str) -> dict[str, Any] | None:
    """The prompt's entry for the node that feeds the input `name`."""
    link = _own_inputs(node).get(name)
    return node.hidden.dynprompt.get_node(link[0]) if isinstance(link, list) else None


def prepare_request(schemas: Sequence[io.Schema], request: dict[str, Any]) -> dict[str, Any]:
    """The host's handler for each queued prompt, whether it comes from the editor or from a script."""
    prompt, by_type = request.get("prompt", {}), {schema.node_id: schema for schema in schemas}
    links = [value for node in prompt.values() for value in node.get("inputs", {}).values() if isinstance(value, list)]
    for node_id, node in prompt.items():
        if schema := by_type.get(node.get("class_type")):
            _clear_private_widgets(schema, node["inputs"])
            _wire_restyled_picture(prompt, node["inputs"])
            optional = [index for index, output in enumerate(schema.outputs) if hasattr(output, "is_on_demand")]
            if optional:
                node["inputs"][_UNUSED] = " ".join(str(index) for index in optional if [node_id, index] not in links)
    return request


def _clear_private_widgets(schema: io.Schema, inputs: dict[str, Any]) -> None:
    """Save Image stores the prompt in the PNG, where a hidden password would be shared with the picture."""
    for widget in schema.inputs:
        if widget.extra_dict.get("qr_private") and not isinstance(inputs.get(widget.id, []), list):
            rule = widget.extra_dict["qr_shown"]
            chosen = inputs.get(rule["choice"])
            if not isinstance(chosen, list) and chosen not in rule["values"]:
                inputs[widget.id] = widget.default


def _wire_restyled_picture(prompt: dict[str, Any], inputs: dict[str, Any]) -> None:
    """A renderer draws on the picture in its new style, even if only QR Style Transfer's first output is wired."""
    if isinstance(link := inputs.get("stylized"), list):
        feeder = prompt.get(link[0], {})
        if feeder.get("class_type") == "StyleTransferQR" and "style" in feeder.get("inputs", {}):
            inputs["image"] = [link[0], 1]


def _own_inputs(node: type[io.ComfyNode]) -> dict[str, Any]:
    """Empty when a script calls the node directly, with no prompt."""
    prompt = node.hidden and node.hidden.dynprompt
    return prompt.get_node(node.hidden.unique_id)["inputs"] if prompt else {}
