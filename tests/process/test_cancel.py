from threading import Event

from featledger.process.cancel import CancelToken


def test_a_token_follows_its_parent_and_never_sets_it():
    parent = Event()
    one, other = CancelToken(parent), CancelToken(parent)
    one.set()
    assert (one.is_set(), other.is_set(), parent.is_set()) == (True, False, False)
    parent.set()
    assert other.wait()


def test_a_condition_that_held_once_keeps_the_token_set():
    token = CancelToken(Event(), iter([False, True, False]).__next__)
    assert [token.is_set() for _ in range(3)] == [False, True, True]
