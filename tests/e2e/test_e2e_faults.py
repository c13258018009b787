"""GPU faults and hangs: who is blamed, and that the program sees what it sees natively."""

import os
import re
import shutil
import signal
import time
from pathlib import Path

import pytest
from e2e_build import CUDARTS, ON_GPU, PROGRAMS, needs_gpu, needs_simulator
from e2e_expect import case_named, program_expectation
from e2e_run import blamed, cited, site_of

WHOLE = program_expectation("faults.cu")
(STRAY,) = WHOLE.sites("stray")
(STORE,) = WHOLE.sites("late_store")
(ALLOCATED,) = WHOLE.sites("allocated")
(HOLD,) = WHOLE.sites("hold")
KINDS = re.findall(r"^FAULT\((\w+)", (PROGRAMS / "fault_kinds.cu").read_text(), re.M)
RUNS = range(int(os.environ.get("TEST_FAULT_RUNS", "3")))
DUMPS = ["auto", "off"]


def site(case, marker):
    (found,) = case_named("faults.cu", case).sites(marker)
    return found


def device_line(kernel):
    played = program_expectation("played.cuh")
    return dict(zip(played.words("device"), played.sites("device"), strict=True))[kernel]


def suspects(report):
    return [blamed(place) for place in report["related"] if place["label"].startswith("suspect")]


def only_report(checked, finding_id="gpu-fault"):
    (report,) = checked.findings("error", "warning", "note")
    assert (report["id"], report["severity"]) == (finding_id, "error")
    return report


@pytest.fixture
def program(build):
    return build.cases("faults.cu", "-lcuda")


@pytest.mark.parametrize("cudart", CUDARTS)
def test_one_report_tells_the_whole_story(build, run, cudart):
    program = build.cases("faults.cu", "-lcuda", cudart=cudart)
    started = time.time()
    checked = run.json(program, "among_innocents")
    report = only_report(checked)
    assert "kernel sim_load accessed an illegal address" in report["message"]
    assert report["kernel"]["name"].startswith("sim_load(")
    assert blamed(report) == STRAY
    assert site_of(report["device"]["stack"][0]) == device_line("sim_load")
    assert report["device"]["block"][0] in (0, 1) and report["device"]["warp"] in (0, 1)
    assert report["launch"] == {"grid": [2, 1, 1], "block": [64, 1, 1]}
    assert ALLOCATED in cited(report) and site("among_innocents", "before") not in cited(report)
    assert "4,096-byte device buffer" in " ".join(report["details"])
    assert re.fullmatch(r"GPU-\w{8}(-\w{4}){3}-\w{12}", report["gpu"]["uuid"])
    assert re.fullmatch(r"\w+:\w\w:\w\w\.\d", report["gpu"]["pci"])
    assert started <= report["gpu"]["time"] <= report["time"]
    assert checked.summary["errors"] == 1 and checked.summary["follow_on"] >= 2
    assert checked.outcome == run.native(program, "among_innocents").outcome


def test_text_report(program, run):
    text = run.text(program, "alone").stderr
    assert text.count("cudacheck: error: gpu-fault") == 1 and "coredump" not in text
    places = [device_line("sim_load"), STRAY, ALLOCATED, site("alone", "surfaces")]
    report = text[text.index("cudacheck: error") :]
    assert sorted(places, key=report.index) == places


def test_arguments_pick_the_launch(program, run):
    assert blamed(only_report(run.json(program, "same_kernel_other_arguments"))) == STRAY


def test_launches_that_cannot_be_told_apart_are_listed(program, run):
    report = only_report(run.json(program, "twins"))
    assert suspects(report) == [STRAY, site("twins", "twin")]
    assert "launch" not in report and "SYNC" in report["hint"]
    assert site_of(report["device"]["stack"][0]) == device_line("sim_load")


def test_graph_has_its_capture_and_its_replay(program, run):
    report = only_report(run.json(program, "in_graph"))
    assert blamed(report) == STRAY and site("in_graph", "replay") in cited(report)


def test_no_dump_lists_suspects_and_claims_nothing(program, run):
    report = only_report(run.json(program, "null_among_innocents", dump="off"))
    assert suspects(report)[0] == site("null_among_innocents", "null")
    assert len(suspects(report)) == 4
    assert report["message"].startswith("a kernel accessed")
    assert not {"kernel", "launch", "device"} & report.keys()
    assert "DUMP=on" in report["hint"] and "SYNC=1" in report["hint"]


def test_no_dump_names_the_only_launch(program, run):
    report = only_report(run.json(program, "alone", dump="off"))
    assert blamed(report) == STRAY and site("alone", "surfaces") in cited(report)


@pytest.mark.parametrize("how", [{"CUDACHECK_SYNC": 1}, {"CUDA_LAUNCH_BLOCKING": 1}], ids=str)
def test_waiting_makes_it_exact(program, run, how):
    report = only_report(run.using(**how).json(program, "among_innocents", dump="off"))
    assert blamed(report) == STRAY and not suspects(report)


def test_sync_leaves_a_capture_alone(program, run):
    checked = run.json(program, "in_graph", "fixed", sync=1)
    assert (checked.status, checked.records) == (0, [])


def test_old_driver(program, run_on_old_driver):
    report = only_report(run_on_old_driver.json(program, "alone", dump="on"))
    assert blamed(report) == STRAY and "driver 555" in report["hint"]


@pytest.mark.parametrize("dump", DUMPS)
def test_assert(program, run, dump):
    checked = run.json(program, "asserts", dump=dump)
    report = only_report(checked)
    assert re.match(r"assert\(.+\) failed in kernel sim_assert", report["message"])
    assert blamed(report) == site("asserts", "asserts")
    assert any(line.startswith("the assert is at") for line in report["details"])
    if ON_GPU:
        assert "assert(offset < 0)" in report["message"]
        assert device_line("sim_assert") in " ".join(report["details"])
    assert checked.outcome == run.native(program, "asserts").outcome


SAME_AS_NATIVE = [
    ["misaligned"],
    ["work_behind"],
    ["resets_and_goes_on"],
    ["own_dump_settings"],
]


@pytest.mark.parametrize("case", SAME_AS_NATIVE, ids="-".join)
def test_program_sees_the_native_fault(program, run, case):
    checked = run.json(program, *case)
    only_report(checked)
    assert checked.outcome == run.native(program, *case).outcome


@pytest.mark.parametrize("number", RUNS)
def test_every_thread_sees_the_fault(program, run, number):
    kind, status = [("load", 700), ("store", 700), ("assert", 710)][number % 3]
    checked = run.json(program, "on_every_thread", kind)
    assert (checked.status, checked.stdout) == (0, f"{status} {status}\n" * 6 + "done\n")
    assert only_report(checked)["device"]["stack"][0]["line"]


WAYS = [
    "stream-query",
    "event-query",
    "stream-wait",
    "event-wait",
    "copy",
    "device-wait",
    "free",
    "host-function",
]


@pytest.mark.parametrize("way", WAYS)
def test_store_at_a_kernels_end_never_reads_as_success(program, run, way):
    checked = run.json(program, "store_is_met", WAYS.index(way))
    assert checked.outcome == (0, "status 700, host function 0\ndone\n", "")
    report = only_report(checked)
    assert blamed(report) == STORE
    assert site_of(report["device"]["stack"][0]) == device_line("sim_store")


@needs_gpu
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_fault_keeps_its_status(build, run, have_gpu_alone, kind):
    program = build.cases("fault_kinds.cu")
    if kind == "full_gpu":
        have_gpu_alone()
    checked = run.json(program, kind)
    assert checked.outcome[:2] == run.native(program, kind).outcome[:2]
    assert only_report(checked)["kernel"]["name"].startswith(f"{kind}_kernel(")


@needs_gpu
@pytest.mark.parametrize("case", ["resets", "destroys_its_context", "has_two_contexts"])
def test_cleaning_up_after_a_fault(build, run, case):
    program = build.cases("aftermath.cu", "-lcuda")
    checked = run.json(program, case)
    only_report(checked)
    assert checked.outcome == run.native(program, case).outcome


def test_status_needs_no_helper(program, run, tmp_path):
    (tmp_path / "alone").mkdir()
    run.library = Path(shutil.copy(run.library, tmp_path / "alone"))
    checked = run.json(program, "on_every_thread", "assert")
    assert "device" not in only_report(checked)
    assert checked.outcome == run.native(program, "on_every_thread", "assert").outcome


@needs_gpu
def test_status_needs_no_room_for_the_dump(program, run):
    command = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", program, "on_every_thread", "assert"]
    checked = run.text(*command)
    assert checked.stderr.count("cudacheck: error: gpu-fault") == 1
    assert (checked.status, checked.stdout) == run.native(*command).outcome[:2]


@pytest.mark.parametrize("way", ["cut", "corrupt", "ignores-errors", "no-stdio"])
def test_odd_dumps_hide_nothing(program, run, way):
    checked = run.simulating(dump=way).json(program, "on_every_thread")
    only_report(checked)
    assert checked.stdout == run.native(program, "on_every_thread").stdout


def test_users_dump_variables_are_left_alone(program, run, tmp_path):
    own = run.using(
        CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1,
        CUDA_COREDUMP_GENERATION_FLAGS="skip_abort,skip_global_memory",
        CUDA_COREDUMP_FILE=tmp_path / "own.core",
    )
    own.json(program, "alone")
    assert (tmp_path / "own.core").read_bytes().startswith(b"\x7fELF")


@pytest.mark.parametrize("code", [214, 220])
def test_hardware_error_blames_no_line(program, run, code):
    checked = run.simulating(hardware_error=code).json(program, "alone")
    report = only_report(checked, "gpu-hardware-error")
    assert not {"kernel", "launch"} & report.keys() and STRAY not in cited(report)
    assert report["call"]["code"] == code and report["gpu"]["uuid"]


ENDINGS = {
    "return": 0,
    "reset": 0,
    "_exit": 3,
    "quick_exit": 4,
    "sigsegv": -signal.SIGSEGV,
    "sigfpe": -signal.SIGFPE,
    "sigill": -signal.SIGILL,
    "sigbus": -signal.SIGBUS,
    "abort": -signal.SIGABRT,
    "sigterm": -signal.SIGTERM,
}


@pytest.mark.parametrize("dump", DUMPS)
@pytest.mark.parametrize("ending", ENDINGS)
def test_program_that_never_waits(program, run, ending, dump):
    checked = run.json(program, "ends", ending, dump=dump)
    assert checked.status == ENDINGS[ending]
    # On a GPU that other processes share, a signal's short patience can end before the kernel runs.
    if checked.reports or not (ON_GPU and checked.status < 0):
        assert blamed(only_report(checked)) == STORE


@pytest.mark.parametrize("ending", ENDINGS)
def test_correct_program_ends_as_natively(program, run, ending):
    checked = run.json(program, "ends_well", ending)
    assert (checked.status, checked.records) == (ENDINGS[ending], [])


def test_fault_at_exit_counts_for_the_exit_code(program, run):
    assert run.json(program, "ends", "return", exit_code=42).status == 42


@pytest.mark.parametrize("dump", DUMPS)
def test_program_that_makes_no_more_calls(program, run, dump):
    checked = run.json(program, "idles", '"finding"', dump=dump)
    assert checked.status == -signal.SIGKILL
    assert blamed(only_report(checked)) == STRAY


def test_journal_is_written_before_a_slow_dump(program, run):
    checked = run.simulating(dump_delay_ms=10000).json(program, "idles", '"notice"')
    (notice,) = checked.records
    assert "sim_load" in notice["message"] and STRAY in notice["message"]


def test_signal_does_not_wait_for_a_slow_dump(program, run):
    report = only_report(run.simulating(dump_delay_ms=10000).json(program, "ends", "sigterm"))
    assert blamed(report) == STORE and "before the core dump" in report["hint"]


@pytest.mark.parametrize("case", ["faults_in_exit_handler", "callback_exits"])
def test_report_comes_before_the_end(program, run, case):
    assert blamed(only_report(run.json(program, case))) == STRAY


@needs_simulator
def test_crash_in_the_driver_does_not_hide_the_fault(program, run):
    checked = run.json(program, "crashes_in_a_later_call")
    fault, crash = checked.reports
    assert (fault["id"], blamed(fault), checked.status) == ("gpu-fault", STORE, -signal.SIGSEGV)
    assert "libcuda.so" in crash["details"][0] and "fix that first" in crash["hint"]


def test_capture_elsewhere_hides_no_fault(program, run):
    checked = run.json(program, "store_during_capture")
    assert blamed(only_report(checked)) == STORE and "code 700" in checked.stdout


def test_each_device_has_its_own_fault(program, run):
    first, second = run.on_two_gpus().json(program, "second_device_faults_too").reports
    assert first["message"].startswith("assert(")
    assert second["message"].startswith("kernel sim_load accessed")
    assert first["gpu"]["uuid"] != second["gpu"]["uuid"]


CORRECT = [
    "leaves_a_kernel_running",
    "signal_actions",
    "idle_stream_stays_idle",
    "waits_beside_the_legacy_stream",
    "other_thread_unblocks_a_device_wait",
    "abort_beats_exit",
    # A real driver has threads of its own.
    pytest.param("main_thread_leaves", marks=needs_simulator),
]


@pytest.mark.parametrize("case", CORRECT)
def test_watching_does_not_show(program, run, case):
    checked = run.json(program, case)
    assert (checked.outcome, checked.records) == (run.native(program, case).outcome, [])


@pytest.mark.parametrize("case", ["hangs", "polls"])
def test_hang(program, run, tmp_path, case):
    (tmp_path / "own").mkdir()
    checked = run.using(TMPDIR=tmp_path / "own").json(program, case, hang_timeout=1)
    report = only_report(checked, "gpu-hang")
    assert "kernel sim_spin" in report["message"]
    assert site_of(report["device"]["stack"][0]) == device_line("sim_spin")
    assert blamed(report) == HOLD and site(case, "waits") in cited(report)
    assert not list((tmp_path / "own").iterdir())


def test_hang_with_no_dump_leaves_the_kernel_running(program, run):
    checked = run.json(program, "hangs", hang_timeout=1, dump="off")
    assert blamed(only_report(checked, "gpu-hang")) == HOLD
    assert checked.stdout == run.native(program, "hangs", "fixed").stdout


@pytest.mark.parametrize("case", ["busy_host", "monitored"])
def test_a_kernel_that_nobody_waits_for_is_no_hang(program, run, case):
    checked = run.json(program, case, hang_timeout=1)
    assert (checked.status, checked.records) == (0, [])
