"""Coding agents: running their clients, hooking into them, and setting a project up for them."""
