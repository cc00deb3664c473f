"""Labels and JSON shapes that every front end shares."""
