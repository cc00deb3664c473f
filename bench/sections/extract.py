"""Extraction from a generated repository of 5,000 source files, and from one a fifth of its size."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench.figures import Figure
from bench.programs import ENVIRONMENT, FEATLEDGER
from bench.run import Run

ROUTES_PER_AREA = 8

_PYTHON_HELPER = (
    "def step_N(rows, limit):\n    kept = [r for r in rows if r.size < limit]\n    return kept[:N]\n\n"
)
_SCRIPT_HELPER = (
    "export function stepN(rows) {\n  return rows.filter((r) => r.size < N).map((r) => r.id);\n}\n"
)
_VERBS = {"get": "read", "post": "create", "put": "update", "delete": "delete"}


def _area(name: str) -> dict[str, str]:
    """Ten files about one kind of thing."""
    title = name.title()

    def each(template: str) -> str:
        return "".join(
            template.replace("METHOD", method).replace("VERB", verb) for method, verb in _VERBS.items()
        )

    def filler(template: str) -> str:
        return "".join(template.replace("N", str(number)) for number in range(25))

    return {
        f"api/{name}/routes.py": f"from fastapi import APIRouter\nfrom api.{name} import service\n"
        f'router = APIRouter(prefix="/{name}s")\n'
        + each(f'@router.METHOD("/{{id}}")\ndef VERB(id: int):\n    return service.VERB_{name}(id)\n'),
        f"api/{name}/service.py": each(f"def VERB_{name}(id):\n    return session.get({title}, id)\n"),
        f"api/{name}/models.py": "from sqlmodel import SQLModel\n"
        f"class {title}(SQLModel, table=True):\n    id: int\n",
        f"api/{name}/helpers.py": "# TODO: page the rows\n" + filler(_PYTHON_HELPER),
        f"api/{name}/formats.py": filler(_PYTHON_HELPER),
        f"tests/test_{name}.py": each(
            f'def test_VERB_{name}(client):\n    assert client.METHOD("/{name}s/1").is_success\n'
        ),
        f"server/{name}.ts": 'import { Router } from "express";\nconst router = Router();\n'
        + each('router.METHOD("/:id", auth, (request, response) => response.json({}));\n')
        + "export default router;\n",
        f"web/app/{name}s/page.tsx": f"export default function Page() {{ return <h1>{title}</h1>; }}\n",
        f"web/lib/{name}.ts": filler(_SCRIPT_HELPER),
        f"web/components/{name}.tsx": filler(_SCRIPT_HELPER),
    }


def generate(root: Path, count: int) -> None:
    names = ["".join(parts) + "n" for parts in islice(product("bdfgklmprt", "aeiou", repeat=2), count // 10)]
    files = {path: text for name in names for path, text in _area(name).items()}
    files["api/main.py"] = "from fastapi import FastAPI\napp = FastAPI()\n" + "".join(
        f'from api.{name}.routes import router as r_{name}\napp.include_router(r_{name}, prefix="/api")\n'
        for name in names
    )
    files["server/main.ts"] = 'import express from "express";\nconst app = express();\n' + "".join(
        f'import {name} from "./{name}";\napp.use("/shop/{name}-parts", {name});\n' for name in names
    )
    files["web/package.json"] = '{"dependencies": {"next": "15"}}'
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)


def _run(root: Path, count: int) -> tuple[float, float]:
    """Seconds, and the peak of resident memory in MB."""
    began = time.perf_counter()
    command = [FEATLEDGER, "extract", "--json"]
    with subprocess.Popen(command, cwd=root, env=ENVIRONMENT, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - began
    assert len(json.loads(output)["routes"]) == count // 10 * ROUTES_PER_AREA
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(run: Run) -> Iterator[Figure]:
    with TemporaryDirectory() as large, TemporaryDirectory() as small:
        generate(Path(large), 5000)
        generate(Path(small), 1000)
        runs = [(*_run(Path(large), 5000), _run(Path(small), 1000)[0]) for _ in range(run.rounds(3))]
    seconds, megabytes, small_seconds = map(median, zip(*runs, strict=True))
    yield Figure("extract, 5,000 files", "s", seconds, target=10)
    yield Figure("extract, peak memory", "MB", megabytes, target=300)
    yield Figure("extract, 5,000 over 1,000 files", "x", seconds / small_seconds, target=5.5)
