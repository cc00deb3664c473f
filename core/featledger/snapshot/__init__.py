"""Files, git and the store in; one immutable snapshot out."""
