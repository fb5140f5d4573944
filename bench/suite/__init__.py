"""The benchmark command, `./run bench`. docs/performance.md describes it."""
