"""Running a command under supervision, and keeping what it prints."""
