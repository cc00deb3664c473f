"""The MCP `server`, and the wording of its longer `answers`."""
