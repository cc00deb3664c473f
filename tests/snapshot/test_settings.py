import pytest

from featledger.model.config import Config
from featledger.model.errors import ConfigError
from featledger.snapshot.settings import parse_config


@pytest.mark.parametrize(
    "text",
    [
        'check = "make é"\ntimeout = 30\ngate = "strict"\nignore = ["*.log"]\n',
        '\ufeff# Mine\r\n\r\nCheck=" make é "\r\n  TIMEOUT = "30"\r\ngate = "Strict"\r\nignore = "*.log"',
    ],
)
def test_a_config_reads_the_same_however_it_was_typed(text):
    assert parse_config(text.encode()) == Config("make é", 30, "strict", ("*.log",))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'chek = "make"', "no setting 'chek'"),
        (b"timeout = 0", "timeout = 0 is wrong"),
        (b'gate = "loose"', "'flow' or 'strict'"),
        (b"\ncheck = make", "line 2"),
        ('check = "é"'.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_config_names_the_cause(data, cause):
    with pytest.raises(ConfigError, match=cause):
        parse_config(data)
