"""Forks, signal handlers, descriptors and streams stay the program's own."""

import pytest
from e2e_build import ON_GPU, needs_simulator
from e2e_expect import case_named
from e2e_run import blamed


@pytest.fixture
def program(build):
    return build.cases("process.c")


@pytest.mark.parametrize("case", ["child_calls_dlopen", "child_calls_dlsym"])
def test_child_of_a_busy_process_can_use_the_loader(build, run, case):
    program = build.cases("forks.c", "-ldl")
    assert run.text(program, case).outcome == (0, "done\n", "")


def test_child_that_cannot_walk_the_loaders_list_still_reports(build, run):
    case = case_named("forks.c", "child_inherits_the_programs_walk")
    program = build.cases("forks.c", "-ldl")
    checked = run.json(program, case.name)
    assert [blamed(report) for report in checked.reports] == case.sites("bug")
    assert (checked.status, checked.stderr) == (0, "")


def test_vfork_child_leaves_the_parents_handler(run, program):
    assert run.text(program, "vfork_child_resets_handler").outcome == (0, "done\n", "")


def test_low_descriptors_are_left_to_the_program(run, program):
    native = run.native(program, "next_descriptors")
    # For dumps, a real driver opens one more of its own.
    checked = run.text(program, "next_descriptors", dump="off" if ON_GPU else "auto")
    assert checked.outcome == (0, native.stdout, "")


# A real driver has descriptors of its own to lose.
@needs_simulator
def test_descriptors_opened_again_are_left_alone(run, program):
    assert run.text(program, "descriptors_closed_and_opened_again").outcome == (0, "done\n", "")


def test_on_error_exit_flushes_without_waiting_for_a_reader(run, program):
    case = case_named("process.c", "error_while_a_thread_reads")
    checked = run.json(program, case.name, on_error="exit")
    case.check(checked)
    assert checked.outcome == (1, "still in the buffer", "")
