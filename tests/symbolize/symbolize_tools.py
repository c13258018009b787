"""Runs tools, builds the marks program, and talks to lookup.c."""

import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

PROGRAMS = Path(__file__).with_name("programs")
MARK_COUNT = 8


class Frame(NamedTuple):
    function: str
    file: str
    line: int


def run(*command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is missing")
    result = subprocess.run(
        command, capture_output=True, text=True, errors="replace", timeout=300, **options
    )
    assert result.returncode == 0, f"{command}: {result.stderr}"
    return result.stdout


def parse_frames(answer):
    fields = answer.split("\t")
    return [
        Frame(fields[i], fields[i + 1], int(fields[i + 2])) for i in range(0, len(fields) - 1, 3)
    ]


class Symbolizer:
    """One lookup process."""

    def __init__(self, process):
        self.process = process

    def ask(self, request):
        self.process.stdin.write(request + "\n")
        self.process.stdin.flush()
        answer = self.process.stdout.readline()
        assert answer, f"lookup ended with {self.process.wait()} on: {request}"
        return answer.rstrip("\n")

    def open(self, path, build_id=None):
        """The build id, "-" for none, or None when the binary is refused."""
        answer = self.ask(f"open {build_id or '-'} {path}")
        return None if answer == "failed" else answer

    def at(self, address, limit=""):
        return parse_frames(self.ask(f"at {address:x} {limit}".strip()))


def build_marks(folder, compiler="g++", flags="-O2", link_flags=""):
    """Compiles from relative paths, as most builds do. Returns the program's path."""
    shutil.copytree(PROGRAMS, folder / "src")
    (folder / "obj").mkdir()
    command = [compiler, "-g", "-ffunction-sections", *flags.split()]
    for unit in ("main", "second"):
        run(*command, "-c", f"src/marks_{unit}.cpp", "-o", f"obj/{unit}.o", cwd=folder)
    link = ["-Wl,--gc-sections,--build-id", *link_flags.split()]
    run(*command, *link, "obj/main.o", "obj/second.o", "-o", "marks", cwd=folder)
    return folder / "marks"


def read_marks(program):
    """Runs the program for its addresses and their frames, whose functions are parts of names."""
    marks = {}
    for line in run(program).splitlines():
        address, *frames = line.split("\t")
        fields = [frame.split("|") for frame in frames if frame]
        marks[int(address, 16)] = [
            Frame(function, str(program.parent / file), int(line))
            for function, file, line in fields
        ]
    assert len(marks) == MARK_COUNT
    return marks


def assert_finds(symbolizer, marks):
    for address, expected in marks.items():
        frames = symbolizer.at(address)
        assert [frame[1:] for frame in frames] == [frame[1:] for frame in expected]
        for frame, wanted in zip(frames, expected):
            assert wanted.function in frame.function


def assert_names_only(symbolizer, marks):
    for address, expected in marks.items():
        (frame,) = symbolizer.at(address)
        assert expected[-1].function in frame.function
        assert (frame.file, frame.line) == ("", 0)


def sections(path):
    """Maps each section's name to its address, offset and size."""
    found = {}
    for line in run("readelf", "-SW", path).splitlines():
        fields = line.partition("]")[2].split()
        if len(fields) > 5 and fields[0].startswith("."):
            found[fields[0]] = tuple(int(field, 16) for field in fields[2:5])
    return found
