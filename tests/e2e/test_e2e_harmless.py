"""Programs that have nothing to do with CUDA run as they would without the library."""

import sys

import pytest
from e2e_expect import program_expectation

SHELL = "trap 'echo caught' SEGV; kill -SEGV $$; echo $(echo piped | tr a-z A-Z); wait; exit 4"
PYTHON = """
import ctypes, faulthandler, os, subprocess, sys
faulthandler.enable()
print(ctypes.CDLL("libm.so.6").ilogb(ctypes.c_double(8)), hasattr(ctypes.CDLL(None), "cuInit"))
print(subprocess.check_output(["echo", "child"]), os.listdir("/proc/self/fd"))
print(len(os.listdir("/proc/self/task")), file=sys.stderr)
raise SystemExit(6)
"""


def assert_unchanged(run, status, *command):
    native = run.native(*command)
    assert native.status == status
    assert run.text(*command, leaks=1, exit_code=42).outcome == native.outcome


def test_bash(run_anywhere):
    assert_unchanged(run_anywhere, 4, "bash", "-c", SHELL)


def test_python(run_anywhere):
    assert_unchanged(run_anywhere, 6, sys.executable, "-c", PYTHON)


def test_program_that_throws(build, run_anywhere):
    assert_unchanged(run_anywhere, 3, build.plain("throws.cpp", "-lpthread"))


@pytest.fixture
def sanitized(build, run_anywhere):
    """Builds with AddressSanitizer, whose leak check needs ptrace, which containers may refuse."""
    if not run_anywhere.native("g++", "-print-file-name=libasan.so").stdout.startswith("/"):
        pytest.skip("AddressSanitizer is not installed")

    def build_sanitized(source, cudart):
        compiled = build.compile(source, "-fsanitize=address")
        flags = ["-Xcompiler", "-fsanitize=address", "-lpthread"]
        return build.link("sanitized", compiled, *flags, cudart=cudart)

    return build_sanitized


def test_address_sanitizer(run_anywhere, sanitized):
    run = run_anywhere.using(ASAN_OPTIONS="detect_leaks=0")
    assert_unchanged(run, 3, sanitized("throws.cpp", "none"))


def test_address_sanitizer_with_cuda(run, sanitized):
    run = run.using(ASAN_OPTIONS="detect_leaks=0:protect_shadow_gap=0")
    program = sanitized("first_calls.c", "static")
    checked = run.json(program)
    program_expectation("first_calls.c").check(checked)
    assert checked.outcome == run.native(program).outcome


def test_thread_sanitizer_with_cuda(build, run):
    if not run.native("g++", "-print-file-name=libtsan.so").stdout.startswith("/"):
        pytest.skip("ThreadSanitizer is not installed")
    flag = "-fsanitize=thread"
    program = build.cases("process.c", "-Xcompiler", flag, compile_flags=[flag])
    # Where the kernel randomizes addresses widely, it starts only now and then.
    if any(run.native(program, "thread_allocates").status for _ in range(5)):
        pytest.skip("ThreadSanitizer cannot run here")
    assert run.text(program, "thread_allocates").outcome == (0, "done\n", "")
