"""Frame #0 is the user's line, and the last frame is main."""

import re
import shutil

import pytest
from cli_tools import PROGRAMS, captured_findings, finding

SOURCE = PROGRAMS / "calls.cu"
CALLS = [
    (number, *found.groups())
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
    if (found := re.search(r"// call (\w+) ?(\w*)", line))
]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.parametrize("flags", ["-g", "-g -O2", "-O0", "-O2"])
def test_real_calls(ask, link_wrapped, tmp_path, flags):
    raws = captured_findings(link_wrapped(SOURCE, flags, tmp_path / "calls"))
    assert len(raws) == len(CALLS)
    for raw, (_, _, kernel) in zip(raws, CALLS):
        raw.update({"kernel": {"symbol": kernel}} if kernel else {})
    stacks = [reply.record["stack"] for reply in ask(*raws, format="json")]
    names = [[frame["function"].split("(")[0] for frame in stack] for stack in stacks]
    assert names == [
        [name] if name in ("main", "worker") else [name, "main"] for _, name, _ in CALLS
    ]
    if "-g" in flags:
        tops = [(stack[0]["file"], stack[0]["line"]) for stack in stacks]
        assert tops == [(str(SOURCE), line) for line, _, _ in CALLS]


def fold(ask, frames, call="cudaMemcpy", **members):
    """Folds frames written as "function@module" or "function@/file"; gives the functions left."""
    stack, modules = [], []
    for frame in frames:
        function, _, place = frame.partition("@")
        lines = {"file": place, "line": 1} if place.startswith("/") else {}
        stack.append({"module": len(modules), "offset": "0x1", "function": function, **lines})
        modules.append({"path": "/missing/" + ("app" if lines or not place else place)})
    raw = finding(call={"name": call}, stack=stack, modules=modules, **members)
    return [frame["function"] for frame in ask(raw, format="json")[0].record["stack"]]


NOT_THE_USERS = {
    "shared cudart": ["a@libcudacheck.so", "b@libcuda.so.580.1", "c@libcudart.so.13"],
    "a wheel's cudart": ["cudaMemcpy@libcudart-9335f6a2.so.12"],
    "static cudart 13": [
        "libcudart_static_47c2",
        "once@libc.so.6",
        "libcudart_static_a",
        "cudaSetDevice",
    ],
    "static cudart 12": ["__cudart512", "cudaStreamCreate"],
    "static cudart 11": ["cudart::cudaApiMalloc(void**, unsigned long)", "cudaMalloc"],
    "the call itself": ["cudaMemcpy"],
    "thrust by name": ["thrust::THRUST_300001_SM_900_NS::cuda_cub::copy<int>(int*)"],
    "thrust by file": ["copy@/opt/cuda/include/thrust/system/cuda/detail/util.h"],
    "cub in cccl": ["Invoke@/opt/cuda/include/cccl/cub/device/dispatch/dispatch_reduce.cuh"],
    "libc before a fault": [
        "__memmove_avx@libc.so.6",
        "copy@/usr/include/c++/12/bits/stl_algobase.h",
    ],
    "libstdc++ for one target": ["once@/usr/include/x86_64-linux-gnu/c++/12/bits/gthr-default.h"],
    "the public header": ["cudacheck_describe@/usr/local/include/cudacheck.h"],
    "clang's stub": ["cudaLaunchKernel@libcudart.so.12", "ns::__device_stub__fill(int*)"],
}


@pytest.mark.parametrize("case", NOT_THE_USERS)
def test_frames_above_the_user_are_left_out(ask, case):
    assert fold(ask, [*NOT_THE_USERS[case], "mine()", "main"]) == ["mine()", "main"]


@pytest.mark.parametrize(
    "frame",
    [
        "cudaMallocChecked@/home/me/a.c",
        "cudaSetUp",
        "upload@/home/me/include/cuda/upload.h",
        "thrusters::fire()",
        "gemm@libcublas.so.13",
        "f@libcudamine.so",
    ],
)
def test_lookalikes_stay(ask, frame):
    assert fold(ask, [frame, "main"]) == [frame.partition("@")[0], "main"]


def test_driver_program_may_name_a_function_after_its_kernel(ask):
    frames = ["a@libcudacheck.so", "saxpy", "main"]
    assert fold(ask, frames, "cuLaunchKernel", kernel={"symbol": "saxpy"}) == ["saxpy", "main"]


def test_host_stub_is_found_through_the_device_stub_alone(ask):
    assert fold(ask, ["__device_stub__Z4fillPi(int*)", "fill(int*)", "main"]) == ["main"]
    assert fold(ask, ["__device_stub__Z4fillPi(int*)", "fill(Image&)"]) == ["fill(Image&)"]


def test_frames_below_the_user_are_left_out(ask):
    start = ["exit@libc.so.6", "__libc_start_main@libc.so.6", "?"]
    assert fold(ask, ["~Pool()", "qsort@libc.so.6", "f()", *start]) == ["~Pool()", "qsort", "f()"]


def test_stack_with_no_frame_of_the_users_is_kept(ask):
    frames = ["a@libcudacheck.so", "b@libcudart.so.13", "exit@libc.so.6"]
    assert fold(ask, frames) == ["b", "exit"]
