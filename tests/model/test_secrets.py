"""What is masked, and what is left alone."""

import pytest

from featledger.model.secrets import learn_env_files, mask

# Made up, and put together here so that no scanner takes this file for a leak.
WORD = "Zq7" + "xW2mKp9Lr4Tv"
LONG = WORD * 3


@pytest.mark.parametrize(
    "form",
    [
        "connected postgres://app:{}@db/shop",
        "redis://:{}@cache:6379",
        "TOKEN={} npm test",
        "export DB_PASSWORD='{}'",
        "PGPASSWORD={} psql",
        "STRIPE_KEY={}",
        '{{"apiKey": "{}", "port": 80}}',
        "{{'client_secret': '{}'}}",
        "password: {}",
        "deploy --password {} --yes",
        "deploy --api-key={}",
        "curl -H 'Authorization: Bearer {}' localhost",
        "Authorization: Basic {}",
        "curl -u app:{} localhost",
        "mysql -u root -p{} shop",
        "GET /feed?access_token={}&page=2",
        "smtp://ann@example.com:{}@mail:587",
        "dial app:{}@tcp(db:3306)/shop",
        "jdbc:oracle:thin:app/{}@db:1521/shop",
        "Server=db;Uid=app;Pwd={};",
        "DBPASS={}",
        "{{'password': b'{}'}}",
        "('password', '{}')",
        "<password>{}</password>",
        "Authorization: ApiKey {}",
        "docker login -u app -p {} registry",
        "redis-cli -a {} ping",
        "aws configure set aws_secret_access_key {}",
        "the password is {}",
    ],
)
def test_a_secret_is_known_by_its_place(form):
    assert mask(form.format(WORD)) == form.format("***")


@pytest.mark.parametrize(
    "start", ["ghp" + "_", "sk" + "-ant-", "xoxb" + "-", "AIza", "gsk" + "_", "hvs.", f"eyJ{WORD}.{WORD}."]
)
def test_a_token_is_known_by_its_shape(start):
    assert mask(f"using {start}{LONG} now") == "using *** now"


def test_the_shortest_token_of_any_service_is_known():
    assert mask("using xoxb" + "-0123456789 now") == "using *** now"


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("The password is {}.", "hunter2"),
        ("Sign in with password {}, then save", "admin123"),
        ("the password for ann@example.com was changed to {}", "s3cret!x"),
        ("with the password '{}'", "opensesame"),
        ("pwd: {}", "hunter2"),
        ("Logged in as admin / {}", "letmein99"),
        ("Sign in with ann@example.com:{}", "letmein99"),
        ("Enter PIN {}", "4711"),
    ],
)
def test_a_password_in_a_sentence_is_masked(form, secret):
    assert mask(form.format(secret)) == form.format("***")


def test_every_cookie_and_a_key_of_letters_alone_are_masked():
    assert mask(f"Cookie: theme=dark; sid={WORD}") == "Cookie: ***"
    assert mask("MASTER_KEY=opensesame SHOP_KEY=correcthorsebattery") == "MASTER_KEY=*** SHOP_KEY=***"


def test_a_private_key_loses_its_body():
    kind = "PRIVATE" + " KEY-----"
    assert WORD not in mask(f"-----BEGIN {kind}\n{LONG}\n{LONG}\n-----END {kind}")


def test_a_variables_value_is_masked_wherever_it_stands(monkeypatch, tmp_path):
    monkeypatch.setenv("SHOP_SECRET", "from-the-" + "shell")
    (tmp_path / ".env.local").write_text("export API_TOKEN='from a file' # ours\nDB=pg://a:in%40the-url@db\n")
    learn_env_files(tmp_path)
    assert mask("got from-the-shell, from a file and in@the-url") == "got ***, *** and ***"


def test_colour_does_not_hide_a_secret():
    assert mask(f"\x1b[1mTOKEN\x1b[0m=\x1b[31m{WORD[:4]}\x1b[0m{WORD[4:]}") == "TOKEN=***"


@pytest.mark.parametrize(
    "text",
    [
        "KEY=1 SORT_KEY=name USE_TOKEN=true AUTH=off max_tokens=200000",
        "commit 492026f0c1d2e3f4a5b6c7d8e9f00112233445566 is true",
        "\x1b[32m3 passed\x1b[0m, PASS: test_login, pass: 3",
        "tests/test_token.py::test_refresh tests/test_password.py:12: AssertionError",
        "SyntaxError: Unexpected token: punc",
        "token = make_token(user)",
        "assert token == other",
        "Unexpected token Identifier, cd app; PWD=/srv ssh://git@host:22/a@b",
        "TOKEN=$TOKEN PASSWORD=${PASSWORD} TOKEN_FILE=/run/token ./check.sh",
        "http://localhost:3000/users/@ann git@github.com:a/b.git ssh://git@host/a",
        "The password is too short, the password is 'required', a password 8-character rule, pin 2024-01-02",
        "password reset tests/e2e/reset.ts password auth2.py:12 Log in as admin/editor, pin 3 notes",
        "A user resets the password: they get a mail",
        "task-management-for-the-whole-team --password-stdin docker",
    ],
)
def test_ordinary_text_is_left_alone(text, monkeypatch):
    monkeypatch.setenv("USE_TOKEN", "true")
    assert mask(text) == text


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "a://b:",
        "token=",
        "key=",
        "key: '",
        "eyJ-",
        "sk-",
        "curl ",
        " ",
        "--key ",
        "a:",
        "token A",
        "password a",
        "log in as a/",
    ],
)
def test_a_long_line_is_masked_to_its_end(piece):
    """In quadratic time this would not finish."""
    assert WORD not in mask(piece * (100_000 // len(piece)) + f"\nTOKEN={WORD}")
