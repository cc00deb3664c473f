"""Which files look as if they were there to hold secrets."""

import re

from featledger.model.secrets import looks_random, sets_a_secret

_NAME = re.compile(
    r"""(?xi) \.env(?:[._-].*)? | .+\.env | \.envrc | \.flaskenv | \.dev\.vars(?:\..*)?
    | [._]netrc | \.pgpass | \.pypirc | \.git-credentials | \.htpasswd | \.?vault[_-]pass(?:word)?(?:\.txt)?
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:_\w+)? | master\.key | .+\.(?:p12|pfx|jks|keystore|ppk|kdbx)
    | .+\.tfstate(?:\.backup)? | kubeconfig
    | \.?(?:secrets?|credentials?)(?:[._-]\w+)?\.(?:json|ya?ml|toml|ini|txt|tfvars)
    | \.?(?:secrets|credentials) | (?:client_secret|service[_-]?account[_-]?key).*\.json"""
)
# A template holds no values, and the others are code about such files.
_HARMLESS = re.compile(
    r"(?i)(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults|schema|enc)(?:[._-]|$)"
    r"|\.(?:[cm]?[jt]sx?|py|rb|go|rs|md)$"
)
_SETTINGS = re.compile(
    r"(?i)(?!.*[.-]lock\.)(?:.*\.(?:json|ya?ml|toml|ini|cfg|cnf|conf|config|properties|tfvars)|\.?[\w-]+)"
)
_NAMED_FOR_ONE = re.compile(r"(?i)key|pass|secret|token")


def has_secret_name(name: str) -> bool:
    base = name.rpartition("/")[2]
    return bool(_NAME.fullmatch(base)) and not _HARMLESS.search(base)


def is_secret_setting(name: str, text: str) -> bool:
    """Whether a file of settings gives a password or the like, or a file named for a secret is just that."""
    base, words = name.rpartition("/")[2], text.split()
    if _HARMLESS.search(base):
        return False
    if len(words) == 1 and _NAMED_FOR_ONE.search(base) and looks_random(words[0]):
        return True
    return bool(_SETTINGS.fullmatch(base)) and sets_a_secret(text)
