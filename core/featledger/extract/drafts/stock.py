"""Features that most apps have, under many names, each with words of its own."""

from typing import NamedTuple


class Stock(NamedTuple):
    pattern: str  # over the method (or PAGE, or NAME), then the words of the path or the name
    category: str
    description: str
    steps: tuple[str, ...]
    worth: float
    in_tests: str  # what a test of it is called


def _stock(pattern: str, category: str, worth: float, in_tests: str, description: str, *steps: str) -> Stock:
    return Stock(pattern, category, description, steps, worth, in_tests)


# The first that fits wins.
STOCK = {
    "sign out": _stock(
        r"\b(log|sign) ?out$|^DELETE (.* )?(sessions?|log ?in)$", "user", 0.6, r"\b(log|sign)(s|ged)? ?out",
        "A signed-in user signs out",
        "Sign in, then sign out", "Verify that a page for signed-in users is refused",
    ),
    "sign up": _stock(
        r"\b(sign ?up|register|registrations?)( user)?$|^NAME sign ?up", "public", 1.3,
        r"\bsign ?up|\bregist|\bcreate (a )?new user",
        "A visitor signs up for an account",
        "Sign up with a new email address and a password", "Verify that the new account can sign in",
    ),
    "sign in": _stock(
        r"\b((log|sign) ?in( user| access token)?|authenticate)$"
        r"|^(POST|NAME) (auth |oauth )?(sessions?|token)$"
        r"|^(GET|PAGE) sessions? new$",
        "public", 1.25, r"\b(log|sign) ?in\b|\baccess token|\bauthenticate",
        "A user signs in to their account",
        "Sign in with valid credentials", "Verify that the account is shown",
        "Sign in with wrong ones", "Verify that it is refused",
    ),
    "oauth": _stock(
        r"^(GET|POST|ANY) (.* )?(oauth|oidc|sso)( callback| authorize)?$", "public", 0.8,
        r"\b(oauth|oidc|sso)\b",
        "A user signs in through another provider",
        "Choose the provider and approve the request there", "Verify that the account is shown",
    ),
    "recover password": _stock(
        r"\b((forgot|recover) password|password (recovery|forgot|new))$|^POST (users )?password$",
        "public", 0.8,
        r"\brecover|\bforgot",
        "A user who forgot their password requests a reset link",
        "Request a password reset for a known email address", "Verify that an email with a link is sent",
    ),
    "reset password": _stock(
        r"\b(reset password|password resets?( confirm)?|users password edit)$|^(PUT|PATCH) users password$",
        "public", 0.75, r"\breset password|\bpassword reset",
        "A user sets a new password from a reset link",
        "Open a reset link and enter a new password", "Verify that only the new password is accepted",
    ),
    "change password": _stock(
        r"\b((change|update) password( me)?|password change)$"
        r"|^(PUT|PATCH|POST) (.* )?(me|account|user) password$",
        "user", 0.8, r"\b(change|update) password",
        "A signed-in user changes their password",
        "Sign in and change the password", "Verify that only the new password is accepted",
    ),
    "webhook": _stock(
        r"^(POST|ANY) .*\b(webhook|webhooks \w+)$", "technical", 0.45, r"\bwebhook",
        "An event from another service is accepted and applied",
        "Send a signed event to the webhook", "Verify that the change it announces is stored",
    ),
    "checkout": _stock(
        r"\bcheckout( session)?$", "user", 1.0, r"\bcheckout",
        "A customer pays at the checkout",
        "Choose something to buy and complete the checkout",
        "Verify that the purchase is shown in the account",
    ),
    "health": _stock(
        r"^(GET|ANY|HEAD) (health ?(check|z)?|ping|up|readyz?|livez)$", "technical", 0.15, r"\bhealth",
        "The health check reports that the app is up",
        "Request the health check", "Verify that the status is 200",
    ),
    "sitemap": _stock(
        r"\bsitemaps?( xml)?$", "technical", 0.3, r"\bsitemap",
        "The sitemap lists the public pages",
        "Request the sitemap", "Verify that it lists the newest public page",
    ),
    "robots": _stock(
        r"\brobots( txt)?$", "technical", 0.1, r"\brobots",
        "Crawlers are told which pages they may read",
        "Request the rules for crawlers", "Verify that private pages are excluded",
    ),
    "news feed": _stock(
        r"\b(rss|atom)( xml)?$|\bfeed xml$", "public", 0.4, r"\b(rss|atom)\b",
        "A reader gets the newest entries in a feed reader",
        "Publish an entry and request the feed", "Verify that the entry is listed first",
    ),
    "search": _stock(
        r"^\w+ search$", "public", 0.9, r"\bsearch",
        "A user searches and sees what matches",
        "Search for a word that one entry contains", "Verify that only that entry is listed",
    ),
}  # fmt: skip
