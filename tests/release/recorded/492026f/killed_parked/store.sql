BEGIN TRANSACTION;
CREATE TABLE accepted (
            ledger TEXT, key TEXT, exam TEXT, at REAL, body TEXT, PRIMARY KEY (ledger, key, exam));
INSERT INTO "accepted" VALUES('feature_list.json','k44661dcf','63c851e4b646b6dde40d',1.79870166400256967544e+09,'{"position": 1, "own_id": "F1", "title": "A shopper searches the catalogue", "description": "A shopper searches the catalogue", "state": "not_started", "status_word": "not_started", "steps": ["Open the shop"], "command": "grep built F1.txt", "category": "", "priority": "", "rank": Infinity, "dependencies": [], "evidence": "", "notes": "", "blocker": "", "timeout": null, "scope": [], "disagreement": "", "fields": {"id": "F1", "description": "A shopper searches the catalogue", "steps": ["Open the shop"], "status": "not_started", "verification": "grep built F1.txt"}}');
INSERT INTO "accepted" VALUES('feature_list.json','k9b20557e','e08813dbbd43ce635e51',1.79870166400256967544e+09,'{"position": 2, "own_id": "F2", "title": "A visitor signs in with a link", "description": "A visitor signs in with a link", "state": "not_started", "status_word": "not_started", "steps": ["Open the shop"], "command": "grep built F2.txt", "category": "", "priority": "", "rank": Infinity, "dependencies": [], "evidence": "", "notes": "", "blocker": "", "timeout": null, "scope": [], "disagreement": "", "fields": {"id": "F2", "description": "A visitor signs in with a link", "steps": ["Open the shop"], "status": "not_started", "verification": "grep built F2.txt"}}');
INSERT INTO "accepted" VALUES('feature_list.json','config','60cc8de35a5074ad3c4e',1.79870166400256967544e+09,'{"check": "test ! -e broken", "timeout": 120.0, "gate": "flow", "ignore": ["*.tmp"], "stall": 900.0, "lint": ["*.txt: test -s {file}"], "protect": ["migrations/"], "run": {"agent": "bash agent.sh", "planner": "", "reviewer": "", "evaluator": "", "phases": [], "description": "", "worktree": false, "tries": 2, "turn_minutes": 45, "max_iterations": 0, "max_minutes": 0, "max_cost": 0, "reviewers": []}}');
CREATE TABLE branches (
            ledger TEXT, branch TEXT, saved REAL, memory TEXT, data BLOB, PRIMARY KEY (ledger, branch));
INSERT INTO "branches" VALUES('feature_list.json','main',1.79870166459148478508e+09,'{"keys": ["k44661dcf", "k9b20557e", "k4aa86445"], "commit": "05aa213dd5491a6a0320a579940308112e767483", "held": [], "marks": {}, "dropped": null, "former": null}',CAST('{
  "features": [
    {
      "id": "F1",
      "description": "A shopper searches the catalogue",
      "steps": [
        "Open the shop"
      ],
      "status": "not_started",
      "verification": "grep built F1.txt"
    },
    {
      "id": "F2",
      "description": "A visitor signs in with a link",
      "steps": [
        "Open the shop"
      ],
      "status": "not_started",
      "verification": "grep built F2.txt"
    },
    {
      "id": "F3",
      "description": "A shopper pays by card",
      "steps": [],
      "status": "not_started",
      "verification": "grep built F3.txt"
    }
  ]
}
' AS BLOB));
CREATE TABLE choices (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE counts (number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, body TEXT);
INSERT INTO "counts" VALUES(1,'feature_list.json','main','[1798701664.5925589, 3, 0, 0]');
CREATE TABLE edition(mark);
INSERT INTO "edition" VALUES(5711855527398060706);
CREATE TABLE events (number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, body TEXT);
INSERT INTO "events" VALUES(1,'feature_list.json','main','{"kind": "added", "key": "k4aa86445", "id": "F3", "title": "A shopper pays by card", "changes": [["status", "", "not_started"]], "note": "", "source": "ours", "time": 1798701664.5923474, "head": "05aa213dd5491a6a0320a579940308112e767483"}');
CREATE TABLE insights (number INTEGER PRIMARY KEY, state TEXT, body TEXT);
CREATE TABLE jobs (number INTEGER PRIMARY KEY, home BLOB, root BLOB, body TEXT, progress TEXT);
INSERT INTO "jobs" VALUES(1,CAST('@PARENT@/shop' AS BLOB),CAST('@PARENT@/shop' AS BLOB),'{"number": 1, "setup": {"agent": "bash agent.sh", "planner": "", "reviewer": "", "evaluator": "", "phases": ["plan"], "description": "Take payments", "worktree": false, "tries": 2, "turn_minutes": 45, "max_iterations": 1, "max_minutes": 0, "max_cost": 0, "reviewers": []}, "home": "@PARENT@/shop", "root": "@PARENT@/shop", "started": 1798701664.029045, "branch": "main", "state": "parked", "phase": "plan", "since": 1798701664.6209955, "key": null, "attempt": 0, "attempts_allowed": 0, "reason": "Its plan waits for you: accept or restore F3.", "until": null, "seconds": 0.473081111907959, "turns": [{"phase": "plan", "started": 1798701664.348226, "seconds": 0.1457669734954834, "ending": "exited", "key": null, "id": null, "cost": null, "tokens": null, "outcome": "proposed 1 item"}], "work": [], "proven": 0, "activated": 0, "pull_request": null, "from_branch": "main", "from_commit": "05aa213dd5491a6a0320a579940308112e767483", "ledger": "feature_list.json", "pushed": false, "left_unmended": false, "plan": "Cards first", "pausing": false, "notes": []}','{"driven": true, "planning": {"known": ["k44661dcf", "k9b20557e"], "proposed": [{"title": "", "description": "A shopper pays by card", "steps": "", "category": "", "priority": "", "dependencies": "", "scope": "", "command": "grep built F3.txt"}], "ids": ["F3"]}, "prompts": {}, "left": {}}');
CREATE TABLE requests (number INTEGER PRIMARY KEY, job INTEGER, kind TEXT, text TEXT);
CREATE TABLE runs (
            number INTEGER PRIMARY KEY AUTOINCREMENT, ledger TEXT, key TEXT, id TEXT, exam TEXT, command TEXT,
            code TEXT, code_after TEXT, settings TEXT, commit_hint TEXT, started REAL, seconds REAL,
            verdict TEXT, summary TEXT, log TEXT, pid INTEGER);
CREATE TABLE steps (
            number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, stack TEXT, label TEXT, body BLOB);
INSERT INTO "steps" VALUES(1,'feature_list.json','main','undo','add F3',deflate('{"label": "add F3", "before": ["{\"keys\": [\"k44661dcf\", \"k9b20557e\"], \"commit\": \"05aa213dd5491a6a0320a579940308112e767483\", \"held\": [], \"marks\": {}, \"dropped\": null, \"former\": null}", "{\n  \"features\": [\n    {\n      \"id\": \"F1\",\n      \"description\": \"A shopper searches the catalogue\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F1.txt\"\n    },\n    {\n      \"id\": \"F2\",\n      \"description\": \"A visitor signs in with a link\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F2.txt\"\n    }\n  ]\n}\n"], "after": ["{\"keys\": [\"k44661dcf\", \"k9b20557e\", \"k4aa86445\"], \"commit\": \"05aa213dd5491a6a0320a579940308112e767483\", \"held\": [], \"marks\": {}, \"dropped\": null, \"former\": null}", "{\n  \"features\": [\n    {\n      \"id\": \"F1\",\n      \"description\": \"A shopper searches the catalogue\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F1.txt\"\n    },\n    {\n      \"id\": \"F2\",\n      \"description\": \"A visitor signs in with a link\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F2.txt\"\n    },\n    {\n      \"id\": \"F3\",\n      \"description\": \"A shopper pays by card\",\n      \"steps\": [],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F3.txt\"\n    }\n  ]\n}\n"], "files": {}, "given": {"accepted": [], "walks": []}, "taken": {"accepted": [], "walks": []}, "series": ""}'));
CREATE INDEX runs_by_key ON runs (ledger, key, number);
CREATE INDEX events_by_branch ON events (ledger, branch, number);
CREATE INDEX counts_by_branch ON counts (ledger, branch, number);
CREATE INDEX steps_by_branch ON steps (ledger, branch, stack, number);
CREATE TRIGGER runs_insert AFTER insert ON runs
            BEGIN UPDATE edition SET mark = random(); END;
CREATE TRIGGER runs_update AFTER update ON runs
            BEGIN UPDATE edition SET mark = random(); END;
CREATE TRIGGER runs_delete AFTER delete ON runs
            BEGIN UPDATE edition SET mark = random(); END;
CREATE TRIGGER accepted_insert AFTER insert ON accepted
            BEGIN UPDATE edition SET mark = random(); END;
CREATE TRIGGER accepted_update AFTER update ON accepted
            BEGIN UPDATE edition SET mark = random(); END;
CREATE TRIGGER accepted_delete AFTER delete ON accepted
            BEGIN UPDATE edition SET mark = random(); END;
DELETE FROM "sqlite_sequence";
COMMIT;
PRAGMA user_version = 3;
