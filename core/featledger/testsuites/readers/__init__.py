"""Reading the runners' output."""
