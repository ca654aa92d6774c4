"""Lays a run out as Markdown tables, padded to read well in a terminal."""

from collections.abc import Callable
from itertools import groupby

from .results import PLAN_BYTES_CEILING, Case, Row, Run, notes

TITLES = {
    "speedup": "Speed-up over the yardstick",
    "cost": "Time as a multiple of the yardstick's",
    "bandwidth": "Memory traffic as a share of copy bandwidth",
}
VERDICTS = {None: "", True: "yes", False: "NO"}
PLAN_BYTES = "plan bytes/tri"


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
        found[PLAN_BYTES] = lambda case: case.bytes_kept["plan"]
        found["payback, textbook"] = lambda case: payback(case, "textbook")
        found["payback, one_shot"] = lambda case: payback(case, "one_shot")
    return found


def _target(row: Row) -> str:
    targets = (row.target_mean, ""), (row.target_each, "each ")
    return ", ".join(f"{label}{value:g}" for value, label in targets if value)


def _lines(row: Row, meshes: list[str], times: bool) -> list[list[str]]:
    def across(detail: Detail) -> list[str]:
        return [number(detail(row.cases[mesh])) if mesh in row.cases else "" for mesh in meshes]

    ratios = across(lambda case: case.ratio)
    lines = [[row.name, row.yardstick, *ratios, number(row.mean), _target(row), VERDICTS[row.met]]]
    for label, detail in details(row, times).items():
        target, met = "", None
        if label == PLAN_BYTES:
            target, met = f"each {PLAN_BYTES_CEILING}", row.plans_fit
        lines.append([f"  {label}", "", *across(detail), "", target, VERDICTS[met]])
    return lines


def heading(run: Run) -> str:
    machine = "{processor}, {num_cpus} cores, {isa}, {compiler}".format_map(run.context)
    return f"{machine} ({run.context['caveat']})" if "caveat" in run.context else machine


def bound(figure: str) -> str:
    return "ceiling" if figure == "cost" else "floor"


def groups(run: Run) -> list[tuple[str, list[str], list[Row]]]:
    """The figure, the meshes and the rows of each table."""
    found = []
    for (figure, _), grouped in groupby(run.rows, lambda row: (row.figure, row.mesh_set)):
        rows = list(grouped)
        meshes = list(dict.fromkeys(mesh for row in rows for mesh in row.cases))
        found.append((figure, meshes, rows))
    return found


def tables(run: Run, times: bool = False) -> str:
    parts = [heading(run)]
    for figure, meshes, rows in groups(run):
        lines = [["row", "yardstick", *meshes, "mean", bound(figure), "met"]]
        for row in rows:
            lines += _lines(row, meshes, times)
        parts += [TITLES[figure], markdown(lines)]
    remarks = notes("Skipped", run.skipped) + notes("FAILED", run.failed)
    return "\n\n".join([*parts, "\n".join(remarks)]).rstrip()
