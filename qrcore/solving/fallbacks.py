"""The codes to try next, if one cannot be made to scan."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ..symbol.code import Code, Problem
from .plans import plans_of
from .search import Plan


def with_plan(code: Code, problem: Problem, plan: Plan) -> Code:
    """`code` with the symbol and the lock of `plan`, and a note if that locks less than was wanted."""
    locks_everything = not problem.areas or (plan.lock is not None and plan.lock.area is problem.areas[0])
    notes = tuple(note for note in code.notes if note != problem.too_large_note)
    notes = notes if locks_everything else (*notes, problem.too_large_note)
    return replace(code, symbol=plan.symbol, lock=plan.lock, notes=notes)


def fallbacks_of(code: Code) -> Iterator[Code]:
    """The plans that follow the code's own. Each is solved only when it is asked for."""
    if problem := code.problem:
        for plan in islice(plans_of(problem), 1, None):
            yield replace(with_plan(code, problem, plan), problem=None)
