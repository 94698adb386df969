"""What a symbol can be solved for. A new target is a row of `TARGETS` and a choice of `Choices.target`."""

from collections.abc import Callable
from dataclasses import dataclass

from ..symbol.code import Problem, Symbol
from .threshold import threshold_symbol


@dataclass(frozen=True)
class Target:
    choose: Callable[[Problem, Symbol], Symbol]  # It is given the symbol that is cheapest to draw.
    faces: str  # `Choices.faces`, unless the user chooses
    finds_cutouts: bool


def _by_threshold(problem: Problem, cheapest: Symbol) -> Symbol:
    grey = 255 - problem.greys[0] if problem.inverted else problem.greys[0]
    return threshold_symbol(grey, problem.priority, problem.text, cheapest.layout, problem.choices)


TARGETS = {
    "scanner": Target(lambda problem, cheapest: cheapest, faces="spare", finds_cutouts=True),
    "threshold": Target(_by_threshold, faces="ignore", finds_cutouts=False),  # as in the papers
}
