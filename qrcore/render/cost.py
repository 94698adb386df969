"""To be deleted once repair calls `solving.preference`."""

import numpy as np

from ..picture.resize import resize


def module_costs(grey: np.ndarray, priority: np.ndarray, modules: int) -> np.ndarray:
    return grey.mean() - resize(grey, (modules, modules))


def preference(costs: np.ndarray) -> np.ndarray:
    return costs
