"""From finds to candidates: each entrance's intent, features of like intent, their tests and words."""
