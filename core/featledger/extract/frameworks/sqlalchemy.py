"""SQLAlchemy, Flask-SQLAlchemy and SQLModel: mapped classes, and tables declared without one."""

import re
from collections.abc import Iterator

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Model
from featledger.extract.languages.inflection import underscore
from featledger.extract.languages.python.program import Program, program_of
from featledger.extract.languages.python.values import Attribute, Call, Class, Function, Name, last_name

_MENTIONS = r"__tablename__|table\s*=\s*True|Column\(|mapped_column|Mapped\[|\.Model\b"
_MIGRATIONS = re.compile(r"(?:^|/)(?:migrations?|alembic)/")


def find(codebase: Codebase) -> Iterator[Model]:
    if not any(codebase.files(".py", mentioning="sqlalchemy|sqlmodel")):
        return
    program = program_of(codebase)
    for outline in program.outlines(_MENTIONS):
        if _MIGRATIONS.search(outline.file) or "down_revision" in outline.names:
            continue
        for one in outline.definitions:
            if isinstance(one, Class) and (table := _table(program, one)):
                yield Model(file=one.file, line=one.line, name=one.name, table=table)
        for name, call in outline.names.items():
            if not isinstance(call, Call) or call.name != "Table":
                continue
            if "Column" in map(last_name, call.arguments) and (table := program.text(call.argument(0))):
                yield Model(file=call.file, line=call.line, name=name, table=table)


def _table(program: Program, model: Class) -> str | None:
    own = model.scope.names
    if own.get("__abstract__") is True:
        return None
    if "__tablename__" in own:
        return program.text(own["__tablename__"]) if model.bases or model.decorators else None
    if isinstance(table := own.get("__table__"), Call):
        return program.text(table.argument(0))
    if model.keywords.get("table") is True:
        return model.name.lower()
    if not _has_key(program, model):
        return None
    if isinstance(naming := program.member(model, "__tablename__"), Function):
        return _computed_table(program, model, naming)
    if any(isinstance(base, Attribute) and _is_flask_base(program, base) for base in program.lineage(model)):
        return underscore(model.name)
    return None


def _computed_table(program: Program, model: Class, naming: Function) -> str | None:
    """The table name that a base's function gives a model, if it is lower case or snake case."""
    if re.search(r"return cls\.__name__\.lower\(\)\s*\n", naming.code):
        return model.name.lower()
    helpers = (program.resolve(Name(name, naming.scope, None)) for name in naming.uses)
    code = naming.code + "".join(helper.code for helper in helpers if isinstance(helper, Function))
    is_snake = re.search(r"""snake|underscore|depascalize|decamelize|["']_["']|_\\\d""", code)
    is_plural = re.search(r"""plural|tableize|["'}]s["']""", code)
    return underscore(model.name) if is_snake and not is_plural else None


def _is_flask_base(program: Program, base: Attribute) -> bool:
    return base.name == "Model" and "SQLAlchemy" in program.kinds(base.owner)


def _has_key(program: Program, model: Class) -> bool:
    """Whether the class has a primary key of its own. Without one it shares its mapped parent's table."""
    for one in program.lineage(model):
        if isinstance(one, Class) and re.search(r"primary_key\s*=\s*True|PrimaryKeyConstraint", one.code):
            return one is model or one.scope.names.get("__abstract__") is True or not _table(program, one)
    return False
