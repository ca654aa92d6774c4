"""Times two whole commands against each other. They take turns, so that a change in the machine's
speed falls on both, and each round gives one ratio."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    output: str


@dataclass(frozen=True)
class Comparison:
    ours: Measurement
    theirs: Measurement
    ratios: list[float]

    @property
    def ratio(self) -> float:
        """How many times as fast ours is."""
        return statistics.median(self.ratios)

    def __str__(self) -> str:
        return (
            f"{self.ours.seconds:7.3f} s against {self.theirs.seconds:7.3f} s: "
            f"{self.ratio:5.1f}x ({min(self.ratios):.1f} to {max(self.ratios):.1f}), "
            f"peak {self.ours.peak_bytes / 1e6:.0f} MB against {self.theirs.peak_bytes / 1e6:.0f}"
        )


def measure(command: Command, accepted: Sequence[int] = (0,)) -> Measurement:
    """Runs a command once. GNU time starts it: a child of ours would count our memory."""
    with tempfile.NamedTemporaryFile("r") as peak:
        timed: Command = ["time", "-q", "--format=%M", f"--output={peak.name}", *command]
        started = time.perf_counter()
        done = subprocess.run(timed, capture_output=True, text=True, errors="replace", check=False)
        seconds = time.perf_counter() - started
        if done.returncode not in accepted:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
        return Measurement(seconds, 1024 * int(peak.read()), done.stdout)


def typical(runs: Sequence[Measurement]) -> Measurement:
    seconds = statistics.median(run.seconds for run in runs)
    return Measurement(seconds, max(run.peak_bytes for run in runs), runs[-1].output)


def compare(
    ours: Command, theirs: Command, rounds: int = 5, outputs: Sequence[Path] = ()
) -> Comparison:
    """Gives the median times and the highest peaks. The `outputs` are removed before each round, so
    that neither command pays for replacing a file; those of the last stay, to be checked."""
    pairs = []
    for _ in range(rounds):
        for output in outputs:
            output.unlink(missing_ok=True)
        pairs.append((measure(ours), measure(theirs)))
    return Comparison(
        typical([pair[0] for pair in pairs]),
        typical([pair[1] for pair in pairs]),
        [their.seconds / our.seconds for our, their in pairs],
    )


def share_of_peak(run: Measurement, vertices: int, triangles: int, file: Path) -> float:
    """The peak over the size of the mesh's positions, normals and indices, and of the file."""
    return run.peak_bytes / (2 * 24 * vertices + 12 * triangles + file.stat().st_size)


def meets_file_targets(
    label: str, result: Comparison, vertices: int, triangles: int, file: Path
) -> bool:
    """Prints the result. We must be twice as fast, within three times the arrays and the file."""
    share = share_of_peak(result.ours, vertices, triangles, file)
    print(f"{label}{result}; {share:.2f} of arrays and file", flush=True)
    return result.ratio >= 2 and share < 3
