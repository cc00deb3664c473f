"""What runs inside an agent's tool calls. Nothing is imported here, because every call pays for it.

Every call loads `dispatch`, `hosts`, `event`, `project_cache`, `prefilter`, `check_watch` and `store.cache`,
which import no more than `os`, `re`, `json`, `time` and `zlib`. Most calls end there.
The rest open the project, for a guard:

    before a tool     before_edit, before_shell, ledger_file
    after a tool      after_tool, accepted_tests, ledger_file, lint
    at a stop         stop
    before a commit   pre_commit
"""
