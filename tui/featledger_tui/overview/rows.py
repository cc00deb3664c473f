"""The list of projects, and the words in its columns."""

from collections import Counter
from collections.abc import Hashable, Sequence

from rich.cells import cell_len
from textual.content import Content

from featledger.model.alarms import is_finished
from featledger.model.jobs import JobState
from featledger.model.snapshot import Snapshot
from featledger.model.text import one_line, plural, spaced
from featledger.views.jobs import is_elsewhere, label_job, phase_name
from featledger.views.labels import SYMBOLS, ago, when
from featledger.views.project_row import ProjectRow
from featledger_tui.panes.headline import Headline
from featledger_tui.styles import ACCENT, BAD, BUSY, DIM, FAINT, WARN, joined, labelled, line
from featledger_tui.widgets.bar import fitting
from featledger_tui.widgets.rows import RowList

_GAP = "  "
_ROOMY = 110  # columns from which a row names its alarms
_WORDY = 26  # the job's column needs this much for a title to be more than a stub
_NOUNS = {"job_waits": "waiting job"}


def doing(row: ProjectRow, brief: bool = False) -> Content:
    """The job's phase and item; where there is none, what the list says. `brief` leaves out the prose."""
    job, in_hand, snapshot = row.job, row.in_hand, row.snapshot
    item, title = in_hand or ("", "")
    if job and not (job.state.has_ended and in_hand):
        lead, more = labelled(label_job(job), bold=True), job.reason
        if job.state is JobState.RUNNING and not job.pausing:
            lead, more = lead[:2] + line(phase_name(job.phase), f"bold {BUSY}"), title
        elif job.until:
            lead += line(f"until {when(job.until)}", DIM).pad_left(1)
        if snapshot and is_elsewhere(job, snapshot):
            lead += Content.styled(" ⎇", ACCENT)
    elif in_hand:
        lead, more = line("active", DIM), title
    else:
        return line("all marked passing" if snapshot and is_finished(snapshot) else "no job", DIM)
    return joined(filter(None, (lead, line(item), line("" if brief else more, DIM))), " ")


def _alarms(row: ProjectRow, width: int) -> Content:
    if not row.alarms:
        return line("–", FAINT)
    kinds = Counter(_NOUNS.get(alarm.kind) or spaced(alarm.kind) for alarm in row.alarms)
    (kind, count), total = kinds.most_common(1)[0], len(row.alarms)
    named = [
        plural(count, kind) + f" +{total - count}" * (total > count),
        plural(total, "finding"),
        str(total),
    ]
    return fitting((line(f"{SYMBOLS['warning']} {words}", f"bold {BAD}") for words in named), width)


def _proven(snapshot: Snapshot) -> str:
    stale = snapshot.vcr.not_rechecked
    return f"{snapshot.vcr.proven} of {snapshot.wanted}" + f" {SYMBOLS['stale']}{stale}" * bool(stale)


def _cut_in_the_middle(name: str, width: int) -> str:
    """Shorten a name in the middle, since like names differ at the start or at the end."""
    half = (width - 1) // 2
    return name if cell_len(name) <= width else f"{name[: width - 1 - half]}…{name[-half:]}"


class ProjectList(RowList[ProjectRow]):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__("projects")
        self._longest_name = max(cell_len(one_line(name)) for name in (*names, "project"))
        self.headlines: dict[Hashable, Headline] = {}

    def key_of(self, row: ProjectRow) -> Hashable:
        return row.folder

    def _widths(self) -> dict[str, int]:
        """The columns' widths, by heading. The job's column takes what is left."""
        room, roomy = self.columns - 1, self.columns >= _ROOMY
        widths = {
            "project": max(3, min(self._longest_name, room // 5)),
            "state": max(10, room // 7),
            "proven": max([7, *(len(_proven(each.snapshot)) for each in self.headlines.values())]),
            "job": 0,
            "urgent": 18 if roomy else 6,
            "activity": 10 if roomy else 8,
        }
        return widths | {"job": max(3, room - sum(widths.values()) - len(_GAP) * (len(widths) - 1))}

    def headings(self) -> Content:
        cells = (name[:width].ljust(width) for name, width in self._widths().items())
        return Content.styled(" " + _GAP.join(cells), DIM).truncate(max(1, self.columns))

    def draw(self, row: ProjectRow) -> Content:
        widths, snapshot = self._widths(), row.snapshot
        name = line(_cut_in_the_middle(one_line(row.folder.name), widths["project"]), "bold")
        if row.problem or snapshot is None:
            trouble = line(f"{SYMBOLS['error']} {row.problem}", BAD) if row.folder.project else None
            said = (trouble or line(row.problem, WARN)) if row.problem else line("Reading…", DIM)
            return name.truncate(widths["project"], pad=True) + _GAP + said
        last = snapshot.last_activity
        since = ago(last) if last else "–"
        cells = {
            "project": name,
            "state": self.headlines[row.folder].bar(widths["state"]),
            "proven": line(_proven(snapshot)),
            "job": doing(row, brief=widths["job"] < _WORDY),
            "urgent": _alarms(row, widths["urgent"]),
            "activity": line(since if self.columns >= _ROOMY else since.removesuffix(" ago"), DIM),
        }
        return joined((cells[key].truncate(n, ellipsis=True, pad=True) for key, n in widths.items()), _GAP)
