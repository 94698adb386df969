"""CSS custom properties, and the `var()` function that reads them."""

import tinycss2

from .markup import Undrawable

MOST_CHARACTERS = 100_000  # in a value, once its variables are filled in


class Variables:
    """The custom properties that are in force at one element."""

    def __init__(self, inherited: dict[str, str], declared: dict[str, str]) -> None:
        self.values = {name: value for name, value in inherited.items() if name not in declared}
        self._unread = dict(declared)
        for name in declared:
            self._value_of(name)

    def fill(self, value: str) -> str | None:
        """The value with each `var()` replaced. None if one has neither a definition nor a fallback."""
        if "var(" not in value.lower():
            return value.strip()
        filled = ""
        for token in tinycss2.parse_component_value_list(value, skip_comments=True):
            part = token.serialize()
            if token.type == "function" and token.lower_name == "var":
                name, comma, fallback = tinycss2.serialize(token.arguments).partition(",")
                if (part := self._value_of(name.strip())) is None and comma:
                    part = self.fill(fallback)
            elif token.type == "function":
                arguments = self.fill(tinycss2.serialize(token.arguments))
                part = None if arguments is None else f"{token.name}({arguments})"
            if part is None:
                return None
            filled += part
            if len(filled) > MOST_CHARACTERS:
                raise Undrawable(f"has a CSS value of over {MOST_CHARACTERS} characters. Export it as PNG.")
        return filled.strip()

    def _value_of(self, name: str) -> str | None:
        """Each declaration is read once, so one that refers to itself finds no value."""
        if name in self._unread and (value := self.fill(self._unread.pop(name))) is not None:
            self.values[name] = value
        return self.values.get(name)
