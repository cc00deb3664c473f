"""An agent's turn within a job.

consulting  a turn that is to give an answer and leave the code alone
taking      any turn, on the job's record and through usage limits
relaying    what the feed gets of it
aftercare   undoing what no agent may do
prompts     what it is told
answers     reading a plan, a verdict or lessons
"""
