"""Beside another tool, the program has its result, the tool works, and the finding comes out."""

import re
import shutil

import pytest
from e2e_build import CUDARTS, needs_gpu
from e2e_expect import program_expectation

EXPECTED = program_expectation("beside.cu")
RESULT = "result 97 1 97, status 1\n"

each_cudart = pytest.mark.parametrize("cudart", CUDARTS)
each_order = pytest.mark.parametrize("order", ["{ours}:{theirs}", "{theirs}:{ours}"])


@pytest.fixture
def program(build, cudart):
    return build.link("beside", build.compile("beside.cu"), cudart=cudart)


def preloading(run, order, theirs):
    return run.using(LD_PRELOAD=order.format(ours=run.library, theirs=theirs))


def check(checked):
    EXPECTED.check(checked)
    assert checked.status == 0 and RESULT in checked.stdout


@each_cudart
@each_order
def test_jemalloc(run, program, deps_folder, order):
    jemalloc = deps_folder / "jemalloc/lib/libjemalloc.so.2"
    if not jemalloc.exists():
        pytest.skip("jemalloc is missing: scripts/setup.sh test")
    beside = preloading(run, order, jemalloc).using(MALLOC_CONF="stats_print:true")
    checked = beside.json(program, preload=False)
    check(checked)
    assert "jemalloc statistics" in checked.stderr


def beside_other_dlsym(build, run, program, order, chains, wraps):
    compiled = build.compile("other_tool.c", "-fPIC", f"-DCHAINS={chains}", f"-DWRAPS={wraps}")
    tool = build.make("libother_tool.so", "gcc", "-shared", compiled, "-ldl")
    alone = run.native(program, LD_PRELOAD=tool)
    assert "the other tool saw a look-up\n" in alone.stdout and RESULT in alone.stdout
    checked = preloading(run, order, tool).json(program, preload=False)
    assert checked.outcome == alone.outcome
    return checked


@each_cudart
@each_order
@pytest.mark.parametrize("chains", [0, 1])
def test_other_dlsym(build, run, program, order, chains):
    checked = beside_other_dlsym(build, run, program, order, chains, wraps=0)
    check(checked)
    assert checked.of_type("notice") == []


@each_cudart
@each_order
@pytest.mark.parametrize("chains", [0, 1])
def test_other_dlsym_that_wraps_the_driver(build, run, program, order, chains):
    checked = beside_other_dlsym(build, run, program, order, chains, wraps=1)
    notices = [notice["message"] for notice in checked.of_type("notice")]
    if chains and order.startswith("{theirs}"):
        check(checked)
        assert notices == []
    else:
        assert checked.blames == [("call-failed", *EXPECTED.sites("bug"))]
        assert ["hidden by another tool" in notice for notice in notices] == [True]


def test_programs_own_plt_entry_is_not_taken_for_a_tools_dlsym(build, run):
    compiled = build.compile("keeps_dlsym.c", "-fno-pie")
    program = build.make("keeps_dlsym", "gcc", "-no-pie", compiled, "-ldl")
    checked = run.json(program)
    assert checked.outcome == (0, "status 101\n", "")
    assert checked.blames == program_expectation("keeps_dlsym.c").blames


@each_cudart
@each_order
def test_preloaded_address_sanitizer(run, program, order):
    runtime = run.native("g++", "-print-file-name=libasan.so").stdout.strip()
    if not runtime.startswith("/"):
        pytest.skip("AddressSanitizer is not installed")
    beside = preloading(run, order, runtime).using(
        ASAN_OPTIONS="detect_leaks=0:protect_shadow_gap=0"
    )
    check(beside.json(program, preload=False))


@pytest.mark.parametrize("cudart", ["static"])
@pytest.mark.parametrize("debugger", ["gdb", pytest.param("cuda-gdb", marks=needs_gpu)])
def test_debugger_never_stops(run, command, program, debugger):
    if not shutil.which(debugger):
        pytest.skip(f"{debugger} is missing")
    flags = ["-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "run"]
    checked = run.json(debugger, *flags, "--args", command, program, preload=False)
    check(checked)
    assert "exited normally" in checked.stdout


def errors_counted(output):
    (count,) = re.findall(r"ERROR SUMMARY: (\d+) error", output)
    return int(count)


@needs_gpu
@each_cudart
@pytest.mark.parametrize("is_outermost", [True, False])
def test_compute_sanitizer(run, command, program, is_outermost):
    if not shutil.which("compute-sanitizer"):
        pytest.skip("compute-sanitizer is missing")
    # It would count each failed call, the checker's questions too.
    theirs = ["compute-sanitizer", "--target-processes", "all", "--report-api-errors", "no"]
    alone = run.native(*theirs, program).stdout
    words = [*theirs, command] if is_outermost else [command, *theirs]
    checked = run.json(*words, program, preload=False)
    EXPECTED.check(checked)
    assert RESULT in checked.stdout
    assert errors_counted(checked.stdout) <= errors_counted(alone)
