"""Compare candidate values of qrcore's tuning constants.

    python -m benchmarks.tune --list
    python -m benchmarks.tune qrcore.render.marks._COST=0.15,0.25,0.4 [NAME=VALUES ...]

Each combination of values renders the pictures, prints a row of scores and writes a contact sheet to benchmarks/out.
The best is the one with the lowest LPIPS among those that hold both floors. The checkout is not changed.

Today's values were chosen by sweeps like these and by looking at the sheets, not by an optimiser. Look at the sheets
before you take a value, because LPIPS can prefer a stain to a clean mark.
"""

import argparse
import ast
import shutil
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from qrcore.options.making import ROBUSTNESS
from qrcore.picture import Pixels

from .processes import made_in
from .scoring import EXAMPLES, OUT, ROOT, TEXTS, contact_sheet, fidelity, photographs, print_table


class Constant(NamedTuple):
    name: str  # with its module, such as qrcore.render.marks._COST
    value: str  # as it is written in the source
    comment: str
    line: int  # the last line of its assignment


class Trial(NamedTuple):
    values: str
    screen: float
    paper: float
    lpips: float
    refused: int


def constants(file: Path) -> Iterator[Constant]:
    """The numbers, and tuples of numbers, that a module of this checkout assigns to upper-case names."""
    module, source = ".".join(file.relative_to(ROOT).with_suffix("").parts), file.read_text(encoding="utf-8")
    lines = source.splitlines()
    for statement in ast.parse(source).body:
        if not isinstance(statement, ast.Assign):
            continue
        above = statement.lineno - 1
        while above and lines[above - 1].startswith("#"):
            above -= 1
        comment = " ".join(line.partition("#")[2].strip() for line in lines[above : statement.end_lineno]).strip()
        target, value = statement.targets[0], statement.value
        is_several = isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)
        for name, number in zip(target.elts, value.elts, strict=True) if is_several else [(target, value)]:
            if isinstance(name, ast.Name) and name.id.isupper() and _is_numeric(number):
                yield Constant(f"{module}.{name.id}", ast.unparse(number), comment, statement.end_lineno)


def _is_numeric(value: ast.expr) -> bool:
    parts = list(ast.walk(value))
    literals = [part.value for part in parts if isinstance(part, ast.Constant)]
    is_call = any(isinstance(part, ast.Call) for part in parts)
    return bool(literals) and not is_call and all(isinstance(literal, int | float) for literal in literals)


def file_of(name: str) -> Path:
    return Path(*name.split(".")[:-1]).with_suffix(".py")


def candidates(argument: str) -> tuple[Constant, list[object]]:
    """Parse NAME=VALUE,VALUE. A value is a number, or a tuple in brackets."""
    name, _, values = argument.partition("=")
    try:
        constant = {constant.name: constant for constant in constants(ROOT / file_of(name))}[name]
    except (OSError, KeyError, ValueError):
        raise argparse.ArgumentTypeError(f"{name} is not a constant of qrcore. --list prints their names.") from None
    try:
        return constant, list(ast.literal_eval(f"({values},)"))
    except (SyntaxError, ValueError):
        raise argparse.ArgumentTypeError(f"Give the values with commas between them: {name}=0.1,0.2") from None


def copy_with(values: Mapping[Constant, object], folder: Path) -> None:
    """Copy qrcore with these values in its source, so that imports and derived constants follow them too."""
    shutil.copytree(ROOT / "qrcore", folder / "qrcore")
    for constant in sorted(values, key=lambda constant: -constant.line):
        file = folder / file_of(constant.name)
        lines = file.read_text(encoding="utf-8").splitlines()
        lines.insert(constant.line, f"{constant.name.rpartition('.')[2]} = {values[constant]!r}")
        file.write_text("\n".join(lines), encoding="utf-8")


def trial(values: Mapping[Constant, object], pictures: Sequence[Pixels], robustness: float) -> Trial:
    """A refused picture scores 0, and its LPIPS counts as 1."""
    name = ", ".join(f"{'.'.join(constant.name.split('.')[-2:])}={value}" for constant, value in values.items())
    with TemporaryDirectory() as folder:
        copy_with(values, Path(folder))
        samples = made_in(Path(folder), zip(pictures, cycle(TEXTS), cycle([robustness])))
    figures, shown, labels = [], [], []
    for sample, picture in zip(samples, pictures, strict=True):
        scores = sample and sample.scores()
        figures.append(
            (scores.screen, scores.paper, fidelity(sample.picture, picture)["lpips"]) if sample else (0, 0, 1)
        )
        shown.append(sample.pixels if sample else picture)
        labels.append("screen {:.2f}, paper {:.2f}, LPIPS {:.3f}".format(*figures[-1]) if sample else "refused")
    contact_sheet(shown, OUT / f"tune {name}.png", labels, columns=5)
    return Trial(name, *map(fmean, zip(*figures, strict=True)), labels.count("refused"))


def sweep(args: argparse.Namespace) -> None:
    pictures, swept, trials = photographs(args.pictures), dict(args.constants), []

    def rows() -> Iterator[tuple[object, ...]]:
        for values in product(*swept.values()):
            trials.append(one := trial(dict(zip(swept, values, strict=True)), pictures, args.robustness))
            yield one.values, *(f"{figure:.3f}" for figure in (one.screen, one.paper, one.lpips)), one.refused

    print_table(("values", "screen", "paper", "LPIPS", "refused"), rows())
    floors = f"screen {args.screen:g} and paper {args.paper:g}"
    if held := [one for one in trials if one.screen >= args.screen and one.paper >= args.paper and not one.refused]:
        print(f"The lowest LPIPS that holds {floors}: {min(held, key=lambda one: one.lpips).values}")
    else:
        print(f"No candidate holds {floors} without a refusal.")
    print(f"The contact sheets are in {OUT}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("constants", nargs="*", type=candidates, metavar="NAME=VALUES")
    parser.add_argument("--list", action="store_true", help="Prints the constants with their values and comments.")
    parser.add_argument("--pictures", type=Path, default=EXAMPLES, metavar="FOLDER", help="Default: the bundled ones.")
    parser.add_argument("--robustness", type=float, default=ROBUSTNESS.default, help="Default: %(default)s.")
    parser.add_argument("--screen", type=float, default=0.98, help="The least mean screen score. Default: %(default)s.")
    parser.add_argument("--paper", type=float, default=0.85, help="The least mean paper score. Default: %(default)s.")
    args = parser.parse_args()
    if args.list:
        for file in sorted((ROOT / "qrcore").rglob("*.py")):
            for constant in constants(file):
                print(f"{constant.name} = {constant.value}" + f"  # {constant.comment}" * bool(constant.comment))
    elif args.constants:
        sweep(args)
    else:
        parser.error("Name a constant and its values, or give --list.")


if __name__ == "__main__":
    main()
