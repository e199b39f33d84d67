"""Speed and memory, each as the ratio of the least costs of alternating runs. Run `python -m benchmarks`."""
