"""The mark of each standing, verdict and severity. The command line shares it, so it imports nothing."""

MARKS = {
    "verified": "✓",
    "attested": "✓",
    "stale": "~",
    "claimed": "?",
    "unreviewed": "!",
    "flaky": "≈",
    "regressed": "✗",
    "failing": "⊘",
    "active": "▶",
    "blocked": "■",
    "not_started": "○",
    "deprecated": "–",
    "unknown": "·",
    "pass": "✓",
    "fail": "✗",
    "check_failed": "✗",
    "cancelled": "■",
    "error": "✗",
    "warning": "!",
    "hint": "·",
}
