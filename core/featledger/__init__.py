"""The UI-free core. Nothing is imported here, because every headless verb pays for it."""

__version__ = "0.1.0"
