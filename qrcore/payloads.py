"""Texts that make a phone do something: open a link, join a network, add a contact, write, call or show a place."""

import inspect
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urlsplit

from segno import helpers

from .errors import QrError, require_choice, require_range

SECURITIES = ("WPA", "WEP", "none")

_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_ADDRESS = re.compile(r"[^\s@<>]+@[^\s@<>]+")


def _url(url: str) -> str:
    url = url.strip().strip("\u200b\ufeff")
    # A colon before digits is a port, as in example.com:8080, not the end of a scheme.
    if not re.match(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", url, re.IGNORECASE):
        url = "https://" + url.removeprefix("//")
    try:
        parts = urlsplit(url)
        valid = parts.scheme not in ("http", "https") or bool(re.fullmatch(r"\S+", parts.netloc))
    except ValueError:
        valid = False
    if not valid or _LINE_BREAK.search(url):
        raise QrError(f"{url!r} is not a link. Give one such as https://example.com/page.")
    return re.sub(r'[\s\x00-\x1f"<>]', lambda found: quote(found[0]), url)


def _wifi(ssid: str, password: str = "", security: str = "WPA", hidden: bool = False) -> str:
    require_choice("security", security, SECURITIES)
    if security == "none" and password:
        raise QrError("A network with security none has no password. Clear the password, or choose WPA.")
    data = helpers.make_wifi_data(ssid, password or None, security if password else "nopass", hidden)
    # segno leaves commas unescaped, and a hidden network without the closing semicolon.
    return data.replace(",", "\\,") + ";" * (hidden and not data.endswith(";;"))


def _vcard(
    first_name: str = "",
    last_name: str = "",
    organisation: str = "",
    title: str = "",
    phone: str = "",
    email: str = "",
    url: str = "",
    street: str = "",
    city: str = "",
    region: str = "",
    postcode: str = "",
    country: str = "",
    note: str = "",
) -> str:
    shown = f"{first_name.strip()} {last_name.strip()}".strip() or organisation.strip()
    if not shown:
        raise QrError("The contact has no name. Give a first name, a last name or an organisation.")
    # segno escapes only commas and semicolons, and nothing in N. It would escape them in the URL too, which is not
    # text (RFC 2426, 3.6.8), so there they are percent-encoded.
    name = ";".join(re.sub("[,;]", r"\\\g<0>", _card_text(part)) for part in (last_name, first_name))
    texts = {"org": organisation, "title": title, "phone": phone, "email": email, "memo": note}
    texts |= {"street": street, "city": city, "region": region, "zipcode": postcode, "country": country}
    link = re.sub(r"[,;\\]", lambda found: quote(found[0]), _url(url)) if url.strip() else None
    escaped: dict[str, Any] = {key: _card_text(value) for key, value in texts.items()}
    return helpers.make_vcard_data(name, _card_text(shown), url=link, **escaped).removesuffix("\r\n")


def _card_text(value: str) -> str:
    return _LINE_BREAK.sub(r"\\n", value.strip().replace("\\", "\\\\"))


def _email(to: str, subject: str = "", body: str = "") -> str:
    addresses = [address.strip() for address in re.split("[,;]", to) if address.strip()]
    if not addresses or not all(map(_ADDRESS.fullmatch, addresses)):
        raise QrError(f"{to!r} is not an email address. Give one such as ada@example.com, or several with commas.")
    recipients = [quote(address, safe="@+") for address in addresses]  # segno leaves these as they are
    subject, body = _LINE_BREAK.sub(" ", subject), _LINE_BREAK.sub("\r\n", body)  # RFC 6068, 5
    data = helpers.make_make_email_data(recipients, subject=subject or None, body=body or None)
    return data if subject else data.replace("&body=", "?body=")  # segno opens a lone body with &


def _phone(number: str) -> str:
    return "tel:" + _dialled(number).replace("#", "%23")


def _sms(number: str, message: str = "") -> str:
    """ZXing's form, where all after the second colon is the message, so that nothing needs escaping."""
    return f"SMSTO:{_dialled(number)}:{message}"


def _dialled(number: str) -> str:
    # The (0) in +44 (0)20 is dialled only from inside the country.
    digits = re.sub(r"^\s*(\+\d+)[\s-]*\(0\)", r"\1", number)
    digits = re.sub(r"[\s()./\-\u2010-\u2015\u202a-\u202e]", "", digits)
    if not re.fullmatch(r"\+?[0-9*#]+", digits):
        raise QrError(f"{number!r} is not a phone number. Give digits, such as +44 20 7946 0000.")
    return digits


def _location(latitude: float, longitude: float) -> str:
    return helpers.make_geo_data(_degrees("latitude", latitude, 90), _degrees("longitude", longitude, 180))


def _degrees(name: str, value: float | str, most: int) -> float:
    if isinstance(value, str) and re.fullmatch(r"\s*[+-]?\d+([.,]\d+)?\s*", value):
        value = float(value.replace(",", "."))
    require_range(name, value, -most, most)
    return round(float(value), 8) + 0.0  # never "-0"


_KINDS: dict[str, Callable[..., str]] = {
    "url": _url,
    "wifi": _wifi,
    "vcard": _vcard,
    "email": _email,
    "phone": _phone,
    "sms": _sms,
    "location": _location,
}

FIELDS = {kind: tuple(inspect.signature(build).parameters) for kind, build in _KINDS.items()}
"""The fields of each kind. All are strings, except `hidden` (a bool), `latitude` and `longitude` (numbers)."""


def payload(kind: str, **fields: str | float | bool | None) -> str:
    """The text of a code of that kind. A field that is None or empty counts as left out."""
    require_choice("kind", kind, _KINDS)
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    for name in given:
        require_choice(f"A field of {kind}", name, FIELDS[kind])
    for name, parameter in inspect.signature(_KINDS[kind]).parameters.items():
        if name not in given and parameter.default is parameter.empty:
            raise QrError(f"The {name} is empty, and a {kind} code needs it. Fill it in.")
        if re.search("[\ud800-\udfff]", str(given.get(name))):
            raise QrError(f"The {name} holds bytes that are not UTF-8. Type or paste it again.")
        if name in given and parameter.annotation is not float and not isinstance(given[name], parameter.annotation):
            raise QrError(f"{name} cannot be {given[name]!r}. Give a {parameter.annotation.__name__}.")
    return _KINDS[kind](**given)
