"""Routers that are built by calls and mounted on each other, as in Express and Hono."""
