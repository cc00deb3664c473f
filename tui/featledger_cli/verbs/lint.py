from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from featledger.gate.choices import dismiss, dismiss_rule
from featledger.gate.permissions import require_person
from featledger.model.errors import ExitCode, UsageError
from featledger.snapshot.build import take_snapshot
from featledger_cli.common import ID_HELP, add_yes, confirm, project_of, show_changed
from featledger_cli.terminal import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help=f"only this item: {ID_HELP}")
    parser.add_argument("--rule", metavar="RULE", help="only this rule, with every item that breaks it")
    parser.add_argument("--all", action="store_true", help="also advise on the wording of passing items")
    parser.add_argument("--dismissed", action="store_true", help="include the findings that were dismissed")
    parser.add_argument(
        "--dismiss", nargs=2, metavar=("ID", "RULE"), help="silence a rule on an item for good; people only"
    )
    parser.add_argument(
        "--dismiss-rule", metavar="RULE", help="silence a rule for the whole project; people only"
    )
    add_yes(parser)


def run(args: Namespace) -> ExitCode:
    from featledger.curate.lint.linter import lint

    if args.dismiss:
        _dismiss(args, args.dismiss[0], _rule(args.dismiss[1]))
        return ExitCode.OK
    if args.dismiss_rule:
        _dismiss_rule(args, _rule(args.dismiss_rule))
        return ExitCode.OK
    rule = _rule(args.rule) if args.rule else None
    project = project_of(args)
    snapshot = take_snapshot(project)
    key = snapshot.find(args.id).key if args.id else None
    found = [
        advice
        for advice in lint(
            project, snapshot, with_dismissed=args.dismissed, with_finished=bool(args.all or key or rule)
        )
        if key in (None, advice.key) and rule in (None, advice.rule)
    ]
    if args.json:
        print_json([asdict(advice) for advice in found])
    else:
        from featledger_cli.render.lint import print_advice

        print_advice(found, snapshot, in_full=bool(key or rule))
    return ExitCode.FAILED if found else ExitCode.OK


def _rule(name: str) -> str:
    from featledger.curate.lint.advice import RULES

    rule = name.strip().lower().replace("-", "_")
    if rule not in RULES:
        raise UsageError(f"There is no rule {name!r}. The rules are {', '.join(RULES)}.")
    return rule


def _dismiss(args: Namespace, reference: str, rule: str) -> None:
    require_person("dismiss a lint finding")
    project = project_of(args)
    entry = take_snapshot(project).find(reference)
    confirm(args, f"Dismiss {rule} on {entry.id} for good?")
    dismiss(project, entry.key, rule)
    show_changed(args, entry, f"{rule} is dismissed.")


def _dismiss_rule(args: Namespace, rule: str) -> None:
    require_person("dismiss a lint rule")
    project = project_of(args)
    confirm(args, f"Dismiss {rule} on every item for good?")
    dismiss_rule(project, rule)
    if args.json:
        print_json({"dismissed": rule})
    else:
        print(f"{rule} is dismissed for the whole project.")
