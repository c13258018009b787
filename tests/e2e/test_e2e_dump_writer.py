"""The library that the driver loads to write a dump must not crash the program, or hang it."""

import signal

import pytest
from e2e_build import ON_GPU, needs_simulator
from test_e2e_faults import RUNS, only_report


@pytest.fixture
def program(build):
    return build.cases("meanwhile.cu", "-Xlinker", "--export-dynamic")


def fragile(run):
    return run if ON_GPU else run.simulating(writer_setup_ms=50)


@pytest.mark.parametrize("number", RUNS)
def test_work_is_submitted_while_the_writer_starts(program, run, number):
    checked = fragile(run).json(program, "submits", ["memset", "launch", "copy"][number % 3])
    assert checked.outcome == (0, "700 700\ndone\n", "")
    assert only_report(checked)["device"]["stack"][0]["line"]


def test_exit_outlasts_the_writers_destructors(program, run):
    checked = fragile(run).json(program, "exits_slowly", 1500)
    assert checked.outcome == (0, "700\ndone\n", "")
    only_report(checked)


@pytest.mark.parametrize("case", [("submits", "memset"), ("exits_slowly", 0)])
def test_simulated_writer_crashes_an_unchecked_program(program, run, tmp_path, case):
    run = run.simulating(writer_setup_ms=200).using(
        CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1,
        CUDA_COREDUMP_GENERATION_FLAGS="skip_abort",
        CUDA_COREDUMP_FILE=tmp_path / "core",
    )
    assert run.native(program, *case).status == -signal.SIGSEGV


def test_signal_waits_for_a_slow_writer_to_start(program, run):
    checked = run.simulating(writer_setup_ms=900).json(program, "is_terminated")
    assert checked.status == -signal.SIGTERM
    only_report(checked)


@needs_simulator
def test_load_by_the_program_announces_no_fault(program, run):
    checked = run.json(program, "loads_the_writer_itself")
    assert checked.outcome == (0, "done\n", "")
    only_report(checked, "write-past-end")


def test_dump_that_takes_too_long_is_given_up(program, run):
    run = run if ON_GPU else run.simulating(dump_requests=200000)
    checked = run.json(program, "fills_the_gpu_of_a_busy_machine")
    assert checked.outcome == run.native(program, "fills_the_gpu_of_a_busy_machine").outcome
    report = only_report(checked)
    assert report["kernel"]["name"].startswith("sim_load(") and "took too long" in report["hint"]
