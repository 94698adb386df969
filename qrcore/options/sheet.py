"""The options of the test sheet."""

from .declare import Option

PAGE_SIZES = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}  # In millimetres.
WIDTHS = (20, 30, 40, 60)  # Of each column, in millimetres.
ROWS = (0.2, 0.5, 0.9)  # The robustness of each row.

PAGE = Option("page", "a4", "The size of the page.", choices=tuple(PAGE_SIZES))
PAPER = Option(
    "paper", None, "The colour of the code's border, as in make. a4 or letter here sets the size of the page instead."
)
