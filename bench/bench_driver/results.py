"""Runs normalis_bench, and gathers its cases into rows."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean
from typing import Any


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
    def met(self) -> bool | None:
        """Whether the meshes that were run meet the targets; None without any target."""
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
            row = rows.setdefault(entry["order"], Row(row_name, figure, ours, yardstick, *targets))
            row.cases[mesh] = Case(
                entry["ratio"],
                int(entry["triangles"]),
                int(entry["rounds"]),
                _counters(entry, "ns."),
                _counters(entry, "kept."),
                _counters(entry, "moved."),
            )
    return Run(report["context"], [rows[order] for order in sorted(rows)], skipped, failed)


def measure(executable: Path, arguments: list[str]) -> Run:
    command = [str(executable), "--benchmark_format=json", *arguments]
    process = subprocess.run(command, stdout=subprocess.PIPE, errors="replace", check=False)
    try:
        return parse(json.loads(process.stdout))
    except json.JSONDecodeError:
        if process.returncode in (1, 2):  # it has said why
            sys.exit(2)
        raise BenchError(f"{executable} stopped with status {process.returncode}") from None
