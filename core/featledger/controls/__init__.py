"""Controls: the same check on other code, in a scratch checkout, to tell what its result means."""
