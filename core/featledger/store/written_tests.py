"""Where an agent's tests wait until they are taken, so that no turn is paid for twice."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from featledger.model.items import digest
from featledger.store.codec import Body
from featledger.store.folders import make_folder, write_private


@dataclass
class Written:
    """What the turns on one item left. Stored as JSON: add fields freely, rename none."""

    key: str
    spec_hash: str
    command: str = ""  # empty once the test is dropped, or if none came
    texts: dict[str, str] = field(default_factory=dict)  # the files by path, with a character for each byte
    remark: str = ""  # what was undone, or why there is no test
    second_turn: str = ""  # its answer, as a sentence; empty while there has been none
    blames_test: bool = False  # that answer was that the test is wrong
    artifacts: str = ""  # the folder with what its last run left
    judged_on: str = ""  # the fingerprint of the code that `answer` holds for
    answer: Body = field(default_factory=dict)

    @property
    def files(self) -> dict[str, bytes]:
        return {name: text.encode("latin-1") for name, text in self.texts.items()}

    def hold(self, command: str, files: dict[str, bytes]) -> None:
        self.command, self.texts = command, {name: files[name].decode("latin-1") for name in sorted(files)}


class WrittenTests:
    """Those of one ledger in one tree."""

    def __init__(self, store: Path, ledger: Path) -> None:
        self.folder = store / "written" / digest(str(ledger))

    def read(self, key: str, spec_hash: str) -> Written | None:
        """None if nothing waits for the item as it is now worded."""
        with suppress(OSError, ValueError, TypeError):
            written = Written(**json.loads(self._path(key).read_bytes()))
            return written if written.spec_hash == spec_hash else None
        return None

    def save(self, written: Written) -> None:
        make_folder(self.folder)
        path = self._path(written.key)
        write_private(draft := path.with_suffix(".tmp"), json.dumps(asdict(written)).encode())
        draft.replace(path)

    def forget(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def log(self, key: str, turn: int) -> Path:
        return self._path(key).with_suffix(f".turn-{turn}.log")

    def _path(self, key: str) -> Path:
        return self.folder / f"{digest(key)}.json"
