"""Real GPU core dumps, which tests/symbolize/dumps/regenerate.py writes."""

import lzma
import os
import random
import re
import struct
from pathlib import Path

import pytest
from cli_tools import line_of
from dump_tools import SECTION, damage, dump_request, frames_of, grids_in, table_offset

DUMPS = Path(__file__).resolve().parents[1] / "symbolize/dumps"
NAMES = sorted(path.name.split(".")[0] for path in DUMPS.glob("*.core.xz"))
OUT_OF_RANGE = "out-of-range shared or local address"
FAULTS = {
    "inlined": ("illegal address", ["store", "store_twice", "inlined"]),
    "called": ("illegal address", ["load", "called"]),
    "misaligned": ("misaligned address", ["misaligned"]),
    "shared": (OUT_OF_RANGE, ["shared"]),
    "local": (OUT_OF_RANGE, ["local"]),
    "asserts": ("failed assertion", ["asserts"]),
    "traps": ("trap", ["traps"]),
    "jumps": ("jump to an address that holds no code", ["jumps"]),
    "prints": ("illegal address", ["prints"]),
    "spins+called": ("illegal address", ["load", "called"]),
}


def contents(name):
    return lzma.decompress((DUMPS / f"{name}.core.xz").read_bytes())


def marked(*functions):
    return [(name, line_of(DUMPS / "faults.cu", f"@{name}")) for name in functions]


@pytest.fixture
def read(ask):
    """Hands each dump over in memory, as the library does."""

    def read(*dumps, hang=False):
        files = [os.memfd_create("dump") for _ in dumps]
        try:
            for file, dump in zip(files, dumps):
                os.write(file, dump)
            replies = ask(*(dump_request(f"/proc/{os.getpid()}/fd/{file}", hang) for file in files))
        finally:
            for file in files:
                os.close(file)
        return [grids_in(reply) for reply in replies]

    return read


@pytest.mark.parametrize("name", FAULTS)
def test_fault_has_its_kernel_and_lines(read, name):
    exception, functions = FAULTS[name]
    [[grid]] = read(contents(name))
    assert grid["kernel"] == f"_Z{len(functions[-1])}{functions[-1]}Pfl"
    assert frames_of(grid) == marked(*functions)
    assert (grid["device"]["exception"], grid["device"]["has_lines"]) == (exception, True)
    assert "approximate" not in grid["device"]


@pytest.mark.parametrize("name", ["called", "asserts", "traps", "spins+called"])
def test_fault_has_its_launch_and_warp(read, name):
    [[grid]] = read(contents(name))
    assert (grid["grid"], grid["block"]) == ("2 1 1", "64 1 1")
    assert struct.unpack("<8xq", bytes.fromhex(grid["arguments"])) == (1 << 36,)
    place = [grid["device"][member] for member in ("block", "warp", "threads", "warps")]
    assert place == [[1, 0, 0], 1, [[32, 0, 0], [63, 0, 0]], 1]


def test_stack_overflow_names_the_function_and_the_kernel(read):
    [[grid]] = read(contents("recursion"))
    functions = [function for function, _ in frames_of(grid)]
    assert (functions[0], functions[-1]) == ("descend", "recursion")


def test_hang_gives_each_grid_and_passes_over_barriers(read):
    alone, (spins, waits) = read(contents("spins"), contents("spins+waits"), hang=True)
    assert frames_of(*alone) == frames_of(spins) == marked("spins")
    assert frames_of(waits) == marked("waits")
    assert (waits["device"]["warp"], waits["device"]["warps"]) == (2, 2)
    assert read(contents("spins")) == [[]]


@pytest.mark.parametrize("name", NAMES)
def test_dump_tells_nothing_of_its_machine(name):
    texts = b"\n".join(re.findall(rb"[ -~]{4,}", contents(name))).decode()
    assert set(re.findall(r"(?<![\w.])/[a-z]{3,}[\w./-]*", texts)) == {"/src", "/src/faults.cu"}
    assert not re.search(
        r"tmpxft|GPU-[0-9a-f]{8}|\b\w+@[a-z][\w-]+\.\w|\.(com|net|internal)\b", texts
    )


def test_what_is_no_dump_gets_no_answer(ask, command, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "empty").touch()
    paths = [tmp_path, *(tmp_path / name for name in ("pipe", "empty", "missing")), command, ""]
    assert [reply.text for reply in ask(*map(dump_request, paths))] == [""] * len(paths)


def test_dump_cut_short_gets_no_answer(read):
    whole = contents("called")
    sizes = [*range(0, len(whole), len(whole) // 40), table_offset(whole) + SECTION.size, -1]
    assert read(*(whole[:size] for size in sizes)) == [[]] * len(sizes)


@pytest.mark.parametrize(
    ("name", "hang"), [("called", False), ("inlined", False), ("spins+waits", True)]
)
def test_random_damage(read, name, hang):
    whole, chance = contents(name), random.Random(name)
    for _ in range(3):
        *answers, last = read(*damage(whole, chance, 100), whole, hang=hang)
        assert last in answers
        assert any(answer != last for answer in answers)
