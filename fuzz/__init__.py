"""Time-boxed fuzz runs of the parsers that are our own. See `make fuzz`."""
