"""Run each from the repository's root, as in `.venv/bin/python -m benchmarks.step_time`."""
