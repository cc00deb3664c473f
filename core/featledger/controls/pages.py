"""Whether other code broke a whole page that a check visits, so that any test of that page would fail.

Only the check itself can get behind a sign-in, so the pages are watched through the proxy as it runs.
"""

from collections.abc import Sequence
from html import escape
from urllib.parse import unquote_plus

from featledger.controls.opening import words_in
from featledger.controls.other_code import Check, OtherCode
from featledger.controls.page_content import content_of
from featledger.controls.proxy import BLANK, CONTENT_HEADER, DRAWN, TIME_HEADER, VISIT_HEADER, Exchange, Route
from featledger.controls.scratch import Scratch


def loses_a_page(scratch: Scratch, check: Check, code: OtherCode, is_older: bool) -> bool:
    """Whether a page that the check opens today is an error, blank or a mere frame on this code.

    Older code may lack the page or its content, since that can be the item's own work.
    """
    if not scratch.is_served(check):
        return False

    def watched(each: OtherCode) -> OtherCode:
        return each._replace(proxied=True, watched=True, label="with its pages watched")

    other = scratch.traffic_of(check, watched(code))
    lost, contents = _lost(other, is_older), {} if is_older else _contents(other)
    if not (lost or contents):
        return False
    today = scratch.requests_of(check, watched(scratch.todays_code())) or ()
    return any(each.route in lost and _shows_words(each) for each in today) or any(
        words and route in contents and words.isdisjoint(contents[route])
        for route, words in _contents(today).items()
    )


def _contents(exchanges: Sequence[Exchange]) -> dict[Route, frozenset[str]]:
    """The words of each page's content as it first opens. Later, it also shows what the check has done."""
    texts: dict[Route, str] = {}
    reports = [each for each in exchanges if each.route.path.startswith((BLANK, DRAWN))]
    visited = None
    for each in sorted(reports, key=lambda each: each.asked.get(TIME_HEADER, "")):
        page = each.route._replace(path=each.route.path.removeprefix(BLANK).removeprefix(DRAWN))
        visit = page, each.asked.get(VISIT_HEADER)
        if page not in texts or visit == visited:
            texts[page], visited = unquote_plus(each.asked.get(CONTENT_HEADER, "")), visit
        else:
            visited = None
    for each in () if reports else exchanges:
        if _may_be_page(each) and each.is_page and each.route not in texts:
            texts[each.route] = content_of(each.body.decode(errors="replace"))
    return {route: words_in(escape(text)) for route, text in texts.items()}


def _lost(exchanges: Sequence[Exchange], is_older: bool) -> set[Route]:
    """The routes under which these pages would appear if they showed something."""
    pages = [each for each in exchanges if _may_be_page(each)]
    lost = {each.route for each in pages} - {each.route for each in pages if not _is_broken(each, is_older)}
    reports = [each for each in exchanges if each.route.path.startswith((BLANK, DRAWN))]
    last = max(reversed(reports), key=lambda each: each.asked.get(TIME_HEADER, ""), default=None)
    if last and last.route.path.startswith(BLANK):
        lost.add(last.route._replace(path=DRAWN + last.route.path.removeprefix(BLANK)))
    return lost


def _may_be_page(exchange: Exchange) -> bool:
    return exchange.route.method == "GET" and exchange.asked.get("Sec-Fetch-Dest", "document") == "document"


def _is_broken(page: Exchange, is_older: bool) -> bool:
    if not page.status or page.status >= (500 if is_older else 400):
        return True
    return page.is_page and not _shows_words(page) and b"<script" not in page.body.lower()


def _shows_words(exchange: Exchange) -> bool:
    if exchange.route.path.startswith(DRAWN):
        return True
    return exchange.is_page and bool(words_in(exchange.body.decode(errors="replace")))
