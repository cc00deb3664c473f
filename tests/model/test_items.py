import pytest

from featledger.model.items import Item, State, is_about_tests


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Write unit tests for the basket", True),
        ("Basket: tests", True),
        ("Basket and coupon tests", True),
        ("The whole test suite passes, with no skips", True),
        ("CI runs the tests on each push", False),
        ("Set up GitHub Actions for the tests", False),
        ("The page lists risks, missing tests and a verdict", False),
        ("Lint + types + tests before a commit", False),
        ("A coupon service with unit tests", False),
        ("A coupon service and tests", False),
        ("A shopper pays", False),
    ],
)
def test_an_item_is_about_tests_only_if_they_are_all_that_it_asks_for(title, expected):
    assert is_about_tests(Item(1, "F1", title, "", State.PASSING)) is expected
