"""Items and configs as the JSON that the store keeps."""

from dataclasses import asdict, fields
from typing import Any

from featledger.model.config import Config
from featledger.model.items import Item, State
from featledger.model.jobs import Phase, Setup
from featledger.store.database import decoding

Body = dict[str, Any]


def to_body(value: Item | Config) -> Body:
    if isinstance(value, Config):
        return asdict(value)
    return {field.name: getattr(value, field.name) for field in fields(value) if field.init}


@decoding()
def to_item(body: Body) -> Item:
    return Item(**with_tuples(body | {"state": State(body["state"])}))


@decoding()
def to_config(body: Body) -> Config:
    return Config(**with_tuples(body | {"run": to_setup(body.get("run", {}))}))


def to_setup(body: Body) -> Setup:
    return Setup(**with_tuples(body | {"phases": [Phase(name) for name in body.get("phases", ())]}))


def with_tuples(body: Body) -> Body:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in body.items()}
