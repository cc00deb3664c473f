import pytest

from featledger.gate.verification import verify
from support import feature


@pytest.mark.slow
async def test_blame_names_the_commit_in_the_detail_and_in_findings(repo, workbench):
    repo.write("lamp", "on")
    project = repo.begin(feature("F1", True, "grep -q on lamp"))
    verify(project, "F1")
    repo.write("lamp", "off")
    broke = repo.commit("Save [b]power")[:7]
    repo.commit("Later work")
    verify(project, "F1")
    async with workbench(project, size=(80, 24)) as person:
        await person.sees("B blame", "footer")
        await person.press("B")
        await person.sees(f"broke in {broke} “Save [b]power”, just now", "detail")
        assert "Changed   lamp" in person.text("detail")
        await person.press("2")
        await person.sees(broke, "findings")
        await person.sees(f"broke in {broke}", "detail")
        await person.press("d")
        await person.sees("+off")


async def test_blame_says_why_it_cannot_tell(repo, workbench):
    project = repo.begin(feature("F1", True, "test -f never"), feature("F2", True))
    verify(project, "F1")
    async with workbench(project) as person:
        await person.press("B")
        await person.sees("Blame", "detail")
        assert repo.snapshot().find("F1").blame.message[:30] in person.text("detail")
        assert "broke in" not in person.text("detail")
        await person.sees("F1: Never worked", "verifier")
        assert "fail F1 at" not in person.text("verifier")
        await person.press("j", "B")
        await person.until(lambda: any("has no command" in toast for toast in person.toasts))
