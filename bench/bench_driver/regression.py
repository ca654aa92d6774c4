"""Decides which cases have become slower between two builds of the library.

A sample is one fresh process's ratio of new time to old. Rounds within a process share its luck
in memory layout, so only processes count as independent.
"""

import math
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, geometric_mean, median

from .results import BenchError, measure, notes
from .significance import holm, p_above
from .table import markdown

SCREENING_PROCESSES = 6
CONFIRMING_PROCESSES = (6, 6, 12)  # each batch runs only what the earlier ones left undecided
FALSE_ALARM_RISK = 0.01  # for a whole comparison

# layout.soa and layout.strided run the code of both their halves.
DEFAULT_ROWS = r"^(?!layout\.\w+_(in|out)\.)"

# Runs one process on the named cases (None: on all), and returns their ratios.
Sampler = Callable[[Collection[str] | None], dict[str, float]]


class CasesFailed(BenchError):
    """The new revision gave a wrong result, so its speed is beside the point."""


@dataclass(frozen=True)
class Finding:
    verdict: str  # same, faster, slower or unsure
    ratios: list[float]
    p_value: float | None = None

    @property
    def change(self) -> float:
        return geometric_mean(self.ratios) - 1


def _collect(
    sampler: Sampler, names: Collection[str] | None, processes: int, into: dict[str, list[float]]
) -> None:
    for _ in range(processes):
        for name, ratio in sampler(names).items():
            into[name].append(ratio)


def _confirm(sampler: Sampler, suspects: set[str], limit: float) -> dict[str, Finding]:
    """Judges on new samples alone: those that raised a suspicion are biased towards it."""
    ratios: dict[str, list[float]] = defaultdict(list)
    findings = {}
    p_values = {}
    for processes in CONFIRMING_PROCESSES:
        if not suspects:
            break
        _collect(sampler, suspects, processes, ratios)
        logs = {name: list(map(math.log, ratios[name])) for name in suspects}
        p_values.update({name: p_above(logs[name], math.log(limit)) for name in suspects})
        slower = holm(p_values, FALSE_ALARM_RISK / len(CONFIRMING_PROCESSES))
        for name in suspects:
            within = max(fmean(logs[name]), median(logs[name])) <= math.log(limit)
            verdict = "slower" if name in slower else "same" if within else "unsure"
            findings[name] = Finding(verdict, ratios[name], p_values[name])
        suspects = {name for name in suspects if findings[name].verdict == "unsure"}
    return findings


def compare(sampler: Sampler, tolerance: float) -> dict[str, Finding]:
    """A case is slower if its time has surely grown by more than the fraction `tolerance`."""
    limit = 1 + tolerance
    ratios: dict[str, list[float]] = defaultdict(list)
    _collect(sampler, None, SCREENING_PROCESSES, ratios)
    if not ratios:
        raise BenchError("no case could be timed on both revisions")
    findings = {
        name: Finding("faster" if max(values) < 1 / limit else "same", values)
        for name, values in ratios.items()
    }
    suspects = {name for name, values in ratios.items() if median(values) > limit}
    return findings | _confirm(sampler, suspects, limit)


def exact_filter(names: Collection[str]) -> str:
    """In the POSIX syntax of Google Benchmark, which rejects most of re.escape's escapes."""
    escaped = (re.sub(r"[.[\\()*+?{|^$]", r"\\\g<0>", name) for name in sorted(names))
    return f"^({'|'.join(escaped)})/iterations"


@dataclass
class ProcessSampler:
    """Times both libraries in one process, in turn, on the same buffers."""

    executable: Path
    new: Path
    old: Path
    arguments: list[str]
    skipped: dict[str, str] = field(default_factory=dict)
    processes: int = 0

    def __call__(self, names: Collection[str] | None) -> dict[str, float]:
        self.processes += 1
        arguments = ["--seconds=0.02", "--burst=0.0004", *self.arguments]
        if names is not None:
            arguments.append(f"--benchmark_filter={exact_filter(names)}")
        if self.processes % 2 == 0:
            arguments.append("--baseline-first")
        # Fresh copies, or each library's code would keep the same physical pages throughout.
        with tempfile.TemporaryDirectory(dir=self.new.parent) as folder:
            arguments.append(f"--library={shutil.copy(self.new, Path(folder, 'new.so'))}")
            arguments.append(f"--baseline={shutil.copy(self.old, Path(folder, 'old.so'))}")
            run = measure(self.executable, arguments)
        # A wrong result from the old revision is no fault of the new one.
        old_faults = {name: why for name, why in run.failed.items() if why.startswith("baseline:")}
        if len(old_faults) < len(run.failed):
            raise CasesFailed("\n".join(notes("FAILED", run.failed)))
        self.skipped |= run.skipped | old_faults
        return {
            f"{row.name}/{mesh}": case.ratio for row in run.rows for mesh, case in row.cases.items()
        }


def summary(findings: dict[str, Finding], revision: str, tolerance: float) -> str:
    lines = [["case", "time", "processes", "p", "verdict"]]
    for name, finding in findings.items():
        p_value = "" if finding.p_value is None else f"{finding.p_value:.1g}"
        processes = str(len(finding.ratios))
        lines.append([name, f"{finding.change:+.1%}", processes, p_value, finding.verdict])
    parts = [markdown(lines), ""]
    for verdict, label in ("unsure", "Too noisy to decide"), ("slower", f"SLOWER than {revision}"):
        parts += [
            f"{label}: {name} ({finding.change:+.1%})"
            for name, finding in findings.items()
            if finding.verdict == verdict
        ]
    slower = sum(finding.verdict == "slower" for finding in findings.values())
    parts.append(
        f"{slower} of {len(findings)} cases are surely more than {100 * tolerance:g}% slower"
        f" than {revision}."
    )
    return "\n".join(parts)
