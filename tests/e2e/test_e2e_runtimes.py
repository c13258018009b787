"""NVIDIA's own runtimes, which load without a GPU and then fail every call."""

import os
from pathlib import Path

import pytest
from e2e_build import CUDARTS, ROOT, needs_gpu
from e2e_expect import program_expectation

RUNTIMES = Path(os.environ.get("TEST_RUNTIMES_DIR", ROOT / ".deps/cuda")).resolve()
EXPECTED = program_expectation("first_calls.c")


def fetched_runtimes():
    files = {"static": "libcudart_static.a", "shared": "libcudart.so"}
    return [
        (path.parents[1].name, cudart)
        for cudart, name in files.items()
        for path in sorted(RUNTIMES.glob(f"*/lib/{name}"))
    ]


@pytest.fixture(
    params=[("toolkit", cudart) for cudart in CUDARTS] + fetched_runtimes(), ids="-".join
)
def program(request, build, toolkit):
    version, cudart = request.param
    if version == "toolkit":
        compiled, folders = build.compile("first_calls.c"), toolkit.run_folders
    else:
        compiled = build.compile("first_calls.c", f"-I{RUNTIMES / version / 'include'}")
        folders = [RUNTIMES / version / "lib"]
    flags = [flag for folder in folders for flag in (f"-L{folder}", f"-Wl,-rpath,{folder}")]
    runtime = "-lcudart_static" if cudart == "static" else "-lcudart"
    system = ["-Wl,--disable-new-dtags", "-ldl", "-lpthread", "-lrt"]
    return build.make("first_calls", "g++", compiled, *flags, runtime, *system)


def assert_unavailable_once(run, program, site):
    hidden = run.using(CUDA_VISIBLE_DEVICES="")
    checked = hidden.json(program)
    assert checked.blames == [("cuda-unavailable", site)]
    assert checked.reports[0]["call"]["name"] == "cudaMalloc"
    assert checked.reports[0]["hint"]
    assert checked.outcome == hidden.native(program).outcome
    return checked.reports[0]


def test_without_a_gpu(run_anywhere, program):
    assert_unavailable_once(run_anywhere, program, *EXPECTED.sites("note"))


def test_driver_that_is_too_old(build, run_anywhere, program):
    compiled = build.compile("old_driver.c", "-fPIC")
    driver = build.make("libcuda.so.1", "gcc", "-shared", "-Wl,-soname,libcuda.so.1", compiled)
    run = run_anywhere.using(LD_LIBRARY_PATH=driver.parent)
    report = assert_unavailable_once(run, program, *EXPECTED.sites("note"))
    assert "the driver is for CUDA 10.2, older than" in report["hint"]


def test_stock_nvcc_build_without_a_gpu(build, run_anywhere):
    source = ROOT / "tests/corpus/host/malloc_absurd_size.cu"
    program = build.make("stock", "nvcc", "-g", source)
    assert_unavailable_once(run_anywhere, program, *program_expectation(source).sites("bug"))


@needs_gpu
def test_on_a_gpu(run_anywhere, program):
    native = run_anywhere.native(program)
    if "count 35\n" in native.stdout:
        pytest.skip("the driver is older than this runtime")
    checked = run_anywhere.json(program)
    EXPECTED.check(checked)
    assert checked.outcome == native.outcome
