"""Streams, logs, descriptors, folders and variables that fail or change under the library."""

import os
import signal
import subprocess

import pytest
from e2e_build import ON_GPU, needs_simulator
from e2e_expect import program_expectation
from e2e_surroundings import BUGS, FIRST, HEADLINE, OUTPUT, SECOND, is_raw

DATA = "the program's data"
CLOSED = ["sh", "-c", 'exec "$@" 2>&-', "sh"]
# No file or folder can be made in it, even by root.
UNWRITABLE = "/proc/self"


@pytest.mark.parametrize("log", ["", "missing/log"])
@pytest.mark.parametrize(
    ("start", "steps"),
    [
        (CLOSED, ["@open_data"]),
        ([], ["@fclose_stderr", "@open_data"]),
        ([], ["@close_stderr", "@open_data_as_python"]),
    ],
    ids=["by_the_shell", "by_fclose", "close_on_exec"],
)
def test_data_file_in_the_place_of_standard_error(run, surroundings, tmp_path, start, steps, log):
    checked = run.text(*start, surroundings, *steps, *BUGS, log=log, summary=1)
    assert (checked.status, checked.stdout) == (0, OUTPUT)
    assert (tmp_path / "data").read_text() == DATA


@pytest.mark.parametrize(
    "steps", [["redirect"], ["reopen"], ["fclose_stderr", "assign"]], ids="-".join
)
def test_reports_follow_a_redirection(run, surroundings, tmp_path, steps):
    assert run.text(surroundings, *steps, *BUGS).outcome == (0, OUTPUT, "")
    assert (tmp_path / "errors").read_text().count(HEADLINE) == 2


def test_log_needs_no_standard_streams(run, surroundings):
    checked = run.json("sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", surroundings, *BUGS)
    assert (checked.status, checked.blames) == (0, [FIRST, SECOND])


def test_command_tells_of_reports_that_had_nowhere_to_go(run, surroundings, command):
    checked = run.native(command, "--exit-code=9", surroundings, "close_stderr", *BUGS)
    assert (checked.status, checked.stdout) == (9, OUTPUT)
    assert FIRST[1] in checked.stderr and SECOND[1] in checked.stderr


@pytest.mark.parametrize("under_command", [False, True])
def test_broken_pipe(run, surroundings, command, library, under_command):
    start = [command] if under_command else ["env", f"LD_PRELOAD={library}", "CUDACHECK_HELP=1"]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*start, surroundings, *BUGS],
        env={**os.environ, **run.variables},
        stdout=subprocess.PIPE,
        stderr=writer,
        text=True,
        timeout=120,
    )
    os.close(writer)
    assert (done.returncode, done.stdout) == (0, OUTPUT)


@pytest.mark.parametrize(
    ("log", "step", "cause"),
    [
        ("/dev/full", "true", "No space left"),
        ("log", "allow_small_files", "File too large"),
        ("folder/log", "rmdir folder", "No such file"),
        ("log", "mkfifo log", "No such device"),
    ],
)
def test_log_that_fails_loses_no_report(run, surroundings, tmp_path, log, step, cause):
    (tmp_path / "folder").mkdir()
    checked = run.text(surroundings, step, *BUGS, log=log)
    assert (checked.status, checked.stdout) == (0, OUTPUT)
    assert FIRST[1] in checked.stderr and SECOND[1] in checked.stderr
    assert checked.stderr.count(cause) == 1


def test_no_folder_is_writable(run, build):
    folders = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], UNWRITABLE)
    paths = ["log", "keep_dump", "generate_suppressions", "cache"]
    options = {name: f"{UNWRITABLE}/{name}" for name in paths}
    program = build.cases("faults.cu", "-lcuda")
    checked = run.using(**folders).text(program, "alone", **options)
    assert (checked.status, checked.stdout) == run.native(program, "alone").outcome[:2]
    assert checked.stderr.count(f"{HEADLINE}gpu-fault") == 1
    assert program_expectation("faults.cu").sites("stray")[0] in checked.stderr
    for failure in ["write the log", "write suppressions"]:
        assert f"cannot {failure}" in checked.stderr
    # On a GPU that other tests share, the dump itself can fail.
    unwritten = ON_GPU and "no GPU core dump to keep" in checked.stderr
    assert unwritten or "cannot keep the GPU core dump" in checked.stderr


# A real driver has descriptors of its own to lose.
@needs_simulator
@pytest.mark.parametrize(
    "steps", [["close_all", "thread"], ["reuse_all", "thread", "check_all"]], ids="-".join
)
def test_all_descriptors_are_lost(run, surroundings, command, tmp_path, steps):
    line = [surroundings, "thread", "first_bug", *steps, "second_bug", *steps[2:]]
    checked = run.json(command, "--exit-code=9", *line, preload=False)
    assert (checked.outcome, checked.blames) == ((9, OUTPUT, ""), [FIRST, SECOND])
    assert all(path.read_text() == DATA for path in tmp_path.glob("data"))


@needs_simulator
def test_no_descriptor_can_be_opened(run, surroundings):
    checked = run.text(
        surroundings, "close_all", "allow_no_descriptors", "thread", *BUGS, log="log"
    )
    assert (checked.status, checked.stdout) == (0, OUTPUT)
    assert checked.stderr.count(HEADLINE) == 2 and f"{surroundings}+0x" in checked.stderr


def test_folder_and_environment_change_before_the_first_report(run, build, surroundings, tmp_path):
    """The debug file is found only through a variable, and the log only through the rank."""
    (tmp_path / "debug").mkdir()
    subprocess.run(
        f"objcopy --only-keep-debug '{surroundings}' debug/app.debug && "
        f"objcopy -g --add-gnu-debuglink=debug/app.debug '{surroundings}' app",
        shell=True,
        check=True,
        cwd=tmp_path,
    )
    run = run.using(DEBUG_FILE_DIRECTORY=tmp_path / "debug", OMPI_COMM_WORLD_RANK=5)
    checked = run.text(
        "./app", "change_folder", "clear_environment", *BUGS, log="%r.log", exit_code=9
    )
    assert checked.outcome == (9, OUTPUT, "")
    log = (tmp_path / "5.log").read_text()
    assert FIRST[1] in log and SECOND[1] in log and "[rank 5 on" in log


def test_first_folder_is_removed(run, surroundings, tmp_path):
    (tmp_path / "first").mkdir()
    start = ["sh", "-c", 'cd first && exec "$@"', "sh"]
    checked = run.json(*start, surroundings, "rmdir ../first", *BUGS)
    assert (checked.outcome, checked.blames) == ((0, OUTPUT, ""), [FIRST, SECOND])


@pytest.mark.parametrize("has_helper", [True, False])
def test_report_is_written_before_the_call_that_may_crash(run, run_with_helper, build, has_helper):
    source = "fragile_driver.c"
    driver = build.make(
        "libcuda.so.1", "gcc", "-shared", build.compile(source, "-DDRIVER", "-fPIC")
    )
    program = build.make("fragile", "gcc", build.compile(source), driver)
    checked = (run if has_helper else run_with_helper(None)).json(program)
    (report,) = checked.reports
    assert (checked.status, report["id"]) == (-signal.SIGKILL, "destroyed-stream")
    (site,) = program_expectation(source).sites("bug")
    assert checked.blames[0][1] == site if has_helper else is_raw(report)
