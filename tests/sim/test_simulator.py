"""The simulator answers as a GPU does, and the demo shows one report for each sample."""

import os
import re
import subprocess

import pytest

ON_GPU = os.environ.get("TEST_ON_GPU") == "1"
SAMPLE_FINDINGS = {
    "batch": "double-free",
    "blur": "launch-limit",
    "norm": "host-access",
    "resize": "use-after-free",
    "upload": "copy-out-of-bounds",
}


def run(*command, **variables):
    done = subprocess.run(
        command,
        env={**os.environ, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_answers_are_those_of_a_gpu(project_root, build_folder, tmp_path):
    simulator = build_folder / "sim"
    flags = ["-arch=native"] if ON_GPU else [f"-L{simulator}"]
    variables = {} if ON_GPU else {"LD_LIBRARY_PATH": str(simulator)}
    program = tmp_path / "answers"
    run("nvcc", *flags, project_root / "tests/sim/answers.cu", "-lcuda", "-ldl", "-o", program)
    assert run(program, **variables) == "0 mismatches\n"


def test_demo_reports_each_sample(project_root, build_folder):
    if not (build_folder / "libcudacheck.so").exists():
        pytest.skip("the demo needs a build folder, not a package")
    # Other tests are running the library, so it must not be built again.
    make = ["make", "-s", "-C", project_root, f"BUILD={build_folder}", "--assume-old=all"]
    hide_gpus = {} if ON_GPU else {"CUDA_VISIBLE_DEVICES": ""}
    output = run(*make, "run-demo", **hide_gpus)

    assert ("on the GPU" if ON_GPU else "on the simulator") in output
    sections = dict(re.findall(r"^-- samples/(\w+)\.cu: (.*?)(?=^-- |\Z)", output, re.M | re.S))
    found = {name: re.findall(r"error: ([\w-]+):", text) for name, text in sections.items()}
    assert found == {name: [finding] for name, finding in SAMPLE_FINDINGS.items()}
    for name, text in sections.items():
        assert re.search(rf"#0 .*{name}\.cu:\d+", text), text
