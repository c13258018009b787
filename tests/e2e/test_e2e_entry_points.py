"""What only NVIDIA's own binaries can show: that a static runtime's entry points are all
redirected, that nvcc's images are read right, and that batches of copies are checked."""

import re

import pytest
from e2e_build import CUDARTS, ROOT, needs_gpu, needs_simulator, run_tool
from e2e_expect import cases_in
from test_e2e_findings import check_case
from test_e2e_runtimes import RUNTIMES

PRINT_FIRST_BYTES = r"""
#include <stdio.h>
#define DECLARE(name) extern const unsigned char name[];
#define PRINT(name) print(#name, name);
ENTRY_POINTS(DECLARE)
static void print(const char *name, const unsigned char *code) {
    printf("%s %p", name, code);
    for (int i = 0; i < 16; i++)
        printf(" %02x", code[i]);
    puts("");
}
int main(void) { ENTRY_POINTS(PRINT) }
"""

LOAD_IMAGE = r"""
#include <cuda.h>
#include <stdio.h>
static _Alignas(8) char image[1 << 20];
int main(int argc, char **argv) {
    CUcontext context;
    CUmodule module;
    if (!fread(image, 1, sizeof image - 1, fopen(argv[1], "rb")) || cuInit(0) ||
        cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context))
        return 1;
    return cuModuleLoadData(&module, image) != CUDA_ERROR_NO_BINARY_FOR_GPU;
}
"""

LIST_IMAGE = r"""
#include "shim/checks/image.h"
#include <stdio.h>
static char image[1 << 20];
int main(int argc, char **argv) {
    if (fread(image, 1, sizeof image - 1, fopen(argv[1], "rb")))
        puts(image_architectures((uint64_t)image).text);
}
"""

KERNEL = "__global__ void idle() {}\nint main() { idle<<<1, 1>>>(); }\n"


def written(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def entry_points_in(archive):
    table = (ROOT / "shim/api/functions.inc").read_text()
    known = re.findall(r'^FUNCTION\("(\w+)", RUNTIME', table, re.M)
    defined = re.findall(r" [TW] (\w+)$", run_tool("nm", "--defined-only", archive), re.M)
    return sorted(set(known) & set(defined))


def first_bytes(run):
    assert (run.status, run.stderr) == (0, "")
    rows = [line.split(" ", 2) for line in run.stdout.splitlines()]
    return {name: (int(address, 16), bytes.fromhex(code)) for name, address, code in rows}


def jump_target(address, code):
    return address + 5 + int.from_bytes(code[1:5], "little", signed=True) if code[0] == 0xE9 else 0


@pytest.fixture(
    params=[
        "toolkit",
        *sorted(path.parts[-3] for path in RUNTIMES.glob("*/lib/libcudart_static.a")),
    ]
)
def archive(request, toolkit):
    fetched = [RUNTIMES / request.param / "lib"]
    folders = toolkit.run_folders if request.param == "toolkit" else fetched
    return next(path for folder in folders for path in folder.glob("libcudart_static.a"))


def test_every_static_entry_point_is_redirected(archive, build, run_anywhere, tmp_path):
    names = entry_points_in(archive)
    assert {"cudaMalloc", "cudaMemcpy_ptds", "__cudaRegisterVar"} <= set(names)
    listing = "#define ENTRY_POINTS(X) " + " ".join(f"X({name})" for name in names)
    source = written(tmp_path, "first_bytes.c", listing + PRINT_FIRST_BYTES)
    system = ["-lstdc++", "-ldl", "-lpthread", "-lrt"]
    program = build.make("first_bytes", "gcc", source, archive, *system)
    before = first_bytes(run_anywhere.native(program))
    after = first_bytes(run_anywhere.text(program))
    patched = {
        address
        for name, (address, code) in after.items()
        if code != before[name][1] and jump_target(address, code)
    }
    # In CUDA 12.0, __cudaLaunchKernel is only a jump to cudaLaunchKernel.
    missed = [name for name in names if not {after[name][0], jump_target(*after[name])} & patched]
    assert not missed, "\n".join(f"{name}: {before[name][1].hex(' ')}" for name in missed)


def gencode(*codes):
    return [f"-gencode=arch=compute_{code.partition('_')[2]},code={code}" for code in codes]


def skip_unless_nvcc_knows(flags):
    offered = run_tool("nvcc", "--help")
    for name in re.findall(r"(?:sm|compute)_\w+", " ".join(flags)):
        if f"'{name}'" not in offered:
            pytest.skip(f"nvcc cannot build for {name}")


def holdings(run):
    (report,) = run.reports
    assert report["id"] == "wrong-architecture"
    listed = re.match(r"the binary holds (.+?)( and no PTX)?; this GPU needs sm_90", report["hint"])
    assert listed
    assert bool(listed[2]) == ("PTX" not in listed[1])
    return sorted(listed[1].split(", "))


# The simulator's device is sm_90, and can run none of these.
FATBINS = {
    "several": (gencode("sm_75", "sm_80", "sm_86"), ["sm_75", "sm_80", "sm_86"]),
    "compressed": ([*gencode("sm_75", "sm_80"), "-Xfatbin=-compress-all"], ["sm_75", "sm_80"]),
    "ptx-only": (gencode("compute_100"), ["PTX for compute_100"]),
    "mixed": (gencode("sm_80", "compute_120"), ["PTX for compute_120", "sm_80"]),
    "specific": (
        ["-gencode=arch=compute_100a,code=[sm_100a,compute_100a]"],
        ["PTX for compute_100a", "sm_100a"],
    ),
    "family": (gencode("sm_100f"), ["sm_100f"]),
}


@needs_simulator
@pytest.mark.parametrize(("flags", "expected"), FATBINS.values(), ids=FATBINS)
def test_architectures_in_a_program(build, run, tmp_path, flags, expected):
    skip_unless_nvcc_knows(flags)
    compiled = build.compile(written(tmp_path, "idle.cu", KERNEL), *flags)
    assert holdings(run.json(build.link("idle", compiled))) == expected


@needs_simulator
@pytest.mark.parametrize(
    ("form", "architecture", "expected"),
    [
        ("cubin", "sm_80", ["sm_80"]),
        ("cubin", "sm_120", ["sm_120"]),
        ("ptx", "compute_100a", ["PTX for compute_100a"]),
        ("fatbin", "sm_100", ["PTX for compute_100", "sm_100"]),
    ],
)
def test_architectures_in_a_loaded_file(build, run, tmp_path, form, architecture, expected):
    flags = [f"-{form}", f"-arch={architecture}"]
    skip_unless_nvcc_knows(flags)
    image = build.make("image", "nvcc", *flags, written(tmp_path, "idle.cu", KERNEL))
    loader = build.plain(written(tmp_path, "load_image.c", LOAD_IMAGE), "-lcuda")
    assert holdings(run.json(loader, image)) == expected


def test_architecture_that_the_simulator_runs(build, tmp_path):
    """No call fails for sm_90a, so the library's reader is called directly."""
    flags = ["-fatbin", *gencode("sm_90", "sm_90a")]
    skip_unless_nvcc_knows(flags)
    image = build.make("image", "nvcc", *flags, written(tmp_path, "idle.cu", KERNEL))
    sources = [*ROOT.glob("shim/base/*.c"), *ROOT.glob("common/*.c"), ROOT / "shim/checks/image.c"]
    sources += [written(tmp_path, "list_image.c", LIST_IMAGE)]
    flags = ["-D_GNU_SOURCE", f"-I{ROOT}", "-pthread", "-ffunction-sections", "-Wl,--gc-sections"]
    reader = build.make("list_image", "gcc", *flags, *sources)
    assert sorted(run_tool(reader, image).strip().split(", ")) == ["sm_90", "sm_90a"]


@needs_gpu
@pytest.mark.parametrize("cudart", CUDARTS)
@pytest.mark.parametrize("case", cases_in("batches.c"), ids=str)
def test_batches(build, run, case, cudart):
    release = re.findall(r"release (\d+)\.(\d+)", run_tool("nvcc", "--version"))[0]
    if tuple(map(int, release)) < (12, 8):
        pytest.skip("needs CUDA 12.8")
    program = build.cases(case.source, cudart=cudart)
    check_case(run, program, case)
    twin = run.json(program, case.name, "fixed")
    assert (twin.status, twin.stderr, twin.records) == (0, "", [])
