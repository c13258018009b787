"""Builds the fuzzers and runs each for a fixed number of inputs, from a fixed seed."""

import fcntl
import os
import shutil
import subprocess
import sys

import pytest
from run_fuzzers import FIGURES, HERE, NAMES, run_fuzzer, without_progress

# Inputs to try, and the fewest edges to reach: about two thirds of what Clang 14 counts. A fuzzer
# falls below that when its seeds no longer get past the parser's first checks.
PLAN = {
    "device_lines": (20_000, 120),
    "dump": (1500, 520),
    "dwarf": (200, 550),
    "elf": (3000, 260),
    "fatbin": (2000, 950),
    "json_log": (200, 1100),
    "lcov": (1500, 280),
    "lz4": (50_000, 15),
    "names": (10_000, 280),
    "options": (1000, 200),
    "prologue": (100_000, 30),
    "ptx": (1500, 650),
    "python_lines": (20_000, 28),
    "recover": (800, 880),
    "rewrite": (500, 2300),
    "suppressions": (600, 220),
    "symtab": (5000, 45),
    "text_log": (600, 700),
}
# Each of these would let addresses or the clock steer a run.
REPEATABLE = ("-seed=1", "-reload=0", "-use_cmp=0", "-use_memmem=0")


def can_fuzz(clang, folder):
    command = [clang, "-fsanitize=fuzzer,address,undefined", "-xc", "-", "-o", folder / "probe"]
    source = b"int LLVMFuzzerTestOneInput(void) { return 0; }"
    return clang and subprocess.run(command, input=source, capture_output=True).returncode == 0


@pytest.fixture(scope="session")
def fuzzers(project_root, build_folder, deps_folder, tmp_path_factory):
    clang = shutil.which(deps_folder / "fuzzer/bin/clang") or shutil.which("clang")
    if not can_fuzz(clang, tmp_path_factory.mktemp("probe")):
        pytest.skip("no clang has libFuzzer; run scripts/setup.sh fuzzer")
    folders = {"BUILD": build_folder, "DEPS": deps_folder}
    settings = [f"{name}={os.path.relpath(path, project_root)}" for name, path in folders.items()]
    with open(build_folder / "fuzz.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        command = ["make", "-s", "-j2", *settings, "build-fuzzers"]
        built = subprocess.run(command, cwd=project_root, capture_output=True, text=True)
    assert built.returncode == 0, built.stdout + built.stderr
    return build_folder / "fuzz"


@pytest.mark.parametrize("name", NAMES)
def test_fuzzer_finds_nothing_and_gets_into_its_parser(name, fuzzers, tmp_path):
    runs, least_edges = PLAN[name]
    result = run_fuzzer(fuzzers, name, tmp_path, f"-runs={runs}", *REPEATABLE)
    assert result.returncode == 0, without_progress(result.stdout)
    assert int(FIGURES.findall(result.stdout)[-1][1]) >= least_edges


def run_command(*arguments):
    command = [sys.executable, HERE / "run_fuzzers.py", "--seconds=1", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_failure_is_shown_and_the_other_fuzzers_still_run(fuzzers, tmp_path):
    (tmp_path / "fuzz_lz4").write_text("#!/bin/sh\necho ERROR: it broke; exit 1\n")
    (tmp_path / "fuzz_lz4").chmod(0o755)
    (tmp_path / "fuzz_prologue").symlink_to(fuzzers / "fuzz_prologue")
    result = run_command(tmp_path, "lz4", "prologue")
    assert result.stdout.startswith("ERROR: it broke\nlz4: FAILED\nprologue: ")
    assert (result.returncode, result.stderr.split(";")[0]) == (1, "failed: lz4")


def test_an_unknown_name_is_refused(tmp_path):
    result = run_command(tmp_path, "pxt")
    assert result.returncode == 2 and "no fuzzer is called 'pxt'; there are " in result.stderr
