"""One module per section. `measure(run)` yields its figures."""
