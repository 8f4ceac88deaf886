import json

import pytest

from autodream.sources.github.export import read_export
from tests.support.github import day, event, export, issue, pull, stamp

THREAD = [("reviewer", "One."), ("author", "Two."), ("reviewer", "Three.")]
ENDLESS = json.dumps(pull(2)).replace('"number": 2', '"number": 1e999')


def read(folder, record, now=100):
    (item,) = read_export(export(folder, record), day(now)).items
    return item


def texts(comments):
    return [comment.text for comment in comments]


def test_nothing_dated_later_is_seen(tmp_path):
    record = pull(1, *THREAD, talk=THREAD, title="New title")
    record["events"].append(event("renamed", 5) | {"rename": {"from": "Old title", "to": "New title"}})
    then = read(tmp_path, record, now=2)
    assert texts(then.threads[0].comments) == texts(then.conversation) == ["One.", "Two."]
    assert (then.title, then.merge, then.close) == ("Old title", None, None)
    assert read_export(tmp_path, day(-1)).items == []
    assert read_export(tmp_path, day(10)).items[0].merge.commit == "f" * 40


def test_a_comment_is_dated_by_its_last_edit(tmp_path):
    record = pull(1, *THREAD)
    record["comments"][1]["updated_at"] = stamp(50)
    assert texts(read(tmp_path, record, now=20).threads[0].comments) == ["One.", "Three."]


def test_a_reopened_issue_is_open_until_it_closes_again(tmp_path):
    record = issue(1, "Slow", events=[event("closed", 2), event("reopened", 4), event("closed", 6)])
    assert [bool(read(tmp_path, record, now).close) for now in (1, 3, 5, 7)] == [False, True, False, True]


def test_a_merge_is_known_without_a_timeline(tmp_path):
    record = pull(1) | {"events": []}
    record["pull"] |= {"merged_at": stamp(3), "merge_commit_sha": "abc"}
    assert read(tmp_path, record).merge.commit == "abc"


def test_deleted_users_stay_and_bots_go(tmp_path):
    talk = [(None, "A\r\nB \ud83d"), ("lint[bot]", "Beep"), ("Copilot", "Beep"), ("abbot", "Hello")]
    assert texts(read(tmp_path, issue(1, "Slow", None, talk)).conversation) == ["A\nB ?", "Hello"]


def test_secrets_are_masked(tmp_path):
    secret = "password=hunter2hunter2"
    item = read(tmp_path, pull(1, ("reviewer", secret), title=secret, body=secret, line=secret))
    assert "hunter2" not in repr(item)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_reads_the_same(tmp_path, encoding):
    clean = read(tmp_path, pull(1, *THREAD))
    (tmp_path / "pulls/1.json").write_text(json.dumps(pull(1, *THREAD), indent=2), encoding, newline="\r\n")
    assert read_export(tmp_path, day(100)) == ([clean], "")


@pytest.mark.parametrize(
    "content", ["", '{"pull": {"num', "[]", "{}", '{"pull": 3}', "[" * 100_000, ENDLESS], ids=len
)
def test_a_broken_file_is_named_and_the_rest_is_read(tmp_path, content):
    export(tmp_path, pull(1))
    (tmp_path / "pulls/2.json").write_text(content)
    items, missing = read_export(tmp_path, day(100))
    assert [item.number for item in items] == [1]
    assert "2.json" in missing
