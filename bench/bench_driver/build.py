"""Builds the working tree, and other revisions, under build-bench/."""

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from .results import BenchError

ROOT = Path(__file__).resolve().parents[2]
PEER_PACKAGES = ["libopen3d-dev", "libopenmesh-dev", "libvtk9-dev"]


def _run(*command: str | Path) -> str:
    """Its output, which the user sees only if it fails."""
    process = subprocess.run(command, cwd=ROOT, capture_output=True, errors="replace", check=False)
    if process.returncode != 0:
        raise BenchError(f"{' '.join(map(str, command))}\n{process.stdout}{process.stderr}".strip())
    return process.stdout.strip()


def _folder(name: str) -> Path:
    """CMake reads these variables only once, so each setting of them gets its own builds."""
    settings = [os.environ.get(key) for key in ("CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS")]
    suffix = "-" + hashlib.sha256(repr(settings).encode()).hexdigest()[:8] if any(settings) else ""
    return ROOT / "build-bench" / (name + suffix)


def _cmake(source: Path, folder: Path, option: str, targets: list[str]) -> None:
    print(f"Building in {folder}", file=sys.stderr)
    if not (folder / "build.ninja").exists():
        _run("cmake", "-S", source, "-B", folder, "-GNinja", "-DNORMALIS_TESTS=OFF", option)
    _run("cmake", "--build", folder, "--target", *targets)


def _shared_library(folder: Path) -> Path:
    return next(folder.rglob("libnormalis.so"))


def install_packages(peers: bool) -> None:
    script = 'source scripts/packages.sh && install_packages "${build_packages[@]}" "$@"'
    packages = PEER_PACKAGES if peers else []
    if subprocess.run(["bash", "-c", script, "-", *packages], cwd=ROOT, check=False).returncode:
        raise BenchError("the packages could not be installed")


def working_tree(peers: bool) -> tuple[Path, Path]:
    """normalis_bench and the shared library, with any uncommitted changes."""
    folder = _folder("peers" if peers else "current")
    _cmake(ROOT, folder, f"-DNORMALIS_BENCH_PEERS={peers}", ["normalis_bench", "normalis_shared"])
    return folder / "bench" / "normalis_bench", _shared_library(folder)


def commit_of(revision: str) -> str:
    try:
        return _run("git", "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except BenchError:
        raise BenchError(f"git knows no revision '{revision}' in {ROOT}") from None


def library_at(commit: str) -> Path:
    """The shared library of a commit, built from an export so that the checkout is untouched."""
    source = ROOT / "build-bench" / "sources" / commit
    if not source.exists():
        source.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=source.parent) as scratch:
            archive = Path(scratch, "source.tar")
            _run("git", "archive", "--prefix=source/", f"--output={archive}", commit)
            _run("tar", "-xf", archive, "-C", scratch)
            Path(scratch, "source").rename(source)
    folder = _folder(commit[:12])
    _cmake(source, folder, "-DNORMALIS_CORE_ONLY=ON", ["normalis_shared"])
    return _shared_library(folder)
