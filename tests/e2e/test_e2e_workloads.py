"""PyTorch, JAX and CuPy give their native results and draw no report."""

import os
import re

import pytest
from e2e_build import ROOT, needs_gpu

WORKLOADS = ROOT / "bench/workloads"
FRAMEWORK_CASES = re.findall(r"^def (\w+)", (WORKLOADS / "frameworks.py").read_text(), re.M)
PYTHON = os.environ.get("TEST_FRAMEWORKS_PYTHON", "python3")
ALLOCATORS = {"default": "expandable_segments:False", "expandable": "expandable_segments:True"}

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


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_training(run_anywhere, allocator):
    run = runner_for(run_anywhere, "torch", allocator)
    command = PYTHON, WORKLOADS / "train.py", 2
    checked = run.json(*command, summary=1)
    assert_checked_and_silent(checked)
    # Sums on the GPU are made in no fixed order.
    assert loss_of(checked) == pytest.approx(loss_of(run.native(*command)), abs=0.005)


@pytest.mark.parametrize(
    ("case", "allocator"),
    [(case, "default") for case in FRAMEWORK_CASES]
    + [(case, "expandable") for case in FRAMEWORK_CASES if case.startswith("torch")],
)
def test_framework(run_anywhere, case, allocator):
    module = "torchvision" if case == "torch_vision" else case.partition("_")[0]
    run = runner_for(run_anywhere, module, allocator)
    checked = run.json(PYTHON, WORKLOADS / "frameworks.py", case, summary=1)
    assert_checked_and_silent(checked)
    assert "ok" in checked.stdout.splitlines()
