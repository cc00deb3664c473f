"""What runs inside an agent's tool calls. Nothing is imported here, because every call pays for it.

Every call loads `dispatch`, `hosts`, `event`, `place` and `prefilter`, which import no more than `os`, `re`,
`json`, `time` and `zlib`. Most calls end there. The rest open the project, for one of the guards:

    before a tool     edits, shell, displaced
    after a tool      caught, displaced, lint
    at a stop         stop
    before a commit   commit
"""
