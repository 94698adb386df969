"""The search over versions, levels and rotations for the symbol that is cheapest to draw."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..picture.canvas import GOOD_PITCH
from ..picture.resize import resize
from ..render.media import MEDIA
from ..symbol import qart
from ..symbol.code import Lock, Problem, Symbol
from ..symbol.layout import Layout, Role, capacity, modules_across, pattern_centres, version_across
from .budget import LockedReading
from .costs import framing_costs, module_costs, square_grid
from .fixed import fixed_modules, layouts_of, masks_of, turns_of
from .targets import TARGETS

# A larger version has more free bits but smaller modules, which scan worse. So a symbol's cost is multiplied by a power
# of its width. The first tuple has robustness values, and the second has the power at each.
_WIDTH_POWER = (0, 0.2, 0.5, 1), (2.0, 2.5, 6.0, 10.0)
# The next version is tried only if its penalty for width, times the share of data bits already free, is under this.
_MOST_PENALTY = 1.15
_LOCKED_COST = 1e3  # A locked module costs this many times the mean, so the solver follows a locked area first.

# A lock may need a higher version than the lowest that is allowed. These count the versions above that one.
_NEAR_VERSIONS = 2  # These are tried first, even as a last resort, since smaller modules scan worse.
_MORE_VERSIONS = 3  # This is the limit for a face.
_MORE_VERSIONS_IF_EXACT = 7  # This is the limit for a logo, or for the user's own mask.
_MOST_LOCKED = 0.45  # No level can correct a lock that covers more than this share of the square.
# A budget is the share of the error correction that a lock may use, by our estimate. That includes a reserve for
# ordinary misreads, so a lock that is over 1 may still scan. It is then a last resort, up to this share.
_LAST_RESORT = 1.27
# The budget of a logo, for each robustness. The code around it has full contrast, and so needs less of that reserve.
_LOGO_BUDGET = (0.2, 0.5, 0.9), (1.18, 1.13, 0.95)
_AMONG_STROKES = 0.8  # A medium's strokes have less contrast, so a logo among them gets this share of that budget.
_ALIGNMENT_WEIGHT = 1.5  # Against a finder's. Decoders read a tilted code badly without that alignment pattern.
_AS_QUIET = 0.25  # That pattern may lie on this much more priority than it must.
_SAFER = 0.85  # A fallback with the same lock uses at most this share of the error correction that the first used.


@dataclass(frozen=True, eq=False)
class Plan:
    """A solved symbol, and the area that it leaves untouched."""

    symbol: Symbol
    lock: Lock | None = None
    cost: float = 0  # how much drawing it would change the picture, with the penalty for its width
    correction_used: float = 0  # the share of its error correction that the lock uses


class Search:
    """Finds the plans for a problem."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._text, self._choices = problem, problem.text, problem.choices
        self._width_power = float(np.interp(problem.robustness, *_WIDTH_POWER))
        self._logo_budget = float(np.interp(problem.robustness, *_LOGO_BUDGET))
        self._logo_budget *= _AMONG_STROKES if MEDIA[problem.medium].redraws else 1
        self._grids = cache(lambda n: [square_grid(grey, n) for grey in problem.greys])
        self._layouts = lambda version: layouts_of(problem.text, version, problem.robustness, problem.choices)
        self._costs = cache(self._mean_costs)
        self._readings: dict[tuple[bytes, int], LockedReading] = {}
        self._plans: dict[tuple[object, ...], Plan] = {}

    def unlocked(self, versions: range) -> Plan:
        """The cheapest plan with no lock. The version goes up for as long as that lowers the cost."""
        best = None
        for version in self._fitting(versions):
            costs = self._costs(modules_across(version))
            symbol = self._solve(self._layouts(version)[0], costs[0] - costs[1], self._quiet_turns(version))
            plan = Plan(symbol, None, self._total_cost(symbol, costs))
            if best and plan.cost >= best.cost:
                break
            best = plan
            if not self._is_worth_growing(plan.symbol):
                break
        assert best is not None
        return replace(best, symbol=TARGETS[self._choices.target].choose(self._problem, best.symbol))

    def plans(self) -> Iterator[Plan]:
        """The best plan, then its fallbacks.

        Each area gets its best plan, and then one that uses less error correction. A plan with no lock comes
        last, unless the last area is the user's own mask.
        """
        areas, versions, must_lock = self._problem.areas, self._problem.versions, self._problem.must_lock
        for area in areas:
            is_kept = must_lock and area is areas[-1]
            is_exact = is_kept or self._is_logo(area)
            near = versions[: 1 + _NEAR_VERSIONS]
            allowed = versions[: 1 + (_MORE_VERSIONS_IF_EXACT if is_exact else _MORE_VERSIONS)]
            share = 1 if is_exact else MEDIA[self._problem.medium].lock_budget
            budget = self._logo_budget if self._is_logo(area) else share
            if plan := (
                self._best(area, near, budget)
                or self._safest(area, near, share * _LAST_RESORT)
                or self._best(area, allowed, share)
                or (self._safest(area, allowed, _LAST_RESORT) if is_kept else None)
            ):
                yield plan
                # The canvas is made for the first plan, and a lower version would need a wider quiet zone.
                versions = range(plan.symbol.version, versions.stop)
                if safer := self._best(area, range(versions.start, allowed.stop), _SAFER * plan.correction_used):
                    yield safer
        if not must_lock:
            yield (plan := self.unlocked(versions))
            if plan.symbol.version == 1:
                yield from self._other_masks(plan.symbol)

    def could_keep(self, area: np.ndarray, versions: range) -> bool:
        """Whether `area` is small enough to be locked. This is a quick estimate, and no symbol is solved."""
        return any(self._hopeful(area, versions[: 1 + _MORE_VERSIONS_IF_EXACT], 1))

    def can_keep(self, area: np.ndarray, versions: range) -> bool:
        """Whether a symbol of a low version was found that locks `area` with its whole reserve left."""
        return any(self._locked(area, versions[: 1 + _MORE_VERSIONS], 1))

    def fits_logo(self, area: np.ndarray, solve: bool) -> bool:
        """Whether the first version can leave a logo's `area` alone: by a quick estimate, or else by solving it."""
        find = self._locked if solve else self._hopeful
        return any(find(area, self._problem.versions[:1], self._logo_budget))

    def _best(self, area: np.ndarray, versions: range, budget: float) -> Plan | None:
        """The cheapest plan that leaves `area` alone within `budget`, if any does."""
        if self._is_logo(area):  # No picture is left to follow, so the safest level in the lowest version is best.
            return _first(self._safest(area, range(one, one + 1), budget) for one in self._fitting(versions))
        best = None
        for version in self._fitting(versions):
            plan = _first(self._locked(area, range(version, version + 1), budget))
            if best and not (plan and plan.cost < best.cost):
                break
            best = plan
        return best

    def _safest(self, area: np.ndarray, versions: range, budget: float) -> Plan | None:
        """The plan that uses the least error correction, allowing for the smaller modules of a higher version."""
        plans = self._locked(area, versions, budget)
        return min(plans, key=lambda plan: plan.correction_used**2 * plan.symbol.size, default=None)

    def _locked(self, area: np.ndarray, versions: range, budget: float) -> Iterator[Plan]:
        """Each plan that leaves `area` alone within `budget`, from the lowest version and level."""
        plans = (self._locked_at(area, *hopeful) for hopeful in self._hopeful(area, versions, budget))
        return (plan for plan in plans if plan.correction_used <= budget)

    def _hopeful(
        self, area: np.ndarray, versions: range, budget: float
    ) -> Iterator[tuple[Layout, LockedReading, dict[int, np.ndarray]]]:
        """Each layout that is likely to stay within `budget`, with how the lock reads, and `_turns_in_budget`."""
        for version in self._fitting(versions) if area.mean() <= _MOST_LOCKED else ():
            reading = self._reading(area, version)
            clearest = _clearest_turns(self._layouts(version)[0], reading.modules, turns_of(self._choices))
            for layout in self._layouts(version):
                if turns := self._turns_in_budget(layout, reading, clearest, budget):
                    yield layout, reading, turns

    def _quiet_turns(self, version: int) -> list[int]:
        """The rotations that keep the fourth corner's alignment pattern off the subject."""
        priority, turns = resize(self._problem.priority, (modules_across(version),) * 2), turns_of(self._choices)
        under = [_under_alignment(priority, version, turn) / 25 for turn in turns]
        return [turn for turn, mean in zip(turns, under, strict=True) if mean <= min(under) + _AS_QUIET]

    def _is_logo(self, area: np.ndarray) -> bool:
        return self._problem.has_logo and area is self._problem.areas[0]

    def _is_worth_growing(self, symbol: Symbol) -> bool:
        """Whether the next version could be cheaper. Its extra bits matter little once most are free already."""
        fixed_bits = fixed_modules(self._text, symbol.layout, self._choices.free_space).sum()
        free_share = 1 - fixed_bits / capacity(symbol.version, symbol.level)
        penalty = (modules_across(symbol.version + 1) / symbol.size) ** self._width_power
        return penalty * free_share < _MOST_PENALTY

    def _other_masks(self, tried: Symbol) -> Iterator[Plan]:
        """Fallbacks for version 1, with each other mask.

        Version 1 has no alignment pattern, so decoders trace its edges to find the fourth corner. A long run of light
        modules on an edge defeats that at any strength, and another mask gives other edges.
        """
        costs = self._costs(tried.size)
        for mask in masks_of(self._choices):
            if mask != tried.mask:
                yield Plan(self._solve(tried.layout, costs[0] - costs[1], turns_of(self._choices), [mask]))

    def _reading(self, area: np.ndarray, version: int) -> LockedReading:
        key = area.tobytes(), version
        if key not in self._readings:
            self._readings[key] = LockedReading.of(self._grids(modules_across(version)), area, self._problem)
        return self._readings[key]

    def _turns_in_budget(
        self, layout: Layout, reading: LockedReading, turns: Sequence[int], budget: float
    ) -> dict[int, np.ndarray]:
        """The rotations that are likely to stay within `budget`, each with the modules that it would give up."""
        fixed = fixed_modules(self._text, layout, self._choices.free_space)
        estimates = {turn: reading.least_correction(layout, turn, np.rot90(fixed, turn)) for turn in turns}
        return {turn: given_up for turn, (used, given_up) in estimates.items() if used <= budget}

    def _locked_at(
        self, area: np.ndarray, layout: Layout, reading: LockedReading, turns: dict[int, np.ndarray]
    ) -> Plan:
        key = reading, layout, *turns
        if key not in self._plans:
            self._plans[key] = self._solved_around(area, layout, reading, turns)
        return self._plans[key]

    def _solved_around(
        self, area: np.ndarray, layout: Layout, reading: LockedReading, turns: dict[int, np.ndarray]
    ) -> Plan:
        is_plain = self._is_logo(area) and not MEDIA[self._problem.medium].redraws
        costs = (
            framing_costs(reading.modules, reading.dark) if is_plain else self._costs(layout.size)
        ) * ~reading.modules
        followed = _LOCKED_COST * costs.mean() * (2 * reading.dark.mean(0) - 1) * reading.modules
        wanted = np.stack([(costs[0] - costs[1] + followed) * ~given_up for given_up in turns.values()])
        symbol = self._solve(layout, wanted, list(turns))
        used, given_up = reading.correction_used(symbol, turns[symbol.turns])
        return Plan(
            symbol, Lock(area, given_up, self._is_logo(area)), self._total_cost(symbol, costs * ~given_up), used
        )

    def _fitting(self, versions: range) -> range:
        """The first version, and each later one that fits without enlarging the picture."""
        most = version_across(len(self._problem.greys[0]) // GOOD_PITCH)
        return range(versions[0], max(min(most + 1, versions.stop), versions[0] + 1))

    def _mean_costs(self, modules: int) -> np.ndarray:
        """[2, n, n]: the cost of each module being light in the symbol, and of its being dark."""
        priority, contrast = self._problem.priority, MEDIA[self._problem.medium].contrast
        costs = np.mean([module_costs(grid, priority, contrast) for grid in self._grids(modules)], 0)
        return costs[::-1] if self._problem.inverted else costs

    def _solve(self, layout: Layout, wanted: np.ndarray, turns: Sequence[int], masks: Sequence[int] = ()) -> Symbol:
        choices = self._choices
        return qart.solve(
            self._text, layout, wanted, free_space=choices.free_space, masks=masks or masks_of(choices), turns=turns
        )

    def _total_cost(self, symbol: Symbol, costs: np.ndarray) -> float:
        return symbol.size**self._width_power * float(np.where(symbol.modules, costs[1], costs[0]).mean())


def _first(plans: Iterable[Plan | None]) -> Plan | None:
    return next(filter(None, plans), None)


def _under_alignment(values: np.ndarray, version: int, turn: int) -> float:
    """The sum of `values` ([n, n]) under the fourth corner's alignment pattern."""
    row, column, is_finder = pattern_centres(version, turn)[-1]
    return 0 if is_finder else float(values[row - 2 : row + 3, column - 2 : column + 3].sum())


def _clearest_turns(layout: Layout, locked: np.ndarray, turns: Sequence[int]) -> list[int]:
    """The rotations that put the least of the finders, and of the fourth corner's alignment pattern, on the lock."""

    def overlap(turn: int) -> int:
        on_alignment = _under_alignment(locked, layout.version, turn)
        return int(locked[np.rot90(layout.roles, turn) == Role.FINDER].sum() + _ALIGNMENT_WEIGHT * on_alignment)

    overlaps = [overlap(turn) for turn in turns]
    return [turn for turn, one in zip(turns, overlaps, strict=True) if one == min(overlaps)]
