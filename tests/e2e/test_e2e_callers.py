"""CUDA calls from constructors, destructors, handlers, callbacks and small stacks."""

import pytest
from e2e_build import CUDARTS, ON_GPU, linking_to
from e2e_expect import case_named, program_expectation
from e2e_run import blamed, cited

SOURCE = "callers.cu"
SITES = program_expectation(SOURCE).sites
PLACES = [
    "constructor",
    "constructor_of_a_needed_library",
    "constructor_in_dlopen",
    "thread_that_a_constructor_waits_for",
    "destructor_in_dlclose",
    "after_dlmopen",
    "static_destructor",
    "exit_handler",
    "thread_local_destructor",
    "key_destructor",
    "signal_handler_on_its_own_stack",
    "small_stack_thread",
    "small_stack_thread_once_cuda_runs",
]
ENDINGS = ["fault_on_a_small_stack", "crash_on_a_small_stack", "exit_on_a_small_stack"]
# The real runtime may need the loader, its constructors, or more stack than these leave it.
UP_TO_CUDA = {PLACES[0], PLACES[1], PLACES[3], *PLACES[-3:], *ENDINGS} if ON_GPU else set()


def build_callers(build, cudart):
    needed = build.library("libneeded.so", "lifetime_hooks.c", "none")
    flags = ["-Xlinker", "--export-dynamic-symbol=on_library_*", *linking_to(needed), "-ldl"]
    return build.cases(SOURCE, *flags, cudart=cudart)


@pytest.fixture
def program(build):
    return build_callers(build, "static")


@pytest.fixture
def run(run, build):
    hooks = build.library("libhooks.so", "lifetime_hooks.c", "none")
    return run.using(PLUGIN=build.library("libplugin.so", "plugin.c", "static", *linking_to(hooks)))


def native_outcome(run, program, place):
    if place in UP_TO_CUDA and run.native("timeout", 30, program, place, "fixed").status:
        pytest.skip("CUDA itself does not work there")
    return run.native(program, place).outcome


@pytest.mark.parametrize("cudart", CUDARTS)
@pytest.mark.parametrize("place", PLACES)
def test_calls_are_checked(build, run, place, cudart):
    program = build_callers(build, cudart)
    native = native_outcome(run, program, place)
    checked = run.json(program, place, leaks=1)
    assert checked.outcome == native and "read 7\n" in checked.stdout
    assert checked.blames == [("copy-out-of-bounds", *SITES("overruns"))]
    assert cited(checked.reports[0]) == set(SITES("allocates"))
    fixed = run.json(program, place, "fixed", leaks=1)
    assert (fixed.status, fixed.records) == (0, [])


@pytest.mark.parametrize("mode", ["fast", "guard"])
@pytest.mark.parametrize("place", ["host_function", "stream_callback"])
def test_callback_is_refused_as_natively(run, program, place, mode):
    checked = run.json(program, place, leaks=1, mode=mode)
    assert checked.outcome == run.native(program, place).outcome
    assert checked.status == 0
    assert [blamed(report) for report in checked.reports] == SITES("refused")


@pytest.mark.parametrize("mode", ["fast", "guard", "deep"])
@pytest.mark.parametrize("place", [*PLACES[-2:], *ENDINGS])
def test_small_stack_holds_a_report(run, program, place, mode):
    native = native_outcome(run, program, place)
    checked = run.json(program, place, mode=mode, profile=1, leaks=int(place == ENDINGS[-1]))
    expected = case_named(SOURCE, place).sites("bug") or SITES("overruns")
    assert [blamed(report) for report in checked.reports] == expected
    # Deep mode skips the wild load, where the kernel really runs.
    is_spared = ON_GPU and (place, mode) == ("fault_on_a_small_stack", "deep")
    assert checked.outcome == (run.native(program, place, "fixed").outcome if is_spared else native)


@pytest.mark.parametrize("place", ENDINGS)
def test_small_stack_holds_a_report_with_no_helper(run, run_with_helper, program, place):
    status, *_ = native_outcome(run, program, place)
    checked = run_with_helper(None).text(program, place, leaks=1)
    assert f"error: {case_named(SOURCE, place).id}: " in checked.stderr
    assert checked.status == status
