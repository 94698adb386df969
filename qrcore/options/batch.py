"""The options of `batch.run`."""

from .declare import Option

WORKERS = Option(
    "workers",
    None,
    "How many pictures are worked on at once. auto uses every core, or fewer for large pictures.",
    limits=(1, 61),  # Windows allows no more in one pool.
)
OVERWRITE = Option(
    "overwrite",
    False,
    "Lets a batch replace any file but its inputs. By default it replaces only earlier codes.",
    choices=(False, True),
)
RESUME = Option(
    "resume",
    False,
    "Keeps what an earlier run finished, and does only the rows that are missing or have changed.",
    choices=(False, True),
)
COMPARE = Option(
    "compare",
    False,
    "Writes NAME-compare.png beside each result, which shows the picture before and after, and what changed.",
    choices=(False, True),
)
