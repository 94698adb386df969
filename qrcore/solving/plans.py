"""A problem's plans, from the best to the safest."""

from collections.abc import Iterator

import numpy as np

from ..symbol.code import Lock, Problem, Symbol
from .budget import LockedReading
from .costs import square_grid
from .search import Plan, Search


def plans_of(problem: Problem) -> Iterator[Plan]:
    return Search(problem).plans() if problem.symbol is None else _locks_on(problem.symbol, problem)


def _locks_on(symbol: Symbol, problem: Problem) -> Iterator[Plan]:
    """The locks that a given symbol can correct, from the largest. The last is the user's mask, or else no lock."""
    grids = [square_grid(grey, symbol.size) for grey in problem.greys]
    for area in problem.areas:
        used, given_up = LockedReading.of(grids, area, problem).correction_used(symbol)
        is_logo = problem.has_logo and area is problem.areas[0]
        if used <= 1 and not is_logo:
            yield Plan(symbol, Lock(area, given_up))
        elif is_logo or (area is problem.areas[-1] and problem.must_lock):  # It is tried anyway, with nothing given up.
            yield Plan(symbol, Lock(area, np.zeros_like(given_up), is_logo))
    if not problem.must_lock:
        yield Plan(symbol)
