"""Every frame at thousands of addresses of real binaries agrees with GNU's and LLVM's addr2line."""

import functools
import random
import re
from pathlib import Path

import pytest
from symbolize_tools import PROGRAMS, Frame, parse_frames, run, sections

ADDRESS_COUNT = 2000
COMPILED = {
    "gcc-dwarf4": "g++ -O2 -gdwarf-4",
    "gcc-dwarf5": "g++ -O2 -gdwarf-5",
    "clang-dwarf4": "clang++ -O2 -gdwarf-4",
    "nvcc": "nvcc -x cu -O2 -g -shared -Xcompiler=-fPIC -cudart none",
}


@pytest.fixture(scope="session", params=[*COMPILED, "libasan.so"])
def binary(request, tmp_path_factory):
    if request.param in COMPILED:
        path = tmp_path_factory.mktemp("binary") / request.param
        run(*COMPILED[request.param].split(), PROGRAMS / "containers.cpp", "-o", path)
        return path
    path = Path(run("gcc", f"-print-file-name={request.param}").strip())
    if not path.is_absolute() or path.stat().st_size < 4096 or ".debug_info" not in sections(path):
        pytest.skip(f"this machine has no {request.param} with debug information")
    return path


def sample_addresses(binary):
    start, _, size = sections(binary)[".text"]
    return random.Random(1).sample(range(start, start + size), ADDRESS_COUNT)


def parse_reference(function, location):
    file, _, line = location.partition(" (discriminator")[0].rpartition(":")
    return Frame(function, file, int(line) if line.isdigit() else 0)


@functools.cache
def reference_stacks(tool, binary):
    request = "".join(f"{address:#x}\n" for address in sample_addresses(binary))
    answers = re.split(r"^0x\w+\n", run(tool, "-aifCe", binary, input=request), flags=re.M)[1:]
    lines = [answer.splitlines() for answer in answers]
    return [list(map(parse_reference, stack[::2], stack[1::2])) for stack in lines]


def our_stacks(lookup, binary):
    request = f"open - {binary}\n" + "".join(f"at {at:x}\n" for at in sample_addresses(binary))
    return [parse_frames(line) for line in run(lookup, input=request).splitlines()[1:]]


def locations(stack):
    return [(Path(frame.file), frame.line) for frame in stack if frame.line]


def last_word(function):
    """The bare name, since tools spell template arguments and parameters differently."""
    count = 1
    while count:
        function, count = re.subn(r"<[^<>]*>", "", function)
    return re.findall(r"\w+", function.replace("(anonymous", "").partition("(")[0])[-1]


def differs_only_in_first_file(ours, theirs):
    """In DWARF 5, binutils 2.40 starts each sequence of lines in file 0 instead of file 1."""
    same_lines = [frame.line for frame in ours] == [frame.line for frame in theirs]
    return same_lines and locations(ours[1:]) == locations(theirs[1:])


@pytest.mark.parametrize("tool", ["addr2line", "llvm-addr2line"])
def test_frames_agree(lookup, binary, tool):
    pairs = list(zip(our_stacks(lookup, binary), reference_stacks(tool, binary)))
    assert len(pairs) == ADDRESS_COUNT
    assert sum(bool(locations(ours)) for ours, _ in pairs) > ADDRESS_COUNT * 0.7
    assert sum(len(ours) > 2 for ours, _ in pairs) > ADDRESS_COUNT * 0.1

    different = [(ours, theirs) for ours, theirs in pairs if locations(ours) != locations(theirs)]
    if tool == "addr2line" and not binary.name.endswith("dwarf4"):
        assert len(different) < ADDRESS_COUNT * 0.02
        different = [pair for pair in different if not differs_only_in_first_file(*pair)]
    assert not different[:3]


def test_inlined_functions_agree(lookup, binary):
    """Only with LLVM's: GNU's gives some inlined calls the name of the function around them.
    LLVM's names the outermost frame by any of its aliases, and leaves a few names mangled."""
    for ours, theirs in zip(our_stacks(lookup, binary), reference_stacks("llvm-addr2line", binary)):
        for frame, reference in zip(ours, theirs[:-1]):
            if not reference.function.startswith("_Z"):
                assert last_word(reference.function) in frame.function
