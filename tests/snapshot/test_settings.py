import os

import pytest

from featledger.config.loader import CONFIG_BYTES, parse_config, read_config
from featledger.model.config import CONFIG_NAME, Config
from featledger.model.errors import ConfigError


@pytest.mark.parametrize(
    "text",
    [
        'check = "make é"\ntimeout = 30\ngate = "strict"\nignore = ["*.log"]\n',
        'check = "make é"\rtimeout = 30\rgate = "strict"\rignore = ["*.log"] # a\xa0b\r',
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
        ('\ncheck = "make\xa0lint"'.encode(), "no-break space on line 2"),
        (b"timeout = true", "number of seconds"),
        (b'check = "make"\nCheck = ""', "'check' twice"),
        pytest.param(b"ignore = " + b"[" * 5000, "nested too deeply", id="deep"),
        pytest.param(b"timeout = " + b"9" * 5000, "not valid TOML", id="long number"),
        pytest.param(b"#" * (CONFIG_BYTES + 1), "16 KB", id="large"),
    ],
)
def test_a_bad_config_names_the_cause(data, cause):
    with pytest.raises(ConfigError, match=cause):
        parse_config(data)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("/dev/zero")])
def test_what_is_not_a_file_is_refused_unopened(tmp_path, make):
    make(tmp_path / CONFIG_NAME)
    with pytest.raises(ConfigError, match="a pipe, a device or a folder"):
        read_config(tmp_path)
