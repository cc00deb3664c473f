"""What runs inside an agent's tool calls. Nothing is imported here, because every call pays for it."""
