"""Functions that ended in a jump are found again, and never by a guess."""

import re

import pytest
from symbolize_tools import PROGRAMS, parse_frames, run

SOURCES = [PROGRAMS / "tails_main.cpp", PROGRAMS / "tails_other.cpp"]
MARKS = {
    (str(source), number): found[1]
    for source in SOURCES
    for number, line in enumerate(source.read_text().splitlines(), 1)
    if (found := re.search(r"; +// (\w+)$", line))
}
FOUND = {
    "static": ["static"],
    "chain": ["other_static", "elsewhere", "chain"],
    "inlined": ["inner", "outer"],
    "either": ["either"],
    "member": ["member"],
    "to_framed": ["to_framed"],
}
NOTHING_LOST = ["direct", "framed"]
IN_DOUBT = ["two_ways", "indirect", "unknown", "method", "pointer"]
BUILDS = [
    "g++ -gdwarf-5",
    "g++ -gdwarf-4",
    "g++ -gsplit-dwarf",
    "g++ -flto",
    "clang++ -gdwarf-5",
    "clang++ -gdwarf-4",
    "clang++ -gsplit-dwarf",
]


@pytest.fixture(scope="module", params=BUILDS)
def tails(request, tmp_path_factory):
    """The program, and for each case the function that it arrived in and the call's address."""
    folder = tmp_path_factory.mktemp("tails")
    compiler, flag = request.param.split()
    command = [compiler, "-O2", "-fPIE"]
    run(*command, "-c", PROGRAMS / "tails_library.cpp", cwd=folder)
    run(*command, "-g", flag, "-c", *SOURCES, cwd=folder)
    run(*command, "-g", flag, "-pie", *sorted(folder.glob("*.o")), "-o", "tails", cwd=folder)
    rows = map(str.split, run(folder / "tails").splitlines())
    return folder / "tails", {name: (call, address) for name, call, address in rows}


def jumps(symbolizer, request):
    """The marks of the lines that are put back, innermost first."""
    frames = parse_frames(symbolizer.ask(request))
    return [MARKS.get((frame.file, frame.line), frame) for frame in frames]


def test_chain_is_found_when_there_is_only_one(symbolizer, tails):
    program, cases = tails
    symbolizer.open(program)
    framed = re.search(r"(\w+) [Tt] framed", run("nm", program))[1]
    found = {
        name: jumps(symbolizer, f"tails {address} {framed if call == 'framed' else call}")
        for name, (call, address) in cases.items()
    }
    assert found == {**FOUND, **{name: [] for name in NOTHING_LOST + IN_DOUBT}}


def test_unnamed_cuda_call_may_be_any(symbolizer, tails):
    program, cases = tails
    symbolizer.open(program)
    assert jumps(symbolizer, f"tails {cases['chain'][1]}") == FOUND["chain"]
    assert jumps(symbolizer, f"tails {cases['either'][1]}") == []
    assert jumps(symbolizer, f"tails {cases['chain'][1]} cudaMalloc") == []
