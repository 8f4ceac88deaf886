import ast
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from autodream import replay as package
from autodream.cli.replay import replay as command
from autodream.errors import AutodreamError
from autodream.replay.figures import MedianDays, Share
from autodream.replay.run import Replay
from autodream.settings import Settings
from tests.support import github
from tests.support.github import day
from tests.support.repos import Repo

PROPOSAL = ("reviewer", "Why not keep the totals in a float instead?")
REFUSAL = ("author", "We can't, because a float would lose cents and break the refunds.")


@pytest.fixture
def repo(tmp_path):
    """Its first commit is on day 1."""
    repo = Repo(tmp_path / "my shop")
    files = {"src/pay.py": "def charge_card():\n    pass\n", "src/cart.py": "total = 0\n"}
    repo.commit("Start", files | {"AGENTS.md": "- Payments go through `src/pay.py`.\n"})
    return repo


def replayed(repo, export=None, *, commits=1000, checkpoints=50, top=20):
    return Replay(repo.open(), Settings(), export, top).run(commits, checkpoints)


def figures(repo, export=None, **options):
    return {figure.name: figure for figure in replayed(repo, export, **options).figures}


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def test_a_stale_note_is_scored_against_the_commit_that_fixed_it(repo):
    repo.move("src/pay.py", "src/billing.py")
    repo.commit("Work", {"src/cart.py": "total = 1\n"})
    repo.commit("Update notes", {"AGENTS.md": "- Payments go through `src/billing.py`.\n"}, when=day(12))
    found = figures(repo)
    assert found["stale_recall"].result == found["stale_precision"].result == Share(1, 1)
    assert found["stale_lead_time"].result == MedianDays((10,))
    assert found["acted_on_relocated_reference"].result == Share(1, 1)


def test_a_stale_note_that_the_detector_passes_over_is_a_miss(repo):
    repo.commit("Reword", {"AGENTS.md": "- Payments are simple, for example `src/pay.py`.\n"})
    repo.commit("Drop payments", {"src/pay.py": None})
    fix = repo.commit("Update notes", {"AGENTS.md": "- No payments.\n"})
    recall = figures(repo)["stale_recall"]
    assert (recall.result, recall.misses) == (Share(0, 1), [f"src/pay.py, fixed in {fix[:12]}"])


def test_a_secret_is_masked_in_the_misses(repo):
    token = "ghp_" + "aB3" * 12
    repo.commit("Oops", {"src/cart.py": f"# {token}\n", "AGENTS.md": f"- Log in with `{token}`.\n"})
    repo.commit("Clean the code", {"src/cart.py": ""})
    repo.commit("Clean the notes", {"AGENTS.md": ""})
    [miss] = figures(repo)["stale_recall"].misses
    assert token not in miss


def test_a_report_that_history_does_not_bear_out_lowers_precision(repo):
    repo.commit("Plan", {"src/api/orders.py": "", "AGENTS.md": "- See `src/api/refunds.py`.\n"})
    repo.commit("Work")
    assert figures(repo)["stale_precision"].result == Share(0, 1)


def test_a_symbol_that_lived_only_between_checkpoints_is_still_confirmed(repo):
    repo.commit("Add", {"src/cart.py": "def add_item():\n    pass\n", "AGENTS.md": "- Call `add_item`.\n"})
    repo.commit("Remove", {"src/cart.py": "total = 0\n"})
    repo.commit("Work")
    repo.commit("More work")
    assert figures(repo, checkpoints=2)["stale_precision"].result == Share(1, 1)


def test_a_note_that_nobody_fixed_is_no_case_and_was_not_acted_on(repo):
    repo.commit("Drop payments", {"src/pay.py": None})
    repo.commit("Work")
    found = figures(repo)
    assert str(found["stale_recall"].result) == "no cases"
    assert found["acted_on_stale_reference"].result == Share(0, 1)


def test_each_later_fix_counts_once_against_the_map_before_it(repo):
    hot = [f"src/hot_{number}.py" for number in range(10)]
    for version in range(3):
        repo.commit("Change", dict.fromkeys(hot, f"version = {version}\n"))
    repo.commit("Fix the total", {hot[0]: "version = 9\n", hot[1]: "version = 9\n"})
    cold = repo.commit("Fix the cart", {"src/cart.py": "total = 2\n"})
    repo.commit("Fix a typo", {hot[2]: "version = 9\n"})
    repo.commit("Add coupons", {hot[3]: "version = 9\n"})
    fixes = figures(repo, commits=4, checkpoints=1)["coverage_fixes"]
    assert (fixes.result, fixes.misses) == (Share(1, 2), [cold[:12]])
    assert fixes.baselines["churn only"] == Share(1, 2)


def test_a_revert_and_a_new_note_are_rediscoveries(repo):
    for total in (1, 2, 3):
        repo.commit(f"Set the total to {total}", {"src/cart.py": f"total = {total}\n"})
    repo.git("revert", "--no-edit", "HEAD")
    repo.commit("Note it", {"AGENTS.md": "- Payments go through `src/pay.py`.\n- `cart.py` counts cents.\n"})
    found = figures(repo)
    assert found["rationale_reverted"].result == found["rationale_noted"].result == Share(1, 1)
    assert found["rationale_recall"].result == Share(2, 2)


def test_a_discussion_that_is_cited_again_counts_only_if_a_finding_had_it(repo, tmp_path):
    later = github.pull(3, body=f"Floats again: {github.SITE}/pull/1#discussion_r100, and #2.")
    later["pull"] |= {"created_at": github.stamp(30), "user": {"login": "newcomer"}}
    declined = github.pull(1, PROPOSAL, REFUSAL, path="src/cart.py", line="total = 0")
    export = github.export(tmp_path / "export", declined, github.pull(2, merge=None), later)
    repo.commit("Work", when=day(20))
    repo.commit("More work", when=day(40))
    cited = figures(repo, export)["rationale_cited"]
    assert (cited.result, cited.misses) == (Share(1, 2), ["#3 cites #2"])
    assert cited.baselines["most recent"] == Share(2, 2)


def test_a_planted_future_changes_no_earlier_scan(repo, tmp_path):
    def export(name, *thread):
        record = github.pull(1, *thread, path="src/cart.py", line="total = 0")
        for reply in record["comments"][1:]:
            reply["created_at"] = reply["updated_at"] = github.stamp(30)
        return github.export(tmp_path / name, record)

    for number in range(1, 4):
        repo.commit("Fix the total", {"src/cart.py": f"total = 0\nrate = {number}\n"}, when=day(10 + number))
    repo.commit("Work", when=day(20))
    innocent = replayed(repo, export("before", PROPOSAL)).checkpoints
    # A branch that is dated in the past, and lands in the future.
    repo.git("checkout", "-qb", "side", "HEAD~3")
    repo.commit("Drop payments", {"src/pay.py": None}, when=day(5))
    repo.git("checkout", "-q", "main")
    repo.now = day(40)
    repo.git("merge", "-q", "--no-edit", "side")
    repo.commit("Note the cart", {"AGENTS.md": "- `src/pay.py` and `src/cart.py` count cents.\n"})
    repo.commit("Work")
    repo.write({"AGENTS.md": "- See [the plan](docs/unsaved.md).\n"})
    planted = replayed(repo, export("after", PROPOSAL, REFUSAL)).checkpoints
    assert innocent[-1].findings
    assert planted[: len(innocent)] == innocent
    assert {finding.kind for finding in planted[-1].findings} >= {"stale_reference", "rejected_alternative"}


def test_a_commit_with_a_wrong_clock_does_not_see_later_comments(repo):
    repo.commit("From the future", when=day(900))
    repo.commit("Work", when=day(3))
    assert [checkpoint.time for checkpoint in replayed(repo).checkpoints] == [day(1), day(3)]


def test_only_the_scanning_module_imports_the_detectors():
    def imports(path):
        return [node.module for node in ast.walk(ast.parse(path.read_text())) if hasattr(node, "module")]

    modules = Path(package.__file__).parent.glob("*.py")
    assert [path.name for path in modules if any("detectors" in name for name in imports(path))] == ["run.py"]


def test_a_linked_note_with_a_bom_and_crlf_is_read_once(repo):
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit("Link", {"AGENTS.md": b"\xef\xbb\xbf- One.\r\n- Two.\r\n"})
    repo.commit("Work")
    assert replayed(repo).checkpoints[-1].notes == {"AGENTS.md": "- One.\n- Two.\n"}


def test_the_command_writes_nothing_and_prints_the_same_figures_as_json(repo):
    def snapshot():
        return {path: path.stat().st_mtime_ns for path in [repo.path, *repo.path.rglob("*")]}

    repo.commit("Drop payments", {"src/pay.py": None})
    repo.commit("Update notes", {"AGENTS.md": "- No payments.\n"})
    before = snapshot()
    text, data = run("--home", repo.path).stdout, json.loads(run("--repo", repo.path, "--json").stdout)
    assert snapshot() == before
    assert "100% (1 of 1; 21-100%)" in text and "no cases" in text
    assert data["figures"]["stale_recall"]["interval"] == pytest.approx([0.2065, 1], abs=1e-4)
    assert data["figures"]["coverage_fixes"]["value"] is None


def test_too_little_history_is_refused_with_the_cause(repo, tmp_path):
    with pytest.raises(AutodreamError, match="fewer than two commits"):
        run("--home", repo.path)
    (tmp_path / "plain").mkdir()
    with pytest.raises(AutodreamError, match="no repository"):
        run("--home", tmp_path / "plain")


def test_a_shallow_clone_is_named_once(repo, tmp_path):
    for _ in range(4):
        repo.commit("Work")
    repo.git("clone", "-q", "--depth=3", repo.path.as_uri(), str(tmp_path / "shallow"))
    assert run("--home", tmp_path / "shallow").stderr.count("git fetch --unshallow") == 1


def test_a_partial_clone_is_refused_with_the_fix(repo, tmp_path):
    for total in (1, 2):
        repo.commit("Work", {"src/cart.py": f"total = {total}\n", "AGENTS.md": f"- Rule {total}.\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-qn", "--filter=blob:none", repo.path.as_uri(), str(tmp_path / "partial"))
    with pytest.raises(AutodreamError, match="without --filter"):
        run("--home", tmp_path / "partial")


def test_intervals_match_the_tables():
    assert Share(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert MedianDays(tuple(range(1, 101))).interval == (40, 61)
