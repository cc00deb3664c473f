"""Bringing workers' commits onto the job's branch, and from there onto the person's."""
