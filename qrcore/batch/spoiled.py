"""Recognises what a spreadsheet writes in a cell in place of its value."""

# ruff: noqa: RUF001  # The Greek and Cyrillic letters are meant.

import re

# Errors are listed by name, in the languages that Excel and LibreOffice translate them to, because their form alone
# cannot tell #WERT! from a text such as #SALE!.
_ERROR_NAMES = (
    "VALUE|WERT|VALEUR|VALOR|VALORE|WAARDE|VÆRDI|VERDI|VÄRDEFEL|ARVO|ARG|HODNOTA|ÉRTÉK|DEĞER|ЗНАЧ|ΤΙΜΗ",
    "REF|BEZUG|RIF|VERW|REFERENCE|REFERENS|VIITTAUS|ADR|ODKAZ|HIV|BAŞV|ССЫЛКА|ΑΝΑΦ",
    "NAME|NOM|NOMBRE|NOME|NAAM|NAVN|NAMN|NIMI|NAZWA|NÁZEV|NÁZOV|NÉV|AD|ИМЯ|ΟΝΟΜΑ",
    "NUM|ZAHL|NÚM|GETAL|OGILTIGT|LUKU|LICZBA|ČÍSLO|SZÁM|SAYI|ЧИСЛО|ΑΡΙΘ",
    "NULL|NUL|NULO|NULLO|NULLA|LEEG|TYHJÄ|SKÄRNING|ZERO|NEPLATNÝ|BOŞ|ПУСТО|ΚΕΝΟ",
    r"\w+/0|DĚLENÍ_NULOU|DELENIENULOU|ZÉRÓOSZTÓ|PUUTTUU|SAKNAS",
    "SPILL|ÜBERLAUF|EPARS|PROPAGATION|DESBORDAMIENTO|ESPANSIONE|OVERLOOP|OVERLOPEN|DESPEJAR|ПЕРЕНОС",
    "CALC|KALK|CALCUL|BEREKENEN|ВЫЧИСЛ|FIELD|FELD|CHAMP|CAMPO",
    "ERROR|BLOCKED|BUSY|CONNECT|EXTERNAL|PYTHON|TIMEOUT|UNKNOWN",
)
_ERROR = re.compile(
    rf"""\#[¡¿]?({"|".join(_ERROR_NAMES)})[!?]
      | \#[^\W\d][/.][^\W\d]!?                                         # #N/A and its translations
      | \#(NV|YOK|HIÁNYZIK|NENÍ_K_DISPOZICI|NEDOSTUPNÝ|GETTING_DATA)   # errors that have no closing mark
    """,
    re.VERBOSE,
)
_LIBREOFFICE_ERROR = re.compile(r"(Err|Fehler) ?:5\d\d")
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d{2,3}")
_TOO_NARROW = re.compile("#{3,}")


def remedy_if_spoiled(cell: str) -> str | None:
    """How to get the cell's real value back, or None if the cell holds it."""
    if (_ERROR.fullmatch(cell) and cell.isupper()) or _LIBREOFFICE_ERROR.fullmatch(cell):
        return "Correct its formula."
    if _ROUNDED_NUMBER.fullmatch(cell):
        return "Format the column as text, and type the number again."
    return "Widen the column, and save the table again." if _TOO_NARROW.fullmatch(cell) else None
