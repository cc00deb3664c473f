"""The report as one HTML page that needs no scripts, no network and no terminal."""

from pathlib import Path

from featledger.report.content import Digest
from featledger.report.pictures import Embedder
from featledger.store.images import NoImage

# How a page is known as ours, and so may be overwritten. Those of earlier versions begin the same.
OPENING = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"""


def to_html(digest: Digest) -> str:
    from markupsafe import Markup

    from featledger.report.chart import burn_up
    from featledger.report.markup import templates

    embedder = Embedder()

    def source(path: Path) -> tuple[str, str]:
        try:
            return Markup(embedder.address(path)), ""  # the mask would take base64 for a key
        except NoImage as error:
            return "", str(error)

    chart = burn_up(digest.points, [commit.time for work in digest.work for commit in work.commits])
    page = templates().get_template("report.html")
    return page.render(digest=digest, chart=chart, shots=dict(digest.shots), source=source) + "\n"
