from argparse import Namespace

from featledger.model.errors import UsageError
from featledger_cli.terminal import require_screen, tell


def run(args: Namespace) -> int:
    if args.ledger:
        raise UsageError("The demo brings its own ledger. To open yours, leave out `demo`.")
    require_screen(args.json)

    from featledger_cli.demo.project import demo_project
    from featledger_cli.demo.stage import Stage
    from featledger_cli.demo.story import OPENING, playing
    from featledger_tui.app import Workbench

    with demo_project() as project:
        app = Workbench(project, banner=OPENING)
        with playing(Stage(app)):
            app.run()
    tell("To watch your own project, run `featledger` in the folder with its ledger.")
    return app.return_code or 0
