"""Django: the models that have a table."""

import re
from collections.abc import Iterator

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Model
from featledger.extract.languages.python.program import Program, program_of
from featledger.extract.languages.python.values import Class, Module, Value

_IN_MODELS = re.compile(r"(?:^|/)models(?:\.py$|/)")
_BASES = re.compile(
    r"django\.(?:.*db\.models.*\.Model|contrib\.\w+\.(?:models|base_user)\.(?!\w*Manager|Anon)\w+)"
)
_FIELD = re.compile(r"= models\.(?:\w+Field|ForeignKey)\(")


def find(codebase: Codebase) -> Iterator[Model]:
    if not any(codebase.files(".py", mentioning="django")):
        return
    program = program_of(codebase)
    declaring = set(
        codebase.files(".py", mentioning=r"\bmodels\.Model\b|django\.db\.models import.*\bModel\b")
    )
    for name in codebase.files(".py"):
        if "migrations/" in name or not (name in declaring or _IN_MODELS.search(name)):
            continue
        for one in program.outline(name).definitions:
            if isinstance(one, Class) and _is_model(program, one):
                meta = one.scope.names.get("Meta")
                options = meta.scope.names if isinstance(meta, Class) else {}
                if options.get("abstract") is not True and options.get("proxy") is not True:
                    label = program.text(program.member(meta, "app_label")) or _app_label(program, name)
                    table = program.text(options.get("db_table")) or f"{label}_{one.name.lower()}"
                    yield Model(file=name, line=one.line, name=one.name, table=table)


def _is_model(program: Program, model: Class) -> bool:
    lineage: list[Value] = list(program.lineage(model))
    libraries = [base.dotted for base in lineage if isinstance(base, Module)]
    # A base from some other library is a model if the class gives it fields.
    is_foreign = any(not dotted.startswith("django.") for dotted in libraries)
    return any(map(_BASES.fullmatch, libraries)) or (
        is_foreign and any(isinstance(one, Class) and _FIELD.search(one.code) for one in lineage)
    )


def _app_label(program: Program, name: str) -> str:
    app = _IN_MODELS.split(name)[0] if _IN_MODELS.search(name) else name.rpartition("/")[0]
    configs = program.outline(f"{app}/apps.py").definitions
    labels = (program.text(config.scope.names.get("label")) for config in configs)
    return next(filter(None, labels), app.rpartition("/")[2])
