"""Linking a code to the codes to try next, in case it cannot be made to scan."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from ..symbol.code import Code
from .locks import Subject
from .search import Plan


def with_fallbacks(code: Code, subject: Subject, plan: Plan, fallbacks: Iterator[Plan]) -> Code:
    """`code` with the symbol and the lock of `plan`. Each fallback is solved only when it is first asked for."""

    @cache
    def fallback() -> Code | None:
        following = next(fallbacks, None)
        return None if following is None else with_fallbacks(code, subject, following, fallbacks)

    locks_everything = not subject.areas or (plan.lock is not None and plan.lock.area is subject.areas[0])
    notes = code.notes if locks_everything else (*code.notes, subject.too_large_note)
    return replace(code, symbol=plan.symbol, lock=plan.lock, notes=notes, fallback=fallback)
