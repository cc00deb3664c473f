import json
import tomllib

import pytest
from jsonschema import Draft202012Validator

from featledger.config.loader import parse_config
from featledger.ledger.checks import CONFIRMED_KEY
from featledger.ledger.vocabulary import roles_of
from featledger.model.errors import ConfigError
from support import feature


def validator(cli, name):
    schema = cli("schema", name).json
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_what_we_write_stays_valid(repo, cli):
    ledger = repo.write(
        "feature_list.json", json.dumps({"$schema": "./s.json", "features": [feature("F1"), feature("F2")]})
    )
    repo.commit()
    for words in (
        ["add", "--description", "A user logs in", "--step", "Log in", "--depends-on", "F1", "--yes"],
        ["bind", "F1", "--command", "test -d .git", "--yes"],
        ["verify", "F1"],
        ["block", "F2", "--reason", "Later"],
    ):
        assert cli(*words).code == 0
    validator(cli, "ledger").validate(json.loads(ledger.read_text()))


@pytest.mark.parametrize("item", [feature("A", "pasing"), feature("A", steps=3), {"id": "A"}, "A"])
def test_a_mistake_in_an_item_is_caught(cli, item):
    check = validator(cli, "ledger").is_valid
    assert check([feature("B", True)])
    assert not check([item]) and not check({"features": [item]})


def test_the_reader_knows_every_field_of_the_schema(cli):
    fields = validator(cli, "ledger").schema["$defs"]["item"]["properties"]
    assert [name for name in fields if not roles_of({name: ""})] == [CONFIRMED_KEY]


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ('check = "make"\nignore = "docs/"\n[run]\nphases = ["plan"]\nmax_cost = 5', True),
        ('chek = "make"', False),
        ("timeout = 0", False),
        ('gate = "loose"', False),
        ('[run]\nphases = ["dream"]', False),
        ("[run]\ntries = 0", False),
    ],
)
def test_the_config_schema_agrees_with_the_reader(cli, text, valid):
    assert validator(cli, "config").is_valid(tomllib.loads(text)) is valid
    if valid:
        assert parse_config(text.encode()).check == "make"
    else:
        with pytest.raises(ConfigError):
            parse_config(text.encode())
