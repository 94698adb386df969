"""Print the text of a link, Wi-Fi, contact, email, phone, SMS or location code.

examples:
  qr-atelier payload location --latitude 48.8584 --longitude 2.2945
  qr-atelier payload wifi --ssid Studio --password 'a;b' | qr-atelier make cat.jpg --text-file - -o wifi.png
"""

from argparse import ArgumentParser, Namespace

from ...payloads import FIELDS, SECURITIES, payload
from ...progress import Progress
from ..terminal import Reply
from ..words import add_words

_NAMES = tuple(dict.fromkeys(name for fields in FIELDS.values() for name in fields))


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s KIND [--FIELD VALUE]... [--json]"
    add_words(parser, "KIND", f"One of: {', '.join(FIELDS)}.")
    group = parser.add_argument_group("fields, and the kinds that have them")
    for name in _NAMES:
        flag, kinds = "--" + name.replace("_", "-"), ", ".join(kind for kind in FIELDS if name in FIELDS[kind])
        if name == "hidden":
            group.add_argument(flag, action="store_const", const=True, help=kinds)
        else:
            group.add_argument(flag, metavar="|".join(SECURITIES) if name == "security" else None, help=kinds)


def run(args: Namespace, progress: Progress) -> Reply:
    text = payload(" ".join(args.words), **{name: getattr(args, name) for name in _NAMES})
    return Reply(text, {"text": text}, verbatim=True)
