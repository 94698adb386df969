"""The QrPayload node."""

from typing import Any

from comfy_api.latest import io

from ..qrcore import payload
from ..qrcore.payloads import FIELDS, SECURITIES
from .host import refusal_of, status
from .inputs import CATEGORY, only_for, output, private

# Saved workflows hold widget values by position, so a new field goes last.
_TOOLTIPS = {
    "ssid": "The network's name.",
    "password": "The network's password. Anyone who sees the code or this workflow can read it.",
    "security": "WPA covers WPA2 and mixed networks. Choose WPA3 for a network that allows nothing older.",
    "hidden": "Whether the network hides its name.",
    "first_name": "A contact needs a first name, a last name or an organisation. Every other field may stay empty.",
    "last_name": "The family name.",
    "organisation": "The company or group.",
    "title": "The job title.",
    "phone": "The contact's phone number.",
    "email": "The contact's email address.",
    "url": "A link. https:// is added if it has no scheme.",
    "street": "The street and number.",
    "city": "The town or city.",
    "region": "The state, province or county.",
    "postcode": "The postal or ZIP code.",
    "country": "The country.",
    "note": "A note on the contact.",
    "to": "The address to write to, or several with commas.",
    "subject": "The email's subject. It may stay empty.",
    "body": "The email's text. It may stay empty.",
    "number": "The phone number, best with its country code: +44 20 7946 0000.",
    "message": "The message's text. It may stay empty.",
    "latitude": "Degrees north, -90 to 90, such as 48.8584.",
    "longitude": "Degrees east, -180 to 180, such as 2.2945.",
}
_MULTILINE = ("note", "body", "message")


class QrPayload(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="QrPayload",
            display_name="QR Payload",
            category=CATEGORY,
            description="Writes the text of a code that joins a Wi-Fi network, adds a contact, calls, and so on.",
            inputs=[
                io.Combo.Input(
                    "kind",
                    options=list(FIELDS),
                    tooltip="What a phone should do. The fields of other kinds are not used or saved.",
                ),
                *(
                    only_for("kind", [kind for kind in FIELDS if name in FIELDS[kind]], private(_field(name, tooltip)))
                    for name, tooltip in _TOOLTIPS.items()
                ),
            ],
            outputs=[output(io.String, "text", tooltip="Wire this to QArt Solver's text.")],
        )

    @classmethod
    def validate_inputs(cls, **inputs: Any) -> bool | str:
        """Refuse when the workflow is queued, before a sampler has spent its time. A wired input is None."""
        return None in inputs.values() or refusal_of(lambda: _text(**inputs))

    @classmethod
    def execute(cls, **inputs: Any) -> io.NodeOutput:
        text = _text(**inputs)
        return io.NodeOutput(text, ui=status(text))


def _text(kind: str, **fields: str | bool) -> str:
    return payload(kind, **{name: fields.get(name) for name in FIELDS.get(kind, ())})


def _field(name: str, tooltip: str) -> io.Input:
    if name == "security":
        return io.Combo.Input(name, options=list(SECURITIES), default=SECURITIES[0], optional=True, tooltip=tooltip)
    if name == "hidden":
        return io.Boolean.Input(name, default=False, optional=True, tooltip=tooltip)
    # Degrees are text fields too, because a number widget would round them and could not be left empty.
    return io.String.Input(
        name, default="", multiline=name in _MULTILINE, dynamic_prompts=False, optional=True, tooltip=tooltip
    )
