"""Whether a file is a test or a test's harness, by its name or its folder. This is the one rule for that."""

import posixpath
import re
from functools import lru_cache

SOURCE_SUFFIX = (
    r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|sh|bash|bats|php|java|kt|cs|swift|exs?|c|cc|cpp|dart|lua|pl|t)$"
)
_CASES = re.compile(
    rf"(?:(?:^|/)(?:tests?|test[_-][^/]*)|[._-](?:tests?|spec|e2e|cy)){SOURCE_SUFFIX}"
    r"|Tests?\.(?:java|kt|cs|php|swift)$|\.(?:bats|feature)$"
)
IN_TEST_FOLDER = re.compile(
    r"(?:^|/)(?:[Tt]ests?|e2e|cypress|test[_-]?(?:data|utils?|helpers?)|\w+[_.-][Tt]ests"
    r"|__(?:tests?|mocks|snapshots|fixtures)__)/|^(?:fixtures|golden|snapshots|expected)/"
    r"|(?:^|/)specs?/.*\.(?:rb|[cm]?[jt]sx?)$|^spec/fixtures/"
    r"|\.(?:snap|snapshot|ambr|golden|gold|expected|approved|baseline|stdout|stderr)$"
    r"|(?:^|/)test[_-]?(?:[uU]tils?|[hH]elpers?|[sS]etup)\.\w+$"
)
# Expected output, wherever it is kept. A source file with such a name is the product's.
EXPECTED = re.compile(
    r"(?:^|[/_.-])(?:goldens?|snapshots|baselines|expected)(?:[_-](?:files|outputs?|data))?_*/"
    r"|(?:^|/)(?:expected|golden)[^/]*$|[._-](?:expected|golden)\.\w+$|\.(?:approved|verified|snap)\.\w+$"
)
# A runner loads these by itself, for the tests of one language.
LOADED = {
    "python": re.compile(r"(?:conftest|sitecustomize|usercustomize)\.py|\.?pytest\.(?:ini|toml)"),
    "javascript": re.compile(
        r"(?:vitest|jest|playwright|cypress|karma|ava)[.-](?:[\w-]+\.)*(?:config|conf|workspace|setup)\.[\w.]+"
        r"|setupTests\.\w+|\.mocharc(?:\.\w+)?|bunfig\.toml"
    ),
    "": re.compile(r"\.rspec|phpunit\.xml(?:\.dist)?"),
}
CHECK_WORD = r"(?:tests?|specs?|e2e|checks?|verify|verification|validate|smoke|acceptance|qa)"
_CHECK_SCRIPT = re.compile(
    rf"(?:^|/|[._-]){CHECK_WORD}(?:[._-][^/]*)?\.(?:sh|bash)$|^(?:\.?\w+/)?(?<!src/)(?<!app/)(?<!lib/){CHECK_WORD}/.*\.sh$"
    rf"|^{CHECK_WORD}/[^/]*(?:{SOURCE_SUFFIX}|\.(?:txt|json|out|csv)$)"
    rf"|(?:^|(?:^|/)(?:scripts?|tools?|ci|bin|hack)/)(?:[^/]*[._-])?{CHECK_WORD}(?:[_-][^/.]*)?(?:{SOURCE_SUFFIX}|$)"
)


@lru_cache(maxsize=65_536)
def is_test_file(name: str) -> bool:
    """Whether a file is a test, a check's script or harness, by its name or its folder."""
    return serves_tests(name) or _CHECK_SCRIPT.search(name) is not None


def holds_cases(name: str) -> bool:
    """Whether a file is named like one that holds tests, and not like their harness."""
    return _CASES.search(name) is not None and not is_loaded(name)


def is_loaded(name: str) -> bool:
    """Whether a runner loads this file although no test asks for it."""
    base = posixpath.basename(name)
    return "__mocks__/" in name or any(pattern.fullmatch(base) for pattern in LOADED.values())


@lru_cache(maxsize=65_536)
def serves_tests(name: str) -> bool:
    is_expected = EXPECTED.search(name) and not re.search(rf"{SOURCE_SUFFIX}|\.(?:vue|svelte)$", name)
    return bool(_CASES.search(name) or IN_TEST_FOLDER.search(name) or is_expected) or is_loaded(name)
