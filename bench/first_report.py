"""The time that the first report takes in a program with 500 MB of debug information."""

import math
import re
import shutil
import subprocess
from pathlib import Path

from figures import mean_of, print_heading, print_row, verdict
from harness import NATIVE, WORKLOADS, Bench, BenchError

DEBUG_BYTES = 500_000_000
LIMIT_S = 1
UNIT = WORKLOADS / "large_unit.cpp"


def unit_name(number: int) -> str:
    return f"unit{number:04}"


def debug_bytes(file: Path) -> int:
    sizes = subprocess.run(["size", "-A", file], capture_output=True, text=True, check=True).stdout
    return sum(map(int, re.findall(r"^\.debug_\w+ +(\d+)", sizes, re.M)))


def link(bench: Bench, template: bytes, count: int) -> Path:
    """The copies differ in all their names, so the linker merges only what real units share."""
    objects = [bench.folder / f"{unit_name(number)}.o" for number in range(count)]
    for each in objects:
        each.write_bytes(template.replace(unit_name(0).encode(), each.stem.encode()))
    quick = [
        f"-Xcompiler=-fuse-ld={name}" for name in ("lld", "gold") if shutil.which(f"ld.{name}")
    ]
    flags = [*quick[:1], *map(str, objects)]
    program = bench.build("large_main.cu", *flags)
    for each in objects:
        each.unlink()
    return program


def build(bench: Bench) -> tuple[Path, str]:
    """Returns the program, and the place of its faulty call."""
    source = Path(shutil.copy(UNIT, bench.folder / f"{unit_name(0)}.cpp"))
    compiled = bench.folder / "unit.o"
    subprocess.run(["nvcc", "-O2", "-g", "-c", source, "-o", compiled], check=True)
    template = compiled.read_bytes()
    one, two = (debug_bytes(link(bench, template, count)) for count in (1, 2))
    count = math.ceil(DEBUG_BYTES / (two - one))
    last = source.rename(source.with_stem(unit_name(count - 1)))
    line = UNIT.read_text().partition("// overruns")[0].count("\n") + 1
    return link(bench, template, count), f"{last.name}:{line}"


def seconds_to_report(bench: Bench, program: Path, place: str) -> float:
    result = bench.run([program], bench.checked())
    if result.returncode or not re.search(
        rf"#0 .*upload<.*{re.escape(place)}$", result.stderr, re.M
    ):
        raise BenchError(f"{program} was not reported at {place}:\n{result.stderr}")
    return float(result.stdout) - float(bench.output([program], NATIVE))


def measure(bench: Bench) -> None:
    program, place = build(bench)
    print_heading(f"first report: seconds, with {debug_bytes(program) // 10**6} MB of DWARF")
    seconds = mean_of(
        [seconds_to_report(bench, program, place) for _ in range(min(bench.rounds, 3))]
    )
    print_row("file in the page cache", seconds.text(".2f"), verdict(seconds, LIMIT_S))
