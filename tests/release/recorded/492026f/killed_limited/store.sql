BEGIN TRANSACTION;
CREATE TABLE accepted (
            ledger TEXT, key TEXT, exam TEXT, at REAL, body TEXT, PRIMARY KEY (ledger, key, exam));
INSERT INTO "accepted" VALUES('feature_list.json','k44661dcf','63c851e4b646b6dde40d',1.79870166605194735528e+09,'{"position": 1, "own_id": "F1", "title": "A shopper searches the catalogue", "description": "A shopper searches the catalogue", "state": "not_started", "status_word": "not_started", "steps": ["Open the shop"], "command": "grep built F1.txt", "category": "", "priority": "", "rank": Infinity, "dependencies": [], "evidence": "", "notes": "", "blocker": "", "timeout": null, "scope": [], "disagreement": "", "fields": {"id": "F1", "description": "A shopper searches the catalogue", "steps": ["Open the shop"], "status": "not_started", "verification": "grep built F1.txt"}}');
INSERT INTO "accepted" VALUES('feature_list.json','k9b20557e','e08813dbbd43ce635e51',1.79870166605194735528e+09,'{"position": 2, "own_id": "F2", "title": "A visitor signs in with a link", "description": "A visitor signs in with a link", "state": "not_started", "status_word": "not_started", "steps": ["Open the shop"], "command": "grep built F2.txt", "category": "", "priority": "", "rank": Infinity, "dependencies": [], "evidence": "", "notes": "", "blocker": "", "timeout": null, "scope": [], "disagreement": "", "fields": {"id": "F2", "description": "A visitor signs in with a link", "steps": ["Open the shop"], "status": "not_started", "verification": "grep built F2.txt"}}');
INSERT INTO "accepted" VALUES('feature_list.json','config','60cc8de35a5074ad3c4e',1.79870166605194735528e+09,'{"check": "test ! -e broken", "timeout": 120.0, "gate": "flow", "ignore": ["*.tmp"], "stall": 900.0, "lint": ["*.txt: test -s {file}"], "protect": ["migrations/"], "run": {"agent": "bash agent.sh", "planner": "", "reviewer": "", "evaluator": "", "phases": [], "description": "", "worktree": false, "tries": 2, "turn_minutes": 45, "max_iterations": 0, "max_minutes": 0, "max_cost": 0, "reviewers": []}}');
CREATE TABLE branches (
            ledger TEXT, branch TEXT, saved REAL, memory TEXT, data BLOB, PRIMARY KEY (ledger, branch));
INSERT INTO "branches" VALUES('feature_list.json','main',1.79870166660639619823e+09,'{"keys": ["k44661dcf", "k9b20557e"], "commit": "c479bd039abf05367ce5583f9303aadb4dd14293", "held": [], "marks": {"k44661dcf": {"word": "not_started", "since": 1798701666.6063704, "started": true, "ours": {"state": ["not_started", "active"]}}}, "dropped": null, "former": null}',CAST('{
  "features": [
    {
      "id": "F1",
      "description": "A shopper searches the catalogue",
      "steps": [
        "Open the shop"
      ],
      "status": "in_progress",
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
    }
  ]
}
' AS BLOB));
CREATE TABLE choices (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE counts (number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, body TEXT);
INSERT INTO "counts" VALUES(1,'feature_list.json','main','[1798701666.6074197, 2, 0, 0]');
CREATE TABLE edition(mark);
INSERT INTO "edition" VALUES(6479779594086391416);
CREATE TABLE events (number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, body TEXT);
INSERT INTO "events" VALUES(1,'feature_list.json','main','{"kind": "started", "key": "k44661dcf", "id": "F1", "title": "A shopper searches the catalogue", "changes": [["status", "not_started", "in_progress"]], "note": "", "source": "ours", "time": 1798701666.6071923, "head": "c479bd039abf05367ce5583f9303aadb4dd14293"}');
CREATE TABLE insights (number INTEGER PRIMARY KEY, state TEXT, body TEXT);
CREATE TABLE jobs (number INTEGER PRIMARY KEY, home BLOB, root BLOB, body TEXT, progress TEXT);
INSERT INTO "jobs" VALUES(1,CAST('@PARENT@/shop' AS BLOB),CAST('@PARENT@/shop' AS BLOB),'{"number": 1, "setup": {"agent": "bash agent.sh", "planner": "", "reviewer": "", "evaluator": "", "phases": [], "description": "", "worktree": false, "tries": 2, "turn_minutes": 45, "max_iterations": 0, "max_minutes": 0, "max_cost": 0, "reviewers": []}, "home": "@PARENT@/shop", "root": "@PARENT@/shop", "started": 1798701666.0743568, "branch": "main", "state": "parked", "phase": "code", "since": 1798701666.8348813, "key": "k44661dcf", "attempt": 1, "attempts_allowed": 2, "reason": "The agent is at its usage limit.", "until": 1798701726.7824597, "seconds": 0.5230433940887451, "turns": [{"phase": "code", "started": 1798701666.6792402, "seconds": 0.1032264232635498, "ending": "limited", "key": "k44661dcf", "id": "F1", "cost": null, "tokens": null, "outcome": "You have hit your usage limit."}], "work": [{"key": "k44661dcf", "id": "F1", "title": "A shopper searches the catalogue", "result": "", "commit": null, "aside": null}], "proven": 0, "activated": 1, "pull_request": null, "from_branch": "main", "from_commit": "c479bd039abf05367ce5583f9303aadb4dd14293", "ledger": "feature_list.json", "pushed": false, "left_unmended": false, "plan": "", "pausing": false, "notes": []}','{"driven": true, "task": {"kind": "item", "first_turn": 0, "judged": 0, "before": {"states": {"k44661dcf": "not_started", "k9b20557e": "not_started"}, "regressed": [], "reviews": []}, "ignored": [], "found": {}, "questions": [], "failure": "", "comments": [], "verdict": "", "remarks": [], "flipped": [], "subject": "", "summary": "", "journal": "", "copies": 0, "aside": "", "blocker": ""}, "taken": {"k44661dcf None": 1}, "prompts": {}, "limited": {"until": 1798701726.7824597, "waits": 1}, "left": {"half.txt": "741cda0b2efdfdda8840c4c82053a226d6d6d881b8c4311ba1f2c3ba16804d56"}}');
CREATE TABLE requests (number INTEGER PRIMARY KEY, job INTEGER, kind TEXT, text TEXT);
CREATE TABLE runs (
            number INTEGER PRIMARY KEY AUTOINCREMENT, ledger TEXT, key TEXT, id TEXT, exam TEXT, command TEXT,
            code TEXT, code_after TEXT, settings TEXT, commit_hint TEXT, started REAL, seconds REAL,
            verdict TEXT, summary TEXT, log TEXT, pid INTEGER);
INSERT INTO "runs" VALUES(1,'feature_list.json','project check','project check','12131d124478941f83e8','test ! -e broken','bdc01abf7eaa137b11c8','bdc01abf7eaa137b11c8','60cc8de35a5074ad3c4e','c479bd0',1.79870166635802292828e+09,0.0877903379999907,'pass','exit 0 from test ! -e broken','1798701666356382507-20188-0.log',20188);
CREATE TABLE steps (
            number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, stack TEXT, label TEXT, body BLOB);
INSERT INTO "steps" VALUES(1,'feature_list.json','main','undo','start F1',deflate('{"label": "start F1", "before": ["{\"keys\": [\"k44661dcf\", \"k9b20557e\"], \"commit\": \"c479bd039abf05367ce5583f9303aadb4dd14293\", \"held\": [], \"marks\": {}, \"dropped\": null, \"former\": null}", "{\n  \"features\": [\n    {\n      \"id\": \"F1\",\n      \"description\": \"A shopper searches the catalogue\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F1.txt\"\n    },\n    {\n      \"id\": \"F2\",\n      \"description\": \"A visitor signs in with a link\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F2.txt\"\n    }\n  ]\n}\n"], "after": ["{\"keys\": [\"k44661dcf\", \"k9b20557e\"], \"commit\": \"c479bd039abf05367ce5583f9303aadb4dd14293\", \"held\": [], \"marks\": {\"k44661dcf\": {\"word\": \"not_started\", \"since\": 1798701666.6063704, \"started\": true, \"ours\": {\"state\": [\"not_started\", \"active\"]}}}, \"dropped\": null, \"former\": null}", "{\n  \"features\": [\n    {\n      \"id\": \"F1\",\n      \"description\": \"A shopper searches the catalogue\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"in_progress\",\n      \"verification\": \"grep built F1.txt\"\n    },\n    {\n      \"id\": \"F2\",\n      \"description\": \"A visitor signs in with a link\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F2.txt\"\n    }\n  ]\n}\n"], "files": {}, "given": {"accepted": [], "walks": []}, "taken": {"accepted": [], "walks": []}, "series": ""}'));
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
INSERT INTO "sqlite_sequence" VALUES('runs',1);
COMMIT;
PRAGMA user_version = 3;
