"""Speed and memory, as ratios from paired runs. Run `python -m benchmarks`."""
