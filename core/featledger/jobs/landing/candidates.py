"""A worker's finished commit, and what can come of it."""

from pydantic import BaseModel


class Candidate(BaseModel):
    """One item's work and records. Until its verdict, the worker's tree stays as it committed it."""

    worker: int
    key: str
    id: str
    base: str  # the commit that the work began on
    commit: str  # the same as `base` if git had nothing to commit
    branch: str
    result: str  # as in `Work`
    root: str = ""  # the worker's tree


class Landed(BaseModel):
    candidate: Candidate
    commit: str  # on the job's branch


class SentBack(BaseModel):
    """The work conflicts with what has landed, breaks it, or was refused by a hook."""

    candidate: Candidate
    cause: str  # one line in our own words, which may be committed
    output: str = ""  # for the agent alone
    is_duplicate: bool = False  # its item passes without it, so nobody is to work on it again


class Deferred(BaseModel):
    """No verdict, through no fault of the author's. The candidate is to be offered again later."""

    candidate: Candidate
    reason: str
    red: bool = False  # the project check fails without it, and needs a repair first


Outcome = Landed | SentBack | Deferred
