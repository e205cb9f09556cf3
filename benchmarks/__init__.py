"""Speed, shown as ratios in one run. Each module runs as `python -m benchmarks.NAME`."""
