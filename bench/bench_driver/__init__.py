"""What scripts/bench does: build, run normalis_bench, and report."""
