"""Texts that make a phone do something: open a link, join a network, add a contact, write, call or show a place."""

import inspect
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urlsplit

from segno import helpers

from .errors import QrError, require_choice, require_range

_WIFI_TYPES = {"WPA": "WPA", "WEP": "WEP", "none": "nopass", "WPA3": "SAE"}  # The value of the code's T: field.
SECURITIES = tuple(_WIFI_TYPES)
_SECURITY_NAMES = {name.lower(): name for name in SECURITIES} | {"wpa2": "WPA", "sae": "WPA3", "nopass": "none"}

# Schemes that are followed by a number, which could be mistaken for a port.
_NUMBER_SCHEMES = ("tel", "sms", "smsto", "mms", "mmsto", "fax", "callto", "facetime", "facetime-audio", "sip", "skype")
_WINDOWS_PATH = re.compile(r"[a-zA-Z]:[\\/]")
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_ADDRESS = re.compile(r"[^\s@<>]+@[^\s@<>]+")


def _url(url: str) -> str:
    url = url.strip().strip("\u200b\ufeff")
    if not _has_scheme(url):
        if _ADDRESS.fullmatch(url) and "/" not in url:
            raise QrError(f"{url!r} is an email address, not a link. Choose the kind email, or put mailto: before it.")
        url = "https://" + url.removeprefix("//")
    try:
        parts = urlsplit(url)
        valid = parts.scheme not in ("http", "https") or bool(re.fullmatch(r"\S+", parts.netloc))
    except ValueError:
        valid = False
    if not valid or _LINE_BREAK.search(url) or _WINDOWS_PATH.match(url):
        raise QrError(f"{url!r} is not a link. Give one such as https://example.com/page.")
    return re.sub(r'[\s\x00-\x1f"<>]', lambda found: quote(found[0]), url)


def _has_scheme(url: str) -> bool:
    """Tells a scheme, as in tel:12345, from a host and its port, as in example.com:8080."""
    found = re.match(r"([a-z][a-z0-9+.-]*):(\d{1,5}(?:[/?#]|$))?", url, re.IGNORECASE)
    return found is not None and (found[2] is None or found[1].lower() in _NUMBER_SCHEMES)


def _wifi(ssid: str, password: str = "", security: str = "WPA", hidden: bool = False) -> str:
    security = _SECURITY_NAMES.get(security.strip().lower(), security)
    require_choice("security", security, SECURITIES)
    ssid, password = ssid.strip("\r\n"), password.strip("\r\n")  # Spaces can be part of either; line breaks cannot.
    if security == "none" and password:
        raise QrError("A network with security none has no password. Clear the password, or choose WPA.")
    if security != "none" and not password:
        raise QrError(f"A {security} network needs a password. Give it, or set security to none for an open network.")
    data = helpers.make_wifi_data(ssid, password or None, _WIFI_TYPES[security], hidden)
    # segno does not escape commas, and leaves out the closing semicolon of a hidden network.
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
    recipients = [quote(address, safe="@+") for address in addresses]  # segno does not escape addresses.
    subject, body = _LINE_BREAK.sub(" ", subject), _LINE_BREAK.sub("\r\n", body)  # RFC 6068, 5
    data = helpers.make_make_email_data(recipients, subject=subject or None, body=body or None)
    return data if subject else data.replace("&body=", "?body=")  # Without a subject, segno omits the ?.


def _phone(number: str) -> str:
    return "tel:" + _dialled(number).replace("#", "%23")


def _sms(number: str, message: str = "") -> str:
    """Uses ZXing's format. Everything after the second colon is the message, so nothing needs escaping."""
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
    return round(float(value), 8) + 0.0  # Adding 0.0 turns -0 into 0.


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
        if parameter.default is parameter.empty and not str(given.get(name, "")).strip():
            raise QrError(f"The {name} is empty, and a {kind} code needs it. Fill it in.")
        if re.search("[\ud800-\udfff]", str(given.get(name))):
            raise QrError(f"The {name} contains bytes that are not UTF-8. Type or paste it again.")
        if name in given and parameter.annotation is not float and not isinstance(given[name], parameter.annotation):
            raise QrError(f"{name} cannot be {given[name]!r}. Give a {parameter.annotation.__name__}.")
    return _KINDS[kind](**given)
