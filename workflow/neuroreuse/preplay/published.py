"""What Carvalho et al. 2025 (arXiv 2507.05561) report, for their own mazes and networks."""

import pandas as pd

PEOPLE = "people (published)"
# Percent success and reuse, from the authors' result files.
_RATES: dict[str, dict[str, tuple[float, float]]] = {
    PEOPLE: {"two_paths": (100, 62.4), "shortcut": (98.8, 62.0)},
    "preplay": {"two_paths": (91.5, 100), "shortcut": (97.7, 99.5)},
    "uvf": {"two_paths": (0, 95.1), "shortcut": (0, 81.5)},
    "usfa": {"two_paths": (4.8, 98.9), "shortcut": (7.7, 95.5)},
    "her": {"two_paths": (0.3, 99.4), "shortcut": (2.3, 93.9)},
    "dyna": {"two_paths": (0.5, 100), "shortcut": (0, 99.0)},
    "bfs": {"two_paths": (100, 0), "shortcut": (100, 0)},
    "dfs": {"two_paths": (100, 41.5), "shortcut": (100, 24.0)},
}
RATES = pd.DataFrame(
    [(method, maze, *rates) for method, own in _RATES.items() for maze, rates in own.items()],
    columns=["method", "maze", "success", "reuse"],
)
# People's log RT, unfamiliar start less familiar. Those of the junctures are read from a plot.
FAMILIARITY = {
    "start": 0.064,
    "juncture_near": 0.12,
    "juncture_near_unknown": 0.18,
    "juncture_far": 0.17,
}
MOST_REWARD = 226  # in Craftax
# Percent of it in unseen worlds, read from a plot.
CRAFTAX = pd.DataFrame(
    {
        "method": ["preplay"] * 3 + ["dyna"] * 3,
        "worlds": [8, 64, 512] * 2,
        "percent_published": [2.9, 5.6, 6.4, 2.8, 4.8, 5.1],
    }
)
