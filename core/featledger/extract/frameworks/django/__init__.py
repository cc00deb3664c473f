"""Django and REST framework."""
