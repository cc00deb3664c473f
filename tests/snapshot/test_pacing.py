from threading import Event, Thread

from featledger.model import pacing


def count_in_background(done, finished):
    with pacing.in_background():
        done += pacing.paced(range(3))
    finished.set()


def test_background_work_waits_for_urgent_work_and_other_work_does_not(monkeypatch):
    monkeypatch.setattr(pacing, "_LONGEST_PAUSE", 600)
    done, finished = [], Event()
    with pacing.urgently():
        Thread(target=count_in_background, args=(done, finished), daemon=True).start()
        assert list(pacing.paced("ab")) == ["a", "b"]
        assert not finished.wait(0.05) and done == []
    assert finished.wait(60) and done == [0, 1, 2]


def test_urgent_work_that_never_ends_does_not_stop_the_background(monkeypatch):
    monkeypatch.setattr(pacing, "_LONGEST_PAUSE", 0.01)
    done, finished = [], Event()
    with pacing.urgently():
        Thread(target=count_in_background, args=(done, finished), daemon=True).start()
        assert finished.wait(60)
