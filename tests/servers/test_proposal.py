"""Proposing servers, and a person's yes to them."""

import json

import pytest

from featledger.servers.proposal import propose_servers
from support import feature

BIN = 'export PATH="$PWD/node_modules/.bin:$PATH" && '
COMPOSE = "services:\n  db:\n    image: postgres\n  api:\n    build: ./api\n    ports: ['8000:8000']\n"


def scripts(**named):
    return json.dumps({"scripts": named})


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"package.json": scripts(dev="vite")}, ["npm run dev -- --port $PORT --strictPort", "/"]),
        ({"package.json": scripts(dev="next dev"), "yarn.lock": ""}, ["yarn run dev --port $PORT", "/"]),
        ({"package.json": scripts(dev="next dev -p 3001")}, [BIN + "next dev --port $PORT", "/"]),
        ({"package.json": scripts(dev="vite build --watch", start="node cli.js"), "cli.js": ""}, []),
        ({"package.json": "{", "compose.yaml": "[", "init.sh": "echo 'npm run dev"}, []),
        (
            {"package.json": scripts(start="node app.js"), "app.js": "app.listen(3000)"},
            ["npm run start", "http://localhost:3000/"],
        ),
        ({"Procfile": "\ufeffweb: ./shop --port $PORT\r\n"}, ["./shop --port $PORT", "/"]),
        (
            {
                "init.sh": 'cd "$DIR/api"\nuvicorn main:app --host 0.0.0.0 --port 8000 &\n'
                "cd ../ui\nnpm start &",
                "api/main.py": "",
                "ui/package.json": scripts(start="react-scripts start"),
            },
            ["cd ui && npm run start", "/", "cd api && uvicorn main:app --port $PORT", "/"],
        ),
        (
            {"compose.yaml": COMPOSE, "api/Dockerfile": 'CMD ["gunicorn", "-b", "0.0.0.0:8000", "app:app"]'},
            ["cd api && gunicorn app:app --bind 127.0.0.1:$PORT", "/"],
        ),
        (
            {
                "playwright.config.ts": "export default { webServer: {\n command: './serve.sh 4173',\n"
                " url: 'http://localhost:4173/up' } }",
                "package.json": scripts(dev="vite"),
            },
            ["./serve.sh $PORT", "/up"],
        ),
    ],
)
def test_what_is_proposed(tmp_path, files, expected):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    servers = propose_servers(tmp_path).servers
    assert [text for each in servers for text in (each.start, each.ready)] == expected


def test_only_a_persons_yes_adds_and_accepts_it(repo, cli, monkeypatch):
    repo.write("Procfile", "web: ./shop $PORT\n")
    config = repo.write(".featledger.toml", "# ours\r\ntimeout = 9")
    repo.begin(feature("A"))
    assert cli("servers", "--json").json["configured"] is False
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDECODE", "1")
        assert cli("servers", "--yes").code == 3
    assert config.read_bytes() == b"# ours\r\ntimeout = 9"
    assert cli("servers", typed="y\n").code == 0
    assert config.read_bytes().startswith(b"# ours\r\ntimeout = 9\r\n\r\n[[server]]\r\n")
    assert repo.snapshot().config_accepted and "./shop $PORT" in cli("servers").out


def test_a_yes_does_not_accept_an_earlier_edit(repo, cli):
    repo.write("Procfile", "web: ./shop $PORT\n")
    repo.write(".featledger.toml", "check = 'make'\n")
    repo.begin(feature("A"))
    repo.snapshot()
    repo.write(".featledger.toml", "check = 'true'\n")
    assert "waits for review" in cli("servers", "--yes").err
    assert not repo.snapshot().config_accepted
