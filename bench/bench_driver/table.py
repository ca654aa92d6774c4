"""Lays a run out as Markdown tables, padded to read well in a terminal."""

from collections.abc import Callable
from itertools import groupby

from .results import Case, Row, Run

TITLES = {
    "speedup": "Speed-up over the yardstick",
    "cost": "Time as a multiple of the yardstick's",
    "bandwidth": "Memory traffic as a share of copy bandwidth",
}


def number(value: float | None) -> str:
    if value is None:
        return "never"
    return f"{value:.2f}" if value < 10 else f"{value:.1f}" if value < 100 else f"{value:.0f}"


def markdown(lines: list[list[str]]) -> str:
    """The first line is the heading, and the first column holds names."""
    lines = [[cell.replace("|", "\\|") for cell in line] for line in lines]
    first, *rest = (max(map(len, column)) for column in zip(*lines, strict=True))
    cells = [[line[0].ljust(first), *map(str.rjust, line[1:], rest)] for line in lines]
    text = ["| " + " | ".join(line) + " |" for line in cells]
    text.insert(1, "|".join(["", "-" * (first + 2), *("-" * (w + 1) + ":" for w in rest), ""]))
    return "\n".join(text)


def payback(case: Case, rival: str) -> float | None:
    """The frames after which making a plan has cost less than calling `rival` on each."""
    saving = case.nanoseconds[rival] - case.nanoseconds["plan"]
    return case.nanoseconds["creation"] / saving if saving > 0 else None


Detail = Callable[[Case], float | None]


def _time_of(name: str) -> Detail:
    return lambda case: case.nanoseconds[name]


def _rate_of(name: str) -> Detail:
    return lambda case: case.bytes_moved[name] / case.nanoseconds[name]


def details(row: Row, times: bool = False) -> dict[str, Detail]:
    """The figures that go under a row's ratios."""
    names = (row.ours, row.yardstick)
    if row.figure == "bandwidth":
        return {f"{name} GB/s": _rate_of(name) for name in names}
    found = {f"{name} ns/tri": _time_of(name) for name in names if times}
    if row.ours == "creation":
        found["creation ns/tri"] = _time_of("creation")
        found["plan bytes/tri"] = lambda case: case.bytes_kept["plan"]
        found["payback, textbook"] = lambda case: payback(case, "textbook")
        found["payback, one_shot"] = lambda case: payback(case, "one_shot")
    return found


def _target(row: Row) -> str:
    targets = (row.target_mean, ""), (row.target_each, "each ")
    return ", ".join(f"{label}{value:g}" for value, label in targets if value)


def _lines(row: Row, meshes: list[str], times: bool) -> list[list[str]]:
    def across(detail: Detail) -> list[str]:
        return [number(detail(row.cases[mesh])) if mesh in row.cases else "" for mesh in meshes]

    verdict = {None: "", True: "yes", False: "NO"}[row.met]
    ratios = across(lambda case: case.ratio)
    return [[row.name, row.yardstick, *ratios, number(row.mean), _target(row), verdict]] + [
        [f"  {label}", "", *across(detail), "", "", ""]
        for label, detail in details(row, times).items()
    ]


def heading(run: Run) -> str:
    context = run.context
    return f"{context['num_cpus']} cores, {context['isa']}, {context['compiler']}"


def tables(run: Run, times: bool = False) -> str:
    """One table for each run of rows with the same kind of figure and the same meshes."""
    parts = [heading(run)]
    for (figure, meshes), rows in groupby(run.rows, lambda row: (row.figure, list(row.cases))):
        bound = "ceiling" if figure == "cost" else "floor"
        lines = [["row", "yardstick", *meshes, "mean", bound, "met"]]
        for row in rows:
            lines += _lines(row, meshes, times)
        parts += [TITLES[figure], markdown(lines)]
    notes = [f"Skipped {name}: {reason}" for name, reason in run.skipped.items()]
    notes += [f"FAILED {name}: {reason}" for name, reason in run.failed.items()]
    return "\n\n".join([*parts, "\n".join(notes)]).rstrip()
