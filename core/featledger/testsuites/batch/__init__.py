"""Running many checks from one start of their runner, each with the result that its own command gives."""
