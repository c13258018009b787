"""One bug makes one report, and the checker stays out of the program's way."""

import signal

import pytest
from e2e_build import needs_simulator
from e2e_expect import case_named, program_expectation
from e2e_run import blamed, cited

OVERRUN = case_named("scenarios.c", "overrun")


def test_a_million_repeats(run, scenarios):
    checked = run.json(scenarios, "million_repeats")
    case_named("scenarios.c", "million_repeats").check(checked)
    assert [repeat["count"] for repeat in checked.of_type("repeat")] == [10**n for n in range(1, 7)]
    assert (checked.summary["errors"], checked.summary["occurrences"]) == (1, 10**6)
    assert checked.summary["reports"] == [{"number": 1, "id": "invalid-device", "count": 10**6}]


@pytest.mark.parametrize(
    ("source", "case"),
    [("launches.cu", "fault_and_its_followers"), ("handles.c", "wait_during_capture")],
)
def test_follow_on_failures_are_counted(build, run, source, case):
    summary = run.json(build.cases(source), case).summary
    assert summary["errors"] == 1
    assert summary["follow_on"] >= 2


def test_null_from_a_reported_failure_is_a_note(run, scenarios):
    case = case_named("scenarios.c", "null_from_reported_failure")
    checked = run.json(scenarios, case.name)
    assert checked.blames == [("out-of-memory", *case.sites("note"))]
    (note,) = checked.findings("note")
    assert (note["id"], note["number"], blamed(note)) == ("null-pointer", 1, *case.sites("bug"))
    assert cited(note) == set(case.sites("note"))
    assert checked.summary["errors"] == 1


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("null_returned_by_a_helper", 0),
        ("null_from_one_of_two_failures", 0),
        ("null_written_by_host_code", -signal.SIGSEGV),
    ],
)
def test_null_is_traced_to_each_failure(run, scenarios, name, status):
    case = case_named("scenarios.c", name)
    failures = case.sites("note") or program_expectation("scenarios.c").sites("in-helper")
    checked = run.json(scenarios, name)
    assert [blamed(report) for report in checked.reports] == failures
    notes = [(note["id"], blamed(note), cited(note)) for note in checked.findings("note")]
    assert notes == [("null-pointer", site, set(failures)) for site in case.sites("bug")]
    assert checked.status == status


def test_null_from_an_allowed_failure_is_an_error(run, scenarios):
    case = case_named("scenarios.c", "null_from_allowed_failure")
    case.check(run.json(scenarios, case.name))


@pytest.mark.parametrize(
    ("case", "quarantine", "address"),
    [
        ("small_block", "on", "held"),
        ("small_block", "off", "reused"),
        ("large_block", "on", "reused"),
        ("small_block_then_memory_query", "on", "reused"),
        ("many_small_blocks", "on", "reused"),
    ],
)
def test_quarantine(run, scenarios, case, quarantine, address):
    assert run.text(scenarios, case, quarantine=quarantine).outcome == (0, f"{address}\ndone\n", "")


def test_block_stays_in_quarantine_when_it_is_misused(run, scenarios):
    case = case_named("scenarios.c", "stale_pointer_in_a_loop")
    checked = run.json(scenarios, case.name)
    used, freed = case.sites("used"), case.sites("freed")
    assert checked.blames == [("use-after-free", *used), ("double-free", *freed)]
    assert [report["count"] for report in checked.summary["reports"]] == [3, 3]


# Filling a real GPU would starve the tests that run beside this one.
@needs_simulator
def test_quarantine_drains_when_memory_runs_out(run, scenarios):
    assert run.text(scenarios, "last_block_of_a_full_device").outcome == (0, "done\n", "")


def test_threads_share_one_report(run, scenarios):
    checked = run.json(scenarios, "threads_share_a_bug", leaks=1)
    site = program_expectation("scenarios.c").sites("in-thread")
    assert checked.blames == [("memset-out-of-bounds", *site)]
    assert (checked.status, checked.summary["occurrences"]) == (0, 8)


def test_fork_while_a_thread_works(run, scenarios):
    assert run.text(scenarios, "fork_while_a_thread_works").outcome == (0, "done\n", "")


def test_child_inherits_neither_errors_nor_leaks(run, scenarios):
    checked = run.json(scenarios, "fork_after_an_error", leaks=1, exit_code=42)
    OVERRUN.check(checked)
    assert "child exited with 0\n" in checked.stdout
    assert (checked.status, checked.summary["pid"]) == (42, checked.pid)


def test_parent_and_child_report_for_themselves(run, scenarios):
    checked = run.json(scenarios, "error_in_parent_and_child")
    assert checked.blames == OVERRUN.blames * 2
    assert len({report["pid"] for report in checked.reports}) == 2
    assert checked.status == 0


def test_helper_is_not_the_programs_child(run, scenarios):
    checked = run.json(scenarios, "wait_for_children")
    OVERRUN.check(checked)
    assert checked.status == 0


# A real driver has descriptors of its own to lose, and sets errno as it pleases.
@needs_simulator
def test_program_takes_over_every_descriptor(run, scenarios):
    checked = run.json(scenarios, "descriptors_taken_over")
    case_named("scenarios.c", "descriptors_taken_over").check(checked)
    assert (checked.status, checked.stderr) == (0, "")


@needs_simulator
def test_errno_survives_a_report(run, scenarios):
    checked = run.json(scenarios, "errno_survives_a_report")
    assert len(checked.reports) == 1
    assert checked.outcome == run.native(scenarios, "errno_survives_a_report").outcome
