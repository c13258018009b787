"""Played kernels fault, and dumps are written, as tests/sim/README.md says."""

import os
import re
import struct
import subprocess

import pytest

pytestmark = pytest.mark.skipif(os.environ.get("TEST_ON_GPU") == "1", reason="needs the simulator")

DUMPS = {
    "CUDA_ENABLE_COREDUMP_ON_EXCEPTION": "1",
    "CUDA_COREDUMP_GENERATION_FLAGS": "skip_abort",
    "CUDA_COREDUMP_FILE": "dump",
}
FAILED_DUMPS = {**DUMPS, "CUDA_COREDUMP_FILE": "/dev/full"}
PARAMETERS = 0x80000012


@pytest.fixture(scope="module")
def program(project_root, build_folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("faulting") / "faulting"
    source = project_root / "tests/sim/faulting.cu"
    subprocess.run(["nvcc", "-arch=sm_90", f"-L{build_folder}/sim", source, "-o", path], check=True)
    return path


@pytest.fixture
def play(program, build_folder, tmp_path):
    def run(kernel, driver="sim", **variables):
        env = {"LD_LIBRARY_PATH": str(build_folder / driver), **variables}
        return subprocess.run(
            [program, kernel], env=env, cwd=tmp_path, capture_output=True, text=True, timeout=60
        )

    return run


def section_of_type(dump, wanted):
    (table,) = struct.unpack_from("Q", dump, 40)
    for kind, offset, size in struct.iter_unpack("<4xI16xQQ24x", dump[table:]):
        if kind == wanted:
            return dump[offset : offset + size]
    return None


@pytest.mark.parametrize(
    ("kernel", "variables", "error", "next_runs"),
    [
        ("load", {}, 700, False),
        ("misaligned", {}, 716, False),
        ("assert", {}, 710, False),
        ("pageable", {}, 700, False),
        ("pageable", {"SIM_PAGEABLE_ACCESS": "1"}, 0, True),
        ("stranger", {"SIM_DEVICES": "2"}, 700, False),
        ("peer", {"SIM_DEVICES": "2", "SIM_NO_PEERS": "1"}, 700, False),
        ("peer", {"SIM_DEVICES": "2"}, 0, True),
        ("load", {**DUMPS, "SIM_HARDWARE_ERROR": "214"}, 214, False),
        ("load", FAILED_DUMPS, 700, False),
        ("assert", {**DUMPS, "CUDA_COREDUMP_FILE": "missing/dump"}, 719, False),
    ],
)
def test_outcome_without_a_dump(play, tmp_path, kernel, variables, error, next_runs):
    outcome = f"error {error}, next kernel {'ran' if next_runs else 'did not run'}\n"
    assert play(kernel, **variables).stdout == outcome
    assert not list(tmp_path.iterdir())


def test_assert_prints_its_line_and_expression(play, project_root):
    message = r"(.*):(\d+): void sim_assert\(char \*, long\): block.* Assertion `(.*)` failed\.\n"
    file, line, expression = re.fullmatch(message, play("assert").stderr).groups()
    assert f"assert({expression})" in (project_root / file).read_text().split("\n")[int(line) - 1]


@pytest.mark.parametrize("way", ["", "no-stdio"])
def test_dump_holds_the_arguments(play, tmp_path, way):
    assert play("load", **DUMPS, SIM_DUMP=way).stdout.startswith("error 700")
    assert section_of_type((tmp_path / "dump").read_bytes(), PARAMETERS) == struct.pack("QQ", 0, 42)


def test_most_work_succeeds_behind_a_stray_store(play):
    done = play("coast", **FAILED_DUMPS, SIM_STORE_DELAY_MS="600000")
    assert done.stdout == "error 0, copied 1, host calls 2\n"


def test_stray_store_turns_sticky_with_no_work_behind_it(play):
    assert play("stall-nothing", **FAILED_DUMPS).stdout == "error 700, written 0\n"


@pytest.mark.parametrize("work", ["kernel", "memset", "event"])
def test_work_on_another_stream_stalls_behind_a_stray_store(play, work):
    assert play(f"stall-{work}", **FAILED_DUMPS).stdout == "error 700, written 0\n"


@pytest.mark.parametrize(("variables", "calls"), [({}, 1), (FAILED_DUMPS, 0)])
def test_failed_dump_drops_pending_callbacks(play, variables, calls):
    assert play("callback", **variables).stdout == f"error 700, callbacks {calls}\n"


def test_old_driver_has_no_flag_to_skip_the_abort(play, tmp_path):
    assert play("load", driver="sim/old", **DUMPS).returncode == -6
    assert (tmp_path / "dump").exists()


def test_trigger_dumps_a_spinning_kernel(play, tmp_path):
    done = play("spin", **DUMPS, CUDA_ENABLE_USER_TRIGGERED_COREDUMP="1", CUDA_COREDUMP_PIPE="pipe")
    assert done.stdout == "error 719, next kernel did not run\n"
    assert section_of_type((tmp_path / "dump").read_bytes(), PARAMETERS)
    assert not (tmp_path / "pipe").exists()
