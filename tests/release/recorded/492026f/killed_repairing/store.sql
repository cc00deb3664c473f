BEGIN TRANSACTION;
CREATE TABLE accepted (
            ledger TEXT, key TEXT, exam TEXT, at REAL, body TEXT, PRIMARY KEY (ledger, key, exam));
INSERT INTO "accepted" VALUES('feature_list.json','k44661dcf','63c851e4b646b6dde40d',1.79870166250452113154e+09,'{"position": 1, "own_id": "F1", "title": "A shopper searches the catalogue", "description": "A shopper searches the catalogue", "state": "not_started", "status_word": "not_started", "steps": ["Open the shop"], "command": "grep built F1.txt", "category": "", "priority": "", "rank": Infinity, "dependencies": [], "evidence": "", "notes": "", "blocker": "", "timeout": null, "scope": [], "disagreement": "", "fields": {"id": "F1", "description": "A shopper searches the catalogue", "steps": ["Open the shop"], "status": "not_started", "verification": "grep built F1.txt"}}');
INSERT INTO "accepted" VALUES('feature_list.json','k9b20557e','e08813dbbd43ce635e51',1.79870166250452113154e+09,'{"position": 2, "own_id": "F2", "title": "A visitor signs in with a link", "description": "A visitor signs in with a link", "state": "not_started", "status_word": "not_started", "steps": ["Open the shop"], "command": "grep built F2.txt", "category": "", "priority": "", "rank": Infinity, "dependencies": [], "evidence": "", "notes": "", "blocker": "", "timeout": null, "scope": [], "disagreement": "", "fields": {"id": "F2", "description": "A visitor signs in with a link", "steps": ["Open the shop"], "status": "not_started", "verification": "grep built F2.txt"}}');
INSERT INTO "accepted" VALUES('feature_list.json','config','60cc8de35a5074ad3c4e',1.79870166250452113154e+09,'{"check": "test ! -e broken", "timeout": 120.0, "gate": "flow", "ignore": ["*.tmp"], "stall": 900.0, "lint": ["*.txt: test -s {file}"], "protect": ["migrations/"], "run": {"agent": "bash agent.sh", "planner": "", "reviewer": "", "evaluator": "", "phases": [], "description": "", "worktree": false, "tries": 2, "turn_minutes": 45, "max_iterations": 0, "max_minutes": 0, "max_cost": 0, "reviewers": []}}');
CREATE TABLE branches (
            ledger TEXT, branch TEXT, saved REAL, memory TEXT, data BLOB, PRIMARY KEY (ledger, branch));
INSERT INTO "branches" VALUES('feature_list.json','main',1.79870166250952816006e+09,'{"keys": ["k44661dcf", "k9b20557e"], "commit": "8c337ecd809edbcbb6a7cbe7e1a77cd1e9b20983", "held": [], "marks": {}, "dropped": null, "former": null}',CAST('{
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
    }
  ]
}
' AS BLOB));
CREATE TABLE choices (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE counts (number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, body TEXT);
CREATE TABLE edition(mark);
INSERT INTO "edition" VALUES(-4265990926682999529);
CREATE TABLE events (number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, body TEXT);
CREATE TABLE insights (number INTEGER PRIMARY KEY, state TEXT, body TEXT);
CREATE TABLE jobs (number INTEGER PRIMARY KEY, home BLOB, root BLOB, body TEXT, progress TEXT);
INSERT INTO "jobs" VALUES(1,CAST('@PARENT@/shop' AS BLOB),CAST('@PARENT@/shop' AS BLOB),'{"number": 1, "setup": {"agent": "bash agent.sh", "planner": "", "reviewer": "", "evaluator": "", "phases": [], "description": "", "worktree": false, "tries": 2, "turn_minutes": 45, "max_iterations": 2, "max_minutes": 0, "max_cost": 0, "reviewers": []}, "home": "@PARENT@/shop", "root": "@PARENT@/shop", "started": 1798701662.5307698, "branch": "main", "state": "running", "phase": "code", "since": 1798701662.7493448, "key": null, "attempt": 1, "attempts_allowed": 3, "reason": "", "until": null, "seconds": 0.13081955909729004, "turns": [], "work": [], "proven": 0, "activated": 0, "pull_request": null, "from_branch": "main", "from_commit": "8c337ecd809edbcbb6a7cbe7e1a77cd1e9b20983", "ledger": "feature_list.json", "pushed": false, "left_unmended": false, "plan": "", "pausing": false, "notes": []}','{"driven": true, "task": {"kind": "repair", "first_turn": 0, "judged": 0, "before": {"states": {"k44661dcf": "not_started", "k9b20557e": "not_started"}, "regressed": [], "reviews": []}, "ignored": [], "found": {}, "questions": [], "failure": "`test ! -e broken`: the project check is red: exit 1 from test ! -e broken\n", "comments": [], "verdict": "the project check is red: exit 1 from test ! -e broken", "remarks": [], "flipped": [], "subject": "", "summary": "", "journal": "", "copies": 0, "aside": "", "blocker": ""}, "repairs_from": 0, "prompts": {}, "turn": {"phase": "code", "began": 1798701662.807651, "place": 0, "key": null, "id": null, "before": {"lessons": null, "commit": "8c337ecd809edbcbb6a7cbe7e1a77cd1e9b20983", "ahead": [], "standing": {"states": {"k44661dcf": "not_started", "k9b20557e": "not_started"}, "regressed": [], "reviews": []}, "config": "check = \"test ! -e broken\"\ntimeout = 120\nignore = [\"*.tmp\"]\nlint = [\"*.txt: test -s {file}\"]\nprotect = [\"migrations/\"]\n\n[run]\nagent = \"bash agent.sh\"\ntries = 2\n"}}}');
CREATE TABLE requests (number INTEGER PRIMARY KEY, job INTEGER, kind TEXT, text TEXT);
CREATE TABLE runs (
            number INTEGER PRIMARY KEY AUTOINCREMENT, ledger TEXT, key TEXT, id TEXT, exam TEXT, command TEXT,
            code TEXT, code_after TEXT, settings TEXT, commit_hint TEXT, started REAL, seconds REAL,
            verdict TEXT, summary TEXT, log TEXT, pid INTEGER);
INSERT INTO "runs" VALUES(1,'feature_list.json','project check','project check','12131d124478941f83e8','test ! -e broken','1c3bc872c8f5282d8fc2','1c3bc872c8f5282d8fc2','60cc8de35a5074ad3c4e','8c337ec',1.79870166264552783967e+09,5.38125900000068213557e-02,'check_failed','exit 1 from test ! -e broken','1798701662644839374-19691-0.log',19691);
CREATE TABLE steps (
            number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, stack TEXT, label TEXT, body BLOB);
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
