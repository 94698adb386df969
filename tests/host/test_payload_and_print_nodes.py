"""QrPayload and QrPrintSize."""

import pytest

from qrcore.payloads import FIELDS

from .client import HostError
from .graphs import inputs_of
from .samples import URL, photo, plain_code, texts


def test_every_field_has_a_widget(comfy):
    widgets = inputs_of(comfy.object_info()["QrPayload"])
    assert set(widgets) == {"kind"}.union(*FIELDS.values())


def test_a_payload_reaches_the_code_with_only_its_own_fields(graph):
    fields = {"ssid": "Home", "password": 'a;b:c\\d,"e"', "number": "+44 20 7946", "latitude": "0", "longitude": "2.25"}
    expected = {
        "wifi": r"WIFI:T:WPA;S:Home;P:a\;b\:c\\d\,\"e\";;",
        "phone": "tel:+44207946",
        "location": "geo:0,2.25",
    }
    image, shown = graph.load(photo())[0], {}
    for kind in expected:
        text = graph.add("QrPayload", kind=kind, **fields)[0]
        shown[kind] = graph.preview(graph.add("QartSolver", image=image, text=text)[2])
    graph.run()
    assert {kind: texts(*graph.pictures(node))[0] for kind, node in shown.items()} == expected


def test_a_hidden_password_is_not_saved_in_the_picture(graph, comfy):
    text = graph.add("QrPayload", kind="url", url="example.com/menu", ssid="Home", password="swordfish")[0]
    save = graph.add("SaveImage", images=graph.add("QartSolver", image=graph.load(photo())[0], text=text)[2])
    graph.run()
    [picture] = comfy.pictures(graph.result, save.id)
    assert "example.com/menu" in picture.info["prompt"] and "swordfish" not in picture.info["prompt"]


def test_a_missing_field_is_named(graph):
    graph.add("PreviewAny", source=graph.add("QrPayload", kind="wifi")[0])
    with pytest.raises(HostError, match="The ssid is empty"):
        graph.run()


def test_only_a_print_that_scans_is_saved_and_with_its_dpi(graph, comfy):
    image = graph.batch(plain_code(), photo(), plain_code("second"))
    sized, smallest, tiny = (graph.add("QrPrintSize", image=image, width=width) for width in ("4 in", "", "5mm"))
    graph.run()
    files = comfy.pictures(graph.result, sized.id)
    assert [texts(file) for file in files] == [[URL], ["second"]]
    assert files[0].info["dpi"] == pytest.approx((256 / 4, 256 / 4), abs=0.02)
    assert "Picture 2: Not saved." in graph.status(sized)
    width_mm = 256 / comfy.pictures(graph.result, smallest.id)[0].info["dpi"][0] * 25.4
    assert f"smallest print that scans from 30 cm is {width_mm:.0f} mm" in graph.status(smallest)
    assert not graph.pictures(tiny) and "does NOT scan" in graph.status(tiny)


def test_a_width_needs_its_unit(graph):
    graph.add("QrPrintSize", image=graph.load(plain_code())[0], width="40")
    with pytest.raises(HostError, match="Give a number and a unit"):
        graph.run()
