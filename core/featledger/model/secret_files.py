"""Which files look as if they were there to hold secrets."""

import re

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


def has_secret_name(name: str) -> bool:
    base = name.rpartition("/")[2]
    return bool(_NAME.fullmatch(base)) and not _HARMLESS.search(base)
