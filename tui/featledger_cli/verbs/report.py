import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from featledger.model.errors import ExitCode
from featledger_cli.common import project_of
from featledger_cli.terminal import print_json, tell
from featledger_cli.verbs.log import add_since


def add_arguments(parser: ArgumentParser) -> None:
    add_since(parser)
    parser.add_argument("--html", action="store_true", help="one self-contained page with a chart")
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help="write it there; a name ending in `.html` implies `--html`",
    )


def run(args: Namespace) -> ExitCode:
    from featledger.report.compose import compose_report
    from featledger.report.html import to_html
    from featledger.report.markdown import to_markdown
    from featledger.report.output import save_report

    project = project_of(args)
    digest = compose_report(project, args.since)
    as_page = args.html or (args.output and args.output.suffix.lower() in (".html", ".htm"))
    text = to_html(digest) if as_page else to_markdown(digest)
    if args.output:
        save_report(project, args.output, text)
        tell(f"Wrote {args.output}: {digest.headline}.")
    if args.json:
        sections = {section.name: [asdict(row) for row in section.rows] for section in digest.sections}
        print_json(asdict(digest) | {"sections": sections, "html" if as_page else "markdown": text})
    elif not args.output:
        # The page declares UTF-8, whatever the locale says.
        sys.stdout.write(text.encode("ascii", "xmlcharrefreplace").decode() if as_page else text)
    return ExitCode.OK
