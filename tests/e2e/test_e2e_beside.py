"""Beside another tool, the program has its result, the tool works, and the finding comes out."""

import re
import shutil

import pytest
from e2e_build import CUDARTS, needs_gpu, needs_simulator
from e2e_expect import program_expectation

EXPECTED = program_expectation("beside.cu")
RESULT = "result 97 1 97, status 1\n"
PATIENTLY = ["timeout", "--kill-after=5", 60]
# It would count each failed call, the checker's questions too.
COMPUTE_SANITIZER = ["compute-sanitizer", "--target-processes", "all", "--report-api-errors", "no"]

needs_compute_sanitizer = pytest.mark.skipif(
    not shutil.which("compute-sanitizer"), reason="compute-sanitizer is missing"
)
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
    checked = run.json(*PATIENTLY, debugger, *flags, "--args", command, program, preload=False)
    check(checked)
    assert "exited normally" in checked.stdout


@needs_simulator
@pytest.mark.parametrize(("name", "reports"), [("libsanitizer-collection.so", 0), ("libown.so", 1)])
def test_compute_sanitizers_own_calls_are_left_alone(build, run, name, reports):
    tool = build.library(name, "tool_asks_driver.c", "none", "-ldl")
    checked = preloading(run, "{ours}:{theirs}", tool).json("true", preload=False)
    assert checked.outcome == (0, "the tool got 1\n", "")
    asks = program_expectation("tool_asks_driver.c").sites("asks")
    assert [site for _, site in checked.blames] == asks * reports


def errors_counted(output):
    return int(re.findall(r"ERROR SUMMARY: (\d+) error", output)[0])


@needs_gpu
@needs_compute_sanitizer
@pytest.mark.parametrize(("cudart", "is_outermost"), [("static", True), ("shared", False)])
def test_compute_sanitizer_finds_nothing_of_ours(run, command, program, is_outermost):
    words = [*COMPUTE_SANITIZER, command] if is_outermost else [command, *COMPUTE_SANITIZER]
    checked = run.json(*PATIENTLY, *words, program, preload=False)
    check(checked)
    alone = run.native(*PATIENTLY, *COMPUTE_SANITIZER, program)
    assert errors_counted(checked.stdout) <= errors_counted(alone.stdout)


@needs_gpu
@needs_compute_sanitizer
@pytest.mark.parametrize("cudart", ["static"])
def test_compute_sanitizer_still_finds_a_wild_store(run, command, program):
    checked = run.json(*PATIENTLY, *COMPUTE_SANITIZER, command, program, "wild", preload=False)
    assert "Invalid __global__ write of size 1" in checked.stdout
    assert checked.blames[0] == EXPECTED.blames[0]
