"""One module per section. `measure(project)` yields its figures."""
