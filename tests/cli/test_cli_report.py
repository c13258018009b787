"""`cudacheck report` on the logs of many processes."""

import gzip
import json
import os

import pytest
from cli_tools import finding, record, run


def lines_of(*records):
    return "".join(json.dumps(item, separators=(",", ":")) + "\n" for item in records)


def bug(rank, line=10, time=100.0, **members):
    """As ranks word one bug: each with its own process, address, size and copy of the binary."""
    own = {
        "message": f"writes {rank + 1} bytes past the end",
        "call": {"name": "cudaMemcpy", "arguments": [{"name": "dst", "value": hex(rank << 12)}]},
        "stack": [
            {"function": "upload", "file": "/src/a.cu", "line": line},
            {"offset": hex(0x7F0000 + rank)},
            {"module": 0, "offset": "0x10", "function": "main"},
        ],
        "modules": [{"path": f"/scratch/{rank}/app", "build_id": "ab12"}],
        "id": "copy-out-of-bounds",
    }
    return finding(**{**own, **writer(rank), "time": time, **members})


def writer(rank):
    return {"pid": 1000 + rank % 8, "rank": rank, "host": f"node{rank // 8}"}


@pytest.fixture
def report(command, tmp_path):
    return lambda *flags, log=None: run(command, "report", *flags, input=log, cwd=tmp_path)


@pytest.fixture
def merge(report):
    def merge(*records):
        result = report("-", "--format=json", log=lines_of(*records))
        assert (result.returncode, result.stderr) == (0, "")
        return [json.loads(line) for line in result.stdout.splitlines()]

    return merge


def test_a_thousand_ranks_are_one_report_after_the_first_failure(report, tmp_path):
    for rank in range(1000):
        own = [bug(rank, time=200 + (rank - 500) ** 2)] if rank not in (7, 998) else []
        cause = [bug(rank, line=5, id="out-of-memory")] if rank == 617 else []
        (tmp_path / f"{rank}.json").write_text(lines_of(*cause, *own))
    text = report(".").stdout
    assert [line for line in text.splitlines() if not line.startswith(("    ", "  cuda"))] == [
        "==1001== cudacheck: error: out-of-memory: writes 618 bytes past the end"
        " [rank 617 on node77]",
        "  in rank 617 (1 process on node77)",
        "  first in rank 617 on node77, at 1970-01-01 00:01:40 UTC",
        "==1004== cudacheck: error: copy-out-of-bounds: writes 501 bytes past the end"
        " [rank 500 on node62]",
        "  in ranks 0-6,8-997,999 (998 processes on 125 hosts)",
        "  first in rank 500 on node62, at 1970-01-01 00:03:20 UTC, 1.000 s before the next",
        "cudacheck: summary: 2 errors in 998 processes, from 1,000 logs;"
        " rank 617 on node77 failed first, with out-of-memory",
    ]
    assert report(*(f"{rank}.json" for rank in range(1000))).stdout == text


def test_different_bugs_stay_apart(merge):
    def failed(rank, result):
        return bug(rank, id="call-failed", call={"name": "cudaFree", "result": result})

    records = [bug(0), bug(1, line=11), bug(2, id="other"), bug(3, severity="warning")]
    *findings, summary = merge(*records, failed(4, "A"), failed(5, "B"), failed(6, "A"))
    assert [each["ranks"] for each in findings] == ["0", "1", "2", "3", "4,6", "5"]
    assert [each["number"] for each in findings] == [1, 2, 3, 4, 5, 6]
    assert (summary["errors"], summary["warnings"], summary["failed_processes"]) == (5, 1, 6)


def test_fault_is_one_bug_whichever_call_met_it(merge):
    fault = {"id": "gpu-fault", "gpu": {}, "launch": {"grid": [1, 1, 1], "block": [1, 1, 1]}}
    found, _ = merge(bug(0, **fault), bug(1, call={"name": "cudaFree"}, **fault))
    assert found["ranks"] == "0-1"


def test_fault_counts_from_when_it_happened(merge):
    *_, summary = merge(bug(0, time=101), bug(1, time=107, id="gpu-fault", gpu={"time": 100}))
    assert summary["first"]["rank"] == 1


def test_notes_follow_their_report_whatever_its_number(merge):
    note = {"severity": "note", "id": "null-pointer", "line": 30, "time": 300}
    merged = merge(
        bug(0, line=20, time=101),
        bug(0, time=102, number=2),
        bug(1),
        bug(0, number=2, **note),
        bug(1, number=1, **note),
    )
    assert [(each["severity"], each["number"], each["ranks"]) for each in merged[:-1]] == [
        ("error", 1, "0-1"),
        ("note", 1, "0-1"),
        ("error", 2, "0"),
    ]


def test_repeats_are_counted_also_without_a_summary(merge):
    def repeat(rank, count):
        return record("repeat", "again", number=1, count=count, **writer(rank))

    closing = record("summary", "", reports=[{"number": 1, "count": 25}], suppressed=2, **writer(0))
    found, summary = merge(
        bug(0), bug(1), bug(2), repeat(0, 10), repeat(1, 10), repeat(1, 100), closing
    )
    assert (found["count"], summary["occurrences"], summary["suppressed"]) == (126, 126, 2)


def test_notices_are_merged_and_unknown_types_pass(merge):
    notices = [record("notice", f"process {rank} waits", **writer(rank)) for rank in range(3)]
    notice, summary = merge(*notices, {"version": 1, "type": "profile", "pid": 7, "calls": []})
    assert (notice["ranks"], summary["errors"]) == ("0-2", 0)


def test_notices_of_different_lines_stay_apart(merge):
    *notices, _ = merge(*(record("notice", f"rules:{line}: no such kind") for line in (3, 14)))
    assert [each["message"].split(":")[1] for each in notices] == ["3", "14"]


def test_summary_of_a_whole_run_is_not_counted_again(merge):
    counts = {"calls": 5, "follow_on": 2, "suppressed": 1}
    own = record("summary", "", **counts, **writer(0))
    *_, summary = merge(bug(0), own, record("summary", "", **counts, processes=1, findings=[]))
    assert summary.items() >= {**counts, "processes": 1}.items()


def test_kernel_keeps_its_name_when_the_binary_is_gone(merge):
    kernel = {"symbol": "heat_mod_step_", "name": "heat_mod::step"}
    assert merge(bug(0, kernel=kernel))[0]["kernel"] == kernel


def test_logs_with_no_rank_or_host(report, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(lines_of(finding()))
    text = report("a", "b").stdout
    assert text.startswith("==7== cudacheck: error: call-failed: it failed\n  in 2 processes\n")
    assert text.endswith("process 7 failed first, with call-failed\n")


def test_a_line_cut_at_any_byte_loses_only_itself(report, tmp_path):
    """Each is cut once with another writer's record right behind it, and once at the log's end."""
    line = json.dumps(bug(0, id="lost", message='é"\\'), ensure_ascii=False).encode()
    for size in range(1, len(line)):
        before, after = (lines_of(bug(rank)).encode() for rank in (2 * size, 2 * size + 1))
        (tmp_path / str(size)).write_bytes(before + line[:size] + after + line[:size])
    result = report(".", "--format=json")
    found, _ = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, found["ranks"]) == (0, f"2-{2 * len(line) - 1}")
    assert "cudacheck: ./50:2: expected one whole JSON object a line" in result.stderr


def test_records_among_other_output(report):
    log = (
        "\ufeffepoch 1\r\n"
        + '{"version":3,"loss":0.5}\n'
        + f"[1,0]<stderr>:{lines_of(bug(0))}".replace("\n", "\r\n")
        + f"50%\r{lines_of(bug(1)).strip()}{lines_of(bug(2)).strip()}loss 0.4\n"
        + json.dumps(bug(3), sort_keys=True)
    )
    result = report("-", log=log)
    assert (result.returncode, result.stderr) == (0, "")
    assert "in ranks 0-3 (4 processes on node0)" in result.stdout


def test_folders_are_searched_and_each_file_is_read_once(report, command, tmp_path):
    (tmp_path / "logs/node0").mkdir(parents=True)
    (tmp_path / "logs/node0/a").write_text(lines_of(bug(0)))
    (tmp_path / "logs/same").symlink_to("node0/a")
    (tmp_path / "logs/loop").symlink_to(".")
    (tmp_path / "logs/binary").symlink_to(command)
    os.mkfifo(tmp_path / "logs/pipe")
    result = report("logs", "logs/node0/a")
    assert (result.returncode, result.stderr) == (0, "")
    assert "1 error in 1 process, from 1 log;" in result.stdout


def test_exit_code_is_for_errors(report):
    assert report("-", "--exit-code=3", log=lines_of(bug(0))).returncode == 3
    assert report("-", "--exit-code=3", log=lines_of(bug(0, severity="warning"))).returncode == 0
    assert report(".", "--exit-code=3").stdout.endswith("no errors; no records in 0 logs\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read bad: No such file"),
        (gzip.compress(b"{}"), "bad:1: the log is UTF-16 or compressed"),
        (b"==7== cudacheck: error: leak: x\n", "bad:1: text reports cannot be merged"),
        (lines_of(bug(1, version=2)).encode(), '"version" is too new'),
        (lines_of(bug(1, host=4)).encode(), '"host" must be text'),
        (lines_of(bug(1, processes=2, hosts=[])).encode(), "this is a merged report"),
        (json.dumps(bug(1), indent=2).encode(), "laid out over several; jq -c"),
        (json.dumps([bug(1)]).encode(), "found a list; jq -c"),
        (lines_of({**bug(1), "time": "n/a"}).encode(), '"time" must be a number'),
        (lines_of({**bug(1), "number": "1"}).encode(), '"number" must be a whole number'),
    ],
    ids=[
        "missing",
        "gzip",
        "text",
        "newer",
        "shape",
        "merged",
        "indented",
        "list",
        "time",
        "number",
    ],
)
def test_bad_log_is_named_and_the_others_are_merged(report, tmp_path, content, cause):
    if content:
        (tmp_path / "bad").write_bytes(content)
    result = report("bad", "-", log=lines_of(bug(0)))
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr
    assert "1 error in 1 process" in result.stdout
    assert report("bad").stdout == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "report needs JSON logs"),
        (". --format=xml", "--format must be text, json or sarif"),
        (". --fromat=json", "did you mean --format?"),
        (". --exit-code=256", "256"),
    ],
)
def test_wrong_arguments(report, arguments, cause):
    result = report(*arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_text_from_a_log_cannot_drive_the_terminal(report):
    text = report("-", log=lines_of(bug(0, host="a\033[2J\n"))).stdout
    assert "\033" not in text
    assert text.count("a\\x1b[2J\\x0a") == 4
