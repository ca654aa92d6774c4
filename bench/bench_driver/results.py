"""Runs normalis_bench, and gathers its cases into rows."""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean
from subprocess import PIPE, STDOUT
from typing import Any

PLAN_BYTES_CEILING = 32  # for each triangle


class BenchError(Exception):
    """A failure that its message explains."""


@dataclass(frozen=True)
class Case:
    """One row on one mesh. The dictionaries are per triangle, by contestant."""

    ratio: float
    triangles: int
    rounds: int
    nanoseconds: dict[str, float]
    bytes_kept: dict[str, float] = field(default_factory=dict)
    bytes_moved: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Row:
    """One job on one thread count. Targets are ceilings for a cost, otherwise floors."""

    name: str
    mesh_set: int
    figure: str  # speedup, cost or bandwidth
    ours: str
    yardstick: str
    target_mean: float | None
    target_each: float | None
    cases: dict[str, Case] = field(default_factory=dict)

    @property
    def mean(self) -> float:
        return geometric_mean(case.ratio for case in self.cases.values())

    def misses(self, ratio: float, target: float | None) -> bool:
        return target is not None and (ratio > target if self.figure == "cost" else ratio < target)

    @property
    def plans_fit(self) -> bool:
        """False if the row makes plans, and one of them keeps too much."""
        return self.ours != "creation" or all(
            case.bytes_kept["plan"] <= PLAN_BYTES_CEILING for case in self.cases.values()
        )

    @property
    def met(self) -> bool | None:
        """Whether the meshes that were run meet the targets; None without any target."""
        if not self.plans_fit:
            return False
        if self.target_mean is None and self.target_each is None:
            return None
        return not self.misses(self.mean, self.target_mean) and not any(
            self.misses(case.ratio, self.target_each) for case in self.cases.values()
        )


@dataclass(frozen=True)
class Run:
    context: dict[str, Any]
    rows: list[Row]
    skipped: dict[str, str]  # the reason, by case
    failed: dict[str, str]


def _counters(entry: dict[str, Any], prefix: str) -> dict[str, float]:
    return {key.removeprefix(prefix): entry[key] for key in entry if key.startswith(prefix)}


def parse(report: dict[str, Any]) -> Run:
    """From Google Benchmark's JSON."""
    rows: dict[int, Row] = {}
    skipped, failed = {}, {}
    for entry in report["benchmarks"]:
        name = entry["name"].rsplit("/iterations:", 1)[0]
        message = entry.get("error_message", "")
        if message.startswith("skipped: "):
            skipped[name] = message.removeprefix("skipped: ")
        elif message:
            failed[name] = message
        else:
            row_name, mesh = name.split("/", 1)
            figure, ours, yardstick = entry["label"].split()
            targets = entry["target_mean"] or None, entry["target_each"] or None
            row = Row(row_name, int(entry["sets"]), figure, ours, yardstick, *targets)
            row = rows.setdefault(entry["order"], row)
            row.cases[mesh] = Case(
                entry["ratio"],
                int(entry["triangles"]),
                int(entry["rounds"]),
                _counters(entry, "ns."),
                _counters(entry, "kept."),
                _counters(entry, "moved."),
            )
    return Run(report["context"], [rows[order] for order in sorted(rows)], skipped, failed)


def notes(label: str, reasons: dict[str, str]) -> list[str]:
    """A line for each distinct reason, with the cases that gave it."""
    cases = defaultdict(list)
    for name, reason in reasons.items():
        cases[reason].append(name)
    return [
        f"{label} {first}{f' and {len(rest)} more' if rest else ''}: {reason}"
        for reason, (first, *rest) in cases.items()
    ]


def _progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def measure(executable: Path, arguments: list[str]) -> Run:
    with tempfile.NamedTemporaryFile("r", errors="replace") as report:
        command = [str(executable), f"--benchmark_out={report.name}", *arguments]
        last = ""
        with subprocess.Popen(command, stdout=PIPE, stderr=STDOUT, errors="replace") as process:
            for last in process.stdout or ():
                if "/iterations:" in last:
                    _progress(last.split("/iterations:")[0])
        _progress("")
        try:
            return parse(json.load(report, strict=False))
        except json.JSONDecodeError:
            status = process.returncode
            cause = f"{executable} stopped with status {status} after: " if status != 2 else ""
            raise BenchError(cause + last.strip().removeprefix("normalis_bench: ")) from None
