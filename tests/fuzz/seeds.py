"""Writes each fuzzer's first inputs into FOLDER/NAME, from the project's own test programs."""

import lzma
import os
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
KERNEL_SOURCES = [
    "image/programs/sample.cu",
    *(f"instrument/programs/{name}.cu" for name in ("features", "wrappers")),
    *(
        f"e2e/programs/{name}.cu"
        for name in ("deep_runs", "races", "uninit", "covered", "recursion")
    ),
]
SMALL_KERNEL = 'extern "C" __global__ void scale(float *p, char c, double by) { p[c] *= by; }\n'
LARGEST_PTX = 20_000
KERNEL = re.compile(r"^(?:\.visible |\.weak )?\.entry .*?^}\n", re.MULTILINE | re.DOTALL)
SECTION_HEADER = struct.Struct("<IIQQQQIIQQ")
DUMP_CUBIN = 0x80000007


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def built(*command):
    output_of(*command, "-w", "-o", "built")
    return Path("built").read_bytes()


def nvcc(source, *flags):
    return built("nvcc", "-arch=sm_90", f"-I{TESTS.parent}/include", TESTS / source, *flags)


def add(fuzzers, *inputs):
    for fuzzer in fuzzers.split():
        folder = Path(fuzzer)
        folder.mkdir(exist_ok=True)
        for data in inputs:
            name = f"{len(list(folder.iterdir())):03}"
            (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)


def section_headers(elf):
    (start,) = struct.unpack_from("<Q", elf, 40)
    (count,) = struct.unpack_from("<H", elf, 60)
    table = elf[start : start + count * SECTION_HEADER.size]
    return [list(header) for header in SECTION_HEADER.iter_unpack(table)]


def contents(elf, header):
    return elf[header[4] : header[4] + header[5]]


def section(elf, name):
    headers = section_headers(elf)
    names = contents(elf, headers[struct.unpack_from("<H", elf, 62)[0]])
    return next(contents(elf, each) for each in headers if names.startswith(name + b"\0", each[0]))


def each_kernel_alone(ptx):
    """Small modules run faster, and more of their mutations meet."""
    ptx = re.sub(r"^\s*(//.*)?\n", "", ptx.decode(), flags=re.MULTILINE)
    for kernel in KERNEL.findall(ptx):
        text = KERNEL.sub(lambda each, kept=kernel: kept if each[0] == kept else "", ptx)
        if len(text) <= LARGEST_PTX:
            yield text


def add_ptx():
    for source in KERNEL_SOURCES:
        ptx = nvcc(source, "-ptx", "-lineinfo")
        modules = list(each_kernel_alone(ptx))
        add("ptx rewrite", *modules)
        add("rewrite", *(f"{checks}{text}" for checks, text in zip("0124", modules)))
        add("names", *sorted(set(re.findall(rb"\b_Z\w+", ptx)))[:8])
    add("ptx rewrite", *(path.read_bytes() for path in sorted(TESTS.glob("[ci]*/*/*.ptx"))))
    add("ptx rewrite", nvcc("cli/programs/device.cu", "-ptx", "-G"))
    parts = [f"instrument/programs/linked_{name}.cu" for name in ("main", "other")]
    add("ptx", b"".join(nvcc(part, "-ptx", "-rdc=true", "-lineinfo") for part in parts))


def add_images():
    cubins = [
        (TESTS / "image/recorded/softmax.cubin").read_bytes(),
        nvcc("image/programs/sample.cu", "-cubin", "-lineinfo"),
        nvcc("cli/programs/device.cu", "-cubin", "-G"),
    ]
    add("recover", *cubins)
    add("device_lines", *(section(cubin, b".debug_line") for cubin in cubins))
    source = Path("small.cu").resolve()
    source.write_text(SMALL_KERNEL)
    add("fatbin", nvcc(source, "-cubin", "-lineinfo"))
    add("fatbin", nvcc(source, "-fatbin", "-lineinfo", "-no-compress", "-Xptxas=-fmad=false"))
    add("fatbin", nvcc(source, "-fatbin", "-Xfatbin=-compress-all"))
    # Before nvcc had this flag, LZ4 was its only way.
    if b"--compress-mode" in output_of("nvcc", "--help"):
        add("fatbin", nvcc(source, "-fatbin", "-Xfatbin=-compress-all", "--compress-mode=speed"))
    add(
        "elf",
        nvcc(source, "-c", "-rdc=true"),
        nvcc(source, "-shared", "-Xcompiler=-fPIC", "-cudart=none"),
    )
    add("lz4", b"\x1fa\x01\x00\xff\x07\xf0\x01" + b"0123456789abcdef", SMALL_KERNEL * 3)


def without_drivers_cubins(dump):
    """They are most of a dump, and no warp runs them."""
    headers = section_headers(dump)
    slim = bytearray(dump[:64])
    for header in headers:
        kept = contents(dump, header)
        if header[1] == DUMP_CUBIN and b"faults.cu" not in kept:
            kept = b""
        header[4:6] = len(slim), len(kept)
        slim += kept
    struct.pack_into("<Q", slim, 40, len(slim))
    return slim + b"".join(SECTION_HEADER.pack(*header) for header in headers)


def add_dumps():
    for path in sorted(TESTS.glob("symbolize/dumps/*.core.xz")):
        add("dump", without_drivers_cubins(lzma.decompress(path.read_bytes())))


def add_programs():
    sources = sorted(TESTS.glob("symbolize/programs/tails_*.cpp"))
    small = ["-O2", "-shared", "-fPIC", "-nostdlib", "-Wl,--build-id,-z,noseparate-code,-z,norelro"]
    for flags in (["-gdwarf-4"], ["-gdwarf-5"], ["-g", "-gz"]):
        program = built("c++", *small, *flags, *sources)
        add("symtab elf dwarf", program)
    Path("app").write_bytes(built("c++", *small, "-g", *sources))
    code = section(program, b".text")
    add("prologue", *(code[at : at + 16] for at in range(0, len(code), 16)))


def main(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    os.chdir(folder)
    add_ptx()
    add_images()
    add_dumps()
    add_programs()
    code = main.__code__
    add("python_lines", getattr(code, "co_linetable", b""))
    for scrap in ("built", "small.cu"):
        Path(scrap).unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
