"""Signal handlers call CUDA, or exit, between two of the checker's instructions."""

import os

import pytest
from e2e_build import needs_simulator
from e2e_expect import program_expectation

SITES = program_expectation("interrupted.cu").sites
REPORTS = [("invalid-device", *SITES("starts-helper")), ("memset-out-of-bounds", *SITES("errs"))]
DONE = (0, "done\n", "")
COUNT = int(os.environ.get("TEST_SIGNAL_MOMENTS", "12"))
MOMENTS = [1 + 40_000 * each**2 // COUNT**2 for each in range(1, COUNT + 1)]
DURING_A_REPORT = 0

# The real runtime holds locks of its own while it calls the driver.
pytestmark = needs_simulator


@pytest.fixture
def program(build):
    return build.cases("interrupted.cu", "-ldl", cudart="shared")


def test_handlers_error_is_not_blamed_on_the_call_that_it_interrupted(run, program):
    checked = run.json(program, "handler_copies", 23, leaks=1)
    assert (checked.outcome, checked.of_type("notice")) == (DONE, [])
    assert [each for each in checked.blames if [each[1]] != SITES("in-handler")] == REPORTS


@pytest.mark.parametrize("mode", ["fast", "guard"])
def test_handler_that_frees_draws_no_false_report(run, program, mode):
    for moment in MOMENTS:
        checked = run.json(program, "handler_replaces_a_block", moment, mode=mode, leaks=1)
        assert checked.outcome == (0, "interrupted\ndone\n", "")
        gave_up = any("signal handler" in each["message"] for each in checked.of_type("notice"))
        assert checked.blames == REPORTS or (gave_up and checked.blames == REPORTS[:1])


@pytest.mark.parametrize(
    ("case", "moments"),
    [("handler_exits", [*MOMENTS, DURING_A_REPORT]), ("handler_cleans_up_and_exits", MOMENTS)],
    ids=["at-once", "after-a-reset"],
)
def test_handler_can_exit(run, program, case, moments):
    for moment in moments:
        checked = run.json(program, case, moment)
        assert checked.outcome == (3, "interrupted\n", "")
        assert checked.blames in (REPORTS[:1], REPORTS)


def test_later_calls_are_not_blamed_on_a_wait_that_a_handler_left(run, program):
    checked = run.json(program, "handler_jumps_out_of_a_wait", leaks=1)
    assert (checked.outcome, checked.blames) == (DONE, REPORTS[1:])


def test_handler_that_leaves_a_free_draws_a_notice_and_no_false_report(run, program):
    checked = run.json(program, "handler_jumps_out_of_a_free", leaks=1)
    assert (checked.outcome, checked.blames) == (DONE, [])
    assert ["signal handler" in each["message"] for each in checked.of_type("notice")] == [True]
