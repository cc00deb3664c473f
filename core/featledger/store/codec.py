"""Items, configs, jobs and grounds as the JSON that the store keeps."""

import json
from functools import lru_cache
from typing import Any

from featledger.model.config import Config, Server
from featledger.model.findings import Change
from featledger.model.grounds import NO_GROUNDS, Cheat, Grounds, Strength
from featledger.model.items import Item, State
from featledger.model.jobs import Ending, Job, JobState, Phase, Setup, Turn, Work
from featledger.model.records import asdict
from featledger.store.database import decoding

Body = dict[str, Any]


def to_body(value: Item | Config) -> Body:
    if isinstance(value, Config):
        return asdict(value)
    return {name: getattr(value, name) for name in value.__match_args__}


@decoding()
def to_item(body: Body) -> Item:
    return Item(**with_tuples(body | {"state": State(body["state"])}))


@decoding()
def to_config(body: Body) -> Config:
    servers = [Server(**each) for each in body.get("server", ())]
    return Config(**with_tuples(body | {"run": to_setup(body.get("run", {})), "server": servers}))


def grounds_text(grounds: Grounds) -> str:
    return "" if grounds == NO_GROUNDS else json.dumps(asdict(grounds))


@lru_cache(maxsize=4096)
@decoding()
def to_grounds(text: str) -> Grounds:
    if not text:
        return NO_GROUNDS
    body = json.loads(text)
    body["strength"] = Strength(body["strength"])
    body["changed"] = tuple(Change(**each) for each in body["changed"])
    body["cheats"] = tuple(Cheat(**each) for each in body["cheats"])
    body["leftovers"] = tuple(body.get("leftovers", ()))
    return Grounds(**body)


def to_setup(body: Body) -> Setup:
    return Setup(**with_tuples(body | {"phases": [Phase(name) for name in body.get("phases", ())]}))


@decoding()
def to_job(text: str) -> Job:
    body = with_tuples(json.loads(text))
    turns = (
        Turn(**turn | {"phase": Phase(turn["phase"]), "ending": Ending(turn["ending"])})
        for turn in body["turns"]
    )
    typed: dict[str, Any] = {
        "setup": to_setup(body["setup"]),
        "state": JobState(body["state"]),
        "phase": Phase(body["phase"]),
        "turns": tuple(turns),
        "work": tuple(Work(**work) for work in body["work"]),
    }
    return Job(**body | typed)


def with_tuples(body: Body) -> Body:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in body.items()}
