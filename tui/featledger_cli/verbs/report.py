import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from featledger.config.loader import learn_own_secrets
from featledger.views import shapes
from featledger_cli.common import add_since, project_of
from featledger_cli.terminal import print_json, tell


def add_arguments(parser: ArgumentParser) -> None:
    add_since(parser)
    parser.add_argument("--html", action="store_true", help="one self-contained page with a chart")
    parser.add_argument(
        "--pictures",
        action="store_true",
        help="embed screenshots, whose secrets are not masked; implies `--html`",
    )
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help="write it there; a name ending in `.html` implies `--html`",
    )


def run(args: Namespace) -> None:
    from featledger.report.compose import compose_report, save_report
    from featledger.report.html import to_html
    from featledger.report.markdown import to_markdown

    project = project_of(args)
    learn_own_secrets()
    digest = compose_report(project, args.since, pictures=args.pictures)
    as_page = args.html or args.pictures or (args.output and args.output.suffix.lower() in (".html", ".htm"))
    text = to_html(digest) if as_page else to_markdown(digest)
    if args.output:
        save_report(project, args.output, text)
        tell(f"Wrote {args.output}: {digest.headline}.")
    if args.json:
        print_json(shapes.digest(digest, "html" if as_page else "markdown", text))
    elif not (args.output or as_page) and sys.stdout.isatty():
        from featledger_cli.render.report import print_report

        print_report(text)
    elif not args.output:
        # The page declares UTF-8, whatever the locale says.
        sys.stdout.write(text.encode("ascii", "xmlcharrefreplace").decode() if as_page else text)
