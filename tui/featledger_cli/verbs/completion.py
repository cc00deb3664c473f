from argparse import ArgumentParser, Namespace

from argcomplete.shell_integration import shellcode

from featledger_cli.terminal import print_answer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "shell", choices=("bash", "zsh", "fish"), metavar="SHELL", help="`bash`, `zsh` or `fish`"
    )


def run(args: Namespace) -> None:
    print_answer(args.json, "script", shellcode(["featledger"], shell=args.shell))
