"""Emptied code still compiles and loads, and its functions give nothing. The real compilers decide."""

import os
import subprocess
import sys

import pytest

from featledger.source.emptying import empty_functions

PYTHON = '''\ufeffimport asyncio, contextlib
def logged(function):
    def wrapper(*args):
        return function(*args)
    return wrapper
def rate(): return base()
def base(): return 2
RATE = rate() * 2
@logged
def total(prices):
    """Sums é and 😀."""
    global RATE
    return sum(prices)
def each():
    yield 1
async def later(): return 1
@contextlib.contextmanager
def opened():
    yield 1
class Cart:
\t@property
\tdef size(self):
\t\t# A comment.
\t\tif self: return 1
with opened() as value:
    print(RATE, [total([1]), *each(), asyncio.run(later()), value, Cart().size])
'''
JAVASCRIPT = """const label = "é😀", total = (prices) => prices.length, pair = () => ({ a: 1 });
function make() { return { rate: 2, tax() { return 1 } } }
const made = make(), doubled = [1].map((n) => n * 2), once = (() => 3)();
function* each() { "use strict"; yield 1 }
class Cart extends Array { constructor() { super(); this.x = 1 } get size() { return 1 } }
const handle = (req, res) => { res.send(1) };
console.log(made.rate, doubled[0], once, total([1]), pair(), made.tax(), [...each()].length, new Cart().size);
handle({}, { end: console.log.bind(null, "ended") });
"""
TYPESCRIPT = """class Cart { n: number; constructor() { this.n = 1 } set size(n: number) { this.n = n } }
function total(prices: number[]): number { return prices.length }
const half = <T,>(n: number): number => n / 2;
console.log(total([1]), half(2), new Cart().n);
"""
GO = """package main
import ("fmt"; "net/url"; "strings")
var rate = base()
func base() int { return 2 }
func shout(s string) string { return strings.ToUpper(s) }
func parse(url *url.URL) (*url.URL, error) { return url, fmt.Errorf("é") }
func named() (n int, ok bool) { return 1, true }
func first[T any](all []T) T { return all[0] }
func adder() func() int { return func() int { return 1 } }
func main() { n, _ := named(); _, e := parse(nil); fmt.Println(rate, len(shout("a")), n, e, first([]int{1})) }
"""
RUST = """#![deny(unused_imports, unreachable_code)]
use std::cmp::max;
const fn base() -> u32 { 2 }
const RATE: u32 = base();
const fn twice(n: u32) -> u32 { n * 2 }
fn top(a: i32) -> Result<Vec<i32>, String> { Ok(vec![max(a, 1)]) }
fn each() -> impl Iterator<Item = u8> { 0..1 }
fn grow(n: &mut u8) { *n += 1 }
#[cfg(test)] mod tests { fn helper() -> u8 { 7 } }
fn main() { let mut n = 0; grow(&mut n); println!("{} {} {:?} {}", RATE, twice(1), top(1), n); }
"""


@pytest.mark.parametrize(
    ("name", "text", "command", "printed"),
    [
        ("a.py", PYTHON, f"{sys.executable} a.py", "4 [None, None, None, None]"),
        ("a.py", PYTHON.replace("\n", "\r\n"), f"{sys.executable} a.py", "4 [None, None, None, None]"),
        ("a.js", JAVASCRIPT, "node a.js", "2 2 3 undefined undefined undefined 0 undefined\nended"),
        ("a.ts", TYPESCRIPT, "node --experimental-strip-types a.ts", "undefined undefined 1"),
        ("a.go", GO, "go run a.go", "2 0 0 <nil> 0"),
        ("a.rs", RUST, "rustc a.rs && ./a", "2 0 Ok([]) 0"),
    ],
    ids=["python", "crlf", "javascript", "typescript", "go", "rust"],
)
def test_emptied_code_really_runs_and_gives_nothing(tmp_path, name, text, command, printed):
    if name != "a.py" and not os.environ.get("FEATLEDGER_RUNNERS"):
        pytest.skip("`make runners` has the compilers")
    all_but_main = [range(1, text.count("\n"))]
    data = empty_functions({name: text.encode()}, {name: all_but_main})[name]
    (tmp_path / name).write_bytes(data)
    done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == printed, done.stderr
    assert name != "a.rs" or b"{ 7 }" in data


def test_only_the_innermost_function_of_a_line_is_emptied():
    text = b"function App() {\n  const save = () => {\n    run(() => go());\n  };\n  return <p/>;\n}\n"
    emptied = empty_functions({"a.jsx": text, "b.jsx": text}, {"a.jsx": [range(3, 4)]})
    inner = b"run(() => (true) ? undefined : (go()))"
    assert emptied == {"a.jsx": text.replace(b"run(() => go())", inner)}
