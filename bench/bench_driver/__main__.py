"""The command line of scripts/bench."""

import argparse
import sys
from pathlib import Path

from .results import measure
from .table import tables

parser = argparse.ArgumentParser(prog="scripts/bench", allow_abbrev=False)
parser.add_argument("--executable", type=Path, required=True)
parser.add_argument("--times", action="store_true")
options, rest = parser.parse_known_args()
run = measure(options.executable, rest)
print(tables(run, options.times))
sys.exit(1 if run.failed else 0)
