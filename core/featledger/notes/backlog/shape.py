"""A backlog's shape: which of its headings, paragraphs, lists and tables hold the entries.

It is decided for the whole file, since a line alone does not tell. The headings of a level vote together,
and a plain list counts unless the file mostly marks its work in some other way."""

from collections import Counter
from dataclasses import dataclass, field

from featledger.notes.backlog import fields, names, tables
from featledger.notes.backlog.outline import Bullet, Section, split_checkbox
from featledger.notes.wording import is_filed

_FEWEST_PARAGRAPHS = 3


@dataclass(frozen=True, slots=True)
class Shape:
    headings: set[Section]  # that are entries
    records: set[Section]  # those of them whose form says so, whatever their peers are
    lists: set[Section]  # whose plain bullets are entries
    tables: set[Section]  # whose tables hold entries even without an id or a status
    paragraphs: bool  # whether a paragraph that opens in bold is an entry
    finished: set[Section] = field(default_factory=set)  # whose lists a tick in the title closes


def decide_shape(top: Section) -> Shape:
    headings, records = _entry_headings(top)
    inside = {section for heading in headings for section in heading.walk()}
    rest = [s for s in top.walk() if s not in inside and not names.is_reference(s)]
    marks = {section: _marked(section) for section in rest}
    marked = sum(marks.values())
    plain = sum(len(_outermost(section)) for section in rest if not marks[section])
    leads = sum(len(section.leads) for section in rest)
    ticketed = sum(names.has_ticket(lead.text) for section in rest for lead in section.leads)
    if not headings and leads > marked and (leads >= max(_FEWEST_PARAGRAPHS, plain) or 2 * ticketed > leads):
        return Shape(set(), set(), {s for s in rest if not s.leads and names.is_group(s)}, set(), True)
    work = [*headings, *(section for section in rest if marks[section])]
    start = min((section.line for section in work), default=0)

    tags = {names.tag(heading.parent) for heading in headings if heading.parent} - {""}

    def explains(section: Section) -> bool:
        if section.titles() and names.tag(section) in tags:
            return False
        if not work or marks[section] or (section.titles() and names.is_group(section)):
            return False
        if section.prose and section.titles():
            return bool(headings) or 3 * marked >= plain
        apart = section.line < start or any(bullet.numbered for bullet in _outermost(section))
        return apart and (bool(headings) or marked > plain)

    lists = {section for section in rest if not explains(section)}
    # A tick may be mere ornament, so it never closes a list that would be read as open.
    finished = {s for s in rest if headings and s not in lists and names.is_ticked(s) and s.titles()}
    tabled = {s for s in lists if not work or _is_tabled_group(s)}
    return Shape(headings, records, lists | finished, tabled, False, finished)


def _is_tabled_group(section: Section) -> bool:
    """Whether it is a group in which only a table can hold the entries."""
    alone = len(section.tables) == 1 and not (section.bullets or section.children)
    return alone and bool(section.titles()) and names.is_group(section)


def _summaries(sections: list[Section]) -> set[Section]:
    """The headings whose prose goes through the file's groups by name, a line for each."""
    groups = names.openings(s.title for s in sections if s.boxes() and names.is_group(s))
    plain = (s for s in sections if not (s.bullets or s.children or names.has_ticket(s.title)))
    return {
        section
        for section in plain
        if split_checkbox(section.title)[0] is None
        and len(groups & names.openings("\n".join(section.prose).split("\n"))) > 1
    }


def _outermost(section: Section) -> list[Bullet]:
    return [bullet for bullet in section.bullets if not bullet.parent]


def _marked(section: Section) -> int:
    """How many entries it marks as work: by a checkbox, a ticket number or a tracking table."""
    bullets = sum(b.box is not None or (not b.parent and names.has_ticket(b.text)) for b in section.bullets)
    return bullets + sum(len(table) for table in section.tables if tables.lists_work(table))


def _entry_headings(top: Section) -> tuple[set[Section], set[Section]]:
    sections = top.walk()
    titled = [s for s in sections if s.parent and s.titles()]
    summaries = _summaries(titled)
    titled = [s for s in titled if s not in summaries]
    repeats = Counter(part for section in titled for part in _parts(section))
    records: set[Section] = set()
    for section in reversed(titled):
        if _is_record(section, repeats, records):
            records.add(section)
    marked = sum(map(_marked, sections))
    entries: set[Section] = set()
    closed: set[Section] = set()  # inside an entry or reference text
    for level in range(1, 7):
        peers = [s for s in titled if s.level == level and s not in closed]
        series = _series(peers)
        own = records | series
        reference = {s for s in peers if s not in own and names.names_reference(s)}
        voters = [s for s in peers if s not in reference and (s in own or not names.is_group(s))]
        votes = {s: s in records or _reads_as_entry(s, s in series) for s in voters}
        # A group with nothing in it, or one beside records, says nothing about the level.
        sure = any(s in records for s in peers)
        groups = 0 if sure else sum(bool(_marked(s) or s.children) for s in {*peers} - {*voters} - reference)
        # Prose under a heading is weak evidence where checkboxes or tables elsewhere hold the work.
        elsewhere = marked - sum(_marked(inner) for s in voters if votes[s] for inner in s.walk())
        lone_topic = len(voters) == 1 and voters[0] not in own and len(names.words(voters[0].title)) < 3
        believed = sure or (elsewhere <= len(voters) and not (lone_topic and len(peers) > 1))
        if believed and 2 * sum(votes.values()) > len(voters) + groups:
            formal = 2 * len(own.intersection(voters)) > len(voters)
            chosen = {s for s in voters if _joins(s, s in own, votes[s], formal, records)}
        else:
            chosen = {s for s in voters if s in records and _is_tracked(s)}
        entries |= chosen
        closed.update(inner for section in chosen | reference for inner in section.walk())
    return entries, records & entries


def _joins(section: Section, own: bool, vote: bool, formal: bool, records: set[Section]) -> bool:
    """Whether a heading at the level of the entries is one, and not a group or a preface among them."""
    if any(child in records for child in section.children):
        return section in records
    if own:
        return True
    if formal and len(section.titles()) == 1:
        return vote and len(names.words(section.title)) > 2 and not section.tables
    return vote or not (section.children or any(map(tables.lists_work, section.tables)))


def _series(peers: list[Section]) -> set[Section]:
    """The headings that are numbered, leaving out numbered chapters such as "1. Legend" and "2. Bugs"."""
    numbered = {section for section in peers if names.is_numbered(section)}
    chapters = {s for s in numbered if names.is_group(s) or names.names_reference(s)}
    listing = sum(bool(s.children or s.tables or (s.bullets and not s.prose)) for s in numbered)
    return numbered - chapters if 2 * listing > len(numbered) else numbered


def _parts(section: Section) -> set[str]:
    """The names of its subheadings and fields. Entries of one file tend to share them."""
    subheadings = (child.title for child in section.children if not _is_state(child))
    return {" ".join(names.words(name)) for name in (*subheadings, *fields.labels(section))} - {""}


def _is_state(section: Section) -> bool:
    return names.is_group(section) or names.has_ticket(section.title) or names.is_numbered(section)


def _is_tracked(section: Section) -> bool:
    boxed = split_checkbox(section.title)[0] is not None
    return boxed or names.has_ticket(section.title) or fields.tracks(section)


def _is_record(section: Section, repeats: Counter[str], records: set[Section]) -> bool:
    """Whether a heading has an entry's form: a checkbox, a ticket number, fields or its peers' parts."""
    if split_checkbox(section.title)[0] is not None:
        return True
    if any(child in records and not fields.names_part(child.title) for child in section.children):
        return False
    if names.has_ticket(section.title):
        return not any(map(tables.lists_work, section.tables)) and not any(
            names.has_ticket(bullet.text) and bullet.box is not None for bullet in _outermost(section)
        )
    if names.is_group(section) and not (names.is_numbered(section) and fields.tracks(section)):
        return False
    if any(map(tables.lists_work, section.tables)) or fields.names_part(section.title):
        return False
    if fields.tracks(section):
        return not (names.names_examples(section.title) or _is_topic_with_status(section))
    parts = _parts(section)
    if len(parts) < len(fields.labels(section)) and len(section.leads) > 1:
        return False
    shared = sum(repeats[part] > 1 or fields.names_part(part) for part in parts)
    # One label, such as a goal, also stands above many a group's checkboxes.
    known = any(map(fields.names_part, parts))
    enough = 2 if section.boxes() and not known else 1
    return shared >= enough and 2 * shared >= len(section.children) and (known or 2 * shared > len(parts))


def _is_topic_with_status(section: Section) -> bool:
    """Whether it is a list like its peers', in which one bullet happens to read as a field."""
    bullets = _outermost(section)
    if section.prose or len(bullets) < 3 or sum(fields.is_field(bullet.text) for bullet in bullets) != 1:
        return False
    if not section.parent or len(names.words(section.title)) > 2:
        return False
    peers = [peer for peer in section.parent.children if peer is not section]
    return any(peer.bullets for peer in peers) and not any(map(fields.tracks, peers))


def _reads_as_entry(section: Section, numbered: bool) -> bool:
    bullets = _outermost(section)
    if section.children or any(map(tables.lists_work, section.tables)) or len(section.leads) > 1:
        return False
    if not bullets:
        return bool(section.prose) or (not section.tables and len(names.words(section.title)) > 2)
    if 2 * sum(is_filed(b.text) or names.has_ticket(b.text) for b in bullets) > len(bullets):
        return False
    if numbered and section.prose:
        return True
    if section.boxes() or 2 * sum(fields.opens_in_bold(bullet.text) for bullet in bullets) > len(bullets):
        return False
    # A short title is a topic; right under the file's title, so is a longer one.
    name = names.words(section.title.partition("(")[0])
    return "&" not in section.title and len(name) >= (3 if numbered or len(section.titles()) > 1 else 5)
