"""Every finding in its forms, each with a correct twin. The cases are in programs/."""

import re
from pathlib import Path

import pytest
from e2e_build import CUDARTS, ON_GPU, PROGRAMS
from e2e_expect import cases_in
from e2e_manual import SECTIONS
from e2e_run import blamed

RUNTIME_SOURCES = ["copies.c", "frees.c", "handles.c", "failures.c", "host_access.c", "ipc.c"]
RUNTIME_CASES = cases_in(
    *RUNTIME_SOURCES, "launches.cu", "hints.cu", *([] if ON_GPU else ["managed.c"])
)
DRIVER_CASES = cases_in("driver.c")
ALL_CASES = RUNTIME_CASES + DRIVER_CASES
PER_THREAD = ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]
# These are the cases that reach the functions with a _ptds or _ptsz form.
PER_THREAD_NAMES = re.compile(r"past_end|stream_ordered|during_capture|destroyed|too_many_threads")


def program_of(build, case, cudart="static", compile_flags=()):
    if case.source == "driver.c":
        return build.cases(case.source, "-lcuda", cudart="none", compile_flags=compile_flags)
    return build.cases(case.source, cudart=cudart, compile_flags=compile_flags)


def check_case(run, program, case):
    checked = run.json(program, case.name)
    assert "unexpected failure" not in checked.stderr
    if case.has("bug"):
        case.check(checked)
    else:
        assert checked.records == []
    if not case.has("varies"):
        assert checked.outcome == run.native(program, case.name).outcome


@pytest.mark.parametrize("cudart", CUDARTS)
@pytest.mark.parametrize("case", RUNTIME_CASES, ids=str)
def test_runtime(build, run, case, cudart):
    check_case(run, program_of(build, case, cudart), case)


@pytest.mark.parametrize("case", DRIVER_CASES, ids=str)
def test_driver(build, run, case):
    check_case(run, program_of(build, case), case)


@pytest.mark.parametrize(
    "case", [case for case in ALL_CASES if PER_THREAD_NAMES.search(case.name)], ids=str
)
def test_per_thread_default_stream(build, run, case):
    check_case(run, program_of(build, case, compile_flags=PER_THREAD), case)


@pytest.mark.parametrize("case", [case for case in ALL_CASES if case.has("bug")], ids=str)
def test_correct_twin_is_silent(build, run, case):
    checked = run.json(program_of(build, case), case.name, "fixed")
    assert (checked.status, checked.stderr, checked.records) == (0, "", [])
    assert checked.stdout.endswith("done\n")


@pytest.mark.parametrize("case", [case for case in ALL_CASES if case.has("quiet")], ids=str)
def test_show_all_warns_of_quiet_failures(build, run, case):
    checked = run.json(program_of(build, case), case.name, show_all=1, exit_code=42)
    sites = [blamed(warning) for warning in checked.findings("warning")]
    assert all(sites.count(site) == 1 for site in case.sites("quiet"))
    assert (checked.status, checked.findings("error")) == (0, [])


def test_every_documented_finding_is_tested():
    documented = list(SECTIONS)
    others = cases_in("scenarios.c", "arguments.cu", "redzones.cu", "deep.cu")
    tested = {case.id for case in ALL_CASES + others if case.has("finds")}
    modules = [
        path for path in PROGRAMS.parent.glob("test_*.py") if path.name != Path(__file__).name
    ]
    test_code = "".join(path.read_text() for path in modules)
    assert tested <= set(documented)
    assert [
        name for name in documented if name not in tested and f'"{name}"' not in test_code
    ] == []
