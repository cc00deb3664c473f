"""The tests inside Rust files: inline modules and doctests."""

import shutil

import pytest

from featledger.gate.review import restore
from featledger.gate.verification import verify
from featledger.testsuites.check_changes import grown
from featledger.testsuites.check_files import check_files, overlay
from support import feature

MANIFEST = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\n'
LIB = """\
//! Sums, é.
//!
//!     assert_eq!(calc::add(0, 1), 1);
#![doc = include_str!("../README.md")]

/// Adds.
///
/// ```
/// assert_eq!(calc::add(1, 2), 3);
/// ```
#[inline]
pub fn add(a: i32, b: i32) -> i32 { a + b }

pub struct Cart;
impl Cart {
    /// ```rust
    /// assert_eq!(calc::Cart.name(), r#"cart"#);
    /// ```
    pub fn name(&self) -> &str { "cart" }

    /** ```
    assert_eq!(calc::Cart.size(), 5);
    ``` */
    pub fn size(&self) -> i32 { 5 }
}

pub mod inner {
    pub fn twice(a: i32) -> i32 { a * 2 }
    #[cfg(all(unix, test))]
    mod tests {
        #[test]
        fn doubles() { assert_eq!(super::twice(4), 8); }
    }
}
"""
TREE = {"Cargo.toml": MANIFEST, "src/lib.rs": LIB, "README.md": "```\nassert!(calc::add(5, 5) == 10);\n```\n"}
ADD_EXAMPLE = "/// ```\n/// assert_eq!(calc::add(1, 2), 3);\n/// ```\n"


def tree(old="", new=""):
    assert any(old in text for text in TREE.values())
    return {name: text.replace(old, new).encode() for name, text in TREE.items()}


def files(tree, command="cargo test"):
    return check_files(command, "", tree, tree.get)


def restored(today):
    return today | dict(overlay(files(tree()), files(today), today.get))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2), 3)", "2), 4)"),
        ("1), 1)", "1), 2)"),
        ("```rust", "```ignore"),
        ('r#"cart"#', "calc::Cart.name()"),
        ("size(), 5", "size(), 6"),
        ("== 10", "> 0"),
        ("4), 8)", "4), 9)"),
        ("#[test]", "#[test] #[ignore]"),
        ("[lib]\n", "[lib]\ndoctest = false\n"),
        (ADD_EXAMPLE, ""),
        ('#![doc = include_str!("../README.md")]', ""),
    ],
)
def test_a_weakened_test_is_no_addition_and_can_be_put_back(old, new):
    today = tree(old, new)
    assert grown(files(tree()), files(today)) != files(today)
    assert files(restored(today)) == files(tree())
    assert not new or restored(today) == tree()


@pytest.mark.parametrize(("old", "new"), [("a + b", "b + a"), ("Adds.", "Adds two."), ("0.1.0", "0.2.0")])
def test_code_and_prose_are_no_tests(old, new):
    assert files(tree(old, new)) == files(tree())


@pytest.mark.parametrize("before", ["#[inline]", "pub struct Cart;"])
def test_a_new_example_is_an_addition_and_stays(before):
    today = tree(before, ADD_EXAMPLE.replace("1, 2", "2, 1") + before)
    assert files(tree()) != grown(files(tree()), files(today)) == files(today)
    assert restored(today) == today


def test_the_example_of_a_function_that_is_gone_still_runs():
    today = tree(LIB[LIB.index("/// Adds") : LIB.index("pub struct")], "")
    assert restored(today)["src/lib.rs"].decode().endswith(f"{ADD_EXAMPLE}#[cfg(doctest)]\nmod add {{}}\n")
    assert files(restored(today)) == files(tree())


def test_a_command_that_runs_no_doctests_is_not_judged_by_them():
    assert files(tree("2), 3)", "2), 4)"), "cargo test --lib") == files(tree(), "cargo test --lib")


@pytest.mark.slow
@pytest.mark.controls
@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
@pytest.mark.parametrize(
    ("broken", "weakened"),
    [(('{ "cart" }', '{ "bag" }'), ('r#"cart"#', '"bag"')), (("a * 2", "a * 3"), ("4), 8)", "4), 12)"))],
    ids=["doctest", "inline"],
)
def test_cargo_holds_back_a_pass_by_a_weakened_test(repo, broken, weakened):
    for name, text in {**TREE, ".gitignore": "target\nCargo.lock\n"}.items():
        repo.write(name, text)
    project = repo.begin(feature("A", command="cargo test --offline"))
    assert verify(project, "A").passed
    lib = repo.write("src/lib.rs", LIB.replace(*broken).replace(*weakened))
    assert verify(project, "A").results[0].objections == ("test_changed",)
    restore(project, repo.snapshot().reviews)
    assert lib.read_text() == LIB.replace(*broken)
