"""Active Record: the model classes, and the schema's tables that have none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Model
from featledger.extract.languages import ruby
from featledger.extract.languages.inflection import plural, underscore
from featledger.source.nodes import field_text, line_of, parts
from featledger.source.trees import Source

_BASES = ("ActiveRecord::Base", "ApplicationRecord")
_ABSTRACT = re.compile(r"self\.abstract_class\s*=\s*true|primary_abstract_class")
_PREFIX = re.compile(r"""def self\.table_name_prefix\s*=?\s*["'](\w*)""")


@dataclass(frozen=True, slots=True)
class _Class:
    model: Model  # its table is empty unless the class names one
    parent: str
    abstract: bool


def find(codebase: Codebase) -> Iterator[Model]:
    tables = _tables(codebase)
    classes: dict[str, _Class] = {}
    prefixes: dict[str, str] = {}
    for name in codebase.files(".rb"):
        if "app/models/" in name and (source := codebase.parse(name)):
            _read(source, classes, prefixes)
    squashed = {table.replace("_", ""): table for table in tables}
    modelled = set()
    for name, each in classes.items():
        if each.abstract or not _has_own_table(name, classes):
            continue
        outer, _, last = name.rpartition("::")
        prefix = next((prefix for module, prefix in prefixes.items() if name.startswith(f"{module}::")), "")
        if outer in classes and _has_own_table(outer, classes):
            prefix += underscore(outer.rpartition("::")[2]) + "_"
        usual = prefix + plural(underscore(last))
        # An engine's prefix and the app's own inflections show only in the schema.
        others = (plural(underscore(name).replace("/", "_")), underscore(last))
        known = (squashed.get(one.replace("_", "")) for one in (usual, *others))
        table = each.model.table or next(filter(None, known), usual)
        modelled.add(table)
        yield replace(each.model, table=table)
    yield from (model for table, model in tables.items() if table not in modelled)


def _read(source: Source, classes: dict[str, _Class], prefixes: dict[str, str]) -> None:
    for name, node in ruby.classes(source.tree):
        table, abstract = "", False
        for part in parts(node.field("body")):
            abstract = abstract or bool(_ABSTRACT.match(part.text()))
            if field_text(part, "left") == "self.table_name":
                table = ruby.literal(part.field("right")) or ""
            elif prefix := _PREFIX.match(part.text()):
                prefixes[name] = prefix[1]
        if parent := ruby.parent_name(node):
            model = Model(file=source.name, line=line_of(node), name=name, table=table)
            classes[name] = _Class(model, parent, abstract)


def _has_own_table(name: str, classes: dict[str, _Class]) -> bool:
    """Whether a class has its own table. A model's subclass shares one, unless it names another."""
    named, seen = bool(classes[name].model.table), set()
    while classes[name].parent.lstrip(":") not in _BASES:
        seen.add(name)
        name = next((each for each in ruby.spellings(classes[name].parent, name) if each in classes), "")
        if not name or name in seen or not (named or classes[name].abstract):
            return False
    return True


def _tables(codebase: Codebase) -> dict[str, Model]:
    """The tables in the schema, or else in the migrations, whose names sort by time."""
    names = list(codebase.files("db/schema.rb"))
    if not names and not any(codebase.files("db/structure.sql")):
        names = [name for name in codebase.files(".rb", mentioning="_table") if "db/migrate/" in name]
    tables: dict[str, Model] = {}
    for source in filter(None, map(codebase.parse, names)):
        for node in source.nodes("call"):
            if not field_text(node, "method").endswith("_table"):
                continue
            if any("down" in (field_text(up, "name"), field_text(up, "method")) for up in node.ancestors()):
                continue
            call = ruby.as_call(node)
            words = call.words if call.name.startswith("rename_") or "_join_" in call.name else call.words[:1]
            if call.name.endswith("_join_table") and words:
                words = [call.option("table_name") or "_".join(sorted(words))]
            if words and call.name.startswith(("drop_", "rename_")):
                tables.pop(words[0], None)
            if words and call.name.startswith(("create_", "rename_")):
                tables[words[-1]] = Model(
                    file=source.name, line=line_of(node), name=words[-1], table=words[-1]
                )
    return tables
