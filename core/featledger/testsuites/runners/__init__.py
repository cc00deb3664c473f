"""One adapter for each test runner. `testsuites/runner.py` says what it offers."""
