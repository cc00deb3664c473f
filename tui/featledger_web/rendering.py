"""The live page's templates, with the labels and shapes that they may use."""

from functools import cache
from typing import NamedTuple

from jinja2 import Environment
from markupsafe import Markup

from featledger.model.snapshot import Snapshot
from featledger.model.steps import unnumbered
from featledger.model.text import money
from featledger.report.markup import templates
from featledger.views import activity, items, jobs, labels, lanes, outcomes
from featledger.views.figure import figure, legend_label, tally
from featledger.views.labels import LABELS, Label

_LEAST_WIDTH = 1.5  # percent of the bar, so that one regression among a thousand items shows


class Share(NamedTuple):
    """One standing's part of the bar, in percent."""

    label: Label
    items: int
    start: float
    width: float


def shares(snapshot: Snapshot) -> list[Share]:
    counts = tally(snapshot)
    spare, start, parts = 100 - _LEAST_WIDTH * len(counts), 0.0, []
    for word in counts:
        width = _LEAST_WIDTH + spare * counts[word] / len(snapshot.entries)
        parts.append(Share(legend_label(word), counts[word], round(start, 2), round(width, 2)))
        start += width
    return parts


_FUNCTIONS = (
    *(activity.label_activity, activity.substance),
    *(items.change_lines, items.evidence_caveat, items.note_name),
    *(jobs.chosen_work, jobs.is_elsewhere, jobs.label_job, jobs.spent, jobs.waiting_commits),
    *(labels.label_outcome, labels.standing_word, labels.when),
    *(lanes.job_doing, lanes.label_lane, lanes.lane_time, lanes.lane_try, lanes.lanes_of, lanes.speaker),
    *(figure, money, outcomes.beyond_verdict, shares, unnumbered),
)


@cache
def _engine() -> Environment:
    engine = templates("featledger_web")
    engine.globals |= {function.__name__: function for function in _FUNCTIONS} | {"labels": LABELS}
    return engine


def render(template: str, /, **values: object) -> Markup:
    return Markup(_engine().get_template(template).render(values).strip())
