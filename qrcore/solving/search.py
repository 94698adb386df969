"""The search over versions, levels and rotations for the symbol that is cheapest to draw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..options.making import Choices
from ..picture import Mask
from ..picture.canvas import GOOD_PITCH
from ..symbol import qart
from ..symbol.code import Lock, Palette, Symbol
from ..symbol.layout import Layout, Role, capacity, modules_across, pattern_centres
from .budget import LockedReading, spending
from .costs import module_costs, square_grid
from .fixed import fixed_modules, layouts_of, masks_of, turns_of
from .threshold import threshold_symbol

# A larger version gives the picture more bits, and gives a camera fewer pixels for each. So a symbol's cost is
# multiplied by a power of its width. These are robustness values, and the power at each.
_WIDTH_POWER = (0, 0.2, 0.5, 1), (2.0, 2.5, 6.0, 10.0)
_MOST_GAIN = 1.15  # A version is skipped if its width, weighed by the share of bits already free, costs more than this.
_LOCKED_COST = 1e3  # Against the mean cost of a module. The solver follows a locked area before all else.
# For a lock, this many versions above the first are tried before any higher one, since finer modules scan worse.
_NEAR_VERSIONS = 2
_MORE_VERSIONS = 3  # For a face, at most this many are tried.
_MORE_VERSIONS_IF_EXACT = 7  # For a logo, or the user's own mask, this many are.
_MOST_LOCKED = 0.45  # No level can pay for more than this share of the square.
# The shares of the error correction that a lock may be estimated to use, in order of preference. The estimate includes
# a reserve and errs on the safe side, so a share over 1 can still scan.
_BUDGETS = (1.0, 1.13, 1.27)
_SAFER = 0.85  # A fallback with the same lock uses at most this share of the error correction that the first used.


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
        self._layouts = lambda version: layouts_of(text, version, robustness, choices)
        self._costs = cache(self._mean_costs)
        self._readings: dict[tuple[bytes, int], LockedReading] = {}

    def unlocked(self, versions: range) -> Plan:
        """The version goes up for as long as that lowers the price."""
        best = None
        for version in self._affordable(versions):
            costs = self._costs(modules_across(version))
            symbol = self._solve(self._layouts(version)[0], costs[0] - costs[1], turns_of(self._choices))
            plan = Plan(symbol, None, self._price(symbol, costs))
            if best and plan.price >= best.price:
                break
            best = plan
            if not self._may_gain(plan.symbol):
                break
        assert best is not None
        if self._choices.target == "scanner":
            return best
        grey = 255 - self._greys[0] if self._inverted else self._greys[0]
        return replace(
            best, symbol=threshold_symbol(grey, self._priority, self._text, best.symbol.layout, self._choices)
        )

    def locked(self, area: np.ndarray, versions: range, budget: float) -> Plan | None:
        """The cheapest plan that leaves `area` alone within `budget`, a share of the error correction, if any does."""
        best = None
        for version in self._affordable(versions) if area.mean() <= _MOST_LOCKED else ():
            reading = self._reading(area, version)
            plan = next(
                filter(None, (self._locked_at(one, area, reading, budget) for one in self._layouts(version))), None
            )
            if best and not (plan and plan.price < best.price):
                break
            best = plan
        return best

    def plans(self, areas: Sequence[np.ndarray], versions: range, must_lock: bool) -> Iterator[Plan]:
        """The best plan, then its fallbacks: the same area with more to spare, each smaller area, and no lock."""
        for area in areas:
            is_kept = must_lock and area is areas[-1]
            is_exact = is_kept or (self._palette.flat and area is areas[0])
            allowed = versions[: 1 + (_MORE_VERSIONS_IF_EXACT if is_exact else _MORE_VERSIONS)]
            tries = [(versions[: 1 + _NEAR_VERSIONS], budget) for budget in _BUDGETS]
            tries += [(allowed, budget) for budget in (_BUDGETS if is_kept else _BUDGETS[:1])]
            if plan := next(filter(None, (self.locked(area, *one) for one in tries)), None):
                yield plan
                # The canvas is made for the first plan, and a lower version would need a wider quiet zone.
                versions = range(plan.symbol.version, versions.stop)
                if safer := self.locked(area, range(versions.start, allowed.stop), _SAFER * plan.spent):
                    yield safer
        if not must_lock:
            yield (plan := self.unlocked(versions))
            if plan.symbol.version == 1:
                yield from self._other_masks(plan.symbol)

    def could_keep(self, area: np.ndarray, versions: range) -> bool:
        """Whether `area` is small enough to be locked, by an estimate that solves nothing."""
        return any(
            self._estimates(plan, self._reading(area, version), _BUDGETS[0])
            for version in self._affordable(versions[: 1 + _MORE_VERSIONS_IF_EXACT])
            for plan in self._layouts(version)
        )

    def _may_gain(self, symbol: Symbol) -> bool:
        """Whether the next version could be cheaper. Its extra bits matter little once most are free already."""
        fixed = fixed_modules(self._text, symbol.layout, self._choices.free_space).sum() / capacity(
            symbol.version, symbol.level
        )
        growth = (modules_across(symbol.version + 1) / symbol.size) ** self._width_power
        return growth * (1 - fixed) < _MOST_GAIN

    def _other_masks(self, tried: Symbol) -> Iterator[Plan]:
        """Version 1 has no alignment pattern, so decoders trace its edges to find the fourth corner.

        A long run of light modules on an edge defeats that at any strength, and another mask gives other edges.
        """
        costs = self._costs(tried.size)
        for mask in masks_of(self._choices):
            if mask != tried.mask:
                yield Plan(self._solve(tried.layout, costs[0] - costs[1], turns_of(self._choices), [mask]), None, 0)

    def _reading(self, area: np.ndarray, version: int) -> LockedReading:
        key = area.tobytes(), version
        if key not in self._readings:
            self._readings[key] = LockedReading.of(
                self._grids(modules_across(version)), area, self._palette, self._inverted
            )
        return self._readings[key]

    def _estimates(self, plan: Layout, reading: LockedReading, budget: float) -> dict[int, np.ndarray]:
        """The rotations that are likely to stay within `budget`, each with the modules that it would give up."""
        fixed, estimates = fixed_modules(self._text, plan, self._choices.free_space), {}
        for turn in _clearest_turns(plan, reading.modules, turns_of(self._choices)):
            blank = Symbol(self._text, plan.version, plan.level, 0, turn, reading.modules)
            spent, given_up = spending(blank, reading.least_misreads(np.rot90(fixed, turn)))
            if spent <= budget:
                estimates[turn] = given_up
        return estimates

    def _locked_at(self, plan: Layout, area: np.ndarray, reading: LockedReading, budget: float) -> Plan | None:
        if not (estimates := self._estimates(plan, reading, budget)):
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

    def _affordable(self, versions: range) -> range:
        """The first version, and each later one that fits without enlarging the picture."""
        most = (len(self._greys[0]) // GOOD_PITCH - modules_across(0)) // 4
        return range(versions[0], max(min(most + 1, versions.stop), versions[0] + 1))

    def _mean_costs(self, modules: int) -> np.ndarray:
        """[2, n, n]: the cost of each module being light in the symbol, and of its being dark."""
        costs = np.mean([module_costs(grid, self._priority) for grid in self._grids(modules)], 0)
        return costs[::-1] if self._inverted else costs

    def _solve(self, plan: Layout, wanted: np.ndarray, turns: Sequence[int], masks: Sequence[int] = ()) -> Symbol:
        choices = self._choices
        return qart.solve(
            self._text, plan, wanted, free_space=choices.free_space, masks=masks or masks_of(choices), turns=turns
        )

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
