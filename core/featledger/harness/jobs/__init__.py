"""The agent loop: `featledger run`. Each part imports only from those below it.

control        what a person does with a job; the way in for front ends
readiness      what must hold before one starts
driver         runs it, one step after another; `__main__` is the detached one
phases/        one module for each step
pull_request/  the one step that speaks to GitHub
turns/         one invocation of an agent: its prompt, its answer, and undoing what it may not do
state/         what every step is given, and all that outlasts a kill
git/           commits, work set aside, and the job's own worktree
agents/        starting a client and reading its stream; it knows of no job
feed           where a job's feed is
"""
