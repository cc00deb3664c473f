"""JavaScript and TypeScript: single nodes, and what an expression stands for across files."""
