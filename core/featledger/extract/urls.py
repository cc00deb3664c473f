"""The paths of routes and pages."""

import re

_PARAMETER = re.compile(r"\(\?P?<\w+>(?:[^()]|\([^()]*\))*\)|\{[^}]*\}|<[^>]*>|\[+[^\]]*\]+|[:$*]\w+\??|\*")


def shape_of(path: str) -> str:
    """The path with every parameter as {}, and no slash at the end."""
    return _PARAMETER.sub("{}", path).rstrip("/") or "/"


def segments_of(*paths: str) -> list[str]:
    return [segment for path in paths for segment in path.split("/") if segment]


def join_paths(*paths: str) -> str:
    """Joins URL paths, with a slash at the start and none at the end."""
    return "/" + "/".join(filter(None, (path.strip("/") for path in paths)))


def join_keeping_slash(*parts: str) -> str:
    """Joins URL paths and keeps a final slash, for frameworks to which /a and /a/ are two paths."""
    path = ""
    for part in filter(None, parts):
        path = f"{path.rstrip('/')}/{part.lstrip('/')}"
    return path
