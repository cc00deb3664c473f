import pytest

from featledger.model.scopes import overlap


@pytest.mark.parametrize(
    ("one", "other", "meet"),
    [
        ("src/cart.py", "./src/Cart.py", True),
        ("src/cart.py", "src/cart_view.py", False),
        ("src/", "src/cart/view.py", True),
        ("src/cart", "src/cart2", False),
        ("src/v1.2", "src/v1.2/a.py", True),
        ("src/**", "src/cart.py", True),
        ("src/**/*.ts", "src/cart", True),
        ("src/**/*.ts", "src/**/*.css", False),
        ("*.py", "src/cart.py", True),
        ("test_*.py", "tests/test_cart.py", True),
        ("*.py", "README.md", False),
        ("app/[id]/page.tsx", "app/[slug]/page.tsx", False),
        ("src/{cart,pay}/*.ts", "src/pay/card.ts", True),
        (".", "docs", True),
    ],
)
def test_scopes_overlap_if_one_file_could_be_in_both(one, other, meet):
    assert overlap([one], ["elsewhere.txt", other]) == overlap([other], [one]) == meet


def test_an_item_with_no_scope_is_in_nobodys_way():
    assert not overlap([], ["."])
