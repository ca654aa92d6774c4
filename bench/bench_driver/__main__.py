"""The command line of scripts/bench."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from . import build, chart, regression, table
from .results import BenchError, measure, notes

EXAMPLES = """examples:
  scripts/bench                            the normals themselves, in a few minutes
  scripts/bench --rows .                   every row, in about ten
  scripts/bench --rows plan.area --times   one job, with nanoseconds per triangle
  scripts/bench --folder ~/meshes          your own meshes
  scripts/bench --against main             is the working tree slower than main?

exit status: 0 success; 1 a slowdown, or a case that failed; 2 any other error"""

DEFAULT_ROWS = r"^(plan|once|faces|small|create|bandwidth|layout\.(soa|strided))\."

# Options that normalis_bench reads and checks itself.
FORWARDED = {
    "rows": ("REGEX", "only rows whose name has a match, such as plan.area.1t"),
    "meshes": ("REGEX", "only meshes whose name has a match"),
    "folder": ("DIR", "the meshes in this folder, in place of the built-in ones"),
    "threads": ("N,N", "thread counts (default: 1,2)"),
    "isa": ("NAME", "the instruction set: sse2, avx2, avx512, neon or reference"),
    "seconds": ("S", "the least time for one case"),
}
FORWARDED_FLAGS = {
    "huge": "add a mesh of 50 million triangles to create.growth",
    "check": "run each case once on a small mesh, only to verify its output",
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Builds and runs the benchmarks. See docs/benchmarks.md.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    for name, (metavar, text) in FORWARDED.items():
        add(f"--{name}", metavar=metavar, help=text)
    for name, text in FORWARDED_FLAGS.items():
        add(f"--{name}", action="store_true", help=text)
    add("--times", action="store_true", help="show nanoseconds per triangle too")
    add("--output", metavar="DIR", type=Path, help="for the files (default: build-bench/results)")
    add("--tolerance", metavar="PERCENT", type=float, default=3, help="for --against (default: 3)")
    add("--build-only", action="store_true", help="build, and time nothing")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--against", metavar="REV", help="compare the working tree with this git revision")
    add("--peers", action="store_true", help="add rows for Open3D, OpenMesh and VTK")
    add("--executable", metavar="FILE", type=Path, help="run this normalis_bench; build nothing")
    options = parser.parse_args()
    if not 0 <= options.tolerance <= 1000:
        parser.error("--tolerance must be from 0 to 1000")
    return options


def forwarded(options: argparse.Namespace) -> list[str]:
    given = vars(options)
    values = [f"--{name}={given[name]}" for name in FORWARDED if given[name] is not None]
    return values + [f"--{name}" for name in FORWARDED_FLAGS if given[name]]


def save(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    print(f"Wrote {', '.join(files)} in {folder}", file=sys.stderr)


def run_suite(executable: Path, options: argparse.Namespace) -> bool:
    if options.rows is None and not options.check:
        options.rows = DEFAULT_ROWS + ("|^peer" if options.peers else "")
    run = measure(executable, forwarded(options))
    text = table.tables(run, options.times) + "\n"
    print(text, end="", flush=True)
    document = asdict(run) | {"arguments": sys.argv[1:]}
    for row, entry in zip(run.rows, document["rows"], strict=True):
        entry |= {"mean": row.mean, "met": row.met}
    files = {"results.json": json.dumps(document, indent=1), "results.md": text}
    save(options.output, files | {"results.svg": chart.draw(run)})
    return not run.failed


def comparison_arguments(options: argparse.Namespace) -> list[str]:
    """The defaults come first, so that the user's own options override them."""
    defaults = [f"--rows={regression.DEFAULT_ROWS}", "--threads=1"] if options.rows is None else []
    if options.meshes is None and options.folder is None:
        defaults.append("--sample")
    return defaults + forwarded(options)


def run_comparison(executable: Path, new: Path, old: Path, options: argparse.Namespace) -> bool:
    sampler = regression.ProcessSampler(executable, new, old, comparison_arguments(options))
    try:
        findings = regression.compare(sampler, options.tolerance / 100)
    except regression.CasesFailed as failures:
        print(failures)
        return False
    summary = regression.summary(findings, options.against, options.tolerance / 100)
    print(*notes("Not compared", sampler.skipped), summary, sep="\n", flush=True)
    cases = {name: asdict(found) | {"change": found.change} for name, found in findings.items()}
    document = {"arguments": sys.argv[1:], "cases": cases, "skipped": sampler.skipped}
    save(options.output, {"against.json": json.dumps(document, indent=1)})
    return all(finding.verdict != "slower" for finding in findings.values())


def main(options: argparse.Namespace) -> bool:
    options.output = options.output or build.ROOT / "build-bench" / "results"
    options.output.mkdir(parents=True, exist_ok=True)
    if options.executable:
        return options.build_only or run_suite(options.executable.absolute(), options)
    build.install_packages(options.peers)
    old = None if options.against is None else build.library_at(build.commit_of(options.against))
    executable, new = build.working_tree(options.peers)
    if options.build_only:
        return True
    return run_comparison(executable, new, old, options) if old else run_suite(executable, options)


if __name__ == "__main__":
    try:
        sys.exit(0 if main(parse_options()) else 1)
    except (BenchError, OSError) as error:
        print(f"scripts/bench: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
