"""Frames agree with __FILE__ and __LINE__, however the program was built and stored."""

import shutil

import pytest
from symbolize_tools import assert_finds, build_marks, read_marks, run, sections

VARIANTS = [
    ("g++", "-O0 -gdwarf-4", ""),
    ("g++", "-O0 -gdwarf-5", ""),
    ("g++", "-O2 -gdwarf-2", ""),
    ("g++", "-O2 -gdwarf-4", ""),
    ("g++", "-O2 -gdwarf-5", ""),
    ("g++", "-O2 -gdwarf-4 -fno-pie", "-no-pie"),
    ("g++", "-O2 -gdwarf-5 -fno-pie", "-no-pie"),
    ("g++", "-O2 -gdwarf-5 -fno-function-sections", "-Wl,--no-gc-sections"),
    ("g++", "-O2 -gdwarf-4 -fdebug-types-section", ""),
    ("g++", "-O2 -gdwarf-5 -fdebug-types-section", ""),
    ("g++", "-O2 -gdwarf-4 -flto", ""),
    ("g++", "-O2 -gdwarf-5 -flto", ""),
    ("g++", "-O2 -gdwarf-4 -gsplit-dwarf", ""),
    ("g++", "-O2 -gdwarf-5 -gsplit-dwarf", ""),
    ("g++", "-O2 -gdwarf-5 -gsplit-dwarf -gz", ""),
    ("g++", "-O2 -gdwarf-5 -gsplit-dwarf -fdebug-types-section", ""),
    ("g++", "-O2 -gdwarf-4", "-fuse-ld=gold"),
    ("g++", "-O2 -gdwarf-5", "-fuse-ld=lld"),
    ("clang++", "-O0 -gdwarf-5", ""),
    ("clang++", "-O2 -gdwarf-4", ""),
    ("clang++", "-O2 -gdwarf-5", ""),
    ("clang++", "-O2 -gdwarf-5 -gdwarf64", ""),
    ("clang++", "-O2 -gdwarf-4 -gsplit-dwarf", ""),
    ("clang++", "-O2 -gdwarf-5 -gsplit-dwarf", ""),
    ("clang++", "-O2 -gdwarf-5 -flto", "-fuse-ld=lld"),
]


@pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: " ".join(variant).strip())
def test_frames_match_the_source(symbolizer, shared_marks, variant):
    linker = variant[2].partition("-fuse-ld=")[2]
    if linker and not shutil.which(f"ld.{linker}"):
        pytest.skip(f"ld.{linker} is missing")
    program = shared_marks(*variant)
    assert symbolizer.open(program)
    assert_finds(symbolizer, read_marks(program))


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(symbolizer, shared_marks, tmp_path, method):
    if method not in run("objcopy", "--help"):
        pytest.skip(f"this objcopy has no {method}")
    program, packed = shared_marks(), tmp_path / "packed"
    run("objcopy", f"--compress-debug-sections={method}", program, packed)
    stored = sections(packed)[".zdebug_info" if method == "zlib-gnu" else ".debug_info"]
    assert stored[2] < sections(program)[".debug_info"][2]
    symbolizer.open(packed)
    assert_finds(symbolizer, read_marks(program))


@pytest.mark.parametrize(
    ("compiler", "version", "packer"),
    [("g++", 4, "dwp"), ("clang++", 4, "llvm-dwp"), ("clang++", 5, "llvm-dwp")],
)
def test_package_of_split_units(symbolizer, tmp_path, compiler, version, packer):
    program = build_marks(tmp_path, compiler, f"-O2 -gdwarf-{version} -gsplit-dwarf")
    run(packer, "-o", "marks.dwp", "obj/main.dwo", "obj/second.dwo", cwd=tmp_path)
    shutil.rmtree(tmp_path / "obj")
    symbolizer.open(program)
    assert_finds(symbolizer, read_marks(program))


def test_split_units_that_moved_with_the_program(symbolizer, tmp_path):
    program = build_marks(tmp_path / "built", flags="-O2 -gsplit-dwarf")
    marks = read_marks(program)
    moved = program.parent.rename(tmp_path / "moved")
    (moved / "obj/second.dwo").rename(moved / "second.dwo")
    symbolizer.open(moved / "marks")
    assert_finds(symbolizer, marks)


@pytest.mark.parametrize("version", [4, 5])
def test_split_unit_of_another_build_is_not_used(symbolizer, tmp_path, version):
    program = build_marks(tmp_path, flags=f"-O2 -gdwarf-{version} -gsplit-dwarf")
    (tmp_path / "obj/main.dwo").rename(tmp_path / "obj/second.dwo")
    symbolizer.open(program)
    for address, expected in read_marks(program).items():
        (frame,) = symbolizer.at(address)
        assert frame[1:] == expected[0][1:]
        assert expected[-1].function in frame.function


def test_a_unit_is_read_only_when_an_address_falls_in_it(symbolizer, tmp_path):
    program = build_marks(tmp_path, flags="-O2 -gsplit-dwarf")
    marks = read_marks(program)
    late = (tmp_path / "obj/second.dwo").rename(tmp_path / "late")
    symbolizer.open(program)
    assert_finds(symbolizer, {at: mark for at, mark in marks.items() if mark[-1][0] == "main"})
    late.rename(tmp_path / "obj/second.dwo")
    assert_finds(symbolizer, marks)


def test_names_are_demangled_and_qualified(symbolizer, shared_marks):
    program = shared_marks()
    symbolizer.open(program)
    names = {frame.function for address in read_marks(program) for frame in symbolizer.at(address)}
    assert names >= {
        "main",
        "plain_c",
        "file_private(int)",
        "(anonymous namespace)::Hidden::run",
        "shapes::Box::open(char const*) const",
        "shapes::leaf<double>(double, char const*, char const*)",
        "second_unit()::{lambda()#1}::operator()() const",
    }


@pytest.mark.parametrize("limit", [0, 1, 2])
def test_limit_keeps_the_innermost_frames(symbolizer, shared_marks, limit):
    program = shared_marks()
    address = next(at for at, frames in read_marks(program).items() if len(frames) == 3)
    symbolizer.open(program)
    assert symbolizer.at(address, limit) == symbolizer.at(address)[:limit]


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_dropped_function_does_not_claim_other_code(symbolizer, shared_marks, linker):
    if not shutil.which(f"ld.{linker}"):
        pytest.skip(f"ld.{linker} is missing")
    program = shared_marks("g++", "-O2 -gdwarf-4", f"-fuse-ld={linker}")
    symbolizer.open(program)
    for address in (0, 16, sections(program)[".init"][0], 0xFFFF, 2**64 - 1):
        assert not any(frame.file for frame in symbolizer.at(address))


def test_inlined_lambda_is_called_one(symbolizer, tmp_path):
    (tmp_path / "a.cpp").write_text(
        "volatile int v;\n"
        "int main() {\n"
        "    struct { void operator()() { v = 1; } } functor;\n"
        "    functor();\n"
        "    [] { v = 2; }();\n"
        "}\n"
    )
    run("g++", "-g", "-O2", "a.cpp", "-o", "a", cwd=tmp_path)
    symbolizer.open(tmp_path / "a")
    start, _, size = sections(tmp_path / "a")[".text"]
    names = {frame.function for at in range(start, start + size) for frame in symbolizer.at(at)}
    assert {"main::{lambda}::operator()", "main::{unnamed type}::operator()"} <= names
