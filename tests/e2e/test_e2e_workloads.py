"""PyTorch, JAX and CuPy give their native results and draw no report, unless they fault."""

import os
import re

import pytest
from e2e_build import PROGRAMS, ROOT, needs_gpu
from e2e_expect import python_sites
from e2e_run import blamed, cited, site_of

WORKLOADS = ROOT / "bench/workloads"
FRAMEWORK_CASES = re.findall(r"^def (\w+)", (WORKLOADS / "frameworks.py").read_text(), re.M)
PYTHON = os.environ.get("TEST_FRAMEWORKS_PYTHON", "python3")
ALLOCATORS = {"default": "expandable_segments:False", "expandable": "expandable_segments:True"}
SETTINGS = [("default", "fast"), ("default", "guard"), ("expandable", "fast")]

pytestmark = needs_gpu


def runner_for(run, module, allocator):
    found = f"import importlib.util as u; raise SystemExit(not u.find_spec('{module}'))"
    if run.native(PYTHON, "-c", found).status != 0:
        pytest.skip(f"{PYTHON} lacks {module}; TEST_FRAMEWORKS_PYTHON names another Python")
    # JAX would take most of the GPU, which other tests share.
    return run.using(
        PYTORCH_CUDA_ALLOC_CONF=ALLOCATORS[allocator], XLA_PYTHON_CLIENT_PREALLOCATE="false"
    )


def assert_checked_and_silent(checked):
    assert (checked.status, checked.of_type("finding")) == (0, [])
    assert any(summary["calls"] > 0 for summary in checked.of_type("summary"))


def loss_of(run):
    (loss,) = re.findall(r"^loss (\S+)", run.stdout, re.M)
    return float(loss)


@pytest.mark.parametrize(("allocator", "mode"), SETTINGS)
def test_training(run_anywhere, allocator, mode):
    run = runner_for(run_anywhere, "torch", allocator)
    command = PYTHON, WORKLOADS / "train.py", 2
    checked = run.json(*command, summary=1, mode=mode)
    assert_checked_and_silent(checked)
    # Sums on the GPU are made in no fixed order.
    assert loss_of(checked) == pytest.approx(loss_of(run.native(*command)), abs=0.005)


@pytest.mark.parametrize(
    ("case", "allocator", "mode"),
    [
        (case, allocator, mode)
        for case in FRAMEWORK_CASES
        for allocator, mode in SETTINGS
        if allocator == "default" or case.startswith("torch")
    ],
)
def test_framework(run_anywhere, case, allocator, mode):
    module = "torchvision" if case == "torch_vision" else case.partition("_")[0]
    run = runner_for(run_anywhere, module, allocator)
    checked = run.json(PYTHON, WORKLOADS / "frameworks.py", case, summary=1, mode=mode)
    assert_checked_and_silent(checked)
    assert "ok" in checked.stdout.splitlines()


def marked(marker, source="framework_faults.py"):
    (site,) = python_sites(source, marker)
    return site


def fault_in(run_anywhere, case, module="torch"):
    """The one report, whose launch stack starts at the guilty line."""
    run = runner_for(run_anywhere, module, "default")
    checked = run.json(PYTHON, PROGRAMS / "framework_faults.py", case)
    (report,) = checked.of_type("finding")
    assert (report["id"], checked.status) == ("gpu-fault", 1)
    assert "launch" in report and blamed(report) == marked(case)
    assert case in report["stack"][0]["source"]
    assert all(frame.get("language") == "python" for frame in report["stack"])
    return report, checked.stderr


def test_bad_index(run_anywhere):
    report, stderr = fault_in(run_anywhere, "bad_index")
    assert "index" in report["kernel"]["name"]
    assert "index out of bounds" in report["message"]
    assert "device-side assert triggered" in stderr


def test_bad_token(run_anywhere):
    report, _ = fault_in(run_anywhere, "bad_token")
    assert [frame["function"] for frame in report["stack"]] == ["bad_token", "<module>"]


def test_bad_index_in_backward(run_anywhere):
    report, _ = fault_in(run_anywhere, "bad_index_in_backward")
    assert "backward pass, in GatherBackward0" in report["details"][0]


def test_triton_out_of_bounds(run_anywhere):
    report, stderr = fault_in(run_anywhere, "triton_out_of_bounds", "triton")
    assert report["kernel"]["symbol"] == "gather"
    assert site_of(report["device"]["stack"][0]) == marked("device", "triton_gather.py")
    native = run_anywhere.native(PYTHON, PROGRAMS / "framework_faults.py", "triton_out_of_bounds")
    assert re.findall("CUDA error: .*", stderr) == re.findall("CUDA error: .*", native.stderr) != []


def test_cupy_out_of_bounds(run_anywhere):
    report, _ = fault_in(run_anywhere, "cupy_out_of_bounds", "cupy")
    assert marked("cupy_allocates") in cited(report)


def test_jax_reads_freed_memory(run_anywhere):
    run = runner_for(runner_for(run_anywhere, "cupy", "default"), "jax", "default")
    checked = run.json(PYTHON, PROGRAMS / "framework_faults.py", "jax_reads_freed_memory")
    launches = [blamed(finding) for finding in checked.of_type("finding") if "launch" in finding]
    assert launches == [marked("jax_reads_freed_memory")]


def test_finding_while_the_profiler_records(run_anywhere):
    source = "profiled_torch.py"
    checked = runner_for(run_anywhere, "torch", "default").json(PYTHON, PROGRAMS / source)
    assert (checked.status, checked.stdout) == (0, f"{1 << 20} 1 True\n")
    assert checked.blames == [("memset-out-of-bounds", marked("overruns", source))]
    assert cited(checked.reports[0]) == {marked("allocates", source)}
