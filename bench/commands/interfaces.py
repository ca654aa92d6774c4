"""python bench/commands/interfaces.py BUILD [--features REGEX]: times each feature from C,
Fortran, MPI, Python and the command at several sizes, and ranks the gaps."""

import argparse
import ctypes
import math
import os
import re
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import normalis
import numpy as np
from features import FEATURES, Feature, Scene, copies_of, knobbly_ring
from harness import Command, measure

Entrant = Callable[[], Any]
Times = dict[tuple[str, str], list[float]]
"""For a feature and an interface, the nanoseconds a triangle at each size."""

ISA_REFERENCE = 1
FAULT_FOUND = 3
BURST_SECONDS = 0.002
CASE_SECONDS = 0.15


def entrants(calls: ctypes.CDLL, feature: Feature, scene: Scene) -> dict[str, Entrant]:
    stage = ctypes.byref(scene.stage)

    def compiled(function: Any) -> Entrant:
        def run() -> None:
            if status := function(stage):
                raise SystemExit(f"{function.__name__} failed with status {status}")

        return run

    found: dict[str, Entrant] = {
        interface: compiled(getattr(calls, symbol))
        for interface in ("C", "Fortran", "MPI")
        if hasattr(calls, symbol := f"{interface.lower()}_{feature.name}")
    }
    if feature.python:
        found["Python"] = partial(feature.python, scene)
    return found


def verify(feature: Feature, scene: Scene, runs: dict[str, Entrant]) -> None:
    """Holds the interfaces to each other. That also warms each of them up."""
    if feature.expected:
        wanted = feature.expected(scene)
    elif "Python" in runs:
        wanted = runs["Python"]()
    else:
        scene.stage.isa = ISA_REFERENCE
        runs["C"]()
        scene.stage.isa = 0
        wanted = scene.out[: scene.normals.size if feature.name == "transform" else 1].copy()
    if isinstance(wanted, normalis.Split):
        wanted = len(wanted.sources)
    wanted = np.ravel([] if wanted is None else wanted)
    for interface in runs.keys() - {"Python"}:
        scene.out[: wanted.size] = math.nan
        runs[interface]()
        if not np.allclose(scene.out[: wanted.size], wanted, rtol=1e-7, atol=1e-7):
            raise SystemExit(f"{feature.name} from {interface} gives a wrong result")


def best_seconds(runs: dict[str, Entrant]) -> dict[str, float]:
    """The entrants take turns, so that a change in the machine's speed falls on them all."""
    best = dict.fromkeys(runs, math.inf)
    deadline = time.perf_counter() + CASE_SECONDS
    for turn in range(100):
        for name, run in runs.items():
            repeats = 1 + int(BURST_SECONDS / best[name])
            started = time.perf_counter()
            for _ in range(repeats):
                run()
            best[name] = min(best[name], (time.perf_counter() - started) / repeats)
        if turn > 0 and time.perf_counter() > deadline:
            break
    return best


def time_calls(calls: ctypes.CDLL, feature: Feature, scene: Scene) -> dict[str, float]:
    for maker in (each for each in FEATURES if each.name == feature.needs):
        for run in entrants(calls, maker, scene).values():
            run()
    runs = entrants(calls, feature, scene)
    if runs:
        verify(feature, scene, runs)
    return best_seconds(runs)


def time_command(build: Path, feature: Feature, mesh: Path, threads: int) -> float:
    words = feature.command.split()
    words = [f"{mesh.parent}/{word}" if word.startswith("out.") else word for word in words]
    command: Command = [build / "normalis", *words, mesh, f"--threads={threads}"]
    return min(measure(command, accepted=(0, FAULT_FOUND)).seconds for _ in range(2))


def rank(title: str, gaps: dict[tuple[str, str], list[float]], most: int) -> None:
    print(f"\n{title}")
    for (name, interface), ratios in sorted(gaps.items(), key=lambda gap: -max(gap[1]))[:most]:
        print(f"  {name:22}{interface:9}{''.join(f'{ratio:10.2f}' for ratio in ratios)}")


def report(times: Times, most: int) -> None:
    over_c = {
        case: list(np.divide(taken, times[case[0], "C"]))
        for case, taken in times.items()
        if case[1] != "C" and (case[0], "C") in times
    }
    commands = {case: over_c.pop(case) for case in list(over_c) if case[1] == "command"}
    growth = {case: [taken[-1] / taken[-2]] for case, taken in times.items() if len(taken) > 1}
    rank("Nanoseconds a triangle, at each size", times, len(times))
    rank("Time over that of the C call, at each size", over_c, most)
    rank("The same for the command, which also starts, reads and writes", commands, most)
    rank("Growth over linear, between the last two sizes", growth, most)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--features", default="", help="only names that contain a match")
    parser.add_argument("--sizes", type=int, nargs="+", default=[2_000, 100_000, 1_000_000])
    parser.add_argument("--mesh", type=Path, help="an OBJ of triangles, cut or repeated to size")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--most", type=int, default=15, help="the rows of each ranking")
    given = parser.parse_args()
    library = given.build.resolve() / "bench/interfaces/libnormalis_bench_calls.so"
    # One rank of Open MPI needs neither a daemon nor a network.
    os.environ.update(OMPI_MCA_ess_singleton_isolated="1", OMPI_MCA_pml="ob1", OMPI_MCA_btl="self")
    calls = ctypes.CDLL(str(library))
    times: Times = {}
    with tempfile.TemporaryDirectory() as folder:
        for size in given.sizes:
            shape = copies_of(given.mesh, size) if given.mesh else knobbly_ring(size)
            scene = Scene(*shape, given.threads)
            scene.write_ply(mesh := Path(folder, "in.ply"))
            for feature in (each for each in FEATURES if re.search(given.features, each.label)):
                own = Scene(*feature.shape(size), given.threads) if feature.shape else scene
                seconds = time_calls(calls, feature, own)
                if feature.command:
                    seconds["command"] = time_command(given.build, feature, mesh, given.threads)
                for interface, taken in seconds.items():
                    each_triangle = 1e9 * taken / len(own.faces)
                    times.setdefault((feature.label, interface), []).append(each_triangle)
    report(times, given.most)


if __name__ == "__main__":
    main()
