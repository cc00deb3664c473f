from dataclasses import replace

from featledger.curate.split import with_steps_dealt
from featledger.model.wording import Wording

STEPS = ("Open the notes", "Create a note", "It is listed", "Delete the note", "It is gone")
WHOLE = Wording(description="A user can create and delete notes", steps=STEPS)
CREATE, DELETE = (Wording(description=f"A user can {verb} a note") for verb in ("create", "delete"))


def dealt(*parts):
    return [part.steps for part in with_steps_dealt(WHOLE, parts)]


def test_each_part_gets_the_opening_and_its_own_steps():
    expected = [STEPS[:3], (STEPS[0], *STEPS[3:])]
    assert dealt(CREATE, DELETE) == expected
    assert dealt(replace(CREATE, steps=STEPS), DELETE) == expected


def test_written_steps_stay_and_none_is_lost():
    own = replace(DELETE, steps=("Delete the note",))
    assert dealt(replace(CREATE, steps=STEPS), own) == [(*STEPS[:3], STEPS[4]), own.steps]
    assert {step for steps in dealt(WHOLE, DELETE) for step in steps} == set(STEPS)
