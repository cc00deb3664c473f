"""Ruby on Rails."""
