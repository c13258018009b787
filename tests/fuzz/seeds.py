"""Writes each fuzzer's first inputs into FOLDER/NAME, from the project's own test programs.

With the same compilers they are the same bytes, wherever the project lies.
"""

import ast
import lzma
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(PROJECT / "tests/cli"))

from dump_tools import CUBIN, SECTION, sections_of  # noqa: E402

TESTS = Path("src/tests")  # a copy, in the folder where the compilers run
SEEDS = Path("seeds")
KERNEL_SOURCES = [
    "image/programs/sample.cu",
    *(f"instrument/programs/{name}.cu" for name in ("features", "wrappers")),
    *(
        f"e2e/programs/{name}.cu"
        for name in ("deep_runs", "races", "uninit", "covered", "recursion")
    ),
]
SMALL_KERNEL = 'extern "C" __global__ void scale(float *p, char c, double by) { p[c] *= by; }\n'
AROUND_STATEMENTS = """.version 8.3
.target sm_90
.address_size 64
.shared .align 4 .b8 left[64];
.entry k(.param .u64 arg) {{
.reg .pred %p<9>; .reg .b16 %h<9>; .reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .f32 %f<9>;
ld.param.u64 %rd1, [arg];
.loc 1 1 0
{}
st.global.u32 [%rd1], %r1;
}}
.file 1 "k.cu"
"""
NVFORTRAN_NAMES = "void pgf90_init(void) {} void grid_(void) {} void grid_step_(void) {} int _a_8_;"
LARGEST_PTX = 20_000
KERNEL = re.compile(r"^(?:\.visible |\.weak )?\.entry .*?^}\n", re.MULTILINE | re.DOTALL)


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def without_chance_names(data):
    """nvcc cannot map paths. The new names are as long as the old, so no offset moves.
    In PTX, the strings of debug information are lists of numbers."""
    here = Path.cwd().name.encode()
    for spelled in (bytes, lambda name: ",".join(map(str, name)).encode()):
        data = data.replace(spelled(here), spelled(b"x" * len(here)))
    return re.sub(rb"tmpxft_[0-9a-f]{8}", b"tmpxft_00000000", data)


def built(*command):
    output_of(*command, "-w", "-o", "built")
    return without_chance_names(Path("built").read_bytes())


def host(compiler, *arguments):
    return built(compiler, "-O2", "-fPIC", f"-fdebug-prefix-map={Path.cwd()}=/build", *arguments)


def nvcc(source, *flags):
    # The names of static symbols hold a hash of this path.
    flags += (f"-Xcudafe=--orig_src_path_name=/{source}",)
    return built("nvcc", "-arch=sm_90", "-Isrc/include", TESTS / source, *flags)


def add(fuzzers, *inputs):
    for fuzzer in fuzzers.split():
        folder = SEEDS / fuzzer
        folder.mkdir(exist_ok=True)
        for data in inputs:
            name = f"{len(list(folder.iterdir())):03}"
            (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)


def contents(elf, header):
    return elf[header.offset : header.offset + header.size]


def section(elf, name):
    headers = sections_of(elf)
    names = contents(elf, headers[struct.unpack_from("<H", elf, 62)[0]])
    return next(
        contents(elf, each) for each in headers if names.startswith(name + b"\0", each.name)
    )


def each_kernel_alone(ptx):
    """Small modules run faster, and more of their mutations meet."""
    ptx = re.sub(r"^\s*(//.*)?\n", "", ptx.decode(), flags=re.MULTILINE)
    for kernel in KERNEL.findall(ptx):
        text = KERNEL.sub(lambda each, kept=kernel: kept if each[0] == kept else "", ptx)
        if len(text) <= LARGEST_PTX:
            yield text


def statements_in_tests():
    """The tests of the rewriter spell out the instructions that compilers seldom write."""
    for path in sorted(TESTS.glob("i*/test_*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            text = node.value if isinstance(node, ast.Constant) else None
            if isinstance(text, str) and re.fullmatch(r"\s*[a-z@][^#]*%[^#]*;\s*", text):
                yield AROUND_STATEMENTS.format(text.replace("; ", ";\n"))


def add_ptx():
    add("ptx rewrite", *statements_in_tests())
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
    source = "fuzz/small.cu"
    (TESTS / source).write_text(SMALL_KERNEL)
    os.utime(TESTS / source, (0, 0))
    add("fatbin", nvcc(source, "-cubin", "-lineinfo"))
    add("fatbin", nvcc(source, "-fatbin", "-lineinfo", "-no-compress", "-Xptxas=-fmad=false"))
    add("fatbin", nvcc(source, "-fatbin", "-Xfatbin=-compress-all"))
    # Before nvcc had this flag, LZ4 was its only way.
    if b"--compress-mode" in output_of("nvcc", "--help"):
        add("fatbin", nvcc(source, "-fatbin", "-Xfatbin=-compress-all", "--compress-mode=speed"))
    library = ["-shared", "-Xcompiler=-fPIC", "-cudart=none", "-cudadevrt=none"]
    for flag in ("-rdc=true", "-rdc=false"):
        add("elf", nvcc(source, flag, *library, "-Xlinker=--build-id=none"))
    add("lz4", b"\x1fa\x01\x00\xff\x07\xf0\x01" + b"0123456789abcdef", SMALL_KERNEL * 3)


def without_drivers_cubins(dump):
    """They are most of a dump, and no warp runs them."""
    headers = []
    slim = bytearray(dump[:64])
    for header in sections_of(dump):
        kept = contents(dump, header)
        if header.type == CUBIN and b"faults.cu" not in kept:
            kept = b""
        headers.append(header._replace(offset=len(slim), size=len(kept)))
        slim += kept
    struct.pack_into("<Q", slim, 40, len(slim))
    return slim + b"".join(SECTION.pack(*header) for header in headers)


def add_dumps():
    for path in sorted(TESTS.glob("symbolize/dumps/*.core.xz")):
        add("dump", without_drivers_cubins(lzma.decompress(path.read_bytes())))


def add_programs():
    sources = sorted(TESTS.glob("symbolize/programs/tails_*.cpp"))
    small = ["-shared", "-nostdlib", "-Wl,--build-id,-z,noseparate-code,-z,norelro"]
    for flags in (["-gdwarf-4"], ["-gdwarf-5"], ["-g", "-gz"]):
        program = host("c++", *small, *flags, *sources)
        add("symtab elf dwarf", program)
    marks = TESTS / "symbolize/programs/marks_second.cpp"
    for compiler in filter(shutil.which, ("c++", "clang++")):
        add("dwarf", host(compiler, *small, "-g", "-ffunction-sections", marks))
    Path("split.o").write_bytes(host("c++", "-g", "-gsplit-dwarf", "-c", marks))
    (SEEDS / "split").write_bytes(host("c++", *small, "split.o"))
    add("dwarf", Path("built.dwo").read_bytes())
    if shutil.which("llvm-dwp"):
        output_of("llvm-dwp", "built.dwo", "-o", "split.dwp")
        add("dwarf", Path("split.dwp").read_bytes())
    Path("small.c").write_text(NVFORTRAN_NAMES)
    add("elf dwarf", host("cc", *small, "-g", "small.c"))
    (SEEDS / "app").write_bytes(host("c++", *small, "-g", *sources))
    code = section(program, b".text")
    add("prologue", *(code[at : at + 16] for at in range(0, len(code), 16)))


def add_texts():
    add("python_lines", getattr(add_images.__code__, "co_linetable", b""))
    rules = (TESTS / "fuzz/inputs/suppressions/rules").read_text()
    add("suppressions", rules.encode("utf-16"), rules.encode("utf-16-be"))


def copy_without_date(source, target):
    """A cubin's line table holds the date of each source."""
    shutil.copyfile(source, target)
    os.utime(target, (0, 0))


def main(folder):
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in ("common", "include", "tests"):
            shutil.copytree(PROJECT / part, f"src/{part}", copy_function=copy_without_date)
        SEEDS.mkdir()
        add_ptx()
        add_images()
        add_dumps()
        add_programs()
        add_texts()
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(SEEDS, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
