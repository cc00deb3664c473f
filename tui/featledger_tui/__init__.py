"""The Textual workbench: one module per pane or dialog."""
