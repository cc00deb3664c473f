"""A stand-in for `gh`, whose GitHub is a bare repository and a JSON file beside it.

It refuses any command, flag or field that is not in gh_surface.json, which is from the real `gh --help`.
To record that again: python tests/gh_stand_in.py --record PATH_TO_GH
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

SURFACE = Path(__file__).with_name("gh_surface.json")
COMMANDS = ("repo view", "pr list", "pr create", "pr view", "pr merge", "api")
REPOSITORY = "https://github.invalid/acme/shop"
ADDRESS = f"{REPOSITORY}/pull/7"


def record(gh):
    import tempfile

    surface = {}
    with tempfile.TemporaryDirectory() as home:
        for command in COMMANDS:
            text = subprocess.check_output([gh, *command.split(), "--help"], env={"HOME": home}, text=True)
            flags = re.findall(r"^  (?:-\w,|   )? ?(--[\w-]+)( \S+)?  ", text.partition("\nFLAGS\n")[2], re.M)
            fields = text.partition("\nJSON FIELDS\n")[2].partition("\n\n")[0]
            surface[command] = {
                "switches": " ".join(flag for flag, value in flags if not value),
                "options": " ".join(flag for flag, value in flags if value),
                "fields": " ".join(re.findall(r"\w+", fields)),
            }
    SURFACE.write_text(json.dumps(surface, indent=2) + "\n")


def parse(words):
    command = next((each for each in COMMANDS if words[: len(each.split())] == each.split()), None)
    if command is None:
        sys.exit(f"unknown command {words[:2]}")
    known = {kind: names.split() for kind, names in json.loads(SURFACE.read_text())[command].items()}
    rest, operands, flags = iter(words[len(command.split()) :]), [], {}
    for word in rest:
        name, joined, value = word.partition("=")
        if not word.startswith("-"):
            operands.append(word)
        elif name in known["options"]:
            value = value if joined else next(rest)
            flags[name] = f"{flags[name]},{value}" if name in flags else value
        elif word in known["switches"]:
            flags[word] = True
        else:
            sys.exit(f"unknown flag: {name}")
    for field in flags["--json"].split(",") if "--json" in flags else ():
        if field not in known["fields"]:
            sys.exit(f'Unknown JSON field: "{field}"')
    return command, operands, flags


class Service:
    def __init__(self, bare, state):
        self.bare, self.state = bare, state

    def git(self, *words):
        return subprocess.check_output(["git", "--git-dir", self.bare, *words], text=True).strip()

    def repo_view(self, operands, flags):
        allowed = {f"{method}Allowed": True for method in ("mergeCommit", "rebaseMerge", "squashMerge")}
        repository = {"url": REPOSITORY, "defaultBranchRef": {"name": "main"}} | allowed
        return pick(repository | self.state["repository"], flags)

    def pr_list(self, operands, flags):
        pulls = [*self.state["others"], *([self.pull()] if self.state["pull"] else [])]
        states = {"open": ["OPEN"], "all": ["OPEN", "CLOSED", "MERGED"]}[flags.get("--state", "open")]
        return [
            pick(pull, flags)
            for pull in pulls
            if pull["headRefName"] == flags["--head"] and pull["state"] in states
        ]

    def pr_create(self, operands, flags):
        if self.state["pull"]:
            sys.exit(f"a pull request for this branch already exists:\n{ADDRESS}")
        self.state["pull"] = {
            "url": ADDRESS,
            "state": "OPEN",
            "title": flags["--title"],
            "body": sys.stdin.read(),
            "headRefName": flags["--head"],
            "baseRefName": flags["--base"],
            "isCrossRepository": False,
            "isDraft": False,
            "mergeable": "MERGEABLE",
            "mergeStateStatus": "CLEAN",
            "reviewDecision": "",
            "reviewRequests": [{"login": name} for name in flags.get("--reviewer", "").split(",") if name],
            "reviews": [],
            "comments": [],
            "statusCheckRollup": [],
            "mergeCommit": None,
            "mergedBy": None,
        }
        print(self.pull()["url"])

    def pr_view(self, operands, flags):
        assert operands == [ADDRESS]
        return pick(self.pull(), flags)

    def pr_merge(self, operands, flags):
        pull = self.pull()
        methods = {"--merge", "--rebase", "--squash"} & set(flags)
        if len(methods) != 1:
            sys.exit("--merge, --rebase, or --squash required when not running interactively")
        if flags.get("--match-head-commit", pull["headRefOid"]) != pull["headRefOid"]:
            sys.exit("GraphQL: Head branch was modified. Review and try the merge again. (mergePullRequest)")
        self.merge("me", squash="--squash" in methods)

    def api(self, operands, flags):
        assert flags["--hostname"] == "github.invalid"
        path = operands[0].partition("?")[0]
        if path == "repos/acme/shop/pulls/7/comments":
            return self.state["inline"] if "--paginate" in flags else self.state["inline"][:1]
        if found := re.fullmatch(r"repos/acme/shop/collaborators/([^/]+)/permission", path):
            return {"permission": "write" if found[1] in self.state["writers"] else "read"}
        found = re.fullmatch(r"orgs/acme/teams/web/memberships/([^/]+)", path)
        if found and found[1] in self.state["team"]:
            return {"state": "active"}
        sys.exit("gh: Not Found (HTTP 404)")

    def pull(self):
        pull = self.state["pull"]
        return (
            pull
            if "headRefOid" in pull
            else pull | {"headRefOid": self.git("rev-parse", pull["headRefName"])}
        )

    def merge(self, login, squash=False):
        pull = self.pull()
        base, head = pull["baseRefName"], pull["headRefOid"]
        tree = self.git("merge-tree", "--write-tree", base, head)
        commit = self.git("commit-tree", tree, "-m", "Merge", "-p", base, *([] if squash else ["-p", head]))
        self.git("update-ref", f"refs/heads/{base}", commit)
        self.git("update-ref", "refs/pull/7/head", head)
        merged = {"state": "MERGED", "mergeCommit": {"oid": commit}, "mergedBy": {"login": login}}
        self.state["pull"] = pull | merged


def pick(record, flags):
    return {field: record[field] for field in flags["--json"].split(",")}


def main(words):
    if words == ["--version"]:
        print("gh version 2.31.0 (2023-06-20)")
        return
    command, operands, flags = parse(words)
    file = Path(os.environ["GH_STAND_IN"])
    state = json.loads(file.read_text())
    if trouble := state["trouble"]:
        print(trouble["message"], file=sys.stderr)
        sys.exit(trouble["exit"])
    state["calls"].append(words)
    answer = getattr(Service(file.with_suffix(".git"), state), command.replace(" ", "_"))(operands, flags)
    file.write_text(json.dumps(state))
    if answer is not None:
        print(json.dumps(answer))


if __name__ == "__main__":
    record(sys.argv[2]) if sys.argv[1] == "--record" else main(sys.argv[1:])
