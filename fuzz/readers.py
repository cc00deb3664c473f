"""Judge mangled output and commands until the time is up: python -m fuzz.readers SECONDS [SEED]"""

import json
import random
import signal
import sys
import tempfile
import time
from pathlib import Path
from types import FrameType

from featledger.model.runs import Verdict
from featledger.process.command import Outcome
from featledger.testsuites.verdict import judge

RECORDED = Path(__file__).parents[1] / "tests" / "testsuites" / "recorded"
# A run's text is capped at this size. Linear work on it takes well under a second; quadratic work, minutes.
LARGEST = 256 * 1024
HANG_SECONDS = 5
ODD = [*"\n \t\0'\"\\(){}[]|&;$=-./*9٣²é", "9" * 5000, "..", "bash -c ", "if ", "<<", "${"]
PYTHON_RUNS = [
    (
        "pytest",
        "test_a.py .sF [100%]\nFAILED test_a.py::t\n== 1 failed, 1 passed, 2 warnings in 61.0s (0:01:01) ==",
    ),
    (
        "pytest -q",
        "E   ModuleNotFoundError: No module named 'shop.cart'\n1/2 tests collected, 1 error in 0.1s",
    ),
    ("python -m unittest", f".sF\n{'-' * 70}\nRan 3 tests in 0.1s\n\nFAILED (failures=1, skipped=1)"),
    ("bash -c 'if curl -s x; then (true) || exit 0; fi' | tail", "bash: line 1: curl: command not found"),
]


def samples() -> list[tuple[str, str]]:
    lines = (line for path in sorted(RECORDED.glob("*.jsonl")) for line in path.read_text().splitlines())
    recorded = [(run["command"], run["output"]) for run in map(json.loads, lines)]
    return recorded + PYTHON_RUNS * 10


def mutate(text: str, other: str, rng: random.Random) -> str:
    for _ in range(rng.randrange(4)):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 1, 2, 8, 40, 200])
        piece = rng.choice(
            [text[start:end], rng.choice(ODD), other, rng.choice(other.split("\n")) + "\n", ""]
        )
        if piece and rng.random() < 0.1:
            piece *= LARGEST // len(piece)
        text = text[:start] + piece[: max(0, LARGEST - len(text))] + text[end:]
    return text


def _hung(number: int, frame: FrameType | None) -> None:
    raise TimeoutError(f"no verdict after {HANG_SECONDS} s of processor time")


def main(seconds: float, seed: int) -> None:
    rng, known, count = random.Random(seed), samples(), 0
    signal.signal(signal.SIGVTALRM, _hung)
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as root:
        while time.monotonic() < deadline:
            (command, text), (other_command, other_text) = rng.choices(known, k=2)
            command = mutate(command, other_command, rng) if rng.random() < 0.3 else command
            outcome = Outcome(rng.choice([0, 0, 1, 1, 5, 127]), None, 1.0, mutate(text, other_text, rng))
            signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
            try:
                judgement = judge(command, outcome, Path(root))
                assert judgement.summary and "\n" not in judgement.summary, judgement
                assert judgement.verdict is not Verdict.PASS or outcome.exit_code == 0, judgement
            except Exception as error:
                error.add_note(f"readers: case {count} of seed {seed}")
                raise
            count += 1
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(f"readers: {count} cases from seed {seed}, no crash or hang")


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else random.randrange(10**6))
