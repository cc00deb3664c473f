BEGIN TRANSACTION;
CREATE TABLE accepted (
            ledger TEXT, key TEXT, exam TEXT, at REAL, body TEXT, PRIMARY KEY (ledger, key, exam));
INSERT INTO "accepted" VALUES('feature_list.json','k44661dcf','63c851e4b646b6dde40d',1.79870166841912245748e+09,'{"position": 1, "own_id": "F1", "title": "A shopper searches the catalogue", "description": "A shopper searches the catalogue", "state": "not_started", "status_word": "not_started", "steps": ["Open the shop"], "command": "grep built F1.txt", "category": "", "priority": "", "rank": Infinity, "dependencies": [], "evidence": "", "notes": "", "blocker": "", "timeout": null, "scope": [], "disagreement": "", "fields": {"id": "F1", "description": "A shopper searches the catalogue", "steps": ["Open the shop"], "status": "not_started", "verification": "grep built F1.txt"}}');
INSERT INTO "accepted" VALUES('feature_list.json','k9b20557e','e08813dbbd43ce635e51',1.79870166841912245748e+09,'{"position": 2, "own_id": "F2", "title": "A visitor signs in with a link", "description": "A visitor signs in with a link", "state": "not_started", "status_word": "not_started", "steps": ["Open the shop"], "command": "grep built F2.txt", "category": "", "priority": "", "rank": Infinity, "dependencies": [], "evidence": "", "notes": "", "blocker": "", "timeout": null, "scope": [], "disagreement": "", "fields": {"id": "F2", "description": "A visitor signs in with a link", "steps": ["Open the shop"], "status": "not_started", "verification": "grep built F2.txt"}}');
INSERT INTO "accepted" VALUES('feature_list.json','config','60cc8de35a5074ad3c4e',1.79870166841912245748e+09,'{"check": "test ! -e broken", "timeout": 120.0, "gate": "flow", "ignore": ["*.tmp"], "stall": 900.0, "lint": ["*.txt: test -s {file}"], "protect": ["migrations/"], "run": {"agent": "bash agent.sh", "planner": "", "reviewer": "", "evaluator": "", "phases": [], "description": "", "worktree": false, "tries": 2, "turn_minutes": 45, "max_iterations": 0, "max_minutes": 0, "max_cost": 0, "reviewers": []}}');
CREATE TABLE branches (
            ledger TEXT, branch TEXT, saved REAL, memory TEXT, data BLOB, PRIMARY KEY (ledger, branch));
INSERT INTO "branches" VALUES('feature_list.json','main',1.79870166843073081962e+09,'{"keys": ["k44661dcf", "k9b20557e"], "commit": "bf94f34c8d8382bc613216779d7ee0e64e5093fe", "held": [], "marks": {}, "dropped": null, "former": null}',CAST('{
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
INSERT INTO "branches" VALUES('feature_list.json','featledger/job-1',1.7987016709919145108e+09,'{"keys": ["k44661dcf", "k9b20557e"], "commit": "bcf95f4323d27920029f61ec844937d86f37cf54", "held": ["k44661dcf", "k9b20557e"], "marks": {"k44661dcf": {"word": "not_started", "since": 1798701669.5439384, "started": true}, "k9b20557e": {"word": "not_started", "since": 1798701670.4619267, "started": true}}, "dropped": null, "former": null}',CAST('{
  "features": [
    {
      "id": "F1",
      "description": "A shopper searches the catalogue",
      "steps": [
        "Open the shop"
      ],
      "status": "passing",
      "verification": "grep built F1.txt",
      "evidence": "bf94f34*: built"
    },
    {
      "id": "F2",
      "description": "A visitor signs in with a link",
      "steps": [
        "Open the shop"
      ],
      "status": "passing",
      "verification": "grep built F2.txt",
      "evidence": "ceb2e52*: built"
    }
  ]
}
' AS BLOB));
CREATE TABLE choices (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE counts (number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, body TEXT);
INSERT INTO "counts" VALUES(1,'feature_list.json','featledger/job-1','[1798701668.975464, 2, 0, 0]');
INSERT INTO "counts" VALUES(2,'feature_list.json','featledger/job-1','[1798701669.5507002, 2, 1, 1]');
INSERT INTO "counts" VALUES(3,'feature_list.json','featledger/job-1','[1798701670.4633307, 2, 2, 2]');
CREATE TABLE edition(mark);
INSERT INTO "edition" VALUES(7267723629749402411);
CREATE TABLE events (number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, body TEXT);
INSERT INTO "events" VALUES(1,'feature_list.json','featledger/job-1','{"kind": "started", "key": "k44661dcf", "id": "F1", "title": "A shopper searches the catalogue", "changes": [["status", "not_started", "in_progress"]], "note": "", "source": "ours", "time": 1798701668.9752278, "head": "bf94f34c8d8382bc613216779d7ee0e64e5093fe"}');
INSERT INTO "events" VALUES(2,'feature_list.json','featledger/job-1','{"kind": "passed", "key": "k44661dcf", "id": "F1", "title": "A shopper searches the catalogue", "changes": [["status", "in_progress", "passing"]], "note": "built", "source": "run", "time": 1798701669.550356, "head": "bf94f34c8d8382bc613216779d7ee0e64e5093fe"}');
INSERT INTO "events" VALUES(3,'feature_list.json','featledger/job-1','{"kind": "started", "key": "k9b20557e", "id": "F2", "title": "A visitor signs in with a link", "changes": [["status", "not_started", "in_progress"]], "note": "", "source": "ours", "time": 1798701669.9025695, "head": "ceb2e52df3dcf6a42864384f74a3d63ea4e03dae"}');
INSERT INTO "events" VALUES(4,'feature_list.json','featledger/job-1','{"kind": "passed", "key": "k9b20557e", "id": "F2", "title": "A visitor signs in with a link", "changes": [["status", "in_progress", "passing"]], "note": "built", "source": "run", "time": 1798701670.4631386, "head": "ceb2e52df3dcf6a42864384f74a3d63ea4e03dae"}');
CREATE TABLE insights (number INTEGER PRIMARY KEY, state TEXT, body TEXT);
CREATE TABLE jobs (number INTEGER PRIMARY KEY, home BLOB, root BLOB, body TEXT, progress TEXT);
INSERT INTO "jobs" VALUES(1,CAST('@PARENT@/shop' AS BLOB),CAST('@PARENT@/state/featledger/worktrees/@ROOT_HASH@/job-1/shop' AS BLOB),'{"number": 1, "setup": {"agent": "bash agent.sh", "planner": "", "reviewer": "", "evaluator": "", "phases": ["pull_request"], "description": "", "worktree": true, "tries": 2, "turn_minutes": 45, "max_iterations": 0, "max_minutes": 0, "max_cost": 0, "reviewers": ["ann"]}, "home": "@PARENT@/shop", "root": "@PARENT@/state/featledger/worktrees/@ROOT_HASH@/job-1/shop", "started": 1798701668.475946, "branch": "featledger/job-1", "state": "parked", "phase": "pull_request", "since": 1798701671.953361, "key": null, "attempt": 0, "attempts_allowed": 2, "reason": "Pull request #7 is waiting: it needs approval by ann.", "until": null, "seconds": 3.3097469806671143, "turns": [{"phase": "code", "started": 1798701669.0354376, "seconds": 0.0714106559753418, "ending": "exited", "key": "k44661dcf", "id": "F1", "cost": 0.25, "tokens": 120, "outcome": "pass: built"}, {"phase": "code", "started": 1798701670.031883, "seconds": 0.16007113456726074, "ending": "exited", "key": "k9b20557e", "id": "F2", "cost": 0.25, "tokens": 120, "outcome": "pass: built"}], "work": [{"key": "k44661dcf", "id": "F1", "title": "A shopper searches the catalogue", "result": "passed", "commit": "ceb2e52df3dcf6a42864384f74a3d63ea4e03dae", "aside": null}, {"key": "k9b20557e", "id": "F2", "title": "A visitor signs in with a link", "result": "passed", "commit": "bcf95f4323d27920029f61ec844937d86f37cf54", "aside": null}], "proven": 2, "activated": 2, "pull_request": "https://github.invalid/acme/shop/pull/7", "from_branch": "main", "from_commit": "bf94f34c8d8382bc613216779d7ee0e64e5093fe", "ledger": "feature_list.json", "pushed": false, "left_unmended": false, "plan": "", "pausing": false, "notes": []}','{"driven": true, "taken": {"k44661dcf None": 1, "k9b20557e k44661dcf": 1}, "prompts": {}, "pull_request": {"branch": "featledger/job-1", "routed": [], "rounds": 0, "pushed": "bcf95f4323d27920029f61ec844937d86f37cf54", "disclosed": [], "taking": "", "merge_asked": ""}, "left": {}}');
CREATE TABLE requests (number INTEGER PRIMARY KEY, job INTEGER, kind TEXT, text TEXT);
CREATE TABLE runs (
            number INTEGER PRIMARY KEY AUTOINCREMENT, ledger TEXT, key TEXT, id TEXT, exam TEXT, command TEXT,
            code TEXT, code_after TEXT, settings TEXT, commit_hint TEXT, started REAL, seconds REAL,
            verdict TEXT, summary TEXT, log TEXT, pid INTEGER);
INSERT INTO "runs" VALUES(1,'feature_list.json','project check','project check','12131d124478941f83e8','test ! -e broken','91e385096d1b0d4e6487','91e385096d1b0d4e6487','60cc8de35a5074ad3c4e','bf94f34',1.79870166875472426411e+09,7.90393160000348871108e-02,'pass','exit 0 from test ! -e broken','1798701668753809853-20675-0.log',20675);
INSERT INTO "runs" VALUES(2,'feature_list.json','project check','project check','12131d124478941f83e8','test ! -e broken','aa0c3cb7634bd052a327','aa0c3cb7634bd052a327','60cc8de35a5074ad3c4e','bf94f34*',1.7987016692370586395e+09,7.38248889999795210314e-02,'pass','exit 0 from test ! -e broken','1798701669236258378-20675-1.log',20675);
INSERT INTO "runs" VALUES(3,'feature_list.json','k44661dcf','F1','63c851e4b646b6dde40d','grep built F1.txt','aa0c3cb7634bd052a327','aa0c3cb7634bd052a327','60cc8de35a5074ad3c4e','bf94f34*',1.79870166934020733837e+09,1.20187326999939614324e-01,'pass','built','1798701669338839077-20675-2.log',20675);
INSERT INTO "runs" VALUES(4,'feature_list.json','project check','project check','12131d124478941f83e8','test ! -e broken','ec5d6f708776b7ec4d83','ec5d6f708776b7ec4d83','60cc8de35a5074ad3c4e','ceb2e52*',1.79870167032738375667e+09,5.0354222999999365129e-02,'pass','exit 0 from test ! -e broken','1798701670326623726-20675-3.log',20675);
INSERT INTO "runs" VALUES(5,'feature_list.json','k9b20557e','F2','e08813dbbd43ce635e51','grep built F2.txt','ec5d6f708776b7ec4d83','ec5d6f708776b7ec4d83','60cc8de35a5074ad3c4e','ceb2e52*',1.79870167039446377755e+09,5.20428929999070533085e-02,'pass','built','1798701670392907788-20675-4.log',20675);
INSERT INTO "runs" VALUES(6,'feature_list.json','k44661dcf','F1','63c851e4b646b6dde40d','grep built F1.txt','ec5d6f708776b7ec4d83','ec5d6f708776b7ec4d83','60cc8de35a5074ad3c4e','bcf95f4',1.79870167080850481989e+09,1.55403343000102722726e-01,'pass','built','1798701670807579727-20675-5.log',20675);
CREATE TABLE steps (
            number INTEGER PRIMARY KEY, ledger TEXT, branch TEXT, stack TEXT, label TEXT, body BLOB);
INSERT INTO "steps" VALUES(1,'feature_list.json','featledger/job-1','undo','start F1',deflate('{"label": "start F1", "before": ["{\"keys\": [\"k44661dcf\", \"k9b20557e\"], \"commit\": \"bf94f34c8d8382bc613216779d7ee0e64e5093fe\", \"held\": [], \"marks\": {}, \"dropped\": null, \"former\": null}", "{\n  \"features\": [\n    {\n      \"id\": \"F1\",\n      \"description\": \"A shopper searches the catalogue\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F1.txt\"\n    },\n    {\n      \"id\": \"F2\",\n      \"description\": \"A visitor signs in with a link\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F2.txt\"\n    }\n  ]\n}\n"], "after": ["{\"keys\": [\"k44661dcf\", \"k9b20557e\"], \"commit\": \"bf94f34c8d8382bc613216779d7ee0e64e5093fe\", \"held\": [], \"marks\": {\"k44661dcf\": {\"word\": \"not_started\", \"since\": 1798701668.9744582, \"started\": true, \"ours\": {\"state\": [\"not_started\", \"active\"]}}}, \"dropped\": null, \"former\": null}", "{\n  \"features\": [\n    {\n      \"id\": \"F1\",\n      \"description\": \"A shopper searches the catalogue\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"in_progress\",\n      \"verification\": \"grep built F1.txt\"\n    },\n    {\n      \"id\": \"F2\",\n      \"description\": \"A visitor signs in with a link\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F2.txt\"\n    }\n  ]\n}\n"], "files": {}, "given": {"accepted": [], "walks": []}, "taken": {"accepted": [], "walks": []}, "series": ""}'));
INSERT INTO "steps" VALUES(2,'feature_list.json','featledger/job-1','undo','verify F1',deflate('{"label": "verify F1", "before": ["{\"keys\": [\"k44661dcf\", \"k9b20557e\"], \"commit\": \"bf94f34c8d8382bc613216779d7ee0e64e5093fe\", \"held\": [], \"marks\": {\"k44661dcf\": {\"word\": \"not_started\", \"since\": 1798701668.9744582, \"started\": true, \"ours\": {\"state\": [\"not_started\", \"active\"]}}}, \"dropped\": null, \"former\": null}", "{\n  \"features\": [\n    {\n      \"id\": \"F1\",\n      \"description\": \"A shopper searches the catalogue\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"in_progress\",\n      \"verification\": \"grep built F1.txt\"\n    },\n    {\n      \"id\": \"F2\",\n      \"description\": \"A visitor signs in with a link\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F2.txt\"\n    }\n  ]\n}\n"], "after": ["{\"keys\": [\"k44661dcf\", \"k9b20557e\"], \"commit\": \"bf94f34c8d8382bc613216779d7ee0e64e5093fe\", \"held\": [\"k44661dcf\"], \"marks\": {\"k44661dcf\": {\"word\": \"not_started\", \"since\": 1798701669.5439384, \"started\": true, \"ours\": {\"state\": [\"active\", \"passing\"]}}}, \"dropped\": null, \"former\": null}", "{\n  \"features\": [\n    {\n      \"id\": \"F1\",\n      \"description\": \"A shopper searches the catalogue\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"passing\",\n      \"verification\": \"grep built F1.txt\",\n      \"evidence\": \"bf94f34*: built\"\n    },\n    {\n      \"id\": \"F2\",\n      \"description\": \"A visitor signs in with a link\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F2.txt\"\n    }\n  ]\n}\n"], "files": {}, "given": {"accepted": [], "walks": []}, "taken": {"accepted": [], "walks": []}, "series": "b9323fc3ba132287"}'));
INSERT INTO "steps" VALUES(3,'feature_list.json','featledger/job-1','undo','start F2',deflate('{"label": "start F2", "before": ["{\"keys\": [\"k44661dcf\", \"k9b20557e\"], \"commit\": \"ceb2e52df3dcf6a42864384f74a3d63ea4e03dae\", \"held\": [\"k44661dcf\"], \"marks\": {\"k44661dcf\": {\"word\": \"not_started\", \"since\": 1798701669.5439384, \"started\": true}}, \"dropped\": null, \"former\": null}", "{\n  \"features\": [\n    {\n      \"id\": \"F1\",\n      \"description\": \"A shopper searches the catalogue\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"passing\",\n      \"verification\": \"grep built F1.txt\",\n      \"evidence\": \"bf94f34*: built\"\n    },\n    {\n      \"id\": \"F2\",\n      \"description\": \"A visitor signs in with a link\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"not_started\",\n      \"verification\": \"grep built F2.txt\"\n    }\n  ]\n}\n"], "after": ["{\"keys\": [\"k44661dcf\", \"k9b20557e\"], \"commit\": \"ceb2e52df3dcf6a42864384f74a3d63ea4e03dae\", \"held\": [\"k44661dcf\"], \"marks\": {\"k44661dcf\": {\"word\": \"not_started\", \"since\": 1798701669.5439384, \"started\": true}, \"k9b20557e\": {\"word\": \"not_started\", \"since\": 1798701669.9018397, \"started\": true, \"ours\": {\"state\": [\"not_started\", \"active\"]}}}, \"dropped\": null, \"former\": null}", "{\n  \"features\": [\n    {\n      \"id\": \"F1\",\n      \"description\": \"A shopper searches the catalogue\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"passing\",\n      \"verification\": \"grep built F1.txt\",\n      \"evidence\": \"bf94f34*: built\"\n    },\n    {\n      \"id\": \"F2\",\n      \"description\": \"A visitor signs in with a link\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"in_progress\",\n      \"verification\": \"grep built F2.txt\"\n    }\n  ]\n}\n"], "files": {}, "given": {"accepted": [], "walks": []}, "taken": {"accepted": [], "walks": []}, "series": ""}'));
INSERT INTO "steps" VALUES(4,'feature_list.json','featledger/job-1','undo','verify F2',deflate('{"label": "verify F2", "before": ["{\"keys\": [\"k44661dcf\", \"k9b20557e\"], \"commit\": \"ceb2e52df3dcf6a42864384f74a3d63ea4e03dae\", \"held\": [\"k44661dcf\"], \"marks\": {\"k44661dcf\": {\"word\": \"not_started\", \"since\": 1798701669.5439384, \"started\": true}, \"k9b20557e\": {\"word\": \"not_started\", \"since\": 1798701669.9018397, \"started\": true, \"ours\": {\"state\": [\"not_started\", \"active\"]}}}, \"dropped\": null, \"former\": null}", "{\n  \"features\": [\n    {\n      \"id\": \"F1\",\n      \"description\": \"A shopper searches the catalogue\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"passing\",\n      \"verification\": \"grep built F1.txt\",\n      \"evidence\": \"bf94f34*: built\"\n    },\n    {\n      \"id\": \"F2\",\n      \"description\": \"A visitor signs in with a link\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"in_progress\",\n      \"verification\": \"grep built F2.txt\"\n    }\n  ]\n}\n"], "after": ["{\"keys\": [\"k44661dcf\", \"k9b20557e\"], \"commit\": \"ceb2e52df3dcf6a42864384f74a3d63ea4e03dae\", \"held\": [\"k44661dcf\", \"k9b20557e\"], \"marks\": {\"k44661dcf\": {\"word\": \"not_started\", \"since\": 1798701669.5439384, \"started\": true}, \"k9b20557e\": {\"word\": \"not_started\", \"since\": 1798701670.4619267, \"started\": true, \"ours\": {\"state\": [\"active\", \"passing\"]}}}, \"dropped\": null, \"former\": null}", "{\n  \"features\": [\n    {\n      \"id\": \"F1\",\n      \"description\": \"A shopper searches the catalogue\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"passing\",\n      \"verification\": \"grep built F1.txt\",\n      \"evidence\": \"bf94f34*: built\"\n    },\n    {\n      \"id\": \"F2\",\n      \"description\": \"A visitor signs in with a link\",\n      \"steps\": [\n        \"Open the shop\"\n      ],\n      \"status\": \"passing\",\n      \"verification\": \"grep built F2.txt\",\n      \"evidence\": \"ceb2e52*: built\"\n    }\n  ]\n}\n"], "files": {}, "given": {"accepted": [], "walks": []}, "taken": {"accepted": [], "walks": []}, "series": "c38a7650d10c9042"}'));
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
INSERT INTO "sqlite_sequence" VALUES('runs',6);
COMMIT;
PRAGMA user_version = 3;
