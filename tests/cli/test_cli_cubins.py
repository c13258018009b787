"""Device lines from the compiler's cubins, in dumps that are built around them."""

import functools
import shutil
import struct

import pytest
from cli_tools import PROGRAMS, line_of, tool
from dump_tools import (
    ILLEGAL_ADDRESS,
    INSTRUCTION,
    Cubin,
    Dump,
    Warp,
    dump_request,
    frames_of,
    grids_in,
)

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")

SOURCE = PROGRAMS / "device.cu"
line = functools.partial(line_of, SOURCE)
INLINED = [("inner", line("inner")), ("outer", line("outer")), ("first", line("first inlines"))]
BARRIER, REDUCTION = b"\x1d\x7b", b"\x8e\x79"


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    @functools.cache
    def build(flags, source=SOURCE):
        output = tmp_path_factory.mktemp("cubin") / "a.cubin"
        tool("nvcc", "-cubin", *flags.split(), source, "-o", output)
        return output

    return build


@pytest.fixture
def cubin(compiled):
    return Cubin(compiled("-arch=sm_90 -lineinfo"))


@pytest.fixture
def read(ask, tmp_path):
    return lambda dump, hang=False: grids_in(
        ask(dump_request(dump.write(tmp_path / "core"), hang))[0]
    )


def marks(cubin, number):
    return cubin.instructions(4, struct.pack("<I", 0x5A5A0000 + number))


def mark(cubin, number):
    [address] = marks(cubin, number)
    return address


def faulted(address, **members):
    return Warp(**{"pc": address, "error_pc": address, "exception": ILLEGAL_ADDRESS, **members})


def fault_in(cubin, kernel, address, **members):
    return Dump(cubin).launch(cubin.symbols[kernel], faulted(address, **members))


@pytest.mark.parametrize(
    "flags", ["-arch=sm_90 -lineinfo", "-arch=sm_75 -lineinfo", "-arch=sm_90 -G"]
)
def test_inlined_frames(read, compiled, flags):
    cubin = Cubin(compiled(flags))
    [grid] = read(fault_in(cubin, "first", mark(cubin, 1)))
    assert frames_of(grid) == INLINED
    stack = grid["device"]["stack"]
    assert [frame.get("inlined") for frame in stack] == [True, True, None]
    assert {frame["file"] for frame in stack} == {str(SOURCE)}
    assert grid["device"]["has_lines"]


def test_toolkit_headers_are_folded(read, cubin):
    [address] = cubin.instructions(0, REDUCTION) or cubin.instructions(0, b"\x8e\x09")
    [grid] = read(fault_in(cubin, "first", address))
    assert frames_of(grid) == [("inner", line("atomic")), *INLINED[1:]]


def test_without_lines_names_the_function(read, compiled):
    cubin = Cubin(compiled("-arch=sm_90"))
    [grid] = read(fault_in(cubin, "first", mark(cubin, 3)))
    assert frames_of(grid) == [("called_by_one", None), ("first", None)]
    assert grid["device"]["has_lines"] is False


def test_python_source(read, compiled):
    cubin = Cubin(compiled("-arch=sm_80 -lineinfo", PROGRAMS / "python_kernel.ptx"))
    for number, expected in ((1, 7), (2, 9)):
        [grid] = read(fault_in(cubin, "add_kernel", mark(cubin, number)))
        frame = {"function": "add_kernel", "file": "/src/model.py", "line": expected}
        assert grid["device"]["stack"] == [frame]


def test_linked_units_keep_their_own_names(read, compiled, tmp_path):
    other, flags = PROGRAMS / "device_other.cu", "-arch=sm_90 -lineinfo -rdc=true -DLINKED"
    tool("nvlink", "-arch=sm_90", compiled(flags), compiled(flags, other), "-o", tmp_path / "all")
    cubin = Cubin(tmp_path / "all")
    assert frames_of(*read(fault_in(cubin, "first", mark(cubin, 1)))) == INLINED
    assert frames_of(*read(Dump(cubin).fault_of_ended_warp(mark(cubin, 7)))) == [
        ("of_second_unit", line_of(other, "inner")),
        ("elsewhere", line_of(other, "outer")),
        ("third", None),
    ]


def test_backtrace_counts_only_while_it_leads_to_the_error(read, cubin):
    inside, outside = mark(cubin, 3), mark(cubin, 4)
    calls = (mark(cubin, 4),)
    callee = ("called_by_one", line("called"))
    cases = [
        ({"address": inside, "calls": calls}, [callee, ("first", line("first calls"))]),
        ({"address": inside, "pc": outside}, [callee, ("first", None)]),
        ({"address": mark(cubin, 1), "pc": inside, "calls": calls}, INLINED),
    ]
    for members, expected in cases:
        assert frames_of(*read(fault_in(cubin, "first", **members))) == expected


def test_ended_warp_names_a_kernel_only_if_no_other_calls_there(read, compiled):
    cubin = Cubin(compiled("-arch=sm_90 -G"))
    [sure] = read(Dump(cubin).fault_of_ended_warp(mark(cubin, 3)))
    assert (sure["kernel"], frames_of(sure)[0]) == ("first", ("called_by_one", line("called")))
    [unsure] = read(Dump(cubin).fault_of_ended_warp(mark(cubin, 2)))
    assert (unsure["kernel"], frames_of(unsure)) == ("", [("shared_by_two", line("shared"))])


def test_ended_warp_gets_a_grid_only_if_one_runs_its_kernel(read, cubin):
    dump = Dump(cubin).fault_of_ended_warp(mark(cubin, 4))
    found = []
    for kernel, number in (("second", 5), ("first", 1), ("first", 1)):
        dump.launch(cubin.symbols[kernel], Warp(mark(cubin, number)), arguments=b"\xab")
        [grid] = read(dump)
        assert (grid["kernel"], frames_of(grid)) == ("first", [("first", line("first ends"))])
        assert "block" not in grid["device"]
        found.append(grid.get("arguments"))
    assert found == [None, "ab", None]


def test_guilty_grid_among_devices_and_modules(read, compiled, cubin):
    other = Cubin(compiled("-arch=sm_75 -lineinfo"), base=0x7E0000000000)
    dump = Dump(other, cubin, devices=2)
    dump.launch(other.symbols["second"], Warp(mark(other, 5)), arguments=b"\1")
    dump.launch(other.symbols["second"], Warp(mark(other, 5)), arguments=b"\2")
    dump.launch(cubin.symbols["first"], Warp(mark(cubin, 4)), arguments=b"\3", device=1)
    warps = [faulted(mark(cubin, 1), block=(x, 2, 1), thread=(4, 2, 1)) for x in (6, 5)]
    warps.append(Warp(mark(cubin, 4)))
    dump.launch(cubin.symbols["first"], *warps, block=(5, 4, 2), arguments=b"\4\xff", device=1)
    [grid] = read(dump)
    assert frames_of(grid) == INLINED
    del grid["device"]["stack"]
    assert grid == {
        "kernel": "first",
        "grid": "9 8 7",
        "block": "5 4 2",
        "arguments": "04ff",
        "device": {
            "block": [5, 2, 1],
            "warp": 1,
            "threads": [[2, 2, 1], [4, 3, 1]],
            "warps": 2,
            "exception": "illegal address",
            "has_lines": True,
        },
    }


def test_lane_address_alone_is_approximate(read, cubin):
    [grid] = read(fault_in(cubin, "first", mark(cubin, 4) + INSTRUCTION, error_pc=0))
    assert grid["device"]["approximate"]


def test_no_fault_blames_nothing(read, cubin):
    assert read(Dump(cubin).launch(cubin.symbols["first"], Warp(mark(cubin, 1)))) == []


def test_hang_is_where_most_warps_run(read, cubin):
    [barrier] = cubin.instructions(0, BARRIER)
    waiting = [Warp(barrier + INSTRUCTION)] * 5
    running = [Warp(mark(cubin, number), block=(x, 0, 0)) for x, number in enumerate([5, 6, 6])]
    [grid] = read(Dump(cubin).launch(cubin.symbols["second"], *waiting, *running), hang=True)
    assert frames_of(grid) == [("second", line("second spins too"))]
    assert (grid["device"]["block"], grid["device"]["warps"]) == ([1, 0, 0], 2)
    assert "at_barrier" not in grid["device"]
    [grid] = read(Dump(cubin).launch(cubin.symbols["second"], *waiting), hang=True)
    assert frames_of(grid) == [("second", line("second waits"))]
    assert (grid["device"]["at_barrier"], grid["device"]["warps"]) == (True, 5)


def test_hang_counts_warps_by_line_and_gives_four_grids(read, cubin):
    [atomic] = cubin.instructions(0, REDUCTION) or cubin.instructions(0, b"\x8e\x09")
    dump = Dump(cubin)
    for number in range(6):
        warps = [Warp(pc) for pc in [mark(cubin, 4)] * 2 + [atomic, atomic + 4, atomic + 8]]
        dump.launch(cubin.symbols["first"], *warps, arguments=bytes([number]))
    grids = read(dump, hang=True)
    assert [grid["arguments"] for grid in grids] == ["00", "01", "02", "03"]
    assert (frames_of(grids[0])[0], grids[0]["device"]["warps"]) == (("inner", line("atomic")), 3)


def test_more_sections_than_the_header_can_count(read, cubin):
    warps = [*[Warp(mark(cubin, 4))] * 25000, faulted(mark(cubin, 1))]
    assert frames_of(*read(Dump(cubin).launch(cubin.symbols["first"], *warps))) == INLINED
