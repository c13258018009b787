"""Under the command, every process counts toward the exit status and the closing line."""

import os
import re
import sys

import pytest
from e2e_build import run_tool
from e2e_expect import program_expectation

(CHOOSES,) = program_expectation("ci.cu").sites("chooses")


@pytest.fixture
def program(build):
    return build.cases("ci.cu")


def closing_line(checked):
    line = checked.stderr.splitlines()[-1]
    assert line.startswith(f"=={checked.pid}== cudacheck: summary: ")
    return line


def assert_names_the_bug(checked, captured):
    line = closing_line(checked)
    assert "summary: 1 error in the whole run" in line
    assert "invalid-device at " in line and f"{CHOOSES} in ci (pid " in line
    assert ("--log=FILE" in line) == captured


@pytest.mark.parametrize(
    ("script", "status", "captured"),
    [
        ('"$0" bad_device; true', 9, False),
        ('"$0" killed; true', 9, False),
        ('"$0" bad_device; exit 3', 3, False),
        ('"$0" bad_device 2>/dev/null | cat', 9, True),
        ('sh -c \'"$0" bad_device 2>&-\' "$0" & wait', 9, True),
        ('exec "$0" bad_device 2>/dev/null', 9, True),
        ('"$0" bad_device; kill -TERM $$', -15, False),
    ],
)
def test_error_in_a_child(run, command, program, script, status, captured):
    checked = run.native(command, "--exit-code=9", "sh", "-c", script, program)
    assert checked.status == status
    assert_names_the_bug(checked, captured)


def test_status_is_left_alone_with_no_exit_code(run, command, program):
    checked = run.native(command, "--no-summary", "sh", "-c", '"$0" bad_device; true', program)
    assert checked.status == 0
    assert_names_the_bug(checked, captured=False)


def test_clean_tree(run, command, program):
    script = '"$0" bad_device fixed; "$0" bad_device fixed; true'
    checked = run.json(command, "--exit-code=9", "sh", "-c", script, program, preload=False)
    *own, whole = checked.records
    assert (checked.status, whole["errors"], whole["processes"], len(own)) == (0, 0, 2, 2)
    assert whole["calls"] == sum(summary["calls"] for summary in own) > 0
    assert run.native(command, "--no-summary", "sh", "-c", script, program).stderr == ""


def test_run_with_no_cuda_says_so(run, command):
    assert "no CUDA calls were seen" in closing_line(run.native(command, "sh", "-c", "true"))


def test_warning_does_not_fail_the_run(run, command, scenarios):
    script = 'CUDACHECK_SHOW_ALL=1 "$0" last_block_of_a_full_device; true'
    small = run.simulating(memory_mib=64)
    checked = small.native(command, "--exit-code=9", "sh", "-c", script, scenarios)
    assert checked.status == 0 and re.search(r"no errors, \d+ warning", closing_line(checked))


def test_child_of_fork(run, command, scenarios):
    checked = run.simulating().native(command, scenarios, "error_in_parent_and_child")
    assert "2 errors in the whole run, where 2 processes" in closing_line(checked)
    assert " and 1 more)" in closing_line(checked)


def test_child_of_fork_that_touches_no_table_is_counted(run, command, scenarios):
    whole = run.simulating().json(command, scenarios, "child_only_asks", preload=False).records[-1]
    assert (whole["processes"], whole["calls"]) == (2, 101)


def test_command_inside_the_command(run, command, program):
    words = "sh", "-c", '"$0" --exit-code=0 "$1" bad_device; true', command, program
    checked = run.native(command, "--exit-code=9", *words)
    assert checked.status == 9
    assert_names_the_bug(checked, captured=False)


def test_unused_rules_are_listed_under_a_debugger(run, command, program, tmp_path):
    run_tool("gdb", "--version")
    (tmp_path / "rules").write_text("invalid-device:choose\nleak:nowhere\n")
    words = command, "--suppressions=rules", "--unused-suppressions", program, "bad_device"
    checked = run.native("gdb", "-nx", "-batch", "-ex", "run", "--args", *words)
    assert re.findall(r"rules:(\d): unused suppression", checked.stderr) == ["2"]


def test_ledger_is_private_and_has_no_name(run, command, tmp_path):
    script = 'link=${_CUDACHECK_LEDGERS%%=*}; stat -L -c "%a %h" "$link"; ls /proc/$$/fd'
    checked = run.native(command, "sh", "-c", script)
    assert checked.stdout == "600 0\n" + run.native("sh", "-c", "ls /proc/$$/fd; true").stdout


def test_ledger_of_another_host_is_left_alone(run, program, tmp_path):
    with open(tmp_path / "mine", "w") as mine:
        ledger = f"/proc/{os.getpid()}/fd/{mine.fileno()}=/memfd:cudacheck-1 (deleted),"
        checked = run.using(_CUDACHECK_LEDGERS=ledger).json(program, "bad_device", exit_code=9)
    assert (checked.status, (tmp_path / "mine").read_text()) == (9, "")


PYTEST_FILE = """
import subprocess

def test_ignores_the_status():
    subprocess.run([{program!r}, "bad_device"], capture_output=True, close_fds=True, cwd="/")
"""


def test_pytest(run, command, program, tmp_path):
    (tmp_path / "test_it.py").write_text(PYTEST_FILE.format(program=str(program)))
    alone = run.using(PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    checked = alone.native(command, "--exit-code=1", sys.executable, "-m", "pytest", "test_it.py")
    assert checked.status == 1 and "1 passed" in checked.stdout
    assert_names_the_bug(checked, captured=True)


CMAKE_FILE = """
cmake_minimum_required(VERSION 3.10)
project(example NONE)
enable_testing()
add_test(NAME good COMMAND "{program}" bad_device fixed)
add_test(NAME bad COMMAND "{program}" bad_device WORKING_DIRECTORY elsewhere)
add_test(NAME judged_by_output COMMAND "{program}" neighbours)
set_tests_properties(judged_by_output PROPERTIES PASS_REGULAR_EXPRESSION done)
"""


def test_ctest(run, command, program, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_FILE.format(program=program))
    (tmp_path / "elsewhere").mkdir()
    run_tool("cmake", "-S", tmp_path, "-B", tmp_path)

    def ctest(pattern, *flags):
        return run.native(command, "--exit-code=1", *flags, "ctest", "-j2", "-R", pattern)

    assert ctest("good").status == 0
    failed = ctest("good|bad")
    assert failed.status != 0 and "bad (Failed)" in failed.stdout
    assert_names_the_bug(failed, captured=True)
    passed = ctest("judged")
    assert passed.status == 1 and "100% tests passed" in passed.stdout

    assert (
        ctest(".", "--log=all.log", "--generate-suppressions=rules").stderr.count("cudacheck") == 0
    )
    log = (tmp_path / "all.log").read_text()
    assert log.count("error: invalid-device") == 3
    assert f"see {tmp_path}/all.log" in log.splitlines()[-1]
    silenced = ctest(".", "--suppressions=rules")
    assert silenced.status == 0 and "no errors, 3 suppressed" in closing_line(silenced)
