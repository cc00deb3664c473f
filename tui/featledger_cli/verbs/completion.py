from argparse import ArgumentParser, Namespace

from argcomplete.shell_integration import shellcode

from featledger.model.errors import ExitCode
from featledger_cli.terminal import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "shell", choices=("bash", "zsh", "fish"), metavar="SHELL", help="`bash`, `zsh` or `fish`"
    )


def run(args: Namespace) -> ExitCode:
    script = shellcode(["featledger"], shell=args.shell)
    if args.json:
        print_json({"script": script})
    else:
        print(script)
    return ExitCode.OK
