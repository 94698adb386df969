"""Payloads, as their formats spell them."""

from urllib.parse import parse_qs, urlsplit

import pytest
from ordinary import cli, cli_json

from qrcore import QrError
from qrcore.payloads import FIELDS, payload


@pytest.mark.parametrize(
    ("kind", "fields", "text"),
    [
        ("url", {"url": " https://example.com/a#b\n"}, "https://example.com/a#b"),
        ("url", {"url": "example.com:8080/my menu?a=%20"}, "https://example.com:8080/my%20menu?a=%20"),
        ("url", {"url": "localhost:8188"}, "https://localhost:8188"),
        ("url", {"url": "tel:12345"}, "tel:12345"),
        ("url", {"url": "SMS:112?body=hi"}, "SMS:112?body=hi"),
        ("url", {"url": "viber:442079460000"}, "viber:442079460000"),
        ("url", {"url": "example.com/@ada"}, "https://example.com/@ada"),
        ("url", {"url": "spotify:track:1"}, "spotify:track:1"),
        ("wifi", {"ssid": "Café", "password": 'a;b:c\\d,"e"'}, r"WIFI:T:WPA;S:Café;P:a\;b\:c\\d\,\"e\";;"),
        ("wifi", {"ssid": "a,b ", "password": "x;", "hidden": True}, r"WIFI:T:WPA;S:a\,b ;P:x\;;H:true;;"),
        ("wifi", {"ssid": "Open", "password": "", "security": "none"}, "WIFI:T:nopass;S:Open;;"),
        ("wifi", {"ssid": "New\n", "password": " pass \r\n", "security": "WPA3"}, "WIFI:T:SAE;S:New;P: pass ;;"),
        ("wifi", {"ssid": "a", "password": "b", "security": "wpa2"}, "WIFI:T:WPA;S:a;P:b;;"),
        ("wifi", {"ssid": "Old", "password": "12345", "security": "WEP"}, "WIFI:T:WEP;S:Old;P:12345;;"),
        ("email", {"to": "a+b@example.com; c?d@example.com"}, "mailto:a+b@example.com,c%3Fd@example.com"),
        ("email", {"to": "a@example.com", "body": "one\ntwo"}, "mailto:a@example.com?body=one%0D%0Atwo"),
        ("phone", {"number": "+44 (0)20 7946-0000"}, "tel:+442079460000"),
        ("phone", {"number": "(020) 7946.0000"}, "tel:02079460000"),
        ("phone", {"number": "*100#"}, "tel:*100%23"),
        ("sms", {"number": "+1 555 0100", "message": "At 10:30; ok?"}, "SMSTO:+15550100:At 10:30; ok?"),
        ("location", {"latitude": 0, "longitude": -0.0}, "geo:0,0"),
        ("location", {"latitude": "-33,8568", "longitude": 150}, "geo:-33.8568,150"),
    ],
)
def test_payload(kind, fields, text):
    assert payload(kind, **fields) == text


def test_an_emails_subject_and_body_come_back():
    text = payload("email", to="a@example.com", subject="Q&A=ja?", body="100% 欢迎 + #1")
    assert parse_qs(urlsplit(text).query) == {"subject": ["Q&A=ja?"], "body": ["100% 欢迎 + #1"]}


def test_no_field_of_a_vcard_can_start_another():
    text = payload(
        "vcard",
        first_name="Ada;",
        last_name="King, Jr.",
        organisation="A\\B",
        url="example.com/a,b",
        street="1 Road\nFlat 2",
        note="Hi\r\nEND:VCARD",
    )
    assert text.split("\r\n") == [
        "BEGIN:VCARD",
        "VERSION:3.0",
        r"N:King\, Jr.;Ada\;",
        r"FN:Ada\; King\, Jr.",
        r"ORG:A\\B",
        "URL:https://example.com/a%2Cb",
        r"ADR:;;1 Road\nFlat 2;;;;",
        r"NOTE:Hi\nEND:VCARD",
        "END:VCARD",
    ]


def test_every_field_of_a_vcard_is_used():
    text = payload("vcard", **{name: f"my-{name}" for name in FIELDS["vcard"]})
    assert all(f"my-{name}" in text for name in FIELDS["vcard"])


@pytest.mark.parametrize(
    ("kind", "fields", "cause"),
    [
        ("fax", {}, "Choose one of: url"),
        ("url", {"url": ""}, "url is empty"),
        ("url", {"url": "  "}, "url is empty"),
        ("url", {"url": "ada@example.com"}, "email address"),
        ("url", {"url": r"C:\menu.pdf"}, "not a link"),
        ("wifi", {"ssid": "a"}, "WPA network needs a password"),
        ("wifi", {"ssid": "a", "password": "", "security": "WEP"}, "WEP network needs a password"),
        ("wifi", {"ssid": "a", "password": "\n", "security": "WPA3"}, "WPA3 network needs a password"),
        ("url", {"url": "two words"}, "not a link"),
        ("url", {"url": "https://[oops"}, "not a link"),
        ("wifi", {"ssid": "a", "pasword": "b"}, "Choose one of: ssid, password"),
        ("wifi", {"ssid": "a", "password": "b", "security": "none"}, "Clear the password"),
        ("wifi", {"ssid": "a", "hidden": "false"}, "Give a bool"),
        ("wifi", {"ssid": "caf\udce9"}, "not UTF-8"),
        ("vcard", {"phone": "1"}, "no name"),
        ("email", {"to": "nobody"}, "not an email address"),
        ("phone", {"number": "call me"}, "not a phone number"),
        ("phone", {"number": 7946}, "Give a str"),
        ("location", {"latitude": 91, "longitude": 0}, "from -90 to 90"),
        ("location", {"latitude": 0, "longitude": "east"}, "from -180 to 180"),
    ],
)
def test_refusal(kind, fields, cause):
    with pytest.raises(QrError, match=cause):
        payload(kind, **fields)


def test_the_command_takes_each_kinds_fields_and_no_others():
    assert cli_json("payload", "location", "--latitude", "-1.5", "--longitude", "2") == (
        0,
        {"text": "geo:-1.5,2", "ok": True},
    )
    _, reply = cli_json("payload", "wifi", "--ssid", "a", "--hidden", "--security", "none")
    assert reply["text"] == "WIFI:T:nopass;S:a;H:true;;"
    assert cli("payload", "phone", "--number", "1", "--ssid", "a").status == 2
