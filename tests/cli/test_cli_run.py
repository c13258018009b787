"""The command as a parent: the preload, exit statuses, signals and orphans."""

import fcntl
import os
import pty
import shutil
import signal
import subprocess
import sys
import termios
from contextlib import contextmanager

import pytest
from cli_tools import PATIENCE, run

NEW_PID_NAMESPACE = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]

# Prints each signal's number and whether the parent sent it, until SIGTERM.
LISTENER = """
import os, signal
wanted = signal.valid_signals()
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", flush=True)
while info := signal.sigtimedwait(wanted, 120):
    print(info.si_signo, info.si_pid == os.getppid(), flush=True)
    if info.si_signo == signal.SIGTERM:
        raise SystemExit(5)
"""


@contextmanager
def listening(installed, **options):
    command = [installed, sys.executable, "-c", LISTENER]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def test_arguments_and_streams_are_the_programs(installed):
    script = 'cat; printf "[%s]" "$@"; echo oops >&2; exit 42'
    result = run(installed, "sh", "-c", script, "sh", "--help", "a b", "", input="in")
    assert (result.returncode, result.stdout, result.stderr) == (42, "in[--help][a b][]", "oops\n")


@pytest.mark.parametrize(
    ("bin_folder", "lib_folder"), [("a", "a"), ("bin", "lib"), ("my tools/bin", "my tools/lib")]
)
def test_library_is_found_and_loaded(install, tmp_path, bin_folder, lib_folder):
    (tmp_path / "link").symlink_to(install(tmp_path / bin_folder, tmp_path / lib_folder))
    result = run(tmp_path / "link", "sh", "-c", "cd / && cat /proc/self/maps")
    assert result.stderr == ""
    assert f"{tmp_path / lib_folder}/libcudacheck.so" in result.stdout


def test_existing_preload_stays_first_and_ours_comes_once(installed):
    result = run(installed, installed, "printenv", "LD_PRELOAD", LD_PRELOAD="libm.so.6")
    assert result.stdout == f"libm.so.6:{os.path.dirname(installed)}/libcudacheck.so\n"


@pytest.mark.parametrize(
    ("folder", "has_library", "cause"),
    [("alone", False, "cannot find libcudacheck.so in"), ("a:b", True, "splits its path at ':'")],
)
def test_program_never_runs_unchecked(install, tmp_path, folder, has_library, cause):
    result = run(install(tmp_path / folder, has_library and tmp_path / folder), "echo", "ran")
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("program", "status", "cause"),
    [
        ("./missing", 127, "No such file"),
        ("no-such-command", 127, "no-such-command: command not found"),
        ("my-app", 127, "did you mean ./my-app?"),
        ("./notes", 126, "Permission denied"),
    ],
)
def test_program_that_cannot_run(installed, tmp_path, program, status, cause):
    (tmp_path / "notes").touch()
    (tmp_path / "my-app").touch(0o755)
    result = run(installed, program, cwd=tmp_path, PATH="/usr/bin:/bin")
    assert (result.returncode, result.stderr.count("\n")) == (status, 1)
    assert cause in result.stderr


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGTERM, signal.SIGKILL])
def test_death_by_signal_is_passed_on(installed, number):
    assert run(installed, "sh", "-c", f"ulimit -c 0; kill -{int(number)} $$").returncode == -number


def test_signals_reach_the_program(installed):
    numbers = [signal.SIGHUP, signal.SIGINT, signal.SIGUSR1, signal.SIGRTMIN + 1, signal.SIGTERM]
    with listening(installed) as process:
        for number in numbers:
            process.send_signal(number)
            assert process.stdout.readline() == f"{int(number)} True\n"
        assert process.wait(PATIENCE) == 5


def test_job_stops_and_continues(installed):
    with listening(installed, preexec_fn=os.setpgrp) as process:
        process.send_signal(signal.SIGTSTP)
        assert process.stdout.readline() == f"{int(signal.SIGTSTP)} True\n"
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        process.send_signal(signal.SIGCONT)
        assert process.stdout.readline() == f"{int(signal.SIGCONT)} True\n"


def test_ctrl_c_arrives_once(installed):
    keyboard, terminal = pty.openpty()

    def take_terminal():
        os.setsid()
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    with listening(installed, stdin=terminal, preexec_fn=take_terminal) as process:
        # Stopped, the command cannot send a second signal so early that the two merge.
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        os.write(keyboard, b"\x03")
        assert process.stdout.readline() == f"{int(signal.SIGINT)} False\n"
        process.send_signal(signal.SIGCONT)
        assert process.stdout.readline() == f"{int(signal.SIGCONT)} True\n"
    os.close(keyboard)
    os.close(terminal)


def test_program_does_not_outlive_a_killed_command(installed):
    with listening(installed) as process:
        process.kill()
        assert process.communicate(timeout=PATIENCE / 2)[0] == ""


def test_program_inherits_ignored_and_blocked_signals(installed):
    def prepare():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    show = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    native, checked = (
        subprocess.check_output(command, preexec_fn=prepare, timeout=PATIENCE)
        for command in (show, [installed, *show])
    )
    assert checked == native


def test_first_process_reaps_orphans_and_reports_signals(installed):
    if not shutil.which("unshare") or run(*NEW_PID_NAMESPACE, "true").returncode:
        pytest.skip("cannot make a PID namespace")
    # A zombie still answers kill -0.
    script = """
        orphan=$(sleep 0.1 >/dev/null & echo $!)
        while kill -0 $orphan 2>/dev/null; do sleep 0.05; done
        echo $PPID; kill -TERM 1; exec sleep 100
    """
    result = run(*NEW_PID_NAMESPACE, installed, "sh", "-c", script)
    assert (result.returncode, result.stdout) == (128 + signal.SIGTERM, "1\n")
