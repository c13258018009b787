"""MODE=guard: what its fences stop, and that nothing else can tell that they are there."""

import re

import pytest
from e2e_build import ON_GPU, needs_gpu, needs_simulator
from test_e2e_corpus import CORPUS, NEED_A_GPU, build_program, each_program

FENCES = ["after", "before", "tight"]
FAULT = 700
MIB = 1 << 20


@pytest.fixture
def faults(build):
    return build.cases("fences.cu")


@pytest.fixture
def unseen(build):
    return build.cases("fences_unseen.cu", "-lcuda", "-ldl")


@pytest.fixture
def two_devices(run):
    return run.using(CUDA_VISIBLE_DEVICES="0,1", SIM_DEVICES=2)


def numbers(result):
    assert result.status == 0
    return [int(word) for word in result.stdout.split()[:-1]]


def notices(result):
    texts = [notice["message"] for notice in result.of_type("notice")]
    return [text for text in texts if "MODE=guard" in text]


@pytest.mark.parametrize(
    ("fence", "size", "offset", "status"),
    [
        ("after", 4096, 4096, FAULT),
        ("after", 4000, 4095, 0),
        ("after", 4000, 4096, FAULT),
        ("after", 4096, -1, 0),
        ("after", 3 * MIB, 3 * MIB, FAULT),
        ("after", 4096, 100 * MIB, FAULT),
        ("after", 4096, -100 * MIB, FAULT),
        ("before", 2400, -1, FAULT),
        ("before", 2400, 2400, 0),
        ("before", 2400, 2 * MIB, FAULT),
        ("tight", 404, 404, FAULT),
        ("tight", 1002, 1002, FAULT),
        ("tight", 1001, 1008, FAULT),
    ],
)
def test_stray_read(run, faults, fence, size, offset, status):
    checked = run.json(faults, "stray", f"{size} {offset}", mode="guard", fence=fence)
    assert numbers(checked) == [0, 0, status]
    assert bool(checked.reports) == (status == FAULT)


@pytest.mark.parametrize(
    ("fence", "size", "alignment"),
    [
        ("after", 1, 512),
        ("after", 768, 512),
        ("before", 1001, 512),
        ("tight", 400, 16),
        ("tight", 404, 4),
        ("tight", 1001, 16),
        ("tight", 5, 8),
    ],
)
def test_alignment(run, faults, fence, size, alignment):
    assert numbers(run.json(faults, "alignment", size, mode="guard", fence=fence)) == [alignment]


@pytest.mark.parametrize(
    "case",
    [
        "store_past_end",
        "past_last_row",
        "freed",
        "lost_to_reset",
        "past_pool_block",
        "freed_in_stream_order",
        "allocated_during_capture",
    ],
)
def test_only_the_last_access_faults(run, faults, case):
    *earlier, last = numbers(run.json(faults, case, mode="guard"))
    assert (any(earlier), last) == (False, FAULT)


@needs_gpu
@pytest.mark.parametrize(
    ("name", "fence"),
    [
        ("overrun_into_other_allocation", "after"),
        ("read_before_start_stencil", "before"),
        ("read_past_end_one_word", "tight"),
        ("write_past_end_no_guard", "tight"),
        ("freed_ptr_owner_out_of_scope", "after"),
        ("freed_ptr_same_size_realloc", "after"),
    ],
)
def test_silent_bug_of_the_corpus_is_reported(build, run, name, fence):
    program = build_program(build, CORPUS / f"kernel/{name}.cu", "static")
    assert run.json(program, mode="guard", fence=fence).findings("error")


def test_freed_address_is_not_used_again(run, faults):
    checked = run.json(faults, "addresses_are_new", 8 if ON_GPU else 600, mode="guard")
    assert checked.outcome == (0, "done\n", "")


def test_fault_is_not_taken_for_short_memory(run, faults):
    checked = run.json(faults, "allocated_after_a_fault", mode="guard")
    assert numbers(checked) == [FAULT, FAULT]
    assert not [text for text in notices(checked) if "fence" in text]


@needs_simulator
def test_oldest_addresses_are_reused_when_none_are_left(run, faults):
    checked = run.json(faults, "addresses_run_out", mode="guard")
    assert numbers(checked) == [0, FAULT]
    (notice,) = notices(checked)
    assert "reuses the oldest" in notice


@needs_simulator
@pytest.mark.parametrize("when", ["early", "late"])
def test_peer_access_is_followed(two_devices, faults, when):
    assert numbers(two_devices.json(faults, "peer", when, mode="guard")) == [0, FAULT]


def assert_unseen(run, program, case, **options):
    checked = run.json(program, case, mode="guard", **options)
    assert checked.outcome == run.native(program, case).outcome
    assert checked.status == 0
    return checked


@pytest.mark.parametrize(
    "case",
    [
        "sync_memops",
        "allowed_by_capture",
        "free_waits",
        "stream_ordered_free_does_not_wait",
        "other_context_keeps_its_blocks",
        "threads",
        pytest.param("memory_comes_back", marks=needs_simulator),
    ],
)
def test_correct_case_is_left_alone(run, unseen, case):
    assert assert_unseen(run, unseen, case).records == []


@pytest.mark.parametrize("fence", FENCES)
def test_queries_do_not_see_the_fence(run, unseen, fence):
    assert assert_unseen(run, unseen, "queries", fence=fence).records == []


@needs_simulator
def test_copies_between_devices_need_no_peer_access(two_devices, unseen):
    assert assert_unseen(two_devices, unseen, "copies_between_devices").records == []


@pytest.mark.parametrize(
    "case",
    ["pitches", "transfers_out_of_bounds", "wrong_frees", "forbidden_by_capture", "forked_child"],
)
def test_mistakes_get_the_usual_errors_and_reports(run, unseen, case):
    assert assert_unseen(run, unseen, case).blames == run.json(unseen, case).blames


def test_copy_from_freed_block_is_refused(run, unseen):
    checked = run.json(unseen, "copy_from_freed", mode="guard")
    assert numbers(checked) == [1]
    assert [report["id"] for report in checked.reports] == ["use-after-free"]


@needs_simulator
@pytest.mark.parametrize(
    "case", ["more_small_than_are_fenced", "many_small_then_one_large", "nearly_full"]
)
def test_short_memory_is_said_once(run, unseen, case):
    checked = assert_unseen(run.using(SIM_MEMORY_MIB=2048), unseen, case)
    (notice,) = checked.records
    assert "cannot spare the device memory" in notice["message"]


@needs_simulator
def test_failed_allocations_use_no_addresses(run, unseen):
    assert notices(assert_unseen(run, unseen, "probes_for_what_fits")) == []


@needs_simulator
def test_failure_that_fences_cause_is_explained(run, unseen):
    (notice,) = notices(run.json(unseen, "needs_all_memory", mode="guard"))
    sizes = re.search(r"UNFENCED=(\S+)", notice)[1]
    assert assert_unseen(run, unseen, "needs_all_memory", unfenced=sizes).records == []


@needs_simulator
def test_device_without_virtual_memory_gets_plain_blocks(run, unseen):
    (notice,) = assert_unseen(run.using(SIM_NO_VMM=1), unseen, "threads").records
    assert "virtual memory management" in notice["message"]


def test_legacy_ipc_names_the_way_out(run, unseen):
    (report,) = run.json(unseen, "legacy_ipc", mode="guard").reports
    assert report["id"] == "fenced-ipc"
    sizes = re.search(r"CUDACHECK_UNFENCED=(\S+)", report["hint"])[1]
    assert assert_unseen(run, unseen, "legacy_ipc", unfenced=sizes).records == []


def test_librarys_own_block_can_be_shared(build, run, unseen):
    nccl = build.library("libnccl.so.2", "plugin.c", "static")
    checked = run.json(unseen, "legacy_ipc_of_a_librarys_block", nccl, mode="guard")
    assert (checked.outcome, checked.records) == ((0, "done\n", ""), [])


@each_program("clean")
def test_correct_program_is_left_alone_by_guard(build, run, source):
    if source.stem in NEED_A_GPU and not ON_GPU:
        pytest.skip("needs a GPU")
    program = build_program(build, source, "static")
    options = {"unfenced": "2M"} if source.stem == "ipc_exec_child" else {}
    checked = run.json(program, mode="guard", **options)
    assert checked.outcome == run.native(program).outcome
    on_purpose = source.read_text().count("@fails")
    assert [report["id"] for report in checked.reports] == ["out-of-memory"] * on_purpose
    short = [text for text in notices(checked) if "cannot spare" in text]
    assert on_purpose or len(checked.records) == len(short) <= 1
