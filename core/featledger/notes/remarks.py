"""What triage writes after an entry's words. The reader sets it apart, so that the entry stays the same."""

import re

DONE = "DONE"
DROPPED = "DROPPED:"
PROMOTED = "PROMOTED to"
MERGED = "MERGED into"
ANSWER = "ANSWER:"

DASH = " — "

_CLOSING = rf"{DONE}(?=\s*$|\s—\s)|{DROPPED}|{PROMOTED}|{MERGED}"
_START = re.compile(rf"\s—\s(?={_CLOSING}|{ANSWER})")
_CLOSES = re.compile(rf"(?:^|{DASH})(?:{_CLOSING})")


def split_remark(text: str) -> tuple[str, str]:
    found = _START.search(text)
    return (text[: found.start()], " ".join(text[found.end() :].split())) if found else (text, "")


def closes(remark: str) -> bool:
    return bool(_CLOSES.search(remark))


def answers(remark: str) -> bool:
    """Whether the remark leaves the question answered. The agent may ask again after an answer."""
    return ANSWER in remark and not remark.endswith(f"{DASH}ask")


def as_words(text: str) -> str:
    """A person's text on one line, with no control characters and nothing that reads as a remark."""
    return _START.sub(" – ", " ".join(re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff]", _shown, text).split()))


def _shown(control: re.Match[str]) -> str:
    return " " if control[0].isspace() else "\ufffd"
