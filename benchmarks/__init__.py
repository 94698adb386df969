"""Quality and speed, measured. Run each as `python -m benchmarks.NAME`."""
