"""Kernel arguments: those reported at the launch, and those that only explain a fault."""

import pytest
from e2e_build import ARCHITECTURE, PROGRAMS
from e2e_expect import case_named, cases_in
from e2e_run import cited

CASES = cases_in("arguments.cu")
ONE_DEVICE = [case for case in CASES if not case.name.startswith("peer_")]
TWO_DEVICES = [case for case in CASES if case not in ONE_DEVICE]
DRIVER_CASES = cases_in("arguments_driver.c")
FLAGS = ["--extended-lambda"]


@pytest.fixture
def program(build):
    return build.cases("arguments.cu", compile_flags=FLAGS)


def image_of(build, *flags):
    return build.make("image", "nvcc", ARCHITECTURE, *FLAGS, *flags, PROGRAMS / "arguments.cu")


def check_with_twin(run, program, case, **options):
    checked = run.json(program, case.name, **options)
    assert (checked.status, checked.stderr) == (0, "")
    if not case.has("bug"):
        assert checked.records == []
        return
    if case.id == "freed-argument":
        assert checked.blames == case.blames
        (warning,) = checked.findings("warning")
        assert set(case.sites("note")) <= cited(warning)
        assert all(words in warning["message"] for words in case.words("says"))
    else:
        case.check(checked)
    twin = run.json(program, case.name, "fixed", **options)
    assert (twin.status, twin.records) == (0, [])


@pytest.mark.parametrize("mode", ["fast", "guard"])
@pytest.mark.parametrize("case", ONE_DEVICE, ids=str)
def test_launch(run, program, case, mode):
    check_with_twin(run, program, case, mode=mode)


@pytest.mark.parametrize("mode", ["fast", "guard"])
@pytest.mark.parametrize("case", TWO_DEVICES, ids=str)
def test_two_devices(run, program, case, mode):
    both = run.on_two_gpus()
    check_with_twin(both, program, case, mode=mode)


@pytest.mark.parametrize("name", ["heap_pointer", "freed_word_in_a_struct", "replay_after_a_free"])
def test_old_driver(run_on_old_driver, program, name):
    check_with_twin(run_on_old_driver, program, case_named("arguments.cu", name))


@pytest.mark.parametrize("driver", ["run", "run_on_old_driver"])
@pytest.mark.parametrize("case", DRIVER_CASES, ids=str)
def test_driver_api(request, build, case, driver):
    run = request.getfixturevalue(driver).using(TEST_IMAGE=image_of(build, "-cubin"))
    check_with_twin(run, build.cases(case.source, "-lcuda", cudart="none"), case)


def test_stack_of_another_thread_is_called_a_stack(run, program):
    (report,) = run.json(program, "stack_of_a_thread", "buggy").reports
    assert "host stack" in report["message"]


def test_host_pointer_is_fine_where_the_gpu_can_read_it(run, program):
    assert run.simulating(pageable_access=1).json(program, "heap_pointer").records == []


@pytest.mark.parametrize("case", cases_in("evidence.cu"), ids=str)
def test_evidence_in_a_fault(build, run, case):
    (report,) = run.json(build.cases(case.source), case.name).reports
    details = "\n".join(report["details"])
    assert report["id"] == "gpu-fault"
    assert set(case.sites("note")) <= cited(report)
    assert [words for words in case.words("says") if words not in details] == []
    assert [words for words in case.words("never") if words in details] == []
