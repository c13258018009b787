"""The helper is missing, dies or hangs: the program goes on, and each finding still comes out."""

import os
import signal
from contextlib import suppress

import pytest
from e2e_build import needs_simulator
from e2e_run import site_of
from e2e_surroundings import BUGS, FIRST, OUTPUT, SECOND, is_raw

# A killed process is a zombie, or is gone, only once its descriptors are closed.
KILL = (
    "p=$(cat pid); kill -KILL $p; "
    "while grep -qs '^State:.[^Z]' /proc/$p/status; do sleep 0.01; done"
)


def check_goes_on(checked):
    assert checked.outcome == (0, OUTPUT, "")
    assert [report["id"] for report in checked.reports] == [FIRST[0], SECOND[0]]


def notices(checked):
    return [notice["message"] for notice in checked.of_type("notice")]


@pytest.mark.parametrize(
    "script",
    [None, "kill -KILL $$", "read request; kill -KILL $$", "read request; printf '1 5 900\\ncut'"],
    ids=["missing", "killed_at_once", "killed_at_work", "killed_in_its_reply"],
)
def test_no_helper_answers(run_with_helper, surroundings, script):
    checked = run_with_helper(script).json(surroundings, *BUGS)
    check_goes_on(checked)
    assert all(map(is_raw, checked.reports))
    (notice,) = notices(checked)
    assert "cannot give source lines" in notice


def test_helper_killed_during_a_report_costs_only_its_lines(run_with_helper, surroundings, command):
    script = f"mkdir once && read request && kill -KILL $$; exec '{command}' helper"
    checked = run_with_helper(script).json(surroundings, *BUGS)
    check_goes_on(checked)
    assert is_raw(checked.reports[0]) and checked.blames[1] == SECOND


def test_helper_killed_between_reports_costs_nothing(run_with_helper, surroundings, command):
    run = run_with_helper(f"echo $$ >pid; exec '{command}' helper")
    checked = run.json(surroundings, "first_bug", KILL, "second_bug")
    check_goes_on(checked)
    assert (checked.blames, notices(checked)) == ([FIRST, SECOND], [])


# It starts CUDA some hundred times.
@needs_simulator
def test_helper_that_runs_out_of_memory_gives_no_wrong_line(
    run_with_helper, build, surroundings, command, tmp_path
):
    failing = build.make("failing.so", "gcc", "-shared", build.compile("failing_malloc.c", "-fPIC"))
    run = run_with_helper(f"LD_PRELOAD='{failing}' exec '{command}' helper")
    (whole,) = run.json(surroundings, "second_bug").reports
    sites = {frame["offset"]: site_of(frame) for frame in whole["stack"]}
    number = 1
    while True:
        (report,) = run.using(STARVE_AT=number).json(surroundings, "second_bug").reports
        assert report["stack"][0]["offset"] == whole["stack"][0]["offset"]
        assert all(
            site_of(each) in ("?:None", sites[each["offset"]])
            for each in report["stack"]
            if each["offset"] in sites
        )
        if not (tmp_path / "starved").exists():
            break
        (tmp_path / "starved").rmdir()
        number += 1 + number // 30
    assert number > 100


def test_stuck_helper_is_given_up_though_timers_cut_each_wait_short(
    run_with_helper, surroundings, command, tmp_path
):
    run = run_with_helper(f"echo $$ >>pid; exec '{command}' helper")
    try:
        checked = run.json(
            surroundings, "first_bug", "kill -STOP $(cat pid)", "start_timer", "second_bug"
        )
    finally:
        with suppress(FileNotFoundError, ProcessLookupError):
            os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    check_goes_on(checked)
    assert checked.blames[0] == FIRST and is_raw(checked.reports[1])
    (notice,) = notices(checked)
    assert "did not answer in time" in notice


def test_helper_that_waits_its_turn_at_a_file_is_not_given_up(run, surroundings, tmp_path):
    hold = "flock rules sh -c 'touch held; sleep 12' >/dev/null 2>&1 &"
    steps = [f"{hold} until [ -e held ]; do sleep 0.01; done", *BUGS]
    checked = run.json(surroundings, *steps, generate_suppressions="rules")
    assert (checked.blames, notices(checked)) == ([FIRST, SECOND], [])
    assert SECOND[1] in (tmp_path / "rules").read_text()
