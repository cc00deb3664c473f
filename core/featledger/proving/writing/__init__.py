"""`prove --write`: an agent writes the test of each claim that has none, and that test is judged."""
