"""The search over versions, levels and rotations for the symbol that is cheapest to draw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..errors import QrError
from ..options.making import Choices
from ..picture import Mask
from ..picture.canvas import GOOD_PITCH
from ..symbol import qart
from ..symbol.code import Lock, Palette, Symbol
from ..symbol.layout import Layout, Role, layout, modules_across, pattern_centres
from ..symbol.stream import smallest_version
from .budget import LockedReading, spending
from .costs import module_costs, square_grid
from .fixed import fixed_modules, levels_of, masks_of, turns_of
from .threshold import threshold_symbol

# A larger version gives the picture more bits, and gives a camera fewer pixels for each. So a symbol's cost is
# multiplied by a power of its width. These are robustness values, and the power at each.
_WIDTH_POWER = (0, 0.2, 0.5, 1), (2.0, 2.5, 6.0, 10.0)
_LOCKED_COST = 1e3  # Against the mean cost of a module. The solver follows a locked area before all else.
_MORE_VERSIONS = 5  # For a locked area, this many versions are tried above the first.
_SAFER = 0.7  # A fallback with the same lock uses at most this share of the error correction that the first used.


@dataclass(frozen=True, eq=False)
class Plan:
    symbol: Symbol
    lock: Lock | None
    price: float
    spent: float = 0  # the share of its error correction that the lock uses


class Search:
    """For one symbol's square, in grey. An animation gives that square from several frames."""

    def __init__(
        self,
        greys: Sequence[np.ndarray],
        priority: Mask,
        text: str,
        robustness: float,
        choices: Choices,
        palette: Palette,
        inverted: bool,
    ) -> None:
        self._greys, self._priority, self._text, self._choices = greys, priority, text, choices
        self._palette, self._inverted = palette, inverted
        self._width_power = float(np.interp(robustness, *_WIDTH_POWER))
        self._grids = cache(lambda n: [square_grid(grey, n) for grey in greys])
        self._costs = cache(self._mean_costs)

    def unlocked(self, versions: range) -> Plan:
        """The version goes up for as long as that lowers the price."""
        level, best = levels_of(self._choices)[0], None
        for version in self._affordable(versions):
            costs = self._costs(modules_across(version))
            symbol = self._solve(layout(version, level), costs[0] - costs[1], turns_of(self._choices))
            plan = Plan(symbol, None, self._price(symbol, costs))
            if best and plan.price >= best.price:
                break
            best = plan
        assert best is not None
        if self._choices.target == "scanner":
            return best
        grey = 255 - self._greys[0] if self._inverted else self._greys[0]
        return replace(
            best, symbol=threshold_symbol(grey, self._priority, self._text, best.symbol.layout, self._choices)
        )

    def locked(self, area: np.ndarray, versions: range, budget: float = 1, solve: bool = True) -> Plan | None:
        """The cheapest plan that leaves `area` alone within `budget`, a share of the error correction, if any does.

        Without `solve`, the first that is likely to is returned, with a blank symbol.
        """
        best = None
        for version in self._affordable(versions)[: _MORE_VERSIONS + 1]:
            n = modules_across(version)
            reading = LockedReading.of(self._grids(n), area, self._palette, self._inverted)
            plans = (self._locked_at(one, area, reading, budget, solve) for one in self._layouts(version))
            plan = next(filter(None, plans), None)
            if best and not (plan and plan.price < best.price):
                break
            best = plan
        return best

    def plans(self, areas: Sequence[np.ndarray], versions: range, must_lock: bool) -> Iterator[Plan]:
        """The best plan, then its fallbacks: the same area with more to spare, each smaller area, and no lock."""
        for area in areas:
            if plan := self.locked(area, versions):
                yield plan
                # The canvas is made for the first plan, and a lower version would need a wider quiet zone.
                versions = range(plan.symbol.version, versions.stop)
                if safer := self.locked(area, versions, _SAFER * plan.spent):
                    yield safer
        if not must_lock:
            yield self.unlocked(versions)

    def _locked_at(
        self, plan: Layout, area: np.ndarray, reading: LockedReading, budget: float, solve: bool
    ) -> Plan | None:
        fixed = fixed_modules(self._text, plan, self._choices.free_space)
        estimates = {}
        for turn in _clearest_turns(plan, reading.modules, turns_of(self._choices)):
            blank = Symbol(self._text, plan.version, plan.level, 0, turn, reading.modules)
            spent, given_up = spending(blank, reading.least_misreads(np.rot90(fixed, turn)))
            if spent <= budget:
                if not solve:
                    return Plan(blank, Lock(area, given_up), 0, spent)
                estimates[turn] = given_up
        if not estimates:
            return None
        costs = self._costs(plan.size) * ~reading.modules
        followed = _LOCKED_COST * costs.mean() * (2 * reading.dark.mean(0) - 1) * reading.modules
        wanted = np.stack([(costs[0] - costs[1] + followed) * ~given_up for given_up in estimates.values()])
        symbol = self._solve(plan, wanted, list(estimates))
        spent, given_up = spending(symbol, reading.misreads(symbol), estimates[symbol.turns])
        return (
            Plan(symbol, Lock(area, given_up), self._price(symbol, costs * ~given_up), spent)
            if spent <= budget
            else None
        )

    def _layouts(self, version: int) -> Iterator[Layout]:
        for level in levels_of(self._choices):
            try:
                if version >= smallest_version(self._text, level, self._choices.free_space):
                    yield layout(version, level)
            except QrError:  # No version holds the text at this level, nor at any higher one.
                return

    def _affordable(self, versions: range) -> range:
        """The first version, and each later one that fits without enlarging the picture."""
        most = (len(self._greys[0]) // GOOD_PITCH - modules_across(0)) // 4
        return range(versions[0], max(min(most + 1, versions.stop), versions[0] + 1))

    def _mean_costs(self, modules: int) -> np.ndarray:
        """[2, n, n]: the cost of each module being light in the symbol, and of its being dark."""
        costs = np.mean([module_costs(grid, self._priority) for grid in self._grids(modules)], 0)
        return costs[::-1] if self._inverted else costs

    def _solve(self, plan: Layout, wanted: np.ndarray, turns: Sequence[int]) -> Symbol:
        choices = self._choices
        return qart.solve(self._text, plan, wanted, free_space=choices.free_space, masks=masks_of(choices), turns=turns)

    def _price(self, symbol: Symbol, costs: np.ndarray) -> float:
        return symbol.size**self._width_power * float(np.where(symbol.modules, costs[1], costs[0]).mean())


def _clearest_turns(plan: Layout, locked: np.ndarray, turns: Sequence[int]) -> list[int]:
    """The rotations that put the least of the finders on `locked` modules, and then spare the corner's alignment."""

    def harm(turn: int) -> tuple[float, bool]:
        on_finders = float(locked[np.rot90(plan.roles, turn) == Role.FINDER].mean())
        row, column, is_finder = pattern_centres(plan.version, turn)[-1]
        return round(on_finders, 2), not is_finder and bool(locked[row - 2 : row + 3, column - 2 : column + 3].any())

    least = min(map(harm, turns))
    return [turn for turn in turns if harm(turn) == least]
