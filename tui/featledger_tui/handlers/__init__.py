"""Those who carry out the main screen's keys: each `do_x` method is the action `x`."""
