"""Naming the commit at which an item's check began to fail, or saying why that cannot be told."""
