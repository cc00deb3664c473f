"""The template engine of the HTML report and the live page: the only way for text to get into either."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from featledger.model.secrets import mask
from featledger.model.text import plural, printable, shorten
from featledger.views.labels import stamp


@cache
def templates(*packages: str) -> Environment:
    """The report's templates and those of these packages. Each value is masked, and then escaped."""
    engine = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, "featledger.report")]),
        autoescape=True,
        finalize=_fit_to_show,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    engine.filters |= {"short": _short, "plural": plural, "stamp": stamp}
    return engine


def _fit_to_show(value: object) -> object:
    return value if isinstance(value, Markup | int | float) else printable(mask(str(value)))


def _short(text: str, length: int) -> Markup:
    return escape(shorten(mask(text), length))  # half a secret would not be recognised
