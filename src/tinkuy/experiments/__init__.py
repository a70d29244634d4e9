"""Evaluation, the published benchmarks and the demo."""
