"""Compiles device code, and compares what is found in it with what it was made from."""

import collections
import re
import struct
import subprocess
from pathlib import Path

PROGRAMS = Path(__file__).resolve().with_name("programs")
REFUSED = 3
NO_BITS = 8
ACCESS = re.compile(r"(?<![\w.])(ld|st|atom|red|cp)\.(?!param)")
LOCATION = re.compile(r"\.loc\s+(\d+) (\d+) (\d+)(?:.*name (\S+), inlined_at (\d+) (\d+) (\d+))?")
Instruction = collections.namedtuple("Instruction", "text place callers")


def run(*words, **options):
    done = subprocess.run([*map(str, words)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def sections(path):
    """The contents of each, or the size of one that has none."""
    data = path.read_bytes()
    (table,) = struct.unpack_from("<Q", data, 40)
    count, names = struct.unpack_from("<HH", data, 60)
    headers = [struct.unpack_from("<II16xQQ", data, table + 64 * i) for i in range(count)]
    return {
        data[headers[names][2] + name :].partition(b"\0")[0].decode(): (
            size if kind == NO_BITS else data[offset : offset + size]
        )
        for name, kind, offset, size in headers
    }


def code_and_data(cubin):
    loaded = (".text.", ".nv.global", ".nv.constant", ".nv.shared")
    return {name: held for name, held in sections(cubin).items() if name.startswith(loaded)}


def instructions(ptx):
    # pip's nvcc doubles a slash in its headers' paths.
    files = {n: path.replace("//", "/") for n, path in re.findall(r'\.file\s+(\d+) "(.*)"', ptx)}
    chains, chain, found = {}, (), []
    for line in map(str.strip, re.sub(r"/\*.*?\*/", "\n", ptx, flags=re.S).splitlines()):
        if re.search(r"\.(entry|func)\s", line):
            chain = ()
        elif location := LOCATION.match(line):
            here, caller = location.group(1, 2, 3), location.group(5, 6, 7)
            outer = chains.get(caller, ((files.get(caller[0]), caller[1]),)) if caller[0] else ()
            chain = chains[here] = ((files[here[0]], here[1]), *outer)
        elif re.match(r"[@a-z][^:/]*(::.*)?;", line) and not re.match(r"(@\S+\s+)?call", line):
            place = chain[0] if chain and chain[0][1] != "0" else None
            found.append(Instruction(line, place, {each for each in chain[1:] if each[1] != "0"}))
    return found


def verdict(true, found):
    if not true.place:
        return "added" if found.place else "has none"
    if not found.place:
        return "lost"
    return "right" if found.place == true.place and found.callers <= true.callers else "wrong"


def compare_lines(true_ptx, found_ptx):
    """Counts the verdicts on all instructions, and on the memory accesses among them."""
    every, accesses = collections.Counter(), collections.Counter()
    both = instructions(true_ptx), instructions(found_ptx)
    assert len(both[0]) == len(both[1])
    for true, found in zip(*both):
        every[verdict(true, found)] += 1
        accesses[verdict(true, found)] += bool(ACCESS.search(true.text))
    return every, +accesses
