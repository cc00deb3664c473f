"""What a running job knows, and how it waits and ends.

shift       what every step is given
task        the work in hand
standing    how the items stood before it
limits      the caps
halting     a stop or a signal
waking      what a parked job waits for
announcing  calling the person
"""
